// Plays ticks from checkpoints. Whenever the checkpoints outgrow their cap, every other one is dropped.
#include "school/timeline.h"

#include "base/progress.h"

namespace jostle::school {

void Timeline::play(std::int64_t first, std::int64_t last, const Progress& progress,
                    const std::function<void(const Tick&)>& visit) {
  JOSTLE_ASSERT(0 <= first && first <= last);
  // Start from the nearest tick that is kept, or else from the beginning.
  SharedTick tick = latestUpTo(first);
  if (!tick) tick = simulateAfter(nullptr);
  const std::int64_t from = tick->index;
  while (true) {
    if (tick->index >= first) visit(*tick);
    if (tick->index == last) return;
    report(progress, shareOf(tick->index - from, last - from));
    // Step on to the next tick, which is simulated only if it is not kept.
    const SharedTick kept = latestUpTo(tick->index + 1);
    tick = kept && kept->index > tick->index ? kept : simulateAfter(tick);
  }
}

Timeline::SharedTick Timeline::latestUpTo(std::int64_t index) const {
  const auto after = checkpoints_.upper_bound(index);
  SharedTick best = after == checkpoints_.begin() ? nullptr : std::prev(after)->second;
  for (const SharedTick& tick : recent_) {
    if (tick->index <= index && (!best || tick->index > best->index)) best = tick;
  }
  return best;
}

Timeline::SharedTick Timeline::simulateAfter(const SharedTick& last) {
  SharedTick tick = spare_ ? std::move(spare_) : std::make_shared<Tick>();
  if (last) {
    simulator_.next(*last, *tick);
  } else {
    simulator_.first(*tick);
  }
  keepAsRecent(tick);
  if (tick->index % stride_ == 0 && tick->bytes() <= cache_bytes_) keepAsCheckpoint(tick);
  return tick;
}

void Timeline::keepAsRecent(const SharedTick& tick) {
  recent_.push_back(tick);
  if (recent_.size() <= kRecentTicks) return;
  if (recent_.front().use_count() == 1) spare_ = recent_.front();
  recent_.pop_front();
}

template <class Test>
void Timeline::dropCheckpoints(const Test& test) {
  std::erase_if(checkpoints_, [&](const auto& entry) { return test(entry.first); });
  bytes_ = 0;
  for (const auto& [index, tick] : checkpoints_) bytes_ += tick->bytes();
}

void Timeline::keepAsCheckpoint(const SharedTick& tick) {
  if (checkpoints_.emplace(tick->index, tick).second) bytes_ += tick->bytes();
  while (bytes_ > cache_bytes_) {
    stride_ *= 2;
    dropCheckpoints([&](std::int64_t index) { return index % stride_ != 0; });
  }
}

void Timeline::forgetAfter(double time) {
  const auto isLater = [&](std::int64_t index) { return config_.timeOf(index) > time; };
  std::erase_if(recent_, [&](const SharedTick& tick) { return isLater(tick->index); });
  if (!checkpoints_.empty() && isLater(checkpoints_.rbegin()->first)) dropCheckpoints(isLater);
  if (checkpoints_.empty()) stride_ = kFirstStride;
}

}  // namespace jostle::school
