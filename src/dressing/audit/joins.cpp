// The search spreads from a prop through what it touches, and tries the largest neighbour first, since that
// is most often the ground. All that it has passed through is joined once it reaches something that is.
#include "dressing/audit/joins.h"

#include <queue>
#include <tuple>
#include <utility>

#include "base/safepoint.h"
#include "collision/shape_cast.h"

namespace jostle {
namespace {

/// Two objects that may touch. The least is tried first, and no two tie.
struct Link {
  bool is_joined;
  double size;
  ObjectId holder;
  ObjectId held;
  bool operator>(const Link& other) const {
    return std::tie(other.is_joined, other.size, holder, held) >
           std::tie(is_joined, size, other.holder, other.held);
  }
};

}  // namespace

Joins::Joins(const AuditedSet& set) : set_(set), holders_(set.world().slotCount(), kNoHolder) {}

bool Joins::holds(ObjectId holder, ObjectId held) const {
  const MeshInstance a = set_.world().instance(held);
  const MeshInstance b = set_.world().instance(holder);
  const double distance = set_.touchDistance(held, holder);
  return a.size() <= b.size() ? isNear(a, b, distance) : isNear(b, a, distance);
}

void Joins::join(PropId prop, PropId holder) {
  JOSTLE_ASSERT(isKnown(holder));
  if (isKnown(prop)) return;
  holders_[set_.world().slotOf(prop)] = holder;
  if (!set_.isFixed(holder)) held_[holder].push_back(prop);
}

std::vector<PropId> Joins::islandOf(PropId prop) {
  if (isKnown(prop)) return {};
  if (in_last_island_.contains(prop)) return last_island_;
  std::priority_queue<Link, std::vector<Link>, std::greater<>> links;
  HashMap<PropId, Link> reached;  // with the link that led to each
  std::vector<PropId> island;
  const auto spreadFrom = [&](PropId from, const Link& by) {
    reached.emplace(from, by);
    island.push_back(from);
    set_.forEachNeighbour(from, [&](ObjectId part, ObjectId other) {
      const PropId next = set_.propOf(other);
      if (!reached.contains(next) && !left_out_.contains(next))
        links.push({isKnown(next), set_.size(next), other, part});
    });
  };
  spreadFrom(prop, {});
  while (!links.empty()) {
    safepoint();
    const Link link = links.top();
    links.pop();
    const PropId next = set_.propOf(link.holder);
    if (reached.contains(next) || !holds(link.holder, link.held)) continue;
    if (!link.is_joined) {
      spreadFrom(next, link);
      continue;
    }
    // The chain is joined back to the start. The branches off it follow, in the order of their finding.
    for (Link step = link;; step = reached.at(set_.propOf(step.held))) {
      join(set_.propOf(step.held), set_.propOf(step.holder));
      if (set_.propOf(step.held) == prop) break;
    }
    for (const PropId branch : island) {
      safepoint();
      const Link& by = reached.at(branch);
      if (!isKnown(branch) && isKnown(set_.propOf(by.held)) && holds(by.held, by.holder))
        join(branch, set_.propOf(by.held));
    }
    return {};
  }
  in_last_island_ = {island.begin(), island.end()};
  return last_island_ = std::move(island);
}

void Joins::forget(PropId prop) {
  last_island_.clear();
  in_last_island_.clear();
  for (std::vector<PropId> doubtful{prop}; !doubtful.empty();) {
    const PropId next = doubtful.back();
    doubtful.pop_back();
    holders_[set_.world().slotOf(next)] = kNoHolder;
    const auto held = held_.find(next);
    if (held == held_.end()) continue;
    for (const PropId other : std::exchange(held->second, {})) {
      if (holders_[set_.world().slotOf(other)] == next) doubtful.push_back(other);
    }
  }
}

}  // namespace jostle
