// Weighted A* (Hart, Nilsson and Raphael; Pohl) over lattices of several scales.
//
// From a node in open water the search goes only to nodes of a coarser scale, and beside an obstacle it also
// takes finer steps. So its cost follows the length of shore that it passes, and not the area of the water.
#include "school/steering/routes/route_search.h"

#include <utility>

#include "base/safepoint.h"
#include "school/state/heading.h"

namespace jostle::school {
namespace {

/// The distance that is left counts this many times, which about makes up for the toll on short steps.
constexpr double kSearchGreed = 1.3;
/// A search gives up after this many nodes, which is enough for some thousands of lengths of shore.
constexpr int kMostSearchNodes = 40000;
/// The lattice is dropped when it has grown to this many nodes, which take some tens of megabytes.
constexpr std::size_t kMostKeptNodes = 150000;
/// To end one length nearer to its goal, a route may be this many lengths longer. The second is for a goal
/// that seems to be on land, in a rock or outside the fish's tank.
constexpr double kWaterGoalWorth = 1e4;
constexpr double kDryGoalWorth = 12;
/// Within this many steps of the goal the search looks for it, and takes finer steps even in open water.
constexpr double kNearGoalSteps = 1.5;
/// A route has a point at least this often, so that a fish below it can see one near the top of a shoal.
constexpr double kLongestRouteLeg = 5;

/// Returns the point over or under a node that is nearest to a height.
Vec3 pointAtHeight(const WaterLattice::Node& node, double height) {
  return {node.point.x, node.span.comfortable(height), node.point.z};
}

}  // namespace

double RouteSearch::distanceLeft(const WaterLattice::Node& node) const {
  return length(level(goal_ - node.point) + Vec3{0, node.span.distanceTo(goal_.y), 0});
}

void RouteSearch::reach(NodeId id, double cost, const WaterLattice::Link& back) {
  if (id >= visits_.size()) visits_.resize(lattice_.size());
  Visit& visit = visits_[id];
  if (visit.search == search_ && (visit.is_closed || visit.cost <= cost)) return;
  visit = {search_, cost, back, false};
  const WaterLattice::Node& node = lattice_.node(id);
  queue_.emplace_back(cost + kSearchGreed * distanceLeft(node), node.column, node.row, node.span.high, id);
  std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
}

void RouteSearch::expand(NodeId id) {
  const WaterLattice::Node& node = lattice_.node(id);
  const double cost = visits_[id].cost;
  const double left = length(level(goal_ - node.point));
  for (int scale = node.scale; scale >= 0; --scale) {
    const WaterLattice::Ring& ring = lattice_.ring(id, scale);
    const bool is_plain = ring.is_open && left > kNearGoalSteps * WaterLattice::stepOf(scale);
    const int least_scale =
        is_plain && scale == node.scale ? std::min(scale + 1, WaterLattice::kScales - 1) : 0;
    for (const WaterLattice::Link& link : ring.links) {
      if (lattice_.node(link.to).scale >= least_scale)
        reach(link.to, cost + link.cost, {id, link.cost, link.to_height, link.from_height});
    }
    if (is_plain) return;
  }
}

Route RouteSearch::traceBack(NodeId last, Vec3 start, bool arrives) const {
  Route route;
  route.goal = goal_;
  route.arrives = arrives;
  const auto add = [&](Vec3 point) {
    if (!route.points.empty() && lengthSq(point - route.points.back()) < 1e-6) return;
    const Vec3 from = route.points.empty() ? point : route.points.back();
    const double run = length(level(point - from));
    const double before = route.points.empty() ? 0 : route.remaining.back();
    const int pieces = 1 + static_cast<int>(run / kLongestRouteLeg);
    for (int piece = 1; piece <= pieces; ++piece) {
      route.points.push_back(lerp(from, point, 1.0 * piece / pieces));
      route.remaining.push_back(before + run * piece / pieces);
    }
  };
  if (arrives) add(goal_);
  add(pointAtHeight(lattice_.node(last), goal_.y));
  for (NodeId id = last;;) {
    const WaterLattice::Link& back = visits_[id].back;
    add(level(lattice_.node(id).point) + Vec3{0, back.from_height, 0});
    if (back.to == id) break;
    id = back.to;
    add(level(lattice_.node(id).point) + Vec3{0, back.to_height, 0});
  }
  add(start);
  std::reverse(route.points.begin(), route.points.end());
  std::reverse(route.remaining.begin(), route.remaining.end());
  return route;
}

Route RouteSearch::find(Vec3 start, const Destination& destination) {
  // A search that was abandoned at a safepoint may have left a place or a ring of the lattice half made.
  if (std::exchange(is_unfinished_, true) || lattice_.size() > kMostKeptNodes) lattice_.clear();
  Route route = search(start, destination);
  is_unfinished_ = false;
  return route;
}

Route RouteSearch::search(Vec3 start, const Destination& destination) {
  goal_ = destination.point;
  ++search_;
  effort_ = 0;
  queue_.clear();
  for (const NodeId id : lattice_.nodesNear(start)) {
    const WaterLattice::Node& node = lattice_.node(id);
    const Vec3 point = pointAtHeight(node, start.y);
    if (node.span.distanceTo(start.y) < 1 && isInSight(config_, start, point))
      reach(id, length(point - start), {id, 0, static_cast<float>(point.y), 0});
  }

  const double worth = destination.footing == Footing::kWater ? kWaterGoalWorth : kDryGoalWorth;
  std::optional<NodeId> best;
  double best_score = kInfinity;
  while (!queue_.empty() && std::get<0>(queue_.front()) < best_score && effort_ < kMostSearchNodes) {
    std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
    const NodeId id = std::get<NodeId>(queue_.back());
    queue_.pop_back();
    if (std::exchange(visits_[id].is_closed, true)) continue;
    ++effort_;
    safepoint();
    const WaterLattice::Node& node = lattice_.node(id);
    const double left = distanceLeft(node);
    if (left < kNearGoalSteps * WaterLattice::stepOf(std::max(node.scale, 1)) &&
        isInSight(config_, pointAtHeight(node, goal_.y), goal_))
      return traceBack(id, start, true);
    if (const double score = visits_[id].cost + worth * left; score < best_score) {
      best_score = score;
      best = id;
    }
    expand(id);
  }
  return best ? traceBack(*best, start, false) : Route{};
}

}  // namespace jostle::school
