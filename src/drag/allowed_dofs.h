// What `within` and the locked channels together leave a selection free to do.
#pragma once

#include "jostle/drag.h"
#include "jostle/math.h"

namespace jostle {

class AllowedDofs {
 public:
  /// Checks `within` and `locks`, and throws InputError.
  explicit AllowedDofs(const GrabOptions& options);

  /// Up to three unit directions at right angles, along which it may translate.
  [[nodiscard]] std::span<const Vec3> axes() const { return axes_; }
  /// Likewise, those along which it may not even ride over a seam.
  [[nodiscard]] std::span<const Vec3> barred() const { return barred_; }
  /// The point that must stay put, if any.
  [[nodiscard]] const std::optional<Vec3>& pivot() const { return pivot_; }
  [[nodiscard]] bool mayTilt() const { return !turn_axes_ && !pinned_apart_; }

  /// The nearest turn that is allowed, as a unit axis and an angle.
  [[nodiscard]] std::pair<Vec3, double> allowedTurn(Vec3 axis, double angle) const;
  [[nodiscard]] Vec3 allowedScale(Vec3 factors) const;

 private:
  void add(const Locks& locks, const std::string& name);
  void checkOnePivot() const;

  std::vector<Vec3> axes_;
  std::vector<Vec3> barred_;
  std::optional<Vec3> pivot_;
  bool pinned_apart_ = false;
  std::optional<std::vector<Vec3>> turn_axes_;
  std::array<bool, 3> fixed_scale_{};
};

/// The part of `offset` that lies outside the axes.
Vec3 outside(Vec3 offset, std::span<const Vec3> axes);

}  // namespace jostle
