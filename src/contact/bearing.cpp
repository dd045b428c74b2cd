#include "contact/bearing.h"

#include "contact/depenetration.h"
#include "contact/gap.h"
#include "contact/overlap.h"

namespace jostle {
namespace {

/// Two objects touch within the larger one's gaps, since that may be the one that was moved up to the other.
/// But this many of the smaller one's gaps is the most, or a wide floor would hold up all that is near it.
constexpr double kMostBearingGaps = 20;

/// A contact resists a direction if the cosine between that and its normal is below the negative of this.
constexpr double kLeastResistance = 0.2;

/// Returns a shift that takes the small one clear. Tiles that lie edge to edge part sideways as easily as
/// upward, and neither holds the other up, so level ways come first.
Vec3 wayApart(const MeshInstance& small, const MeshInstance& large, double gap, Vec3 up) {
  if (!isNear(small, large, kStartGaps * gap)) return {};
  for (const Vec3 axis : small.matrix.linear.column) {
    const Vec3 level = normalized(across(axis, up)) * gap;
    for (const Vec3 way : {level, -level}) {
      if (!isNear(shifted(small, way), large, kStartGaps * gap)) return way;
    }
  }
  return depenetrate(small, large, gap, up, kInfinity).value_or(Vec3{});
}

/// Appends the corners of the part of `mover` that meets the face of `obstacle` within `travel`.
void clipToFace(const Triangle& mover, const Triangle& obstacle, Vec3 travel, std::vector<Vec3>& corners) {
  const Vec3 normal = normalized(areaNormal(obstacle));
  const double closing = dot(normal, travel);
  if (std::abs(closing) < kLeastResistance * length(travel)) return;
  std::vector<Vec3> polygon(mover.begin(), mover.end());
  for (int k = 0; k < 3; ++k) clipPolygon(polygon, obstacle[k], cross(travel, edge(obstacle, k)) * closing);
  clipPolygon(polygon, obstacle[0] - travel, normal * closing);
  corners.insert(corners.end(), polygon.begin(), polygon.end());
}

}  // namespace

double Bearing::reachOf(const World& world, const MeshInstance& instance) {
  return kMostBearingGaps * gapOf(world, instance);
}

std::optional<Bearing> Bearing::between(const World& world, const MeshInstance& held,
                                        const MeshInstance& holder) {
  Bearing bearing;
  bearing.holds_small_ = held.size() <= holder.size();
  const MeshInstance& small = bearing.holds_small_ ? held : holder;
  bearing.large_ = bearing.holds_small_ ? holder : held;
  bearing.gap_ = gapOf(world, small);
  bearing.reach_ = std::min(kTouchGaps * gapOf(world, bearing.large_), reachOf(world, small));
  if (!isNear(small, bearing.large_, bearing.reach_) || areTwins(small, bearing.large_, bearing.gap_))
    return {};
  const Vec3 way = wayApart(small, bearing.large_, bearing.gap_, world.up());
  bearing.small_ = shifted(small, way);
  bearing.is_bedded_ = length(way) > kTouchGaps * bearing.gap_;
  return bearing;
}

Bearing Bearing::reversed() const {
  Bearing other = *this;
  other.holds_small_ = !holds_small_;
  return other;
}

std::vector<Vec3> Bearing::footprint(Vec3 direction, std::size_t most) const {
  const Vec3 travel = direction * (holds_small_ ? reach_ : -reach_);
  const Gaps gaps{gap_, kFlushStartGaps * gap_};
  std::vector<Vec3> points;
  double limit = 1;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair pair(small_, large_, {mine, theirs});
    const auto impact = timeOfImpact(pair.mover, {travel, travel, travel}, pair.obstacle,
                                     closestPoints(pair.mover, pair.obstacle), gaps, 1);
    if (!impact || dot(impact->closest.normal, travel) > -kLeastResistance * reach_) return;
    points.push_back(blend(pair.mover, impact->closest.weights));
    clipToFace(pair.mover, pair.obstacle, travel, points);
    if (--most == 0) limit = -1;
  };
  forEachCandidatePair({sliding(small_, travel), large_, gaps.stop}, limit, std::ref(test));
  for (Vec3& point : points) point += small_.centre();
  return points;
}

bool isHeldUp(const World& world, const MeshInstance& instance, std::span<const ObjectId> ignore) {
  double limit = 0;
  world.broadPhase().cast(
      grown(instance.bounds(), Bearing::reachOf(world, instance)), {}, limit, [&](ObjectId id) {
        if (std::binary_search(ignore.begin(), ignore.end(), id) || !world.hasTriangles(id)) return;
        const std::optional<Bearing> bearing = Bearing::between(world, instance, world.instance(id));
        if (bearing && bearing->resists(-world.up())) limit = -1;
      });
  return limit < 0;
}

}  // namespace jostle
