// A bounding volume hierarchy finds the triangles over a place. Its shape is fixed, and its boxes are
// refitted for each span of time when that is first needed. Heights are found as in a depth buffer,
// so folds, closed meshes and either winding need no care: the highest triangle wins.
#include "school/state/surface_mesh.h"

#include <bit>

#include "base/aabb.h"
#include "base/safepoint.h"
#include "base/select.h"
#include "school/state/clamp.h"

namespace jostle::school {
namespace {

/// A leaf holds about this many triangles. A large mesh has up to the second number, to keep its trees small.
constexpr std::size_t kFewestInLeaf = 4;
constexpr std::size_t kMostInLeaf = 64;
constexpr std::size_t kUsualLeaves = 16384;
/// A walk goes down three levels at a time, to this many nodes that lie side by side in memory. It then never
/// has more than the second number waiting.
constexpr std::size_t kWalkWidth = 8;
constexpr std::size_t kMostWaiting = 96;
/// Sorting looks at this many triangles between safepoints.
constexpr std::size_t kTrianglesPerSafepoint = 4096;
/// This many trees cover the longest leap and the bands round it.
constexpr std::size_t kTreeBuckets = 32;
constexpr std::size_t kTreeWays = 3;
/// A triangle reaches this share of its size beyond its edges, which closes the cracks that rounding leaves.
constexpr double kSeamShare = 1e-5;
/// This covers the rounding of a coordinate to a float, as a share of it.
constexpr double kFloatShare = 3e-7;

struct SortedTriangle {
  Corners corners;
  float x;
  float z;
};

/// A triangle seen from above. Two of its barycentric coordinates are linear functions of x and z.
class TrianglePlane {
 public:
  explicit TrianglePlane(const std::array<Vec3, 3>& triangle)
      : corner_(triangle[0]), to_b_(triangle[1] - triangle[0]), to_c_(triangle[2] - triangle[0]) {
    const double area = to_b_.x * to_c_.z - to_b_.z * to_c_.x;
    edge_on_ = !(std::abs(area) > std::numeric_limits<double>::min());
    per_area_ = edge_on_ ? 0 : 1 / area;
  }

  /// Returns its height over the level point (x, z), or minus infinity if it is not over that.
  [[nodiscard]] double heightOver(double x, double z) const {
    const double of_b = ((x - corner_.x) * to_c_.z - (z - corner_.z) * to_c_.x) * per_area_;
    const double of_c = ((z - corner_.z) * to_b_.x - (x - corner_.x) * to_b_.z) * per_area_;
    const double height = corner_.y + of_b * to_b_.y + of_c * to_c_.y;
    return !edge_on_ && std::min(std::min(of_b, of_c), 1 - of_b - of_c) >= -kSeamShare ? height : -kInfinity;
  }

 private:
  Vec3 corner_;
  Vec3 to_b_;
  Vec3 to_c_;
  bool edge_on_;
  double per_area_;
};

/// Returns the level bounds of a triangle, with its seams.
Aabb seamedBounds(const std::array<Vec3, 3>& triangle) {
  const auto& [a, b, c] = triangle;
  const Aabb box{min(a, min(b, c)), max(a, max(b, c))};
  return grown(box, kSeamShare * (box.extent().x + box.extent().z));
}

std::int64_t spanNumber(double time) { return static_cast<std::int64_t>(std::floor(time / kSpanSeconds)); }

}  // namespace

SurfaceMesh::SurfaceMesh(WaterSurface surface, const Affine& inward)
    : surface_(std::move(surface)),
      inward_(inward),
      triangles_(surface_.mesh.data().triangles),
      trees_(kTreeBuckets, kTreeWays) {
  const std::vector<double>& times = surface_.times;
  first_span_ = spanNumber(times.front()) - 1;
  last_span_ = spanNumber(times.back()) + 1;
  const std::size_t count = triangles_.size();
  leaves_ = std::bit_floor(
      std::max({std::size_t{1}, std::min(count / kFewestInLeaf, kUsualLeaves), count / kMostInLeaf}));

  // Split the triangles at their median, level by level. Two keys place them, in case one is all in a heap.
  const KeyPair first = keysAt(times.front());
  const KeyPair middle = keysAt(times[times.size() / 2]);
  std::vector<SortedTriangle> sorted;
  sorted.reserve(count);
  for (const Corners& corners : triangles_) {
    if (sorted.size() % kTrianglesPerSafepoint == 0) safepoint();
    Vec3 sum;
    for (const std::uint32_t corner : corners) sum += pointOf(first, corner) + pointOf(middle, corner);
    sorted.push_back({corners, static_cast<float>(sum.x), static_cast<float>(sum.z)});
  }
  for (std::size_t width = leaves_; width > 1; width /= 2) {
    for (std::size_t leaf = 0; leaf < leaves_; leaf += width) {
      safepoint();
      const std::size_t begin = firstOfLeaf(leaf);
      const std::span part = std::span(sorted).subspan(begin, firstOfLeaf(leaf + width) - begin);
      Aabb bounds;
      for (const SortedTriangle& one : part) bounds.include({one.x, 0, one.z});
      const bool along_x = bounds.extent().x > bounds.extent().z;
      moveLeastToFront(part, firstOfLeaf(leaf + width / 2) - begin,
                       [&](const SortedTriangle& one) { return along_x ? one.x : one.z; });
    }
  }
  for (std::size_t k = 0; k < count; ++k) triangles_[k] = sorted[k].corners;
}

Aabb SurfaceMesh::bounds() const {
  const Aabb box = transformed(surface_.mesh.data().bounds, inward_);
  // The seams also cover the rounding of the offsets to floats.
  return grown(box, 2 * kSeamShare * length(box.extent()));
}

std::int64_t SurfaceMesh::spanAt(double time, std::int64_t margin) const {
  if (surface_.times.size() == 1) return 0;
  return std::clamp(spanNumber(time), first_span_ - margin, last_span_ + margin);
}

SurfaceMesh::KeyPair SurfaceMesh::keysAt(double time) const {
  const std::vector<double>& times = surface_.times;
  const KeyedMeshData& mesh = surface_.mesh.data();
  const auto next =
      static_cast<std::size_t>(std::upper_bound(times.begin(), times.end(), time) - times.begin());
  const std::size_t from = std::max<std::size_t>(next, 1) - 1;
  const std::size_t to = std::min(next, times.size() - 1);
  const double share = from == to ? 0 : (time - times[from]) / (times[to] - times[from]);
  return {&mesh.offsets[from * mesh.points], &mesh.offsets[to * mesh.points], share};
}

inline Vec3 SurfaceMesh::pointOf(const KeyPair& keys, std::uint32_t point) const {
  const Vec3 from{keys.from[point][0], keys.from[point][1], keys.from[point][2]};
  const Vec3 to{keys.to[point][0], keys.to[point][1], keys.to[point][2]};
  return inward_.linear * (from + (to - from) * keys.share);
}

std::size_t SurfaceMesh::firstOfLeaf(std::size_t leaf) const {
  return static_cast<std::size_t>(std::uint64_t{leaf} * triangles_.size() >> std::countr_zero(leaves_));
}

inline std::uint16_t SurfaceMesh::stripsOf(const LevelBox& leaf, const LevelBox& box) {
  const auto between = [](float start, float end, float low, float high) {
    const float scale = 8 / (end - start + std::numeric_limits<float>::min() * 16);
    const auto stripAt = [&](float place) {
      return static_cast<unsigned>(fastClamp((place - start) * scale, 0, 7));
    };
    return (2U << stripAt(high)) - (1U << stripAt(low));
  };
  return static_cast<std::uint16_t>(between(leaf.low_x, leaf.high_x, box.low_x, box.high_x) |
                                    between(leaf.low_z, leaf.high_z, box.low_z, box.high_z) << 8U);
}

SurfaceMesh::SpanTree SurfaceMesh::refit(std::int64_t span) const {
  static constexpr float kFar = std::numeric_limits<float>::max();
  static constexpr LevelBox kNone{kFar, kFar, -kFar, -kFar};
  const auto joined = [](const LevelBox& a, const LevelBox& b) {
    return LevelBox{std::min(a.low_x, b.low_x), std::min(a.low_z, b.low_z), std::max(a.high_x, b.high_x),
                    std::max(a.high_z, b.high_z)};
  };

  // Points move in straight lines, so the span's two ends and the keys between them bound each one.
  std::vector<LevelBox> of_point(surface_.mesh.data().points, kNone);
  const auto include = [&](double time) {
    const KeyPair keys = keysAt(time);
    for (std::uint32_t point = 0; point < of_point.size(); ++point) {
      const Vec3 place = pointOf(keys, point);
      const auto x = static_cast<float>(place.x);
      const auto z = static_cast<float>(place.z);
      of_point[point] = joined(of_point[point], {x, z, x, z});
    }
  };
  const double begin = static_cast<double>(span) * kSpanSeconds;
  const double end = begin + kSpanSeconds;
  const std::vector<double>& times = surface_.times;
  include(begin);
  include(end);
  std::for_each(std::upper_bound(times.begin(), times.end(), begin),
                std::lower_bound(times.begin(), times.end(), end), include);

  SpanTree tree{std::vector<LevelBox>(2 * leaves_), std::vector<std::uint16_t>(triangles_.size())};
  std::vector<LevelBox> boxes;
  for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
    const std::size_t first = firstOfLeaf(leaf);
    boxes.resize(firstOfLeaf(leaf + 1) - first);
    LevelBox all = kNone;
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      const auto& [a, b, c] = triangles_[first + k];
      boxes[k] = joined(of_point[a], joined(of_point[b], of_point[c]));
      all = joined(all, boxes[k]);
    }
    const double furthest = std::max({-all.low_x, -all.low_z, all.high_x, all.high_z});
    const auto pad = static_cast<float>(2 * kSeamShare * (all.high_x - all.low_x + all.high_z - all.low_z) +
                                        kFloatShare * furthest);
    const auto padded = [&](const LevelBox& box) {
      return LevelBox{box.low_x - pad, box.low_z - pad, box.high_x + pad, box.high_z + pad};
    };
    all = tree.nodes[leaves_ + leaf] = padded(all);
    for (std::size_t k = 0; k < boxes.size(); ++k) tree.strips[first + k] = stripsOf(all, padded(boxes[k]));
  }
  for (std::size_t node = leaves_ - 1; node > 0; --node)
    tree.nodes[node] = joined(tree.nodes[2 * node], tree.nodes[2 * node + 1]);
  return tree;
}

template <class Visit>
void SurfaceMesh::forEachTriangle(Vec3 corner, double side, double time, const Visit& visit) const {
  const std::int64_t span = spanAt(time);
  // All threads want the same tree, so each takes a share in it and lets go of the lock.
  const auto tree = trees_.read(
      {span, 0, 0}, [&] { return std::make_shared<const SpanTree>(refit(span)); },
      [](const std::shared_ptr<const SpanTree>& kept) { return kept; });
  const KeyPair keys = keysAt(time);
  const Vec3 low = Vec3{corner.x, 0, corner.z} - inward_.translation;
  const LevelBox square{static_cast<float>(low.x), static_cast<float>(low.z),
                        static_cast<float>(low.x + side), static_cast<float>(low.z + side)};
  const auto meets = [&](std::size_t node) {
    const LevelBox& box = tree->nodes[node];
    const auto within = [](float low_end, float high_end) { return low_end <= high_end ? 1U : 0U; };
    return within(box.low_x, square.high_x) & within(box.low_z, square.high_z) &
           within(square.low_x, box.high_x) & within(square.low_z, box.high_z);
  };
  const auto visitLeaf = [&](std::size_t node) {
    const unsigned wanted = stripsOf(tree->nodes[node], square);
    for (std::size_t k = firstOfLeaf(node - leaves_), last = firstOfLeaf(node - leaves_ + 1); k < last; ++k) {
      const unsigned shared = tree->strips[k] & wanted;
      if ((shared & 0xffU) == 0 || (shared >> 8U) == 0) continue;
      const auto& [a, b, c] = triangles_[k];
      visit(std::array{pointOf(keys, a) - low, pointOf(keys, b) - low, pointOf(keys, c) - low});
    }
  };

  // Each child is written down, and counted only if it meets the square, which needs no branch.
  std::array<std::size_t, kMostWaiting> waiting;
  std::size_t count = meets(1);
  waiting[0] = 1;
  while (count > 0) {
    const std::size_t node = waiting[--count];
    if (node >= leaves_) {
      visitLeaf(node);
      continue;
    }
    const std::size_t width = std::min(kWalkWidth, leaves_ >> (std::bit_width(node) - 1));
    for (std::size_t child = node * width; child < (node + 1) * width; ++child) {
      waiting[count] = child;
      count += meets(child);
    }
  }
}

double SurfaceMesh::topAt(Vec3 point, double time) const {
  double top = -kInfinity;
  forEachTriangle(point, 0, time, [&](const std::array<Vec3, 3>& triangle) {
    const double height = TrianglePlane(triangle).heightOver(0, 0);
    if (height <= top) return;
    // Rounding could put a point within the edges of a sliver that is nowhere near it.
    const Aabb box = seamedBounds(triangle);
    if (std::max({box.low.x, box.low.z, -box.high.x, -box.high.z}) <= 0) top = height;
  });
  return top;
}

void SurfaceMesh::sample(const HeightSamples& samples, double time) const {
  std::fill(samples.heights.begin(), samples.heights.end(), -kInfinity);
  const double last = samples.side - 1;
  const double per_step = 1 / samples.step;
  // These round up and down to a sample, without leaving the square.
  const auto firstFrom = [&](double low) {
    return samples.side - static_cast<int>(samples.side - std::clamp(low * per_step, 0.0, last + 1));
  };
  const auto endAfter = [&](double high) {
    return static_cast<int>(std::clamp(high * per_step, -1.0, last) + 1);
  };
  forEachTriangle(samples.corner, last * samples.step, time, [&](const std::array<Vec3, 3>& triangle) {
    const Aabb box = seamedBounds(triangle);
    const TrianglePlane plane(triangle);
    const int first_column = firstFrom(box.low.x);
    const int end_column = endAfter(box.high.x);
    for (int row = firstFrom(box.low.z), end_row = endAfter(box.high.z); row < end_row; ++row) {
      for (int column = first_column; column < end_column; ++column) {
        double& top = samples.heights[row * samples.side + column];
        top = std::max(top, plane.heightOver(column * samples.step, row * samples.step));
      }
    }
  });
}

}  // namespace jostle::school
