// Most overlaps show in one pair of triangles that cross deeply. Two kinds do not: pieces on a grid, whose
// faces lie in each other's planes and never cross, and fine or nearly parallel surfaces, whose triangles
// each cross by very little. The first are told by the side that their material is on, the second by whether
// any change as small as the tolerance would part them.
#include "contact/overlap.h"

#include <map>

#include "collision/sphere_cast.h"
#include "contact/depenetration.h"
#include "contact/gap.h"
#include "geometry/inset.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxPatches = 64;

/// A walk over two objects that cross is seldom as long as this, and one over twins would go on to the end.
constexpr std::size_t kPairsBeforeTwinTest = 256;

/// Two triangles may be coplanar if the cosine between their normals is above this.
constexpr double kCoplanar = 0.9999;

/// A piece of surface that both objects have.
struct Patch {
  TrianglePair pair;
  Vec3 point;
};

/// What the pairs of triangles that are within the tolerance show.
struct PairEvidence {
  bool certain = false;  // one pair crosses by more than the tolerance, or the two are twins
  bool crossed = false;
  std::vector<Patch> patches;

  [[nodiscard]] bool isEmpty() const { return !crossed && patches.empty(); }
};

/// Returns true if the two have equal meshes, and no point of one is as far as `distance` from its fellow.
/// This looks at no triangle.
bool coincide(const MeshInstance& a, const MeshInstance& b, double distance) {
  const Affine difference{a.matrix.linear - b.matrix.linear, a.matrix.translation - b.matrix.translation};
  const Aabb shifts = transformed(a.mesh->bounds, difference);
  return length(max(abs(shifts.low), abs(shifts.high))) < distance && a.mesh->equals(*b.mesh);
}

/// Returns the middle of what two triangles share, if they are coplanar and share more than an edge.
std::optional<Vec3> sharedPoint(const Triangle& a, const Triangle& b, double tolerance) {
  const Vec3 normal = normalized(areaNormal(b));
  if (std::abs(dot(normal, normalized(areaNormal(a)))) < kCoplanar) return {};
  // Clip `a` to `b` less a border.
  std::vector<Vec3> polygon(a.begin(), a.end());
  for (int k = 0; k < 3; ++k) clipPolygon(polygon, b[k], normalized(cross(normal, edge(b, k))), tolerance);
  if (polygon.size() < 3) return {};
  Vec3 middle;
  for (const Vec3 corner : polygon) {
    if (std::abs(dot(corner - b[0], normal)) > tolerance / 3) return {};
    middle += corner / static_cast<double>(polygon.size());
  }
  return middle;
}

PairEvidence examinePairs(const MeshInstance& a, const MeshInstance& b, double tolerance) {
  PairEvidence evidence;
  std::array<std::size_t, 2> counts{};  // of patches that face opposite ways, and the same way
  std::size_t pairs = 0;                // since the first evidence
  double limit = 1;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(a, b, {mine, theirs});
    const double distance = closestPoints(placed.mover, placed.obstacle).distance;
    if (distance > tolerance / 3) return;
    evidence.crossed |= distance <= 0;
    if ((distance <= 0 && penetration(placed.mover, placed.obstacle) > tolerance) ||
        (!evidence.isEmpty() && ++pairs == kPairsBeforeTwinTest && areTwins(a, b, tolerance))) {
      evidence.certain = true;
      limit = -1;
      return;
    }
    std::size_t& count = counts[dot(a.normal(mine), b.normal(theirs)) > 0 ? 1 : 0];
    if (count == kMaxPatches) return;
    if (const auto point = sharedPoint(placed.mover, placed.obstacle, tolerance)) {
      evidence.patches.push_back({{mine, theirs}, *point + placed.origin});
      ++count;
    }
  };
  forEachCandidatePair({{a}, b, tolerance / 3}, limit, std::ref(test));
  return evidence;
}

/// Returns true if more of the object lies behind this point of its surface, as it does in a solid but not in
/// a sheet.
bool isBacked(const MeshInstance& instance, Vec3 point, Vec3 normal, double tolerance) {
  const Triangle ray{Vec3{}, normal * -instance.size(), normal * -instance.size()};
  double limit = 1;
  const auto test = [&](const Triangle& triangle, std::uint32_t) {
    if (closestPoints(ray, triangle).distance < tolerance / 4) limit = -1;
  };
  castSphere(instance, {point - normal * (2 * tolerance), ray[1], tolerance / 4}, limit, std::ref(test));
  return limit < 0;
}

/// Returns true if a shift of no more than the tolerance parts the two.
bool canShiftClear(const MeshInstance& a, const MeshInstance& b, Vec3 up, double tolerance) {
  return depenetrate(a, b, tolerance / 4, up, 1.25 * tolerance).has_value();
}

/// Returns true if moving the faces of one of the two inward by the tolerance parts them.
bool fitsExactly(const MeshInstance& a, const MeshInstance& b, double tolerance) {
  const bool a_is_simpler = a.mesh->tree().size() <= b.mesh->tree().size();
  const MeshInstance& simpler = a_is_simpler ? a : b;
  for (const double depth : {tolerance, -tolerance}) {  // the second is for meshes that are inside out
    const Mesh thinner = inset(*simpler.mesh, simpler.matrix.linear, depth);
    if (!isNear({&thinner.data(), {{}, simpler.matrix.translation}}, a_is_simpler ? b : a, tolerance / 100))
      return true;
  }
  return false;
}

/// Returns true if the two have their material on the same side of a patch.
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

/// Finds the objects that are equal meshes under one matrix, as those of a clump of fresh copies are.
class CopyFinder {
 public:
  explicit CopyFinder(const World& world) : world_(world) {}

  /// Returns the first object that was asked about which is just like this one, or else this one.
  ObjectId originalOf(ObjectId id) {
    const MeshInstance instance = world_.instance(id);
    const Vec3 place = instance.matrix.translation;
    std::vector<ObjectId>& here = originals_at_[{place.x, place.y, place.z}];
    for (const ObjectId original : here) {
      const MeshInstance other = world_.instance(original);
      if (other.matrix == instance.matrix && other.mesh->equals(*instance.mesh)) return original;
    }
    return here.emplace_back(id);
  }

 private:
  const World& world_;
  std::map<std::array<double, 3>, std::vector<ObjectId>> originals_at_;
};

}  // namespace

std::vector<ObjectId> withoutCopies(const World& world, std::span<const ObjectId> ids) {
  CopyFinder copies(world);
  std::vector<ObjectId> distinct;
  for (const ObjectId id : ids) {
    if (copies.originalOf(id) == id) distinct.push_back(id);
  }
  return distinct;
}

bool areTwins(const MeshInstance& a, const MeshInstance& b, double gap, std::size_t most_samples) {
  const auto liesOn = [&](const MeshInstance& one, const MeshInstance& other) {
    const std::size_t count = one.mesh->tree().size();
    const std::size_t samples = std::min(count, most_samples);
    for (std::size_t k = 0; k < samples; ++k) {
      safepoint();
      const Triangle t = one.triangle(static_cast<std::uint32_t>(k * count / samples));
      if (!isNear(t[k % 3], other, gap) || !isNear((t[0] + t[1] + t[2]) / 3, other, gap)) return false;
    }
    return true;
  };
  return coincide(a, b, gap) || (liesOn(a, b) && liesOn(b, a));
}

bool overlap(const World& world, const MeshInstance& a, const MeshInstance& b, double allowed) {
  JOSTLE_ASSERT(!a.mesh->loaded().triangles.empty() && !b.mesh->loaded().triangles.empty());
  const MeshInstance& small = a.size() <= b.size() ? a : b;
  const MeshInstance& large = a.size() <= b.size() ? b : a;
  const double tolerance = std::max(kOverlapGaps * gapOf(world, small), allowed);
  if (coincide(small, large, tolerance / 3)) return true;
  const PairEvidence evidence = examinePairs(small, large, tolerance);
  if (evidence.certain) return true;
  if (evidence.isEmpty()) return false;
  if (areTwins(small, large, tolerance) || shareSpace(small, large, evidence.patches, world.up(), tolerance))
    return true;
  return evidence.crossed && !canShiftClear(small, large, world.up(), tolerance) &&
         !fitsExactly(small, large, tolerance);
}

std::vector<ObjectId> overlappedBy(const World& world, std::span<const ObjectId> group) {
  std::vector<ObjectId> found;
  for (const ObjectId id : group) {
    if (!world.hasTriangles(id)) continue;
    const MeshInstance instance = world.instance(id);
    CopyFinder copies(world);
    const auto first = std::ssize(found);
    for (const ObjectId other : world.objectsIn(grown(instance.bounds(), gapOf(world, instance)))) {
      if (std::find(group.begin(), group.end(), other) != group.end()) continue;
      const ObjectId original = copies.originalOf(other);
      if (original == other ? overlap(world, instance, world.instance(other))
                            : std::binary_search(found.begin() + first, found.end(), original))
        found.push_back(other);
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace jostle
