#include "drag/aim.h"

namespace jostle {
namespace {

struct SurfacePoint {
  Vec3 point;
  Vec3 normal;
};

/// The surface at a point of the grid is felt for this share of the way back to the hit, since such points
/// are often on an edge or in a joint.
constexpr double kProbeInset = 0.2;

/// Rounds the two coordinates that run along the surface to the nearest point of the grid that has a surface
/// near it. If none of the four round the hit has, the hit stays as it is.
SurfacePoint onGrid(const Selection& selection, const SurfacePoint& hit, double step) {
  const int free = largestAxis(abs(hit.normal));
  Vec3 out;
  at(out, free) = std::copysign(1.0, at(hit.normal, free));
  const auto onPlane = [&](Vec3 point, const SurfacePoint& plane) {
    return point - out * (dot(point - plane.point, plane.normal) / dot(out, plane.normal));
  };
  std::array<Vec3, 4> corners;
  for (unsigned k = 0; k < corners.size(); ++k) {
    Vec3 corner = hit.point;
    for (int side = 0; side < 2; ++side) {
      double& value = at(corner, (free + 1 + side) % 3);
      value = (std::floor(value / step) + (k >> side & 1U)) * step;
    }
    corners[k] = onPlane(corner, hit);
  }
  std::stable_sort(corners.begin(), corners.end(),
                   [&](Vec3 a, Vec3 b) { return lengthSq(a - hit.point) < lengthSq(b - hit.point); });

  for (const Vec3 corner : corners) {
    const Vec3 probe = lerp(corner, hit.point, kProbeInset) + out * selection.widestGap();
    for (const Vec3 way : {-out, out}) {  // the ground may rise on the way there
      const std::optional<WorldHit> found = selection.castRay({probe, way, step / 2});
      if (!found || std::abs(dot(found->normal, out)) < kProbeInset) continue;
      const SurfacePoint plane{probe + way * found->time,
                               dot(found->normal, out) < 0 ? -found->normal : found->normal};
      return {onPlane(corner, plane), plane.normal};
    }
  }
  return hit;
}

}  // namespace

std::optional<SeatRequest> takeAim(const Selection& selection, const Aim& aim) {
  const std::optional<WorldHit> hit = selection.castRay({aim.origin, aim.direction});
  if (!hit) return {};
  SurfacePoint spot{aim.origin + aim.direction * hit->time, hit->normal};
  const Vec3 anchor = spot.point + spot.normal * selection.widestGap();
  if (aim.snaps_to_corners) {
    spot.point = nearestCorner(selection.world(), *hit, spot.point);
  } else if (aim.grid > 1e-15 * largest(abs(spot.point))) {
    spot = onGrid(selection, spot, aim.grid);
  }
  const Vec3 up = selection.world().up();
  return SeatRequest{.point = spot.point,
                     .normal = spot.normal,
                     .turn = standingOn(aim.align ? spot.normal : up, up, aim.spin),
                     .anchor = anchor,
                     .open_side = -aim.direction};
}

}  // namespace jostle
