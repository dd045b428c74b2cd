// Bullet's way to fill a bin: convex hulls, dropped together and stepped until all are asleep.
#include <btBulletDynamicsCommon.h>

#include <BulletCollision/CollisionShapes/btShapeHull.h>

#include <array>
#include <deque>
#include <memory>
#include <vector>

namespace {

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

#pragma GCC visibility push(default)
extern "C" {

void* pourCreate() {
  auto* pour = new Pour;
  pour->world.setGravity({0, -9.81F, 0});
  return pour;
}

void pourDestroy(void* handle) { delete static_cast<Pour*>(handle); }

void pourBox(void* handle, const double* extent) {
  static_cast<Pour*>(handle)->shapes.push_back(std::make_unique<btBoxShape>(vectorAt(extent) / 2));
}

/// With `reduced`, the hull keeps at most 42 of the points, as Bullet's manual advises.
void pourHull(void* handle, const double* points, std::size_t count, double margin, bool reduced) {
  auto hull = std::make_unique<btConvexHullShape>();
  for (std::size_t k = 0; k < count; ++k) hull->addPoint(vectorAt(points + 3 * k), k + 1 == count);
  hull->setMargin(0);
  if (reduced) {
    btShapeHull few(hull.get());
    few.buildHull(0);
    hull = std::make_unique<btConvexHullShape>(&few.getVertexPointer()->x(), few.numVertices());
  } else {
    hull->optimizeConvexHull();
  }
  hull->setMargin(static_cast<btScalar>(margin));
  hull->recalcLocalAabb();
  static_cast<Pour*>(handle)->shapes.push_back(std::move(hull));
}

/// `matrix` is rigid, with its rows in order. A body with no mass is fixed.
void pourAdd(void* handle, std::size_t shape, const double* matrix, double mass, double friction) {
  Pour& pour = *static_cast<Pour*>(handle);
  btVector3 inertia(0, 0, 0);
  if (mass > 0) pour.shapes[shape]->calculateLocalInertia(static_cast<btScalar>(mass), inertia);
  btRigidBody& body =
      pour.bodies.emplace_back(static_cast<btScalar>(mass), nullptr, pour.shapes[shape].get(), inertia);
  const std::array origin{matrix[3], matrix[7], matrix[11]};
  body.setWorldTransform(btTransform(
      btMatrix3x3(vectorAt(matrix), vectorAt(matrix + 4), vectorAt(matrix + 8)), vectorAt(origin.data())));
  body.setFriction(btSqrt(static_cast<btScalar>(friction)));  // Bullet multiplies the two bodies' values
  pour.world.addRigidBody(&body);
}

/// Returns how many steps of a sixtieth of a second were taken.
int pourRun(void* handle, int most_steps) {
  Pour& pour = *static_cast<Pour*>(handle);
  for (int step = 1; step < most_steps; ++step) {
    pour.world.stepSimulation(1.0F / 60, 0);
    bool awake = false;
    for (const btRigidBody& body : pour.bodies) awake |= !body.isStaticObject() && body.isActive();
    if (!awake) return step;
  }
  return most_steps;
}

void pourRead(void* handle, std::size_t body, double* matrix) {
  const btTransform& pose = static_cast<Pour*>(handle)->bodies[body].getWorldTransform();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) matrix[4 * row + column] = pose.getBasis()[row][column];
    matrix[4 * row + 3] = pose.getOrigin()[row];
  }
}
}
#pragma GCC visibility pop
