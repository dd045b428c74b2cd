// Most overlaps show in one pair of triangles that cross deeply. Two kinds do not: pieces on a grid, whose
// faces lie in each other's planes and never cross, and fine or nearly parallel surfaces, whose triangles
// each cross by very little. The first are told by the side that their material is on, the second by whether
// any change as small as the tolerance would part them.
#include "contact/overlap.h"

#include "base/tolerances.h"
#include "collision/sphere_cast.h"
#include "contact/depenetration.h"
#include "geometry/inset.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxPatches = 64;

/// A piece of surface that both bodies have.
struct Patch {
  TrianglePair pair;
  Vec3 point;
};

struct Meeting {
  bool deep = false;
  bool crossed = false;
  std::vector<Patch> patches;
};

/// The middle of what two triangles share, if they are coplanar and share more than an edge.
std::optional<Vec3> sharedPoint(const Triangle& a, const Triangle& b, double tolerance) {
  const Vec3 normal = normalized(areaNormal(b));
  if (std::abs(dot(normal, normalized(areaNormal(a)))) < 0.9999) return {};
  // Sutherland and Hodgman's clipping, to `b` less a border.
  std::vector<Vec3> polygon(a.begin(), a.end());
  for (int k = 0; k < 3 && !polygon.empty(); ++k) {
    const Vec3 inward = normalized(cross(normal, edge(b, k)));
    const auto depth = [&](Vec3 point) { return dot(point - b[k], inward) - tolerance; };
    std::vector<Vec3> kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Vec3 from = polygon[i];
      const Vec3 to = polygon[(i + 1) % polygon.size()];
      if (depth(from) > 0) kept.push_back(from);
      if ((depth(from) > 0) != (depth(to) > 0))
        kept.push_back(lerp(from, to, depth(from) / (depth(from) - depth(to))));
    }
    polygon = std::move(kept);
  }
  if (polygon.size() < 3) return {};
  Vec3 middle;
  for (const Vec3 corner : polygon) {
    if (std::abs(dot(corner - b[0], normal)) > tolerance / 3) return {};
    middle += corner / static_cast<double>(polygon.size());
  }
  return middle;
}

Meeting meet(const MeshInstance& a, const MeshInstance& b, double tolerance) {
  Meeting meeting;
  std::array<std::size_t, 2> counts{};  // of patches that face opposite ways, and the same way
  double limit = 1;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(a, b, {mine, theirs});
    const double distance = closestPoints(placed.mover, placed.obstacle).distance;
    if (distance > tolerance / 3) return;
    meeting.crossed |= distance <= 0;
    if (distance <= 0 && penetration(placed.mover, placed.obstacle) > tolerance) {
      meeting.deep = true;
      limit = -1;
      return;
    }
    std::size_t& count = counts[dot(a.normal(mine), b.normal(theirs)) > 0 ? 1 : 0];
    if (count == kMaxPatches) return;
    if (const auto point = sharedPoint(placed.mover, placed.obstacle, tolerance)) {
      meeting.patches.push_back({{mine, theirs}, *point + placed.origin});
      ++count;
    }
  };
  forEachCandidatePair({{a}, b, tolerance / 3}, limit, std::ref(test));
  return meeting;
}

/// True if more of the body lies behind this point of its surface, as it does in a solid but not in a sheet.
bool isBacked(const MeshInstance& body, Vec3 point, Vec3 normal, double tolerance) {
  const Triangle ray{Vec3{}, normal * -body.size(), normal * -body.size()};
  double limit = 1;
  const auto test = [&](const Triangle& triangle, std::uint32_t) {
    if (closestPoints(ray, triangle).distance < tolerance / 4) limit = -1;
  };
  castSphere(body, {point - normal * (2 * tolerance), ray[1], tolerance / 4}, limit, std::ref(test));
  return limit < 0;
}

bool canShiftClear(const MeshInstance& a, const MeshInstance& b, Vec3 up, double tolerance) {
  return depenetrate(a, b, tolerance / 4, up, 1.25 * tolerance).has_value();
}

bool fitsExactly(const MeshInstance& a, const MeshInstance& b, double tolerance) {
  const bool a_is_simpler = a.mesh->tree().triangles.size() <= b.mesh->tree().triangles.size();
  const MeshInstance& simpler = a_is_simpler ? a : b;
  const MeshData& data = simpler.mesh->loaded();
  const Mesh mesh(data.points, data.triangles);
  for (const double depth : {tolerance, -tolerance}) {  // the second is for meshes that are inside out
    const Mesh thinner = inset(mesh, simpler.matrix.linear, depth);
    if (!isNear({&thinner.data(), {{}, simpler.matrix.translation}}, a_is_simpler ? b : a, tolerance / 100))
      return true;
  }
  return false;
}

bool shareSpace(const MeshInstance& a, const MeshInstance& b, std::span<const Patch> patches, Vec3 up,
                double tolerance) {
  bool nested = false;
  bool on_its_floor = false;
  for (const auto& [pair, point] : patches) {
    const Vec3 normal = a.normal(pair.mover);
    const bool a_is_solid = isBacked(a, point, normal, tolerance);
    const bool b_is_solid = isBacked(b, point, b.normal(pair.obstacle), tolerance);
    const bool same_way = dot(normal, b.normal(pair.obstacle)) > 0;
    // Two sheets in one plane flicker. Back to back they may be the open undersides of things that rest.
    if (same_way && !a_is_solid && !b_is_solid) return true;
    if (!same_way || !a_is_solid || !b_is_solid) continue;
    nested = true;
    on_its_floor |= dot(normal, up) < -0.5;
  }
  // A room made from a box keeps its outward normals, and what stands in it is not buried.
  return nested && !(on_its_floor && canShiftClear(a, b, up, tolerance));
}

}  // namespace

double gapOf(const World& world, const MeshInstance& body) {
  const double distance = largest(max(abs(body.centre()), abs(body.matrix.translation)));
  return std::max(
      {kGapPerSize * body.size(), std::max(kGapPerDistance, 3 * world.rounding()) * distance, 1e-20});
}

bool overlap(const World& world, const MeshInstance& a, const MeshInstance& b) {
  const MeshInstance& small = a.size() <= b.size() ? a : b;
  const MeshInstance& large = a.size() <= b.size() ? b : a;
  const double tolerance = gapOf(world, small);
  const Meeting meeting = meet(small, large, tolerance);
  if (meeting.deep) return true;
  if (!meeting.crossed && meeting.patches.empty()) return false;
  if (areTwins(small, large, tolerance) || shareSpace(small, large, meeting.patches, world.up(), tolerance))
    return true;
  return meeting.crossed && !canShiftClear(small, large, world.up(), tolerance) &&
         !fitsExactly(small, large, tolerance);
}

}  // namespace jostle
