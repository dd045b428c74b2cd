#include "collision/wide_bvh.h"

namespace jostle {

WideBvh::WideBvh(const BroadPhase& tree, Vec3 centre) : centre_(centre) {
  if (tree.root_ != BroadPhase::kNone) collapse(tree, tree.root_);
}

/// Makes a wide node of the binary nodes beneath `top`, and returns its index.
std::int32_t WideBvh::collapse(const BroadPhase& tree, std::int32_t top) {
  safepoint();
  // Replace the tallest child by its own two, until there are eight or only leaves.
  std::vector<std::int32_t> children{top};
  while (children.size() < kWidth) {
    std::int32_t& tallest = *std::max_element(
        children.begin(), children.end(),
        [&](std::int32_t a, std::int32_t b) { return tree.nodes_[a].height < tree.nodes_[b].height; });
    if (tree.nodes_[tallest].height == 0) break;
    const auto [first, second] = tree.nodes_[tallest].child;
    tallest = first;
    children.push_back(second);
  }

  const auto index = static_cast<std::int32_t>(nodes_.size());
  nodes_.emplace_back();
  WideNode wide{};
  for (const std::int32_t child : children) {
    const BroadPhase::Node& node = tree.nodes_[child];
    const Aabb exact{node.box.low - centre_, node.box.high - centre_};
    const Aabb box = grown(exact, kRaySlack * largest(max(abs(exact.low), abs(exact.high))));
    setLane(wide.low, wide.count, box.low);
    setLane(wide.high, wide.count, box.high);
    wide.child[wide.count++] = node.height == 0 ? -1 - node.child[0] : collapse(tree, child);
  }
  nodes_[index] = wide;
  return index;
}

}  // namespace jostle
