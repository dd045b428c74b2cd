// The natural style: reads the simulated ticks at any time between them.
#include "school/body/frame_sampler.h"
#include "school/motion_style.h"
#include "school/timeline.h"

namespace jostle::school {
namespace {

/// Below this many fish, waking other threads costs more than it saves.
constexpr std::size_t kParallelFish = 256;

class NaturalStyle final : public MotionStyle {
 public:
  NaturalStyle(const Config& config, int threads, std::int64_t cache_bytes)
      : config_(config),
        pool_(config.count < kParallelFish ? 1 : threads),
        timeline_(config, pool_, static_cast<std::size_t>(cache_bytes)) {}

  void sample(double time, const Progress& progress, const SchoolArrays& frame) override {
    const std::int64_t index = config_.tickAt(time);
    const double share = (time - config_.timeOf(index)) / config_.tick;
    timeline_.play(index, index, progress,
                   [&](const Tick& tick) { sampler_.sample(config_, tick, share, pool_, frame); });
  }

  std::vector<SurfaceCrossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<SurfaceCrossing> found;
    timeline_.play(config_.tickAt(begin), config_.tickAt(end), progress, [&](const Tick& tick) {
      const double from = std::max(begin, config_.timeOf(tick.index));
      std::copy_if(tick.crossings.begin(), tick.crossings.end(), std::back_inserter(found),
                   [&](const SurfaceCrossing& crossing) {
                     return crossing.splash.time >= from && crossing.splash.time < end;
                   });
    });
    return found;
  }

  std::vector<SurfaceCrossing> recentCrossings(double time, const Progress& progress) override {
    std::vector<SurfaceCrossing> found;
    const std::int64_t index = config_.tickAt(time);
    timeline_.play(index, index, progress, [&](const Tick& tick) { found = tick.crossings; });
    return found;
  }

  void forgetAfter(double time) override {
    timeline_.forgetAfter(time);
    sampler_.forgetAfter(config_, time);
  }

  [[nodiscard]] std::int64_t cachedBytes() const override {
    return static_cast<std::int64_t>(timeline_.bytes());
  }

 private:
  const Config& config_;
  Executor pool_;
  Timeline timeline_;
  FrameSampler sampler_;
};

}  // namespace

std::unique_ptr<MotionStyle> naturalStyle(const Config& config, int threads, std::int64_t cache_bytes) {
  return std::make_unique<NaturalStyle>(config, threads, cache_bytes);
}

}  // namespace jostle::school
