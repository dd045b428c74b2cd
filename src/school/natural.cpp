// The natural style: reads the simulated ticks at any time between them.
#include "school/stances.h"
#include "school/style.h"
#include "school/timeline.h"

namespace jostle::school {
namespace {

/// Below this many fish, waking other threads costs more than it saves.
constexpr std::size_t kParallelFish = 256;

class Natural final : public Style {
 public:
  Natural(const Rules& rules, int threads, std::int64_t cache_bytes)
      : rules_(rules),
        pool_(rules.count < kParallelFish ? 1 : threads),
        timeline_(rules, pool_, static_cast<std::size_t>(cache_bytes)) {}

  void sample(double time, const Progress& progress, const SchoolArrays& frame) override {
    const std::int64_t index = rules_.tickAt(time);
    const double share = (time - rules_.timeOf(index)) / rules_.tick;
    timeline_.play(index, index, progress,
                   [&](const Tick& tick) { stances_.sample(rules_, tick, share, pool_, frame); });
  }

  std::vector<Crossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<Crossing> found;
    timeline_.play(rules_.tickAt(begin), rules_.tickAt(end), progress, [&](const Tick& tick) {
      const double from = std::max(begin, rules_.timeOf(tick.index));
      std::copy_if(tick.crossings.begin(), tick.crossings.end(), std::back_inserter(found),
                   [&](const Crossing& crossing) {
                     return crossing.splash.time >= from && crossing.splash.time < end;
                   });
    });
    return found;
  }

  std::vector<Crossing> recentCrossings(double time, const Progress& progress) override {
    std::vector<Crossing> found;
    const std::int64_t index = rules_.tickAt(time);
    timeline_.play(index, index, progress, [&](const Tick& tick) { found = tick.crossings; });
    return found;
  }

  void forgetAfter(double time) override {
    timeline_.forgetAfter(time);
    stances_.forgetAfter(rules_, time);
  }

  [[nodiscard]] std::int64_t cachedBytes() const override {
    return static_cast<std::int64_t>(timeline_.bytes());
  }

 private:
  const Rules& rules_;
  Executor pool_;
  Timeline timeline_;
  Stances stances_;
};

}  // namespace

std::unique_ptr<Style> naturalStyle(const Rules& rules, int threads, std::int64_t cache_bytes) {
  return std::make_unique<Natural>(rules, threads, cache_bytes);
}

}  // namespace jostle::school
