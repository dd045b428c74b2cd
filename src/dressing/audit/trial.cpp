#include "dressing/audit/trial.h"

#include "contact/load.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

std::tuple<PropId, PropId, bool> keyOf(const Clash& clash) {
  return {std::min(clash.prop, clash.other), std::max(clash.prop, clash.other), clash.kind == Fault::kTwin};
}

}  // namespace

std::vector<Clash> Workshop::clashesOf(std::span<const PropId> props) {
  const std::set<PropId> own(props.begin(), props.end());
  std::vector<ObjectPair> pairs;
  for (const PropId prop : own) {
    set.forEachNeighbour(prop, [&](ObjectId part, ObjectId other) {
      if (!own.contains(set.propOf(other))) pairs.push_back(pairBySize(set.world(), part, other));
    });
  }
  return finder.judge(finder.meet(pairs));
}

const Clash* Workshop::worstOf(PropId prop, std::span<const Clash> clashes) const {
  const auto worst = std::find_if(clashes.begin(), clashes.end(), [&](const Clash& clash) {
    return clash.prop == prop && clash.kind != Fault::kTwin && !set.isMeant(prop, clash.kind);
  });
  return worst != clashes.end() ? &*worst : nullptr;
}

bool Workshop::mayAllMove(std::span<const PropId> props) const {
  return std::all_of(props.begin(), props.end(), [&](PropId prop) { return set.mayMove(prop); });
}

std::optional<Fall> Workshop::fallOf(std::span<const PropId> props) const {
  return findFall(set.world(), set.partsOf(props), set.backdrops());
}

bool Workshop::standsOnAnyBut(PropId prop, std::span<const ObjectId> ignore) const {
  return restsOnSomething(set.world(), set.partsOf(prop), sortedUnion(ignore, set.backdrops()));
}

std::vector<PropId> Workshop::touching(std::span<const PropId> props) const {
  const std::set<PropId> own(props.begin(), props.end());
  std::set<PropId> found;
  for (const PropId prop : own) {
    set.forEachNeighbour(prop, [&](ObjectId part, ObjectId id) {
      const PropId other = set.propOf(id);
      if (!own.contains(other) && !found.contains(other) && joins.holds(part, id)) found.insert(other);
    });
  }
  return {found.begin(), found.end()};
}

std::vector<PropId> Workshop::withRiders(PropId prop, std::span<const Clash> clashes) {
  std::set<PropId> riders{prop};
  std::set<PropId> staying;
  for (const Clash& clash : clashes) {
    const PropId other = clash.prop == prop ? clash.other : clash.prop;
    if (clash.kind == Fault::kTwin || (clash.kind == Fault::kInside && clash.other == prop)) {
      if (set.mayMove(other)) riders.insert(other);
    } else if (clash.prop == prop) {
      staying.insert(other);
    }
  }
  const auto mayRide = [&](PropId other) {
    return set.mayMove(other) && !set.isMeant(other, Fault::kFloating) && !staying.contains(other);
  };
  const std::vector<PropId> carriers(riders.begin(), riders.end());
  const std::vector<PropId> near = touching(carriers);
  if (std::any_of(near.begin(), near.end(), mayRide)) {
    const auto prop_of = [&](ObjectId id) {
      return mayRide(set.propOf(id)) ? set.partsOf(set.propOf(id)) : std::vector<ObjectId>{};
    };
    for (const ObjectId id : findLoad(set.world(), set.partsOf(carriers), set.backdrops(), prop_of))
      riders.insert(set.propOf(id));
  }
  riders.erase(prop);
  std::vector<PropId> all{prop};
  all.insert(all.end(), riders.begin(), riders.end());
  return all;
}

void Trial::enlist(std::span<const PropId> props, const std::vector<Clash>* clashes) {
  std::vector<PropId> fresh;
  for (const PropId prop : props) {
    JOSTLE_ASSERT(workshop_.set.mayMove(prop));
    if (enlisted_.insert(prop).second) fresh.push_back(prop);
  }
  if (fresh.empty()) return;
  // Each is asked alone, since those that move as one now may be parted later in the trial.
  for (const PropId prop : fresh) {
    safepoint();
    for (const Clash& clash : clashes != nullptr ? *clashes : workshop_.clashesOf({&prop, 1}))
      old_clashes_.insert(keyOf(clash));
  }
  std::set<PropId> floating;
  std::vector<PropId> concerned = workshop_.touching(fresh);
  concerned.insert(concerned.end(), fresh.begin(), fresh.end());
  for (const PropId prop : concerned) {
    if (floating.contains(prop)) continue;
    const std::vector<PropId> island = workshop_.joins.islandOf(prop);
    floating.insert(island.begin(), island.end());
    if (island.empty()) joined_.insert(prop);
  }
}

void Trial::shift(std::span<const PropId> props, Vec3 by) {
  enlist(props);
  for (const PropId prop : props) {
    for (const ObjectId id : workshop_.set.members(prop)) {
      const Affine matrix = workshop_.set.world().instance(id).matrix;
      starts_.try_emplace(id, matrix);
      workshop_.transaction.place(id, shifted(matrix, by));
    }
    workshop_.joins.forget(prop);
  }
}

void Trial::undo() {
  for (const auto& [id, matrix] : starts_) {
    workshop_.transaction.place(id, matrix);
    workshop_.joins.forget(workshop_.set.propOf(id));
  }
  starts_.clear();
}

bool Trial::hasCleared(PropId prop) {
  const auto is_new = [&](const Clash& clash) { return !old_clashes_.contains(keyOf(clash)); };
  return std::all_of(enlisted_.begin(), enlisted_.end(), [&](PropId moved) {
    safepoint();
    const std::vector<Clash> clashes = workshop_.clashesOf({&moved, 1});
    return std::none_of(clashes.begin(), clashes.end(), is_new) &&
           (moved != prop || workshop_.worstOf(prop, clashes) == nullptr);
  });
}

std::vector<PropId> Trial::stranded() {
  std::set<PropId> floating;
  for (const PropId prop : joined_) {
    if (floating.contains(prop)) continue;
    const std::vector<PropId> island = workshop_.joins.islandOf(prop);
    floating.insert(island.begin(), island.end());
  }
  return {floating.begin(), floating.end()};
}

}  // namespace jostle
