// Traffic is whatever moves through a school and does not give way: moving obstacles, and other schools.
//
// It cannot be reserved against, since a fish that stops may still be run down. So there are three lines of
// defence: a fish steers out of the way early, it takes no swim or leap that the traffic would touch, and any
// touch that happens all the same is reported.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"
#include "school/steering/desired_motion.h"
#include "school/steering/traffic/lookout.h"

namespace jostle::school {

/// The swims that a fish could take in one tick, whatever the traffic does.
struct SwimChoice {
  /// Lays out a swim. Its turn, its change of pitch and its change of speed each run from -1 to 1, which are
  /// the fish's limits.
  std::function<Trajectory(double, double, double)> layOut;
  /// Gives the fish the swim that was last laid out, and returns false if something is in its way.
  std::function<bool()> take;
};

class Traffic {
 public:
  explicit Traffic(const Config& config) : config_(config), lookout_(config) {}

  /// Gets ready for a tick whose fish have been moved on.
  void prepare(const Tick& tick);
  [[nodiscard]] bool empty() const { return empty_; }

  /// Bends the motion that a swimmer desires out of the way of what is coming.
  void steer(Fish& fish, const Knot& now, DesiredMotion& desired) const;
  /// Returns false if every swim that a fish could plan in this tick is clear. It is asked after `steer`.
  [[nodiscard]] bool isNear(const Fish& fish) const { return !empty_ && fish.evasion.is_wary != 0; }
  /// These two return whether a trajectory that starts in this tick is clear of the traffic.
  [[nodiscard]] bool isSwimClear(const Fish& fish, Trajectory swim) const;
  [[nodiscard]] bool isLeapClear(const Fish& fish, Trajectory leap) const;
  /// For a swimmer near traffic that did not get the swim it preferred, and now holds `held`. If that leaves
  /// it in danger, this takes the safest swim that its neighbours allow.
  void escape(const Fish& fish, Trajectory held, const DesiredMotion& desired,
              const SwimChoice& choice) const;
  /// Adds to the tick's misses each fish that the traffic starts to touch in its first segment.
  void findMisses(Tick& tick, Workers& workers) const;

 private:
  [[nodiscard]] double cruiseOf(const DesiredMotion& desired) const;
  /// Returns a fish's capsule in one segment of a trajectory, with `margin` of its lengths round it.
  [[nodiscard]] MovingCapsule capsuleOf(const Fish& fish, Trajectory trajectory, std::size_t segment,
                                        double margin) const;
  [[nodiscard]] bool touches(const Sighting& sighting, const MovingCapsule& capsule) const;
  [[nodiscard]] std::optional<double> findNewTouch(const Tick& tick, Fish& fish) const;

  const Config& config_;
  Lookout lookout_;
  bool empty_ = true;
  double cruise_ = 0;
  double leader_seconds_ = 0;  // how far ahead the leaders have been fetched
};

/// Returns whether a fish that starts at a point, along `heading`, is outside all traffic and has a moment to
/// see it coming. It is for the first tick, whose leaders must have been fetched.
bool startsClearOfTraffic(const Config& config, Vec3 point, Vec3 heading, double size);

}  // namespace jostle::school
