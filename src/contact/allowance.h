// Allowances let a mover start in an obstacle, or bed into one, and still be collided with it.
//
// The mover is collided with that one obstacle as if it had been changed just enough to be clear. It then
// slides, lifts out and goes no deeper. Ignoring the crossing triangles instead would sink or jam it, and
// ignoring the whole obstacle would drop it through.
#pragma once

#include <optional>

#include "base/tolerances.h"
#include "collision/shape_cast.h"

namespace jostle {

/// A mesh that is collided, and the matrix that it had, or would have had, at the grab.
struct CollisionShape {
  Mesh mesh;
  Affine grabbed;
};

/// How one mover is collided with one obstacle, where that is not simply as it looks.
///
/// The kind is chosen when the allowance is made. After that, `ease` moves the offset of any kind to and fro,
/// and `setAside` turns an allowance that the mover has outgrown into a sunk or bedded one with no offset.
class Allowance {
 public:
  enum class Kind {
    kSunk,      ///< It started in the obstacle, and is collided as if shifted out of it.
    kExactFit,  ///< It touches the obstacle all over, and is collided as a copy that is inset by a gap.
    kShrunken,  ///< It is too large for its place, and is collided as a smaller copy.
    kBedded,    ///< It started clear, and the `sink` option lets it in.
    kPassing,   ///< The obstacle is ground cover that is wholly inside it, and is not collided until it is
                ///< out.
  };

  /// `way_out` is the shift that leaves the mover `gap` clear. `obstacle_gap` is the obstacle's own.
  static Allowance sunk(Vec3 way_out, double gap, double obstacle_gap);
  /// The mover rests `gap` from the obstacle, which is nearer than its own gap.
  static Allowance close(Vec3 way_out, double gap);
  static Allowance passing() { return {Kind::kPassing, {}}; }
  static Allowance exactFit(CollisionShape inset) { return {Kind::kExactFit, std::move(inset)}; }
  static Allowance shrunken(CollisionShape smaller) { return {Kind::kShrunken, std::move(smaller)}; }
  static Allowance bedded();

  [[nodiscard]] bool passes() const { return kind_ == Kind::kPassing; }
  /// Returns the shape that is collided instead of the mover's own, if there is one.
  [[nodiscard]] const std::optional<CollisionShape>& shape() const { return shape_; }
  /// Returns the shift with which the mover is collided.
  [[nodiscard]] Vec3 offset() const { return offset_; }
  /// Returns true if the mover is, or was at the start, more than this far in.
  [[nodiscard]] bool isDeeperThan(double depth) const {
    return std::max(length(offset_), length(full_offset_)) > depth;
  }
  /// Returns the way out at the start.
  [[nodiscard]] Vec3 fullOffset() const { return full_offset_; }
  /// Returns the gap for which the offset was found. A smaller one would let a shrinking mover in deeper.
  [[nodiscard]] double leastGap() const { return least_gap_; }
  /// Returns how far beyond its own box the mover may be collided, leaving out `sink`.
  [[nodiscard]] double reach() const { return length(full_offset_) + least_gap_; }
  /// Returns the rest and stop distances against the obstacle, for a mover whose own gap is `gap`.
  [[nodiscard]] Gaps gaps(double gap) const;

  /// The mover and the obstacle as they stand now.
  struct Situation {
    MeshInstance mover;   ///< As it looks.
    MeshInstance shaped;  ///< With this allowance's shape, but without its offset.
    MeshInstance obstacle;
    double gap;   ///< The mover's own.
    Vec3 normal;  ///< Of the contact that holds the mover back.
  };

  /// Keeps the collided copy where it is, while the mover is displaced by a gap or two.
  void holdStill(Vec3 displacement) { offset_ -= displacement; }
  /// Renews the number of times that the offset may be eased.
  void beginEvent();
  /// Slides the offset toward its full length or toward nothing, whichever relieves the contact, so that it
  /// leaves no gap on the far side of the obstacle. `sink` lengthens it along `up`. Returns true if it moved.
  bool ease(const Situation& now, Gaps gaps, Vec3 up, double sink);
  /// Takes back as much of the allowance as it can, if that may relieve the contact. Returns true if it did.
  bool setAside(const Situation& now);

 private:
  Allowance(Kind kind, std::optional<CollisionShape> shape) : kind_(kind), shape_(std::move(shape)) {}
  bool takeFirstExit(const Situation& now);
  void retract(const Situation& now);

  Kind kind_;
  std::optional<CollisionShape> shape_;  // only for kExactFit and kShrunken
  Vec3 offset_;
  Vec3 full_offset_;
  double least_gap_ = 0;
  double most_gap_ = kInfinity;
  double stop_gaps_ = kSunkStopGaps;
  int eases_left_ = 0;
};

/// Returns true if the two touch all over but hardly cross, as a drawer does its cabinet.
bool isExactFit(const MeshInstance& mover, const MeshInstance& obstacle, double gap);

/// Returns the mildest shrinking, in the mover's own space, that clears the obstacle, or nothing if a fifth
/// is not enough. It is for a mover such as a pillar that runs through both the floor and the ceiling of one
/// mesh.
std::optional<Affine> findShrinking(const MeshInstance& mover, const MeshInstance& obstacle, double gap);

}  // namespace jostle
