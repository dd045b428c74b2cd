#include "core/stroke.h"

namespace jostle::maya {

std::optional<Vec3> pointOnPlane(const Ray& ray, Vec3 point, Vec3 normal) {
  const double toward = dot(normalized(ray.direction), normal);
  const double distance = dot(point - ray.origin, normal) / toward;
  if (std::abs(toward) < kEdgeOn / 2 || !(distance > 0)) return std::nullopt;
  return ray.origin + normalized(ray.direction) * distance;
}

}  // namespace jostle::maya
