// A mesh in a place, as the judge sees it: in the room's space, and sharing no geometry with the engine.
#pragma once

#include <memory>

#include "jostle/math.h"
#include "jostle/mesh.h"

namespace jostle::soak {

/// The interface's definitions, as shares of an object's size. To reach further in than a gap is to overlap.
inline constexpr double kGapShare = 1e-4;
inline constexpr double kTouchShare = 5e-4;

inline constexpr Vec3 kUp{0, 1, 0};

using Face = std::array<Vec3, 3>;

struct Box {
  Vec3 low;
  Vec3 high;

  [[nodiscard]] Vec3 centre() const { return (low + high) / 2; }
  /// The widest space between the two along any axis. It is negative if they overlap.
  [[nodiscard]] double apartFrom(const Box& other) const {
    return largest(max(low - other.high, other.low - high));
  }
};

class Body {
 public:
  Body(const Mesh& mesh, const Affine& matrix);

  /// The same mesh somewhere else.
  [[nodiscard]] Body placedAt(const Affine& matrix) const { return {shape_, matrix}; }

  /// The mesh without its repeated and collapsed faces, which FCL cannot take.
  [[nodiscard]] const Mesh& surface() const { return shape_->surface; }
  [[nodiscard]] const Affine& matrix() const { return matrix_; }
  [[nodiscard]] const std::vector<Vec3>& points() const { return points_; }
  /// The diagonal of its own box.
  [[nodiscard]] double size() const;
  [[nodiscard]] double gap() const { return kGapShare * size(); }
  /// Whether the surface is closed round the point, by its winding number.
  [[nodiscard]] bool encloses(Vec3 point) const;

  /// The faces are the leaves of a tree of axis boxes. Node 0 is the root, and a first child follows its
  /// parent.
  [[nodiscard]] const Box& box(std::size_t node = 0) const { return boxes_[node]; }
  /// Zero for a leaf.
  [[nodiscard]] std::size_t secondChild(std::size_t node) const { return shape_->nodes[node].second_child; }
  [[nodiscard]] Face face(std::size_t leaf) const {
    const Corners& c = shape_->nodes[leaf].corners;
    return {points_[c[0]], points_[c[1]], points_[c[2]]};
  }
  /// The side that the face shows, allowing for a mirrored matrix.
  [[nodiscard]] Vec3 normal(std::size_t leaf) const;

 private:
  struct Node {
    std::size_t second_child = 0;
    Corners corners{};
  };

  struct Shape {
    explicit Shape(const Mesh& mesh);
    void addNodes(std::span<Corners> triangles);

    Mesh surface;
    std::vector<Node> nodes;
    Vec3 extent;
  };

  Body(std::shared_ptr<const Shape> shape, const Affine& matrix);

  std::shared_ptr<const Shape> shape_;
  Affine matrix_;
  std::vector<Vec3> points_;
  std::vector<Box> boxes_;
};

}  // namespace jostle::soak
