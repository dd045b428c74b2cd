// A style of motion. Times are no earlier than the start, and have been checked.
#pragma once

#include "school/tick.h"

namespace jostle::school {

class Style {
 public:
  Style() = default;
  Style(const Style&) = delete;
  Style& operator=(const Style&) = delete;
  Style(Style&&) = delete;
  Style& operator=(Style&&) = delete;
  virtual ~Style() = default;

  /// Fills a frame that has a row for each fish.
  virtual void sample(double time, const Progress& progress, const SchoolArrays& frame) = 0;
  /// In any order.
  virtual std::vector<Crossing> crossings(double begin, double end, const Progress& progress) = 0;
  /// At least those whose spray shows at `time`.
  virtual std::vector<Crossing> recentCrossings(double time, const Progress& progress) = 0;
  /// The rules have changed for every time after this one.
  virtual void forgetAfter(double time) = 0;
  [[nodiscard]] virtual std::int64_t cachedBytes() const = 0;
};

/// Both keep a reference to the rules.
std::unique_ptr<Style> naturalStyle(const Rules& rules, int threads, std::int64_t cache_bytes);
std::unique_ptr<Style> classicStyle(const Rules& rules);

inline void report(const Progress& progress, double share) {
  if (progress && !progress(share)) throw Cancelled();
}

}  // namespace jostle::school
