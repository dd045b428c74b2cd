// The natural style simulates ticks on a timeline, and samples them at any time in between.
#include "school/body/frame_sampler.h"
#include "school/motion_style.h"
#include "school/timeline.h"

namespace jostle::school {
namespace {

class NaturalStyle final : public MotionStyle {
 public:
  NaturalStyle(const Config& config, Workers& workers)
      : config_(config),
        workers_(workers),
        timeline_(config, workers, static_cast<std::size_t>(config.settings.cache_bytes)) {}

  void sample(double time, const Progress& progress, const SchoolArrays& frame) override {
    const std::int64_t index = config_.tickAt(time);
    timeline_.play(index, index, progress, [&](const Tick& tick) { sampleTick(tick, time, frame); });
  }

  void sampleAhead(double time, const Progress& progress, const SchoolArrays& frame,
                   Bookmark& bookmark) override {
    timeline_.moveBookmark(bookmark, config_.tickAt(time), progress);
    sampleTick(*bookmark, time, frame);
  }

  std::vector<SurfaceCrossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<SurfaceCrossing> found;
    timeline_.play(config_.tickAt(begin), config_.tickAt(end), progress, [&](const Tick& tick) {
      // A tick also holds the crossings of earlier ticks, which have been taken already.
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

  std::vector<Miss> misses(double begin, double end, const Progress& progress) override {
    std::vector<Miss> found;
    const double last = end + kMissSeconds + (config_.bursts.times.empty() ? 0 : config_.bursts.spread);
    timeline_.play(config_.tickAt(begin - kMissSeconds), config_.tickAt(last), progress,
                   [&](const Tick& tick) {
                     std::copy_if(tick.misses.begin(), tick.misses.end(), std::back_inserter(found),
                                  [&](const Miss& miss) { return miss.time >= begin && miss.time < end; });
                   });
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
  void sampleTick(const Tick& tick, double time, const SchoolArrays& frame) {
    sampler_.sample(config_, tick, (time - config_.timeOf(tick.index)) / config_.tick, workers_, frame);
  }

  const Config& config_;
  Workers& workers_;
  Timeline timeline_;
  FrameSampler sampler_;
};

}  // namespace

std::unique_ptr<MotionStyle> naturalStyle(const Config& config, Workers& workers) {
  return std::make_unique<NaturalStyle>(config, workers);
}

}  // namespace jostle::school
