// Single steps downhill for a few bodies, and the test of whether they would take one.
#pragma once

#include "dressing/island.h"

namespace jostle {

inline constexpr double kMaxFriction = 10;

struct TumbleSettings {
  double friction = 0;
  bool upright = false;
  /// Objects from this id on are being poured, and have `poured_friction` against each other.
  ObjectId first_poured = std::numeric_limits<ObjectId>::max();
  double poured_friction = 0;
  /// On its way down over those, a body is also drawn away from this point by `spread` times its weight.
  Vec3 source{};
  double spread = 0;
};

/// What the bodies are pulled by, and what holds them.
struct Load {
  Vec3 down;
  /// Raises the friction by this share, and a little more, so that none at all is raised too.
  double extra_grip = 0;
  /// Poured props have their full friction against each other.
  bool full_friction = false;
};

struct StepResult {
  /// The furthest that any point went.
  double length = 0;
  /// The contacts ended the step early.
  bool arrived = false;
  /// Against the step before.
  bool reversed = false;
  bool on_fixed = false;
  bool on_poured = false;
};

class IslandStepper {
 public:
  IslandStepper(Island& island, const TumbleSettings& settings);

  [[nodiscard]] double shortest() const { return shortest_; }
  [[nodiscard]] double longest() const { return longest_; }
  /// With masses relative to the first body's.
  [[nodiscard]] std::span<const Inertia> inertias() const { return inertias_; }

  /// True if the contacts nearer than `closed_gaps` could hold the bodies. Moves nothing.
  bool isAtRest(const Load& load, double closed_gaps);
  /// What bore the weight in that test.
  [[nodiscard]] std::vector<ObjectId> bearers() const;
  /// Moves the bodies by about `length`, or as far as is clear.
  StepResult step(const Load& load, double length);
  /// As Fallers::fall.
  double fall();

 private:
  struct Terms {
    Load load;
    double step = 0;
    /// Contacts within this many gaps count as closed. If zero, the bodies hover instead.
    double closed_gaps = 0;
    /// Contacts that are nearer than they should be must part.
    bool push_out = false;
  };
  enum class Way { kClear, kBlocked, kBlockedByKnown };

  [[nodiscard]] double reach() const;
  [[nodiscard]] double hover(double step) const;
  [[nodiscard]] ContactConstraint supportOf(const BodyContact& near, const Terms& terms) const;
  void scaleStep(double share);
  bool solve(const Terms& terms);
  bool solveForLength(const Terms& terms, bool& arrived);
  Way sweepStep(const Terms& terms);
  void remeasure(double step);

  Island& island_;
  const TumbleSettings& settings_;
  std::vector<Inertia> inertias_;
  double radius_;
  double gap_ = kInfinity;
  double shortest_;
  double longest_;

  FrictionQp solver_;
  std::vector<BodyContact> contacts_;
  std::vector<ContactConstraint> supports_;  ///< One for each contact.
  std::vector<Twist> twists_;
  std::vector<Twist> last_twists_;
  double pull_ = 1;  ///< How far a free body would fall, in steps.
};

}  // namespace jostle
