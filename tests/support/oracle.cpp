#include "support/oracle.h"

#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

namespace jostle::testing {
namespace {

using Model = fcl::BVHModel<fcl::OBBRSSd>;
using Object = fcl::CollisionObjectd;

std::shared_ptr<Model> modelOf(const Mesh& mesh, const fcl::Matrix3d& linear) {
  std::vector<fcl::Vector3d> points;
  std::vector<fcl::Triangle> triangles;
  for (const Vec3 p : mesh.points()) points.emplace_back(linear * fcl::Vector3d(p.x, p.y, p.z));
  for (const Corners& c : mesh.triangles()) triangles.emplace_back(c[0], c[1], c[2]);
  auto model = std::make_shared<Model>();
  model->beginModel(static_cast<int>(triangles.size()), static_cast<int>(points.size()));
  model->addSubModel(points, triangles);
  model->endModel();
  return model;
}

}  // namespace

struct Oracle::State {
  std::vector<std::pair<Mesh, std::shared_ptr<Model>>> models;
  std::vector<std::unique_ptr<Object>> obstacles;
  fcl::DynamicAABBTreeCollisionManagerd manager;
  std::unique_ptr<Object> mover;
  fcl::Vector3d position;

  /// FCL takes only rigid transforms, so any other is baked into a model of its own.
  std::unique_ptr<Object> place(const Mesh& mesh, const Matrix4& m) {
    fcl::Matrix3d linear;
    linear << m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2];
    const fcl::Vector3d translation(m[0][3], m[1][3], m[2][3]);
    if (!linear.isUnitary(1e-12) || linear.determinant() < 0) {
      return std::make_unique<Object>(modelOf(mesh, linear), fcl::Matrix3d::Identity(), translation);
    }
    auto known =
        std::find_if(models.begin(), models.end(), [&](const auto& entry) { return entry.first == mesh; });
    if (known == models.end()) known = models.emplace(known, mesh, modelOf(mesh, fcl::Matrix3d::Identity()));
    return std::make_unique<Object>(known->second, linear, translation);
  }

  Object* moverAt(Vec3 offset) {
    manager.setup();
    mover->setTranslation(position + fcl::Vector3d(offset.x, offset.y, offset.z));
    mover->computeAABB();
    return mover.get();
  }
};

Oracle::Oracle() : state_(std::make_unique<State>()) {}
Oracle::~Oracle() = default;

void Oracle::addObstacle(const Mesh& mesh, const Matrix4& matrix) {
  state_->manager.registerObject(state_->obstacles.emplace_back(state_->place(mesh, matrix)).get());
}

void Oracle::setMover(const Mesh& mesh, const Matrix4& matrix) {
  state_->mover = state_->place(mesh, matrix);
  state_->position = state_->mover->getTranslation();
}

double Oracle::distance(Vec3 offset) {
  fcl::DistanceResultd result;
  state_->manager.distance(state_->moverAt(offset), &result,
                           [](Object* a, Object* b, void* data, double& least) {
                             auto& best = *static_cast<fcl::DistanceResultd*>(data);
                             fcl::distance(a, b, fcl::DistanceRequestd(), best);
                             least = best.min_distance;
                             return least <= 0;
                           });
  return std::max(0.0, result.min_distance);
}

bool Oracle::crosses(Vec3 offset) {
  fcl::CollisionResultd result;
  state_->manager.collide(state_->moverAt(offset), &result, [](Object* a, Object* b, void* data) {
    return fcl::collide(a, b, fcl::CollisionRequestd(), *static_cast<fcl::CollisionResultd*>(data)) > 0;
  });
  return result.isCollision();
}

}  // namespace jostle::testing
