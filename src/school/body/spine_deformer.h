// A spine deformer, which bends points in fish space by a fish's joints.
//
// The spine turns smoothly from the middle of one part to the middle of the next, and keeps its length. Each
// point rides on the spine's cross-section at its station, which is its x on the straight fish.
#pragma once

#include "jostle/fish_body.h"
#include "jostle/math.h"

namespace jostle::school {

/// Returns a joint's turn against its parent.
Quat jointTurn(JointAngles angles);

/// A station lies `share` of the way from the middle of one part to the middle of the next.
struct PartBlend {
  /// The parts, from the tail to the head, as indices into Joints.
  static constexpr std::array<std::size_t, 4> kTailToHead{3, 2, 1, 0};

  explicit PartBlend(double station);
  std::size_t behind;
  std::size_t ahead;
  double share;
};

class SpineDeformer {
 public:
  explicit SpineDeformer(const Joints& joints);

  /// Carries a point by the two cross-sections beside its station.
  [[nodiscard]] Vec3 carry(Vec3 point, double station) const {
    const auto [k, share] = placeOf(station);
    point.x -= station;
    return lerp(sections_[k] * point, sections_[k + 1] * point, share);
  }

  [[nodiscard]] Vec3 turn(Vec3 direction, double station) const {
    const auto [k, share] = placeOf(station);
    return lerp(sections_[k].linear * direction, sections_[k + 1].linear * direction, share);
  }

 private:
  /// The spine is cut into this many straight pieces.
  static constexpr int kPieces = 32;

  static std::pair<int, double> placeOf(double station) {
    const double place = (station + 0.5) * kPieces;
    const int k = std::clamp(static_cast<int>(place), 0, kPieces - 1);
    return {k, place - k};
  }

  std::array<Affine, kPieces + 1> sections_;
};

}  // namespace jostle::school
