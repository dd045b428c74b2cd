// Conservative advancement (Mirtich): find a plane between the two, skip to when that plane could first
// fail, and repeat. For a turning triangle a fixed plane fails almost at once, so a plane that turns with
// the nearest features is tried as well.
#include "collision/advance.h"

#include "base/roots.h"

namespace jostle {
namespace {

constexpr int kMaxIterations = 48;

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

/// How the normal must turn to stay at right angles to the nearest features.
Vec3 normalRate(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                const Separation& s) {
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

Impact impactAt(double time, const Separation& found, const Triangle& velocity, double start_distance,
                Gaps gaps) {
  const Vec3 travel = blend(velocity, found.weights);
  const double closing = -dot(travel, found.normal);
  double back = closing > 0 ? (gaps.rest - found.distance) / closing : kInfinity;
  // Backing off from a glancing blow could end far from the obstacle, with nothing seen to hold it.
  if (start_distance > 2 * gaps.rest) back = std::min(back, gaps.rest / std::max(length(travel), 1e-300));
  return {time, std::max(0.0, time - std::max(back, 0.0)), found};
}

}  // namespace

std::optional<Impact> advance(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                              const Separation& start, Gaps gaps, double limit) {
  if (start.distance <= 0) return {};
  const double give = 0.1 * std::min(gaps.rest - gaps.stop, start.distance);
  const double stop = std::min(gaps.stop, start.distance - give);
  const bool deforms = velocity[0] != velocity[1] || velocity[0] != velocity[2];

  Triangle now = mover;
  Separation found = start;
  double time = 0;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    double safe = safeForFixedPlane(now, velocity, obstacle, found.normal, stop);
    if (deforms && time + safe <= limit && found.feature_a != kAtCorner) {
      const Vec3 rate = normalRate(now, velocity, obstacle, found);
      safe = std::max(safe, safeForTurningPlane(now, velocity, obstacle, found.normal, rate, stop));
    }
    if (time + safe > limit) return {};
    // A pair may brush the stop distance in passing; it blocks only while it is still closing.
    if (found.distance <= stop + give / 2 && dot(blend(velocity, found.weights), found.normal) < 0) break;
    time += std::max(safe, 0.0);
    for (int k = 0; k < 3; ++k) now[k] = mover[k] + velocity[k] * time;
    const Separation next = separation(now, obstacle);
    if (next.distance <= 0) break;  // only rounding can do this; the last normal is the better one
    found = next;
  }
  return impactAt(time, found, velocity, start.distance, gaps);
}

}  // namespace jostle
