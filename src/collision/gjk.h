// The distance between two convex hulls, by the method of Gilbert, Johnson and Keerthi (GJK).
#pragma once

#include "collision/hull_tree.h"

namespace jostle {

struct PlacedHull {
  const Hull& hull;
  const Affine& matrix;

  [[nodiscard]] Vec3 point(std::uint32_t index) const { return matrix * hull.mesh().points[index]; }
  /// Returns how far the hull reaches along a direction. The answer is never too low.
  [[nodiscard]] double highest(Vec3 direction) const {
    const Hull::Support support = hull.support(transposedTimes(matrix.linear, direction));
    return support.height + support.slack + dot(matrix.translation, direction);
  }
};

/// Up to four pairs of points, one from each hull. Their weighted sums are the hulls' closest points.
struct Simplex {
  std::array<std::array<std::uint32_t, 4>, 2> points{};
  std::array<double, 4> weights{};
  std::size_t count = 0;
};

/// A plane that the second hull is behind, and how far the first is in front of it.
struct Separation {
  /// It is never more than the true distance, so rounding errs on the safe side.
  double distance = -kInfinity;
  Vec3 normal;
  double plane = kInfinity;
};

/// Returns a separation that is within 2% of the widest, or else is wider than `enough`. Its distance is not
/// positive if the hulls meet. The search starts from `simplex`, or if that is empty from the normal `hint`,
/// and it leaves the closest points there.
Separation separateHulls(const PlacedHull& a, const PlacedHull& b, Vec3 hint, double enough,
                         Simplex& simplex);

}  // namespace jostle
