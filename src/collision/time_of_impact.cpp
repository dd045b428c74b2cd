// Conservative advancement (Mirtich): find a plane between the two, skip to when that plane could first
// fail, and repeat. For a turning triangle a fixed plane fails almost at once, so a plane that turns with
// the nearest features is tried as well.
#include "collision/time_of_impact.h"

#include "base/assert.h"
#include "base/roots.h"

namespace jostle {
namespace {

constexpr int kMaxAdvances = 48;

/// Returns for how long the mover is sure to stay `stop` in front of a fixed plane that the obstacle is
/// behind.
double safeForFixedPlane(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                         Vec3 normal, double stop) {
  const double plane = highest(obstacle, normal) + stop;
  double safe = kInfinity;
  for (int k = 0; k < 3; ++k) {
    const double closing = -dot(velocity[k], normal);
    if (closing > 0) safe = std::min(safe, (dot(mover[k], normal) - plane) / closing);
  }
  return safe;
}

/// Returns the rate at which the normal must turn to stay at right angles to the closest features.
Vec3 normalRate(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                const ClosestPoints& s) {
  if (s.feature_a == kAtCorner) return {};
  const int first = s.feature_a == kOnFace ? 0 : s.feature_a;
  const Vec3 u = edge(mover, first);
  const Vec3 du = edge(velocity, first);
  if (s.feature_a == kOnFace || s.feature_b != kAtCorner) {
    const Vec3 v = s.feature_a == kOnFace ? edge(mover, 1) : edge(obstacle, s.feature_b);
    const Vec3 dv = s.feature_a == kOnFace ? edge(velocity, 1) : Vec3{};
    const double area = dot(cross(u, v), s.normal);
    if (area * area > 1e-14 * lengthSq(u) * lengthSq(v)) {
      return across(cross(du, v) + cross(u, dv), s.normal) / area;
    }
  }
  return across(u, s.normal) * (-dot(du, s.normal) / lengthSq(u));
}

/// Returns for how long a plane whose normal turns at `rate` is sure to keep the two `stop` apart.
double safeForTurningPlane(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                           Vec3 normal, Vec3 rate, double stop) {
  double safe = kInfinity;
  const double stretch = stop * lengthSq(rate) / 2;  // the turning normal grows longer than 1
  for (int k = 0; k < 3; ++k) {
    for (const Vec3 corner : obstacle) {
      const Vec3 apart = mover[k] - corner;
      safe =
          std::min(safe, firstRoot(dot(velocity[k], rate) - stretch,
                                   dot(velocity[k], normal) + dot(apart, rate), dot(apart, normal) - stop));
    }
  }
  return safe;
}

/// Completes an impact by backing off from the stop distance to the rest distance.
Impact impactAt(double time, const ClosestPoints& closest, const Triangle& velocity, double start_distance,
                Gaps gaps) {
  const Vec3 travel = blend(velocity, closest.weights);
  const double closing = -dot(travel, closest.normal);
  double back = closing > 0 ? (gaps.rest - closest.distance) / closing : kInfinity;
  // Backing off from a glancing blow could end far from the obstacle, with nothing seen to hold it.
  if (start_distance > 2 * gaps.rest) back = std::min(back, gaps.rest / std::max(length(travel), 1e-300));
  return {time, std::max(0.0, time - std::max(back, 0.0)), closest};
}

}  // namespace

std::optional<Impact> timeOfImpact(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                                   const ClosestPoints& start, Gaps gaps, double limit) {
  JOSTLE_ASSERT(gaps.stop > 0 && gaps.stop < gaps.rest);
  if (start.distance <= 0) return {};
  const double give = 0.1 * std::min(gaps.rest - gaps.stop, start.distance);
  const double stop = std::min(gaps.stop, start.distance - give);
  const bool deforms = velocity[0] != velocity[1] || velocity[0] != velocity[2];

  Triangle now = mover;
  ClosestPoints closest = start;
  double time = 0;
  for (int iteration = 0; iteration < kMaxAdvances; ++iteration) {
    // Find how long the closest points' plane keeps the pair apart.
    double safe = safeForFixedPlane(now, velocity, obstacle, closest.normal, stop);
    if (deforms && time + safe <= limit && closest.feature_a != kAtCorner) {
      const Vec3 rate = normalRate(now, velocity, obstacle, closest);
      safe = std::max(safe, safeForTurningPlane(now, velocity, obstacle, closest.normal, rate, stop));
    }
    if (time + safe > limit) return {};
    // A pair may brush the stop distance in passing; it blocks only while it is still closing.
    if (closest.distance <= stop + give / 2 && dot(blend(velocity, closest.weights), closest.normal) < 0)
      break;
    // Advance that far, and measure again.
    time += std::max(safe, 0.0);
    for (int k = 0; k < 3; ++k) now[k] = mover[k] + velocity[k] * time;
    const ClosestPoints next = closestPoints(now, obstacle);
    if (next.distance <= 0) break;  // only rounding can do this; the last normal is the better one
    closest = next;
  }
  return impactAt(time, closest, velocity, start.distance, gaps);
}

}  // namespace jostle
