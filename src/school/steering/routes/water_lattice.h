// A graph of the free water, which is worked out only where a search goes.
//
// Seen from above, its nodes lie on a square lattice. Each place has a node for each span of water there, so
// water under a roof is told apart from water over it. Every second row and column also belongs to a lattice
// of the next scale, whose steps are twice as long.
#pragma once

#include <deque>

#include "base/hash_tables.h"
#include "school/steering/routes/free_water.h"

namespace jostle::school {

class WaterLattice {
 public:
  /// The finest step is half a length, which finds every gap of one length. The longest is 64 lengths.
  static constexpr double kFinestStep = 0.5;
  static constexpr int kScales = 8;
  static double stepOf(int scale) { return kFinestStep * (1 << scale); }

  /// An id depends on what was asked before, so no result may depend on the order of ids.
  using NodeId = std::uint32_t;
  struct Node {
    std::int32_t column = 0;
    std::int32_t row = 0;
    WaterSpan span;
    Vec3 point;     ///< It is at the height at which a school would cruise in the span.
    int scale = 0;  ///< That of the coarsest lattice that holds it.
  };
  /// A straight swim from one node's place to another's.
  struct Link {
    NodeId to = 0;
    float cost = 0;
    float from_height = 0;
    float to_height = 0;
  };
  /// The links from a node to the eight places round it at one scale.
  struct Ring {
    std::vector<Link> links;
    bool is_open = true;  ///< A fish can swim to all eight without diving.
  };

  explicit WaterLattice(const Config& config) : config_(config) {}

  /// Forgets all that has been worked out, which voids every id.
  void clear();
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id].node; }
  /// Returns the nodes at the sixteen places round a point.
  std::vector<NodeId> nodesNear(Vec3 point);
  const Ring& ring(NodeId id, int scale);

 private:
  struct StoredNode {
    Node node;
    std::array<const Ring*, kScales> rings{};
  };
  struct NodeRange {
    NodeId first = 0;
    NodeId end = 0;
  };

  NodeRange nodesAt(std::int32_t column, std::int32_t row);
  [[nodiscard]] std::optional<Link> findLink(const Node& from, NodeId to_id, int scale) const;

  const Config& config_;
  HashMap<std::uint64_t, NodeRange> places_;
  // A deque never moves what it holds, so references last while the graph grows.
  std::deque<StoredNode> nodes_;
  std::deque<Ring> rings_;
};

}  // namespace jostle::school
