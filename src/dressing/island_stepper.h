// Takes an island downhill one step at a time, and tests whether it would take a step at all.
#pragma once

#include <functional>

#include "dressing/island.h"

namespace jostle {

struct TumbleSettings {
  double friction = 0;
  bool upright = false;
  /// Objects from this id on are being poured, and have `poured_friction` against each other.
  ObjectId first_poured = std::numeric_limits<ObjectId>::max();
  double poured_friction = 0;
  /// On its way down over poured props, a body is also drawn away from this point by `spread` times its
  /// weight.
  Vec3 source{};
  double spread = 0;
  /// If set, it tells which objects are soft ground, on which a body soon stops rolling.
  std::function<bool(ObjectId)> is_soft{};
};

/// What the bodies are pulled by, and what holds them.
struct Load {
  Vec3 down;
  /// Raises the friction by this share, and a little more, so that none at all is raised too.
  double extra_grip = 0;
  /// If set, poured props have their full friction against each other.
  bool full_friction = false;
  /// If set, nothing has any friction.
  bool frictionless = false;
};

/// Returns three loads that lean a little, each its own way. A rest that outlasts them is no mere balance.
std::array<Load, 3> slightTilts(Vec3 up);

/// What one step did.
struct StepResult {
  /// The furthest that any point went.
  double length = 0;
  /// True if the contacts ended the step early.
  bool arrived = false;
  /// True if it went against the step before.
  bool reversed = false;
  /// True if something outside the island bore weight, and if a poured prop did.
  bool on_fixed = false;
  bool on_poured = false;
  /// True if soft ground bore weight where it is not as steep as a cliff.
  bool on_soft = false;
};

class IslandStepper {
 public:
  IslandStepper(Island& island, const TumbleSettings& settings);

  /// These return the least and the greatest length of a step.
  [[nodiscard]] double shortest() const { return shortest_; }
  [[nodiscard]] double longest() const { return longest_; }
  /// Returns the inertia of each body, with its mass relative to the first body's.
  [[nodiscard]] std::span<const Inertia> inertias() const { return inertias_; }

  /// Returns true if the contacts nearer than `closed_gaps` could hold the bodies. It moves nothing.
  bool isAtRest(const Load& load, double closed_gaps);
  /// After a test that found the bodies at rest within kStillGaps, makes that test under another load, which
  /// must have no less grip. The forces that held them are the first guess.
  bool outlasts(const Load& load);
  /// Returns the objects that bore the weight in the last call of isAtRest.
  [[nodiscard]] std::vector<ObjectId> bearers() const;
  /// Returns the contacts with those objects.
  [[nodiscard]] std::vector<BodyContact> bearings() const;
  /// Moves the bodies by about `length`, or as far as is clear.
  StepResult step(const Load& load, double length);
  /// Lets the bodies fall, as Island::fall does.
  double fall();

 private:
  /// What one solve assumes.
  struct Terms {
    Load load;
    double step = 0;
    /// Contacts within this many gaps count as closed. If zero, the bodies hover instead.
    double closed_gaps = 0;
    /// If set, contacts that are nearer than they should be must part.
    bool push_out = false;
  };
  enum class Way { kClear, kBlocked, kBlockedByKnown };

  [[nodiscard]] double reach() const;
  [[nodiscard]] double hover(double step) const;
  [[nodiscard]] ContactConstraint constraintOf(const BodyContact& contact, const Terms& terms) const;
  [[nodiscard]] double frictionOf(const BodyContact& contact, const Load& load) const;
  void scaleStep(double share);
  void setTerms(const Terms& terms);
  bool solve(const Terms& terms);
  bool solveForLength(const Terms& terms, bool& arrived);
  bool holds(const Terms& terms);
  Way castStep(const Terms& terms);
  [[nodiscard]] bool reverses() const;
  void remeasure(double step, bool has_moved);

  Island& island_;
  const TumbleSettings& settings_;
  std::vector<Inertia> inertias_;
  double radius_;
  double gap_ = kInfinity;
  double shortest_;
  double longest_;

  FrictionQp solver_;
  std::vector<BodyContact> contacts_;
  std::vector<ContactConstraint> constraints_;  ///< One for each contact.
  std::vector<Twist> twists_;
  std::vector<Twist> last_twists_;
  bool is_warm_ = false;  ///< True once the solver has met these constraints, or the first of them.
  double pull_ = 1;       ///< How far a free body would fall, in steps.
};

}  // namespace jostle
