// Guesses which way an artist's fish faces.
#include "jostle/controls.h"
#include "jostle/fish_body.h"
#include "jostle/math.h"

namespace jostle {

Vec3 guessNose(const Mesh& mesh, Vec3 back) {
  checkControl({.name = "back", .kind = ControlKind::kDirection}, back);
  const std::span<const Vec3> points = mesh.points();
  if (points.empty()) throw InputError("mesh has no points");
  Vec3 low = points.front();
  Vec3 high = low;
  for (const Vec3 point : points) {
    low = min(low, point);
    high = max(high, point);
  }

  // A fish is longest from nose to tail, whatever a tall fin does to its height.
  const int upward = largestAxis(abs(back));
  Vec3 extent = high - low;
  at(extent, upward) = -1;
  const int along = largestAxis(extent);
  const int aside = 3 - upward - along;

  // Seen from above it is wider toward its nose, so its points lean that way when weighed by their width.
  double lean = 0;
  for (const Vec3 point : points) {
    const Vec3 offset = point - (low + high) / 2;
    lean += at(offset, along) * at(offset, aside) * at(offset, aside);
  }
  Vec3 nose;
  at(nose, along) = lean >= 0 ? 1 : -1;
  return nose;
}

}  // namespace jostle
