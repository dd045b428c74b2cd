// The ticks that a timeline keeps under its cap on memory, and the choice of which to keep.
//
// Playing forward leaves evenly spaced milestones, which bound the cost of a jump. Going back replays ticks
// from a checkpoint, and leaves more checkpoints on the way, so that the next steps back replay little.
#pragma once

#include <map>

#include "school/state/tick.h"

namespace jostle::school {

using SharedTick = std::shared_ptr<Tick>;

/// A timeline keeps this many of its latest ticks on top of the checkpoints. Motion blur asks for times on
/// both sides of a frame, so one would be too few.
inline constexpr std::int64_t kRecentTicks = 3;

class Checkpoints {
 public:
  explicit Checkpoints(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// Returns the latest checkpoint up to and including `index`, or null if there is none.
  [[nodiscard]] SharedTick latestUpTo(std::int64_t index) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Call this before simulating the ticks after `from`, up to `goal`, for a reader who was last at `left`.
  /// If that is a step back, it chooses which of those ticks to keep, and makes room for them.
  void plan(std::int64_t from, std::int64_t goal, std::int64_t left);
  /// Keeps a tick that has just been simulated, if it is worth keeping.
  void offer(const SharedTick& tick);
  /// Returns a tick to overwrite. Fresh memory costs about as much to touch as to fill, so it is a checkpoint
  /// that has just made room, if there is one.
  SharedTick blankTick();
  /// Drops every checkpoint whose index passes `test`.
  void dropIf(const std::function<bool(std::int64_t)>& test);

 private:
  struct Loss {
    std::int64_t index;
    double ticks;  // about how many more a reader can expect to simulate without that checkpoint
  };

  [[nodiscard]] bool isMilestone(std::int64_t index) const { return index % stride_ == 0; }
  [[nodiscard]] std::int64_t freeSlots() const;
  /// Finds the checkpoint near `goal` that a reader there would miss least, but never the one at `spared`.
  [[nodiscard]] std::optional<Loss> leastLoss(std::int64_t goal, std::int64_t spared, bool milestones) const;
  void makeRoom(std::int64_t from, std::int64_t goal, bool is_jump);
  void drop(std::int64_t index);

  /// Milestones start this many ticks apart, which is usually a second.
  static constexpr std::int64_t kFirstStride = 6;

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::size_t tick_bytes_ = sizeof(Tick);  // the size of the last tick that was offered
  std::int64_t stride_ = kFirstStride;
  std::int64_t furthest_ = 0;  // the latest tick that has been offered
  std::map<std::int64_t, SharedTick> ticks_;
  std::vector<SharedTick> evicted_;    // each waits to fill the slot that it left
  std::int64_t replay_goal_ = -1;      // up to here, only the planned ticks are kept
  std::vector<std::int64_t> planned_;  // ascending
};

}  // namespace jostle::school
