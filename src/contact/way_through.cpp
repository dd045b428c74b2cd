#include "contact/way_through.h"

#include "base/tolerances.h"
#include "collision/ray_cast.h"
#include "contact/depenetration.h"
#include "contact/enclosure.h"

namespace jostle {
namespace {

/// A solid may be made of shells that lap, and a way out passes through at most this many.
constexpr int kMostShells = 8;

bool leadsDown(Vec3 direction, Vec3 up) { return dot(direction, up) < -0.1; }

/// Returns how far the mover's middle is from the solid's surface along a direction, or zero if it is out.
double depthAlong(const MeshInstance& mover, const MeshInstance& solid, Vec3 direction) {
  const std::optional<TriangleHit> hit = castRay(solid, {mover.centre(), offPole(direction)});
  return hit ? hit->time : 0;
}

}  // namespace

std::optional<double> exactExit(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 direction,
                                Gaps gaps, double reach) {
  // The search overshoots by a fifth or so, which the cast back takes away.
  const std::optional<double> exit = firstExit(mover, obstacle, direction, gaps.rest, reach);
  if (!exit || *exit == 0) return exit;
  double limit = 1;
  castShape(sliding(shifted(mover, direction * *exit), direction * -*exit), obstacle, gaps, limit);
  return *exit * (1 - std::max(limit, 0.0));
}

std::optional<Vec3> wayAlongTo(Side side, const MeshInstance& mover, const MeshInstance& outer,
                               Vec3 direction, double gap, Vec3 up) {
  Vec3 way;
  for (int shell = 0; shell < kMostShells; ++shell) {
    const auto exit = exactExit(shifted(mover, way), outer, direction, {gap, kSunkStopGaps * gap},
                                2 * (outer.size() + mover.size()));
    if (!exit) return {};
    way += direction * *exit;
    const Triangle first = shifted(mover, way).triangle(0);
    const Vec3 point = (first[0] + first[1] + first[2]) / 3;
    const bool is_behind = encloses(outer, point, up, Underside::kMayBeOpen);
    if (side == Side::kBehind) return is_behind ? std::optional(way) : std::nullopt;
    if (!is_behind) return way;
    const std::optional<TriangleHit> hit = castRay(outer, {point, direction});
    if (!hit) return {};
    way += direction * hit->time;
  }
  return {};
}

std::vector<Vec3> directionsOutOf(const MeshInstance& mover, const MeshInstance& solid, Vec3 up) {
  struct Exit {
    bool leads_down;
    double depth;
    Vec3 direction;
  };
  std::vector<Exit> exits;
  const auto offer = [&](Vec3 way) {
    const Vec3 direction = normalized(way);
    const auto same = [&](const Exit& exit) { return dot(exit.direction, direction) > 0.999; };
    if (direction != Vec3{} && std::none_of(exits.begin(), exits.end(), same))
      exits.push_back({leadsDown(direction, up), depthAlong(mover, solid, direction), direction});
  };
  offer(up);
  for (const Vec3 way : directionsRound(solid.matrix.linear)) {
    offer(way);
    offer(-way);
  }
  std::stable_sort(exits.begin(), exits.end(), [](const Exit& a, const Exit& b) {
    return std::pair(a.leads_down, a.depth) < std::pair(b.leads_down, b.depth);
  });
  std::vector<Vec3> directions;
  directions.reserve(exits.size());
  for (const Exit& exit : exits) directions.push_back(exit.direction);
  return directions;
}

std::optional<Vec3> wayOutOfSolid(const MeshInstance& mover, const MeshInstance& solid, double gap, Vec3 up) {
  std::optional<Vec3> best;
  for (const Vec3 direction : directionsOutOf(mover, solid, up)) {
    if (best && (leadsDown(direction, up) || depthAlong(mover, solid, direction) > length(*best))) break;
    const std::optional<Vec3> way = wayAlongTo(Side::kInFront, mover, solid, direction, gap, up);
    if (way && (!best || length(*way) < length(*best) - gap)) best = way;
  }
  if (!best) return {};
  const Vec3 nearer = slideBack(mover, solid, *best, gap);
  return leadsDown(normalized(nearer), up) && !leadsDown(normalized(*best), up) ? *best : nearer;
}

std::optional<Vec3> wayIntoRoom(const MeshInstance& mover, const MeshInstance& room, double gap, Vec3 up) {
  std::optional<Vec3> best;
  for (const Vec3 direction : {-facingOf(mover, room, gap), room.centre() - mover.centre()}) {
    if (direction == Vec3{}) continue;
    const std::optional<Vec3> way = wayAlongTo(Side::kBehind, mover, room, normalized(direction), gap, up);
    if (!way) continue;
    const Vec3 nearer = slideBack(mover, room, *way, gap);
    if (!best || length(nearer) < length(*best)) best = nearer;
  }
  return best;
}

}  // namespace jostle
