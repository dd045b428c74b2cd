// The sphere cast: finds the triangles of one mesh instance that a moving ball may touch.
#pragma once

#include <functional>

#include "geometry/mesh_instance.h"

namespace jostle {

/// A ball that moves from `origin` by `travel` times a time from 0 to some limit.
struct SphereCast {
  Vec3 origin;
  Vec3 travel;
  double radius = 0;
};

/// Takes a triangle, measured from the cast's origin, and its index in the mesh's tree.
using TriangleVisitor = std::function<void(const Triangle&, std::uint32_t)>;

/// Visits every triangle that the ball touches, and some that it does not, roughly nearest first. The visitor
/// may lower `limit`, and a limit below zero ends the cast.
void castSphere(const MeshInstance& instance, const SphereCast& cast, const double& limit,
                const TriangleVisitor& visit);

/// Returns true if the point is nearer than `distance` to a triangle of the instance.
bool isNear(Vec3 point, const MeshInstance& instance, double distance);

}  // namespace jostle
