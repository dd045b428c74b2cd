// Top-down: split the triangles' centres at the middle of their longest extent until a node has eight
// children. The top of a large tree is split first, then its branches are finished on all cores.
#include <algorithm>

#include "base/aabb.h"
#include "base/thread_pool.h"
#include "geometry/box_fit.h"
#include "geometry/tree.h"

namespace jostle {
namespace {

/// Branches of up to this many triangles are one job for one thread.
constexpr std::uint32_t kJobTriangles = 8192;

struct Item {
  std::array<float, 3> centre;
  std::uint32_t triangle;
};

struct Run {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// A child whose box is still to be fitted.
struct Slot {
  std::uint32_t node;
  int lane;
  Run run;
};

struct Branch {
  std::vector<Node> nodes;
  std::vector<Slot> slots;
};

class Builder {
 public:
  Builder(std::span<const Vec3> points, std::span<const Corners> triangles)
      : source_(triangles), items_(triangles.size()) {
    tree_.points = points;
    tree_.triangles.resize(triangles.size());
  }

  Tree build() {
    const auto total = static_cast<std::uint32_t>(source_.size());
    ThreadPool pool(total > kJobTriangles ? 0 : 1);
    pool.forEach((total + kJobTriangles - 1) / kJobTriangles, [&](std::size_t job) {
      const auto first = static_cast<std::uint32_t>(job * kJobTriangles);
      findCentres({first, std::min(kJobTriangles, total - first)});
    });

    Branch top{{Node{}}, {{0, 0, {0, total}}}};
    top.nodes[0].count = 1;
    const std::vector<Slot> jobs = splitTop(top, pool);
    std::vector<Branch> branches(jobs.size());
    pool.forEach(jobs.size(), [&](std::size_t job) { branches[job] = finish(jobs[job].run); });
    fitAll(top, pool);

    std::size_t nodes = top.nodes.size();
    for (const Branch& branch : branches) nodes += branch.nodes.size();
    tree_.nodes = std::move(top.nodes);
    tree_.nodes.reserve(nodes);
    for (std::size_t job = 0; job < jobs.size(); ++job) graft(jobs[job], branches[job]);
    return std::move(tree_);
  }

 private:
  void findCentres(Run run) {
    const Vec3 origin = tree_.points[source_[0][0]];
    for (std::uint32_t k = run.first; k < run.first + run.count; ++k) {
      Aabb box;
      for (const std::uint32_t corner : source_[k]) box.include(tree_.points[corner] - origin);
      const Vec3 c = box.centre();
      items_[k] = {{static_cast<float>(c.x), static_cast<float>(c.y), static_cast<float>(c.z)}, k};
    }
  }

  /// Returns how many items go to the first half.
  std::uint32_t split(Run run) {
    const std::span items(&items_[run.first], run.count);
    std::array<float, 3> low = items[0].centre;
    std::array<float, 3> high = low;
    for (const Item& item : items) {
      for (int k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], item.centre[k]);
        high[k] = std::max(high[k], item.centre[k]);
      }
    }
    const int axis = largestAxis({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
    std::uint32_t left = 0;
    if (run.count > kWidth * kWidth) {
      const float middle = (low[axis] + high[axis]) / 2;
      for (Item& item : items) {  // a partition with no branch to mispredict
        const bool before = item.centre[axis] < middle;
        std::swap(item, items[left]);
        left += static_cast<std::uint32_t>(before);
      }
      if (std::min(left, run.count - left) > run.count / 32) return left;
    }
    // Small runs are cut into full leaves, and lopsided ones in half to bound the depth.
    left = (run.count + kWidth - 1) / kWidth / 2 * kWidth;
    std::nth_element(items.begin(), items.begin() + left, items.end(),
                     [axis](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
    return left;
  }

  /// Splits the largest run until there are eight. Runs that fill one node of leaves are left whole.
  std::vector<Run> divide(Run whole) {
    const std::uint32_t small = whole.count > kWidth * kWidth ? kWidth * kWidth : kWidth;
    std::vector<Run> runs{whole};
    runs.reserve(kWidth);
    while (runs.size() < kWidth) {
      Run& run = *std::max_element(runs.begin(), runs.end(), [](Run a, Run b) { return a.count < b.count; });
      if (run.count <= small) break;
      const std::uint32_t left = split(run);
      const Run right{run.first + left, run.count - left};
      run.count = left;
      runs.push_back(right);
    }
    return runs;
  }

  static Child addNode(Branch& branch, const std::vector<Run>& runs) {
    const auto index = static_cast<std::uint32_t>(branch.nodes.size());
    Node& node = branch.nodes.emplace_back();
    for (const Run run : runs) branch.slots.push_back({index, node.count++, run});
    return Child::node(index);
  }

  /// Level by level, down to the slots that are small enough to be jobs.
  std::vector<Slot> splitTop(Branch& top, ThreadPool& pool) {
    std::vector<Slot> jobs;
    for (std::size_t done = 0; done < top.slots.size();) {
      std::vector<Slot> level;
      for (; done < top.slots.size(); ++done) {
        (top.slots[done].run.count > kJobTriangles ? level : jobs).push_back(top.slots[done]);
      }
      std::vector<std::vector<Run>> runs(level.size());
      pool.forEach(level.size(), [&](std::size_t k) { runs[k] = divide(level[k].run); });
      for (std::size_t k = 0; k < level.size(); ++k) {
        const Child child = addNode(top, runs[k]);
        top.nodes[level[k].node].child[level[k].lane] = child;
      }
    }
    return jobs;
  }

  Branch finish(Run whole) {
    Branch branch;
    if (whole.count > kWidth) addNode(branch, divide(whole));
    for (std::size_t k = 0; k < branch.slots.size(); ++k) {
      const Slot slot = branch.slots[k];
      const Child child = slot.run.count > kWidth ? addNode(branch, divide(slot.run))
                                                  : Child::leaf(slot.run.first, slot.run.count);
      branch.nodes[slot.node].child[slot.lane] = child;
    }
    for (std::uint32_t k = whole.first; k < whole.first + whole.count; ++k) {
      Corners& corners = tree_.triangles[k] = source_[items_[k].triangle];
      const Triangle t = tree_.triangle(k);
      const int opposite = largestAxis({lengthSq(edge(t, 1)), lengthSq(edge(t, 2)), lengthSq(edge(t, 0))});
      corners = {corners[opposite], corners[(opposite + 1) % 3], corners[(opposite + 2) % 3]};
    }
    ThreadPool this_thread(1);
    fitAll(branch, this_thread);
    return branch;
  }

  void fitAll(Branch& branch, ThreadPool& pool) const {
    std::vector<OrientedBox> boxes(branch.slots.size());
    pool.forEach(boxes.size(), [&](std::size_t k) {
      boxes[k] = fitBox(tree_, branch.slots[k].run.first, branch.slots[k].run.count);
    });
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      Node& node = branch.nodes[branch.slots[k].node];
      const int lane = branch.slots[k].lane;
      if (lane == 0) node.origin = boxes[k].centre;
      const Vec3 centre = boxes[k].centre - node.origin;
      node.reach = std::max(node.reach, static_cast<float>(length(centre)));
      setLane(node.centre, lane, centre);
      setLane(node.half, lane, boxes[k].half);
      for (int axis = 0; axis < 3; ++axis) setLane(node.axis[axis], lane, boxes[k].axes.column[axis]);
    }
  }

  void graft(const Slot& slot, const Branch& branch) {
    const auto base = static_cast<std::uint32_t>(tree_.nodes.size());
    tree_.nodes[slot.node].child[slot.lane] =
        branch.nodes.empty() ? Child::leaf(slot.run.first, slot.run.count) : Child::node(base);
    for (Node node : branch.nodes) {
      for (Child& child : std::span(node.child).first(node.count)) {
        if (!child.isLeaf()) child = Child::node(child.index() + base);
      }
      tree_.nodes.push_back(node);
    }
  }

  std::span<const Corners> source_;
  std::vector<Item> items_;
  Tree tree_;
};

}  // namespace

Tree buildTree(std::span<const Vec3> points, std::span<const Corners> triangles) {
  return Builder(points, triangles).build();
}

}  // namespace jostle
