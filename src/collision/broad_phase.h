// The broad phase: a dynamic bounding volume hierarchy (BVH) of axis-aligned boxes, one for each object.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/aabb.h"
#include "base/assert.h"
#include "base/safepoint.h"

namespace jostle {

/// Each object has a slot, by which it is moved and erased. Memory grows with the highest slot, so slots
/// should be dense, while ids may be sparse.
class BroadPhase {
 public:
  struct Entry {
    ObjectId id;
    Aabb box;
  };

  class Builder;

  /// Adds an object, or moves the one that has this slot.
  void put(std::size_t slot, const Entry& entry);
  /// Adds an object whose slot is its id.
  void insert(const Entry& entry) { put(entry.id, entry); }
  /// Removes an object, and does nothing if the slot is empty.
  void erase(std::size_t slot);

  [[nodiscard]] Aabb bounds() const { return root_ == kNone ? Aabb{} : nodes_[root_].box; }
  [[nodiscard]] int height() const { return root_ == kNone ? 0 : nodes_[root_].height; }

  /// Calls `visit(id)`, nearest first and then by id, for each object that `box` meets as it moves by
  /// `travel` times a share from 0 to `limit`. The visitor may lower `limit`, and below zero it ends the
  /// search.
  template <class Visit>
  void cast(const Aabb& box, Vec3 travel, const double& limit, const Visit& visit) const {
    if (root_ == kNone) return;
    const Caster caster(box, travel);
    // The order is strict, since a visit to something behind the first obstacle would build its tree for
    // nothing. Inner nodes go before leaves that are as near, so that the order does not depend on the tree's
    // shape.
    struct Queued {
      double enter;
      std::int32_t rank;  // an object's id, or the complement of a node's index
      bool operator>(const Queued& other) const {
        return enter != other.enter ? enter > other.enter : rank > other.rank;
      }
    };
    std::vector<Queued> queue;
    const auto offer = [&](std::int32_t index) {
      const Node& node = nodes_[index];
      const double enter = caster.enter(node.box);
      if (enter > limit || enter == kInfinity) return;
      queue.push_back({enter, node.height == 0 ? node.child[0] : -1 - index});
      std::push_heap(queue.begin(), queue.end(), std::greater<>());
    };
    queue.reserve(32);
    offer(root_);
    for (unsigned steps = 1; !queue.empty() && queue.front().enter <= limit; ++steps) {
      const std::int32_t rank = queue.front().rank;
      std::pop_heap(queue.begin(), queue.end(), std::greater<>());
      queue.pop_back();
      if (rank >= 0) {
        visit(ObjectId{rank});
      } else {
        for (const std::int32_t child : nodes_[-1 - rank].child) offer(child);
      }
      if (steps % kNodesPerSafepoint == 0) safepoint();
    }
  }

  /// Calls `visit(id)`, in ascending order, for each object whose box meets this one.
  template <class Visit>
  void overlapping(const Aabb& box, const Visit& visit) const {
    std::vector<std::int32_t> ids = heapOfIdsIn(box);
    for (unsigned steps = 1; !ids.empty(); ++steps, ids.pop_back()) {
      std::pop_heap(ids.begin(), ids.end(), std::greater<>());
      visit(ObjectId{ids.back()});
      if (steps % kNodesPerSafepoint == 0) safepoint();
    }
  }

 private:
  friend class WideBvh;

  static constexpr std::int32_t kNone = -1;
  /// A step of a search takes about a tenth of a microsecond.
  static constexpr unsigned kNodesPerSafepoint = 512;

  struct Node {
    Aabb box;
    std::int32_t parent = kNone;
    std::array<std::int32_t, 2> child{kNone, kNone};  ///< A leaf keeps its id and its slot here.
    std::int32_t height = 0;
  };

  /// The test of a moving box against other boxes.
  class Caster {
   public:
    Caster(const Aabb& box, Vec3 travel) : box_(box), travel_(travel) {}

    /// Returns when the two first meet, or infinity if they never do.
    [[nodiscard]] double enter(const Aabb& other) const {
      double first = 0;
      double last = kInfinity;
      for (int axis = 0; axis < 3; ++axis) {
        const double ahead = at(other.low, axis) - at(box_.high, axis);
        const double behind = at(other.high, axis) - at(box_.low, axis);
        const double rate = at(travel_, axis);
        if (rate != 0) {
          first = std::max(first, (rate > 0 ? ahead : behind) / rate);
          last = std::min(last, (rate > 0 ? behind : ahead) / rate);
        } else if (ahead > 0 || behind < 0) {
          return kInfinity;
        }
      }
      return first <= last ? first : kInfinity;
    }

   private:
    Aabb box_;
    Vec3 travel_;
  };

  struct Slot {
    std::int32_t leaf = kNone;
    float drift = 0;  ///< How far the box has moved since it was inserted, in its own widths.
  };

  /// Returns the ids of the objects whose boxes meet this one, as a heap with the least on top. Sorting them
  /// would be one long stretch with no safepoint.
  [[nodiscard]] std::vector<std::int32_t> heapOfIdsIn(const Aabb& box) const;
  static Node leafFor(std::size_t slot, const Entry& entry);
  void link(std::int32_t leaf);
  void refitAbove(std::int32_t index);
  std::int32_t allocate();
  /// Makes two nodes the children of `parent`, and refits it.
  void adopt(std::int32_t parent, std::int32_t first, std::int32_t second);
  void replace(std::int32_t parent, std::int32_t old_child, std::int32_t new_child);
  /// Refits and rebalances every node from this one up to the root.
  void repairFrom(std::int32_t index);

  std::vector<Node> nodes_;
  std::vector<std::int32_t> spare_;
  std::vector<Slot> slots_;
  std::int32_t root_ = kNone;
};

/// Builds a tree in bulk, which is much quicker than inserting many objects singly. It works in short steps,
/// and may be left and taken up again between any two.
class BroadPhase::Builder {
 public:
  /// The tree gets room for this many slots, so that it need not be copied as it grows to them.
  explicit Builder(std::size_t room);

  /// Slots must ascend, and all must be added before the first step.
  void add(std::size_t slot, const Entry& entry);
  /// Does some tenths of a millisecond of the work, and returns true if there is more.
  bool step();
  BroadPhase take() { return std::move(tree_); }

 private:
  /// A leaf's coordinate along a cut, and then its id, which parts even equal boxes.
  using Key = std::pair<double, std::int32_t>;

  /// Leaves that are to become one subtree.
  struct Run {
    std::int32_t first;
    std::int32_t end;
    int axis = 0;
    Key pivot{};
    std::int32_t sorted = first;  // the leaves before this have been put on their side of the pivot
    std::int32_t middle = first;  // and those before this are below it
    std::array<std::int32_t, 2> halves{kNone, kNone};
  };

  struct Centre;
  [[nodiscard]] Key keyOf(std::int32_t leaf, int axis) const;
  void choosePivot(Run& run) const;
  void partition(Run& run);
  std::int32_t buildSmall(const Run& run);
  std::int32_t buildOver(std::span<Centre> leaves);
  std::int32_t join(std::int32_t first, std::int32_t second);

  BroadPhase tree_;
  std::vector<Run> runs_;  // each is a half of the one before
};

}  // namespace jostle
