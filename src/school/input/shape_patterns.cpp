// Slots are spread by low-discrepancy sequences, since random ones would leave clumps and holes.
#include "school/input/shape_patterns.h"

#include "base/check.h"
#include "base/random.h"
#include "school/input/shape_lanes.h"

namespace jostle::school {
namespace {

/// In a ball or a vortex each fish has this many cubes of the spacing, which is denser than the plain school.
constexpr double kShapeRoom = 1.45;
/// A mesh grows if it would leave each fish less than this share of that room.
constexpr double kLeastMeshRoom = 0.75;
/// Whatever the spacing, a fish needs a box of this length, with this much water beside its body.
constexpr double kSlotLength = 2.1;
constexpr double kSlotMargin = 0.6;
/// Fish stray this many lengths from their slots, so even the thinnest mesh has some room.
constexpr double kMeshFringe = 0.3;
/// Slots are stored to about seven digits, so a mesh may reach only this many lengths from its origin.
constexpr double kFarthestMesh = 100000;

// These proportions of a vortex are in its outer radius, half way up.
constexpr double kVortexHalfHeight = 1.7;
constexpr double kVortexHollow = 0.62;
constexpr double kVortexFlare = 0.2;  // how much wider it is at the top, and narrower at the bottom
constexpr double kVortexSway = 0.22;
/// A vortex of a few fish still has this radius in lengths, or it would have no hollow.
constexpr double kLeastVortexRadius = 2.2;

constexpr double kBallTilt = 0.24;
constexpr double kBallSway = 0.17;  // in its radius
constexpr double kBallStretch = 0.05;
constexpr double kVortexTilt = 0.07;

/// The tightest bend is the first of these in a ball, where it leaves a hole down the middle, and the second
/// in a mesh, where it only rounds the corners. In a large shape it is a share of the radius.
constexpr double kLeastCircleBend = 0.9;
constexpr double kLeastMeshBend = 1.55;
constexpr double kLeastBendShare = 0.06;
/// Each slot is moved round its circle at random by up to this many lengths, so that no rows show.
constexpr double kSlotScatter = 1.5;

constexpr int kCircleEdges = 128;
/// The steps of Roberts's additive sequence in three dimensions.
constexpr Vec3 kSequenceStep{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};

/// Gives points that cover the unit cube evenly, however many are taken.
class EvenPoints {
 public:
  explicit EvenPoints(Random& random) : point_{random.uniform(), random.uniform(), random.uniform()} {}
  Vec3 next() {
    point_ += kSequenceStep;
    return point_ -= Vec3{std::floor(point_.x), std::floor(point_.y), std::floor(point_.z)};
  }

 private:
  Vec3 point_;
};

Lane unitCircle() {
  Lane circle{{}, 2 * kPi, 1};
  for (int k = 0; k <= kCircleEdges; ++k) {
    const double angle = 2 * kPi * (k % kCircleEdges) / kCircleEdges;
    circle.points.push_back(
        {static_cast<float>(portable::cos(angle)), static_cast<float>(-portable::sin(angle))});
  }
  return circle;
}

/// Returns the volume that the school needs, if each fish has `share` of its usual room.
double volumeOfSchool(const Config& config, double share) {
  const double variation = config.settings.size_variation;
  const double side = config.width + kSlotMargin;
  const double least = kSlotLength * side * side * (1 + variation * variation);
  const double usual = kShapeRoom * config.spacing * config.spacing * config.spacing;
  return std::max(config.count, 1U) * std::max(share * usual, least);
}

/// Fills the part of an upright cylinder for which `contains(radius, y)` holds with circles about its axis.
template <class Contains>
void fillWithCircles(const Config& config, double radius, double half_height, const Contains& contains,
                     Pattern& pattern) {
  Random random = config.randomFor(SchoolChance::kSlots);
  EvenPoints points(random);
  while (pattern.slots.size() < config.count) {
    const Vec3 point = points.next();
    const double r = radius * std::sqrt(point.x);
    const double y = half_height * (2 * point.y - 1);
    const double lap = point.z + random.uniform(-1, 1) * kSlotScatter / (2 * kPi * (r + 1));
    if (contains(r, y))
      pattern.slots.push_back({{0, y, 0}, Pattern::kCircle, static_cast<float>(r), shareOfLap(lap)});
  }
  const Vec3 corner{radius, half_height * (1 + pattern.stretch / 2), radius};
  pattern.bounds = {-corner, corner};
  pattern.least_bend = std::max(kLeastCircleBend, kLeastBendShare * radius);
}

void fillBall(const Config& config, Pattern& pattern) {
  const double radius = portable::pow(volumeOfSchool(config, 1) / (4 * kPi / 3), 1.0 / 3);
  pattern.tilt = kBallTilt;
  pattern.stretch = kBallStretch;
  pattern.sway = kBallSway * radius;
  const auto contains = [&](double r, double y) { return r * r + y * y <= radius * radius; };
  fillWithCircles(config, radius, radius, contains, pattern);
}

void fillVortex(const Config& config, Pattern& pattern) {
  const double unit_volume = kPi * (1 - kVortexHollow * kVortexHollow) * 2 * kVortexHalfHeight;
  const double radius =
      std::max(kLeastVortexRadius, portable::pow(volumeOfSchool(config, 1) / unit_volume, 1.0 / 3));
  const double half_height = kVortexHalfHeight * radius;
  pattern.tilt = kVortexTilt;
  pattern.sway = kVortexSway * radius;
  const auto contains = [&](double r, double y) {
    const double outer = radius * (1 + kVortexFlare * y / half_height);
    return r <= outer && r >= kVortexHollow * outer;
  };
  fillWithCircles(config, radius * (1 + kVortexFlare), half_height, contains, pattern);
  pattern.bounds.high.y += kVortexTilt * radius;
  pattern.bounds.low.y -= kVortexTilt * radius;
}

/// Makes a mesh that is too small for the school larger, about its middle.
void growToHold(const Config& config, Voxels& voxels) {
  const double needed = volumeOfSchool(config, kLeastMeshRoom);
  const Vec3 middle = voxels.centreOf(voxels.size() / 2);
  const auto cells = static_cast<double>(std::ranges::count(voxels.solid, 1));
  const double area = voxels.surfaceArea();
  double& cell = voxels.cell;
  while (cell * cell * (cells * cell + area * kMeshFringe) < needed) cell *= 1.01;
  voxels.origin += middle - voxels.centreOf(voxels.size() / 2);
}

/// Every lane stands for a band of one width and height, so slots are spaced evenly along them all.
void fillMesh(const Config& config, const Voxels& voxels, Pattern& pattern) {
  std::vector<LayerLane> lanes = traceLanes(voxels);
  double total = 0;
  for (const LayerLane& one : lanes) total += one.lane.length;
  Random random = config.randomFor(SchoolChance::kSlots);
  EvenPoints points(random);
  const double stride = total / std::max(config.count, 1U);
  const Vec3 play{voxels.cell, std::max(voxels.cell, 2 * kMeshFringe), voxels.cell};
  double along = stride / 2;
  for (auto& [lane, middle] : lanes) {
    // No fish could follow a very short lane, so it swims a circle in the same place.
    const bool is_short = lane.length < 2 * kPi;
    const std::size_t before = pattern.slots.size();
    const double start = random.uniform();
    for (; along < lane.length && pattern.slots.size() < config.count; along += stride) {
      const Vec3 offset = middle + diagonal(play) * (points.next() - Vec3{0.5, 0.5, 0.5});
      const double lap = start + along / lane.length;
      pattern.slots.push_back({offset,
                               is_short ? Pattern::kCircle : static_cast<std::uint32_t>(pattern.lanes.size()),
                               static_cast<float>(lane.length / (2 * kPi)), shareOfLap(lap)});
    }
    along -= lane.length;
    for (const auto [x, z] : lane.points) pattern.bounds.include(middle + Vec3{x, 0, z});
    if (!is_short && pattern.slots.size() > before) pattern.lanes.push_back(std::move(lane));
  }
  JOSTLE_ASSERT(pattern.slots.size() == config.count);
  pattern.bounds = grown(pattern.bounds, play.y / 2);
  pattern.least_bend = std::max(kLeastMeshBend, kLeastBendShare * pattern.radius());
  for (std::size_t k = pattern.slots.size(); k > 1; --k)
    std::swap(pattern.slots[k - 1], pattern.slots[random.bits() % k]);
}

}  // namespace

Pattern makePattern(const Config& config, const SchoolShape& shape, const std::string& name) {
  Pattern pattern;
  pattern.lanes.push_back(unitCircle());
  if (shape.kind == ShapeKind::kBall) fillBall(config, pattern);
  if (shape.kind == ShapeKind::kVortex) fillVortex(config, pattern);
  if (shape.kind != ShapeKind::kMesh || !shape.mesh) return pattern;

  Voxels voxels = voxelise(*shape.mesh, config.space.inward() * toAffine(shape.matrix).linear, name);
  const double reach = largest(max(abs(voxels.origin), abs(voxels.centreOf(voxels.size()))));
  if (reach > kFarthestMesh)
    refuse(name, " reaches ", reach, " fish lengths from its origin, but the limit is ", kFarthestMesh);
  growToHold(config, voxels);
  fillMesh(config, voxels, pattern);
  return pattern;
}

}  // namespace jostle::school
