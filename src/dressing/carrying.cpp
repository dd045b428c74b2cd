// A prop's load is what would fall without it, and on the way up also whatever it would lift. Sets that were
// made by hand are seldom exact, so a load may hover a little, or be a little sunk in what carries it.
#include "dressing/carrying.h"

#include <set>
#include <tuple>

#include "base/safepoint.h"
#include "contact/bearing.h"
#include "contact/gap.h"
#include "contact/load.h"
#include "contact/overlap.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// One prop is a little sunk in another, or hovers a little over it, within this share of the smaller's size.
constexpr double kLittleShare = 0.15;
/// A way out leads up if its cosine with up is above this.
constexpr double kUpwardCosine = 0.7;
/// Two props are alike in size if neither is more than this many times the other.
constexpr double kAlikeSizes = 2;
/// A slab, such as a floor tile, is no higher than this share of its size.
constexpr double kSlabShare = 0.3;
/// Two copies of a mesh are in the same place if their middles are within this share of their size.
constexpr double kSamePlaceShare = 0.01;

/// Returns the longest of the ways by which the parts of a group leave one object, or nothing if one of them
/// is longer than `reach`.
std::optional<Vec3> wayOutOf(const World& world, const Group& group, ObjectId id, double reach) {
  const MeshInstance holder = world.instance(id);
  Vec3 longest;
  for (const MeshInstance& part : instancesOf(world, group)) {
    if (!isNear(part, holder, kFlushStartGaps * gapOf(world, part))) continue;
    const std::optional<Vec3> way = shiftApart(world, part, holder, reach);
    if (!way) return {};
    if (lengthSq(*way) > lengthSq(longest)) longest = *way;
  }
  return longest;
}

bool leadsAlong(const std::optional<Vec3>& way, Vec3 direction) {
  return way && dot(*way, direction) > kUpwardCosine * length(*way);
}

bool isAmong(std::span<const ObjectId> ascending, ObjectId id) {
  return std::binary_search(ascending.begin(), ascending.end(), id);
}

}  // namespace

Carrying::Carrying(const World& world, std::span<const Group> groups,
                   std::span<const std::vector<ObjectId>> holders)
    : world_(world),
      groups_(groups),
      sizes_(groups.size()),
      ranks_(groups.size()),
      is_deep_(groups.size()),
      copy_rises_(groups.size()),
      tangled_(groups.size()) {
  std::vector<std::pair<double, std::size_t>> heights;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    safepoint();
    for (const ObjectId id : groups[k]) group_of_[id] = k;
    const std::vector<MeshInstance> parts = instancesOf(world, groups[k]);
    sizes_[k] = wholeSizeOf(parts);
    ranks_[k].size = static_cast<float>(sizes_[k]);  // so that copies which are turned differently are alike
    if (!holders[k].empty()) heights.emplace_back(dot(baseOf(parts, world.up()), world.up()), k);
  }
  std::sort(heights.begin(), heights.end());
  for (const auto& [height, k] : heights) {
    safepoint();
    examine(k, holders[k]);
  }

  // The smallest go first, so that the cup moves and not the table. Of two alike, the later one goes first,
  // since it is the duplicate. But a prop always goes before what it stands in, however small that is.
  for (const auto& [height, k] : heights) {
    safepoint();
    for (const std::size_t bearer : bearersOf(k, holders[k])) {
      if (ranks_[bearer].size <= ranks_[k].size)
        ranks_[k] = {ranks_[bearer].size, std::max(ranks_[k].level, ranks_[bearer].level + 1)};
    }
    // What lies in a crate that is sunk deep is in the floor too, and waits to be carried out.
    if (const std::optional<std::size_t> carrier = sunkCarrierOf(k, holders))
      ranks_[k] = {ranks_[*carrier].size, ranks_[*carrier].level, ranks_[*carrier].delay + 1};
    order_.push_back(k);
  }
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(ranks_[a].size, ranks_[b].level, ranks_[a].delay, b) <
           std::tie(ranks_[b].size, ranks_[a].level, ranks_[b].delay, a);
  });
}

std::optional<std::size_t> Carrying::groupOf(ObjectId id) const {
  const auto found = group_of_.find(id);
  return found != group_of_.end() ? std::optional(found->second) : std::nullopt;
}

Group Carrying::propOf(ObjectId id) const {
  const auto group = groupOf(id);
  return group ? groups_[*group] : Group{id};
}

double Carrying::sizeOfProp(ObjectId id) const {
  const auto group = groupOf(id);
  return group ? sizes_[*group] : world_.instance(id).size();
}

bool Carrying::isTangled(ObjectId id) const {
  const auto group = groupOf(id);
  return group && tangled_[*group];
}

/// Finds whether a group is deep in others like it. If it hangs there, as in a clump, it is nobody's load.
void Carrying::examine(std::size_t group, std::span<const ObjectId> holders) {
  std::vector<ObjectId> alike;
  std::copy_if(holders.begin(), holders.end(), std::back_inserter(alike), [&](ObjectId id) {
    return sizeOfProp(id) < kAlikeSizes * sizes_[group] && sizes_[group] < kAlikeSizes * sizeOfProp(id);
  });
  const auto is_deep = [&](ObjectId id) {
    // A table that stands deep in its tiles is not tangled with them, nor they with it.
    if (riseOutOfSlab(group, id) || (groupOf(id) && riseOutOfSlab(group_of_.at(id), groups_[group][0])))
      return false;
    return !wayOutOf(world_, groups_[group], id, kLittleShare * std::min(sizes_[group], sizeOfProp(id)));
  };
  const MeshInstance own = world_.instance(groups_[group][0]);
  const auto is_copy = [&](ObjectId id) {
    const MeshInstance other = world_.instance(id);
    return other.mesh == own.mesh && length(other.centre() - own.centre()) < kSamePlaceShare * own.size();
  };
  if (std::any_of(alike.begin(), alike.end(), is_copy)) copy_rises_[group] = 0;
  const std::vector<ObjectId> distinct = withoutCopies(world_, alike);
  is_deep_[group] = std::any_of(distinct.begin(), distinct.end(), is_deep);
  tangled_[group] = is_deep_[group] && !restsOnSomething(world_, groups_[group], alike);
}

void Carrying::noteMove(std::size_t group, Vec3 shift, std::span<const ObjectId> carried) {
  // A copy that has had to climb onto its twins is not their load, or they would all end in one tower.
  const double rise = dot(shift, world_.up());
  if (is_deep_[group] && rise > kLittleShare * sizes_[group]) tangled_[group] = true;

  // Flat copies do make a stack, since each lifts the last by so little. That ends when it is as high as they
  // are large, for the way aside is then the shorter.
  std::set<std::size_t> stack{group};
  for (const ObjectId id : carried) stack.insert(group_of_.at(id));
  std::erase_if(stack, [&](std::size_t k) { return !copy_rises_[k]; });
  bool is_full = false;
  for (const std::size_t k : stack) {
    copy_rises_[k] = copy_rises_[k].value_or(0) + rise;
    is_full = is_full || copy_rises_[k] > sizes_[k];
  }
  for (const std::size_t k : stack) tangled_[k] = tangled_[k] || is_full;
}

/// Returns how far the group must rise to leave an object, if that is a level slab which it stands out of.
/// The shortest way out tells nothing there: for a leg that has gone right through a tile, it is sideways.
std::optional<double> Carrying::riseOutOfSlab(std::size_t group, ObjectId id) const {
  if (!world_.hasTriangles(id)) return {};
  const MeshInstance slab = world_.instance(id);
  const Vec3 up = world_.up();
  const double gap = gapOf(world_, slab);
  const double top = -slab.lowest(-up, gap);
  const double thickness = top - slab.lowest(up, gap);
  if (thickness > kSlabShare * slab.size()) return {};
  const std::vector<MeshInstance> parts = instancesOf(world_, groups_[group]);
  const double low = dot(baseOf(parts, up), up);
  const double high = dot(baseOf(parts, -up), up);
  // Two tiles that overlap are side by side, even if one is a little higher.
  if (high < top + kTouchGaps * gap || high - low < (1 + kLittleShare) * thickness) return {};
  return top - low;
}

/// Returns the other groups that this one stands on and is sunk in.
std::vector<std::size_t> Carrying::bearersOf(std::size_t group, std::span<const ObjectId> holders) const {
  if (tangled_[group]) return {};
  const Group& ids = groups_[group];
  std::vector<std::size_t> bearers;
  std::vector<std::size_t> doubtful;
  std::vector<std::size_t> slabs;
  for (const ObjectId id : withoutCopies(world_, holders)) {
    const auto other = groupOf(id);
    if (!other || tangled_[*other]) continue;
    const double little = kLittleShare * std::min(sizes_[group], sizes_[*other]);
    if (riseOutOfSlab(group, id)) slabs.push_back(*other);
    if (leadsAlong(wayOutOf(world_, ids, id, little), world_.up()))
      (sizes_[*other] > kAlikeSizes * sizes_[group] ? bearers : doubtful).push_back(*other);
  }
  // Tiles bear a table, but a box that pokes into its top from beneath does not.
  const auto only_this = [&](ObjectId id) { return groupOf(id) == group ? ids : Group{}; };
  if (!doubtful.empty() && !findLoad(world_, idsOf(groups_, doubtful), {}, only_this).empty())
    bearers.insert(bearers.end(), doubtful.begin(), doubtful.end());
  if (!slabs.empty() && !restsOnSomething(world_, ids, idsOf(groups_, slabs)))
    bearers.insert(bearers.end(), slabs.begin(), slabs.end());
  return bearers;
}

/// Returns a group that this one rests on, if this one is only in the ground that the other is in.
std::optional<std::size_t> Carrying::sunkCarrierOf(std::size_t group,
                                                   std::span<const std::vector<ObjectId>> holders) const {
  const auto is_as_sunk = [&](ObjectId id) {
    const auto other = groupOf(id);
    return other && !isAmong(holders[group], id) &&
           std::includes(holders[*other].begin(), holders[*other].end(), holders[group].begin(),
                         holders[group].end());
  };
  const StraightWay down{{}, -world_.up(), kWakeGaps * kGapPerSize * sizes_[group]};
  for (const Obstruction& met : findObstructions(world_, groups_[group], down, is_as_sunk)) {
    const std::size_t carrier = group_of_.at(met.id);
    const auto is_ground = [&](ObjectId id) {
      return riseOutOfSlab(carrier, id) ||
             leadsAlong(wayOutOf(world_, groups_[carrier], id, sizes_[carrier]), world_.up());
    };
    if (ranks_[carrier].delay > 0 || std::all_of(holders[group].begin(), holders[group].end(), is_ground))
      return carrier;
  }
  return {};
}

/// Returns those of the holders that may be a load which is a little sunk in the group.
std::vector<ObjectId> Carrying::lyingOn(std::size_t group, std::span<const ObjectId> holders) const {
  std::vector<ObjectId> lying;
  for (const ObjectId id : withoutCopies(world_, holders)) {
    if (isTangled(id) || sizeOfProp(id) > kAlikeSizes * sizes_[group]) continue;
    const double little = kLittleShare * std::min(sizes_[group], sizeOfProp(id));
    if (leadsAlong(wayOutOf(world_, groups_[group], id, little), -world_.up())) lying.push_back(id);
  }
  // What only hangs in the underside of something does not carry it.
  if (!lying.empty() && !restsOnSomething(world_, groups_[group], lying)) lying.clear();
  return lying;
}

/// Returns how far the group will rise to leave the ground, or zero if it has far to go in some other way.
double Carrying::liftOf(std::size_t group, std::span<const ObjectId> holders) const {
  if (std::any_of(holders.begin(), holders.end(), [&](ObjectId id) { return isTangled(id); })) return 0;
  const bool rests = restsOnSomething(world_, groups_[group], holders);
  double lift = 0;
  for (const ObjectId id : withoutCopies(world_, holders)) {
    const std::optional<Vec3> way = wayOutOf(world_, groups_[group], id, sizes_[group]);
    if (leadsAlong(way, world_.up())) {
      lift = std::max(lift, dot(*way, world_.up()));
    } else if (const std::optional<double> rise = riseOutOfSlab(group, id); rise && !rests) {
      lift = std::max(lift, *rise);
    } else if (!way || length(*way) > kLittleShare * sizes_[group]) {
      return 0;
    }
  }
  return lift;
}

/// Returns true if something that a rising body meets is its load, and not a thing that is merely above it.
bool Carrying::isLifted(std::size_t group, const Group& body, const Obstruction& met, double lift) const {
  const MeshInstance other = world_.instance(met.id);
  const bool is_smaller = sizeOfProp(met.id) <= sizes_[group];
  if (!groupOf(met.id))
    return is_smaller && met.room < kLittleShare * other.size() && liesOver(world_, met.id, body);
  if (is_smaller) return true;
  return lift < kLittleShare * sizes_[group] &&
         (met.room < kTouchGaps * gapOf(world_, other) || !restsOnSomething(world_, propOf(met.id), body));
}

/// Adds to the body what it would run into as it rises, and what that would run into in turn.
void Carrying::addWhatIsLifted(std::size_t group, std::span<const ObjectId> holders, Group& body) const {
  const double lift = liftOf(group, holders);
  if (lift == 0) return;
  std::set<ObjectId> taken(body.begin(), body.end());
  const auto is_new = [&](ObjectId id) {
    return !taken.contains(id) && !isAmong(holders, id) && !isTangled(id);
  };
  for (std::size_t k = 0; k < body.size(); ++k) {
    for (const Obstruction& met : findObstructions(world_, {body[k]}, {{}, world_.up(), lift}, is_new)) {
      if (!isLifted(group, body, met, lift)) continue;
      for (const ObjectId id : propOf(met.id)) {
        if (taken.insert(id).second) body.push_back(id);
      }
    }
  }
}

Cargo Carrying::cargoOf(std::size_t group, std::span<const ObjectId> holders) const {
  // Most props have nothing over them, and that is quick to see.
  const Group& ids = groups_[group];
  const std::vector<MeshInstance> parts = instancesOf(world_, ids);
  const Vec3 up = world_.up();
  const double base = dot(baseOf(parts, up), up);
  const auto has_something_over = [&](const MeshInstance& part) {
    const std::vector<ObjectId> near =
        world_.objectsIn(merged(part.bounds(), shifted(part, up * sizes_[group]).bounds()));
    return std::any_of(near.begin(), near.end(), [&](ObjectId id) {
      const MeshInstance other = world_.instance(id);
      return groupOf(id) != group && !isTangled(id) &&
             other.lowest(up, gapOf(world_, other)) > base + kTouchGaps * gapOf(world_, part);
    });
  };
  if (std::none_of(parts.begin(), parts.end(), has_something_over)) return {};

  const std::vector<ObjectId> lying = lyingOn(group, holders);
  const auto may_be_load = [&](ObjectId id) {
    const Group prop = propOf(id);
    const auto holds = [&](ObjectId part) { return isAmong(holders, part) && !isAmong(lying, part); };
    return isTangled(id) || std::any_of(prop.begin(), prop.end(), holds) ? Group{} : prop;
  };
  std::vector<ObjectId> ignore;
  std::copy_if(holders.begin(), holders.end(), std::back_inserter(ignore),
               [&](auto id) { return isTangled(id); });
  Group body = ids;
  appendNew(body, findLoad(world_, ids, ignore, may_be_load));
  addWhatIsLifted(group, holders, body);

  // If any of the load cannot come along then none does, since the rest may lie on that or under it.
  std::vector<ObjectId> load(body.begin() + std::ssize(ids), body.end());
  const auto can_come = [&](ObjectId id) { return groupOf(id) && !isAmong(holders, id); };
  Cargo cargo;
  (std::all_of(load.begin(), load.end(), can_come) ? cargo.carried : cargo.pinning) = std::move(load);
  return cargo;
}

bool liesOver(const World& world, ObjectId id, const Group& group) {
  const MeshInstance object = world.instance(id);
  const Ray down{object.centre(), -world.up(), kInfinity, true};
  const std::vector<MeshInstance> parts = instancesOf(world, group);
  return std::any_of(parts.begin(), parts.end(),
                     [&](const auto& part) { return castRay(part, down).has_value(); });
}

}  // namespace jostle
