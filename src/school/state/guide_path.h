#pragma once

#include "school/state/keys.h"

namespace jostle::school {

/// A polyline, read by the distance along it.
class GuidePath {
 public:
  GuidePath() = default;
  GuidePath(std::vector<Vec3> points, bool closed) : closed_(closed) {
    if (closed && !points.empty()) points.push_back(points.front());
    for (const Vec3 point : points) {
      const double stride = empty() ? 0 : jostle::length(point - line_.values.back());
      if (!empty() && stride < 1e-9) continue;
      line_.times.push_back(empty() ? 0 : length() + stride);
      line_.values.push_back(point);
    }
  }

  [[nodiscard]] bool empty() const { return line_.times.empty(); }
  [[nodiscard]] double length() const { return line_.times.back(); }
  [[nodiscard]] bool loops() const { return closed_ && length() > 0; }
  [[nodiscard]] Vec3 at(double distance) const {
    return valueAt(line_, loops() ? distance - std::floor(distance / length()) * length() : distance);
  }
  friend bool operator==(const GuidePath& a, const GuidePath& b) {
    return a.closed_ == b.closed_ && a.line_.values == b.line_.values;
  }

 private:
  Keys<Vec3> line_;
  bool closed_ = false;
};

}  // namespace jostle::school
