// The frame sampler interpolates a tick at any time within it, for every fish.
//
// The first sample of a tick gathers what shows of each fish, in the order of their ids and as a structure of
// arrays. Every frame of that tick is then one straight pass of vector code through memory.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"

namespace jostle::school {

class FrameSampler {
 public:
  /// Fills `frame` with the school as it is `share` of the way through the tick.
  void sample(const Config& config, const Tick& tick, double share, Workers& workers,
              const SchoolArrays& frame);
  /// Drops what has been gathered, if its tick starts after `time`.
  void forgetAfter(const Config& config, double time) {
    if (gathered_tick_ >= 0 && config.timeOf(gathered_tick_) > time) gathered_tick_ = -1;
  }

  static constexpr std::size_t kBlockFish = 32;
  using FishLanes = std::array<float, kBlockFish>;
  /// Holds what shows of a run of fish. Each pair has the values at the start and at the end of the tick.
  struct alignas(64) SampleBlock {
    std::array<Vec3, kBlockFish> start;  // positions in the world
    std::array<FishLanes, 2> nose_x, nose_y, nose_z, speed, beat, effort, curl, hollow, flight;
    FishLanes half_yaw_cosine, half_yaw_sine, air_seconds, flourish, size;
  };

 private:
  std::int64_t gathered_tick_ = -1;  // the index of the tick that the blocks hold, or -1
  Buffer<SampleBlock> blocks_;
};

}  // namespace jostle::school
