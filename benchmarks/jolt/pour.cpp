// Jolt's way to fill a bin. Its manual advises convex hulls rather than meshes for what moves, objects of 0.1
// to 10 metres, and one collision step at 60 Hz. Every setting of the solver is the default.
#include "world.h"
// Jolt.h must come before Jolt's other headers.
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>

#include <memory>

#include "../pour.h"

using namespace jostle::bench;

namespace {

struct Pour {
  World world;
  std::unique_ptr<JPH::JobSystem> jobs;
  std::vector<JPH::ShapeRefC> shapes;
  bool is_started = false;
};

}  // namespace

void* pourCreate(int threads) {
  startJolt();
  auto* pour = new Pour;
  if (threads == 1) {
    pour->jobs = std::make_unique<JPH::JobSystemSingleThreaded>(JPH::cMaxPhysicsJobs);
  } else {  // the calling thread works too
    pour->jobs = std::make_unique<JPH::JobSystemThreadPool>(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers,
                                                            threads - 1);
  }
  return pour;
}

void pourBox(void* handle, const double* extent) {
  static_cast<Pour*>(handle)->shapes.push_back(created(JPH::BoxShapeSettings(vectorAt(extent) / 2)));
}

void pourHull(void* handle, const double* points, std::size_t count) {
  static_cast<Pour*>(handle)->shapes.push_back(
      hullOf(points, count, JPH::ConvexHullShapeSettings().mHullTolerance));
}

void pourAdd(void* handle, std::size_t shape, const double* matrix, bool moves, double friction) {
  Pour& pour = *static_cast<Pour*>(handle);
  pour.world.createBody(pour.shapes[shape], matrix, moves).SetFriction(static_cast<float>(friction));
}

bool pourStep(void* handle) {
  Pour& pour = *static_cast<Pour*>(handle);
  if (!pour.is_started) pour.world.addBodies();
  pour.is_started = true;
  JPH::PhysicsSystem& system = pour.world.system;
  if (system.Update(kStepSeconds, 1, &pour.world.scratch, pour.jobs.get()) !=
      JPH::EPhysicsUpdateError::None) {
    throw std::length_error("the heap has more contacts than Jolt was set up for");
  }
  return system.GetNumActiveBodies(JPH::EBodyType::RigidBody) > 0;
}

void pourRead(void* handle, std::size_t body, double* matrix) {
  const World& world = static_cast<Pour*>(handle)->world;
  const JPH::Mat44 pose = world.system.GetBodyInterfaceNoLock().GetWorldTransform(world.bodies[body]);
  for (JPH::uint k = 0; k < 12; ++k) matrix[k] = pose(k / 4, k % 4);
}
