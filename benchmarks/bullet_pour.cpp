// Bullet's way to fill a bin: convex hulls, dropped together and stepped until all are asleep.
#include <btBulletDynamicsCommon.h>

#include <BulletCollision/CollisionShapes/btShapeHull.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "pour.h"

namespace {

/// Bullet's default of 0.04 would hold the props a fifteenth of their size apart.
constexpr btScalar kHullMargin = 0.004F;

struct Pour {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  std::vector<std::unique_ptr<btCollisionShape>> shapes;
  std::deque<btRigidBody> bodies;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

btVector3 vectorAt(const double* p) {
  return {static_cast<btScalar>(p[0]), static_cast<btScalar>(p[1]), static_cast<btScalar>(p[2])};
}

}  // namespace

/// Debian builds Bullet for one thread.
void* pourCreate(int /*threads*/) {
  auto* pour = new Pour;
  pour->world.setGravity({0, -9.81F, 0});
  return pour;
}

void pourBox(void* handle, const double* extent) {
  static_cast<Pour*>(handle)->shapes.push_back(std::make_unique<btBoxShape>(vectorAt(extent) / 2));
}

/// The hull keeps at most 42 of the points, as Bullet's manual advises.
void pourHull(void* handle, const double* points, std::size_t count) {
  btConvexHullShape whole;
  for (std::size_t k = 0; k < count; ++k) whole.addPoint(vectorAt(points + 3 * k), k + 1 == count);
  whole.setMargin(0);
  btShapeHull few(&whole);
  few.buildHull(0);
  auto hull = std::make_unique<btConvexHullShape>(&few.getVertexPointer()->x(), few.numVertices());
  hull->setMargin(kHullMargin);
  hull->recalcLocalAabb();
  static_cast<Pour*>(handle)->shapes.push_back(std::move(hull));
}

void pourAdd(void* handle, std::size_t shape, const double* matrix, bool moves, double friction) {
  Pour& pour = *static_cast<Pour*>(handle);
  btVector3 inertia(0, 0, 0);
  if (moves) pour.shapes[shape]->calculateLocalInertia(1, inertia);
  btRigidBody& body = pour.bodies.emplace_back(moves ? 1 : 0, nullptr, pour.shapes[shape].get(), inertia);
  const std::array origin{matrix[3], matrix[7], matrix[11]};
  body.setWorldTransform(btTransform(
      btMatrix3x3(vectorAt(matrix), vectorAt(matrix + 4), vectorAt(matrix + 8)), vectorAt(origin.data())));
  body.setFriction(btSqrt(static_cast<btScalar>(friction)));  // Bullet multiplies the two bodies' values
  pour.world.addRigidBody(&body);
}

bool pourStep(void* handle) {
  Pour& pour = *static_cast<Pour*>(handle);
  pour.world.stepSimulation(1.0F / 60, 0);
  return std::any_of(pour.bodies.begin(), pour.bodies.end(),
                     [](const btRigidBody& body) { return !body.isStaticObject() && body.isActive(); });
}

void pourRead(void* handle, std::size_t body, double* matrix) {
  const btTransform& pose = static_cast<Pour*>(handle)->bodies[body].getWorldTransform();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) matrix[4 * row + column] = pose.getBasis()[row][column];
    matrix[4 * row + 3] = pose.getOrigin()[row];
  }
}
