// The line that an artist draws for a school to swim along: a polyline, parametrised by arc length.
#pragma once

#include "base/assert.h"
#include "school/state/keys.h"

namespace jostle::school {

class GuidePath {
 public:
  GuidePath() = default;
  GuidePath(std::vector<Vec3> points, bool closed) : closed_(closed) {
    if (closed && !points.empty()) points.push_back(points.front());
    for (const Vec3 point : points) {
      const double stride = empty() ? 0 : jostle::length(point - line_.values.back());
      if (!empty() && stride < kShortestEdge) continue;
      line_.times.push_back(empty() ? 0 : length() + stride);
      line_.values.push_back(point);
    }
  }

  [[nodiscard]] bool empty() const { return line_.times.empty(); }
  [[nodiscard]] double length() const {
    JOSTLE_ASSERT(!empty());
    return line_.times.back();
  }
  [[nodiscard]] bool loops() const { return closed_ && length() > 0; }
  /// Returns the point at a distance along the path. Past either end, an open path gives that end.
  [[nodiscard]] Vec3 at(double distance) const {
    return valueAt(line_, loops() ? distance - std::floor(distance / length()) * length() : distance);
  }
  /// Returns the distance along the path at which a school at `point` joins it: the nearest place, seen from
  /// above. If the path passes about as near more than once, it is the first of those passes.
  [[nodiscard]] double nearest(Vec3 point) const;
  /// Returns the distance, from `first` to `last`, at which the path is nearest to `point`, seen from above.
  [[nodiscard]] double nearestBetween(Vec3 point, double first, double last) const;
  friend bool operator==(const GuidePath& a, const GuidePath& b) {
    return a.closed_ == b.closed_ && a.line_.values == b.line_.values;
  }

 private:
  /// A point nearer than this to the one before it is left out.
  static constexpr double kShortestEdge = 1e-9;

  Keys<Vec3> line_;  // each "time" is a distance along the path
  bool closed_ = false;
};

}  // namespace jostle::school
