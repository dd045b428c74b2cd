// The degrees of freedom (DOFs) that `within` and the locked channels together leave a selection.
#pragma once

#include "jostle/drag.h"
#include "jostle/math.h"

namespace jostle {

class AllowedDofs {
 public:
  /// Checks `within` and `locks`, and throws InputError.
  explicit AllowedDofs(const GrabOptions& options);

  /// Returns up to three unit directions at right angles, along which the selection may translate.
  [[nodiscard]] std::span<const Vec3> axes() const { return axes_; }
  /// Returns the unit directions, at right angles, along which it is locked and may not even ride over a
  /// seam.
  [[nodiscard]] std::span<const Vec3> barred() const { return barred_; }
  /// Returns the point that must stay put, if any.
  [[nodiscard]] const std::optional<Vec3>& pivot() const { return pivot_; }
  [[nodiscard]] bool mayTilt() const { return !turn_axes_ && !pinned_apart_; }

  /// Returns the nearest turn that is allowed, as a unit axis and an angle.
  [[nodiscard]] std::pair<Vec3, double> allowedTurn(Vec3 axis, double angle) const;
  [[nodiscard]] Vec3 allowedScale(Vec3 factors) const;

 private:
  void add(const Locks& locks, const std::string& name);
  void checkOnePivot() const;

  std::vector<Vec3> axes_;
  std::vector<Vec3> barred_;
  std::optional<Vec3> pivot_;
  bool pinned_apart_ = false;                   // two different points must stay put
  std::optional<std::vector<Vec3>> turn_axes_;  // the free axes, if any rotate channel is locked
  std::array<bool, 3> fixed_scale_{};
};

/// Returns the part of `offset` that lies outside some unit axes at right angles.
Vec3 outside(Vec3 offset, std::span<const Vec3> axes);

}  // namespace jostle
