// What the calls of jostle/seating.h share.
#pragma once

#include "drag/seater.h"
#include "jostle/seating.h"
#include "scene/transaction.h"

namespace jostle {

/// Returns the instances of those objects that have triangles.
std::vector<MeshInstance> instancesOf(const World& world, std::span<const ObjectId> ids);

/// Returns both lists as one, in ascending order.
std::vector<ObjectId> sortedUnion(std::span<const ObjectId> some, std::span<const ObjectId> others);

/// Returns the size of the largest of the objects.
double sizeOf(const World& world, std::span<const ObjectId> ids);

/// Returns the diagonal of the box round all the parts, along the first one's own axes. It does not change as
/// they turn together.
double wholeSizeOf(std::span<const MeshInstance> parts);

/// Returns true if there is ground close beneath the middle of the objects' base, so that they do not hang
/// off an edge. Ground that is one of the objects in `hollow` may be further down, as the bottom of a pot is.
bool isOverGround(const World& world, std::span<const ObjectId> ids, std::span<const ObjectId> ignore = {},
                  std::span<const ObjectId> hollow = {});

/// Returns true if anything that is not ignored holds up one of the objects.
bool restsOnSomething(const World& world, std::span<const ObjectId> ids,
                      std::span<const ObjectId> ignore = {});

}  // namespace jostle
