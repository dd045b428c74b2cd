// The broad phase's tree, collapsed to eight children a node and stored in floats, for casting millions of
// rays at a scene that stands still. A ray then tests eight boxes at once, which is about three times as
// fast.
#pragma once

#include "collision/broad_phase.h"
#include "collision/placed_tree.h"
#include "collision/ray_spans.h"

namespace jostle {

/// A snapshot, which does not follow later edits.
class WideBvh {
 public:
  /// Boxes are stored relative to `centre`, so they are tightest near it.
  WideBvh(const BroadPhase& tree, Vec3 centre);

  /// Calls `visit(id)`, roughly nearest first, for each object whose box the ray may meet by the time
  /// `limit`. The visitor may lower `limit`, and below zero it ends the search.
  template <class Visit>
  void castRay(Vec3 origin, Vec3 travel, const double& limit, const Visit& visit) const {
    if (nodes_.empty()) return;
    const Float3 way = toFloats(travel);
    const auto slack = static_cast<float>(kRaySlack * largest(abs(origin - centre_)));
    open(nodes_[0], {toFloats(origin - centre_), {1 / way[0], 1 / way[1], 1 / way[2]}, slack}, limit, visit);
  }

 private:
  struct WideNode {
    Lanes3 low;
    Lanes3 high;
    std::array<std::int32_t, kWidth> child;  ///< A node's index, or the complement of an object's id.
    int count;
  };

  struct FloatRay {
    Float3 origin;
    Float3 slowness;
    float slack;
  };

  std::int32_t collapse(const BroadPhase& tree, std::int32_t top);

  template <class Visit>
  void open(const WideNode& node, const FloatRay& ray, const double& limit, const Visit& visit) const {
    RaySpans spans(limit);
    const auto [origin, slowness, slack] = ray;
    for (int k = 0; k < kWidth; ++k) {
      for (int axis = 0; axis < 3; ++axis) {
        spans.clip(k, (node.low[axis][k] - origin[axis] - slack) * slowness[axis],
                   (node.high[axis][k] - origin[axis] + slack) * slowness[axis]);
      }
    }
    spans.inOrder(node.count, limit, [&](int k) {
      const std::int32_t child = node.child[k];
      child >= 0 ? open(nodes_[child], ray, limit, visit) : visit(ObjectId{-1 - child});
    });
  }

  Vec3 centre_;
  std::vector<WideNode> nodes_;
};

}  // namespace jostle
