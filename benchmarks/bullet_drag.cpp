#include "bullet_drag.h"

#include <BulletCollision/CollisionShapes/btShapeHull.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <deque>

namespace jostle::bench {
namespace {

constexpr btScalar kStepSeconds = 1.0F / 60;
/// As shares of the mover's size. Without the clamp it tunnels; Bullet's default margin would float it.
constexpr btScalar kMostTravel = 0.1F;
constexpr btScalar kMargin = 1e-3F;

btVector3 toBullet(Vec3 v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

btTransform toBullet(const Matrix4& m) {
  const auto row = [&](int k) { return toBullet(Vec3{m[k][0], m[k][1], m[k][2]}); };
  return btTransform(btMatrix3x3(row(0), row(1), row(2)), toBullet(Vec3{m[0][3], m[1][3], m[2][3]}));
}

struct Converted {
  explicit Converted(const Mesh& source) : mesh(source) {
    for (const Vec3 point : mesh.points()) triangles.findOrAddVertex(toBullet(point), false);
    for (const Corners& c : mesh.triangles()) {
      triangles.addTriangleIndices(static_cast<int>(c[0]), static_cast<int>(c[1]), static_cast<int>(c[2]));
    }
    shape = std::make_unique<btBvhTriangleMeshShape>(&triangles, true);
  }

  Mesh mesh;
  btTriangleMesh triangles;
  std::unique_ptr<btBvhTriangleMeshShape> shape;
};

}  // namespace

struct BulletDrag::State {
  bool tuned = false;
  btScalar size = 1;
  std::deque<Converted> meshes;
  std::unique_ptr<btConvexHullShape> hull;
  std::deque<btRigidBody> bodies;  // the mover is last
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

  btRigidBody& add(btScalar mass, btCollisionShape* shape, const Matrix4& matrix) {
    btRigidBody& body = bodies.emplace_back(mass, nullptr, shape);
    body.setWorldTransform(toBullet(matrix));
    body.setFriction(0);
    world.addRigidBody(&body);
    return body;
  }
};

BulletDrag::BulletDrag(bool tuned) : state_(std::make_unique<State>()) {
  state_->tuned = tuned;
  state_->world.setGravity({0, 0, 0});
  state_->world.setForceUpdateAllAabbs(!tuned);
}

BulletDrag::~BulletDrag() = default;

void BulletDrag::addObstacle(const Mesh& mesh, const Matrix4& matrix) {
  auto& meshes = state_->meshes;
  const auto known =
      std::find_if(meshes.begin(), meshes.end(), [&](const Converted& c) { return c.mesh == mesh; });
  const Converted& converted = state_->tuned && known != meshes.end() ? *known : meshes.emplace_back(mesh);
  state_->add(0, converted.shape.get(), matrix);
}

void BulletDrag::setMover(const Mesh& mesh, const Matrix4& matrix) {
  auto hull = std::make_unique<btConvexHullShape>();
  for (const Vec3 point : mesh.points()) hull->addPoint(toBullet(point), false);
  hull->optimizeConvexHull();
  hull->setMargin(0);
  hull->recalcLocalAabb();
  btVector3 low;
  btVector3 high;
  hull->getAabb(btTransform::getIdentity(), low, high);
  state_->size = low.distance(high);
  if (state_->tuned) {
    btShapeHull reduced(hull.get());
    reduced.buildHull(0);
    hull = std::make_unique<btConvexHullShape>(&reduced.getVertexPointer()->x(), reduced.numVertices());
  }
  hull->setMargin(kMargin * state_->size);
  state_->hull = std::move(hull);
  btRigidBody& body = state_->add(1, state_->hull.get(), matrix);
  body.setAngularFactor(0);
  body.setActivationState(DISABLE_DEACTIVATION);
}

Vec3 BulletDrag::moveTo(Vec3 target) {
  btRigidBody& body = state_->bodies.back();
  const int steps = state_->tuned ? 1 : 10;
  const btScalar most = kMostTravel * state_->size / static_cast<btScalar>(steps);
  for (int step = 0; step < steps; ++step) {
    const btVector3 way = toBullet(target) - body.getCenterOfMassPosition();
    body.setLinearVelocity(way * (most / std::max(most, way.length()) / kStepSeconds));
    state_->world.stepSimulation(kStepSeconds, 0);
  }
  const btVector3& position = body.getCenterOfMassPosition();
  return {position.x(), position.y(), position.z()};
}

}  // namespace jostle::bench
