// Bodies sink as if through honey: they have weight and friction but no momentum, so they stop exactly when
// they could stand. Each step is solved against the contacts known so far and then swept; whatever blocks it
// becomes another contact. Contacts are thus found as they matter, and a fine mesh costs little more than a
// coarse one.
//
// A turn's chord cuts into what a body rolls on by the square of the step. So a body hovers by about that
// much, and comes down as its steps shorten.
#include "dressing/tumble.h"

namespace jostle {
namespace {

/// The longest step of any point, in radii of the first body, and the shortest, in gaps.
constexpr double kLongStep = 0.3;
constexpr double kShortStepGaps = 16;

/// The hover is this times the step squared over the radius.
constexpr double kHover = 0.25;

/// A body is at rest if a pull of this many steps moves it less than half of one.
constexpr double kLongestPull = 512;

/// Contacts nearer than this, in gaps, bear weight. A body that has come to rest within the first is found at
/// rest within the second, whatever a host's rounding did to it meanwhile.
constexpr double kRestGaps = 2;
constexpr double kStillGaps = 3;

/// A descent of fewer gaps than this is undone, or a body that friction only just holds would creep. Several
/// bodies can also trade their hovers among themselves.
constexpr double kLeastGaps = 2.5;
constexpr double kLeastLoadedGaps = 50;

/// A rest must outlast a tilt of this many radians, or a box could be left on its edge.
constexpr double kNudge = 0.01;

/// After this many steps that get no lower, the steps are shortened; when they cannot be, the body is stuck.
constexpr int kStallSteps = 8;

/// How often a long step is solved again, against what blocked it, before it is cut short instead.
constexpr int kRounds = 6;

class Tumble {
 public:
  Tumble(Fallers& fallers, Vec3 up, const Footing& footing, int most_steps,
         const std::function<void()>& heartbeat)
      : fallers_(fallers), up_(up), footing_(footing), steps_left_(most_steps), heartbeat_(heartbeat) {
    const std::span<const Fallers::Faller> bodies = fallers.bodies();
    radius_ = bodies[0].radius;
    for (const Fallers::Faller& body : bodies) {
      // Beyond this ratio the lighter makes no difference, and the solver would lose precision.
      const double mass = std::clamp(body.mass.amount / bodies[0].mass.amount, 1e-3, 1e3);
      inertias_.push_back({mass, footing.upright ? kInfinity : 0.6 * body.radius});
      starts_.push_back(body.mass.centre);
      gap_ = std::min(gap_, body.gap);
      lightest_ = std::min(lightest_, mass);
    }
    shortest_ = kShortStepGaps * bodies[0].gap;
    longest_ = std::max(kLongStep * radius_, shortest_);
  }

  Outcome run() {
    const bool rests = isAtRest(-up_, kStillGaps, 1.02);
    Outcome stayed;
    for (std::size_t k = 0; k < contacts_.size(); ++k) {
      if (supports_[k].load > 0) stayed.supports.push_back(contacts_[k].encounter.obstacle);
    }
    if (rests && !nudge()) return stayed;
    if (!sink(rests ? 8 * shortest_ : 0)) return {Outcome::kLost, {}};
    return hasComeDown() ? Outcome{Outcome::kMoved, {}} : stayed;
  }

 private:
  [[nodiscard]] bool hasComeDown() const {
    const double least = starts_.size() == 1 ? kLeastGaps : kLeastLoadedGaps;
    for (std::size_t k = 0; k < starts_.size(); ++k) {
      const Fallers::Faller& body = fallers_.bodies()[k];
      const double worthwhile = least * body.gap;
      if (dot(starts_[k] - body.mass.centre, up_) > worthwhile &&
          descent() > inertias_[k].mass * worthwhile / 2)
        return true;
    }
    return false;
  }

  /// The weight times how far it has come down.
  [[nodiscard]] double descent() const {
    double sum = 0;
    for (std::size_t k = 0; k < starts_.size(); ++k)
      sum += inertias_[k].mass * dot(starts_[k] - fallers_.bodies()[k].mass.centre, up_);
    return sum;
  }

  /// The furthest that the solved step takes any point. A small body may turn no more than the first.
  [[nodiscard]] double reach() const {
    double most = 0;
    for (std::size_t k = 0; k < twists_.size(); ++k) {
      const double radius = std::max(fallers_.bodies()[k].radius, radius_);
      most = std::max(most, length(twists_[k].shift) + length(twists_[k].turn) * radius);
    }
    return most;
  }

  void scaleStep(double share) {
    for (Twist& twist : twists_) twist = {twist.shift * share, twist.turn * share};
  }

  struct Terms {
    Vec3 down;
    double step = 0;
    /// Contacts within this many gaps count as closed. If zero, they are pushed out to the hover instead.
    double closed_gaps = 0;
    double grip = 1;  // multiplies the friction
    bool push_out = true;
    bool leans = false;  // drawn outward over a heap, with full friction
  };

  [[nodiscard]] Support supportOf(const Nearness& near, const Terms& terms) const {
    Support support = near.support;
    const bool poured = !terms.leans && near.encounter.obstacle >= footing_.first_poured;
    support.friction =
        (poured ? footing_.poured_friction : footing_.friction) * terms.grip + (terms.grip - 1) / 5;
    support.slack = near.distance - near.gap;
    if (terms.closed_gaps == 0) support.slack -= near.allowance + kHover * terms.step * terms.step / radius_;
    if (!terms.push_out) support.slack = std::max(support.slack, 0.0);
    if (near.distance < terms.closed_gaps * near.wide_gap) support.slack = 0;
    // Friction has no hold on the way to a contact.
    if (support.slack > 0)
      support.play = support.slack + std::max(support.slack, support.friction * near.run_up);
    return support;
  }

  /// Finds the pull that gives a step of about the wanted length, or else the strongest.
  bool solve(const Terms& terms) {
    supports_.clear();
    for (const Nearness& near : contacts_) supports_.push_back(supportOf(near, terms));
    bool weakened = false;
    for (int attempt = 0;; ++attempt) {
      if (!solver_.solve(inertias_, supports_, terms.down * (pull_ * terms.step), 0.01 * gap_, twists_))
        return false;
      const double share = reach() / terms.step;
      if (share > 1.3 && attempt < 5) {
        pull_ /= share * (weakened ? 1.5 : 1);
        weakened = true;
      } else if (share < 0.5 && !weakened && pull_ < kLongestPull) {
        pull_ = std::min(kLongestPull, pull_ * std::max(4.0, 1 / std::max(share, 1e-3)));
      } else {
        arrived_ = share < 0.5 && !weakened;
        if (share <= 2) return true;
        scaleStep(1 / share);
        return !terms.push_out;
      }
    }
  }

  /// Adds what blocks the solved step to the contacts. `helps` says whether solving again would avoid it.
  bool isBlocked(const Terms& terms, bool& helps) {
    const std::size_t known = contacts_.size();
    fallers_.findBlockers(twists_, contacts_);
    helps = false;
    for (const Nearness& near : std::span(contacts_).subspan(known)) {
      supports_.push_back(supportOf(near, terms));
      const Support& support = supports_.back();
      helps |= dot(support.travel(twists_), support.normal) + support.slack < -0.02 * gap_;
    }
    return contacts_.size() > known;
  }

  bool isAtRest(Vec3 down, double closed_gaps, double grip) {
    const Terms terms{down, shortest_, closed_gaps, grip, false};
    for (std::size_t round = 0; round < 32 + 8 * inertias_.size(); ++round) {
      pull_ = kLongestPull;
      supports_.clear();
      for (const Nearness& near : contacts_) supports_.push_back(supportOf(near, terms));
      if (!solver_.solve(inertias_, supports_, down * (pull_ * shortest_), 0.01 * gap_, twists_))
        return false;
      double fall = 0;
      for (const Twist& twist : twists_) fall = std::max(fall, dot(twist.shift, down));
      const double share = reach() / shortest_;
      if (share < 0.5 && fall < 0.25 * shortest_ / kShortStepGaps) return true;
      if (share > 1) scaleStep(1 / share);
      bool helps = false;
      if (!isBlocked(terms, helps) || !helps) return false;
    }
    return false;
  }

  /// If the rest would not outlast a slight tilt, starts the bodies on their way and returns true.
  bool nudge() {
    if (footing_.upright) return false;
    const Vec3 east = perpendicular(up_);
    for (const double angle : {0.3, 0.3 + 2 * kPi / 3, 0.3 + 4 * kPi / 3}) {
      const Vec3 down =
          normalized((east * std::cos(angle) + cross(up_, east) * std::sin(angle)) * kNudge - up_);
      if (isAtRest(down, kStillGaps, 1.1)) continue;
      for (const double steps : {2, 6, 18}) step({down, steps * shortest_, 0, 1.1});
      return true;
    }
    return false;
  }

  /// Returns how far it went.
  double step(Terms terms) {
    pull_ = std::clamp(pull_, 1.0, 8.0);
    bool clear = false;
    bool helps = true;
    const std::size_t most_rounds =
        (terms.step < 8 * shortest_ ? 3 : 1) * kRounds + 2 * (inertias_.size() - 1);
    std::size_t round = 0;
    for (; round < most_rounds && helps && !clear; ++round) {
      if (!solve(terms)) {
        terms.push_out = false;
        pull_ = 1;
        if (!solve(terms)) return 0;
      }
      clear = !isBlocked(terms, helps);
    }
    for (int cut = 0; cut < 2 && !clear; ++cut) {
      arrived_ = false;
      scaleStep(0.35);
      clear = !isBlocked(terms, helps);
    }
    if (clear) fallers_.apply(twists_);
    remeasure(terms.step);
    return clear ? reach() : 0;
  }

  /// Keeps the contacts that bore weight or were new, as they are now.
  void remeasure(double step) {
    std::vector<Nearness> kept;
    borne_ = on_heap_ = false;
    for (std::size_t k = 0; k < contacts_.size(); ++k) {
      const Nearness& old = contacts_[k];
      borne_ |= supports_[k].load > 0 && old.support.other == kFixed;
      on_heap_ |= supports_[k].load > 0 && old.encounter.obstacle >= footing_.first_poured;
      const auto same = [&](const Nearness& other) { return other.encounter == old.encounter; };
      if (std::any_of(kept.begin(), kept.end(), same)) continue;
      const Nearness now = fallers_.measure(old.encounter);
      const double near =
          kStillGaps * now.wide_gap + (supports_[k].load > 0 ? step / 2 : 2 * kHover * step * step / radius_);
      if (now.distance > 0 && now.distance < near) kept.push_back(now);
    }
    contacts_ = std::move(kept);
  }

  /// False if the bodies fall past everything.
  bool sink(double stride) {
    double cap = longest_;
    double lowest = descent();
    int stalled = 0;
    bool spreading = footing_.spread > 0;
    std::vector<Twist> last;
    for (borne_ = stride > 0; steps_left_ > 0; --steps_left_) {
      if (steps_left_ % 64 == 0) heartbeat_();
      if (!borne_) {
        const double fallen = fallers_.fall();
        if (fallen == kInfinity) return false;
        if (fallen > 0) contacts_.clear();
        if (stride == 0 && fallen > 0 && isAtRest(-up_, kRestGaps, 1)) return true;
        stride = std::clamp(std::max(stride, std::min(fallen, longest_ / 2)), shortest_, cap);
      }
      const bool leans = spreading && on_heap_;
      const Vec3 outward = normalized(across(fallers_.bodies()[0].mass.centre - footing_.source, up_));
      const double gone =
          step({leans ? normalized(outward * footing_.spread - up_) : -up_, stride, 0, 1, true, leans});
      if (leans && (arrived_ || stalled == kStallSteps - 2)) {
        spreading = arrived_ = false;
        stalled = 0;
      }
      double onward = 0;
      for (std::size_t k = 0; k < last.size(); ++k)
        onward +=
            dot(last[k].shift, twists_[k].shift) + dot(last[k].turn, twists_[k].turn) * radius_ * radius_;
      last = twists_;
      if (stride <= 4 * shortest_ && (arrived_ || gone == 0) && isAtRest(-up_, kRestGaps, 1)) return true;
      stride = arrived_                          ? stride / 8
               : gone < stride / 2 || onward < 0 ? stride / 2
                                                 : stride * (stride < longest_ / 8 ? 3 : 1.5);

      // Long steps may go round in a circle, up onto the hover and down again.
      if (descent() > lowest + std::max(gap_, 1e-3 * stride) * lightest_) {
        lowest = descent();
        stalled = 0;
        cap = std::min(longest_, 1.3 * cap);
      } else if (++stalled == kStallSteps) {
        if (cap <= shortest_) break;
        cap = std::max(shortest_, std::min(cap / 4, 2 * stride));
        lowest = descent();
        stalled = 0;
      }
      stride = std::clamp(stride, shortest_, cap);
    }
    return fallers_.fall() < kInfinity;
  }

  Fallers& fallers_;
  Vec3 up_;
  const Footing& footing_;
  int steps_left_;
  const std::function<void()>& heartbeat_;

  std::vector<Inertia> inertias_;
  std::vector<Vec3> starts_;
  double radius_;
  double gap_ = kInfinity;
  double lightest_ = 1;
  double shortest_;
  double longest_;

  ContactSolver solver_;
  std::vector<Nearness> contacts_;
  std::vector<Support> supports_;  // one for each contact
  std::vector<Twist> twists_;
  double pull_ = 1;  // in steps
  bool arrived_ = false;
  bool borne_ = false;
  bool on_heap_ = false;
};

}  // namespace

Outcome tumble(Fallers& fallers, Vec3 up, const Footing& footing, int most_steps,
               const std::function<void()>& heartbeat) {
  return Tumble(fallers, up, footing, most_steps, heartbeat).run();
}

}  // namespace jostle
