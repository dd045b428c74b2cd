// One group of pushable objects, from when a gesture first meets it.
#pragma once

#include "drag/mover.h"

namespace jostle {

struct PushedBody {
  /// A body takes at most this many shoves while the lead stands still, which bounds the work in a tight
  /// pack.
  static constexpr int kMaxShoves = 48;
  /// A body in a wedge gives a little each time, for thousands of times. It counts as jammed after this many
  /// poor shoves in one event.
  static constexpr int kMaxPoorShoves = 24;
  /// It also counts as jammed after this many that fell short at all, or else a speck caught in a crease
  /// would nudge it across a scene.
  static constexpr int kMaxShortShoves = 2000;
  /// Two directions are the same above the first cosine, and opposed below the second.
  static constexpr double kSameWay = 0.98;
  static constexpr double kOpposedWay = -0.5;

  PushedBody(const World& world, std::span<const ObjectId> members, const GrabOptions& options)
      : ids(members), selection(world, ids, options, {}), mover(selection) {
    for (const ObjectId id : ids) grabbed.push_back(world.instance(id).matrix);
  }

  void placeIn(World& world, const Pose& pose) const {
    for (std::size_t k = 0; k < ids.size(); ++k)
      world.place(ids[k], selection.grip().carry(grabbed[k], pose));
  }

  /// Returns true if it is not worth shoving the body this way. One that is shoved back the way it came is
  /// caught between two sides of its pusher.
  [[nodiscard]] bool isJammed(Vec3 direction) const {
    return busy || dot(direction, last_direction) < kOpposedWay || shoves >= kMaxShoves ||
           poor_shoves >= kMaxPoorShoves || short_shoves >= kMaxShortShoves ||
           std::any_of(jammed.begin(), jammed.end(),
                       [&](Vec3 other) { return dot(other, direction) > kSameWay; });
  }

  std::span<const ObjectId> ids;
  std::vector<Affine> grabbed;
  Selection selection;
  Mover mover;
  /// Its place among the bodies that have been surveyed. The lower rank is the senior.
  std::optional<std::size_t> rank;
  double senior_reach = 0;
  /// True once the drag's results list it as pushed.
  bool reported = false;
  /// How much of its height it was given by a pusher, and not by the ground.
  double lifted = 0;
  /// True while it waits for something that it pushes, so that a ring of bodies cannot push it in turn.
  bool busy = false;

  // These count from the start of the event.
  int poor_shoves = 0;
  int short_shoves = 0;

  // These count from when the lead last moved.
  int shoves = 0;
  Vec3 last_direction;
  std::vector<Vec3> jammed;  ///< The directions in which it would not go.
};

}  // namespace jostle
