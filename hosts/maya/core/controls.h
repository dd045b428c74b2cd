// The school node's plain attributes, as one table. Their names, defaults and meanings are stored in users'
// scenes, which leave out whatever is at its default, so none of the three may ever change.
#pragma once

#include <optional>
#include <span>

#include "jostle/school.h"

namespace jostle::maya {

/// Centimetres, radians and seconds. What is marked * is in body lengths, so that one control resizes all.
struct Controls {
  double count = 200;
  double seed = 1;
  double style = 0;
  double up_axis = 0;
  double cohesion = 1;
  double alignment = 1;
  double spacing = 1.25;  // *
  double depth = 2.4;     // *
  double length = 100;
  double width = 0.2;   // *
  double speed = 6;     // *
  double height = 1.5;  // *
  double leap_rate = 0.2;
  double twist = 1;
  double glide = 0;
  double variation = 0.15;
  double turn_rate = 3;
  double beat_rate = 4;
  double avoid = 1;
  double water_level = 0;
  double gravity = 981;
  double swell_height = 0;   // *
  double swell_length = 16;  // *
  double swell_angle = 0;
  double splashes = 1;
  friend bool operator==(const Controls&, const Controls&) = default;
};

struct ControlSpec {
  enum Kind { kSwitch, kChoice, kWhole, kNumber, kDistance, kAngle };

  const char* name;
  const char* brief;
  Kind kind;
  double Controls::*member;
  double least = 0;
  double most = 1;
  /// The end of its slider.
  double usual_most = 1;
  /// Set if it takes keys.
  std::optional<Control> keyed{};
  std::array<const char*, 2> choices{};
};

std::span<const ControlSpec> allControls();

/// What one of a keyed control's units is to the engine.
double unitOf(Control control, const Controls& controls);

Vec3 upOf(const Controls& controls);

/// `start` is in the world.
SchoolSettings settingsOf(const Controls& controls, Vec3 start, double start_time);

}  // namespace jostle::maya
