#include "base/check.h"
#include "base/executor.h"
#include "base/safepoint.h"
#include "geometry/mesh_data.h"

namespace jostle {
namespace {

void checkCounts(std::size_t points, std::size_t triangles) {
  if (triangles > kMaxTriangles) refuse("triangles has ", triangles, " rows; the limit is ", kMaxTriangles);
  if (points > Mesh::kMaxPoints) refuse("points has ", points, " rows; the limit is ", Mesh::kMaxPoints);
}

void checkIndex(std::int64_t index, std::size_t triangle, std::size_t corner, std::size_t points) {
  if (index >= 0 && static_cast<std::size_t>(index) < points) return;
  refuse(element(element("triangles", triangle), corner), " is ", index, ", but there are ", points,
         " points, numbered from 0");
}

}  // namespace

const MeshData& MeshData::loaded() const {
  if (!source) return *this;
  const std::lock_guard lock(building_);
  if (!supplied_) {
    std::optional<Mesh> mesh;
    onCallersThread([&] { mesh = source(); });
    const Aabb& actual = mesh->data().bounds;
    const double excess = largest(max(bounds.low - actual.low, actual.high - bounds.high));
    if (excess > 0.1 * kGapPerSize * length(bounds.extent()))
      refuse("source gave a mesh that reaches ", excess, " outside its box");
    supplied_ = std::move(mesh);
  }
  return supplied_->data().loaded();
}

const ObbTree& MeshData::build() const {
  const ObbTree* shared = source ? &loaded().tree() : nullptr;
  const std::unique_lock lock = Executor::lockAndHelp(building_);
  if (!hasTree()) {
    if (shared == nullptr)
      tree_ = triangles.empty() ? ObbTree{{ObbNode{}}, {}, {}} : buildObbTree(points, triangles);
    ready_ = shared == nullptr ? &tree_ : shared;
    built_.store(true, std::memory_order_release);
  }
  return *ready_;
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

Mesh::Mesh(std::vector<Vec3> points, std::vector<Corners> triangles) {
  checkCounts(points.size(), triangles.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (!inRange(points[k])) checkVector(points[k], element("points", k));
  }
  std::vector<std::uint8_t> used(points.size());
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      checkIndex(triangles[k][corner], k, corner, points.size());
      used[triangles[k][corner]] = 1;
    }
  }
  auto data = std::make_shared<MeshData>();
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (used[k] != 0) data->bounds.include(points[k]);
  }
  data->points = std::move(points);
  data->triangles = std::move(triangles);
  data_ = std::move(data);
}

Mesh Mesh::fromArrays(std::span<const double> coordinates, std::span<const std::int64_t> indices) {
  if (coordinates.size() % 3 != 0) refuse("points has ", coordinates.size(), " numbers, not three a point");
  if (indices.size() % 3 != 0) refuse("triangles has ", indices.size(), " indices, not three a triangle");
  checkCounts(coordinates.size() / 3, indices.size() / 3);
  std::vector<Vec3> points(coordinates.size() / 3);
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k] = {coordinates[3 * k], coordinates[3 * k + 1], coordinates[3 * k + 2]};
  }
  std::vector<Corners> triangles(indices.size() / 3);
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      checkIndex(indices[3 * k + corner], k, corner, points.size());
      triangles[k][corner] = static_cast<std::uint32_t>(indices[3 * k + corner]);
    }
  }
  return {std::move(points), std::move(triangles)};
}

std::span<const Vec3> Mesh::points() const { return data_->loaded().points; }
std::span<const Corners> Mesh::triangles() const { return data_->loaded().triangles; }

}  // namespace jostle
