// Each step is solved against the contacts known so far and then cast. Whatever blocks it becomes another
// contact. Contacts are thus found as they matter, and a fine mesh costs little more than a coarse one.
//
// A turn's chord cuts into what a body rolls on by the square of the step. So a body hovers by about that
// much, and comes down as its steps shorten.
#include "dressing/island_stepper.h"

namespace jostle {
namespace {

/// The longest step of any point, in radii of the first body.
constexpr double kLongStep = 0.4;

/// The hover is this times the step squared over the radius.
constexpr double kHover = 0.15;

/// A hollow that is shallower than this share of the hover may count as filled, since a body that hovers
/// could hardly get into it. A long step then rolls over convex hulls, and a short one over the triangles.
constexpr double kFilledShare = 0.8;

/// A body has arrived if a pull of this many steps moves it less than half of one.
constexpr double kLongestPull = 512;

/// A body's radius of gyration, as a share of its radius.
constexpr double kGyration = 0.6;

/// Beyond this ratio of masses the lighter body makes no difference, and the solver would lose precision.
constexpr double kMassRatio = 1e3;

/// A step that is still blocked after all its solves is cut to this share, at most twice.
constexpr double kCutShare = 0.35;

/// How often a long step is solved again, against what blocked it, before it is cut short instead.
constexpr std::size_t kSolveRounds = 6;

/// Soft ground holds nothing where its normal rises by less than this, which is a slope of 60 degrees.
constexpr double kLeastSoftRise = 0.5;

/// A rest must outlast a tilt of this many radians, or a box could be left on its edge. The extra grip makes
/// that a test of balance alone.
constexpr double kNudge = 0.01;
constexpr double kNudgeGrip = 0.1;

}  // namespace

std::array<Load, 3> slightTilts(Vec3 up) {
  const Vec3 east = perpendicular(up);
  const auto toward = [&](double angle) {
    const Vec3 aside = east * portable::cos(angle) + cross(up, east) * portable::sin(angle);
    return Load{normalized(aside * kNudge - up), kNudgeGrip};
  };
  return {toward(0.3), toward(0.3 + 2 * kPi / 3), toward(0.3 + 4 * kPi / 3)};
}

IslandStepper::IslandStepper(Island& island, const TumbleSettings& settings)
    : island_(island),
      settings_(settings),
      radius_(island.bodies()[0].radius),
      shortest_(kShortStepGaps * island.bodies()[0].gap),
      longest_(std::max(kLongStep * radius_, shortest_)) {
  for (const Island::RigidBody& body : island.bodies()) {
    const double mass =
        std::clamp(body.mass.amount / island.bodies()[0].mass.amount, 1 / kMassRatio, kMassRatio);
    inertias_.push_back({mass, settings.upright ? kInfinity : kGyration * body.radius});
    gap_ = std::min(gap_, body.gap);
  }
}

/// Returns the furthest that the solved step takes any point. A small body counts as being as large as the
/// first, so that it turns no more than that one may.
double IslandStepper::reach() const {
  double most = 0;
  for (std::size_t k = 0; k < twists_.size(); ++k) {
    const double radius = std::max(island_.bodies()[k].radius, radius_);
    most = std::max(most, length(twists_[k].shift) + length(twists_[k].turn) * radius);
  }
  return most;
}

double IslandStepper::hover(double step) const { return kHover * step * step / radius_; }

void IslandStepper::scaleStep(double share) {
  for (Twist& twist : twists_) twist = {twist.shift * share, twist.turn * share};
}

double IslandStepper::frictionOf(const BodyContact& contact, const Load& load) const {
  const bool slippery = !load.full_friction && contact.id.obstacle >= settings_.first_poured;
  const double friction = slippery ? settings_.poured_friction : settings_.friction;
  return load.frictionless ? 0 : friction + load.extra_grip * (friction + 0.2);
}

/// Completes a contact's constraint with its friction, and with the room that it has under these terms.
ContactConstraint IslandStepper::constraintOf(const BodyContact& contact, const Terms& terms) const {
  ContactConstraint constraint = contact.constraint;
  constraint.friction = frictionOf(contact, terms.load);
  constraint.slack = contact.distance - contact.gap;
  if (terms.closed_gaps == 0) constraint.slack -= contact.allowance + hover(terms.step);
  if (!terms.push_out) constraint.slack = std::max(constraint.slack, 0.0);
  if (contact.distance < terms.closed_gaps * contact.wide_gap) constraint.slack = 0;
  // Friction has no hold on the way to a contact.
  if (constraint.slack > 0)
    constraint.play = constraint.slack + std::max(constraint.slack, constraint.friction * contact.run_up);
  return constraint;
}

/// Makes the constraints afresh. Until this is next called, each solve starts from the one before.
void IslandStepper::setTerms(const Terms& terms) {
  constraints_.clear();
  for (const BodyContact& contact : contacts_) constraints_.push_back(constraintOf(contact, terms));
  is_warm_ = false;
}

bool IslandStepper::solve(const Terms& terms) {
  const Vec3 pull = terms.load.down * (pull_ * terms.step);
  const double tolerance = 0.01 * gap_;
  is_warm_ = is_warm_ ? solver_.solveAgain(constraints_, pull, tolerance, twists_)
                      : solver_.solve(inertias_, constraints_, pull, tolerance, twists_);
  return is_warm_;
}

/// Finds the pull that gives a step of about the wanted length, or else uses the strongest and sets
/// `arrived`. Returns false if there is no such step.
bool IslandStepper::solveForLength(const Terms& terms, bool& arrived) {
  bool weakened = false;
  for (int attempt = 0; solve(terms); ++attempt) {
    const double share = reach() / terms.step;
    if (share > 1.3 && attempt < 5) {
      pull_ /= share * (weakened ? 1.5 : 1);
      weakened = true;
    } else if (share < 0.5 && !weakened && pull_ < kLongestPull) {
      pull_ = std::min(kLongestPull, pull_ * std::max(4.0, 1 / std::max(share, 1e-3)));
    } else {
      arrived = share < 0.5 && !weakened;
      if (share <= 2) return true;
      scaleStep(1 / share);
      return !terms.push_out;  // pushing out is what made the step so long
    }
  }
  return false;
}

/// Adds what blocks the solved step to the contacts. If the step already obeys them all, only its curve is at
/// fault, and solving again would not help.
IslandStepper::Way IslandStepper::castStep(const Terms& terms) {
  const std::size_t known = contacts_.size();
  island_.findBlockers(twists_, kFilledShare * hover(terms.step) + kTinyGaps * gap_, contacts_);
  Way way = contacts_.size() == known ? Way::kClear : Way::kBlockedByKnown;
  for (const BodyContact& contact : std::span(contacts_).subspan(known)) {
    const ContactConstraint& constraint = constraints_.emplace_back(constraintOf(contact, terms));
    if (dot(constraint.travel(twists_), constraint.normal) + constraint.slack < -0.02 * gap_)
      way = Way::kBlocked;
  }
  return way;
}

bool IslandStepper::isAtRest(const Load& load, double closed_gaps) {
  const Terms terms{load, shortest_, closed_gaps, false};
  setTerms(terms);
  return holds(terms);
}

bool IslandStepper::outlasts(const Load& load) {
  for (std::size_t k = 0; k < contacts_.size(); ++k)
    constraints_[k].friction = frictionOf(contacts_[k], load);
  return holds({load, shortest_, kStillGaps, false});
}

/// Returns true if the contacts, and any more that the casts find, leave the bodies no step to take.
bool IslandStepper::holds(const Terms& terms) {
  pull_ = kLongestPull;
  for (std::size_t round = 0; round < 32 + 8 * inertias_.size() && solve(terms); ++round) {
    double fall = 0;
    for (const Twist& twist : twists_) fall = std::max(fall, dot(twist.shift, terms.load.down));
    const double share = reach() / shortest_;
    if (share < 0.5 && fall < island_.bodies()[0].gap / 4) return true;
    if (share > 1) scaleStep(1 / share);
    if (castStep(terms) != Way::kBlocked) break;
  }
  return false;
}

std::vector<ObjectId> IslandStepper::bearers() const {
  std::vector<ObjectId> ids;
  for (const BodyContact& contact : bearings()) ids.push_back(contact.id.obstacle);
  return ids;
}

std::vector<BodyContact> IslandStepper::bearings() const {
  std::vector<BodyContact> found;
  for (std::size_t k = 0; k < contacts_.size(); ++k) {
    if (constraints_[k].load > 0) found.push_back(contacts_[k]);
  }
  return found;
}

StepResult IslandStepper::step(const Load& load, double length) {
  JOSTLE_ASSERT(length > 0);
  Terms terms{load, length, 0, true};
  setTerms(terms);
  pull_ = std::clamp(pull_, 1.0, 8.0);
  StepResult result;

  // Solve for a step and cast along it, until no new contact blocks it.
  Way way = Way::kBlocked;
  const std::size_t rounds = kSolveRounds * (length < 8 * shortest_ ? 3U : 1U) + 2 * (inertias_.size() - 1);
  for (std::size_t round = 0; round < rounds && way == Way::kBlocked; ++round) {
    if (!solveForLength(terms, result.arrived)) {  // the place is too tight to hover in
      terms.push_out = false;
      setTerms(terms);
      pull_ = 1;
      if (!solveForLength(terms, result.arrived)) return {};
    }
    way = castStep(terms);
  }

  // Cut a step that is still blocked short, and take the step only if it is then clear.
  for (int cut = 0; cut < 2 && way != Way::kClear; ++cut) {
    result.arrived = false;
    scaleStep(kCutShare);
    way = castStep(terms);
  }
  if (way == Way::kClear) {
    island_.apply(twists_);
    result.length = reach();
  }

  // Note what the step did, and keep the contacts that are still near for the next one.
  result.reversed = reverses();
  last_twists_ = twists_;
  for (std::size_t k = 0; k < contacts_.size(); ++k) {
    if (constraints_[k].load <= 0) continue;
    result.on_fixed |= constraints_[k].other == kFixed;
    result.on_poured |= contacts_[k].id.obstacle >= settings_.first_poured;
    if (settings_.is_soft && dot(constraints_[k].normal, island_.world().up()) > kLeastSoftRise)
      result.on_soft = result.on_soft || settings_.is_soft(contacts_[k].id.obstacle);
  }
  remeasure(length, way == Way::kClear);
  return result;
}

/// Returns true if the solved step goes against the one before.
bool IslandStepper::reverses() const {
  double onward = 0;
  for (std::size_t k = 0; k < last_twists_.size(); ++k) {
    const Twist& last = last_twists_[k];
    onward += dot(last.shift, twists_[k].shift) + dot(last.turn, twists_[k].turn) * radius_ * radius_;
  }
  return onward < 0;
}

/// Measures the contacts again, and keeps those that are still near.
void IslandStepper::remeasure(double step, bool has_moved) {
  std::size_t kept = 0;
  for (std::size_t k = 0; k < contacts_.size(); ++k) {
    const BodyContact& old = contacts_[k];
    const double range = 3 * old.wide_gap + (constraints_[k].load > 0 ? step / 2 : 2 * hover(step));
    const auto same = [&](const BodyContact& other) { return other.id == old.id; };
    if (std::any_of(contacts_.data(), contacts_.data() + kept, same)) continue;
    // One that the step has taken well out of range is not worth measuring.
    if (has_moved && old.distance + dot(old.constraint.travel(twists_), old.constraint.normal) > 2 * range)
      continue;
    const BodyContact now = island_.measure(old.id);
    if (now.distance > 0 && now.distance < range) contacts_[kept++] = now;
  }
  contacts_.resize(kept);
}

double IslandStepper::fall() {
  const double fallen = island_.fall();
  if (fallen > 0) contacts_.clear();
  return fallen;
}

}  // namespace jostle
