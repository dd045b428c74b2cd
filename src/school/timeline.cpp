// Plays ticks from the nearest one that is kept, and offers each new one to the checkpoints.
#include "school/timeline.h"

#include "base/progress.h"

namespace jostle::school {

void Timeline::play(std::int64_t first, std::int64_t last, const Progress& progress,
                    const std::function<void(const Tick&)>& visit) {
  JOSTLE_ASSERT(0 <= first && first <= last);
  // Start from the nearest tick that is kept, or else from the beginning.
  SharedTick tick = latestUpTo(first);
  checkpoints_.plan(tick ? tick->index : -1, first, std::exchange(asked_, first));
  if (!tick) tick = keepAsRecent(simulateAfter(nullptr, progress, 0));
  const std::int64_t from = tick->index;
  while (true) {
    if (tick->index >= first) visit(*tick);
    if (tick->index == last) return;
    const double share = shareOf(tick->index - from, last - from);
    report(progress, share);
    // Step on to the next tick, which is simulated only if it is not kept.
    const SharedTick kept = latestUpTo(tick->index + 1);
    tick = kept && kept->index > tick->index ? kept : keepAsRecent(simulateAfter(tick, progress, share));
  }
}

void Timeline::moveBookmark(SharedTick& bookmark, std::int64_t index, const Progress& progress) {
  const SharedTick kept = latestUpTo(index);
  const std::int64_t left = bookmark ? bookmark->index : -1;
  if (left > index || (kept && kept->index > left)) bookmark = kept;
  checkpoints_.plan(bookmark ? bookmark->index : -1, index, left);
  while (!bookmark || bookmark->index < index) {
    // The follower knows how much of its own work is done, and puts that in place of this share.
    report(progress, 0);
    SharedTick passed = std::exchange(bookmark, simulateAfter(bookmark, progress, 0));
    if (passed.use_count() == 1) spare_ = std::move(passed);
  }
}

SharedTick Timeline::latestUpTo(std::int64_t index) const {
  SharedTick best = checkpoints_.latestUpTo(index);
  for (const SharedTick& tick : recent_) {
    if (tick->index <= index && (!best || tick->index > best->index)) best = tick;
  }
  return best;
}

SharedTick Timeline::simulateAfter(const SharedTick& last, const Progress& progress, double share) {
  SharedTick tick = spare_ ? std::move(spare_) : checkpoints_.blankTick();
  const double time = config_.timeOf(last ? last->index + 1 : 0);
  const Leaders& leaders = config_.leaders;
  // A tick that finds it must look further at the leaders says so, and is worked out again.
  for (double fetched = 0; fetched < leaders.look_ahead.seconds();) {
    fetched = leaders.look_ahead.seconds();
    for (const auto& leader : leaders.all) {
      leader->fetch(time, time + fetched + config_.tick, config_.tick,
                    [&](double /*theirs*/) { return !progress || progress(share); });
    }
    last ? simulator_.next(*last, *tick) : simulator_.first(*tick);
  }
  checkpoints_.offer(tick);
  return tick;
}

SharedTick Timeline::keepAsRecent(const SharedTick& tick) {
  recent_.push_back(tick);
  if (std::ssize(recent_) <= kRecentTicks) return tick;
  if (recent_.front().use_count() == 1) spare_ = recent_.front();
  recent_.pop_front();
  return tick;
}

void Timeline::forgetAfter(double time) {
  const auto isLater = [&](std::int64_t index) { return config_.timeOf(index) > time; };
  std::erase_if(recent_, [&](const SharedTick& tick) { return isLater(tick->index); });
  const SharedTick latest = checkpoints_.latestUpTo(std::numeric_limits<std::int64_t>::max());
  if (latest && isLater(latest->index)) checkpoints_.dropIf(isLater);
}

}  // namespace jostle::school
