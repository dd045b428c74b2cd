// Steering works out where each fish would like to go. The reservation table decides whether it may.
//
// A fish's heading is a weighted sum of steering behaviours, after Reynolds: follow the group, stay with it,
// keep the spacing, align, wander and flee.
#pragma once

#include "school/steering/density_field.h"
#include "school/steering/leaps/leap_style.h"
#include "school/steering/routes/free_water.h"
#include "school/steering/shapes/formation.h"

namespace jostle::school {

/// Where one fish is bound, as the search for its route needs to know it.
struct Errand {
  Destination goal;
  double height = 0;       ///< The y at which it would like to swim where it is now.
  double mill_radius = 0;  ///< That of the mill that it will join at the goal.
  bool is_school = false;  ///< The whole school shares the goal.
};

/// Holds what all the fish of one tick steer by.
class Steering {
 public:
  /// `centre` is the mean position of the fish that follow the school.
  Steering(const Config& config, const Tick& tick, const DensityField& density, const Formation& formation,
           Vec3 centre);

  [[nodiscard]] const KeyedValues& controls() const { return controls_; }
  [[nodiscard]] Vec3 centre() const { return centre_; }
  /// Returns where a fish at `position` is bound, but no further off than `furthest`. It needs obstacles.
  [[nodiscard]] Errand errandOf(Fish& fish, Vec3 position, double furthest) const;
  /// Returns what a swimmer at `now` wants, heedless of obstacles. It also updates the fish's fright and its
  /// place along the path.
  DesiredMotion desiredMotion(Fish& fish, const Knot& now) const;

  /// Returns the yaw through which a fish should turn while it rises for a leap. A leap cannot bend, so on a
  /// curved course it is aimed along the chord. The rise will carry the fish the distance `rise`, and the
  /// rest of the leap the distance `rest`.
  [[nodiscard]] double turnForLeap(const Fish& fish, const Knot& now, double rise, double rest) const;
  /// Returns false if a leap would leave the path or the fish's water, or end needlessly far from its
  /// locator. It also moves the fish's place on the path to the landing.
  bool keepsCourse(Fish& fish, Trajectory leap) const;

 private:
  /// What a group is doing: it travels toward a point, and mills round that point once it is there.
  struct GroupGoal {
    Vec3 drive;     // the way of the whole group; shorter than 1 where it need not hurry
    Vec3 centre;    // the point about which it keeps together
    double swirl;   // 1 when it mills, 0 when it travels
    double radius;  // how far from the centre a fish may be before it is called back
    double depth;   // how far its target is under the water there
  };
  /// Where a fish is about to be within its group, seen from above.
  struct PlaceInGroup {
    Vec3 outward;  // of unit length
    double distance;
    double orbit;  // the share of the radius of a mill at which it likes to circle
  };
  /// The locator that a fish comes back to after a long flight.
  struct Home {
    Vec3 point;
    Vec3 velocity;
    double radius;  // within this of the point, the fish is back
  };
  /// A repeller at the time of this tick.
  struct Threat {
    Vec3 position;
    Vec3 coming;  // how far it is about to move
    double radius;
    bool startle;
  };

  void surveyObstacles(const Tick& tick);
  /// Returns the velocity of a fish's own target over the last tick.
  [[nodiscard]] Vec3 velocityOf(const Keys<Vec3>& target) const {
    return (valueAt(target, time_) - valueAt(target, time_ - config_.tick)) / config_.tick;
  }
  [[nodiscard]] double depthOf(Vec3 point) const;
  [[nodiscard]] double millRadius(double radius) const;
  [[nodiscard]] GroupGoal goalToward(Vec3 target, Vec3 velocity, Vec3 centre, double radius) const;
  [[nodiscard]] GroupGoal goalInOpenWater(Fish& fish, const Knot& now) const;
  [[nodiscard]] GroupGoal goalOf(Fish& fish, const Knot& now) const;

  // These are in path_following.cpp.
  void joinPath(Fish& fish, Vec3 position) const;
  void skipLand(Fish& fish, Vec3 position) const;
  [[nodiscard]] GroupGoal goalAlongPath(Fish& fish, const Knot& now) const;
  [[nodiscard]] bool followsPath(const Fish& fish) const;
  [[nodiscard]] bool isOnPath(const Fish& fish, Vec3 position) const;
  [[nodiscard]] Vec3 pathHeading(double along) const;
  [[nodiscard]] double pathLook() const;

  // These are in leap_aim.cpp.
  [[nodiscard]] std::optional<Home> homeOf(const Fish& fish) const;
  [[nodiscard]] GroupGoal goalOfFlier(const Fish& fish, const Knot& now) const;
  [[nodiscard]] bool keepsNearHome(const Fish& fish, Trajectory leap) const;
  [[nodiscard]] bool keepsToWater(const Fish& fish, Trajectory leap) const;

  [[nodiscard]] Vec3 followGroup(const GroupGoal& goal, const PlaceInGroup& place) const;
  void flee(Fish& fish, const Knot& now, DesiredMotion& desired) const;
  [[nodiscard]] double desiredSpeed(const Fish& fish, const GroupGoal& goal, double effort) const;
  [[nodiscard]] double desiredHeight(const Fish& fish, double depth, const WaterBand& water) const;
  [[nodiscard]] double ownTime(const Fish& fish) const;

  const Config& config_;
  double time_;
  KeyedValues controls_;
  const DensityField& density_;
  const Formation& formation_;
  double turn_radius_;
  double lane_;          // how far to either side of a path the school spreads
  double span_;          // the length of path over which its heading is averaged
  double widest_orbit_;  // as a share of the radius of a mill
  /// In the first tick it is the place at which the school joins the path.
  std::optional<double> path_start_;
  Vec3 centre_;
  Vec3 target_;  // the locator, or the end of the path
  Vec3 target_velocity_;
  GroupGoal school_goal_;
  std::optional<LeapReach> scatter_;  // see scatteringReach

  // These are set only among obstacles.
  bool enclosed_ = false;  // see WaterSpan
  Destination destination_;
  Vec3 mill_centre_;
  /// It is 0 while the school can travel as one body, and 1 once obstacles have strung it out.
  double strung_out_ = 0;

  std::vector<Threat> threats_;
};

}  // namespace jostle::school
