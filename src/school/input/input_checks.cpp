// The checks on keys, overrides and times.
#include "school/input/input_checks.h"

#include "base/check.h"
#include "school/input/settings.h"

namespace jostle::school {

void checkKeyTimes(std::span<const double> times, std::size_t keys, const std::string& owner,
                   std::string_view values) {
  if (times.size() != keys)
    refuse(owner, "times has ", times.size(), " entries, but ", values, " has ", keys);
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (!inRange(times[k])) checkNumber(times[k], element(owner + "times", k));
    if (k > 0 && times[k] <= times[k - 1])
      refuse(element(owner + "times", k), " is ", times[k], ", but times must ascend");
  }
}

Keys<double> checkedKeys(const Config& config, Control which, Keys<double> keys) {
  const std::string name = specOf(which).name;
  checkKeyTimes(keys.times, keys.values.size(), name + " ", "values");
  for (std::size_t k = 0; k < keys.values.size(); ++k) {
    keys.values[k] = checkedControl(config, which, keys.values[k], element(name + " values", k));
  }
  return keys;
}

std::vector<Vec3> checkedPoints(const Config& config, std::vector<Vec3> points, const std::string& owner) {
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (!inRange(points[k])) checkVector(points[k], element(owner + "points", k));
    points[k] = config.space.pointIn(points[k]);
  }
  return points;
}

Keys<Vec3> checkedKeys(const Config& config, Keys<Vec3> keys, const std::string& owner) {
  checkKeyTimes(keys.times, keys.values.size(), owner, "points");
  keys.values = checkedPoints(config, std::move(keys.values), owner);
  return keys;
}

std::vector<Repeller> checkedRepellers(const Config& config, std::span<const Repeller> repellers) {
  std::vector<Repeller> inward;
  for (const Repeller& given : repellers) {
    const std::string name = element("repellers", inward.size());
    checkBetween(given.radius, 0, kMaxMagnitude, name + " radius");
    if (given.position.times.empty()) refuse(name, " has no keys");
    inward.push_back(
        {checkedKeys(config, given.position, name + " "), given.radius / config.space.unit, given.startle});
  }
  return inward;
}

FishOverride checkedOverride(const Config& config, FishOverride changes) {
  overrideControls().check(changes, config.space.unit);
  if (changes.speed) changes.speed = checkedControl(config, Control::kSpeed, *changes.speed, "speed");
  if (changes.height) changes.height = checkedControl(config, Control::kHeight, *changes.height, "height");
  if (changes.twist) changes.twist = checkedControl(config, Control::kTwist, *changes.twist, "twist");
  changes.target = checkedKeys(config, changes.target, "target ");
  for (std::size_t k = 0; k < changes.leaps.size(); ++k)
    checkedTime(config, changes.leaps[k], element("leaps", k));
  std::sort(changes.leaps.begin(), changes.leaps.end());
  changes.marks = checkedKeys(config, changes.marks, "marks ");
  for (std::size_t k = 0; k < changes.marks.times.size(); ++k)
    checkedTime(config, changes.marks.times[k], element("marks times", k));
  return changes;
}

void checkBursts(const Config& config, const Bursts& bursts) {
  burstControls().check(bursts);
  checkKeyTimes(bursts.times, bursts.times.size(), "bursts ", "");
  for (std::size_t k = 0; k < bursts.times.size(); ++k)
    checkedTime(config, bursts.times[k], element("bursts times", k));
}

double checkedTime(const Config& config, double time, std::string_view name) {
  checkNumber(time, name);
  if (time > config.start_time + kMaxSeconds) {
    refuse(name, " is ", time, ", but the limit is ", kMaxSeconds, " seconds after start_time");
  }
  return std::max(time, config.start_time);
}

}  // namespace jostle::school
