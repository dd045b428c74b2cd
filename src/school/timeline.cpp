#include "school/timeline.h"

#include "school/motion_style.h"

namespace jostle::school {
namespace {

constexpr std::size_t kRecentTicks = 3;

}  // namespace

template <class Test>
void Timeline::dropCheckpoints(const Test& test) {
  std::erase_if(checkpoints_, [&](const auto& entry) { return test(entry.first); });
  bytes_ = 0;
  for (const auto& [index, tick] : checkpoints_) bytes_ += tick->bytes();
}

Timeline::SharedTick Timeline::latestUpTo(std::int64_t index) const {
  const auto after = checkpoints_.upper_bound(index);
  SharedTick best = after == checkpoints_.begin() ? nullptr : std::prev(after)->second;
  for (const SharedTick& tick : recent_) {
    if (tick->index <= index && (!best || tick->index > best->index)) best = tick;
  }
  return best;
}

Timeline::SharedTick Timeline::advance(const SharedTick& last) {
  // Fresh memory costs about as much to touch as to fill, so that of a tick on its way out is used again.
  SharedTick shared = spare_ ? std::move(spare_) : std::make_shared<Tick>();
  if (last) {
    simulator_.next(*last, *shared);
  } else {
    simulator_.first(*shared);
  }
  recent_.push_back(shared);
  if (recent_.size() > kRecentTicks) {
    if (recent_.front().use_count() == 1) spare_ = recent_.front();
    recent_.pop_front();
  }
  if (shared->index % stride_ != 0 || shared->bytes() > cache_bytes_) return shared;
  if (checkpoints_.emplace(shared->index, shared).second) bytes_ += shared->bytes();
  while (bytes_ > cache_bytes_) {
    stride_ *= 2;
    dropCheckpoints([&](std::int64_t index) { return index % stride_ != 0; });
  }
  return shared;
}

void Timeline::play(std::int64_t first, std::int64_t last, const Progress& progress,
                    const std::function<void(const Tick&)>& visit) {
  SharedTick tick = latestUpTo(first);
  if (!tick) tick = advance(nullptr);
  const std::int64_t from = tick->index;
  while (true) {
    if (tick->index >= first) visit(*tick);
    if (tick->index == last) return;
    report(progress, static_cast<double>(tick->index - from) / static_cast<double>(last - from));
    const SharedTick known = latestUpTo(tick->index + 1);
    tick = known && known->index > tick->index ? known : advance(tick);
  }
}

void Timeline::forgetAfter(double time) {
  const auto isLater = [&](std::int64_t index) { return config_.timeOf(index) > time; };
  std::erase_if(recent_, [&](const SharedTick& tick) { return isLater(tick->index); });
  if (!checkpoints_.empty() && isLater(checkpoints_.rbegin()->first)) dropCheckpoints(isLater);
  if (checkpoints_.empty()) stride_ = kFirstStride;
}

}  // namespace jostle::school
