#include "core/key_watch.h"

#include <cmath>

namespace jostle::maya {
namespace {

/// Between two sampled frames, a curve does not lie on the straight line that joins them.
bool isOnSampledFrame(const Observation& seen) {
  constexpr double kFrameRounding = 1e-6;
  const double frames = seen.time * seen.fps - seen.first;
  return std::abs(frames - std::round(frames)) < kFrameRounding && frames > -kFrameRounding &&
         seen.time * seen.fps < seen.last + kFrameRounding;
}

bool agreesWith(const Observation& now, const Tracks& tracks) {
  const bool is_sampled = isOnSampledFrame(now);
  for (std::size_t k = 0; k < now.ids.size(); ++k) {
    if (!is_sampled && tracks.moves(now.ids[k])) continue;
    if (!tracks.agrees(now.ids[k], now.time, now.values[k])) return false;
  }
  return true;
}

/// Whether a sampled input changed while the time stood, or one that was taken to be still changed with it.
bool showsAnEdit(const Observation& before, const Observation& now, const Tracks& tracks) {
  if (before.ids != now.ids) return false;
  for (std::size_t k = 0; k < now.ids.size(); ++k) {
    if (before.values[k] == now.values[k]) continue;
    const bool follows_plug = tracks.followsPlug(now.ids[k]);
    if (before.time == now.time ? !follows_plug
                                : follows_plug && isOnSampledFrame(before) && isOnSampledFrame(now))
      return true;
  }
  return false;
}

}  // namespace

bool KeyWatch::isStale(const Observation& now, const Tracks& tracks) {
  const bool is_stale = std::exchange(touched_, false) || now.ids != sampled_.ids ||
                        now.sources != sampled_.sources || now.first != sampled_.first ||
                        now.last != sampled_.last || now.fps != sampled_.fps ||
                        (!disagrees_anyway_ && !agreesWith(now, tracks));
  if (!is_stale) return false;
  sampled_ = now;
  disagrees_anyway_ = true;
  return true;
}

bool KeyWatch::isDue(const Observation& now, const Tracks& tracks) {
  const Observation before = std::exchange(previous_, now);
  if (showsAnEdit(before, now, tracks)) touch();
  if (before != now) return false;
  if (isOnSampledFrame(now) && agreesWith(now, tracks)) disagrees_anyway_ = false;
  return isStale(now, tracks);
}

void KeyWatch::settle(const Observation& now, const Tracks& tracks) {
  *this = {};
  touched_ = false;
  disagrees_anyway_ = !agreesWith(now, tracks);
  sampled_ = now;
}

}  // namespace jostle::maya
