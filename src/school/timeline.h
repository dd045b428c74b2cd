// Any tick on demand: the latest few are kept, with evenly spaced checkpoints under a cap on memory.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "school/simulator.h"

namespace jostle::school {

class Timeline {
 public:
  Timeline(const Config& config, Executor& pool, std::size_t cache_bytes)
      : config_(config), simulator_(config, pool), cache_bytes_(cache_bytes) {}

  /// Calls `visit` with each tick from `first` to `last`.
  void play(std::int64_t first, std::int64_t last, const Progress& progress,
            const std::function<void(const Tick&)>& visit);
  void forgetAfter(double time);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  using SharedTick = std::shared_ptr<Tick>;
  [[nodiscard]] SharedTick latestUpTo(std::int64_t index) const;
  /// Works out the tick after `last`, or with null the first, and keeps it.
  SharedTick advance(const SharedTick& last);
  template <class Test>
  void dropCheckpoints(const Test& test);

  const Config& config_;
  Simulator simulator_;
  std::size_t cache_bytes_;
  std::size_t bytes_ = 0;
  /// Ticks between checkpoints: a second, usually. It doubles whenever they outgrow the cap.
  static constexpr std::int64_t kFirstStride = 6;
  std::int64_t stride_ = kFirstStride;
  std::map<std::int64_t, SharedTick> checkpoints_;
  /// Motion blur asks for times on both sides of a frame.
  std::deque<SharedTick> recent_;
  SharedTick spare_;
};

}  // namespace jostle::school
