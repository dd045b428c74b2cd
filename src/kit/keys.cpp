// Sampling a host's animation into keys, and recording a live take.
#include "jostle/keys.h"

#include <string>

#include "jostle/controls.h"
#include "jostle/math.h"

namespace jostle {
namespace {

constexpr double kMostSampledFrames = 1e6;

template <class Value>
void checkKeyCounts(const Keys<Value>& keys) {
  if (keys.times.size() == keys.values.size()) return;
  throw InputError("times has " + std::to_string(keys.times.size()) + " entries, but values has " +
                   std::to_string(keys.values.size()));
}

template <class Value>
Keys<Value> withoutRepeats(const Keys<Value>& keys) {
  checkKeyCounts(keys);
  const std::vector<Value>& values = keys.values;
  Keys<Value> result;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k > 0 && k + 1 < values.size() && values[k - 1] == values[k] && values[k] == values[k + 1]) continue;
    result.times.push_back(keys.times[k]);
    result.values.push_back(values[k]);
  }
  if (result.values.size() == 2 && result.values[0] == result.values[1])
    return {{keys.times[0]}, {values[0]}};
  return result;
}

}  // namespace

std::vector<double> framesToSample(double first, double last) {
  checkControl({.name = "first"}, first);
  checkControl({.name = "last"}, last);
  const double count = std::ceil(std::max(0.0, last - first)) + 2;
  if (count > kMostSampledFrames)
    throw InputError("a school's animation can be at most a million frames long");
  std::vector<double> frames(static_cast<std::size_t>(count));
  for (std::size_t k = 0; k < frames.size(); ++k) frames[k] = first + static_cast<double>(k);
  return frames;
}

Keys<double> thinned(const Keys<double>& keys) { return withoutRepeats(keys); }
Keys<Vec3> thinned(const Keys<Vec3>& keys) { return withoutRepeats(keys); }

bool isSameSample(Vec3 a, Vec3 b) { return length(a - b) <= 1e-9 * (1 + length(b)); }

std::optional<Keys<Vec3>> steer(const Keys<Vec3>& take, Vec3 rest, Playhead now, Vec3 position) {
  checkKeyCounts(take);
  checkControl({.name = "frame"}, now.frame);
  checkControl({.name = "fps", .limits = {1e-9, 1e9}}, now.fps);
  checkControl({.name = "step", .limits = {1e-9, 1e9}}, now.step);
  checkControl({.name = "rest", .kind = ControlKind::kPoint}, rest);
  checkControl({.name = "position", .kind = ControlKind::kPoint}, position);
  const double before = (now.frame - now.step) / now.fps;
  const Keys<Vec3> so_far = take.times.empty() ? Keys<Vec3>{{before}, {rest}} : take;
  if (isSameSample(so_far.values.back(), position)) return std::nullopt;
  return endedWith(so_far, before, now.frame / now.fps, position);
}

}  // namespace jostle
