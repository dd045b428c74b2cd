#pragma once

#include <map>
#include <optional>

#include "collision/mid_phase.h"

namespace jostle {

/// A mesh, and the matrix that it would have had at the grab.
struct Shape {
  Mesh mesh;
  Affine grabbed;
};

/// How a part is collided with one obstacle, where that is not simply as it looks.
struct Allowance {
  std::optional<Shape> shape;
  /// The part is collided as if moved by this.
  Vec3 offset;
  /// The most that `offset` may be. It eases between this and nothing, so that it leaves no gap on the
  /// far side of the obstacle.
  Vec3 full;
  bool started_in = false;
  int eases_left = 0;
  /// The part's gap when `offset` was found. A smaller one would let it in deeper as it shrinks.
  double gap = 0;
};

/// One object of a selection.
struct Part {
  ObjectId id;
  Shape shape;
  double grab_size;
  double gap;
  std::map<ObjectId, Allowance> allowances{};
  SupportPlanes planes{};
  /// Copies moved a gap inward and outward, made when first needed.
  std::array<std::optional<Shape>, 2> insets{};
  /// Ascending: its twins, and those of the parts that were duplicated along with it and lie against it.
  std::vector<ObjectId> twins{};
  /// The parts of one such cluster share this number.
  std::size_t cluster = 0;

  [[nodiscard]] bool hasTwin(ObjectId other) const {
    return std::binary_search(twins.begin(), twins.end(), other);
  }
};

}  // namespace jostle
