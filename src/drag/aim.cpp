#include "drag/aim.h"

namespace jostle {
namespace {

struct SurfacePoint {
  Vec3 point;
  Vec3 normal;
};

/// Rounds the two coordinates that run along the surface, and finds the surface again at that place. A point
/// of the grid that has no surface near it is no use, and the point stays as it was.
SurfacePoint onGrid(const Selection& selection, const SurfacePoint& hit, double step) {
  const int free = largestAxis(abs(hit.normal));
  Vec3 rounded = hit.point;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != free) at(rounded, axis) = std::round(at(rounded, axis) / step) * step;
  }
  at(rounded, free) -= dot(rounded - hit.point, hit.normal) / at(hit.normal, free);
  Vec3 out;
  at(out, free) = std::copysign(1.0, at(hit.normal, free));
  const Vec3 from = rounded + out * selection.widestGap();
  std::optional<WorldHit> found = selection.castRay({from, -out, step / 2});
  Vec3 way = -out;
  if (!found) found = selection.castRay({from, way = out, step / 2});  // the ground rises on the way there
  if (!found) return hit;
  return {from + way * found->time, dot(found->normal, out) < 0 ? -found->normal : found->normal};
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
