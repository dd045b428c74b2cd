// Depenetration: the search for the least shift that makes a mover clear of what it touches or is sunk in.
//
// There is one search. A drag's start, a settling body and the overlap test use it against a single obstacle,
// and separating uses it among all the objects of a scene.
#pragma once

#include <optional>
#include <span>

#include "collision/shape_cast.h"

namespace jostle {

/// A pair of triangles that keeps a mover from being clear.
struct Crossing {
  PlacedPair triangles;
  Vec3 mover_normal;
  Vec3 obstacle_normal;
};

/// Appends up to `most` pairs that keep `mover` from resting `gap` clear of `obstacle`.
void findCrossings(const MeshInstance& mover, const MeshInstance& obstacle, double gap, std::size_t most,
                   std::vector<Crossing>& found);

/// Returns the directions from the centre of a box to its faces, edges and corners, one of each opposite
/// pair.
std::array<Vec3, 13> directionsRound(const Mat3& axes);

/// What the search needs to know of a mover and of what is round it. Offsets are measured from its start.
class DepenetrationSpace {
 public:
  DepenetrationSpace() = default;
  DepenetrationSpace(const DepenetrationSpace&) = delete;
  DepenetrationSpace& operator=(const DepenetrationSpace&) = delete;
  DepenetrationSpace(DepenetrationSpace&&) = delete;
  DepenetrationSpace& operator=(DepenetrationSpace&&) = delete;
  virtual ~DepenetrationSpace() = default;

  /// Returns up to `most` crossings with each obstacle that the mover is in at `offset`. If there are none,
  /// it is clear.
  [[nodiscard]] virtual std::vector<Crossing> crossingsAt(Vec3 offset, std::size_t most) const = 0;
  /// Returns how far along a unit direction the mover is already known to find no place.
  [[nodiscard]] virtual double headStart(Vec3 /*direction*/) const { return 0; }
  /// Sends the runner with this number on toward `target`. Returns the offset that it gets to, or nothing if
  /// its way is barred.
  virtual std::optional<Vec3> advance(std::size_t runner, Vec3 target) = 0;
  /// Returns the least clear offset near a clear one, or nothing if that is no place for the mover.
  virtual std::optional<Vec3> finish(Vec3 offset) = 0;
};

struct DepenetrationSearch {
  double gap = 0;
  Vec3 up;
  Mat3 axes;  ///< The mover's own axes, at any length.
  /// No way out is longer than this.
  double reach = kInfinity;
  /// More directions to try, both ways, after those that the crossings suggest.
  std::span<const Vec3> hints{};
  /// If this is false, no way leads down through a surface that faces up. Otherwise such a way is the last
  /// resort.
  bool may_pass_ground = true;
  /// The search ends when this many ways have come clear, and gives the shortest of them.
  int finishers = 1;
  /// Each stride passes up to this many crossings with each obstacle. More pay where advancing is slow.
  std::size_t crossings_per_stride = 1;
};

/// Returns the least offset at which the mover is clear, preferring the side that the crossed surfaces face.
std::optional<Vec3> depenetrate(DepenetrationSpace& space, const DepenetrationSearch& search);

/// Runs the search against one obstacle, with nothing else in the way, for an offset of at most `reach`. With
/// `is_solid`, no way ends with the obstacle inside the mover.
std::optional<Vec3> depenetrate(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                                double reach, bool is_solid = false);

/// Returns the mean normal of the obstacle's surface where the mover crosses it. It is short if they
/// disagree.
Vec3 facingOf(const MeshInstance& mover, const MeshInstance& obstacle, double gap);

/// Returns true if a unit direction leads out through the back of a surface that has this mean normal.
bool leadsThroughBack(Vec3 direction, Vec3 facing);

/// Returns about how far along a unit direction the mover first comes clear, if that is within `reach`.
std::optional<double> firstExit(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 direction,
                                double gap, double reach);

/// Slides the mover along the obstacle, from an `offset` at which it is clear to the least offset nearby.
Vec3 slideBack(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap);

}  // namespace jostle
