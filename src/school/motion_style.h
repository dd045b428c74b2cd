// A style of motion. Times are no earlier than the start, and have been checked.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

class MotionStyle {
 public:
  MotionStyle() = default;
  MotionStyle(const MotionStyle&) = delete;
  MotionStyle& operator=(const MotionStyle&) = delete;
  MotionStyle(MotionStyle&&) = delete;
  MotionStyle& operator=(MotionStyle&&) = delete;
  virtual ~MotionStyle() = default;

  /// Fills a frame that has a row for each fish.
  virtual void sample(double time, const Progress& progress, const SchoolArrays& frame) = 0;
  /// In any order.
  virtual std::vector<SurfaceCrossing> crossings(double begin, double end, const Progress& progress) = 0;
  /// At least those whose spray shows at `time`.
  virtual std::vector<SurfaceCrossing> recentCrossings(double time, const Progress& progress) = 0;
  /// The rules have changed for every time after this one.
  virtual void forgetAfter(double time) = 0;
  [[nodiscard]] virtual std::int64_t cachedBytes() const = 0;
};

/// Both keep a reference to the rules.
std::unique_ptr<MotionStyle> naturalStyle(const Config& config, int threads, std::int64_t cache_bytes);
std::unique_ptr<MotionStyle> classicStyle(const Config& config);

inline void report(const Progress& progress, double share) {
  if (progress && !progress(share)) throw Cancelled();
}

}  // namespace jostle::school
