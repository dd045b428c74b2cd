// Works out nodes by probing the water, and links by casting a ball between them.
#include "school/steering/routes/water_lattice.h"

#include <bit>

#include "school/state/heading.h"

namespace jostle::school {
namespace {

/// The lattice is shifted by an odd amount, since walls are often built at round numbers.
constexpr double kLatticeShift = 0.137;
/// Each step costs this much on top of its length. Steps are short only near obstacles, so routes keep to
/// open water where they can.
constexpr double kStepToll = 0.5;
/// A change of depth costs this many times a level swim, so fish go round what they need not dive under.
constexpr double kClimbCost = 3;
/// Where the cruising height is barred, a link is tried at these depths below the top of the water.
constexpr std::array kLinkDepths{0.15, 1.0, 2.0, 3.5, 5.0, 7.0, 10.0, 15.0, 22.0, 32.0};

double coordinateOf(std::int32_t index) { return index * WaterLattice::kFinestStep + kLatticeShift; }

}  // namespace

void WaterLattice::clear() {
  places_.clear();
  nodes_.clear();
  rings_.clear();
}

WaterLattice::NodeRange WaterLattice::nodesAt(std::int32_t column, std::int32_t row) {
  const auto x = static_cast<std::uint32_t>(column);
  const auto z = static_cast<std::uint32_t>(row);
  const auto [place, is_new] = places_.emplace(std::uint64_t{x} << 32U | z, NodeRange{});
  if (!is_new) return place->second;
  const Vec3 point{coordinateOf(column), 0, coordinateOf(row)};
  const double surface = config_.water.bandAt(point, config_.start_time).low;
  const auto first = static_cast<NodeId>(nodes_.size());
  for (const WaterSpan& span : spansAt(config_, point, surface)) {
    nodes_.push_back({{.column = column,
                       .row = row,
                       .span = span,
                       .point = {point.x, span.comfortable(surface - config_.depth), point.z},
                       .scale = std::min(std::countr_zero(x | z), kScales - 1)}});
  }
  return place->second = {first, static_cast<NodeId>(nodes_.size())};
}

std::vector<WaterLattice::NodeId> WaterLattice::nodesNear(Vec3 point) {
  const auto below = [](double x) {
    return static_cast<std::int32_t>(std::floor((x - kLatticeShift) / kFinestStep));
  };
  std::vector<NodeId> found;
  for (int k = 0; k < 16; ++k) {
    const NodeRange range = nodesAt(below(point.x) - 1 + k % 4, below(point.z) - 1 + k / 4);
    for (NodeId id = range.first; id < range.end; ++id) found.push_back(id);
  }
  return found;
}

std::optional<WaterLattice::Link> WaterLattice::findLink(const Node& from, NodeId to_id, int scale) const {
  const Node& to = node(to_id);
  const double run = length(level(to.point - from.point));
  const auto linkAt = [&](double start, double end) -> std::optional<Link> {
    const Vec3 a{from.point.x, start, from.point.z};
    const Vec3 b{to.point.x, end, to.point.z};
    if (config_.obstacles.castRay(a, b - a, 1) || !config_.obstacles.isClear(a, b, passageRadius(config_)))
      return {};
    const double climb = std::abs(start - from.point.y) + std::abs(end - start) + std::abs(to.point.y - end);
    const double cost = run * (1 + kStepToll / stepOf(scale)) + kClimbCost * climb;
    return Link{to_id, static_cast<float>(cost), static_cast<float>(start), static_cast<float>(end)};
  };
  // Spans that share no height can still be joined by a slope, as in a river.
  const WaterSpan shared{std::max(from.span.low, to.span.low), std::min(from.span.high, to.span.high)};
  if (shared.low - shared.high > run / 2) return {};
  if (const auto link = linkAt(from.point.y, to.point.y)) return link;
  if (shared.low > shared.high) return {};
  const double lowest = shared.comfortable(shared.low);
  for (const double depth : kLinkDepths) {
    const double height = std::max(shared.high - depth, lowest);
    if (const auto link = linkAt(height, height); link || height == lowest) return link;
  }
  return {};
}

const WaterLattice::Ring& WaterLattice::ring(NodeId id, int scale) {
  StoredNode& stored = nodes_[id];
  if (stored.rings[scale] != nullptr) return *stored.rings[scale];
  const Node& from = stored.node;
  Ring& ring = rings_.emplace_back();
  stored.rings[scale] = &ring;
  for (int k = 0; k < 9; ++k) {
    if (k == 4) continue;  // the node's own place
    const NodeRange range =
        nodesAt(from.column + (k % 3 - 1) * (1 << scale), from.row + (k / 3 - 1) * (1 << scale));
    bool is_easy = false;
    for (NodeId to = range.first; to < range.end; ++to) {
      const std::optional<Link> link = findLink(from, to, scale);
      if (!link) continue;
      ring.links.push_back(*link);
      is_easy = is_easy || link->from_height >= static_cast<float>(from.point.y);
    }
    ring.is_open = ring.is_open && is_easy;
  }
  return ring;
}

}  // namespace jostle::school
