// The load grows outward from the objects, one contact at a time, and stops at each prop that stands without
// it. A prop stands if its centre of mass is over its support polygon. Settling it would be more exact, but
// props that were put in place by hand are seldom in balance, and must come along all the same.
#include "contact/load.h"

#include <deque>
#include <map>
#include <set>

#include "base/check.h"
#include "base/safepoint.h"
#include "contact/bearing.h"
#include "contact/overlap.h"
#include "geometry/mass.h"

namespace jostle {
namespace {

/// A prop still stands if its centre is outside its support polygon by this share of its size.
constexpr double kBalanceSlack = 0.01;
/// The support polygon is measured in this many directions, from up to this many pairs of triangles.
constexpr int kPolygonSides = 32;
constexpr std::size_t kFootprintPairs = 20000;

/// A prop more than this many times the size of another does not lean on it. This keeps a wall or a terrain
/// from being examined, with all that touches it.
constexpr double kLargestLeaner = 4;

/// An object that is bedded in another of this many times its size does not hold that up, though on a cliff
/// it may seem to.
constexpr double kLeastGroundSizes = 16;

struct Neighbour {
  ObjectId id;
  Bearing bearing;
  bool holds_up;
  std::optional<std::vector<Vec3>> footprint{};
};

struct Prop {
  std::vector<ObjectId> members;  // none if it must never move
  double size = 0;
  std::optional<std::vector<Neighbour>> neighbours{};
};

struct Balance {
  bool stands = false;
  Vec3 tips_toward;  // zero if nothing holds it up
};

class LoadSearch {
 public:
  LoadSearch(const World& world, std::span<const ObjectId> ids, std::span<const ObjectId> ignore,
             const PropOf& prop_of)
      : world_(world), prop_of_(prop_of), ignored_(ignore.begin(), ignore.end()) {
    for (const ObjectId id : ids) {
      if (moving_.insert(id).second) queue_.push_back(id);
      if (world.hasBounds(id)) size_ = std::max(size_, world.instance(id).size());
    }
  }

  std::vector<ObjectId> run() {
    while (!queue_.empty()) {
      for (; !queue_.empty(); queue_.pop_front()) examineRound(queue_.front());
      takeUngrounded();
    }
    std::sort(load_.begin(), load_.end());
    return std::move(load_);
  }

 private:
  [[nodiscard]] std::vector<ObjectId> objectsNear(ObjectId id) const {
    safepoint();
    if (!world_.hasTriangles(id)) return {};
    const MeshInstance instance = world_.instance(id);
    std::vector<ObjectId> near;
    world_.broadPhase().overlapping(
        grown(instance.bounds(), Bearing::reachOf(world_, instance)), [&](ObjectId other) {
          if (other != id && !ignored_.contains(other) && world_.hasTriangles(other)) near.push_back(other);
        });
    return near;
  }

  [[nodiscard]] bool isKnownToStay(ObjectId id) const {
    const auto known = prop_of_id_.find(id);
    return known != prop_of_id_.end() && known->second->members.empty();
  }

  /// Takes each prop that touches this moving object and would fall.
  void examineRound(ObjectId id) {
    for (const ObjectId other : objectsNear(id)) {
      if (moving_.contains(other) || isKnownToStay(other)) continue;
      const MeshInstance holder = world_.instance(id);
      const MeshInstance near = world_.instance(other);
      if (near.size() > kLeastGroundSizes * holder.size() && overlap(world_, near, holder)) {
        propOf(other);  // Ground that never moves is then spared this test for all else that is bedded in it.
        continue;
      }
      const auto bearing = Bearing::between(world_, near, holder);
      if (!bearing) continue;
      Prop& prop = propOf(other);
      if (!prop.members.empty() && falls(prop, *bearing, holder)) take(prop);
    }
  }

  /// Decides on a prop, given its bearing on one moving object.
  bool falls(Prop& prop, const Bearing& bearing, const MeshInstance& holder) {
    const double size = holder.size();
    // What the object stands on or in stays, even if the object also touches its ceiling.
    const bool is_held_up = bearing.resists(-world_.up());
    if ((prop.size > size || !is_held_up) && bearing.reversed().resists(-world_.up())) return false;
    if (!is_held_up && prop.size > kLargestLeaner * size) return false;

    const Balance without = balanceOn(prop, [&](ObjectId id) { return !moving_.contains(id); });
    if (without.stands) {
      if (is_held_up) standing_.push_back(&prop);
      return false;
    }
    if (!is_held_up) return without.tips_toward != Vec3{} && bearing.resists(without.tips_toward);
    // A large thing that is only touched from beneath at its side is part of the building, as a ceiling is.
    return prop.size <= size_ || isOver(prop, holder) ||
           balanceOn(prop, [](ObjectId) { return true; }).stands;
  }

  /// Returns true if the middle of a prop is over the holder's box.
  [[nodiscard]] bool isOver(const Prop& prop, const MeshInstance& holder) const {
    Aabb box;
    for (const ObjectId id : prop.members) {
      if (world_.hasBounds(id)) box = merged(box, world_.instance(id).bounds());
    }
    const Vec3 level = holder.centre() + across(box.centre() - holder.centre(), world_.up());
    return intersect(holder.bounds(), {level, level});
  }

  /// Props in a heap may each seem to stand on the others. Takes those that nothing else holds up in the end.
  void takeUngrounded() {
    std::set<ObjectId> doubtful;
    for (const Prop* prop : standing_) doubtful.insert(prop->members.begin(), prop->members.end());
    const auto is_ground = [&](ObjectId id) { return !moving_.contains(id) && !doubtful.contains(id); };
    for (std::size_t count = 0; count != doubtful.size();) {
      count = doubtful.size();
      for (Prop* prop : standing_) {
        if (!doubtful.contains(prop->members[0]) || moving_.contains(prop->members[0]) ||
            !balanceOn(*prop, is_ground).stands)
          continue;
        for (const ObjectId id : prop->members) doubtful.erase(id);
      }
    }
    for (const Prop* prop : standing_) {
      if (doubtful.contains(prop->members[0])) take(*prop);
    }
  }

  void take(const Prop& prop) {
    for (const ObjectId id : prop.members) {
      if (!moving_.insert(id).second) continue;
      load_.push_back(id);
      queue_.push_back(id);
    }
  }

  Prop& propOf(ObjectId id) {
    if (const auto known = prop_of_id_.find(id); known != prop_of_id_.end()) return *known->second;
    Prop& prop = props_.emplace_back(Prop{prop_of_ ? prop_of_(id) : std::vector{id}});
    if (!prop.members.empty()) prop.members.push_back(id);
    std::sort(prop.members.begin(), prop.members.end());
    prop.members.erase(std::unique(prop.members.begin(), prop.members.end()), prop.members.end());
    prop_of_id_[id] = &prop;
    for (const ObjectId member : prop.members) {
      if (!world_.contains(member))
        refuse("prop_of gave ", member, " for ", id, ", which is not in the scene");
      if (world_.hasBounds(member)) prop.size = std::max(prop.size, world_.instance(member).size());
      prop_of_id_[member] = &prop;
    }
    return prop;
  }

  std::vector<Neighbour>& neighboursOf(Prop& prop) {
    if (prop.neighbours) return *prop.neighbours;
    std::vector<Neighbour>& neighbours = prop.neighbours.emplace();
    for (const ObjectId member : prop.members) {
      for (const ObjectId id : objectsNear(member)) {
        if (std::binary_search(prop.members.begin(), prop.members.end(), id)) continue;
        if (const auto bearing = Bearing::between(world_, world_.instance(member), world_.instance(id)))
          neighbours.push_back({id, *bearing, bearing->resists(-world_.up())});
      }
    }
    return neighbours;
  }

  /// Returns how a prop would stand on those of its neighbours that `counts` accepts.
  template <class Counts>
  Balance balanceOn(Prop& prop, const Counts& counts) {
    safepoint();
    const Vec3 up = world_.up();
    std::vector<Vec3> points;
    for (Neighbour& neighbour : neighboursOf(prop)) {
      if (!neighbour.holds_up || !counts(neighbour.id)) continue;
      // Ground holds what is bedded in it, as it does a post.
      if (neighbour.bearing.isBedded() && world_.instance(neighbour.id).size() > kLargestLeaner * prop.size)
        return {true, {}};
      if (!neighbour.footprint) neighbour.footprint = neighbour.bearing.footprint(-up, kFootprintPairs);
      points.insert(points.end(), neighbour.footprint->begin(), neighbour.footprint->end());
    }
    if (points.empty()) return {};

    Mass mass;
    for (const ObjectId id : prop.members) {
      if (world_.hasTriangles(id)) mass.include(masses_.weigh(world_.instance(id)));
    }
    Balance balance{true, {}};
    double least = -kBalanceSlack * prop.size;
    for (int k = 0; k < kPolygonSides; ++k) {
      const Vec3 side = fromTurn(up * (2 * kPi * k / kPolygonSides)) * perpendicular(up);
      double reach = -kInfinity;
      for (const Vec3 point : points) reach = std::max(reach, dot(point - mass.centre, side));
      if (reach >= least) continue;
      least = reach;
      balance = {false, side};
    }
    return balance;
  }

  const World& world_;
  const PropOf& prop_of_;
  std::set<ObjectId> ignored_;
  double size_ = 0;            // of the largest object that was asked about
  std::set<ObjectId> moving_;  // those objects, and the load so far
  std::deque<ObjectId> queue_;
  std::vector<ObjectId> load_;
  std::deque<Prop> props_;
  std::map<ObjectId, Prop*> prop_of_id_;
  std::vector<Prop*> standing_;  // the props that moving objects hold up, but that seem to stand without them
  MassCache masses_;
};

}  // namespace

std::vector<ObjectId> findLoad(const World& world, std::span<const ObjectId> ids,
                               std::span<const ObjectId> ignore, const PropOf& prop_of) {
  return LoadSearch(world, ids, ignore, prop_of).run();
}

}  // namespace jostle
