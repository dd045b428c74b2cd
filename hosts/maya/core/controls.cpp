#include "core/controls.h"

#include "core/algebra.h"

namespace jostle::maya {

std::span<const ControlSpec> allControls() {
  using C = Controls;
  using S = ControlSpec;
  static constexpr std::array kControls{
      S{"count", "cnt", S::kWhole, &C::count, 0, 1e6, 2000},
      S{"seed", "sed", S::kWhole, &C::seed, 0, 2e9, 100},
      S{"style", "sty", S::kChoice, &C::style, 0, 1, 1, {}, {"Natural", "Classic"}},
      S{"upAxis", "upa", S::kChoice, &C::up_axis, 0, 1, 1, {}, {"Y", "Z"}},
      S{"cohesion", "coh", S::kNumber, &C::cohesion, 0, 4, 4},
      S{"alignment", "aln", S::kNumber, &C::alignment, 0, 4, 4},
      S{"spacing", "spc", S::kNumber, &C::spacing, 0.3, 1000, 5},
      S{"depth", "dep", S::kNumber, &C::depth, 0.3, 1000, 10},
      S{"length", "len", S::kDistance, &C::length, 1e-3, 1e7, 300},
      S{"width", "wid", S::kNumber, &C::width, 0.01, 1, 1},
      S{"speed", "spd", S::kNumber, &C::speed, 0, 200, 20, Control::kSpeed},
      S{"leapHeight", "lph", S::kNumber, &C::height, 0, 1000, 6, Control::kHeight},
      S{"leapRate", "lpr", S::kNumber, &C::leap_rate, 0, 10, 0.5, Control::kLeapRate},
      S{"twist", "tws", S::kNumber, &C::twist, 0, 3, 3, Control::kTwist},
      S{"glide", "gld", S::kNumber, &C::glide, 0, 30, 4},
      S{"variation", "vrn", S::kNumber, &C::variation, 0, 0.9, 0.9},
      S{"turnRate", "trt", S::kAngle, &C::turn_rate, 0.05, 30, 10},
      S{"tailBeats", "tlb", S::kNumber, &C::beat_rate, 0, 100, 10},
      S{"avoid", "avd", S::kSwitch, &C::avoid},
      S{"waterLevel", "wtl", S::kDistance, &C::water_level, -1e12, 1e12, 1e12},
      S{"gravity", "grv", S::kDistance, &C::gravity, 1e-3, 1e9, 2000},
      S{"swellHeight", "swh", S::kNumber, &C::swell_height, 0, 20, 2},
      S{"swellLength", "swl", S::kNumber, &C::swell_length, 1, 1e4, 100},
      S{"swellAngle", "swa", S::kAngle, &C::swell_angle, -2 * kPi, 2 * kPi, 2 * kPi},
      S{"splashes", "spl", S::kSwitch, &C::splashes},
  };
  return kControls;
}

double unitOf(Control control, const Controls& controls) {
  return control == Control::kSpeed || control == Control::kHeight ? controls.length : 1;
}

Vec3 upOf(const Controls& controls) { return kAxes[controls.up_axis == 0 ? 1 : 2]; }

SchoolSettings settingsOf(const Controls& c, Vec3 start, double start_time) {
  SchoolSettings settings;
  settings.count = static_cast<std::int64_t>(c.count);
  settings.seed = static_cast<std::int64_t>(c.seed);
  settings.style = c.style == 0 ? SchoolStyle::kNatural : SchoolStyle::kClassic;
  settings.length = c.length;
  settings.width = c.width * c.length;
  settings.start = start;
  settings.start_time = start_time;
  settings.speed = c.speed * c.length;
  settings.height = c.height * c.length;
  settings.leap_rate = c.leap_rate;
  settings.twist = c.twist;
  settings.glide = c.glide;
  settings.variation = c.variation;
  settings.turn_rate = c.turn_rate;
  settings.max_beat_rate = c.beat_rate;
  settings.cohesion = c.cohesion;
  settings.alignment = c.alignment;
  settings.spacing = c.spacing * c.length;
  settings.depth = c.depth * c.length;
  settings.water_level = c.water_level;
  settings.gravity = c.gravity;
  settings.up = upOf(c);
  settings.swell_height = c.swell_height * c.length;
  settings.swell_length = c.swell_length * c.length;
  settings.swell_direction = mapVector(rotation(settings.up, c.swell_angle), kAxes[0]);
  settings.avoid = c.avoid != 0;
  return settings;
}

}  // namespace jostle::maya
