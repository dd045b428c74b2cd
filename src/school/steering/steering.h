// Steering works out where each fish would like to go. The reservation table decides whether it may.
//
// A fish's heading is a weighted sum of steering behaviours, after Reynolds: follow the group, stay with it,
// keep the spacing, align, wander and flee.
#pragma once

#include "school/steering/density_field.h"
#include "school/steering/formation.h"

namespace jostle::school {

class Routes;

/// Holds what all the fish of one tick steer by.
class Steering {
 public:
  /// `centre` is the mean position of the fish that follow the school.
  Steering(const Config& config, const Tick& tick, const DensityField& density, const Formation& formation,
           Vec3 centre);
  Steering(const Config& config, const Tick& tick, const DensityField& density, const Formation& formation,
           Routes& /*routes*/, Vec3 centre)
      : Steering(config, tick, density, formation, centre) {}

  [[nodiscard]] const KeyedValues& controls() const { return controls_; }
  /// Returns what a swimmer at `now` wants, heedless of obstacles. It also updates the fish's fright and its
  /// place along the path.
  DesiredMotion desiredMotion(Fish& fish, const Knot& now) const;

  /// Returns the yaw through which a fish should turn while it rises for a leap. A leap cannot bend, so on a
  /// curved course it is aimed along the chord. The rise will carry the fish the distance `rise`, and the
  /// rest of the leap the distance `rest`.
  [[nodiscard]] double turnForLeap(const Fish& fish, const Knot& now, double rise, double rest) const;
  /// Returns false if a leap would leave the path. It also moves the fish's place on the path to the landing.
  bool keepsCourse(Fish& fish, Trajectory leap) const;

 private:
  /// What a group is doing: it travels toward a point, and mills round that point once it is there.
  struct GroupGoal {
    Vec3 drive;     // the way of the whole group; shorter than 1 where it need not hurry
    Vec3 centre;    // the point about which it keeps together
    double swirl;   // 1 when it mills, 0 when it travels
    double radius;  // how far from the centre a fish may be before it is called back
    double height;
  };
  /// Where a fish is about to be within its group, seen from above.
  struct PlaceInGroup {
    Vec3 outward;  // of unit length
    double distance;
  };
  /// A repeller at the time of this tick.
  struct Threat {
    Vec3 position;
    Vec3 coming;  // how far it is about to move
    double radius;
    bool startle;
  };

  [[nodiscard]] GroupGoal goalToward(Vec3 target, Vec3 velocity, Vec3 centre, double radius) const;
  [[nodiscard]] GroupGoal goalAlongPath(Fish& fish, const Knot& now) const;
  [[nodiscard]] GroupGoal goalOf(Fish& fish, const Knot& now) const;
  [[nodiscard]] const Keys<Vec3>* ownTarget(const Fish& fish) const;
  [[nodiscard]] bool isOnPath(const Fish& fish, Vec3 position) const;
  [[nodiscard]] Vec3 pathHeading(double along) const;

  [[nodiscard]] Vec3 followGroup(const GroupGoal& goal, const PlaceInGroup& place) const;
  void flee(Fish& fish, const Knot& now, DesiredMotion& desired) const;
  [[nodiscard]] double desiredSpeed(const Fish& fish, const GroupGoal& goal, double effort) const;
  [[nodiscard]] double desiredHeight(const Fish& fish, const GroupGoal& goal, const WaterBand& water,
                                     double own_time) const;

  const Config& config_;
  double time_;
  KeyedValues controls_;
  const DensityField& density_;
  const Formation& formation_;
  double turn_radius_;
  double lane_;  // how far to either side of a path the school spreads
  double span_;  // the length of path over which its heading is averaged
  GroupGoal school_goal_;
  std::vector<Threat> threats_;
};

}  // namespace jostle::school
