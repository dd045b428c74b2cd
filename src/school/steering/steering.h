// Where a fish would like to go. Whether it may is for Traffic to say.
#pragma once

#include "school/steering/density_field.h"

namespace jostle::school {

struct DesiredMotion {
  Vec3 heading;  ///< Level, of unit length.
  double speed = 0;
  double height = 0;  ///< The y that it would swim at.
};

class Steering {
 public:
  /// `centre` is the mean position of the fish that follow the school.
  Steering(const Config& config, const Tick& tick, const DensityField& density, Vec3 centre);

  [[nodiscard]] const KeyedValues& controls() const { return controls_; }
  /// Also updates what the fish remembers: its fright, and its place along the path.
  DesiredMotion desiredMotion(Fish& fish, const Knot& now) const;

  /// A leap cannot bend, so on a curved course it is aimed along the chord. This is the angle to turn through
  /// while rising, given how far the rise and the rest of the leap will carry the fish.
  [[nodiscard]] double turnForLeap(const Fish& fish, const Knot& now, double rise, double rest) const;
  /// False for a leap that would leave the path. Also moves the fish's place on the path to where it lands.
  bool keepsCourse(Fish& fish, Trajectory leap) const;

 private:
  /// A group making for a point, and milling round it once there.
  struct GroupGoal {
    Vec3 drive;    // the whole group's way; shorter than 1 where it need not hurry
    Vec3 centre;   // what it keeps together about
    double swirl;  // 1 when milling, 0 when travelling
    double radius;
    double height;
  };
  struct Threat {
    Vec3 position;
    Vec3 coming;
    double radius;
    bool startle;
  };

  [[nodiscard]] GroupGoal leadTo(Vec3 target, Vec3 velocity, Vec3 centre, double radius) const;
  [[nodiscard]] const Keys<Vec3>* ownTarget(const Fish& fish) const;
  [[nodiscard]] bool isOnPath(const Fish& fish, Vec3 position) const;
  [[nodiscard]] Vec3 pathHeading(double along) const;
  [[nodiscard]] GroupGoal leadOf(Fish& fish, const Knot& now) const;
  [[nodiscard]] GroupGoal leadAlongPath(Fish& fish, const Knot& now) const;
  void flee(Fish& fish, const Knot& now, Vec3& heading) const;

  const Config& config_;
  double time_;
  KeyedValues controls_;
  const DensityField& density_;
  double turn_radius_;
  double lane_;  // how far to either side of a path the school spreads
  double span_;  // the length of path over which its heading is taken
  GroupGoal lead_;
  std::vector<Threat> threats_;
};

}  // namespace jostle::school
