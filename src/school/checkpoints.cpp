// A replay places its checkpoints by binomial checkpointing (Griewank and Walther's Revolve). With s free
// slots, about s^r / r! ticks can be played backward while none is simulated more than r times.
#include "school/checkpoints.h"

#include "base/assert.h"

namespace jostle::school {
namespace {

/// Only this many checkpoints on each side of the reader are weighed, so a roomy cache is never walked.
constexpr int kWeighedCheckpoints = 64;
/// A reader who goes back seldom jumps ahead, so a checkpoint that has been passed is worth this much less.
constexpr double kPassedDiscount = 4;
/// Later replays use a freed slot again, so it is worth this many times what it saves in the present one.
constexpr double kSlotReuse = 2;

/// Returns the most ticks, counting the checkpoint that they start from, that can be played backward with
/// some free slots and the recent ticks, when none is simulated more than `passes` times.
std::int64_t reversibleTicks(std::int64_t slots, std::int64_t passes) {
  JOSTLE_ASSERT(slots >= 0);
  std::int64_t binomial = 1;
  for (std::int64_t k = 1; k <= std::min(slots, passes); ++k)
    binomial = binomial * (std::max(slots, passes) + k) / k;
  return binomial + kRecentTicks * binomial * passes / (slots + 1);
}

std::int64_t passesToReverse(std::int64_t ticks, std::int64_t slots) {
  std::int64_t passes = 1;
  while (reversibleTicks(slots, passes) <= ticks) ++passes;
  return passes;
}

}  // namespace

SharedTick Checkpoints::latestUpTo(std::int64_t index) const {
  const auto after = ticks_.upper_bound(index);
  return after == ticks_.begin() ? nullptr : std::prev(after)->second;
}

void Checkpoints::plan(std::int64_t from, std::int64_t goal, std::int64_t left) {
  planned_.clear();
  evicted_.clear();
  replay_goal_ = -1;
  if (goal >= left || goal - from <= kRecentTicks) return;
  replay_goal_ = goal;
  makeRoom(from, goal, left - goal > goal - from);
  for (std::int64_t slots = freeSlots(); slots > 0 && goal - from > kRecentTicks; --slots) {
    // Of the equally good places this is the latest, which suits a reader who goes only a little way back.
    const std::int64_t passes = passesToReverse(goal - from, slots);
    from += std::min(reversibleTicks(slots, passes - 1),
                     goal - from + 1 - reversibleTicks(slots - 1, passes - 1));
    planned_.push_back(from);
  }
}

/// Frees slots for as long as each saves more than its checkpoint is worth. A jump says little of where the
/// reader will go next, so it takes no milestone.
void Checkpoints::makeRoom(std::int64_t from, std::int64_t goal, bool is_jump) {
  while (true) {
    const std::int64_t passes = passesToReverse(goal - from, freeSlots());
    const std::optional<Loss> least = passes > 1 ? leastLoss(goal, from, !is_jump) : std::nullopt;
    const auto parts = static_cast<double>(freeSlots() + 1);
    const double saved = static_cast<double>((passes - 1) * (goal - from)) / (parts * parts);
    if (!least || least->ticks > kSlotReuse * saved) return;
    drop(least->index);
  }
}

void Checkpoints::offer(const SharedTick& tick) {
  const std::int64_t index = tick->index;
  const bool is_replayed = index <= replay_goal_;
  furthest_ = std::max(furthest_, index);
  tick_bytes_ = tick->bytes();
  const bool is_wanted = is_replayed ? std::ranges::binary_search(planned_, index) : isMilestone(index);
  if (!is_wanted || tick_bytes_ > most_bytes_ || !ticks_.emplace(index, tick).second) return;
  bytes_ += tick_bytes_;
  while (bytes_ > most_bytes_) {
    // Ticks differ a little in size, so even a replay may overshoot.
    if (const std::optional<Loss> least = leastLoss(std::max(index, replay_goal_), index, is_replayed)) {
      drop(least->index);
      continue;
    }
    if (std::ranges::all_of(ticks_, [&](const auto& entry) { return isMilestone(entry.first); }))
      stride_ *= 2;
    dropIf([&](std::int64_t other) { return !isMilestone(other); });
  }
}

SharedTick Checkpoints::blankTick() {
  if (evicted_.empty()) return std::make_shared<Tick>();
  SharedTick tick = std::move(evicted_.back());
  evicted_.pop_back();
  return tick;
}

void Checkpoints::dropIf(const std::function<bool(std::int64_t)>& test) {
  std::erase_if(ticks_, [&](const auto& entry) { return test(entry.first); });
  bytes_ = 0;
  for (const auto& [index, tick] : ticks_) bytes_ += tick->bytes();
  if (ticks_.empty()) stride_ = kFirstStride;
}

std::int64_t Checkpoints::freeSlots() const {
  return static_cast<std::int64_t>((most_bytes_ - bytes_) / tick_bytes_);
}

/// Without a checkpoint, each tick of the gap after it costs the gap before it as well. The chance that a
/// tick behind the reader is wanted falls with its distance, while those ahead are all as likely.
std::optional<Checkpoints::Loss> Checkpoints::leastLoss(std::int64_t goal, std::int64_t spared,
                                                        bool milestones) const {
  const auto middle = ticks_.upper_bound(goal);
  const auto end = std::ranges::next(middle, kWeighedCheckpoints, ticks_.end());
  std::optional<Loss> least;
  for (auto at = std::ranges::prev(middle, kWeighedCheckpoints, ticks_.begin()); at != end; ++at) {
    const std::int64_t index = at->first;
    if (index == spared || (!milestones && isMilestone(index))) continue;
    // Starting a school afresh costs about as much as a few ticks.
    const std::int64_t before = index - (at == ticks_.begin() ? -kFirstStride : std::prev(at)->first);
    const std::int64_t after = std::next(at) == ticks_.end() ? before : std::next(at)->first - index;
    const double spread = index <= goal ? static_cast<double>(goal - index + 1)
                                        : kPassedDiscount * static_cast<double>(furthest_);
    const double ticks = static_cast<double>(before * after) / spread;
    if (!least || ticks < least->ticks) least = {index, ticks};
  }
  return least;
}

void Checkpoints::drop(std::int64_t index) {
  SharedTick tick = std::move(ticks_.extract(index).mapped());
  bytes_ -= tick->bytes();
  if (tick.use_count() == 1) evicted_.push_back(std::move(tick));
}

}  // namespace jostle::school
