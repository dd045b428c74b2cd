#include "depth.h"

#include "base/random.h"

namespace jostle::soak {
namespace {

/// Faces this near count as meeting, in the room's units. It is some times the rounding of the furthest room,
/// and a five-hundredth of the smallest gap.
constexpr double kHair = 2e-9;

/// The shifts that have a dot product with `axis` from `low` to `high`.
struct Slab {
  Vec3 axis;
  double low;
  double high;

  [[nodiscard]] double depthOf(Vec3 shift) const {
    return std::min(dot(axis, shift) - low, high - dot(axis, shift));
  }
};

inline Slab slabOf(const Face& a, const Face& b, Vec3 axis) {
  const Vec3 mine{dot(axis, a[0]), dot(axis, a[1]), dot(axis, a[2])};
  const Vec3 theirs{dot(axis, b[0]), dot(axis, b[1]), dot(axis, b[2])};
  const auto least = [](Vec3 v) { return std::min(v.x, std::min(v.y, v.z)); };
  const auto most = [](Vec3 v) { return std::max(v.x, std::max(v.y, v.z)); };
  return {axis, least(theirs) - most(mine), most(theirs) - least(mine)};
}

Face edgesOf(const Face& f) { return {f[1] - f[0], f[2] - f[1], f[0] - f[2]}; }

/// Visits the slabs whose intersection is the pair's polytope, for as long as `visit` returns true. With
/// `travel`, it adds those that a shift along that vector needs.
template <class Visit>
bool allSlabs(const Face& a, const Face& b, Vec3 travel, const Visit& visit) {
  const auto along = [&](Vec3 u, Vec3 v) {
    const Vec3 axis = cross(u, v);
    return lengthSq(axis) <= 1e-24 * lengthSq(u) * lengthSq(v) || visit(slabOf(a, b, normalized(axis)));
  };
  const Face mine = edgesOf(a);
  const Face theirs = edgesOf(b);
  if (!along(theirs[0], theirs[1]) || !along(mine[0], mine[1])) return false;
  for (int i = 0; i < 3; ++i) {
    if (!along(mine[i], theirs[0]) || !along(mine[i], theirs[1]) || !along(mine[i], theirs[2]) ||
        !along(mine[i], travel) || !along(theirs[i], travel) ||
        // Parallel faces can only be told apart within their plane.
        !along(mine[i], cross(mine[0], mine[1])) || !along(theirs[i], cross(theirs[0], theirs[1])))
      return false;
  }
  return true;
}

/// Walks both trees where `are_near` holds, until `visit` returns true for a pair of leaves.
template <class AreNear, class Visit>
bool anyLeaves(const Body& a, std::size_t i, const Body& b, std::size_t j, const AreNear& are_near,
               const Visit& visit) {
  if (!are_near(i, j)) return false;
  const auto bulk = [](const Body& body, std::size_t node) {
    return body.secondChild(node) == 0 ? -1 : lengthSq(body.box(node).high - body.box(node).low);
  };
  const double mine = bulk(a, i);
  const double theirs = bulk(b, j);
  if (mine < 0 && theirs < 0) return visit(i, j);
  return mine > theirs ? anyLeaves(a, i + 1, b, j, are_near, visit) ||
                             anyLeaves(a, a.secondChild(i), b, j, are_near, visit)
                       : anyLeaves(a, i, b, j + 1, are_near, visit) ||
                             anyLeaves(a, i, b, b.secondChild(j), are_near, visit);
}

/// Visits the leaves whose faces meet at this shift, with their depth, until `visit` returns true.
template <class Visit>
bool anyMeeting(const Body& mover, const Body& obstacle, Vec3 shift, const Visit& visit) {
  const auto are_near = [&](std::size_t i, std::size_t j) {
    return Box{mover.box(i).low + shift, mover.box(i).high + shift}.apartFrom(obstacle.box(j)) <= kHair;
  };
  return anyLeaves(mover, 0, obstacle, 0, are_near, [&](std::size_t i, std::size_t j) {
    double depth = kInfinity;
    const auto holds = [&](const Slab& slab) {
      depth = std::min(depth, slab.depthOf(shift));
      return depth >= -kHair;
    };
    return allSlabs(mover.face(i), obstacle.face(j), {}, holds) && visit(i, j, depth);
  });
}

/// The shifts that have a dot product with `normal` of at most `most`.
struct HalfSpace {
  Vec3 normal;
  double most;
};

/// A convex polyhedron of shifts, as its polygons.
using Cell = std::vector<std::vector<Vec3>>;

Cell cellOf(const Box& box) {
  Cell cell;
  for (int side = 0; side < 6; ++side) {
    std::vector<Vec3>& polygon = cell.emplace_back(4, side < 3 ? box.low : box.high);
    const Vec3 opposite = side < 3 ? box.high : box.low;
    for (const int turn : {1, 2}) {
      const int axis = (side + turn) % 3;
      at(polygon[turn], axis) = at(polygon[turn + 1], axis) = at(opposite, axis);
    }
  }
  return cell;
}

Vec3 middleOf(const Cell& cell) {
  Vec3 sum;
  double count = 0;
  for (const std::vector<Vec3>& polygon : cell) {
    for (const Vec3 corner : polygon) sum += corner;
    count += static_cast<double>(polygon.size());
  }
  return sum / count;
}

bool reachesOutOf(const Cell& cell, const HalfSpace& space) {
  for (const std::vector<Vec3>& polygon : cell) {
    for (const Vec3 corner : polygon) {
      if (dot(space.normal, corner) > space.most) return true;
    }
  }
  return false;
}

/// The part of the cell that lies in the half-space, by Sutherland and Hodgman's clipping.
Cell clipped(const Cell& cell, const HalfSpace& space) {
  Cell result;
  std::vector<Vec3> cap;
  for (const std::vector<Vec3>& polygon : cell) {
    std::vector<Vec3> kept;
    for (std::size_t k = 0; k < polygon.size(); ++k) {
      const Vec3 p = polygon[k];
      const Vec3 q = polygon[(k + 1) % polygon.size()];
      const double p_out = dot(space.normal, p) - space.most;
      const double q_out = dot(space.normal, q) - space.most;
      if (p_out <= 0) kept.push_back(p);
      if ((p_out <= 0) != (q_out <= 0)) kept.push_back(cap.emplace_back(lerp(p, q, p_out / (p_out - q_out))));
    }
    if (kept.size() >= 3) result.push_back(std::move(kept));
  }
  if (cap.size() < 3) return result;
  const Vec3 middle = middleOf({cap});
  const Vec3 u = perpendicular(space.normal);
  const Vec3 v = cross(space.normal, u);
  std::vector<std::pair<double, Vec3>> by_angle;
  by_angle.reserve(cap.size());
  for (const Vec3 p : cap) by_angle.emplace_back(std::atan2(dot(p - middle, v), dot(p - middle, u)), p);
  std::sort(by_angle.begin(), by_angle.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Vec3>& polygon = result.emplace_back();
  for (const auto& [angle, p] : by_angle) {  // each corner came from the two polygons that share its edge
    if (polygon.empty() || length(p - polygon.back()) > 1e-4 * kHair) polygon.push_back(p);
  }
  return result;
}

/// The convex pieces that are left of a cell without the pair's polytope. Those nearest `from` come first.
std::vector<Cell> subtracted(Cell cell, const Face& a, const Face& b, Vec3 from) {
  std::vector<HalfSpace> facets;
  allSlabs(a, b, {}, [&](const Slab& slab) {
    facets.push_back({slab.axis, slab.high + 2 * kHair});
    facets.push_back({-slab.axis, 2 * kHair - slab.low});
    return true;
  });
  std::stable_sort(facets.begin(), facets.end(), [&](const HalfSpace& one, const HalfSpace& other) {
    return one.most - dot(one.normal, from) < other.most - dot(other.normal, from);
  });
  std::vector<Cell> pieces;
  for (const HalfSpace& facet : facets) {
    if (!reachesOutOf(cell, {facet.normal, facet.most + kHair / 2})) continue;
    pieces.push_back(clipped(cell, {-facet.normal, -facet.most}));
    cell = clipped(cell, facet);
  }
  return pieces;
}

std::pair<double, double> timesNear(const Leg& leg, std::size_t node, const Box& other) {
  std::pair<double, double> times{0, 1};
  const auto keepBelowZero = [&](Vec3 at_start, Vec3 at_end) {
    for (int axis = 0; axis < 3; ++axis) {
      const double a = at(at_start, axis);
      const double b = at(at_end, axis);
      if (a > 0) times.first = std::max(times.first, b > 0 ? 2 : a / (a - b));
      if (a <= 0 && b > 0) times.second = std::min(times.second, a / (a - b));
    }
  };
  const Box& from = leg.from->box(node);
  const Box& to = leg.to->box(node);
  keepBelowZero(from.low + leg.from_shift - other.high, to.low + leg.to_shift - other.high);
  keepBelowZero(other.low - from.high - leg.from_shift, other.low - to.high - leg.to_shift);
  return times;
}

/// A face that turns or grows is taken to slide, and the leg is halved until the error of that is too small
/// to change the answer.
bool faceSweepsInto(const Face& from, const Face& to, const Face& obstacle, double margin) {
  const Face middle{lerp(from[0], to[0], 0.5), lerp(from[1], to[1], 0.5), lerp(from[2], to[2], 0.5)};
  const Vec3 travel = (to[0] + to[1] + to[2] - from[0] - from[1] - from[2]) / 3;
  double error = 0;
  for (int k = 0; k < 3; ++k) error = std::max(error, length(to[k] - from[k] - travel) / 2);
  double depth = kInfinity;
  const auto may_be_deep = [&](const Slab& slab) {
    depth = std::min(depth, slab.depthOf({}) + std::abs(dot(slab.axis, travel)) / 2);
    if (depth + error <= margin) return false;
    if (error <= std::abs(margin) / 8) return true;
    // The whole sweep also lies between where the face starts and where it ends.
    const Slab first = slabOf(from, obstacle, slab.axis);
    const Slab last = slabOf(to, obstacle, slab.axis);
    return Slab{slab.axis, std::min(first.low, last.low), std::max(first.high, last.high)}.depthOf({}) >
           margin;
  };
  if (!allSlabs(middle, obstacle, travel, may_be_deep)) return false;
  if (depth - error > margin) return true;
  return error > std::abs(margin) / 8 &&
         (faceSweepsInto(from, middle, obstacle, margin) || faceSweepsInto(middle, to, obstacle, margin));
}

}  // namespace

bool meets(const Body& mover, const Body& obstacle, Vec3 shift) {
  return anyMeeting(mover, obstacle, shift, [](std::size_t, std::size_t, double) { return true; });
}

std::optional<Vec3> exitAlong(const Body& mover, const Body& obstacle, Vec3 direction, double reach) {
  double distance = 0;
  const auto skipPast = [&](std::size_t i, std::size_t j, double) {
    double exit = kInfinity;
    allSlabs(mover.face(i), obstacle.face(j), {}, [&](const Slab& slab) {
      const double rate = dot(slab.axis, direction);
      if (rate != 0) exit = std::min(exit, ((rate > 0 ? slab.high : -slab.low) + 4 * kHair) / std::abs(rate));
      return true;
    });
    distance = exit;
    return true;
  };
  while (distance <= reach) {
    const Vec3 shift = direction * distance;
    if (!anyMeeting(mover, obstacle, shift, skipPast)) return shift;
  }
  return {};
}

WaysOut findWaysOut(const Body& mover, const Body& obstacle, bool is_solid) {
  std::vector<Vec3> normals;
  Vec3 facing;
  anyMeeting(mover, obstacle, {}, [&](std::size_t i, std::size_t j, double) {
    normals.insert(normals.end(), {obstacle.normal(j), mover.normal(i)});
    facing += obstacle.normal(j);
    return false;
  });
  if (normals.empty()) return {};
  // Where the faces disagree, the surface has no back.
  if (length(facing) < 0.3 * static_cast<double>(normals.size()) / 2) facing = {};

  const Vec3 beyond = kUp * (2 * (mover.size() + obstacle.size()));
  WaysOut ways{beyond, beyond};
  const auto offer = [&](Vec3 direction) {
    const bool is_front = dot(direction, facing) >= 0;
    const auto exit = exitAlong(mover, obstacle, direction, length(is_front ? ways.front : ways.shortest));
    if (exit && is_front && !(is_solid && mover.encloses(obstacle.points()[0] - *exit))) ways.front = *exit;
    if (exit && length(*exit) < length(ways.shortest)) ways.shortest = *exit;
  };
  offer(kUp);
  Random random(0);
  for (int k = 0; k < 32 && length(ways.front) > 100 * kHair; ++k) {
    const Vec3 normal = normals[random.below(static_cast<int>(normals.size()))];
    for (const Vec3 direction : {normal, -normal, random.direction()}) {
      if (direction != Vec3{}) offer(direction);
    }
  }
  for (int k = 0; k < 48 && length(ways.front) > 100 * kHair; ++k) {
    const Vec3 best = k % 2 == 0 ? ways.front : ways.shortest;
    offer(normalized(normalized(best) + random.inBall(0.4 * std::pow(0.93, k))));
  }
  return ways;
}

Clearing findClearing(const Body& mover, const Body& obstacle, const Box& region, double radius, int steps) {
  std::vector<Cell> cells{cellOf(region)};
  while (!cells.empty()) {
    Cell cell = std::move(cells.back());
    cells.pop_back();
    if (cell.empty()) continue;
    if (steps-- == 0) return {};
    const Vec3 middle = middleOf(cell);
    if (length(middle) > radius + kHair) {
      cells.push_back(clipped(cell, {normalized(middle), radius}));
      continue;
    }
    Leaves deepest;
    double greatest = -kInfinity;
    anyMeeting(mover, obstacle, middle, [&](std::size_t i, std::size_t j, double depth) {
      if (depth > greatest) deepest = {i, j};
      greatest = std::max(greatest, depth);
      return false;
    });
    if (greatest == -kInfinity) return {middle};
    std::vector<Cell> pieces =
        subtracted(std::move(cell), mover.face(deepest.first), obstacle.face(deepest.second), middle);
    std::move(pieces.rbegin(), pieces.rend(), std::back_inserter(cells));
  }
  return {{}, true};
}

Body Leg::at(double time) const {
  const Affine a = shifted(from->matrix(), from_shift);
  const Affine b = shifted(to->matrix(), to_shift);
  return from->placedAt({a.linear + (b.linear - a.linear) * time, lerp(a.translation, b.translation, time)});
}

std::pair<double, double> timesNear(const Leg& leg, const Body& obstacle) {
  return timesNear(leg, 0, obstacle.box());
}

bool facesSweepInto(const Leg& leg, const Body& obstacle, Leaves leaves, double margin) {
  const auto moved = [](const Face& f, Vec3 by) { return Face{f[0] + by, f[1] + by, f[2] + by}; };
  return faceSweepsInto(moved(leg.from->face(leaves.first), leg.from_shift),
                        moved(leg.to->face(leaves.first), leg.to_shift), obstacle.face(leaves.second),
                        margin);
}

std::optional<Leaves> sweepsInto(const Leg& leg, const Body& obstacle, double margin) {
  const Vec3 reach = Vec3{1, 1, 1} * std::max(0.0, -margin);
  const auto are_near = [&](std::size_t i, std::size_t j) {
    const auto [first, last] = timesNear(leg, i, {obstacle.box(j).low - reach, obstacle.box(j).high + reach});
    return first <= last;
  };
  std::optional<Leaves> found;
  anyLeaves(*leg.from, 0, obstacle, 0, are_near, [&](std::size_t i, std::size_t j) {
    if (facesSweepInto(leg, obstacle, {i, j}, margin)) found = {i, j};
    return found.has_value();
  });
  return found;
}

}  // namespace jostle::soak
