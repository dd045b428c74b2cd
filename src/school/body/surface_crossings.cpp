// A crossing is a root of the fish's height above the waves. A bound on the second derivative of that height
// isolates the roots by bisection, and false position (the Illinois method) refines each. The
// artist's mesh has creases and steps that no such bound covers, so there the pieces are also kept short.
#include "school/body/surface_crossings.h"

#include "school/body/spray.h"

namespace jostle::school {
namespace {

/// Two crossings within this share of a tick are a graze, which makes no splash.
constexpr double kBriefestCrossing = 1.0 / 4096;
/// On a mesh, a crease is not looked for in a piece that is shorter than this share of a tick.
constexpr double kBriefestCrease = 1.0 / 64;
/// A root is good enough when the fish is within this many lengths of the surface.
constexpr double kRootHeight = 1e-11;
/// False position crawls at a step in the surface, so after this many tries bisection takes over.
constexpr int kFalsePositionSteps = 12;
constexpr int kMaxRootSteps = 52;
/// On a mesh, no piece of a segment is more than this many lengths long, or at its edge the second.
constexpr double kLongestMeshPiece = 1.5;
constexpr double kLongestEdgePiece = 1.0 / 16;
/// A mesh is taken to change its slope by up to this at a crease, and its rate of rise by this many lengths a
/// second at a key.
constexpr double kMeshCrease = 1;

/// Returns where `height` changes sign between `low` and `high`, given its values at those ends.
template <class Height>
double refineRoot(const Height& height, double low, double high, double at_low, double at_high) {
  int last_moved = 0;
  for (int step = 0; step < kMaxRootSteps && std::abs(at_low) > kRootHeight; ++step) {
    const double middle =
        low + (high - low) * (step < kFalsePositionSteps ? at_low / (at_low - at_high) : 0.5);
    const double here = height(middle);
    if (std::abs(here) <= kRootHeight) return middle;
    const int moved = (here > 0) == (at_low > 0) ? -1 : 1;
    (moved < 0 ? low : high) = middle;
    (moved < 0 ? at_low : at_high) = here;
    if (moved == last_moved && step < kFalsePositionSteps) (moved < 0 ? at_high : at_low) /= 2;
    last_moved = moved;
  }
  return low;
}

/// Returns the bounds of the control points of the first segment.
Aabb firstSegmentBounds(Trajectory trajectory, double tick) {
  const Vec3 first = trajectory[0].position;
  const Vec3 control = first + trajectory[0].velocity() * (tick / 2);
  const Vec3 last = trajectory[1].position;
  return {min(first, min(control, last)), max(first, max(control, last))};
}

/// Notes where a fish will drip. It leaves the water at `take_off`, which like `landing` is in ticks from
/// now.
void followFlight(const Config& config, Trajectory trajectory, double take_off, double landing,
                  SurfaceCrossing& exit) {
  const double air_ticks = std::min(landing, static_cast<double>(trajectory.size() - 1)) - take_off;
  if (air_ticks <= 0) return;
  traceDripPath(config, exit, air_ticks * config.tick, [&](double seconds) {
    const double ticks = take_off + seconds / config.tick;
    const std::size_t index = std::min(static_cast<std::size_t>(ticks), trajectory.size() - 2);
    return Segment(trajectory, index, config.tick).position(ticks - static_cast<double>(index));
  });
}

}  // namespace

void findCrossings(const Config& config, const Tick& tick, Fish& fish, std::vector<SurfaceCrossing>& found) {
  const Trajectory trajectory = tick.trajectoryOf(fish);
  const double start = config.timeOf(tick.index);
  const Aabb box = firstSegmentBounds(trajectory, config.tick);
  const WaterBand bounds = config.water.boundsOver(box, start);
  if (box.low.y > bounds.high || box.high.y < bounds.low) return;

  const Segment segment(trajectory, 0, config.tick);
  const double end = config.timeOf(tick.index + 1);
  const auto height = [&](double share) {
    // A segment's last point is the next one's first, to the bit, so no crossing falls between the two.
    const Vec3 point = share == 1 ? trajectory[1].position : segment.position(share);
    return point.y - config.water.heightAt(point, share == 1 ? end : start + share * config.tick);
  };
  const double fastest = std::max(trajectory[0].speed, trajectory[1].speed);
  const double tick_sq = config.tick * config.tick;
  const double bend = 2 * std::abs(segment.square.y) +
                      tick_sq * config.water.mostBend(fastest, 2 * length(level(segment.square)) / tick_sq);
  const bool on_mesh = config.water.hasSurface();
  const double crease = on_mesh ? kMeshCrease * (std::abs(fastest) + 1) * config.tick : 0;
  const double piece = config.water.hasEdgeOver(box, start) ? kLongestEdgePiece : kLongestMeshPiece;
  const double longest = on_mesh ? std::min(1.0, piece / (std::abs(fastest) * config.tick + 1e-9)) : 1;

  // Walk along the segment, halving each piece until it surely holds one crossing or none.
  double at_low = height(0);
  double low = 0;
  double span = longest;
  while (low < 1) {
    const double high = std::min(low + span, 1.0);
    const double at_high = height(high);
    const bool crosses = (at_low > 0) != (at_high > 0);
    const bool monotonic = std::abs(at_high - at_low) > bend * span * span;
    const double nearest = std::min(std::abs(at_low), std::abs(at_high));
    const bool distant = !crosses && nearest > bend * span * span / 8;
    const bool creased = !crosses && nearest < crease * span / 4 && span > kBriefestCrease;
    if (creased || (!monotonic && !distant && span > kBriefestCrossing)) {
      span /= 2;
      continue;
    }
    if (crosses) {
      const double share = refineRoot(height, low, high, at_low, at_high);
      const double time = std::min(start + share * config.tick, std::nextafter(end, start));
      const Splash splash{time, fish.id, segment.position(share), segment.travel(share) / config.tick,
                          at_low > 0};
      found.push_back({splash, fish.splashes++, fish.size});
      if (!splash.entering) followFlight(config, trajectory, share, fish.landing, found.back());
      found.back().gone = time + sprayLife(config, found.back());
    }
    low = high;
    at_low = at_high;
    span = std::min(2 * span, longest);
  }
}

}  // namespace jostle::school
