// Checks a school's settings against the table of controls, and against the limits that join several of them.
#include "school/input/settings.h"

#include "base/check.h"

namespace jostle::school {
namespace {

/// These two are in lengths under the water.
constexpr double kDefaultStartDepth = 2;
constexpr double kMaxStartDepth = 100000;
/// This is a multiple of the depth.
constexpr double kUsualThickness = 1.5;
/// This is in lengths a second squared. Beyond it a whole leap would fall between two ticks.
constexpr double kMaxGravity = 10000;
/// A leap is planned whole, so each of its ticks takes memory.
constexpr double kMaxFlightTicks = 400;

/// Returns a number in school space: the caller's, or else the table's default, which follows the length.
double inSchoolSpace(const SchoolSettings& settings, std::string_view name) {
  const ControlSpec& spec = schoolControls().spec(name);
  const ControlValue given = schoolControls().get(settings, name);
  if (std::holds_alternative<std::monostate>(given)) return toNumber(spec.initial);
  return toNumber(given) / (spec.unit == ControlUnit::kBodyLengths ? settings.length : 1);
}

}  // namespace

Config checkedConfig(const SchoolSettings& settings) {
  // The length comes first, since other limits are multiples of it.
  checkControl(schoolControls().spec("length"), settings.length);
  schoolControls().check(settings, settings.length);

  Config config;
  config.settings = settings;
  config.space = {checkedDirection(settings.up, "up"), settings.start.value_or(Vec3{}), settings.water_level,
                  settings.length};
  config.count = static_cast<std::uint32_t>(settings.count);
  config.seed = static_cast<std::uint64_t>(settings.seed);
  config.start_time = settings.start_time;
  config.start_depth = settings.start ? -config.space.pointIn(*settings.start).y : kDefaultStartDepth;
  if (config.start_depth > kMaxStartDepth)
    refuse("start is ", config.start_depth, " lengths under the water, but the limit is ", kMaxStartDepth);
  config.width = inSchoolSpace(settings, "width");
  config.spacing = inSchoolSpace(settings, "spacing");
  config.depth = inSchoolSpace(settings, "depth");
  config.thickness = inSchoolSpace(settings, "thickness");
  if (config.thickness == 0) config.thickness = kUsualThickness * config.depth;
  config.air_speed = inSchoolSpace(settings, "air_speed");
  config.gravity = settings.gravity / settings.length;
  if (config.gravity > kMaxGravity) {
    refuse("gravity is ", settings.gravity, ", but the limit for a length of ", settings.length, " is ",
           kMaxGravity * settings.length, ": give both in the scene's units");
  }
  config.water = {inSchoolSpace(settings, "swell_height"), inSchoolSpace(settings, "swell_length"),
                  config.space.headingIn(checkedDirection(settings.swell_direction, "swell_direction")),
                  config.gravity};

  const double leap_speed = config.air_speed > 0 ? config.air_speed : inSchoolSpace(settings, "speed");
  config.tick = tickSeconds(leap_speed, config.gravity, settings.turn_rate);
  for (std::size_t k = 0; k < kKeyedControls; ++k) {
    const auto which = static_cast<Control>(k);
    const ControlSpec& spec = specOf(which);
    const double unit = spec.unit == ControlUnit::kBodyLengths ? settings.length : 1;
    config.unkeyed[k] = checkedControl(config, which, inSchoolSpace(settings, spec.name) * unit, spec.name);
  }
  config.target = {{config.start_time}, {config.space.pointIn(horizonOf(config))}};
  return config;
}

Vec3 horizonOf(const Config& config) {
  const double distance = std::min(kHorizon, kMaxMagnitude / 4 / config.space.unit);
  return config.space.pointOut({distance, -config.start_depth, 0});
}

double checkedControl(const Config& config, Control which, double value, std::string_view name) {
  const ControlSpec& spec = specOf(which);
  checkControlNumber(spec, value, config.space.unit, name);
  if (spec.unit != ControlUnit::kBodyLengths) return value;
  const double flight = 2 * std::sqrt(2 * value / config.space.unit / config.gravity) + config.settings.glide;
  if (which == Control::kHeight && flight > kMaxFlightTicks * config.tick) {
    refuse(name, " is ", value, ", which with this gravity and glide makes a leap last ", flight,
           " seconds; the limit at this speed is ", kMaxFlightTicks * config.tick);
  }
  return value / config.space.unit;
}

}  // namespace jostle::school
