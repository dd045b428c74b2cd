// The interface behind SchoolStyle: what a school asks of a way of moving.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"

namespace jostle::school {

/// The tick that a following school last read, which is some seconds ahead of the one that is being shown.
using Bookmark = std::shared_ptr<Tick>;

inline SchoolFrame blankFrame(std::size_t rows) {
  return {std::vector<Vec3>(rows),        std::vector<Vec3>(rows),   std::vector<Quat>(rows),
          std::vector<double>(rows),      std::vector<Joints>(rows), std::vector<std::int32_t>(rows),
          std::vector<std::uint8_t>(rows)};
}

inline SchoolArrays arraysOf(SchoolFrame& frame) {
  return {frame.positions, frame.velocities, frame.orientations, frame.lengths,
          frame.joints,    frame.poses,      frame.visible};
}

/// The times in these calls have been checked, and are no earlier than the start.
class MotionStyle {
 public:
  MotionStyle() = default;
  MotionStyle(const MotionStyle&) = delete;
  MotionStyle& operator=(const MotionStyle&) = delete;
  MotionStyle(MotionStyle&&) = delete;
  MotionStyle& operator=(MotionStyle&&) = delete;
  virtual ~MotionStyle() = default;

  /// Fills a frame that has an entry for each fish.
  virtual void sample(double time, const Progress& progress, const SchoolArrays& frame) = 0;
  /// Fills a frame for a school that follows this one, and keeps that school's place apart from this one's.
  virtual void sampleAhead(double time, const Progress& progress, const SchoolArrays& frame,
                           Bookmark& /*bookmark*/) {
    sample(time, progress, frame);
  }
  /// Returns the crossings from `begin` up to but not including `end`, in any order.
  virtual std::vector<SurfaceCrossing> crossings(double begin, double end, const Progress& progress) = 0;
  /// Returns the crossings whose spray shows at `time`, and perhaps some others.
  virtual std::vector<SurfaceCrossing> recentCrossings(double time, const Progress& progress) = 0;
  /// Returns the misses from `begin` up to but not including `end`, in any order.
  virtual std::vector<Miss> misses(double begin, double end, const Progress& progress) = 0;
  /// Drops whatever was worked out for later times than this, because the config changes for them.
  virtual void forgetAfter(double time) = 0;
  [[nodiscard]] virtual std::int64_t cachedBytes() const = 0;
};

/// A style keeps references to what it is given here.
std::unique_ptr<MotionStyle> naturalStyle(const Config& config, Workers& workers);
std::unique_ptr<MotionStyle> classicStyle(const Config& config);

}  // namespace jostle::school
