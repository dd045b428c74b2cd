// The keyed shapes of a school, in school space.
//
// A shape is a pattern of slots, one for each fish. Every slot goes round a closed, level lane, so fish that
// keep to their slots fill the shape evenly and never stop swimming.
#pragma once

#include <memory>
#include <vector>

#include "base/aabb.h"
#include "jostle/direction.h"

namespace jostle::school {

/// A closed, level line that runs anticlockwise as seen from above.
struct Lane {
  /// X and Z of points that are evenly spaced along it. The last repeats the first.
  std::vector<std::array<float, 2>> points;
  double length = 0;
  double bend = 0;  ///< The radius of its tightest turn.

  /// Returns the point at a number of laps from its start.
  [[nodiscard]] Vec3 at(double laps) const {
    const std::size_t edges = points.size() - 1;
    // Truncating is quicker than rounding down, and does the same once the number is positive.
    const double positive = laps + kMostLaps;
    const double place =
        (positive - static_cast<double>(static_cast<int>(positive))) * static_cast<double>(edges);
    const auto edge = static_cast<int>(place);
    const auto [x0, z0] = points[edge];
    const auto [x1, z1] = points[edge + 1];
    return lerp({x0, 0, z0}, {x1, 0, z1}, place - edge);
  }

  /// A number of laps may be this far from zero.
  static constexpr double kMostLaps = 4;
};

/// Returns what is left of a number of laps without the whole ones.
inline float shareOfLap(double laps) { return static_cast<float>(laps - std::floor(laps)); }

struct Slot {
  Vec3 offset;             ///< From the shape's origin to that of the lane.
  std::uint32_t lane = 0;  ///< An index into Pattern::lanes.
  float radius = 0;        ///< The scale of the lane, if that is Pattern::kCircle.
  float lap = 0;           ///< The share of a lap at which the slot starts.
};

struct Pattern {
  /// The first lane of every pattern is a circle of radius 1.
  static constexpr std::uint32_t kCircle = 0;

  std::vector<Lane> lanes;
  std::vector<Slot> slots;
  Aabb bounds;  ///< It holds the slots all round their lanes.
  /// Fish slow down to follow a bend of this radius. They swing wide in a tighter one, and slow no further.
  double least_bend = 1;

  // A ball or a vortex never stands still as a mesh does. These say how far it strays from its form.
  double tilt = 0;     ///< How far its lanes lean, in radians.
  double stretch = 0;  ///< The share by which it grows longer one way and shorter another.
  double sway = 0;     ///< How far its axis bends to the side, in lengths.

  /// Returns half of its greatest width, as seen from above.
  [[nodiscard]] double radius() const { return std::max(bounds.extent().x, bounds.extent().z) / 2; }
};

struct ShapeKey {
  double time = 0;
  SchoolShape given;                       ///< It tells whether a later edit can keep the pattern.
  std::shared_ptr<const Pattern> pattern;  ///< It is null for the plain school.
};

struct Shapes {
  /// The times ascend, and each key changes the shape.
  std::vector<ShapeKey> keys;

  /// Returns how many keys have come by `time`.
  [[nodiscard]] std::size_t keysBy(double time) const {
    const auto has_come = [&](const ShapeKey& key) { return key.time <= time; };
    return static_cast<std::size_t>(std::partition_point(keys.begin(), keys.end(), has_come) - keys.begin());
  }
  /// Returns the pattern that holds once this many keys have come, or null for the plain school.
  [[nodiscard]] const Pattern* patternAfter(std::size_t count) const {
    return count == 0 ? nullptr : keys[count - 1].pattern.get();
  }
};

}  // namespace jostle::school
