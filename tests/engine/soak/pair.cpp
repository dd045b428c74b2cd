#include "pair.h"

#include <utility>

namespace jostle::soak {
namespace {

/// How far the real path may lie from the straight leg between two pauses, in gaps. One call may ride over a
/// seam of ten gaps, and also shift by two and a half to be flush, both at its start and at its end.
constexpr double kLegGaps = 15;

/// Steps of the search for a clear shift.
constexpr int kClearingSteps = 3000;

/// A leg through something that the mover started in is judged at poses this share of the smaller's size
/// apart.
constexpr double kSampleShare = 0.1;
constexpr int kMaxSamples = 32;

/// A leg with `sink` is tried at this many heights.
constexpr int kSinkHeights = 8;

constexpr double kGroundCoverShare = 0.25;

constexpr double kSameWayCosine = 0.95;

bool areCopies(const Body& a, const Body& b) {
  const double gap = a.gap();
  const auto liesOn = [&](const Body& one, const Body& other) {
    return std::all_of(one.points().begin(), one.points().end(), [&](Vec3 p) {
      return std::any_of(other.points().begin(), other.points().end(),
                         [&](Vec3 q) { return lengthSq(p - q) < gap * gap; });
    });
  };
  return length(a.box().centre() - b.box().centre()) < 2 * gap && liesOn(a, b) && liesOn(b, a);
}

/// An upper bound on how far any point of the two has gone.
double furthestTravel(const Stance& from, const Stance& to) {
  double most_sq = 0;
  for (std::size_t k = 0; k < from.mover->points().size(); ++k)
    most_sq = std::max(most_sq, lengthSq(to.mover->points()[k] - from.mover->points()[k]));
  return std::sqrt(most_sq) + length(to.other->matrix().translation - from.other->matrix().translation);
}

Box cubeOf(double half) { return {{-half, -half, -half}, {half, half, half}}; }

}  // namespace

Pair::Pair(const Terms& terms, const Stance& start, Verdict& verdict)
    : terms_(terms), start_(start), now_(start), verdict_(&verdict), gap_(mover().gap()) {
  if (terms.is_loose) gap_ = std::max(gap_, other().gap());
  if (areCopies(mover(), other())) twins_ = Twins::kCopies;
  meets_ = meets(mover(), other());
  started_engulfing_ = is_engulfing_ = isSmall() && engulfs();
}

bool Pair::isSmall() const {
  return terms_.is_grabbed && start_.other->size() < kGroundCoverShare * start_.mover->size();
}

/// The other is inside the mover, and at most flush with its surface.
bool Pair::engulfs() const {
  const double gap = other().gap();
  if (mover().box().apartFrom(other().box()) > 0) return false;
  const auto shift = meets_ ? findClearing(mover(), other(), cubeOf(gap), gap, kClearingSteps).shift : Vec3{};
  return shift && mover().encloses(other().points()[0] - *shift);
}

void Pair::stackWithTwins() {
  if (twins_ == Twins::kNo) twins_ = Twins::kStacked;
}

void Pair::part() {
  twins_ = Twins::kParted;
  start_ = now_;
  ways_out_.reset();
  exact_way_.reset();
}

void Pair::endEvent() {
  earlier_.clear();
  if (!is_engulfing_ || mover().encloses(other().points()[0])) return;
  const Leg still = slideOf(mover(), {}, {});
  is_engulfing_ = sweepsInto(still, other(), -kTouchShare / kGapShare * gap_).has_value();
}

const WaysOut& Pair::waysOut() {
  if (ways_out_) return *ways_out_;
  ways_out_ = findWaysOut(*start_.mover, *start_.other, isSmall());
  if (terms_.is_loose && !terms_.is_grabbed) {  // either may be the one that is pushed
    const Vec3 theirs = -findWaysOut(*start_.other, *start_.mover).front;
    if (length(theirs) > length(ways_out_->front)) ways_out_->front = theirs;
  }
  return *ways_out_;
}

bool Pair::startedIn() {
  return length(waysOut().shortest) > std::min(start_.mover->gap(), start_.other->gap());
}

std::optional<Vec3> Pair::exactWayOut() {
  if (exact_way_) return *exact_way_;
  Vec3 way = waysOut().shortest;
  const auto is_same_way = [&] {
    return dot(normalized(way), normalized(waysOut().shortest)) >= kSameWayCosine;
  };
  for (double cut = length(way) / 8; cut > gap_ / 1000; cut /= 2) {
    while (length(way) > cut && is_same_way()) {
      const double radius = length(way) - cut;
      const auto shift =
          findClearing(*start_.mover, *start_.other, cubeOf(radius), radius, kClearingSteps).shift;
      if (!shift || length(*shift) >= length(way)) break;
      way = *shift;
    }
  }
  return exact_way_.emplace(is_same_way() ? std::optional(way) : std::nullopt);
}

bool Pair::isGroundCover() { return isSmall() && (started_engulfing_ || startedIn()); }

Vec3 Pair::allowance() {
  const Vec3 way = waysOut().front;
  return terms_.sink > 0 ? way + kUp * std::max(0.0, terms_.sink - way.y) : way;
}

bool Pair::overlaps() const {
  const double gap = std::min(mover().gap(), other().gap());
  return meets_ && findClearing(mover(), other(), cubeOf(gap), gap, kClearingSteps).is_proved;
}

Check Pair::depthCheck() {
  if (startedIn() || wasLiftedDeeper()) return Check::kDeeper;
  if (terms_.sink > 0) return Check::kSink;
  return twins_ == Twins::kParted ? Check::kTwin : Check::kOverlap;
}

double Pair::mostDepth() {
  if (depthCheck() == Check::kDeeper)
    return std::max(length(waysOut().front), lifted_depth_) + terms_.sink + gap_;
  return length(waysOut().shortest) + std::min(gap_, other().gap());
}

/// A shift that shows that the mover is no deeper than it may be, give or take `margin`.
Clearing Pair::clearingOf(const Body& mover, const Body& other, double margin, int steps) {
  const double depth = mostDepth() + margin;
  Box region = cubeOf(depth);
  double radius = depth;
  if (depthCheck() == Check::kSink) {  // only what is beneath may be sunk into, so the way out is straight up
    region.high.y += terms_.sink + gap_;
    radius = kInfinity;
  }
  const auto serves = [&](Vec3 shift) {
    return length(shift) <= radius && region.apartFrom({shift, shift}) <= 0 && !meets(mover, other, shift);
  };
  if (serves(clearing_)) return {clearing_};
  for (const Vec3 way : {waysOut().shortest, waysOut().front, allowance()}) {
    const Vec3 shift = way + normalized(way) * (gap_ / 2);
    if (serves(shift)) return {shift};
  }
  for (const Vec3 way : {clearing_, waysOut().shortest, waysOut().front, kUp}) {
    const auto shift = way == Vec3{} ? std::nullopt : exitAlong(mover, other, normalized(way), region.high.y);
    if (shift && serves(*shift)) return {shift};
  }
  return findClearing(mover, other, region, radius, steps);
}

bool Pair::judgeStep(const Stance& next) {
  if (next == now_) return true;
  const Stance before = std::exchange(now_, next);
  gap_ = std::max(gap_, mover().gap());
  const bool met = std::exchange(meets_, meets(mover(), other()));
  const bool is_far = furthestTravel(before, now_) > kLegGaps * gap_;
  const bool lifts = isGroundCover() && noteLift(before);
  if (lifts) verdict_->excuse(Excuse::kLiftingOut);
  if (is_engulfing_) verdict_->excuse(Excuse::kEngulfed);
  const bool holds = lifts || is_engulfing_ || (judgePose() && (!is_far || judgeLeg(before)));
  earlier_.emplace_back(before.mover->matrix(), before.other->matrix());

  const bool may_be_buried = !meets_ && !passesThrough() && (terms_.sink > 0 || startedIn());
  is_buried_ = may_be_buried && (met || is_buried_ || is_far) && isBehindSurface() &&
               (met || is_buried_ || sweepsInto({before.mover.get(), &mover()}, other(), gap_ / 2));
  return holds;
}

/// A leg that rises further than it drifts may pass through ground cover, and the depth at its end is allowed
/// from then on. Returns whether this is such a leg.
bool Pair::noteLift(const Stance& before) {
  const Vec3 moved = mover().box().centre() - before.mover->box().centre();
  if (mover().matrix().linear != before.mover->matrix().linear || moved.y <= length(across(moved, kUp)) ||
      before.mover->box().apartFrom(before.other->box()) > 0)
    return false;
  is_engulfing_ = is_engulfing_ || engulfs();
  const double depth = length(findWaysOut(mover(), other(), true).front);
  if (depth > length(waysOut().front)) lifted_depth_ = std::max(lifted_depth_, depth);
  return true;
}

/// The other's surface lies between the mover and where its allowance would take it.
bool Pair::isBehindSurface() {
  const Vec3 out = allowance() + normalized(allowance()) * (kLegGaps * gap_);
  return sweepsInto(slideOf(mover(), {}, out), other(), gap_ / 2).has_value();
}

bool Pair::judgePose() {
  if (mover().box().apartFrom(other().box()) > gap_) return true;
  if (passesThrough()) {
    verdict_->excuse(twins_ == Twins::kCopies ? Excuse::kTwin : Excuse::kStackOfTwins);
    return true;
  }
  const Check check = depthCheck();
  verdict_->ran(check);
  if (!meets_) return true;
  const Clearing clearing = clearingOf(mover(), other(), 0, kClearingSteps);
  if (!clearing.shift) {
    if (clearing.is_proved) return fail(check, "is too deep in");
    verdict_->excuse(Excuse::kUndecided);
    return true;
  }
  clearing_ = *clearing.shift;
  if (check == Check::kOverlap || check == Check::kTwin) verdict_->excuse(Excuse::kFlush);
  const double shortest = length(waysOut().shortest) + terms_.sink + gap_;
  if (check == Check::kDeeper && length(waysOut().front) > length(waysOut().shortest) + gap_ &&
      length(clearing_) > shortest)
    verdict_->excuse(Excuse::kFrontWay);
  return true;
}

bool Pair::judgeLeg(const Stance& before) {
  if (passesThrough()) return true;
  const Vec3 theirs = other().matrix().translation - before.other->matrix().translation;
  const auto [first, last] = timesNear({before.mover.get(), &mover(), theirs, {}}, other());
  if (first > last) return true;
  verdict_->ran(Check::kTunnel);
  if (isOpen(before)) return true;
  // A solver may undo a try that failed, and go on from a pose that it had before.
  for (std::size_t k = earlier_.size(); k-- > 0;) {
    if (!isOpen({std::make_shared<Body>(mover().placedAt(earlier_[k].first)),
                 std::make_shared<Body>(other().placedAt(earlier_[k].second))}))
      continue;
    verdict_->excuse(Excuse::kGoingBack);
    return true;
  }
  const Check check = depthCheck();
  return fail(check == Check::kDeeper || check == Check::kTwin ? check : Check::kTunnel, "passed through");
}

/// Whether the two can get from `from` to where they are. If both moved, either may have gone first, or
/// they may have gone together, as two must that are hooked round each other.
bool Pair::isOpen(const Stance& from) {
  const Vec3 back = other().matrix().translation - from.other->matrix().translation;
  const Leg leg{from.mover.get(), &mover()};
  if (back == Vec3{}) return isOpen(leg, other());
  if (isOpen(Leg{from.mover.get(), &mover(), back, {}}, other())) return true;
  return (isOpen(leg.shiftedBy(back), other()) && isOpen(slideOf(mover(), back, {}), other())) ||
         (isOpen(slideOf(*from.mover, back, {}), other()) && isOpen(leg, other()));
}

bool Pair::isOpen(const Leg& leg, const Body& obstacle) {
  const double margin = kLegGaps * gap_;
  if (!sweepsInto(leg, obstacle, margin)) return true;
  if (meets_ && !sweepsInto(leg.shiftedBy(clearing_), obstacle, margin)) return true;
  if (depthCheck() != Check::kDeeper) {
    const double stride = terms_.sink / kSinkHeights;
    for (int k = kSinkHeights; k > 0 && stride > 0; --k) {
      if (!sweepsInto(leg.shiftedBy(kUp * ((k - 0.5) * stride)), obstacle, margin + stride / 2)) return true;
    }
    return false;
  }
  // The way out may change along the leg, so no one shift need clear the whole of it.
  const auto [first, last] = timesNear(leg, obstacle);
  const double travel =
      length(leg.to->box().centre() + leg.to_shift - leg.from->box().centre() - leg.from_shift);
  const double strides = (last - first) * travel / (kSampleShare * std::min(mover().size(), obstacle.size()));
  const int samples = static_cast<int>(std::min<double>(strides, kMaxSamples));
  for (int k = 1; k <= samples; ++k) {
    const Body between = leg.at(first + (last - first) * k / (samples + 1));
    if (!meets(between, obstacle)) continue;
    const Clearing clearing = clearingOf(between, obstacle, margin, kClearingSteps);
    if (clearing.is_proved) return false;
    if (!clearing.shift) verdict_->excuse(Excuse::kUndecided);
  }
  return true;
}

bool Pair::fail(Check check, const std::string& what) {
  std::string detail = std::to_string(terms_.mover) + " " + what + " " + std::to_string(terms_.other);
  if (startedIn()) {
    const auto inGaps = [&](Vec3 way) { return std::to_string(std::lround(length(way) / gap_)); };
    detail += ", which it started " + inGaps(waysOut().front) + " gaps in";
    if (meets_) detail += "; now about " + inGaps(findWaysOut(mover(), other()).shortest);
  }
  verdict_->fail(check, detail);
  return false;
}

}  // namespace jostle::soak
