// Rays and balls against the scene.
#pragma once

#include <functional>
#include <optional>

#include "collision/world.h"

namespace jostle {

/// A ball that moves from `origin` by `travel` times a share from 0 to some limit.
struct Probe {
  Vec3 origin;
  Vec3 travel;
  double radius = 0;
};

/// Takes a triangle, measured from the probe's origin, and its index in the tree.
using TriangleVisitor = std::function<void(const Triangle&, std::uint32_t)>;

/// Visits, roughly nearest first, every triangle that the ball touches, and some that it does not. The
/// visitor may lower `limit`; below zero ends the walk.
void walkTriangles(const Body& body, const Probe& probe, const double& limit, const TriangleVisitor& visit);

bool isNear(Vec3 point, const Body& body, double distance);

struct RayHit {
  ObjectId object;
  std::uint32_t triangle;
  double time;  ///< The hit is at origin + travel * time.
};

std::optional<RayHit> castRay(const World& world, Vec3 origin, Vec3 travel, double limit);

}  // namespace jostle
