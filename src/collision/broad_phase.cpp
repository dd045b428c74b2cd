// Insertion follows the least growth in surface area (Goldsmith and Salmon). Rotations keep the height
// logarithmic even for objects added in a row or all in one place.
#include "collision/broad_phase.h"

namespace jostle {
namespace {

double surfaceArea(const Aabb& box) {
  const Vec3 e = box.extent();
  return e.x * e.y + e.y * e.z + e.z * e.x;
}

}  // namespace

std::vector<std::int32_t> BroadPhase::heapOfIdsIn(const Aabb& box) const {
  std::vector<std::int32_t> ids;
  if (root_ == kNone || !intersect(box, nodes_[root_].box)) return ids;
  ids.reserve(32);
  std::vector<std::int32_t> stack;
  stack.reserve(32);
  stack.push_back(root_);
  for (unsigned steps = 1; !stack.empty(); ++steps) {
    const Node& node = nodes_[stack.back()];
    stack.pop_back();
    if (node.height == 0) {
      ids.push_back(node.child[0]);
      std::push_heap(ids.begin(), ids.end(), std::greater<>());
    } else {
      for (const std::int32_t child : node.child) {
        if (intersect(box, nodes_[child].box)) stack.push_back(child);
      }
    }
    if (steps % kNodesPerSafepoint == 0) safepoint();
  }
  return ids;
}

BroadPhase::Node BroadPhase::leafFor(std::size_t slot, const Entry& entry) {
  JOSTLE_ASSERT(!entry.box.empty());
  return {entry.box, kNone, {static_cast<std::int32_t>(entry.id), static_cast<std::int32_t>(slot)}};
}

void BroadPhase::put(std::size_t slot, const Entry& entry) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  if (auto& [leaf, drift] = slots_[slot]; leaf != kNone) {
    // A box that is still within its own width of where it was inserted has good enough neighbours there.
    Aabb& box = nodes_[leaf].box;
    const double moved = largest(max(abs(entry.box.low - box.low), abs(entry.box.high - box.high)));
    if (const double width = largest(entry.box.extent()); moved < (1 - drift) * width) {
      drift += static_cast<float>(moved / width);
      box = entry.box;
      return refitAbove(leaf);
    }
    erase(slot);
  }
  const std::int32_t leaf = allocate();
  nodes_[leaf] = leafFor(slot, entry);
  link(leaf);
  slots_[slot] = {leaf};
}

void BroadPhase::refitAbove(std::int32_t index) {
  while ((index = nodes_[index].parent) != kNone) {
    Node& node = nodes_[index];
    const Aabb box = merged(nodes_[node.child[0]].box, nodes_[node.child[1]].box);
    if (box.low == node.box.low && box.high == node.box.high) return;
    node.box = box;
  }
}

void BroadPhase::link(std::int32_t leaf) {
  if (root_ == kNone) {
    root_ = leaf;
    return;
  }
  const auto growth = [&](std::int32_t index) {
    return surfaceArea(merged(nodes_[index].box, nodes_[leaf].box)) - surfaceArea(nodes_[index].box);
  };
  std::int32_t sibling = root_;
  while (nodes_[sibling].height > 0) {
    const auto [a, b] = nodes_[sibling].child;
    const double extra = growth(a) - growth(b);
    sibling = (extra != 0 ? extra < 0 : surfaceArea(nodes_[a].box) <= surfaceArea(nodes_[b].box)) ? a : b;
  }
  const std::int32_t parent = allocate();
  replace(nodes_[sibling].parent, sibling, parent);
  adopt(parent, sibling, leaf);
  repairFrom(nodes_[parent].parent);
}

void BroadPhase::erase(std::size_t slot) {
  if (slot >= slots_.size() || slots_[slot].leaf == kNone) return;
  const std::int32_t leaf = slots_[slot].leaf;
  const std::int32_t parent = nodes_[leaf].parent;
  slots_[slot] = {};
  spare_.push_back(leaf);
  if (parent == kNone) {
    root_ = kNone;
    return;
  }
  const Node& old = nodes_[parent];
  replace(old.parent, parent, old.child[old.child[0] == leaf ? 1 : 0]);
  spare_.push_back(parent);
  repairFrom(old.parent);
}

std::int32_t BroadPhase::allocate() {
  if (spare_.empty()) {
    nodes_.emplace_back();
    return static_cast<std::int32_t>(nodes_.size() - 1);
  }
  const std::int32_t index = spare_.back();
  spare_.pop_back();
  nodes_[index] = {};
  return index;
}

void BroadPhase::adopt(std::int32_t parent, std::int32_t first, std::int32_t second) {
  Node& node = nodes_[parent];
  node.child = {first, second};
  node.box = merged(nodes_[first].box, nodes_[second].box);
  node.height = 1 + std::max(nodes_[first].height, nodes_[second].height);
  nodes_[first].parent = nodes_[second].parent = parent;
}

void BroadPhase::replace(std::int32_t parent, std::int32_t old_child, std::int32_t new_child) {
  nodes_[new_child].parent = parent;
  if (parent == kNone) {
    root_ = new_child;
  } else {
    nodes_[parent].child[nodes_[parent].child[0] == old_child ? 0 : 1] = new_child;
  }
}

void BroadPhase::repairFrom(std::int32_t index) {
  const auto byHeight = [&](std::int32_t node) {
    const auto [a, b] = nodes_[node].child;
    return nodes_[a].height <= nodes_[b].height ? std::pair(a, b) : std::pair(b, a);
  };
  for (; index != kNone; index = nodes_[index].parent) {
    auto [low, tall] = byHeight(index);
    if (nodes_[tall].height > nodes_[low].height + 1) {
      const auto [lesser, greater] = byHeight(tall);
      adopt(tall, low, lesser);
      low = greater;
    }
    adopt(index, low, tall);
  }
}

}  // namespace jostle
