// The limits and the defaults of a school's settings.
#include "school/settings.h"

#include "base/check.h"

namespace jostle::school {
namespace {

constexpr std::int64_t kMaxFish = 1000000;
/// These limits are in lengths, and in lengths a second.
constexpr double kMaxSpeed = 200;
constexpr double kMaxSpan = 1000;
constexpr double kMaxStartDepth = 100000;
/// This is in lengths a second squared. Beyond it a whole leap would fall between two ticks.
constexpr double kMaxGravity = 10000;
/// A leap is planned whole, so each of its ticks takes memory.
constexpr double kMaxFlightTicks = 400;

SchoolSpace checkedSpace(const SchoolSettings& settings) {
  const Vec3 up = checkedDirection(settings.up, "up");
  checkBetween(settings.length, 1e-9, 1e9, "length");
  checkNumber(settings.water_level, "water_level");
  checkVector(settings.start.value_or(Vec3{}), "start");
  return {up, settings.start.value_or(Vec3{}), settings.water_level, settings.length};
}

}  // namespace

Config checkedConfig(const SchoolSettings& settings) {
  Config config;
  config.settings = settings;
  config.space = checkedSpace(settings);
  const double unit = config.space.unit;
  const auto inLengths = [&](std::optional<double> value, double usual, double low, double high,
                             std::string_view name) {
    if (!value) return usual;
    checkBetween(*value, low * unit, high * unit, name);
    return *value / unit;
  };

  if (settings.count < 0 || settings.count > kMaxFish) {
    refuse("count is ", settings.count, ", but must be from 0 to ", kMaxFish);
  }
  config.count = static_cast<std::uint32_t>(settings.count);
  config.seed = static_cast<std::uint64_t>(settings.seed);
  checkBetween(settings.start_time, -1e7, 1e7, "start_time");
  config.start_time = settings.start_time;
  config.start_depth = settings.start ? -config.space.pointIn(*settings.start).y : 2;
  if (config.start_depth > kMaxStartDepth)
    refuse("start is ", config.start_depth, " lengths under the water, but the limit is ", kMaxStartDepth);
  config.width = inLengths(settings.width, 0.2, 0.01, 1, "width");
  checkBetween(settings.glide, 0, 30, "glide");
  checkBetween(settings.variation, 0, 0.9, "variation");
  checkBetween(settings.turn_rate, 0.05, 30, "turn_rate");
  checkBetween(settings.max_beat_rate, 0, 100, "max_beat_rate");
  checkBetween(settings.cohesion, 0, 4, "cohesion");
  checkBetween(settings.alignment, 0, 4, "alignment");
  config.spacing = inLengths(settings.spacing, 1.25, 0.3, kMaxSpan, "spacing");
  config.depth = inLengths(settings.depth, 2.4, 0.3, kMaxSpan, "depth");
  checkBetween(settings.gravity, 1e-9, kMaxMagnitude, "gravity");
  config.gravity = settings.gravity / unit;
  if (config.gravity > kMaxGravity) {
    refuse("gravity is ", settings.gravity, ", but the limit for a length of ", unit, " is ",
           kMaxGravity * unit, ": give both in the scene's units");
  }
  checkBetween(settings.threads, 0, 1024, "threads");
  checkBetween(static_cast<double>(settings.cache_bytes), 0, kMaxMagnitude, "cache_bytes");

  const Vec3 swell = config.space.headingIn(checkedDirection(settings.swell_direction, "swell_direction"));
  config.water = {inLengths(settings.swell_height, 0, 0, 20, "swell_height"),
                  inLengths(settings.swell_length, 16, 1, 100 * kMaxSpan, "swell_length"), swell,
                  config.gravity};

  const double speed = inLengths(settings.speed, 6, 0, kMaxSpeed, "speed");
  config.tick = tickSeconds(speed, config.gravity, settings.turn_rate);
  const std::array given{speed * unit, settings.height.value_or(1.5 * unit), settings.leap_rate,
                         settings.twist};
  for (std::size_t k = 0; k < given.size(); ++k)
    config.unkeyed[k] = checkedControl(config, Control(k), given[k], controlName(Control(k)));
  return config;
}

const char* controlName(Control which) {
  constexpr std::array kNames{"speed", "height", "leap_rate", "twist"};
  return kNames[static_cast<std::size_t>(which)];
}

double checkedControl(const Config& config, Control which, double value, std::string_view name) {
  const double unit = config.space.unit;
  const std::array most{kMaxSpeed * unit, kMaxSpan * unit, 10.0, 3.0};
  checkBetween(value, 0, most[static_cast<std::size_t>(which)] * (1 + 1e-12), name);
  if (which == Control::kLeapRate || which == Control::kTwist) return value;
  const double flight = 2 * std::sqrt(2 * value / unit / config.gravity) + config.settings.glide;
  if (which == Control::kHeight && flight > kMaxFlightTicks * config.tick) {
    refuse(name, " is ", value, ", which with this gravity and glide makes a leap last ", flight,
           " seconds; the limit at this speed is ", kMaxFlightTicks * config.tick);
  }
  return value / unit;
}

}  // namespace jostle::school
