// FCL's answer to `check`, for checking.py: trees for the objects, then one query for each pair.
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace {

struct Objects {
  using Model = fcl::BVHModel<fcl::OBBRSSd>;
  std::vector<std::shared_ptr<Model>> models;
  std::vector<std::unique_ptr<fcl::CollisionObjectd>> placed;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* pairsCreate() { return new Objects; }
void pairsDestroy(void* handle) { delete static_cast<Objects*>(handle); }

void pairsModel(void* handle, const double* coordinates, int point_count, const std::int64_t* indices,
                int triangle_count) {
  std::vector<fcl::Vector3d> points(point_count);
  std::vector<fcl::Triangle> triangles(triangle_count);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = fcl::Vector3d(coordinates + 3 * k);
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    triangles[k].set(indices[3 * k], indices[3 * k + 1], indices[3 * k + 2]);
  }
  Objects::Model& model =
      *static_cast<Objects*>(handle)->models.emplace_back(std::make_shared<Objects::Model>());
  model.beginModel(triangle_count, point_count);
  model.addSubModel(points, triangles);
  model.endModel();
}

/// `numbers` are a rigid 4x4 matrix, row by row.
void pairsPlace(void* handle, int model, const double* numbers) {
  Objects& objects = *static_cast<Objects*>(handle);
  const fcl::Transform3d transform(Eigen::Matrix4d(numbers).transpose());
  objects.placed.push_back(std::make_unique<fcl::CollisionObjectd>(objects.models[model], transform));
}

void pairsCross(void* handle, const std::int64_t* pairs, std::size_t count, bool* crossing) {
  const auto& placed = static_cast<Objects*>(handle)->placed;
  for (std::size_t k = 0; k < count; ++k) {
    fcl::CollisionResultd result;
    crossing[k] = fcl::collide(placed[pairs[2 * k]].get(), placed[pairs[2 * k + 1]].get(),
                               fcl::CollisionRequestd(), result) > 0;
  }
}
}
#pragma GCC visibility pop
