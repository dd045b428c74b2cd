// The timeline gives any tick on demand, by checkpoint and replay. It keeps the latest few ticks, and
// checkpoints under a cap on memory. Any other tick is simulated from the nearest one before it.
#pragma once

#include <deque>
#include <functional>

#include "school/checkpoints.h"
#include "school/simulator.h"

namespace jostle::school {

class Timeline {
 public:
  Timeline(const Config& config, Workers& workers, std::size_t cache_bytes)
      : config_(config), simulator_(config, workers), checkpoints_(cache_bytes) {}

  /// Calls `visit` with each tick from `first` to `last`, inclusive.
  void play(std::int64_t first, std::int64_t last, const Progress& progress,
            const std::function<void(const Tick&)>& visit);
  /// Moves a bookmark to the tick `index`. The recent ticks are left alone, so a school that reads ahead
  /// does not cost this one its place. The caller must drop a bookmark that an edit outdates.
  void moveBookmark(SharedTick& bookmark, std::int64_t index, const Progress& progress);
  /// Drops every tick that starts after `time`.
  void forgetAfter(double time);
  /// Returns the memory that the checkpoints hold.
  [[nodiscard]] std::size_t bytes() const { return checkpoints_.bytes(); }

 private:
  /// Returns the latest tick that is kept, up to and including `index`, or null if there is none.
  [[nodiscard]] SharedTick latestUpTo(std::int64_t index) const;
  /// Works out the tick after `last`, or the first tick if that is null, and keeps it if it is a checkpoint.
  /// While that waits for the leaders, it tells the listener that `share` of the work is done.
  SharedTick simulateAfter(const SharedTick& last, const Progress& progress, double share);
  SharedTick keepAsRecent(const SharedTick& tick);

  const Config& config_;
  Simulator simulator_;
  Checkpoints checkpoints_;
  std::int64_t asked_ = -1;  // where the last call to play began
  std::deque<SharedTick> recent_;
  /// A tick that is no longer kept, whose memory is used again.
  SharedTick spare_;
};

}  // namespace jostle::school
