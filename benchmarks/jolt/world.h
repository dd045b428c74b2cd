// A world in Jolt Physics, set up as its HelloWorld and its Docs/Architecture.md advise: one layer for what
// is fixed and one for what moves, scratch memory taken in advance, and bodies added in one batch.
#pragma once

#include <Jolt/Jolt.h>
// Jolt.h must come before Jolt's other headers.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <optional>
#include <stdexcept>
#include <vector>

namespace jostle::bench {

constexpr JPH::ObjectLayer kFixed = 0;
constexpr JPH::ObjectLayer kMoving = 1;
constexpr JPH::uint kLayers = 2;
constexpr float kStepSeconds = 1.0F / 60;

inline JPH::Vec3 vectorAt(const double* p, std::size_t stride = 1) {
  return {static_cast<float>(p[0]), static_cast<float>(p[stride]), static_cast<float>(p[2 * stride])};
}

/// `matrix` is rigid, with its rows in order.
inline JPH::Mat44 poseAt(const double* matrix) {
  const auto column = [&](int k) { return JPH::Vec4(vectorAt(matrix + k, 4), 0); };
  return {column(0), column(1), column(2), vectorAt(matrix + 3, 4)};
}

inline JPH::ShapeRefC created(const JPH::ShapeSettings& settings) {
  const JPH::ShapeSettings::ShapeResult result = settings.Create();
  if (result.HasError()) throw std::runtime_error(result.GetError().c_str());
  return result.Get();
}

/// Points may lie outside the hull by `tolerance`, and a larger one makes a simpler and quicker hull.
inline JPH::ShapeRefC hullOf(const double* points, std::size_t count, float tolerance) {
  JPH::ConvexHullShapeSettings settings;
  for (std::size_t k = 0; k < count; ++k) settings.mPoints.push_back(vectorAt(points + 3 * k));
  settings.mMaxConvexRadius = JPH::cDefaultConvexRadius;
  settings.mHullTolerance = tolerance;
  return created(settings);
}

/// Call this before anything else of Jolt's. It ends the process if our macros are not the library's.
inline void startJolt() {
  if (JPH::Factory::sInstance) return;
  JPH::RegisterDefaultAllocator();
  JPH::Factory::sInstance = new JPH::Factory;
  JPH::RegisterTypes();
}

struct World {
  /// These hold the benchmarks' largest scene with room to spare.
  static constexpr JPH::uint kMostBodies = 1024;
  static constexpr JPH::uint kMostPairs = 16384;
  static constexpr JPH::uint kScratchBytes = 32 << 20;

  World() {
    for (const JPH::ObjectLayer layer : {kFixed, kMoving}) {
      trees.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
      pairs.EnableCollision(layer, kMoving);
    }
    system.Init(kMostBodies, 0, kMostPairs, kMostPairs, trees, filter.emplace(trees, kLayers, pairs, kLayers),
                pairs);
  }

  /// The body takes part once `addBodies` has been called.
  JPH::Body& createBody(const JPH::Shape* shape, const double* matrix, bool moves) {
    const JPH::Mat44 pose = poseAt(matrix);
    JPH::Body* body = system.GetBodyInterfaceNoLock().CreateBody(
        {shape, pose.GetTranslation(), pose.GetQuaternion().Normalized(),
         moves ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static, moves ? kMoving : kFixed});
    if (!body) throw std::length_error("the scene has more bodies than Jolt was set up for");
    bodies.push_back(body->GetID());
    return *body;
  }

  void addBodies() {
    std::vector<JPH::BodyID> batch = bodies;  // Jolt reorders it
    const int count = static_cast<int>(batch.size());
    JPH::BodyInterface& interface = system.GetBodyInterfaceNoLock();
    interface.AddBodiesFinalize(batch.data(), count, interface.AddBodiesPrepare(batch.data(), count),
                                JPH::EActivation::Activate);
    system.OptimizeBroadPhase();
  }

  JPH::BroadPhaseLayerInterfaceTable trees{kLayers, kLayers};
  JPH::ObjectLayerPairFilterTable pairs{kLayers};
  std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> filter;
  JPH::TempAllocatorImpl scratch{kScratchBytes};
  JPH::PhysicsSystem system;
  std::vector<JPH::BodyID> bodies;
};

}  // namespace jostle::bench
