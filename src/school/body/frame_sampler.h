// Reads a tick at any time within it. The first reading gathers what shows of each fish, in the order of
// their ids and laid out for vector code, so that every frame is then one straight pass through memory.
#pragma once

#include "base/executor.h"
#include "school/state/tick.h"

namespace jostle::school {

class FrameSampler {
 public:
  /// `share` of the way through the tick.
  void sample(const Config& config, const Tick& tick, double share, Executor& pool,
              const SchoolArrays& frame);
  void forgetAfter(const Config& config, double time) {
    if (index_ >= 0 && config.timeOf(index_) > time) index_ = -1;
  }

  static constexpr std::size_t kBlockFish = 32;
  using FishLanes = std::array<float, kBlockFish>;
  /// Pairs are for the start and the end of the tick.
  struct alignas(64) SampleBlock {
    std::array<Vec3, kBlockFish> start;  // in the world
    std::array<FishLanes, 2> nose_x, nose_y, nose_z, speed, beat, effort, curl, hollow, flight;
    FishLanes half_yaw_cosine, half_yaw_sine, flourish, size;
  };

 private:
  std::int64_t index_ = -1;
  Buffer<SampleBlock> blocks_;
};

}  // namespace jostle::school
