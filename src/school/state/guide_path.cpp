// Finds the place on a guide path that is nearest to a point.
#include "school/state/guide_path.h"

#include "school/state/heading.h"
#include "school/state/spine.h"

namespace jostle::school {
namespace {

/// A pass of the path counts as about as near as the nearest if it is within this many lengths of that.
constexpr double kJoinSlack = 2;

/// The place on one edge of a path that is nearest to a point.
struct PathFoot {
  double along = 0;
  double distance = kInfinity;
};

PathFoot footOnEdge(const GuidePath& path, Vec3 point, double from, double to) {
  const Vec3 start = path.at(from);
  const Vec3 edge = level(path.at(to) - start);
  const Vec3 off = level(point - start);
  const double share = nearestShare(off, edge);
  return {from + (to - from) * share, length(off - edge * share)};
}

}  // namespace

double GuidePath::nearest(Vec3 point) const {
  const double least = jostle::length(level(at(nearestBetween(point, 0, length())) - point));
  // Go along the path until it is near enough, and then on for as long as it comes nearer.
  PathFoot best;
  for (std::size_t k = 1; k < line_.times.size(); ++k) {
    const PathFoot foot = footOnEdge(*this, point, line_.times[k - 1], line_.times[k]);
    if (foot.distance < best.distance) best = foot;
    if (best.distance <= least + kJoinSlack && foot.distance > best.distance) break;
  }
  return best.along;
}

double GuidePath::nearestBetween(Vec3 point, double first, double last) const {
  const std::vector<double>& corners = line_.times;
  double lap = loops() ? std::floor(first / length()) * length() : 0;
  first = std::clamp(first, lap, lap + length());
  last = std::min(last, loops() ? first + length() : length());
  auto corner = std::upper_bound(corners.begin(), corners.end(), first - lap);
  PathFoot best{first, kInfinity};
  for (double from = first; from < last; ++corner) {
    if (corner == corners.end()) {
      lap += length();
      corner = corners.begin() + 1;
    }
    const double to = std::min(lap + *corner, last);
    if (const PathFoot foot = footOnEdge(*this, point, from, to); foot.distance < best.distance) best = foot;
    from = to;
  }
  return best.along;
}

}  // namespace jostle::school
