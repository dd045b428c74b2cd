// Each finding is looked at afresh when its turn comes, since the scene may have changed since the audit. A
// prop is then mended by trials, from the least change to the greatest. The audit's own tests decide whether
// a trial is kept, so a repair never makes what an audit would find.
#include <numeric>

#include "contact/bearing.h"
#include "contact/load.h"
#include "contact/way_through.h"
#include "drag/gesture.h"
#include "dressing/audit/trial.h"
#include "dressing/fall.h"
#include "dressing/untangle.h"

namespace jostle {
namespace {

/// A prop that is left gets another turn after others have been mended, up to this many turns in all.
constexpr int kRepairPasses = 3;
/// A way out of one obstacle may lead into another, as in a corner. A trial takes up to this many.
constexpr int kMostWays = 6;
/// A trial is made again, up to this many times, with the props that it left hanging.
constexpr int kMostRetakes = 3;
/// A prop that touches only the side of something this many times its size hangs on it, as a cabinet does.
constexpr double kLeastWallSizes = 1.5;
/// A way out is steep if the cosine between it and up is above this.
constexpr double kSteepWay = 0.9;

using Outcome = std::optional<Reason>;  // nothing, if the prop is now sound

class Repairer {
 public:
  Repairer(Transaction& transaction, const AuditedSet& set, const std::function<void()>& heartbeat)
      : set_(set),
        world_(set.world()),
        shop_{transaction, set, ClashFinder(set), Joins(set, heartbeat), heartbeat} {}

  Outcome mend(PropId prop, Fault kind) {
    if (!world_.contains(prop)) return {};
    if (set_.isFixed(prop)) return Reason::kLocked;
    if (set_.partsOf(prop).empty()) return Reason::kNoTriangles;
    const std::vector<Clash> clashes = shop_.clashesOf({&prop, 1});
    if (kind == Fault::kTwin) return removeTwin(prop, clashes);
    if (const Clash* worst = worstOf(prop, clashes))
      return set_.mayMove(prop) ? separate(prop, clashes, *worst) : Reason::kLocked;
    if (shop_.joins.islandOf(prop).empty()) return {};
    return set_.mayMove(prop) ? bringDown(prop, clashes) : Reason::kLocked;
  }

  [[nodiscard]] const std::vector<ObjectId>& removed() const { return removed_; }

 private:
  [[nodiscard]] bool isFaultOf(PropId prop, const Clash& clash) const {
    return clash.prop == prop && clash.kind != Fault::kTwin && !set_.isMeant(prop, clash.kind);
  }

  /// Returns the worst clash that a prop must move for, or null.
  [[nodiscard]] const Clash* worstOf(PropId prop, std::span<const Clash> clashes) const {
    const auto worst = std::find_if(clashes.begin(), clashes.end(),
                                    [&](const Clash& clash) { return isFaultOf(prop, clash); });
    return worst != clashes.end() ? &*worst : nullptr;
  }

  Outcome removeTwin(PropId prop, std::span<const Clash> clashes) {
    const auto is_copy = [&](const Clash& clash) { return clash.prop == prop && clash.kind == Fault::kTwin; };
    if (std::none_of(clashes.begin(), clashes.end(), is_copy) || set_.isMeant(prop, Fault::kTwin)) return {};
    if (!set_.mayMove(prop)) return Reason::kLocked;
    for (const ObjectId id : set_.members(prop)) {
      shop_.transaction.remove(id);
      removed_.push_back(id);
    }
    shop_.joins.forget(prop);
    return {};
  }

  [[nodiscard]] std::optional<Fall> fallOf(std::span<const PropId> props) const {
    return findFall(world_, set_.partsOf(props), shop_.heartbeat, set_.backdrops());
  }

  /// Lowers a prop until it is joined. The floaters that it touches or lands on fall with it as one, so that
  /// a stack comes down as it stands. If one of those is locked, only the `riders` fall.
  Outcome setDown(Trial& trial, PropId prop, std::span<const PropId> riders) {
    for (std::vector<PropId> island; !(island = shop_.joins.islandOf(prop)).empty();) {
      const bool is_free =
          std::all_of(island.begin(), island.end(), [&](PropId one) { return set_.mayMove(one); });
      if (!is_free) island.clear();
      appendNew(island, riders);
      const std::optional<Fall> fall = fallOf(island);
      if (!fall) return Reason::kNothingBeneath;
      if (fall->by == Vec3{}) return is_free ? Reason::kShutIn : Reason::kOnLocked;
      trial.shift(island, fall->by);
    }
    return {};
  }

  /// Returns true if the trial has mended the prop, and has made no clash.
  bool isClear(const Trial& trial, PropId prop) {
    for (const PropId moved : trial.enlisted()) {
      shop_.heartbeat();
      const std::vector<Clash> clashes = shop_.clashesOf({&moved, 1});
      if (trial.madeClash(clashes) || (moved == prop && worstOf(prop, clashes) != nullptr)) return false;
    }
    return true;
  }

  Outcome bringDown(PropId prop, const std::vector<Clash>& clashes) {
    Trial trial(shop_);
    trial.enlist({&prop, 1}, &clashes);
    if (const Outcome outcome = setDown(trial, prop, shop_.withRiders(prop, clashes))) return outcome;
    if (!isClear(trial, prop)) return Reason::kShutIn;
    trial.keep();
    if (trial.enlisted().size() > 1) {
      for (const PropId fallen : trial.enlisted()) dropIfClinging(fallen);
    }
    return {};
  }

  /// Two floaters that touched side by side land when the lower one does. This lets the other go on down.
  void dropIfClinging(PropId prop) {
    shop_.heartbeat();
    const std::vector<ObjectId> parts = set_.partsOf(prop);
    if (standsOnAnyBut(prop, {})) return;
    const std::vector<Clash> clashes = shop_.clashesOf({&prop, 1});
    const std::vector<PropId> riders = shop_.withRiders(prop, clashes);
    const std::vector<PropId> holders = shop_.touching(riders);
    if (holders.size() != 1 || set_.size(holders[0]) > kLeastWallSizes * set_.size(prop)) return;
    const std::optional<Fall> fall = fallOf(riders);
    if (!fall || length(fall->by) <= set_.reachOf(world_.instance(parts[0]))) return;
    Trial trial(shop_);
    trial.shift(riders, fall->by);
    if (isClear(trial, prop) && trial.stranded().empty()) trial.keep();
  }

  /// Returns true if something that is not among `ignore` holds the prop up.
  [[nodiscard]] bool standsOnAnyBut(PropId prop, std::vector<ObjectId> ignore) const {
    const std::vector<ObjectId> parts = set_.partsOf(prop);
    ignore.insert(ignore.end(), parts.begin(), parts.end());
    std::sort(ignore.begin(), ignore.end());
    return std::any_of(parts.begin(), parts.end(),
                       [&](ObjectId id) { return isHeldUp(world_, world_.instance(id), ignore); });
  }

  /// One prop that is to be taken clear, as it stood at first.
  struct Job {
    PropId prop;
    const std::vector<Clash>& clashes;
    std::vector<PropId> riders;     // the prop, and all that moves with it
    std::vector<ObjectId> tangled;  // the objects that it clashes with, which do not ride
  };

  /// Drags the riders along the way out of the worst clash, again and again, sliding along all else. With
  /// `keeps_level`, it leaves sideways, where the shortest way would lift it off what it stands on.
  bool slideOut(Trial& trial, const Job& job, bool keeps_level) {
    GrabOptions options;
    options.ignore = job.tangled;
    options.ignore.insert(options.ignore.end(), set_.backdrops().begin(), set_.backdrops().end());
    std::vector<Clash> clashes = job.clashes;
    for (int ways = 0; const Clash* worst = worstOf(job.prop, clashes); ++ways) {
      std::optional<Vec3> way = worst->way;
      if (keeps_level && std::abs(dot(normalized(*way), world_.up())) < kSteepWay) {
        const JointShape shape(world_, set_.partsOf(job.prop));
        way = wayAlongTo(Side::kInFront, shape.instance(), world_.instance(worst->obstacle),
                         normalized(across(*way, world_.up())), shape.gap(), world_.up());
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

  /// Searches for a way among all that is round the riders, as separate() does.
  bool searchOut(Trial& trial, const Job& job) {
    const Group parts = set_.partsOf(job.riders);
    std::vector<Affine> starts;
    for (const ObjectId id : parts) starts.push_back(world_.instance(id).matrix);
    untangle(shop_.transaction, {&parts, 1}, [&](double) {
      shop_.heartbeat();
      return true;
    });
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
      const Clash* worst = worstOf(job.prop, clashes);
      if (worst == nullptr) return true;
      solid = worst->obstacle;
    }
    return false;
  }

  /// Makes one trial, in which `move` takes the prop clear and it is then set down. Neighbours that are left
  /// hanging, such as a picture on a wall, are taken along in a retake.
  Outcome attempt(Job job, bool must_stand, const std::function<bool(Trial&, const Job&)>& move) {
    Trial trial(shop_);
    trial.enlist({&job.prop, 1}, &job.clashes);
    for (int retake = 0; retake < kMostRetakes; ++retake, trial.undo()) {
      shop_.heartbeat();
      trial.enlist(job.riders);
      if (!move(trial, job)) break;
      if (must_stand && !standsOnAnyBut(job.prop, set_.partsOf(job.riders))) {
        const std::optional<Fall> fall = fallOf(job.riders);
        if (!fall) return Reason::kNothingBeneath;
        trial.shift(job.riders, fall->by);
      }
      if (const Outcome outcome = setDown(trial, job.prop, job.riders)) return outcome;
      if (!isClear(trial, job.prop)) break;
      const std::vector<PropId> stranded = trial.stranded();
      if (stranded.empty()) {
        trial.keep();
        return {};
      }
      const auto is_free = [&](PropId other) { return set_.mayMove(other); };
      if (!std::all_of(stranded.begin(), stranded.end(), is_free)) break;
      appendNew(job.riders, stranded);
    }
    return Reason::kShutIn;
  }

  /// Returns true if something that may not move lies on the riders, other than what they clash with.
  [[nodiscard]] bool isPinned(const Job& job) const {
    const std::vector<ObjectId> parts = set_.partsOf(job.riders);
    const std::vector<ObjectId> load = findLoad(world_, parts, set_.backdrops(), [&](ObjectId id) {
      const bool is_tangled = std::find(job.tangled.begin(), job.tangled.end(), id) != job.tangled.end();
      return is_tangled ? std::vector<ObjectId>{} : set_.partsOf(set_.propOf(id));
    });
    return std::any_of(load.begin(), load.end(), [&](ObjectId id) { return !set_.mayMove(set_.propOf(id)); });
  }

  Outcome separate(PropId prop, const std::vector<Clash>& clashes, const Clash& worst) {
    Job job{prop, clashes, shop_.withRiders(prop, clashes), {}};
    for (const Clash& clash : clashes) {
      const PropId other = clash.prop == prop ? clash.other : clash.prop;
      if (std::find(job.riders.begin(), job.riders.end(), other) != job.riders.end()) continue;
      // Of a large group, such as a building, only the part that it is in may be passed through.
      const bool is_whole = clash.prop != prop || set_.size(other) < kLeastWallSizes * set_.size(prop);
      appendNew(job.tangled, is_whole ? set_.partsOf(other) : std::vector{clash.obstacle});
    }
    Reason reason = Reason::kShutIn;
    const auto succeeds = [&](bool must_stand, const std::function<bool(Trial&, const Job&)>& move) {
      const Outcome outcome = attempt(job, must_stand, move);
      if (outcome == Reason::kNothingBeneath) reason = *outcome;
      return !outcome;
    };

    if (worst.kind == Fault::kCrossing) {
      const double rise = dot(normalized(worst.way), world_.up());
      std::vector<ObjectId> above = set_.partsOf(job.riders);
      above.insert(above.end(), job.tangled.begin(), job.tangled.end());
      const bool stood = rise < kSteepWay && standsOnAnyBut(prop, above);
      for (const bool keeps_level : {true, false}) {
        if (keeps_level && (!stood || std::abs(rise) < 1e-3)) continue;
        if (succeeds(stood, [&](Trial& trial, const Job& now) { return slideOut(trial, now, keeps_level); }))
          return {};
      }
      if (succeeds(stood, [&](Trial& trial, const Job& now) { return searchOut(trial, now); })) return {};
    }
    if (!worst.is_sunk_in_solid) return isPinned(job) ? Reason::kUnderLoad : reason;
    std::vector<Vec3> directions = directionsOutOf(JointShape(world_, set_.partsOf(prop)).instance(),
                                                   world_.instance(worst.obstacle), world_.up());
    if (worst.way != Vec3{}) directions.insert(directions.begin(), normalized(worst.way));
    for (const Vec3 direction : directions) {
      if (succeeds(true, [&](Trial& trial, const Job& now) {
            return digOut(trial, now, direction, worst.obstacle);
          }))
        return {};
    }
    return isPinned(job) ? Reason::kUnderLoad : reason;
  }

  const AuditedSet& set_;
  const World& world_;
  Workshop shop_;
  std::vector<ObjectId> removed_;
};

/// Returns the indices of the findings in the order of their mending. Twins go first, from the latest.
/// Floaters come down before sunk props come up to meet them, and the lowest of each kind is first.
std::vector<std::size_t> orderOfMending(const AuditedSet& set, std::span<const Finding> findings) {
  const World& world = set.world();
  std::vector<std::tuple<int, double, std::size_t>> ranks;
  for (std::size_t k = 0; k < findings.size(); ++k) {
    const Fault kind = findings[k].kind;
    const PropId prop = set.propOf(findings[k].id);
    double height = kInfinity;
    for (const ObjectId id : set.members(prop)) {
      if (world.hasBounds(id)) height = std::min(height, dot(world.instance(id).centre(), world.up()));
    }
    const int turn = kind == Fault::kTwin ? 0 : kind == Fault::kInside ? 1 : kind == Fault::kFloating ? 2 : 3;
    ranks.emplace_back(turn, kind == Fault::kTwin ? -prop : height, k);
  }
  std::sort(ranks.begin(), ranks.end());
  std::vector<std::size_t> order;
  order.reserve(ranks.size());
  for (const auto& [turn, height, k] : ranks) order.push_back(k);
  return order;
}

}  // namespace

RepairResult repair(Scene& scene, std::span<const Finding> findings, const AuditOptions& options,
                    const Progress& progress) {
  Transaction transaction(scene);
  const World& world = transaction.world();
  for (std::size_t k = 0; k < findings.size(); ++k) {
    checkIdWasGiven(transaction.scene(), findings[k].id, "findings", k);
    checkFault(findings[k].kind, "findings", k);
  }
  const AuditedSet set(transaction.scene(), options);
  double done = 0;
  Repairer repairer(transaction, set, [&] { report(progress, done); });

  RepairResult result;
  std::vector<std::size_t> waiting = orderOfMending(set, findings);
  for (int pass = 0; pass < kRepairPasses; ++pass) {
    result.left.clear();
    const std::vector<std::size_t> turns = std::exchange(waiting, {});
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      if (pass == 0) done = shareOf(turn, turns.size());
      report(progress, done);
      const Finding& finding = findings[turns[turn]];
      if (const Outcome outcome = repairer.mend(set.propOf(finding.id), finding.kind)) {
        result.left.emplace(turns[turn], *outcome);
        waiting.push_back(turns[turn]);
      }
    }
    if (waiting.size() == turns.size()) break;
  }

  for (ObjectId id = 0; id < world.idLimit(); ++id) {
    if (world.contains(id) && world.instance(id).matrix != transaction.original(id))
      result.moved.push_back(id);
  }
  result.removed = repairer.removed();
  std::sort(result.removed.begin(), result.removed.end());
  transaction.commit(progress);
  return result;
}

}  // namespace jostle
