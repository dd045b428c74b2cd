// Keyed values: how they are read, how a host samples its animation into them, and how a live take is
// recorded.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "jostle/types.h"

namespace jostle {

/// Values at ascending times: linear between them, and held before the first and after the last.
template <class Value>
struct Keys {
  std::vector<double> times;
  std::vector<Value> values;
  friend bool operator==(const Keys&, const Keys&) = default;
};

/// Returns the value at any time. There must be at least one key. For points, include jostle/math.h.
template <class Value>
Value valueAt(const Keys<Value>& keys, double time) {
  const auto next = static_cast<std::size_t>(std::upper_bound(keys.times.begin(), keys.times.end(), time) -
                                             keys.times.begin());
  if (next == 0) return keys.values.front();
  if (next == keys.times.size()) return keys.values.back();
  const double share = (time - keys.times[next - 1]) / (keys.times[next] - keys.times[next - 1]);
  return keys.values[next - 1] + (keys.values[next] - keys.values[next - 1]) * share;
}

/// Returns the keys with `value` at `time` in place of any from then on. The values up to `kept_until`, which
/// is earlier, stay as they were: the new key alone would reach back and change them.
template <class Value>
Keys<Value> endedWith(const Keys<Value>& keys, double kept_until, double time, Value value) {
  const auto kept = std::lower_bound(keys.times.begin(), keys.times.end(), time) - keys.times.begin();
  Keys<Value> result{{keys.times.begin(), keys.times.begin() + kept},
                     {keys.values.begin(), keys.values.begin() + kept}};
  if (!keys.times.empty() && kept_until < time && (kept == 0 || result.times.back() < kept_until)) {
    result.times.push_back(kept_until);
    result.values.push_back(valueAt(keys, kept_until));
  }
  result.times.push_back(time);
  result.values.push_back(value);
  return result;
}

/// Returns the frames at which a host samples an animated input: every one from `first` until one past
/// `last`, which motion blur reaches for. Throws InputError if that is more than a million.
std::vector<double> framesToSample(double first, double last);

/// Returns fewer keys that give the same bits: a hold keeps only its two ends, and a constant only one key.
Keys<double> thinned(const Keys<double>& keys);
Keys<Vec3> thinned(const Keys<Vec3>& keys);

/// Whether two samples are the same, but for the last digits, which a scene that is saved as text may round.
bool isSameSample(Vec3 a, Vec3 b);

/// One moment of a host's playback.
struct Playhead {
  double frame = 0;
  double fps = 24;
  double step = 1;  ///< Frames since the one that was shown before.
};

/// Live steering: records that a locator with no animation is at `position` now. `take` holds its moves so
/// far, in seconds; while that is empty, the locator has always been at `rest`. Returns the new take, or
/// nothing if the locator is where the take left it. The new take replaces the old from now on, and gives the
/// frames before now the fish that they were shown with.
std::optional<Keys<Vec3>> steer(const Keys<Vec3>& take, Vec3 rest, Playhead now, Vec3 position);

}  // namespace jostle
