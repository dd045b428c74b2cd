// Steers a school into its shape. Each fish chases a slot of the shape's pattern, as in Reynolds's offset
// pursuit, and two fish trade slots whenever that shortens their ways.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"
#include "school/steering/desired_motion.h"
#include "school/steering/shapes/shape_pose.h"

namespace jostle::school {

/// Gives the fish of a tick the slots of a pattern in the order of their ids, and makes scouts of the first.
void handOutSlots(const Pattern& pattern, Tick& tick);

class Formation {
 public:
  explicit Formation(const Config& config) : config_(config) {}

  /// Gets ready for a tick whose fish have been moved on. `centre` is the school's middle, seen from above.
  void prepare(const Tick& last, Tick& tick, Vec3 centre, Workers& workers);
  /// Returns whether the school has any shape but its plain one in this tick, or is just leaving one.
  [[nodiscard]] bool isActive() const { return active_; }
  /// Turns the motion that a swimmer of the plain school would desire into that of the shape. `drive` is the
  /// level way that the route or the path leads the fish, without the mill or the pull of its neighbours.
  void steer(Fish& fish, const Knot& now, DesiredMotion& desired, Vec3 drive) const;

 private:
  /// A fish and its slot, as trading needs them. Both points are relative to the shape's origin.
  struct Pairing {
    std::array<float, 3> fish;
    std::array<float, 3> slot;
    std::uint32_t first_row;  // the row that had this slot before any trade
    bool may_trade;
  };

  void takeUp(Vec3 centre);
  void letGo();
  void moveSlots(Workers& workers);
  void tradeSlots(int rounds);
  [[nodiscard]] double paceOf(const Fish& fish) const;
  [[nodiscard]] Vec3 pursuit(Vec3 to_slot, Vec3 flow) const;
  [[nodiscard]] bool isCutOff(const Fish& fish, const Knot& now, Vec3 to_slot) const;

  const Config& config_;
  bool active_ = false;
  Tick* tick_ = nullptr;
  const Pattern* pattern_ = nullptr;
  double speed_ = 0;
  double pursuit_seconds_ = 0;  // the time in which a fish makes up the way to its slot
  double near_ = 0;             // within this distance a fish has its slot
  float held_urge_ = 0;         // an urge that cannot grow into a leap within one tick
  bool has_way_ = true;         // it is false if the locator is out of reach
  // These are by row.
  std::vector<Pairing> pairings_;
  std::vector<SlotMotion> motions_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace jostle::school
