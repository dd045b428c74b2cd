// One group of pushable objects, from when a gesture first meets it.
#pragma once

#include "drag/mover.h"
#include "drag/pushed_planes.h"

namespace jostle {

struct PushedBody {
  /// A body takes at most this many shoves while the lead stands still.
  static constexpr int kMaxShoves = 48;
  /// A body in a wedge gives a little each time, for thousands of times. It is not shoved by itself after
  /// this many poor shoves in one event.
  static constexpr int kMaxPoorShoves = 24;
  /// Two directions are the same above the first cosine, and opposed below the second.
  static constexpr double kSameWay = 0.98;
  static constexpr double kOpposedWay = -0.5;

  /// What came of asking it to make way for the lead.
  enum class Answer {
    kFree,     ///< It made way, or has not been asked.
    kHeld,     ///< A chain of contacts leads from it to something fixed, or back to the lead.
    kGivenUp,  ///< The lead stopped at it because a limit ran out.
  };

  PushedBody(const World& world, std::span<const ObjectId> members)
      : ids(members), selection(world, ids, {}, {}), mover(selection), planes(ids.size()) {
    for (const ObjectId id : ids) grabbed.push_back(world.instance(id).matrix);
  }

  void placeIn(World& world, const Pose& pose) const {
    for (std::size_t k = 0; k < ids.size(); ++k)
      world.place(ids[k], selection.grip().carry(grabbed[k], pose));
  }

  [[nodiscard]] bool isPlacedIn(const World& world) const {
    return world.instance(ids[0]).matrix == selection.grip().carry(grabbed[0], mover.pose());
  }

  /// Returns the size of its smallest object.
  [[nodiscard]] double size() const { return selection.gap() / kGapPerSize; }
  /// Returns how far it is above its place at the grab.
  [[nodiscard]] double height() const { return dot(mover.pose().offset, selection.world().up()); }
  /// Returns how much of that height it gained by riding up over things.
  [[nodiscard]] double climbed() const { return std::max(0.0, height() - lifted); }
  /// Returns true if it may be able to come down from where it was lifted or has climbed.
  [[nodiscard]] bool mayHover() const {
    return height() > kRestGaps * selection.gap() && grounded_at != mover.pose().offset;
  }

  [[nodiscard]] static bool isAmong(Vec3 direction, std::span<const Vec3> directions) {
    return std::any_of(directions.begin(), directions.end(),
                       [&](Vec3 other) { return dot(other, direction) > kSameWay; });
  }

  /// Returns true if it is not worth shoving the body this way by itself. One that is shoved back the way it
  /// came is caught between two things.
  [[nodiscard]] bool isJammed(Vec3 direction) const {
    return busy || dot(direction, last_direction) < kOpposedWay || shoves >= kMaxShoves ||
           poor_shoves >= kMaxPoorShoves || isAmong(direction, jammed);
  }

  std::span<const ObjectId> ids;
  std::vector<Affine> grabbed;
  Selection selection;
  Mover mover;
  PushedPlanes planes;
  /// Its place among the bodies that have been surveyed. The lower rank is the senior.
  std::optional<std::size_t> rank;
  double senior_reach = 0;
  /// True while it is among PushedBodies::awake.
  bool is_awake = false;
  /// Its index in the last list that took it in, such as a convoy's. It is never cleared, so the body is in a
  /// list only if that has it at this index.
  std::size_t slot = 0;
  /// What PushedBodies::shifts was when a convoy or a descent last moved it.
  std::uint64_t last_shift = 0;
  /// The offset at which it was last found to rest on something fixed.
  std::optional<Vec3> grounded_at;
  /// How much of its height it was given by a pusher, and not by the ground.
  double lifted = 0;
  /// True while it waits for something that it pushes, so that a ring of bodies cannot push it in turn.
  bool busy = false;

  /// A body that it pushed in a convoy.
  struct Link {
    PushedBody* body;
    CastHit hit;
    Vec3 direction;
    Vec3 apart;  ///< The difference of their offsets when they touch.
  };
  std::vector<Link> links;

  // These count from the start of the event.
  Vec3 event_start;  ///< Its offset then.
  int poor_shoves = 0;
  Answer answer = Answer::kFree;

  // These count from when the lead last moved.
  int shoves = 0;
  bool is_hooked = false;  ///< True if a chain of contacts led from it back to the lead.
  Vec3 last_direction;
  std::vector<Vec3> jammed;  ///< The directions in which it would not go by itself.
  std::vector<Vec3> held;    ///< The directions in which it would not go in a convoy either.
};

}  // namespace jostle
