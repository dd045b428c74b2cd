// The water is probed with rays, so a question costs about the same however fine the meshes are.
#include "school/steering/routes/free_water.h"

#include "school/state/heading.h"

namespace jostle::school {
namespace {

/// A vertical probe passes through at most this many surfaces, and goes this far.
constexpr int kMostLayers = 16;
constexpr double kProbeDepth = 1e6;
/// Surfaces that are nearer to each other than this count as one.
constexpr double kLayerGap = 1e-4;
/// A route keeps this far from the ends of a span, where there is room.
constexpr double kSpanComfort = 0.7;
/// A route needs this much room round a body. A line of sight needs half of it, so that a fish which is near
/// a route can see along it.
constexpr double kPassageRoom = 0.1;
/// Within this distance of its ends, a line of sight need only be a line.
constexpr double kSightEnd = 0.5;
/// A point that is up to this far inside a rock or a solid bed stands for the water next to it.
constexpr double kBuriedDepth = 4;
/// The room for a mill is measured along this many spokes. They dip by this much, so that a shoal counts too.
constexpr int kMillRays = 16;
constexpr double kSpokeDip = 0.4;
/// With this gain, a mill whose locator is on a straight wall stands off by 0.8 of its radius.
constexpr double kSpokeGain = 2.5;

}  // namespace

double WaterSpan::comfortable(double height) const {
  const double margin = std::min(kSpanComfort, (high - low) / 2);
  return std::min(std::max(height, low + margin), high - margin);
}

double passageRadius(const Config& config) { return config.bodyRadius() + kPassageRoom; }

bool isEnclosed(const Config& config, Vec3 point) {
  bool odd = false;
  for (int layer = 0; layer < kMostLayers; ++layer, odd = !odd) {
    const auto hit = config.obstacles.castRay(point, {0, 1, 0}, kProbeDepth);
    if (!hit) break;
    point.y += hit->distance + kLayerGap;
  }
  return odd;
}

std::vector<WaterSpan> spansAt(const Config& config, Vec3 point, double surface) {
  const double radius = passageRadius(config);
  point.y = surface;
  WaterSpan span{-kProbeDepth, surface - config.bodyRadius(), isEnclosed(config, point)};
  std::vector<WaterSpan> spans;
  for (int layer = 0; layer < kMostLayers; ++layer) {
    const auto hit = config.obstacles.castRay(point, {0, -1, 0}, kProbeDepth);
    if (!hit) {
      // What has no floor and lies under the back of a surface is the ground, since a terrain is a sheet.
      const auto roof = config.obstacles.castRay(point, {0, 1, 0}, kProbeDepth);
      if (!span.enclosed && !(roof && !roof->is_front)) spans.push_back(span);
      break;
    }
    const double floor = point.y - hit->distance;
    if (floor + radius <= span.high) spans.push_back({floor + radius, span.high, span.enclosed});
    span = {-kProbeDepth, floor - radius, !span.enclosed};
    point.y = floor - kLayerGap;
  }
  return spans;
}

bool isInSight(const Config& config, Vec3 from, Vec3 to) {
  const double distance = length(to - from);
  if (distance == 0) return true;
  const Vec3 way = (to - from) / distance;
  // The ray is the cheaper test, and the ball keeps a fish from making for a crack or a net.
  if (config.obstacles.castRay(from, way, distance)) return false;
  return distance <= 2 * kSightEnd || config.obstacles.isClear(from + way * kSightEnd, to - way * kSightEnd,
                                                               passageRadius(config) - kPassageRoom / 2);
}

Destination destinationAt(const Config& config, Vec3 point, double time, bool enclosed) {
  const double surface = config.water.bandAt(point, time).low;
  const double given = std::min(point.y, surface);
  const double cruise = std::min(given, surface - config.depth);
  Destination best{{point.x, cruise, point.z}, Footing::kLand};
  double least = kInfinity;
  for (const WaterSpan& span : spansAt(config, point, surface)) {
    const double distance = span.distanceTo(given) + (span.enclosed == enclosed ? 0 : kBuriedDepth);
    if (distance >= least) continue;
    least = distance;
    best = {{point.x, span.comfortable(cruise), point.z},
            span.enclosed == enclosed ? Footing::kWater : Footing::kOtherWater};
  }
  return best;
}

Vec3 roomyCentre(const Config& config, Vec3 point, double radius) {
  // Each spoke that a wall cuts short pushes back by what it has lost.
  const Quat step = fromTurn({0, 2 * kPi / kMillRays, 0});
  Vec3 spoke{1, 0, 0};
  Vec3 shift;
  for (int k = 0; k < kMillRays; ++k, spoke = step * spoke) {
    if (const auto hit = config.obstacles.castRay(point, spoke - Vec3{0, kSpokeDip / radius, 0}, radius))
      shift -= spoke * ((radius - hit->distance) * kSpokeGain / kMillRays);
  }
  if (isVertical(shift)) return point;
  // In a channel the centre stops halfway to the far side.
  const auto far_side = config.obstacles.castRay(point, shift, 2);
  return point + shift * (far_side ? far_side->distance / 2 : 1);
}

}  // namespace jostle::school
