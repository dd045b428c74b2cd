// Any axis that parts the hull from the triangle proves that they are clear, so cheap axes are tried first.
#include "school/state/body_sweep.h"

#include "geometry/closest_points.h"

namespace jostle::school {

BodySweep::BodySweep(const Knot& from, const Knot& to, double seconds, double half_spine, double body_radius)
    : radius(body_radius) {
  const std::array centres{from.position, from.position + from.velocity() * (seconds / 2), to.position};
  const std::array noses{from.nose(), (from.nose() + to.nose()) / 2, to.nose()};
  // The nose is interpolated linearly, which shortens it in a turn. The middle points make up for that.
  const std::array stretches{1.0, 2 / lengthSq(noses[1]) - 1, 1.0};
  for (std::size_t k = 0; k < centres.size(); ++k) {
    tail[k] = centres[k] - noses[k] * (half_spine * stretches[k]);
    head[k] = centres[k] + noses[k] * (half_spine * stretches[k]);
  }
}

bool BodySweep::mayTouch(const Triangle& triangle, Vec3 origin) const {
  const Triangle tails = shifted(tail, -origin);
  const Triangle heads = shifted(head, -origin);
  // The axis is of unit length, and points from the triangle to the body.
  const auto parts = [&](Vec3 axis) {
    const double top = highest(triangle, axis);
    return std::min(lowest(tails, axis), lowest(heads, axis)) - top > radius &&
           std::min(dot(tails[2], axis), dot(heads[2], axis)) - top > kEndRoom * radius;
  };
  const Vec3 normal = normalized(areaNormal(triangle));
  if (parts(dot(normal, heads[0] - triangle[0]) < 0 ? -normal : normal)) return false;
  // These two triangles make up about the surface that the spine sweeps.
  return !parts(closestPoints({tails[0], heads[0], heads[2]}, triangle).normal) &&
         !parts(closestPoints({tails[0], tails[2], heads[2]}, triangle).normal);
}

}  // namespace jostle::school
