// A branch is built from the top down, by splitting the triangles' centres at the middle of their longest
// extent until a node has eight children.
#include "geometry/obb_branch_build.h"

#include "base/select.h"

namespace jostle {
namespace {

struct BuildItem {
  std::array<float, 3> centre;
  std::uint32_t triangle;
};

struct TriangleRun {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

class ObbBranchBuilder {
 public:
  ObbBranchBuilder(std::span<const Vec3> points, std::span<const Corners> source)
      : points_(points), source_(source), items_(source.size()) {
    const Vec3 origin = points[source[0][0]];
    for (std::uint32_t k = 0; k < source.size(); ++k) {
      Aabb box;
      for (const std::uint32_t corner : source[k]) box.include(points[corner] - origin);
      const Vec3 c = box.centre();
      items_[k] = {{static_cast<float>(c.x), static_cast<float>(c.y), static_cast<float>(c.z)}, k};
    }
  }

  std::vector<ObbNode> build(std::span<Corners> target, std::uint32_t first, bool is_whole_mesh) {
    // Find the runs of each node's children, level by level.
    const TriangleRun whole{0, static_cast<std::uint32_t>(source_.size())};
    std::vector<std::vector<TriangleRun>> plan{is_whole_mesh ? std::vector{whole} : divide(whole)};
    for (std::size_t node = 0; node < plan.size(); ++node) {
      for (std::size_t k = 0; k < plan[node].size(); ++k) {
        if (plan[node][k].count > kWidth) plan.push_back(divide(plan[node][k]));
      }
    }

    const std::vector<Corners> sorted = sortedTriangles();
    std::vector<ObbNode> nodes(plan.size());
    std::size_t next = 1;
    for (std::size_t node = 0; node < plan.size(); ++node) {
      for (const TriangleRun run : plan[node]) {
        addChild(nodes[node],
                 run.count > kWidth ? Child(nodes[next++]) : Child::leaf(first + run.first, run.count),
                 fitObb(points_, std::span(sorted).subspan(run.first, run.count)));
      }
    }
    std::copy(sorted.begin(), sorted.end(), target.begin());
    return nodes;
  }

 private:
  /// Partitions a run in two, and returns how many items go to the first half.
  std::uint32_t split(TriangleRun run) {
    const std::span items(&items_[run.first], run.count);
    std::array<float, 3> low = items[0].centre;
    std::array<float, 3> high = low;
    for (const BuildItem& item : items) {
      for (int k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], item.centre[k]);
        high[k] = std::max(high[k], item.centre[k]);
      }
    }
    const int axis = largestAxis({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
    const auto along = [axis](const BuildItem& item) { return item.centre[axis]; };
    if (run.count > kWidth * kWidth) {
      const float middle = (low[axis] + high[axis]) / 2;
      const auto left = static_cast<std::uint32_t>(
          moveToFront(items, [&](const BuildItem& item) { return along(item) < middle; }));
      if (!isLopsided(left, run.count)) return left;
    }
    // Small runs are cut into full leaves, and lopsided ones in half to bound the depth.
    const std::uint32_t left = (run.count + kWidth - 1) / kWidth / 2 * kWidth;
    moveLeastToFront(items, left, along);
    return left;
  }

  /// Splits the largest run until there are eight. Runs that fill one node of leaves are left whole.
  std::vector<TriangleRun> divide(TriangleRun whole) {
    const std::uint32_t small = whole.count > kWidth * kWidth ? kWidth * kWidth : kWidth;
    std::vector<TriangleRun> runs{whole};
    runs.reserve(kWidth);
    while (runs.size() < kWidth) {
      TriangleRun& run = *std::max_element(runs.begin(), runs.end(),
                                           [](TriangleRun a, TriangleRun b) { return a.count < b.count; });
      if (run.count <= small) break;
      const std::uint32_t left = split(run);
      const TriangleRun right{run.first + left, run.count - left};
      run.count = left;
      runs.push_back(right);
    }
    return runs;
  }

  [[nodiscard]] std::vector<Corners> sortedTriangles() const {
    std::vector<Corners> sorted;
    sorted.reserve(items_.size());
    for (const BuildItem& item : items_) {
      const Corners& corners = source_[item.triangle];
      const Triangle t = triangleOf(points_, corners);
      const int opposite = largestAxis({lengthSq(edge(t, 1)), lengthSq(edge(t, 2)), lengthSq(edge(t, 0))});
      sorted.push_back({corners[opposite], corners[(opposite + 1) % 3], corners[(opposite + 2) % 3]});
    }
    return sorted;
  }

  std::span<const Vec3> points_;
  std::span<const Corners> source_;
  std::vector<BuildItem> items_;
};

}  // namespace

std::vector<ObbNode> buildObbBranch(std::span<const Vec3> points, std::span<const Corners> source,
                                    std::span<Corners> target, std::uint32_t first, bool is_whole_mesh) {
  if (source.empty()) return std::vector<ObbNode>(1);
  return ObbBranchBuilder(points, source).build(target, first, is_whole_mesh);
}

}  // namespace jostle
