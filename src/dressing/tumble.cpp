// Bodies sink as if through honey: they have weight and friction but no momentum, so they stop exactly when
// they could stand. Steps lengthen while the way is open, and shorten as the bodies arrive.
#include "dressing/tumble.h"

#include "dressing/perch.h"

namespace jostle {
namespace {

/// A body that has settled is tested again with this much more grip, since a host may have rounded its pose.
constexpr double kStillGrip = 0.02;

/// A descent of fewer gaps than this is undone, or a body that friction only just holds would creep. Several
/// bodies can also trade their hovers among themselves.
constexpr double kLeastGaps = 2.5;
constexpr double kLeastLoadedGaps = 50;

/// A knock tilts the pull by this slope, with so much grip that a body tips and does not slide.
constexpr double kKnock = 0.4;
constexpr double kKnockGrip = 5;

/// A shove, which knocks a body over or slides it off a perch, lasts up to this many steps.
constexpr int kShoveSteps = 6;

/// A body is slid off at most this many perches in a row.
constexpr int kMostPerches = 6;

/// Soft ground stops a body that has gone this many of its radii since it came down on it.
constexpr double kSoftRollRadii = 1.5;

/// A step is short if it is at most this many times the shortest. A nudged body starts with such a step.
constexpr double kShortStepRatio = 8;

/// After this many steps that get no lower, the steps are shortened; when they cannot be, the body is stuck.
constexpr int kStallSteps = 8;

class Tumble {
 public:
  Tumble(Island& island, Vec3 up, const TumbleSettings& settings)
      : island_(island), bodies_(island.bodies()), stepper_(island, settings), up_(up), settings_(settings) {
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      starts_.push_back(bodies_[k].mass.centre);
      gap_ = std::min(gap_, bodies_[k].gap);
      lightest_ = std::min(lightest_, stepper_.inertias()[k].mass);
    }
  }

  TumbleResult run(int most_steps) {
    const bool rests = stepper_.isAtRest({-up_, kStillGrip}, kStillGaps);
    TumbleResult stayed{TumbleResult::kStayed, stepper_.bearers(), clearance()};
    if ((!rests || nudge()) && !sink(rests, most_steps)) return {TumbleResult::kLost, {}};
    // A body that may not turn slides off wherever it would have toppled off.
    std::optional<Vec3> away = wayOffPerch();
    for (int perches = 0; away && perches < kMostPerches; ++perches) {
      const double before = drop(0);
      shove({normalized(*away - up_), 0, false, true});
      if (!sink(false, most_steps)) return {TumbleResult::kLost, {}};
      away = wayOffPerch();
      if (drop(0) < before + stepper_.shortest() && perches > 0) break;
    }
    TumbleResult result = hasComeDown() ? TumbleResult{TumbleResult::kMoved, {}} : stayed;
    result.is_perched = away.has_value();
    return result;
  }

  TumbleResult::Kind knock(Vec3 aside, int most_steps) {
    for (const double side : {1, -1}) {
      const Load tilted{normalized(aside * (side * kKnock) - up_), kKnockGrip, true};
      if (stepper_.isAtRest(tilted, kStillGaps)) continue;
      shove(tilted);
      if (!sink(true, most_steps)) return TumbleResult::kLost;
      if (hasComeDown()) return TumbleResult::kMoved;
    }
    return TumbleResult::kStayed;
  }

 private:
  [[nodiscard]] double drop(std::size_t body) const {
    return dot(starts_[body] - bodies_[body].mass.centre, up_);
  }

  /// Returns how far the bodies could go straight down before one of the contacts that bear them blocked.
  [[nodiscard]] double clearance() const {
    double least = kInfinity;
    for (const BodyContact& contact : stepper_.bearings()) {
      const double rise = dot(contact.constraint.normal, up_);
      if (rise > 0) least = std::min(least, (contact.distance - kStopGaps * contact.gap) / rise);
    }
    return least;
  }

  /// Returns the sum of each body's mass times how far it has come down.
  [[nodiscard]] double descent() const {
    double sum = 0;
    for (std::size_t k = 0; k < bodies_.size(); ++k) sum += stepper_.inertias()[k].mass * drop(k);
    return sum;
  }

  /// Returns true if the bodies have come down far enough for the move to be kept.
  [[nodiscard]] bool hasComeDown() const {
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      const double least = (bodies_.size() == 1 ? kLeastGaps : kLeastLoadedGaps) * bodies_[k].gap;
      if (drop(k) > least && descent() > stepper_.inertias()[k].mass * least / 2) return true;
    }
    return false;
  }

  /// If the rest would not outlast a slight tilt, starts the bodies on their way and returns true.
  bool nudge() {
    if (settings_.upright) return false;
    for (const Load& tilted : slightTilts(up_)) {
      if (stepper_.outlasts(tilted)) continue;
      for (const double steps : {2, 6, 18}) stepper_.step(tilted, steps * stepper_.shortest());
      return true;
    }
    return false;
  }

  std::optional<Vec3> wayOffPerch() {
    if (!settings_.upright || bodies_.size() > 1) return {};
    return findWayOffPerch(island_, settings_);
  }

  /// Takes a few long steps under a load, until the bodies are stopped or nothing holds them.
  void shove(const Load& load) {
    for (int step = 0; step < kShoveSteps; ++step) {
      const StepResult last = stepper_.step(load, stepper_.longest() / 2);
      if (last.arrived || (step > 0 && !last.on_fixed)) return;
    }
  }

  /// Returns the load that draws a poured prop away from its source.
  [[nodiscard]] Load outward() const {
    const Vec3 away = normalized(across(bodies_[0].mass.centre - settings_.source, up_));
    return {normalized(away * settings_.spread - up_), 0, true};
  }

  /// Returns the length of the next step, which grows while the way is open. The step after an arrival only
  /// comes down from the hover, which is no sign of an open way.
  [[nodiscard]] double nextLength(double length, const StepResult& last, bool had_arrived) const {
    if (last.arrived) return length / 8;
    if (had_arrived) return length;
    if (last.length < length / 2 || last.reversed) return length / 2;
    return length * (length < stepper_.longest() / 8 ? 3 : 1.5);
  }

  /// Steps the bodies downhill until they rest or get no lower. Returns false if they fall past everything.
  bool sink(bool nudged, int most_steps) {
    const double shortest = stepper_.shortest();
    double length = nudged ? kShortStepRatio * shortest : 0;
    double cap = stepper_.longest();
    double best = descent();
    int stalled = 0;
    bool spreading = settings_.spread > 0;
    std::optional<Vec3> landing;  // where the body came down on soft ground
    StepResult last;
    last.on_fixed = nudged;
    for (int step = 1; step <= most_steps; ++step) {
      // Bodies that nothing holds fall straight down until they touch.
      if (!last.on_fixed) {
        const double fallen = stepper_.fall();
        if (fallen == kInfinity) return false;
        if (length == 0 && fallen > 0 && stepper_.isAtRest({-up_}, kRestGaps)) return true;
        length = std::clamp(std::max(length, std::min(fallen, stepper_.longest() / 2)), shortest, cap);
      }

      // Take one step. A poured prop leans outward while it is on the heap, until that gets it no further.
      const bool leans = spreading && last.on_poured;
      const bool had_arrived = last.arrived;
      last = stepper_.step(leans ? outward() : Load{-up_}, length);
      if (leans && (last.arrived || stalled == kStallSteps - 2)) {
        spreading = last.arrived = false;
        stalled = 0;
      }

      if (last.on_soft) {
        if (!landing) landing = bodies_[0].mass.centre;
        if (jostle::length(bodies_[0].mass.centre - *landing) > kSoftRollRadii * bodies_[0].radius) break;
      }

      // Once the steps are short, test for rest.
      const bool is_close = length <= kShortStepRatio * shortest && (last.arrived || last.length == 0);
      if (is_close && stepper_.isAtRest({-up_}, kRestGaps)) return true;
      length = nextLength(length, last, had_arrived);

      // Long steps may go round in a circle, up onto the hover and down again. So shorten those that get no
      // lower.
      const bool is_lower = descent() > best + std::max(gap_, 1e-3 * length) * lightest_;
      if (is_lower || ++stalled == kStallSteps) {
        if (!is_lower && cap <= shortest) break;
        cap = std::clamp(is_lower ? 1.3 * cap : std::min(cap / 4, 2 * length), shortest, stepper_.longest());
        best = descent();
        stalled = 0;
      }
      length = std::clamp(length, shortest, cap);
    }
    return stepper_.fall() < kInfinity;
  }

  Island& island_;
  std::span<const Island::RigidBody> bodies_;
  IslandStepper stepper_;
  Vec3 up_;
  const TumbleSettings& settings_;
  std::vector<Vec3> starts_;
  double gap_ = kInfinity;
  double lightest_ = 1;
};

}  // namespace

TumbleResult tumble(Island& island, Vec3 up, const TumbleSettings& settings, int most_steps) {
  JOSTLE_ASSERT(most_steps > 0);
  return Tumble(island, up, settings).run(most_steps);
}

TumbleResult::Kind knockOver(Island& island, Vec3 aside, const TumbleSettings& settings, int most_steps) {
  return Tumble(island, island.world().up(), settings).knock(aside, most_steps);
}

}  // namespace jostle
