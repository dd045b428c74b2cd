// The ways are tried from the least change to the greatest: along the ground, the shortest way out, the same
// with the rest of its row, a search among all that is round the prop, and then each direction in turn.
#include "dressing/audit/clearing.h"

#include "contact/bearing.h"
#include "contact/load.h"
#include "contact/way_through.h"
#include "drag/gesture.h"
#include "dressing/audit/lowering.h"
#include "dressing/audit/near_twin.h"
#include "dressing/footing.h"
#include "dressing/untangle.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A way out of one obstacle may lead into another, as in a corner. A trial takes up to this many.
constexpr int kMostWays = 6;
/// A trial is made again, up to this many times, with the props that it left hanging.
constexpr int kMostRetakes = 3;
/// What is this many times the size of a prop is taken for part of the building.
constexpr double kLeastBuildingSizes = 3;
/// A way out is steep if the cosine between it and up is above this.
constexpr double kSteepWay = 0.9;
/// A row makes room for a prop by up to this share of the prop's size, which hardly shows. It has up to this
/// many other props, since each takes another drag to find.
constexpr double kMostRowShift = 0.02;
constexpr int kMostInRow = 32;

class Clearing {
 public:
  explicit Clearing(Workshop& shop) : shop_(shop), set_(shop.set), world_(shop.set.world()) {}

  Unmended run(const Clash& worst, const std::vector<Clash>& clashes) {
    const PropId prop = worst.prop;
    if (isFloorUnder(worst)) return Reason::kUnderLoad;
    Job job{prop, clashes, shop_.withRiders(prop, clashes), {}, {}};
    for (const Clash& clash : clashes) {
      if (clash.prop == prop && clash.kind != Fault::kTwin && isNearTwin(set_, clash))
        return Reason::kNearTwin;
      if (clash.prop == prop && clash.kind == Fault::kCrossing) addIfPeer(job, clash.other);
      const PropId other = clash.prop == prop ? clash.other : clash.prop;
      if (job.takes(other)) continue;
      // Of a large group, such as a building, only the part that it is in may be passed through.
      const bool is_whole = clash.prop != prop || set_.size(other) < kLeastBuildingSizes * set_.size(prop);
      appendNew(job.tangled, is_whole ? set_.partsOf(other) : std::vector{clash.obstacle});
    }
    if (!job.peers.empty()) {
      for (const PropId other : shop_.touching({&prop, 1})) addIfPeer(job, other);
    }
    Reason reason = Reason::kShutIn;
    const auto succeeds = [&](bool must_stand, const std::function<bool(Trial&, const Job&)>& move) {
      const Unmended outcome = attempt(job, must_stand, move);
      if (outcome == Reason::kNothingBeneath) reason = *outcome;
      return !outcome;
    };
    const auto slides = [&](bool must_stand, std::optional<Vec3> direction) {
      return succeeds(must_stand,
                      [&](Trial& trial, const Job& now) { return slideOut(trial, now, direction); });
    };

    const Vec3 up = world_.up();
    const double rise = dot(normalized(worst.way), up);
    const std::vector<ObjectId> above = sortedUnion(set_.partsOf(job.riders), job.tangled);
    const bool stood =
        worst.kind == Fault::kCrossing && rise < kSteepWay && shop_.standsOnAnyBut(prop, above);
    if (worst.kind == Fault::kCrossing) {
      if (rise > kSteepWay && climbs(job, worst.other, worst.way)) {
        for (const Vec3 direction : levelWaysOutOf(worst)) {
          if (slides(true, direction)) return {};
        }
      }
      if (rise > kSteepWay) addWhatIsInTheWayUp(job);
      // What stands on something leaves along that, where the shortest way would lift it off.
      const bool is_slanted = std::abs(rise) > 1e-3 && std::abs(rise) < kSteepWay;
      if ((stood && is_slanted && slides(true, normalized(across(worst.way, up)))) || slides(stood, {}) ||
          (stood && shiftsRow(job, across(worst.way, up))) ||
          succeeds(stood, [&](Trial& trial, const Job& now) { return searchOut(trial, now); }))
        return {};
    }
    std::vector<Vec3> directions = directionsOutOf(JointShape(world_, set_.partsOf(prop)).instance(),
                                                   world_.instance(worst.obstacle), up);
    if (worst.is_sunk_in_solid && worst.way != Vec3{})
      directions.insert(directions.begin(), normalized(worst.way));
    for (const Vec3 direction : directions) {
      const auto dig = [&](Trial& trial, const Job& now) {
        return digOut(trial, now, direction, worst.obstacle);
      };
      if (worst.is_sunk_in_solid ? succeeds(true, dig)
                                 : dot(direction, up) > -1e-3 && slides(stood, direction))
        return {};
    }
    return isPinned(job) ? Reason::kUnderLoad : reason;
  }

 private:
  /// One prop that is to be taken clear, as it stood at first.
  struct Job {
    PropId prop;
    const std::vector<Clash>& clashes;
    std::vector<PropId> riders;     // the prop, and all that moves with it
    std::vector<ObjectId> tangled;  // the objects that it clashes with, which do not ride
    std::vector<PropId> peers;      // those of about its size that stand on the same floor

    [[nodiscard]] bool takes(PropId other) const {
      return std::find(riders.begin(), riders.end(), other) != riders.end();
    }
    [[nodiscard]] bool isTangledWith(ObjectId id) const {
      return std::find(tangled.begin(), tangled.end(), id) != tangled.end();
    }
  };

  /// Counts a neighbour as a peer if it is of about the prop's size, and both stand on the same floor.
  void addIfPeer(Job& job, PropId neighbour) const {
    if (set_.size(neighbour) > kLeastBuildingSizes * set_.size(job.prop)) return;
    const Vec3 up = world_.up();
    const JointShape own(world_, set_.partsOf(job.prop));
    const JointShape other(world_, set_.partsOf(neighbour));
    const double height = widthAlong(other.instance(), up);
    const double step = own.instance().lowest(up, own.gap()) - other.instance().lowest(up, own.gap());
    // A rug, a pallet or a platform is there to be stood on.
    if (height < widthAlong(own.instance(), up) / 2 || std::abs(step) > height / 4 ||
        (isSlab(other.instance(), up) && !isSlab(own.instance(), up)))
      return;
    if (shop_.standsOnAnyBut(job.prop, sortedUnion(set_.partsOf(job.riders), set_.partsOf(neighbour))))
      appendNew(job.peers, std::vector{neighbour});
  }

  /// Returns true if `other` is a peer, and this shift would take the prop more than halfway up it.
  [[nodiscard]] bool climbs(const Job& job, PropId other, Vec3 by) const {
    const Vec3 up = world_.up();
    return std::find(job.peers.begin(), job.peers.end(), other) != job.peers.end() &&
           dot(by, up) > widthAlong(JointShape(world_, set_.partsOf(other)).instance(), up) / 2;
  }

  /// Returns true if the prop, in making this shift, has passed through a larger or fixed object that it did
  /// not clash with. One that has no room beside its peer could otherwise end in the next room.
  [[nodiscard]] bool hasGoneThroughWall(const Job& job, Vec3 by) const {
    const Ray back{JointShape(world_, set_.partsOf(job.prop)).instance().centre(), -by, 1};
    const auto isPassed = [&](ObjectId id) {
      const PropId other = set_.propOf(id);
      return (!set_.isFixed(other) && set_.size(other) <= set_.size(job.prop)) || job.takes(other) ||
             job.isTangledWith(id);
    };
    return by != Vec3{} && castRayPast(world_, back, isPassed);
  }

  /// Returns level unit directions out of a clash, the shortest way first.
  [[nodiscard]] std::vector<Vec3> levelWaysOutOf(const Clash& clash) const {
    const Vec3 up = world_.up();
    const JointShape shape(world_, set_.partsOf(clash.prop));
    const MeshInstance other = world_.instance(clash.obstacle);
    const auto& [x, y, z] = other.matrix.linear.column;
    std::multimap<double, Vec3> ways;
    for (const Vec3 axis : {x, -x, y, -y, z, -z, shape.instance().centre() - other.centre()}) {
      if (length(across(axis, up)) <= length(axis) / 2) continue;
      const Vec3 direction = normalized(across(axis, up));
      if (const auto way = wayAlongTo(Side::kInFront, shape.instance(), other, direction, shape.gap(), up))
        ways.emplace(length(*way), direction);
    }
    std::vector<Vec3> directions;
    for (const auto& [distance, direction] : ways) directions.push_back(direction);
    return directions;
  }

  /// Drags the riders out of the worst clash, again and again, sliding along all else. They take the shortest
  /// way each time, or else the unit direction that is given.
  bool slideOut(Trial& trial, const Job& job, std::optional<Vec3> direction) {
    GrabOptions options;
    options.ignore = sortedUnion(job.tangled, set_.backdrops());
    std::vector<Clash> clashes = job.clashes;
    for (int ways = 0; const Clash* worst = shop_.worstOf(job.prop, clashes); ++ways) {
      std::optional<Vec3> way = worst->way;
      if (direction && (dot(normalized(*way), world_.up()) < kSteepWay || climbs(job, worst->other, *way))) {
        const JointShape shape(world_, set_.partsOf(job.prop));
        way = wayAlongTo(Side::kInFront, shape.instance(), world_.instance(worst->obstacle), *direction,
                         shape.gap(), world_.up());
      }
      if (ways == kMostWays || !way || *way == Vec3{}) return false;
      Gesture drag(world_, set_.partsOf(job.riders), options);
      drag.move(*way, false);
      const Vec3 by = drag.matrixOf({}).translation;
      if (length(by) < length(*way) / 100) return false;
      trial.shift(job.riders, by);
      clashes = shop_.clashesOf({&job.prop, 1});
    }
    return true;
  }

  /// Makes a trial of a short, level way, in which the props that stand in that way move too. Returns true if
  /// it is kept.
  bool shiftsRow(Job job, Vec3 way) {
    if (length(way) > kMostRowShift * set_.size(job.prop)) return false;
    GrabOptions options;
    options.ignore = sortedUnion(job.tangled, set_.backdrops());
    for (int count = 0; count <= kMostInRow; ++count) {
      const DragResult result = Gesture(world_, set_.partsOf(job.riders), options).move(way, false);
      if (result.blockers.empty())
        return count > 0 &&
               !attempt(job, true, [&](Trial& trial, const Job& now) { return slideOut(trial, now, {}); });
      const PropId next = set_.propOf(result.blockers[0]);
      if (!set_.mayMove(next) || set_.size(next) > kLeastBuildingSizes * set_.size(job.prop)) break;
      appendNew(job.riders, shop_.withRiders(next, shop_.clashesOf({&next, 1})));
    }
    return false;
  }

  /// Searches for a way among all that is round the riders, as separate() does.
  bool searchOut(Trial& trial, const Job& job) {
    const Group parts = set_.partsOf(job.riders);
    std::vector<Affine> starts;
    for (const ObjectId id : parts) starts.push_back(world_.instance(id).matrix);
    untangle(shop_.transaction, {&parts, 1}, {});
    const Vec3 by = world_.instance(parts[0]).matrix.translation - starts[0].translation;
    for (std::size_t k = 0; k < parts.size(); ++k) shop_.transaction.place(parts[k], starts[k]);
    trial.shift(job.riders, by);
    return by != Vec3{};
  }

  /// Takes buried riders straight along a unit direction, through whatever else is there, until they are
  /// clear.
  bool digOut(Trial& trial, const Job& job, Vec3 direction, ObjectId solid) {
    const JointShape shape(world_, set_.partsOf(job.riders));
    MeshInstance mover = shape.instance();
    for (int ways = 0; ways < kMostWays; ++ways) {
      const auto way =
          wayAlongTo(Side::kInFront, mover, world_.instance(solid), direction, shape.gap(), world_.up());
      if (!way || *way == Vec3{}) return false;
      trial.shift(job.riders, *way);
      mover = shifted(mover, *way);
      const std::vector<Clash> clashes = shop_.clashesOf({&job.prop, 1});
      const Clash* worst = shop_.worstOf(job.prop, clashes);
      if (worst == nullptr) return true;
      solid = worst->obstacle;
    }
    return false;
  }

  /// Makes one trial, in which `move` takes the prop clear and it is then set down. Neighbours that are left
  /// hanging, such as a picture on a wall, are taken along in a retake.
  Unmended attempt(Job job, bool must_stand, const std::function<bool(Trial&, const Job&)>& move) {
    Trial trial(shop_);
    trial.enlist({&job.prop, 1}, &job.clashes);
    const Vec3 start = world_.instance(job.prop).matrix.translation;
    const auto shiftSoFar = [&] { return world_.instance(job.prop).matrix.translation - start; };
    for (int retake = 0; retake < kMostRetakes; ++retake, trial.undo()) {
      safepoint();
      trial.enlist(job.riders);
      if (!move(trial, job) || (!job.peers.empty() && hasGoneThroughWall(job, shiftSoFar()))) break;
      if (must_stand && !shop_.standsOnAnyBut(job.prop, set_.partsOf(job.riders))) {
        const std::optional<Fall> fall = shop_.fallOf(job.riders);
        if (!fall) return Reason::kNothingBeneath;
        trial.shift(job.riders, fall->by);
      }
      if (const Unmended outcome = setDown(shop_, trial, job.prop, job.riders)) return outcome;
      const bool is_on_its_peers =
          std::ranges::any_of(job.peers, [&](PropId peer) { return climbs(job, peer, shiftSoFar()); }) &&
          !shop_.standsOnAnyBut(job.prop, sortedUnion(set_.partsOf(job.riders), set_.partsOf(job.peers)));
      if (is_on_its_peers || !trial.hasCleared(job.prop)) break;
      const std::vector<PropId> stranded = trial.stranded();
      if (stranded.empty()) {
        trial.keep();
        return {};
      }
      if (!shop_.mayAllMove(stranded)) break;
      appendNew(job.riders, stranded);
    }
    return Reason::kShutIn;
  }

  /// Adds the props that lie on the riders but would stand without them, such as a plank whose middle is on
  /// something else. They are no load, but the riders cannot rise without them.
  void addWhatIsInTheWayUp(Job& job) {
    for (std::size_t k = 0; k < job.riders.size(); ++k) {
      safepoint();
      const PropId rider = job.riders[k];
      set_.forEachNeighbour(rider, [&](ObjectId part, ObjectId id) {
        const PropId other = set_.propOf(id);
        if (!set_.mayMove(other) || set_.isMeant(other, Fault::kFloating) || job.takes(other) ||
            job.isTangledWith(id))
          return;
        const auto bearing = Bearing::between(world_, world_.instance(id), world_.instance(part));
        if (bearing && bearing->resists(-world_.up()) &&
            set_.size(other) < kLeastBuildingSizes * set_.size(job.prop))
          job.riders.push_back(other);
      });
    }
  }

  /// Returns true if something that may not move lies on the riders, other than what they clash with.
  [[nodiscard]] bool isPinned(const Job& job) const {
    const std::vector<ObjectId> parts = set_.partsOf(job.riders);
    const std::vector<ObjectId> load = findLoad(world_, parts, set_.backdrops(), [&](ObjectId id) {
      return job.isTangledWith(id) ? std::vector<ObjectId>{} : set_.partsOf(set_.propOf(id));
    });
    return std::any_of(load.begin(), load.end(), [&](ObjectId id) { return !set_.mayMove(set_.propOf(id)); });
  }

  /// Returns true if the named prop is a floor tile with something larger sunk in it. That is not mended by
  /// pushing the tile down or aside.
  [[nodiscard]] bool isFloorUnder(const Clash& clash) const {
    const Vec3 up = world_.up();
    const std::vector<ObjectId> parts = set_.partsOf(clash.prop);
    if (dot(normalized(clash.way), up) > -kSteepWay || set_.size(clash.prop) < set_.size(clash.other) / 2 ||
        !isSlab(JointShape(world_, parts).instance(), up) || isSlab(world_.instance(clash.obstacle), up))
      return false;
    const std::optional<Fall> fall =
        findFall(world_, parts, sortedUnion(set_.partsOf(clash.other), set_.backdrops()));
    return !fall || length(fall->by) < clash.amount;
  }

  Workshop& shop_;
  const AuditedSet& set_;
  const World& world_;
};

}  // namespace

Unmended takeClear(Workshop& shop, const Clash& worst, const std::vector<Clash>& clashes) {
  return Clearing(shop).run(worst, clashes);
}

}  // namespace jostle
