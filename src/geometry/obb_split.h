// The split of a large run of triangles into eight parts, each with its box.
#pragma once

#include "geometry/obb_fit.h"
#include "geometry/once.h"

namespace jostle {

/// The work is kept here in small chunks. Any number of threads may share it, and any of them may be paused
/// or abandoned between two chunks without holding up the others.
class ObbSplit {
 public:
  /// `target` may be the same run as `source`.
  ObbSplit(std::span<const Vec3> points, std::span<const Corners> source, std::span<Corners> target);

  /// Returns once the parts lie one after another in the target. What follows may be asked only then.
  void finish();

  [[nodiscard]] std::uint32_t countOf(int part) const { return counts_[part]; }
  [[nodiscard]] Obb boxOf(int part) const;
  /// Returns a box round the boxes of the parts.
  [[nodiscard]] Obb wholeBox() const;

 private:
  /// A triangle's coordinate along a cut, and then its place in the run, which parts even equal triangles.
  using Key = std::pair<double, std::uint32_t>;

  /// A node of a k-d tree.
  struct Cut {
    int axis = 0;
    Key key;
    /// What lies below the key and what does not: another cut's index, or the complement of a part's.
    std::array<int, 2> next{};
  };

  struct Chunk {
    Once measured;
    Once dealt;
    std::vector<std::uint8_t> parts;  // for each triangle
    std::vector<Corners> copy;        // only if the source is to be overwritten
    std::vector<Aabb> extents;
    std::array<std::uint32_t, kWidth> counts{};
    std::array<std::uint32_t, kWidth> starts{};
  };

  void chooseCuts();
  [[nodiscard]] int partOf(Vec3 point, std::uint32_t index) const;
  [[nodiscard]] std::span<const Corners> sourceOf(const Chunk& chunk) const;
  void forEachChunk(Once Chunk::*step, void (ObbSplit::*job)(Chunk&));
  void measure(Chunk& chunk);
  void deal(Chunk& chunk);

  std::span<const Vec3> points_;
  std::span<const Corners> source_;
  std::span<Corners> target_;
  Vec3 origin_;
  std::array<Cut, kWidth - 1> cuts_;
  std::array<Mat3, kWidth> axes_;
  Mat3 whole_axes_;
  std::vector<Chunk> chunks_;
  Once counted_;
  std::array<std::uint32_t, kWidth> counts_{};
  std::array<Aabb, kWidth> extents_;  // along each part's axes, from the origin
};

}  // namespace jostle
