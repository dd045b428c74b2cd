// The timeline gives any tick on demand, by checkpoint and replay. It keeps the latest few ticks, and evenly
// spaced checkpoints under a cap on memory. Any other tick is simulated from the nearest one before it.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "school/simulator.h"

namespace jostle::school {

class Timeline {
 public:
  Timeline(const Config& config, Workers& workers, std::size_t cache_bytes)
      : config_(config), simulator_(config, workers), cache_bytes_(cache_bytes) {}

  /// Calls `visit` with each tick from `first` to `last`, inclusive.
  void play(std::int64_t first, std::int64_t last, const Progress& progress,
            const std::function<void(const Tick&)>& visit);
  /// Moves a bookmark to the tick `index`. The recent ticks are left alone, so a school that reads ahead
  /// does not cost this one its place. The caller must drop a bookmark that an edit outdates.
  void moveBookmark(std::shared_ptr<Tick>& bookmark, std::int64_t index, const Progress& progress);
  /// Drops every tick that starts after `time`.
  void forgetAfter(double time);
  /// Returns the memory that the checkpoints hold.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  using SharedTick = std::shared_ptr<Tick>;

  /// Returns the latest tick that is kept, up to and including `index`, or null if there is none.
  [[nodiscard]] SharedTick latestUpTo(std::int64_t index) const;
  /// Works out the tick after `last`, or the first tick if that is null, and keeps it if it is a checkpoint.
  /// While that waits for the leaders, it tells the listener that `share` of the work is done.
  SharedTick simulateAfter(const SharedTick& last, const Progress& progress, double share);
  SharedTick keepAsRecent(const SharedTick& tick);
  void keepAsCheckpoint(const SharedTick& tick);
  /// Drops the checkpoints whose indices pass `test`.
  template <class Test>
  void dropCheckpoints(const Test& test);

  /// Checkpoints start this many ticks apart, which is usually a second.
  static constexpr std::int64_t kFirstStride = 6;
  /// Motion blur asks for times on both sides of a frame, so more than one recent tick is kept.
  static constexpr std::size_t kRecentTicks = 3;

  const Config& config_;
  Simulator simulator_;
  std::size_t cache_bytes_;
  std::size_t bytes_ = 0;
  std::int64_t stride_ = kFirstStride;
  std::map<std::int64_t, SharedTick> checkpoints_;
  std::deque<SharedTick> recent_;
  /// Fresh memory costs about as much to touch as to fill, so a tick that is no longer kept is used again.
  SharedTick spare_;
};

}  // namespace jostle::school
