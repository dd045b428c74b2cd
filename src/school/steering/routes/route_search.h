// Finds a route through the free water.
#pragma once

#include <tuple>

#include "school/state/route_state.h"
#include "school/steering/routes/water_lattice.h"

namespace jostle::school {

/// The result of a search depends on its arguments and the config alone. The members only save work.
class RouteSearch {
 public:
  explicit RouteSearch(const Config& config) : config_(config), lattice_(config) {}

  /// Call this if the water may have changed.
  void forget() { lattice_.clear(); }

  /// Returns a route from `start` to the destination, or else to the nearest water that can be reached. It
  /// has no points if `start` is in water too tight for any route. Its `mill` is left to the caller.
  Route find(Vec3 start, const Destination& destination);
  /// Returns how many nodes the last search went through.
  [[nodiscard]] int effort() const { return effort_; }

 private:
  using NodeId = WaterLattice::NodeId;
  /// The best way to a node that this search knows.
  struct Visit {
    std::uint64_t search = 0;
    double cost = 0;
    WaterLattice::Link back;  // it leads to the node before, or for a first node to itself
    bool is_closed = false;
  };
  /// A node that waits for its turn: its estimate, column, row, top and id. Ties go by its place, since ids
  /// depend on earlier searches.
  using Waiting = std::tuple<double, std::int32_t, std::int32_t, double, NodeId>;

  Route search(Vec3 start, const Destination& destination);
  [[nodiscard]] double distanceLeft(const WaterLattice::Node& node) const;
  void reach(NodeId id, double cost, const WaterLattice::Link& back);
  void expand(NodeId id);
  [[nodiscard]] Route traceBack(NodeId last, Vec3 start, bool arrives) const;

  const Config& config_;
  WaterLattice lattice_;
  Vec3 goal_;
  std::uint64_t search_ = 0;
  int effort_ = 0;
  bool is_unfinished_ = false;
  std::vector<Visit> visits_;   // by node
  std::vector<Waiting> queue_;  // a heap
};

}  // namespace jostle::school
