// Seating: finds where a selection sits, clear and touching, as near as it can be to a point on a surface.
#pragma once

#include "drag/mover.h"
#include "drag/objective.h"
#include "drag/seat_race.h"

namespace jostle {

/// Returns the middle of the objects' base. Their box along the first one's axes gives the middle, and their
/// lowest point gives the height. There must be an instance, and each must have triangles.
Vec3 baseOf(std::span<const MeshInstance> instances, Vec3 up);

/// Returns the turn that spins about `up`, and then takes `up` to `normal` by the shortest way.
Quat standingOn(Vec3 normal, Vec3 up, double spin);

struct SeatRequest {
  Vec3 point;   ///< Where the middle of the base is wanted.
  Vec3 normal;  ///< Of the surface there, on the side where the selection must end.
  Quat turn{};
  Vec3 scale{1, 1, 1};
  /// A point in open space. The selection must be in sight of it, and so is never behind a wall or a shelf.
  std::optional<Vec3> anchor{};
  /// A direction in which there is likely to be room, such as toward the eye.
  Vec3 open_side{};
  /// If this is false, a selection that has room at the point may stay there in the air.
  bool must_touch = true;
};

struct Seat {
  Pose pose;
  bool is_on_point = false;
  /// With everything that it sits on or against.
  std::vector<Contact> contacts;
};

/// It keeps a copy of the selection. A seat owes nothing to the way there, so that copy has no allowances and
/// no twins.
class Seater {
 public:
  explicit Seater(Selection selection);
  Seater(const Seater&) = delete;
  Seater& operator=(const Seater&) = delete;
  Seater(Seater&&) = delete;
  Seater& operator=(Seater&&) = delete;
  ~Seater() = default;

  /// Returns nothing if there is no room near the point. The selection must have parts.
  std::optional<Seat> seat(const SeatRequest& request);
  /// Returns the pose that has the middle of the base on the point, whatever is in the way.
  Pose poseAt(const SeatRequest& request);
  [[nodiscard]] const Grip& grip() const { return selection_.grip(); }

 private:
  bool findNearest();
  bool growIntoPlace();
  std::optional<Hold> holdAt(const Pose& pose, const std::optional<ContactId>& first);
  std::optional<Hold> enclosureAt(const Pose& pose);
  [[nodiscard]] std::optional<Hold> partitionAt(const Pose& pose) const;
  [[nodiscard]] bool isInSight(Vec3 point) const;
  void pursue(Objective::Kind kind);
  void comeToRest();
  bool travelToContact(Vec3 way);

  Selection selection_;
  Mover mover_;
  /// From the pivot to the middle of the base, and to the middle of the box, at this scale and unturned.
  Vec3 base_arm_;
  Vec3 centre_arm_;
  std::optional<Vec3> base_scale_;

  // These belong to the seat that is being sought. Shifts are measured from `target_`.
  SeatRequest request_;
  Pose target_;
  double size_ = 0;
};

}  // namespace jostle
