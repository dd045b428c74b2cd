#include "contact/allowance.h"

#include "base/assert.h"
#include "collision/sphere_cast.h"
#include "contact/depenetration.h"

namespace jostle {
namespace {

/// Without a limit, opposite contacts with one obstacle could ease its allowance to and fro for ever.
constexpr int kEasesPerEvent = 6;

/// An offset, or a change to one, of fewer gaps than this is only the gap itself, and is left alone.
constexpr double kLeastEaseGaps = 2;

/// A contact relieved by the full offset may lean this far against it.
constexpr double kEaseLean = 0.1;

/// A contact whose normal has a larger cosine than this with the offset is the surface that it is sunk in.
constexpr double kRestingCosine = 0.9;

/// The stop distance against the smallest of obstacles. A narrower band would be lost in rounding.
constexpr double kSpeckStopGaps = 0.99;

constexpr std::size_t kSampleLines = 24;
constexpr std::size_t kFitSamplePairs = 2048;

/// Returns true if the mover is clear of the obstacle, and on the same side of it as it would be if moved by
/// `offset`. The second test is needed because a mover that crosses nothing could be wholly under the floor.
bool hasComeOut(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap) {
  if (isNear(mover, obstacle, kStartGaps * gap)) return false;
  const std::size_t count = mover.mesh->tree().size();
  for (std::size_t k = 0; k < kSampleLines; ++k) {
    const Vec3 from = mover.triangle(static_cast<std::uint32_t>(k * count / kSampleLines))[k % 3];
    double limit = 1;
    castSphere(obstacle, {from, offset, gap}, limit, [&](const Triangle& triangle, std::uint32_t) {
      if (closestPoints({Vec3{}, offset, offset}, triangle).distance < kTinyGaps * gap) limit = -1;
    });
    if (limit > 0) return true;
  }
  return false;
}

}  // namespace

Allowance Allowance::sunk(Vec3 way_out, double gap, double obstacle_gap) {
  Allowance allowance(Kind::kSunk, {});
  allowance.offset_ = allowance.full_offset_ = way_out;
  allowance.least_gap_ = gap;
  // The band lets the mover in deeper, and a small obstacle calls less than that an overlap.
  if (gap > 0) allowance.stop_gaps_ = std::clamp(1 - obstacle_gap / gap / 2, kSunkStopGaps, kSpeckStopGaps);
  return allowance;
}

Allowance Allowance::close(Vec3 way_out, double gap) {
  Allowance allowance = sunk(way_out, gap, gap);
  allowance.most_gap_ = gap;
  if (way_out == Vec3{}) allowance.stop_gaps_ = kStartGaps;
  return allowance;
}

Allowance Allowance::bedded() {
  Allowance allowance(Kind::kBedded, {});
  allowance.stop_gaps_ = kStopGaps;
  allowance.beginEvent();
  return allowance;
}

Gaps Allowance::gaps(double gap) const {
  const double rest = std::min(std::max(gap, least_gap_), most_gap_);
  return {rest, rest * stop_gaps_};
}

void Allowance::beginEvent() { eases_left_ = kEasesPerEvent; }

bool Allowance::ease(const Situation& now, Gaps gaps, Vec3 up, double sink) {
  JOSTLE_ASSERT(kind_ != Kind::kBedded || sink > 0);
  const Vec3 full = sink > 0 ? full_offset_ + up * std::max(0.0, sink - dot(full_offset_, up)) : full_offset_;
  const Vec3 travel = (dot(now.normal, full) > -kEaseLean * length(full) ? full : Vec3{}) - offset_;
  if (length(travel) < kLeastEaseGaps * now.gap || eases_left_ == 0) return false;
  --eases_left_;
  // The offset is swept like any other motion, so the collided copy never passes through the obstacle.
  double limit = 1;
  castShape(sliding(shifted(now.shaped, offset_), travel), now.obstacle, gaps, limit);
  if (limit * length(travel) < now.gap) return false;
  offset_ += travel * limit;
  return true;
}

bool Allowance::setAside(const Situation& now) {
  const Vec3 before = offset_;
  if (kind_ != Kind::kShrunken && length(before) < kLeastEaseGaps * now.gap) return false;
  if (hasComeOut(now.mover, now.obstacle, before, now.gap)) {
    // The full offset is kept, so that the mover can go back as deep as it started.
    if (shape_) kind_ = Kind::kSunk;
    shape_.reset();
    offset_ = {};
    least_gap_ = 0;
    eases_left_ = 0;
    return true;
  }
  if (!shape_ && dot(now.normal, normalized(before)) < kRestingCosine && takeFirstExit(now)) return true;
  if (dot(now.normal, before) > -kLeastEaseGaps * now.gap) return false;
  if (kind_ == Kind::kBedded) {  // only what is beneath may be bedded into, so the offset stays upright
    retract(now);
  } else {
    offset_ = slideBack(now.shaped, now.obstacle, before, now.gap);
  }
  eases_left_ = 0;
  return length(offset_ - before) > now.gap;
}

/// The collided copy may be caught in a further hollow of the obstacle than the mover needs. It then goes to
/// the nearest one on the same line.
bool Allowance::takeFirstExit(const Situation& now) {
  const Vec3 direction = normalized(offset_);
  const double gap = gaps(now.gap).rest;
  const auto exit =
      firstExit(now.mover, now.obstacle, direction, gap, length(offset_) - kLeastEaseGaps * gap);
  if (!exit || *exit == 0) return false;
  offset_ = direction * *exit;
  retract(now);
  eases_left_ = 0;
  return true;
}

/// Shortens the offset as far as the collided copy is clear.
void Allowance::retract(const Situation& now) {
  double limit = 1;
  castShape(sliding(shifted(now.shaped, offset_), -offset_), now.obstacle, gaps(now.gap), limit);
  offset_ = offset_ * (1 - std::max(limit, 0.0));
}

bool isExactFit(const MeshInstance& mover, const MeshInstance& obstacle, double gap) {
  const std::vector<TrianglePair> pairs = nearPairs(mover, obstacle, kStopGaps * gap, kFitSamplePairs);
  return std::all_of(pairs.begin(), pairs.end(), [&](TrianglePair pair) {
    const PlacedPair placed(mover, obstacle, pair);
    return penetration(placed.mover, placed.obstacle) < gap;
  });
}

std::optional<Affine> findShrinking(const MeshInstance& mover, const MeshInstance& obstacle, double gap) {
  // `axes` has a bit for each of the mesh's own axes that shrinks.
  const auto shrinking = [&](unsigned axes, double by) {
    Vec3 factors;
    for (int axis = 0; axis < 3; ++axis) at(factors, axis) = (axes >> axis & 1U) != 0 ? 1 - by : 1;
    const Vec3 centre = mover.mesh->bounds.centre();
    return Affine{diagonal(factors), centre - diagonal(factors) * centre};
  };
  const auto clears = [&](unsigned axes, double by) {
    return !isNear({mover.mesh, mover.matrix * shrinking(axes, by)}, obstacle, gap);
  };
  // Find the smallest share, on the fewest axes, that is enough. Then bisect for the least that still clears.
  for (const double enough : {0.02, 0.07, 0.2}) {
    for (const unsigned axes : {1U, 2U, 4U, 3U, 5U, 6U, 7U}) {
      if (!clears(axes, enough)) continue;
      double clear = enough;
      for (double stride = enough / 2; stride > kGapPerSize / 16; stride /= 2) {
        if (clears(axes, clear - stride)) clear -= stride;
      }
      return shrinking(axes, clear);
    }
  }
  return {};
}

}  // namespace jostle
