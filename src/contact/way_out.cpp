// The length of the way out is how deep the mover may go from then on, so a way that is too long breaks the
// promise. Depenetration finds a good one quickly, but can miss a narrow pocket. Branch and bound then looks
// for a shorter one.
//
// The shifts at which two triangles cross form a convex polytope, whose facets are their separating axes. A
// region of shifts is taken at its point nearest to the start. If some pair crosses there, the region is cut
// into one piece beyond each facet of that pair's polytope. The first point that is clear is the shortest
// way.
#include "contact/way_out.h"

#include <map>

#include "base/random.h"
#include "base/safepoint.h"
#include "base/tolerances.h"
#include "contact/depenetration.h"
#include "contact/enclosure.h"
#include "contact/qp.h"

namespace jostle {
namespace {

/// The search gives up after examining this many crossings, which takes about a tenth of a second. A prop may
/// start in hundreds of pieces of ground cover, so those share a smaller number between them.
constexpr std::size_t kMostCrossings = 100000;
constexpr std::size_t kMostCoverCrossings = 20000;

/// A region is cut by the deepest of this many crossings.
constexpr std::size_t kCrossingsPerRegion = 256;
/// Visiting a region at all costs about as much as this many crossings.
constexpr std::size_t kCrossingsPerVisit = 16;

/// One ray costs about as much as this many crossings. It goes this many times as far as the best way so far,
/// since sliding back shortens what it finds, and in strides of at least this share of that.
constexpr std::size_t kCrossingsPerRay = 300;
constexpr double kRayReach = 1.15;
constexpr double kRayStride = 0.01;

/// A surface whose normals agree this well is flat.
constexpr double kFlatSurface = 0.97;
/// A flat surface is a floor if the cosine between its normal and up is above this.
constexpr double kFloorCosine = 0.7;
/// An obstacle that is this many times the mover's size is ground or a wall, and not another prop.
constexpr double kLeastSettingSizes = 3;

/// If the first polytope reaches less than this share of the way out, the meshes are too fine for the search
/// to finish.
constexpr double kLeastBite = 0.4;

/// Returns the half-spaces of shifts in each of which the pair is `gap` apart.
std::vector<HalfSpace> facetsOf(const PlacedPair& pair, double gap) {
  std::vector<HalfSpace> facets;
  const auto offer = [&](Vec3 a, Vec3 b) {
    const Vec3 normal = cross(normalized(a), normalized(b));
    if (length(normal) < 1e-6) return;
    for (const Vec3 axis : {normalized(normal), -normalized(normal)})
      facets.push_back({{axis.x, axis.y, axis.z}, gap - separationAlong(pair.mover, pair.obstacle, axis)});
  };
  offer(edge(pair.mover, 0), edge(pair.mover, 1));
  offer(edge(pair.obstacle, 0), edge(pair.obstacle, 1));
  const Vec3 normal = areaNormal(pair.obstacle);
  const bool are_parallel = length(cross(normalized(normal), normalized(areaNormal(pair.mover)))) < 1e-6;
  for (int i = 0; i < 3; ++i) {
    if (are_parallel) {
      offer(normal, edge(pair.mover, i));
      offer(normal, edge(pair.obstacle, i));
    }
    for (int j = 0; j < 3; ++j) offer(edge(pair.mover, i), edge(pair.obstacle, j));
  }
  return facets;
}

bool isNearer(const HalfSpace& a, const HalfSpace& b) { return a.least < b.least; }

class PocketSearch {
 public:
  PocketSearch(const MeshInstance& mover, const MeshInstance& obstacle, double gap, double reach,
               std::size_t most_crossings)
      : mover_(mover), obstacle_(obstacle), gap_(gap), reach_(reach), most_crossings_(most_crossings) {
    regions_.emplace(0, Region{});
  }

  /// Returns the nearest clear shift that is within reach and `serves`. Call it once.
  std::optional<Vec3> find(const std::function<bool(Vec3)>& serves) {
    std::optional<Vec3> way = next();
    while (way && !serves(*way)) way = next();
    gave_up_ = !regions_.empty();
    // There may be so many regions left that freeing them at once would overrun a drag's budget.
    for (; !regions_.empty(); regions_.erase(regions_.begin())) safepoint();
    return way;
  }

  [[nodiscard]] bool gaveUp() const { return gave_up_; }

 private:
  struct Region {
    Vec3 nearest;
    std::vector<HalfSpace> walls;
  };

  std::optional<Vec3> next() {
    while (examined_ < most_crossings_ && !regions_.empty()) {
      examined_ += kCrossingsPerVisit;
      const Region region = std::move(regions_.extract(regions_.begin()).mapped());
      std::optional<std::vector<HalfSpace>> facets = deepestCrossing(region.nearest);
      if (!facets) return region.nearest;
      if (facets->empty() || (region.walls.empty() && facets->back().least < kLeastBite * reach_)) continue;
      cut(region, *facets);
    }
    return {};
  }

  /// Returns the facets of a pair that crosses at this shift, nearest first and measured from the shift.
  [[nodiscard]] std::optional<std::vector<HalfSpace>> deepestCrossing(Vec3 shift) {
    const MeshInstance moved = shifted(mover_, shift);
    std::optional<std::vector<HalfSpace>> deepest;
    double greatest = -kInfinity;
    for (const TrianglePair pair : nearPairs(moved, obstacle_, kClearGaps * gap_, kCrossingsPerRegion)) {
      ++examined_;
      std::vector<HalfSpace> facets = facetsOf({moved, obstacle_, pair}, gap_);
      const double depth =
          facets.empty() ? 0 : std::min_element(facets.begin(), facets.end(), isNearer)->least;
      if (depth <= greatest) continue;
      greatest = depth;
      deepest = std::move(facets);
    }
    if (deepest) std::stable_sort(deepest->begin(), deepest->end(), isNearer);
    return deepest;
  }

  void cut(const Region& region, std::span<const HalfSpace> facets) {
    const Step from{region.nearest.x, region.nearest.y, region.nearest.z};
    std::vector<HalfSpace> walls = region.walls;
    for (HalfSpace facet : facets) {
      facet.least += dot(facet.normal, from);
      if (facet.least >= reach_) continue;
      walls.push_back(facet);
      const std::optional<Step> nearest = solveQp({}, walls, kDoneGaps * gap_);
      if (nearest && length(*nearest) < reach_) {
        const Vec3 shift{(*nearest)[0], (*nearest)[1], (*nearest)[2]};
        regions_.emplace(lengthSq(shift), Region{shift, walls});
        walls.back() = {added({}, facet.normal, -1), -facet.least};  // the later pieces leave this one out
      } else {
        walls.pop_back();
      }
    }
  }

  const MeshInstance& mover_;
  const MeshInstance& obstacle_;
  double gap_;
  double reach_;
  std::size_t most_crossings_;
  std::size_t examined_ = 0;
  bool gave_up_ = false;
  std::multimap<double, Region> regions_;  // nearest first, and in the order of their finding where they tie
};

/// Returns the least clear shift near where a ray of shifts first comes clear, if it does so within `reach`.
std::optional<Vec3> wayAlong(const MeshInstance& mover, const MeshInstance& obstacle, double gap,
                             Vec3 direction, double reach) {
  for (double distance = kRayStride * reach; distance < reach;) {
    const MeshInstance moved = shifted(mover, direction * distance);
    const std::vector<TrianglePair> pairs = nearPairs(moved, obstacle, kClearGaps * gap, 1);
    if (pairs.empty()) return slideBack(mover, obstacle, direction * distance, gap);
    const PlacedPair pair(moved, obstacle, pairs[0]);
    distance += std::max(kRayStride * reach, exitDistance(pair.mover, pair.obstacle, direction, gap));
  }
  return {};
}

}  // namespace

std::optional<Vec3> findWayOut(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                               std::size_t cover_count) {
  const bool is_solid = cover_count > 0;
  const std::optional<Vec3> found = depenetrate(mover, obstacle, gap, up, kInfinity, is_solid);
  const std::size_t most_crossings = is_solid ? kMostCoverCrossings / cover_count : kMostCrossings;
  if (most_crossings < kCrossingsPerRegion) return found;
  const Vec3 facing = facingOf(mover, obstacle, gap);
  const bool is_flat = length(facing) > kFlatSurface;
  const bool is_ground = obstacle.size() > kLeastSettingSizes * mover.size();
  const bool is_floor = is_flat && dot(facing, up) > kFloorCosine;
  if (!found || (is_flat && is_ground && std::abs(dot(normalized(*found), facing)) > kFlatSurface))
    return found;

  // The ground is left by its front. Another prop is left by any side, so long as that is really outside it.
  const auto serves = [&](Vec3 way) {
    if (is_solid && encloses(shifted(mover, way), obstacle, up)) return false;
    return !leadsThroughBack(normalized(way), facing) ||
           !(is_floor || is_ground || encloses(obstacle, shifted(mover, way), up));
  };
  PocketSearch search(mover, obstacle, gap, length(*found) - kTinyGaps * gap, most_crossings);
  if (const std::optional<Vec3> way = search.find(serves)) return way;

  // A deep tangle has too many regions. Rays all round then find the pockets that are not very narrow.
  Vec3 best = *found;
  const int rays = search.gaveUp() ? static_cast<int>(most_crossings / kCrossingsPerRay) : 0;
  for (int k = 0; k < rays; ++k) {
    const double rise = 1 - (2 * k + 1.0) / rays;
    const Vec3 side = fromTurn(up * (k * kGoldenAngle)) * perpendicular(up);
    const auto way = wayAlong(mover, obstacle, gap, up * rise + side * std::sqrt(1 - rise * rise),
                              kRayReach * length(best));
    if (way && length(*way) < length(best) - kTinyGaps * gap && serves(*way)) best = *way;
  }
  return best;
}

std::optional<Vec3> findWayOutQuickly(const MeshInstance& mover, const MeshInstance& obstacle, double gap,
                                      Vec3 up) {
  constexpr std::size_t kShares = 8;
  return findWayOut(mover, obstacle, gap, up, kShares);
}

}  // namespace jostle
