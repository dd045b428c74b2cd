// A ball or a vortex is brought to life by slow distortions that keep its volume. They are smooth in space,
// so neighbours still agree on their way, and need not dodge each other.
#include "school/steering/shapes/shape_pose.h"

#include "school/state/clamp.h"

namespace jostle::school {
namespace {

/// A slot takes at most these shares of a fish's speed and turn rate, which leaves the fish some to catch up.
constexpr double kSlotSpeed = 0.9;
constexpr double kSlotTurnRate = 0.75;
/// A slot slows down in a tight lane, but never below this share of the speed.
constexpr double kTightestLaneSpeed = 0.08;

/// The distortions take about as long as a lap of the rim, but no less than this.
constexpr double kLeastSwingSeconds = 9;

}  // namespace

ShapePose::ShapePose(const Config& config, const Pattern& pattern, const ShapeBody& body, double time)
    : pattern_(pattern),
      body_(body),
      circling_(config.circling()),
      widening_(1 / std::sqrt(body.squash)),
      turn_rate_(kSlotTurnRate * config.sharpestTurn() / config.tick),
      per_radius_(1 / std::max(pattern.radius(), 1.0)),
      per_half_height_(1 / std::max(pattern.bounds.extent().y / 2, 1.0)) {
  const double speed = config.control(Control::kSpeed, time);
  fastest_ = kSlotSpeed * speed;
  slowest_ = std::clamp(turn_rate_ * pattern.least_bend, kTightestLaneSpeed * speed, fastest_);
  const double least_radius = std::max(slowest_ / turn_rate_, pattern.least_bend / 2) / widening_;
  least_radius_sq_ = least_radius * least_radius;

  // The period comes from the speed without its keys, or a change of speed would jerk the phase.
  const double usual_speed = std::max(config.unkeyed[static_cast<std::size_t>(Control::kSpeed)], 1e-3);
  const double period = std::max(kLeastSwingSeconds, 2 * kPi * pattern.radius() / usual_speed);
  const double phase =
      2 * kPi * (time - config.start_time) / period + static_cast<double>(config.seed % 1000);
  // The rates share no rhythm, so the shape never repeats itself.
  const auto circled = [&](double rate) {
    return Vec3{portable::cos(rate * phase), 0, portable::sin(rate * phase)};
  };
  tilts_ = {circled(0.83) * (0.7 * pattern.tilt),
            (circled(-0.47) * 0.7 + circled(0.29) * 0.3) * pattern.tilt};
  sways_ = {circled(0.61) * pattern.sway, circled(-0.89) * (1.5 * pattern.sway)};
  const Vec3 stretch = circled(0.71) * pattern.stretch;
  const double rise = 0.5 * pattern.stretch * portable::sin(1.13 * phase);
  stretch_ =
      diagonal({widening_, body.squash, widening_}) * Mat3{{{{1 + stretch.x - rise / 2, 0, stretch.z},
                                                             {0, 1 + rise, 0},
                                                             {stretch.z, 0, 1 - stretch.x - rise / 2}}}};
}

inline Vec3 ShapePose::placed(Vec3 point) const {
  if (pattern_.tilt > 0) {
    // Each shell turns by its own small angle, for which two terms of the series are enough.
    const double shell = std::min(1.0, lengthSq(point) * per_radius_ * per_radius_);
    const Vec3 turn = lerp(tilts_[0], tilts_[1], shell);
    const Vec3 first = cross(turn, point);
    point += first + cross(turn, first) * 0.5;
  }
  if (pattern_.sway > 0) {
    const double h = point.y * per_half_height_;
    point += sways_[0] * (h * h - 1.0 / 3) + sways_[1] * (h * (h * h - 0.6));
  }
  return body_.origin + stretch_ * point;
}

SlotMotion ShapePose::motionOf(const Slot& slot, double lap, double lead_seconds) const {
  const Lane& lane = pattern_.lanes[slot.lane];
  // Circles that are too tight to swim are widened in a way that keeps the area between any two.
  const double scale =
      slot.lane == Pattern::kCircle ? std::sqrt(double{slot.radius} * slot.radius + least_radius_sq_) : 1;
  const double speed =
      body_.swirl * fastClamp(turn_rate_ * lane.bend * scale * widening_, slowest_, fastest_);
  const double laps_per_length = circling_ / (lane.length * scale * widening_);
  // A chord has the direction of the lane at its middle, and it rounds off corners.
  const double chord = fastClamp((2 * lead_seconds * speed + 0.01) * laps_per_length, -0.4, 0.4);
  const Vec3 here = placed(slot.offset + lane.at(lap) * scale);
  const Vec3 ahead = placed(slot.offset + lane.at(lap + chord) * scale);
  return {here, normalized(ahead - here) * speed, laps_per_length};
}

}  // namespace jostle::school
