// Casts of a pusher against one obstacle at a time. A convoy needs to know when each obstacle is met, and not
// only the first.
#pragma once

#include "drag/pushed_bodies.h"

namespace jostle {

/// The broad phase: calls `visit(part, id)`, with the index of a part, for each object whose box that part
/// may meet within the share `limit` of a translation.
template <class Visit>
void forEachInWay(const Mover& mover, Vec3 way, const double& limit, const Visit& visit) {
  const Selection& selection = mover.selection();
  for (std::size_t k = 0; k < selection.parts().size(); ++k) {
    safepoint();
    selection.world().broadPhase().cast(selection.reach(selection.parts()[k], mover.pose()), way, limit,
                                        [&](ObjectId id) { visit(k, id); });
  }
}

/// One part of a mover, about to go along a unit direction, and one obstacle that it collides with.
class PushCast {
 public:
  struct Met {
    CastHit hit;
    double share;  ///< Of the way, which is clear.
  };

  PushCast(PushedBodies& bodies, Mover& mover, std::size_t part, ObjectId obstacle, Vec3 direction);

  /// Makes this a cast of what is shown. The lead counts as shifted by `lead_shift`, and two things that move
  /// in the gesture rest at the smaller one's gap, instead of at the senior's.
  void asShown(Vec3 lead_shift);

  /// Returns how far the way is known to be clear from earlier casts, which costs next to nothing.
  [[nodiscard]] double knownClear() const;
  /// Returns how much of this length can be shown to be clear without walking the two meshes.
  double findClear(double length);
  /// Returns what blocks the first `share` of a way of this length.
  std::optional<Met> cast(double length, double share);

 private:
  /// Returns the cast as the body that keeps the pair's plane sees it.
  [[nodiscard]] StraightCast forKeeper() const;

  PushedBodies& bodies_;
  Selection& selection_;
  Part& part_;
  ContactId id_;
  Vec3 direction_;
  MeshInstance mover_;
  MeshInstance obstacle_;
  Gaps gaps_;
  /// The planes among which this pair's is kept, or null if the pair can have none.
  PushedPlanes* planes_ = nullptr;
  bool obstacle_keeps_plane_ = false;
};

/// Returns the first hit on the way of the lead's translation, among the obstacles that `counts` accepts.
std::optional<CastHit> castLeadAmong(PushedBodies& bodies, Vec3 way,
                                     const std::function<bool(ObjectId)>& counts);

}  // namespace jostle
