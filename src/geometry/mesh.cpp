#include "base/check.h"
#include "base/progress.h"
#include "geometry/mesh_data.h"

namespace jostle {
namespace {

void checkCounts(std::size_t points, std::size_t triangles) {
  if (triangles > kMaxTriangles) refuse("triangles has ", triangles, " rows; the limit is ", kMaxTriangles);
  if (points > Mesh::kMaxPoints) refuse("points has ", points, " rows; the limit is ", Mesh::kMaxPoints);
}

[[noreturn]] void refuseIndex(std::int64_t index, std::size_t triangle, std::size_t corner,
                              std::size_t points) {
  refuse(element(element("triangles", triangle), corner), " is ", index, ", but there are ", points,
         " points, numbered from 0");
}

/// This is apart from its message so that it is inlined.
inline void checkIndex(std::int64_t index, std::size_t triangle, std::size_t corner, std::size_t points) {
  if (static_cast<std::uint64_t>(index) >= points) refuseIndex(index, triangle, corner, points);
}

template <class Index>
Mesh meshFromArrays(std::span<const double> coordinates, std::span<const Index> indices,
                    const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  if (coordinates.size() % 3 != 0) refuse("points has ", coordinates.size(), " numbers, not three a point");
  if (indices.size() % 3 != 0) refuse("triangles has ", indices.size(), " indices, not three a triangle");
  checkCounts(coordinates.size() / 3, indices.size() / 3);
  std::vector<Vec3> points;
  points.reserve(coordinates.size() / 3);
  forEachReporting(coordinates.size() / 3, progress, 0, 0.35, [&](std::size_t k) {
    points.push_back({coordinates[3 * k], coordinates[3 * k + 1], coordinates[3 * k + 2]});
  });
  std::vector<Corners> triangles;
  triangles.reserve(indices.size() / 3);
  forEachReporting(indices.size() / 3, progress, 0.35, 0.7, [&](std::size_t k) {
    Corners& corners = triangles.emplace_back();
    for (std::size_t corner = 0; corner < 3; ++corner) {
      checkIndex(indices[3 * k + corner], k, corner, points.size());
      corners[corner] = static_cast<std::uint32_t>(indices[3 * k + corner]);
    }
  });
  return {std::move(points), std::move(triangles), partOf(progress, 0.7, 1)};
}

}  // namespace

const MeshData& MeshData::loaded() const {
  if (!source) return *this;
  while (!loading_.isDone()) {
    // The thread that runs the source holds the lock, so a source that asks for its own mesh is refused.
    onCallersThread([this] { loading_.offer([this] { load(); }); });
    loading_.waitForOthers();
  }
  return supplied_->data().loaded();
}

void MeshData::load() const {
  const Supervisor::Scope unpaused(nullptr);
  Mesh mesh = source();
  const Aabb& actual = mesh.data().bounds;
  const double excess = largest(max(bounds.low - actual.low, actual.high - bounds.high));
  if (excess > 0.1 * kGapPerSize * length(bounds.extent()))
    refuse("source gave a mesh that reaches ", excess, " outside its box");
  supplied_ = std::move(mesh);
}

const ObbTree& MeshData::build() const {
  if (!source) {
    planting_.run([&] { tree_ = std::make_unique<ObbTree>(points, triangles); });
    tree_->buildRoot();
  }
  const ObbTree& tree = source ? loaded().tree() : *tree_;
  ready_.store(&tree, std::memory_order_release);
  return tree;
}

bool MeshData::equals(const MeshData& other) const {
  if (this == &other) return true;
  if (bounds.low != other.bounds.low || bounds.high != other.bounds.high) return false;
  const MeshData& a = loaded();
  const MeshData& b = other.loaded();
  return &a == &b || (a.points.size() == b.points.size() && a.triangles.size() == b.triangles.size() &&
                      a.hash_.of(a.points, a.triangles) == b.hash_.of(b.points, b.triangles));
}

Mesh Mesh::onDemand(Vec3 low, Vec3 high, std::function<Mesh()> source) {
  checkVector(low, "low");
  checkVector(high, "high");
  if (largest(low - high) > 0) refuse(element("low", largestAxis(low - high)), " is above high");
  if (!source) refuse("source is missing");
  auto data = std::make_shared<MeshData>();
  data->bounds = {low, high};
  data->source = std::move(source);
  return Mesh(std::move(data));
}

std::optional<Mesh::Demand> Mesh::demand() const {
  if (!data_->source) return {};
  return Demand{data_->bounds.low, data_->bounds.high, data_->source};
}

Mesh Mesh::loaded() const { return Mesh(std::shared_ptr<const MeshData>(data_, &data_->loaded())); }

Mesh::Mesh(std::vector<Vec3> points, std::vector<Corners> triangles, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  checkCounts(points.size(), triangles.size());
  forEachReporting(points.size(), progress, 0, 0.25, [&](std::size_t k) {
    if (!inRange(points[k])) checkVector(points[k], element("points", k));
  });
  std::vector<std::uint8_t> used(points.size());
  forEachReporting(triangles.size(), progress, 0.25, 0.75, [&](std::size_t k) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      checkIndex(triangles[k][corner], k, corner, points.size());
      used[triangles[k][corner]] = 1;
    }
  });
  auto data = std::make_shared<MeshData>();
  forEachReporting(points.size(), progress, 0.75, 1, [&](std::size_t k) {
    if (used[k] != 0) data->bounds.include(points[k]);
  });
  report(progress, 1);
  data->points = std::move(points);
  data->triangles = std::move(triangles);
  data_ = std::move(data);
}

Mesh Mesh::fromArrays(std::span<const double> coordinates, std::span<const std::int64_t> indices,
                      const Progress& progress) {
  return meshFromArrays(coordinates, indices, progress);
}

template <class>
Mesh Mesh::fromArrays(std::span<const double> coordinates, std::span<const std::int32_t> indices,
                      const Progress& progress) {
  return meshFromArrays(coordinates, indices, progress);
}
template Mesh Mesh::fromArrays<void>(std::span<const double>, std::span<const std::int32_t>, const Progress&);

std::span<const Vec3> Mesh::points() const { return data_->loaded().points; }
std::span<const Corners> Mesh::triangles() const { return data_->loaded().triangles; }

}  // namespace jostle
