// A rollout follows a swimmer along one course, within its limits of turn, pitch and acceleration, and says
// what the traffic would make that course cost. A turn of one radian from the desired heading costs about 1.
#pragma once

#include "school/state/fish.h"
#include "school/state/trajectory.h"
#include "school/steering/desired_motion.h"
#include "school/steering/traffic/lookout.h"

namespace jostle::school {

/// The steepest that a fish dives or climbs to get out of the way, as a sine.
inline constexpr double kEvasionSlope = 0.48;

struct EvasionCourse {
  Vec3 heading;
  double slope = 0;
  double speed = 0;
  bool keeps_height = true;  ///< It makes for the desired height, and the slope is unused.
};

/// Rolls out the courses of one fish in one tick.
class Rollout {
 public:
  /// `cruise` is the speed by which the fish's sprint and acceleration are measured.
  Rollout(const Config& config, const Lookout& lookout, double cruise, const Fish& fish, const Knot& now,
          const DesiredMotion& desired);

  /// Returns false if no traffic can come near the course that a fish desires. Most fish end here.
  static bool mayMeetTraffic(const Lookout& lookout, const Fish& fish, const Knot& now,
                             const DesiredMotion& desired);

  /// Finds the bed, so that later courses level out over it.
  void findFloor();
  /// Returns the sine of the pitch that a course asks for at a height.
  [[nodiscard]] double slopeOn(const EvasionCourse& course, double height, double speed) const;

  /// Returns the cost of the desired course, which the fish takes up at its ease.
  double dangerOfWish();
  /// These two may give up once the cost has reached `most`. In the second, the fish first swims to `next`,
  /// and holds on that way for a moment before it takes up the desired course.
  double dangerOf(const EvasionCourse& course, double most);
  double dangerAfter(const Knot& next, double most);
  /// Returns what it costs that the last course to be rolled out runs into a fixed obstacle, if it does. The
  /// fish would be held up there, just when it must get away.
  [[nodiscard]] double costOfWalls() const;

 private:
  [[nodiscard]] double costOfRoom(double room, double berth) const;
  [[nodiscard]] double dangerInStep(std::size_t step, Vec3 from, Vec3 to) const;
  double follow(const EvasionCourse& course, double lag, const Knot* next, double most);

  const Config& config_;
  const Lookout& lookout_;
  const Fish& fish_;
  const Knot& now_;
  const DesiredMotion& desired_;
  double cruise_;
  double radius_;
  double berth_;  // the length by which its berths are measured
  double ceiling_;
  double floor_ = -kInfinity;

  std::vector<const Sighting*> near_;
  bool heeds_leaders_ = false;
  double horizon_ = 0;
  std::array<Vec3, Lookout::kMostSteps> path_;  // the end of each step of the last course
  std::size_t steps_ = 0;
};

}  // namespace jostle::school
