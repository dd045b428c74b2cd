#include "collision/hull_tree.h"

#include <numeric>
#include <tuple>
#include <utility>

namespace jostle {
namespace {

/// Each search of a hull reads all of its points. Beyond this many triangles, the OBB tree is about as quick.
constexpr std::size_t kMostHullTriangles = 2048;

/// A hull's concavity is judged from this many of its triangles.
constexpr std::size_t kConcavitySamples = 16;

/// Even a hull that seems to fit counts as concave by this share of its size, so large ones are split first.
constexpr double kLeastConcavity = 0.1;

std::vector<std::uint32_t> countingUpTo(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Returns a number for each triangle, which is the same for those that a chain of shared points joins.
std::vector<std::uint32_t> labelPieces(const WeldedMesh& mesh, std::span<const std::uint32_t> triangles) {
  std::vector<std::uint32_t> parent = countingUpTo(mesh.points.size());
  const auto find = [&](std::uint32_t point) {
    while (parent[point] != point) point = parent[point] = parent[parent[point]];
    return point;
  };
  for (const std::uint32_t triangle : triangles) {
    const std::uint32_t first = find(mesh.triangles[triangle][0]);
    for (const std::uint32_t corner : mesh.triangles[triangle]) parent[find(corner)] = first;
  }
  std::vector<std::uint32_t> labels;
  labels.reserve(triangles.size());
  for (const std::uint32_t triangle : triangles) labels.push_back(find(mesh.triangles[triangle][0]));
  return labels;
}

/// Parts some triangles in two. Separate pieces stay whole, since a stalk or a leg is often convex by itself.
std::array<std::vector<std::uint32_t>, 2> partTriangles(const WeldedMesh& mesh,
                                                        std::span<const std::uint32_t> triangles) {
  std::vector<std::uint32_t> labels = labelPieces(mesh, triangles);
  if (std::equal(labels.begin() + 1, labels.end(), labels.begin())) labels = countingUpTo(labels.size());
  std::vector<Aabb> boxes(1 + *std::max_element(labels.begin(), labels.end()));
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    for (const Vec3 corner : mesh.triangle(triangles[k])) boxes[labels[k]].include(corner);
  }
  Aabb centres;
  for (const std::uint32_t label : labels) centres.include(boxes[label].centre());
  const int axis = largestAxis(centres.extent());
  std::array<std::vector<std::uint32_t>, 2> parts;
  for (std::size_t k = 0; k < triangles.size(); ++k)
    parts[at(boxes[labels[k]].centre(), axis) > at(centres.centre(), axis) ? 1 : 0].push_back(triangles[k]);
  if (!parts[0].empty() && !parts[1].empty()) return parts;
  const auto middle = triangles.begin() + std::ssize(triangles) / 2;
  return {{{triangles.begin(), middle}, {middle, triangles.end()}}};
}

}  // namespace

WeldedMesh::WeldedMesh(const MeshData& mesh) {
  const ObbTree& tree = mesh.tree();
  triangles.reserve(tree.size());
  for (std::uint32_t k = 0; k < tree.size(); ++k) triangles.push_back(tree.corners(k));
  std::vector<std::uint32_t> used;
  std::vector<std::uint32_t> welded(tree.points().size());
  for (const Corners& corners : triangles) {
    for (const std::uint32_t corner : corners) {
      if (std::exchange(welded[corner], 1) == 0) used.push_back(corner);
    }
  }
  std::stable_sort(used.begin(), used.end(), [all = tree.points()](std::uint32_t a, std::uint32_t b) {
    return std::tie(all[a].x, all[a].y, all[a].z) < std::tie(all[b].x, all[b].y, all[b].z);
  });
  for (const std::uint32_t point : used) {
    if (points.empty() || points.back() != tree.points()[point]) points.push_back(tree.points()[point]);
    welded[point] = static_cast<std::uint32_t>(points.size() - 1);
  }

  fan_starts.resize(points.size() + 1);
  for (Corners& corners : triangles) {
    for (std::uint32_t& corner : corners) {
      corner = welded[corner];
      ++fan_starts[corner];
    }
  }
  std::partial_sum(fan_starts.begin(), fan_starts.end(), fan_starts.begin());
  fans.resize(fan_starts.back());
  for (std::uint32_t k = 0; k < triangles.size(); ++k) {
    for (const std::uint32_t corner : triangles[k]) fans[--fan_starts[corner]] = k;
  }
}

Hull::Hull(const WeldedMesh& mesh, std::vector<std::uint32_t> triangles)
    : mesh_(mesh), triangles_(std::move(triangles)) {
  JOSTLE_ASSERT(!triangles_.empty());
  std::vector<std::uint8_t> taken(mesh.points.size());
  Aabb box;
  for (const std::uint32_t triangle : triangles_) {
    for (const std::uint32_t corner : mesh.triangles[triangle]) {
      if (std::exchange(taken[corner], 1) != 0) continue;
      points_.push_back(corner);
      box.include(mesh.points[corner]);
    }
  }
  half_ = box.extent() / 2;
  lanes_.resize((points_.size() + kWidth - 1) / kWidth);
  points_.resize(lanes_.size() * kWidth, points_[0]);
  const Vec3 unit = max(half_, {1e-300, 1e-300, 1e-300});
  for (std::size_t k = 0; k < points_.size(); ++k) {
    const Vec3 p = mesh.points[points_[k]] - box.centre();
    setLane(lanes_[k / kWidth], static_cast<int>(k % kWidth), {p.x / unit.x, p.y / unit.y, p.z / unit.z});
  }
  if (!isTriangle()) concavity_ = measureConcavity();
}

/// A triangle that is on the hull has no point on one of its sides.
double Hull::measureConcavity() const {
  const std::size_t samples = std::min(triangles_.size(), kConcavitySamples);
  double sum = 0;
  for (std::size_t k = 0; k < samples; ++k) {
    const Triangle triangle = mesh_.triangle(triangles_[k * triangles_.size() / samples]);
    const Vec3 normal = normalized(areaNormal(triangle));
    const double plane = dot(triangle[0], normal);
    sum += std::min(support(normal).height - plane, support(-normal).height + plane);
  }
  return sum / static_cast<double>(samples) + kLeastConcavity * length(half_);
}

const Hull& Hull::half(std::size_t which) const {
  JOSTLE_ASSERT(!isTriangle());
  split_.run([this] {
    auto parts = partTriangles(mesh_, triangles_);
    for (std::size_t k = 0; k < 2; ++k) halves_[k] = std::make_unique<Hull>(mesh_, std::move(parts[k]));
  });
  return *halves_[which];
}

HullCache::Tree::Tree(const MeshData& source)
    : mesh(source), root(mesh, countingUpTo(mesh.triangles.size())) {}

const Hull* HullCache::hullOf(const MeshData& mesh) {
  const MeshData& loaded = mesh.loaded();
  if (std::max(loaded.triangles.size(), loaded.points.size() / 3) > kMostHullTriangles) return nullptr;
  std::unique_lock lock(mutex_);
  if (const auto found = trees_.find(&loaded); found != trees_.end()) return &found->second->root;
  lock.unlock();
  auto tree = std::make_unique<Tree>(loaded);
  lock.lock();
  return &trees_.emplace(&loaded, std::move(tree)).first->second->root;
}

}  // namespace jostle
