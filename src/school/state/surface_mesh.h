// The artist's water as a height field: the top of a keyed mesh, seen from above in school space.
#pragma once

#include <span>

#include "base/aabb.h"
#include "jostle/math.h"
#include "school/state/keyed_mesh.h"
#include "school/state/lazy_cache.h"

namespace jostle::school {

/// Whatever is cached about a surface holds for a span of time, which is this many seconds long.
inline constexpr double kSpanSeconds = 0.5;

/// Square samples of a height field, row by row along Z. The first is at `corner`.
struct HeightSamples {
  Vec3 corner;
  double step = 1;
  int side = 1;  ///< How many there are along each side.
  std::span<double> heights;
};

class SurfaceMesh {
 public:
  /// `inward` carries the offsets of the mesh's points into school space.
  SurfaceMesh(WaterSurface surface, const Affine& inward);

  [[nodiscard]] const WaterSurface& keys() const { return surface_; }
  /// Returns a box that the mesh never leaves.
  [[nodiscard]] Aabb bounds() const;
  /// Returns the number of the span that holds a time. The mesh stands still before its first key and after
  /// its last, so spans that are over `margin` spans from any motion share a number.
  [[nodiscard]] std::int64_t spanAt(double time, std::int64_t margin = 0) const;

  /// Returns the height of the highest triangle over or under a point, or minus infinity if there is none.
  [[nodiscard]] double topAt(Vec3 point, double time) const;
  /// Does the same for many points at once.
  void sample(const HeightSamples& samples, double time) const;

 private:
  /// Bounds along X and Z, about the mesh's own origin.
  struct LevelBox {
    float low_x, low_z, high_x, high_z;
  };
  /// The boxes that hold for one span.
  struct SpanTree {
    /// A complete binary tree. Node 1 is the root, and node k has the children 2k and 2k + 1.
    std::vector<LevelBox> nodes;
    /// For each triangle, the strips of its leaf that it may lie in: see stripsOf.
    std::vector<std::uint16_t> strips;
  };
  /// The mesh is `share` of the way from one key to another.
  struct KeyPair {
    const std::array<float, 3>* from;
    const std::array<float, 3>* to;
    double share;
  };

  /// Cuts a leaf's box into eight strips along each of X and Z, and returns a bit for each that a box meets.
  static std::uint16_t stripsOf(const LevelBox& leaf, const LevelBox& box);

  [[nodiscard]] KeyPair keysAt(double time) const;
  /// Returns a point in the axes and units of school space, but about the mesh's own origin.
  [[nodiscard]] Vec3 pointOf(const KeyPair& keys, std::uint32_t point) const;
  [[nodiscard]] std::size_t firstOfLeaf(std::size_t leaf) const;
  [[nodiscard]] SpanTree refit(std::int64_t span) const;
  /// Calls `visit` with each triangle that may lie over a square, relative to that square's low corner.
  template <class Visit>
  void forEachTriangle(Vec3 corner, double side, double time, const Visit& visit) const;

  WaterSurface surface_;
  Affine inward_;
  std::int64_t first_span_ = 0;
  std::int64_t last_span_ = 0;
  std::size_t leaves_;              // a power of two
  std::vector<Corners> triangles_;  // leaf by leaf
  LazyCache<std::shared_ptr<const SpanTree>> trees_;
};

}  // namespace jostle::school
