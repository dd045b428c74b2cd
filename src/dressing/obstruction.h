// Obstructions: what a group would run into along a straight line, and how soon it would meet each of them.
#pragma once

#include <functional>

#include "scene/groups.h"

namespace jostle {

struct Obstruction {
  ObjectId id = 0;
  /// How far the group can go until it rests against the object.
  double room = 0;
  /// True if the two start in an overlap or an exact fit, in which case the point and the normal mean little.
  bool is_wedged = false;
  /// Where they meet, and the unit normal there, which points toward the group.
  Vec3 point;
  Vec3 normal;
};

/// The way of a group that starts shifted by `offset`, and goes `reach` along a unit direction.
struct StraightWay {
  Vec3 offset;
  Vec3 direction;
  double reach = 0;
};

/// Returns each `wanted` object that is in the way, as if it were the only one, in ascending order. An object
/// that the group starts in is in the way only if the group would go deeper into it.
std::vector<Obstruction> findObstructions(const World& world, const Group& group, const StraightWay& way,
                                          const std::function<bool(ObjectId)>& wanted);

/// Returns the shortest shift that takes a mover clear of an obstacle, if that is no longer than `reach`.
std::optional<Vec3> shiftApart(const World& world, const MeshInstance& mover, const MeshInstance& obstacle,
                               double reach);

}  // namespace jostle
