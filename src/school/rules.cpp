#include "school/rules.h"

#include "base/check.h"

namespace jostle::school {
namespace {

constexpr std::array kControlNames{"speed", "height", "leap_rate", "twist"};

/// In lengths, and lengths a second.
constexpr double kMaxSpeed = 200;
constexpr double kMaxSpan = 1000;
constexpr double kMaxStartDepth = 100000;
/// In lengths a second squared. Beyond it a whole leap would fall between two ticks.
constexpr double kMaxGravity = 10000;
/// A leap is planned whole, so its ticks are memory.
constexpr double kMaxFlightTicks = 400;

/// The least turn that takes Y to `up`.
Quat turnTo(Vec3 up) {
  return up.y < -1 + 1e-12 ? Quat{1, 0, 0, 0} : normalized(Quat{up.z, 0, -up.x, 1 + up.y});
}

Space spaceOf(const SchoolSettings& settings) {
  const Vec3 up = checkedDirection(settings.up, "up");
  checkBetween(settings.length, 1e-9, 1e9, "length");
  checkNumber(settings.water_level, "water_level");
  checkVector(settings.start.value_or(Vec3{}), "start");
  Quat turn = turnTo(up);
  const Vec3 east = conjugate(turn) * Vec3{1, 0, 0};  // keep the world's +X as ours, as far as it is level
  if (std::hypot(east.x, east.z) > 1e-6) turn = turn * fromTurn({0, std::atan2(-east.z, east.x), 0});
  return {turn, across(settings.start.value_or(Vec3{}), up) + up * settings.water_level, settings.length};
}

template <class Value>
void checkTimes(const Keys<Value>& keys, const std::string& owner, std::string_view values) {
  if (keys.times.size() != keys.values.size()) {
    refuse(owner, "times has ", keys.times.size(), " entries, but ", values, " has ", keys.values.size());
  }
  for (std::size_t k = 0; k < keys.times.size(); ++k) {
    if (!inRange(keys.times[k])) checkNumber(keys.times[k], element(owner + "times", k));
    if (k > 0 && keys.times[k] <= keys.times[k - 1]) {
      refuse(element(owner + "times", k), " is ", keys.times[k], ", but times must ascend");
    }
  }
}

}  // namespace

Rules::Rules(const SchoolSettings& settings, const Scene* scene) : space(spaceOf(settings)) {
  const auto plainly = [](double value, double low, double high, std::string_view name) {
    checkBetween(value, low, high, name);
    return value;
  };
  const auto inLengths = [&](std::optional<double> value, double usual, double low, double high,
                             std::string_view name) {
    return value ? plainly(*value, low * space.unit, high * space.unit, name) / space.unit : usual;
  };
  if (settings.count < 0 || settings.count > kMaxFish) {
    refuse("count is ", settings.count, ", but must be from 0 to ", kMaxFish);
  }
  count = static_cast<std::uint32_t>(settings.count);
  seed = static_cast<std::uint64_t>(settings.seed);
  start_time = plainly(settings.start_time, -1e7, 1e7, "start_time");
  start_depth = settings.start ? -space.pointIn(*settings.start).y : 2;
  if (start_depth > kMaxStartDepth)
    refuse("start is ", start_depth, " lengths under the water, but the limit is ", kMaxStartDepth);
  width = inLengths(settings.width, 0.2, 0.01, 1, "width");
  glide = plainly(settings.glide, 0, 30, "glide");
  variation = plainly(settings.variation, 0, 0.9, "variation");
  turn_rate = plainly(settings.turn_rate, 0.05, 30, "turn_rate");
  max_beat_rate = plainly(settings.max_beat_rate, 0, 100, "max_beat_rate");
  cohesion = plainly(settings.cohesion, 0, 4, "cohesion");
  alignment = plainly(settings.alignment, 0, 4, "alignment");
  spacing = inLengths(settings.spacing, 1.25, 0.3, kMaxSpan, "spacing");
  depth = inLengths(settings.depth, 2.4, 0.3, kMaxSpan, "depth");
  gravity = plainly(settings.gravity, 1e-9, kMaxMagnitude, "gravity") / space.unit;
  if (gravity > kMaxGravity) {
    refuse("gravity is ", settings.gravity, ", but the limit for a length of ", space.unit, " is ",
           kMaxGravity * space.unit, ": give both in the scene's units");
  }
  avoid = settings.avoid;
  checkBetween(settings.threads, 0, 1024, "threads");
  checkBetween(static_cast<double>(settings.cache_bytes), 0, kMaxMagnitude, "cache_bytes");

  Vec3 swell = conjugate(space.turn) * checkedDirection(settings.swell_direction, "swell_direction");
  swell = std::hypot(swell.x, swell.z) > 1e-6 ? normalized(Vec3{swell.x, 0, swell.z}) : Vec3{1, 0, 0};
  water = {inLengths(settings.swell_height, 0, 0, 20, "swell_height"),
           inLengths(settings.swell_length, 16, 1, 100 * kMaxSpan, "swell_length"), swell, gravity};

  // In one tick a fish should travel about its length, and turn or pitch by about half a radian at most.
  const double speed = inLengths(settings.speed, 6, 0, kMaxSpeed, "speed");
  const double pace = std::max(speed, 1.0);
  tick = std::clamp(std::min({1 / pace, 0.5 * pace / gravity, 0.55 / turn_rate}), 1.0 / 120, 1.0 / 6);
  const std::array given{speed * space.unit, settings.height.value_or(1.5 * space.unit), settings.leap_rate,
                         settings.twist};
  for (std::size_t k = 0; k < given.size(); ++k)
    plain[k] = checkedControl(Control(k), given[k], kControlNames[k]);
  if (scene != nullptr && avoid && settings.style == SchoolStyle::kNatural) {
    const Mat3 inward = toMat3(conjugate(space.turn)) * (1 / space.unit);
    obstacles = Obstacles(*scene, space.origin, inward);
  }
}

std::int64_t Rules::tickAt(double time) const {
  if (time <= start_time) return 0;
  const auto index = static_cast<std::int64_t>((time - start_time) / tick);
  return index + (timeOf(index + 1) <= time ? 1 : 0) - (timeOf(index) > time ? 1 : 0);
}

double Rules::control(Control which, double time) const {
  const auto k = static_cast<std::size_t>(which);
  return keyed[k].times.empty() ? plain[k] : valueAt(keyed[k], time);
}

const FishOverride* Rules::overrideOf(std::uint32_t fish) const {
  const auto found = overrides.find(fish);
  return found == overrides.end() ? nullptr : &found->second;
}

double Rules::checkedControl(Control which, double value, std::string_view name) const {
  const std::array most{kMaxSpeed * space.unit, kMaxSpan * space.unit, 10.0, 3.0};
  checkBetween(value, 0, most[static_cast<std::size_t>(which)] * (1 + 1e-12), name);
  if (which == Control::kLeapRate || which == Control::kTwist) return value;
  const double flight = 2 * std::sqrt(2 * value / space.unit / gravity) + glide;
  if (which == Control::kHeight && flight > kMaxFlightTicks * tick) {
    refuse(name, " is ", value, ", which with this gravity and glide makes a leap last ", flight,
           " seconds; the limit at this speed is ", kMaxFlightTicks * tick);
  }
  return value / space.unit;
}

Keys<double> Rules::checkedKeys(Control which, Keys<double> keys) const {
  const std::string name = kControlNames[static_cast<std::size_t>(which)];
  checkTimes(keys, name + " ", "values");
  for (std::size_t k = 0; k < keys.values.size(); ++k) {
    keys.values[k] = checkedControl(which, keys.values[k], element(name + " values", k));
  }
  return keys;
}

Keys<Vec3> Rules::checkedKeys(Keys<Vec3> keys, const std::string& owner) const {
  checkTimes(keys, owner, "points");
  for (std::size_t k = 0; k < keys.values.size(); ++k) {
    if (!inRange(keys.values[k])) checkVector(keys.values[k], element(owner + "points", k));
    keys.values[k] = space.pointIn(keys.values[k]);
  }
  return keys;
}

FishOverride Rules::checkedOverride(FishOverride changes) const {
  if (changes.speed) changes.speed = checkedControl(Control::kSpeed, *changes.speed, "speed");
  if (changes.height) changes.height = checkedControl(Control::kHeight, *changes.height, "height");
  if (changes.twist) changes.twist = checkedControl(Control::kTwist, *changes.twist, "twist");
  if (changes.size) checkBetween(*changes.size, 0.1, 10, "size");
  changes.target = checkedKeys(changes.target, "target ");
  for (std::size_t k = 0; k < changes.leaps.size(); ++k) checkTime(changes.leaps[k], element("leaps", k));
  std::sort(changes.leaps.begin(), changes.leaps.end());
  return changes;
}

void Rules::checkTime(double time, std::string_view name) const {
  checkNumber(time, name);
  if (time > start_time + kMaxSeconds) {
    refuse(name, " is ", time, ", but the limit is ", kMaxSeconds, " seconds after start_time");
  }
}

}  // namespace jostle::school
