#include "stops.h"

#include "base/random.h"

namespace jostle::soak {
namespace {

/// A way on is straight and this many gaps long. It is only sought for a pull of ten times that.
constexpr double kWayGaps = 30;
constexpr double kLeastPullGaps = 10 * kWayGaps;

/// The ways that are tried gain from 3% to 36% of their length. One more goes straight along the pull.
constexpr int kWays = 240;
constexpr double kSlopeStep = 0.03;

constexpr double kTouchGaps = kTouchShare / kGapShare;

}  // namespace

void Stops::judge(const std::vector<Pair*>& pairs, Vec3 pull, std::span<const Vec3> axes, double gap) {
  if (std::any_of(pairs.begin(), pairs.end(), [](const Pair* pair) { return pair->isBuried(); }))
    return verdict_.excuse(Excuse::kBuried);
  judgeTouch(pairs, gap);
  if (!verdict_.has(Check::kThinAir)) judgeWaysOn(pairs, pull, axes, gap, false);
}

double Stops::distanceOf(const Pair& pair, Vec3 shift) {
  Measure& measure = measures_[{pair.terms().mover, pair.terms().other}];
  const Affine& mover = pair.mover().matrix();
  const Affine& other = pair.other().matrix();
  if (!measure.other) {  // obstacles never turn
    measure.oracle.addObstacle(pair.other().surface(), toMatrix(other));
    measure.other = other;
  }
  if (!measure.mover || measure.mover->linear != mover.linear) {
    measure.oracle.setMover(pair.mover().surface(), toMatrix(mover));
    measure.mover = mover;
  }
  return measure.oracle.distance(shift + (mover.translation - measure.mover->translation) -
                                 (other.translation - measure.other->translation));
}

void Stops::judgeTouch(const std::vector<Pair*>& pairs, double gap) {
  const double touch = kTouchGaps * gap;
  const auto touches = [&](const Pair* pair) {
    return pair->mover().box().apartFrom(pair->other().box()) < touch &&
           (meets(pair->mover(), pair->other()) || distanceOf(*pair, {}) < touch);
  };
  verdict_.require(Check::kThinAir, std::any_of(pairs.begin(), pairs.end(), touches),
                   "it is blocked, and no obstacle touches it");
}

void Stops::judgeWaysOn(const std::vector<Pair*>& pairs, Vec3 pull, std::span<const Vec3> axes, double gap,
                        bool is_exact) {
  if (length(pull) < kLeastPullGaps * gap) return verdict_.excuse(Excuse::kShortPull);
  Check check = Check::kFalseStop;
  std::vector<Neighbour> neighbours;
  for (Pair* pair : pairs) {
    if (pair->mover().box().apartFrom(pair->other().box()) > (kWayGaps + 2) * gap) continue;
    Vec3 shift;
    if (pair->isEngulfing()) continue;
    if (pair->overlaps()) {
      check = Check::kSunkStop;
      const WaysOut& ways = pair->waysOut();
      const auto way = !pair->startedIn() ? pair->allowance() : is_exact ? pair->exactWayOut() : ways.front;
      if (!way) return verdict_.excuse(Excuse::kTwoWaysOut);
      const Vec3 out = *way;
      const auto exit = exitAlong(pair->mover(), pair->other(), normalized(out), length(out) + gap);
      if (!exit || ways.front != ways.shortest || pair->wasLiftedDeeper())
        return verdict_.excuse(Excuse::kTwoWaysOut);
      shift = *exit;
      shift += normalized(shift) * pair->mover().gap();
    }
    neighbours.push_back({pair, shift, {}, {}});
  }

  verdict_.ran(check);
  Random random(0);
  bool used_slack = false;
  for (int k = 0; k <= (axes.size() > 1 ? kWays : 0); ++k) {
    Vec3 aside;
    for (const Vec3 axis : axes) aside += axis * random.uniform(-1, 1);
    const double slope = k == 0 ? 1 : kSlopeStep * (1 + k % 12);
    const Vec3 direction =
        normalized(pull) * slope + normalized(across(aside, normalized(pull))) * std::sqrt(1 - slope * slope);
    const Vec3 way = direction * (kWayGaps * gap);
    if (length(pull - way) >= length(pull) || !mayBeOpen(neighbours, way)) continue;
    if (isOpen(neighbours, way, false)) {
      // A way out that is slightly off would open a way on, so the fault must stand with the exact one.
      if (check == Check::kSunkStop && !is_exact) return judgeWaysOn(pairs, pull, axes, gap, true);
      return verdict_.fail(check, "a way on is open, of slope " + std::to_string(slope));
    }
    used_slack = used_slack || isOpen(neighbours, way, true);
  }
  if (used_slack) verdict_.excuse(Excuse::kSlack);
}

/// A quick test, which spares the oracle most ways: it crosses nothing, and does not end very near anything.
bool Stops::mayBeOpen(std::vector<Neighbour>& neighbours, Vec3 way) {
  for (const bool tries_known : {true, false}) {
    for (Neighbour& near : neighbours) {
      const Body& mover = near.pair->mover();
      const Body& other = near.pair->other();
      const Vec3 end = near.shift + way;
      const std::array<std::pair<Leg, double>, 2> tests{{{slideOf(mover, near.shift, end), mover.gap() / 100},
                                                         {slideOf(mover, end, end), -0.6 * mover.gap()}}};
      for (const auto& [leg, margin] : tests) {
        if (tries_known) {
          for (const Leaves& leaves : near.blockers) {
            if (facesSweepInto(leg, other, leaves, margin)) return false;
          }
        } else if (const auto leaves = sweepsInto(leg, other, margin)) {
          near.blockers.push_back(*leaves);
          return false;
        }
      }
    }
  }
  return true;
}

/// An open way ends a full gap from everything, and comes no nearer to anything that touches the selection.
/// One that `may_use_slack` may close up to a gap on something that is a few gaps away.
bool Stops::isOpen(std::vector<Neighbour>& neighbours, Vec3 way, bool may_use_slack) {
  for (int k = 120; k > 0; k -= k > 8 ? 4 : 1) {  // closest together at the start, where it is tightest
    for (Neighbour& near : neighbours) {
      const double gap = near.pair->mover().gap();
      if (!near.rest) near.rest = distanceOf(*near.pair, near.shift);
      double least = *near.rest < kTouchGaps * gap && !may_use_slack ? *near.rest : std::min(gap, *near.rest);
      if (k == 120) least = std::max(least, gap);
      if (!(distanceOf(*near.pair, near.shift + way * (k / 120.0)) > least)) return false;
    }
  }
  return true;
}

}  // namespace jostle::soak
