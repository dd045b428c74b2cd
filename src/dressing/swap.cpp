// Swap: new props take the places of old ones, lowest first, and what stood on the old ones is seated again.
#include <set>

#include "base/check.h"
#include "contact/bearing.h"
#include "contact/load.h"
#include "drag/gesture.h"
#include "dressing/fall.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// A new prop has room if it need move aside, and up or down, by less than these shares of its size.
constexpr double kMostAside = 0.5;
constexpr double kMostSwapRise = 0.25;

constexpr int kInwardSteps = 6;

class Swap {
 public:
  Swap(Transaction& transaction, std::span<const Group> olds, std::span<const Group> news,
       const PropOf& prop_of)
      : transaction_(transaction), world_(transaction.world()), prop_of_(prop_of) {
    for (const Group& group : news) absent_.insert(group.begin(), group.end());
    for (const Group& group : olds) {
      for (const ObjectId id : group) old_groups_[id] = &group;
    }
  }

  /// Returns the height of a group's lowest point, or with `side` at -1, the negative of its highest.
  [[nodiscard]] double extreme(const Group& group, double side = 1) const {
    double least = kInfinity;
    for (const MeshInstance& instance : instancesOf(world_, group))
      least = std::min(least, instance.lowest(world_.up() * side, kGapPerSize * instance.size()));
    return least;
  }

  /// Returns false, with everything as it was, if there is no room.
  bool replace(const Group& old, const Group& fresh) {
    if (instancesOf(world_, old).empty() || instancesOf(world_, fresh).empty()) return false;
    const bool rests = restsOnSomething(world_, old, absent());
    std::vector<Group> load = loadOf(old);
    std::vector<std::pair<ObjectId, Affine>> before;
    for (const Group& prop : load) {
      for (const ObjectId id : prop) before.emplace_back(id, world_.instance(id).matrix);
      absent_.insert(prop.begin(), prop.end());
    }
    absent_.insert(old.begin(), old.end());

    bool has_room = takePlace(old, fresh, rests);
    for (const Group& prop : load) has_room = has_room && setDown(prop, old, fresh);

    for (const auto& [id, matrix] : before) {
      if (!has_room) transaction_.place(id, matrix);
      if (world_.instance(id).matrix != matrix) moved_.insert(id);
      absent_.erase(id);
    }
    if (has_room) {
      kept_.insert(fresh.begin(), fresh.end());
    } else {
      for (const ObjectId id : old) absent_.erase(id);
      absent_.insert(fresh.begin(), fresh.end());
    }
    return has_room;
  }

  /// Returns the objects that are to be removed, in ascending order.
  [[nodiscard]] std::vector<ObjectId> absent() const { return {absent_.begin(), absent_.end()}; }

  [[nodiscard]] std::vector<ObjectId> moved() const {
    std::vector<ObjectId> ids;
    std::copy_if(moved_.begin(), moved_.end(), std::back_inserter(ids),
                 [&](ObjectId id) { return !absent_.contains(id) && !kept_.contains(id); });
    return ids;
  }

 private:
  /// Returns the props that rest on a group, lowest first.
  std::vector<Group> loadOf(const Group& group) {
    std::map<ObjectId, Group> props;
    const PropOf prop_of = [&](ObjectId id) {
      if (kept_.contains(id)) return Group{};
      const auto old = old_groups_.find(id);
      return props[id] = old != old_groups_.end() ? *old->second : prop_of_ ? prop_of_(id) : Group{id};
    };
    const std::vector<ObjectId> ids = findLoad(world_, group, absent(), prop_of);
    std::vector<std::pair<double, Group>> ranked;
    for (auto& [id, members] : props) {
      if (!std::binary_search(ids.begin(), ids.end(), id)) continue;
      if (std::find(members.begin(), members.end(), id) == members.end()) members.push_back(id);
      ranked.emplace_back(extreme(members), members);
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<Group> load;
    load.reserve(ranked.size());
    for (auto& [height, members] : ranked) load.push_back(std::move(members));
    return load;
  }

  /// Seats the new group where the old one is. There is room only if it ends near, and as well supported.
  bool takePlace(const Group& old, const Group& fresh, bool rests) {
    const Vec3 up = world_.up();
    const std::vector<MeshInstance> instances = instancesOf(world_, old);
    const Vec3 base = baseOf(instances, up);
    const bool was_over_ground = rests && isOverGround(world_, old, absent());
    const std::optional<Vec3> wall = rests ? std::nullopt : wayToWall(old);
    if (!seat(fresh, {.point = base, .normal = up, .anchor = instances[0].centre()}, rests)) return false;
    const double size = std::max(sizeOf(world_, old), sizeOf(world_, fresh));
    if (wall) closeUpTo(fresh, *wall * size);
    const Vec3 moved = baseOf(instancesOf(world_, fresh), up) - base;
    return length(across(moved, up)) < kMostAside * size && std::abs(dot(moved, up)) < kMostSwapRise * size &&
           (!was_over_ground || isOverGround(world_, fresh, absent()));
  }

  /// Sets a prop of the load down on the new group, from as high above it as it was above the old. If that is
  /// off the edge, it moves in toward the middle.
  bool setDown(const Group& prop, const Group& old, const Group& fresh) {
    const Vec3 up = world_.up();
    const double rise = extreme(old, -1) - extreme(fresh, -1);
    const Vec3 base = baseOf(instancesOf(world_, prop), up);
    const Vec3 inward = across(baseOf(instancesOf(world_, fresh), up) - base, up);
    const auto seatAt = [&](double share) {
      return seat(prop, {.point = base + up * std::max(rise, 0.0) + inward * share, .normal = up}, true);
    };
    const double lowest = dot(base, up) + std::min(rise, 0.0) - kMostSwapRise * sizeOf(world_, prop);
    for (int step = 0; step <= kInwardSteps; ++step) {
      if (seatAt(1.0 * step / kInwardSteps) && extreme(prop) > lowest &&
          isOverGround(world_, prop, absent(), fresh))
        return true;
    }
    return seatAt(0);
  }

  /// Returns the direction, along one of its own axes, of what a hanging group is fixed to.
  [[nodiscard]] std::optional<Vec3> wayToWall(const Group& group) const {
    for (const MeshInstance& instance : instancesOf(world_, group)) {
      for (const ObjectId id :
           world_.objectsIn(grown(instance.bounds(), Bearing::reachOf(world_, instance)))) {
        if (absent_.contains(id) || world_.instance(id).size() <= instance.size()) continue;
        const std::optional<Bearing> bearing = Bearing::between(world_, instance, world_.instance(id));
        for (const Vec3 axis : ownAxes(instance.matrix.linear).column) {
          if (bearing && bearing->resists(axis)) return axis;
          if (bearing && bearing->resists(-axis)) return -axis;
        }
      }
    }
    return {};
  }

  /// Moves a group along a way until it touches, if it does.
  void closeUpTo(const Group& group, Vec3 way) {
    GrabOptions options;
    options.ignore = absent();
    options.within = {way};
    Gesture gesture(world_, group, options);
    if (const DragResult result = gesture.move(way, false); result.status == Status::kBlocked)
      transaction_.move(group, {{}, result.offset});
  }

  /// Brings an absent group in near the request's point, and lets it fall if it is to rest.
  bool seat(const Group& group, SeatRequest request, bool rests) {
    for (const ObjectId id : group) absent_.erase(id);
    GrabOptions options;
    options.ignore = absent();
    request.must_touch = false;
    const std::optional<Seat> found = Seater(Selection(world_, group, options, {})).seat(request);
    if (!found) return false;
    transaction_.move(group, {{}, found->pose.offset});
    if (!rests || restsOnSomething(world_, group, options.ignore)) return true;
    if (const std::optional<Fall> fall = findFall(world_, group, options.ignore))
      transaction_.move(group, {{}, fall->by});
    return true;
  }

  Transaction& transaction_;
  const World& world_;
  const PropOf& prop_of_;
  std::map<ObjectId, const Group*> old_groups_;
  std::set<ObjectId> absent_;  // the objects that have not come in yet, or have gone
  std::set<ObjectId> kept_;    // the new objects that have been seated
  std::set<ObjectId> moved_;
};

}  // namespace

SwapResult swapProps(Scene& scene, std::span<const Group> olds, std::span<const Group> news,
                     const PropOf& prop_of, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  if (olds.size() != news.size()) refuse("olds has ", olds.size(), " groups, but news has ", news.size());
  Transaction transaction(scene);
  std::set<ObjectId> seen;
  const auto check = [&](std::span<const Group> groups, std::string_view name) {
    std::vector<Group> checked;
    for (std::size_t k = 0; k < groups.size(); ++k) {
      if (groups[k].empty()) refuse(element(name, k), " is empty");
      checked.push_back(checkedIds(transaction.scene(), groups[k], element(name, k)));
      for (const ObjectId id : checked.back()) {
        if (!seen.insert(id).second) refuse(element(name, k), " has ", id, ", which is in another group too");
      }
    }
    return checked;
  };
  const std::vector<Group> old_groups = check(olds, "olds");
  const std::vector<Group> new_groups = check(news, "news");

  Swap swap(transaction, old_groups, new_groups, prop_of);
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t k = 0; k < olds.size(); ++k) order.emplace_back(swap.extreme(old_groups[k]), k);
  std::sort(order.begin(), order.end());
  SwapResult result;
  for (const auto& [height, k] : order) {
    report(progress, shareOf(result.done.size() + result.left.size(), order.size()));
    (swap.replace(old_groups[k], new_groups[k]) ? result.done : result.left).push_back(k);
  }
  std::sort(result.done.begin(), result.done.end());
  std::sort(result.left.begin(), result.left.end());
  result.moved = swap.moved();
  for (const ObjectId id : swap.absent()) transaction.remove(id);
  transaction.commit(progress);
  return result;
}

}  // namespace jostle
