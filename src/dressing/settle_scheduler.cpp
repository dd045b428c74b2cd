// Groups take turns, lowest first, each coming to rest while the others stand still. Whatever was touching
// one that moved has another turn. That alone would leave a brick on the far end of an overhanging plank, so
// each group is then tried together with everything that it carries. The work grows with the number of
// groups, where stepping them all at once also takes longer the deeper the heap is.
#include "dressing/settle_scheduler.h"

#include <utility>

#include "base/long_loops.h"
#include "contact/gap.h"
#include "dressing/attempt.h"
#include "dressing/fall.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// A group that carries more than this is buried, and counts as held. The cost of a trial grows with the
/// cube of the number of bodies.
constexpr std::size_t kMaxLoad = 11;
/// A larger load that is no wider than this is a tower, and is tried as one rigid body.
constexpr std::size_t kTowerWidth = 2;
constexpr std::size_t kMaxTower = 256;

/// A fall of fewer gaps than this is not worth making.
constexpr double kLeastFallGaps = 4;

/// The steps in one turn. A prop alone has enough to roll down a hill, but a load need only start to topple.
constexpr int kStepsAlone = 4000;
constexpr int kStepsLoaded = 24;
constexpr int kStepsAsTower = 6;

/// Every move lowers the heap, so settling does end. This many turns for each prop bound how long it may
/// take.
constexpr std::size_t kTurnsEach = 500;
/// No one prop moves more often than this, so that two links of a falling chain leave turns for the others.
constexpr std::size_t kMostMoves = 2000;

/// Returns the objects outside the group that are near enough to matter to it, among those that are `wanted`.
std::vector<ObjectId> touching(const World& world, const Group& group,
                               const std::function<bool(ObjectId)>& wanted = {}) {
  std::vector<ObjectId> ids;
  for (const ObjectId id : group) {
    if (!world.hasTriangles(id)) continue;
    const MeshInstance instance = world.instance(id);
    const double gap = gapOf(world, instance);
    for (const ObjectId other : world.objectsIn(grown(instance.bounds(), 5 * kWakeGaps * gap))) {
      if ((wanted && !wanted(other)) || std::find(group.begin(), group.end(), other) != group.end()) continue;
      const double reach = kWakeGaps * std::clamp(gapOf(world, world.instance(other)), gap, 5 * gap);
      if (isNear(instance, world.instance(other), reach)) ids.push_back(other);
    }
  }
  return ids;
}

std::size_t threadsOf(const Transaction& transaction) {
  return Executor(transaction.scene().threads).threads();
}

}  // namespace

SettleScheduler::SettleScheduler(Transaction& transaction, ShapeCache& shapes, const TumbleSettings& settings,
                                 std::span<const Group> groups, std::function<void(std::size_t)> heard)
    : transaction_(transaction),
      world_(transaction.world()),
      shapes_(shapes),
      settings_(settings),
      heard_(std::move(heard)),
      props_(groups.size()),
      turns_left_(kTurnsEach * (groups.size() + 10)),
      alone_(threadsOf(transaction),
             [this](std::size_t prop) {
               return tryOut({&prop, 1});
             }),
      loaded_(threadsOf(transaction), [this](std::size_t prop) { return tryOut(withLoad(prop)); }) {
  for (std::size_t k = 0; k < groups.size(); ++k) {
    safepoint();
    props_[k].ids = &groups[k];
    props_[k].loose =
        std::any_of(groups[k].begin(), groups[k].end(), [&](ObjectId id) { return world_.hasTriangles(id); });
    if (!props_[k].loose) reasons_[k] = Reason::kNoTriangles;
    for (const ObjectId id : groups[k]) {
      prop_of_[id] = k;
      props_[k].start.push_back(world_.instance(id).matrix);
      if (world_.hasTriangles(id))
        shapes.masses.weigh(world_.instance(id));  // before threads share the cache
    }
  }
}

/// Tumbles some props without changing the world, so it may run on any thread.
SettleScheduler::Trial SettleScheduler::tryOut(std::span<const std::size_t> props) const {
  std::vector<const Group*> groups;
  Group tower;
  for (const std::size_t prop : props) {
    groups.push_back(props_[prop].ids);
    tower.insert(tower.end(), groups.back()->begin(), groups.back()->end());
  }
  const bool is_tower = props.size() > kMaxLoad + 1;
  if (is_tower) groups = {&tower};
  Island island(world_, shapes_, groups);
  if (island.isWedged()) return {true, {}, {}};
  const int steps = props.size() == 1 ? kStepsAlone : is_tower ? kStepsAsTower : kStepsLoaded;
  Trial trial{false, tumble(island, world_.up(), settings_, steps), {}};
  for (std::size_t k = 0; k < props.size(); ++k)
    trial.motions.push_back(island.bodies()[k % groups.size()].moved);
  return trial;
}

void SettleScheduler::forgetTrials() {
  alone_.forget();
  loaded_.forget();
}

double SettleScheduler::largestGap(const Group& ids) const {
  double gap = 0;
  for (const ObjectId id : ids)
    gap = std::max(gap, world_.hasBounds(id) ? gapOf(world_, world_.instance(id)) : 0);
  return gap;
}

void SettleScheduler::enqueue(std::size_t prop) {
  safepoint();
  if (!props_[prop].loose || props_[prop].waiting) return;
  props_[prop].waiting = true;
  double height = kInfinity;
  for (const ObjectId id : *props_[prop].ids) {
    if (!world_.hasTriangles(id)) continue;
    const MeshInstance instance = world_.instance(id);
    height = std::min(height, instance.lowest(world_.up(), gapOf(world_, instance)));
  }
  queue_.emplace(height, prop);
}

/// Queues a prop, its riders, and every prop that touches it.
void SettleScheduler::wakeAround(std::size_t prop) {
  enqueue(prop);
  const auto isAsleep = [&](ObjectId id) {
    const auto found = prop_of_.find(id);
    return found != prop_of_.end() && !props_[found->second].waiting;
  };
  for (const ObjectId id : touching(world_, *props_[prop].ids, isAsleep)) enqueue(prop_of_.at(id));
  for (const std::size_t rider : props_[prop].riders) enqueue(rider);
}

/// Moves props, and wakes whatever touches them where they were and where they arrive.
void SettleScheduler::move(std::span<const std::size_t> props, std::span<const Affine> motions) {
  forgetTrials();
  std::vector<bool> queued(props.size());  // the others join the queue when they have their new heights
  for (std::size_t k = 0; k < props.size(); ++k) queued[k] = std::exchange(props_[props[k]].waiting, true);
  for (const std::size_t prop : props) wakeAround(prop);
  for (std::size_t k = 0; k < props.size(); ++k) {
    transaction_.move(*props_[props[k]].ids, motions[k]);
    ++props_[props[k]].moves;
    props_[props[k]].waiting = queued[k];
    enqueue(props[k]);
  }
  for (const std::size_t prop : props) wakeAround(prop);
}

/// Records that a prop now rests on these objects and on no others.
void SettleScheduler::setSupports(std::size_t prop, std::span<const ObjectId> ids) {
  Prop& self = props_[prop];
  for (const std::size_t support : self.supports) {
    std::erase(props_[support].riders, prop);
    props_[support].stale = true;
  }
  self.supports.clear();
  self.grounded = false;
  self.stale = true;
  for (const ObjectId id : ids) {
    const auto found = prop_of_.find(id);
    if (found == prop_of_.end() || !props_[found->second].loose) {
      self.grounded = self.was_grounded = true;
    } else if (std::find(self.supports.begin(), self.supports.end(), found->second) == self.supports.end()) {
      self.supports.push_back(found->second);
      std::vector<std::size_t>& riders = props_[found->second].riders;
      riders.insert(std::lower_bound(riders.begin(), riders.end(), prop), prop);
    }
  }
}

void SettleScheduler::takeTurn(std::size_t prop) {
  const auto trial_now = [&] {
    return alone_.take(prop, [&](std::size_t most) {
      std::vector<std::size_t> next;
      for (auto entry = queue_.begin(); entry != queue_.end() && next.size() < most; ++entry) {
        const Prop& later = props_[entry->second];
        if (!later.seen && start_ != Start::kLanded) break;  // it will most likely drop, and void the rest
        if (later.loose) next.push_back(entry->second);
      }
      return next;
    });
  };
  // On its first turn a prop drops straight down, first with its company and then alone. One that has landed
  // is spared that if what it rests on would stop the drop at once.
  std::optional<Trial> trial;
  if (!std::exchange(props_[prop].seen, true)) {
    ++seen_;
    if (start_ == Start::kLanded) trial = trial_now();
    if (!trial || trial->result.clearance > kLeastFallGaps * largestGap(*props_[prop].ids)) {
      if (const std::vector<std::size_t> company = companyOf(prop); company.size() > 1) lower(company);
      lowerAlone(prop);
      if (!props_[prop].loose) return;
      if (props_[prop].moves > 0) trial.reset();
    }
  }
  // Then it tumbles, as an island of one.
  if (!trial) trial = trial_now();
  if (trial->is_wedged) return lowerAlone(prop);  // as a peg in its hole, it can only go straight down
  setSupports(prop, trial->result.supports);
  if (trial->result.kind == TumbleResult::kMoved) move({&prop, 1}, trial->motions);
  if (trial->result.kind == TumbleResult::kLost) giveUp(prop, Reason::kFallsAway);
}

/// Returns the prop and whatever hangs in the air with it, touching. One at a time, the bricks of a wall
/// could not fall into the exact slots that the others left. Returns nothing if they touch anything else.
std::vector<std::size_t> SettleScheduler::companyOf(std::size_t prop) {
  if (std::exchange(props_[prop].accompanied, true)) return {};
  std::vector<std::size_t> company{prop};
  std::set<std::size_t> members{prop};
  for (std::size_t k = 0; k < company.size(); ++k) {
    for (const ObjectId id : touching(world_, *props_[company[k]].ids)) {
      const auto found = prop_of_.find(id);
      if (found != prop_of_.end() && members.contains(found->second)) continue;
      if (found == prop_of_.end() || std::exchange(props_[found->second].accompanied, true)) return {};
      company.push_back(found->second);
      members.insert(found->second);
    }
  }
  return company;
}

/// Lowers props straight down as one. It uses a drag, which slips past flush edges. Returns what they land
/// on, if anything.
std::optional<std::vector<ObjectId>> SettleScheduler::lower(std::span<const std::size_t> props) {
  Group ids;
  for (const std::size_t prop : props)
    ids.insert(ids.end(), props_[prop].ids->begin(), props_[prop].ids->end());
  const std::optional<Fall> fall = findFall(world_, ids);
  if (!fall) return {};
  if (-dot(fall->by, world_.up()) > kLeastFallGaps * largestGap(ids))
    move(props, std::vector(props.size(), Affine{{}, fall->by}));
  return fall->supports;
}

void SettleScheduler::lowerAlone(std::size_t prop) {
  const auto supports = lower({&prop, 1});
  setSupports(prop, supports.value_or(std::vector<ObjectId>{}));
  if (!supports) giveUp(prop, whyNothingIsBeneath(prop));
}

Reason SettleScheduler::whyNothingIsBeneath(std::size_t prop) const {
  return props_[prop].was_grounded ? Reason::kFallsAway : Reason::kNothingBeneath;
}

/// Gives up on a prop that has nothing to land on. It goes back where it was, unless something has fallen
/// there.
void SettleScheduler::giveUp(std::size_t prop, Reason reason) {
  props_[prop].loose = false;
  reasons_[prop] = reason;
  wakeAround(prop);
  if (props_[prop].moves == 0) return;
  forgetTrials();
  const Group& ids = *props_[prop].ids;
  std::vector<Affine> now;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    now.push_back(world_.instance(ids[k]).matrix);
    transaction_.place(ids[k], props_[prop].start[k]);
  }
  if (!findClashes(world_, ids).empty()) {
    for (std::size_t k = 0; k < ids.size(); ++k) transaction_.place(ids[k], now[k]);
  }
  wakeAround(prop);
}

/// Returns the prop and all that rests on it, or nothing if that is too many to try.
std::vector<std::size_t> SettleScheduler::withLoad(std::size_t prop) const {
  std::vector<std::size_t> all{prop};
  std::size_t widest = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (const std::size_t rider : props_[all[k]].riders) {
      if (std::find(all.begin(), all.end(), rider) != all.end()) continue;
      widest = std::max(widest, all.size() - k);
      if (all.size() > (widest <= kTowerWidth ? kMaxTower : kMaxLoad)) return {};
      all.push_back(rider);
    }
  }
  return all;
}

/// Tries each load in which something has changed, and returns true if anything moved.
bool SettleScheduler::tryLoads() {
  std::vector<std::size_t> due;
  for (std::size_t k = 0; k < props_.size(); ++k) {
    safepoint();
    const std::vector<std::size_t> all = withLoad(k);
    if (std::any_of(all.begin(), all.end(), [&](std::size_t prop) { return props_[prop].stale; }))
      due.push_back(k);
  }
  for (Prop& prop : props_) prop.stale = false;
  bool moved = false;
  const auto is_loaded = [&](std::size_t prop) { return props_[prop].loose && withLoad(prop).size() > 1; };
  for (auto current = due.begin(); current != due.end(); ++current) {
    safepoint();
    const std::size_t prop = *current;
    if (!is_loaded(prop)) continue;
    if (turns_left_ == 0 || props_[prop].moves >= kMostMoves) {
      reasons_[prop] = Reason::kOutOfSteps;
      continue;
    }
    heard_(seen_);
    --turns_left_;
    const Trial trial = loaded_.take(prop, [&](std::size_t most) {
      std::vector<std::size_t> next;
      for (auto later = current + 1; later != due.end() && next.size() < most; ++later) {
        if (is_loaded(*later)) next.push_back(*later);
      }
      return next;
    });
    if (trial.result.kind != TumbleResult::kMoved) continue;
    move(withLoad(prop), trial.motions);
    drain();
    moved = true;
  }
  return moved;
}

/// Gives each queued prop its turn, lowest first, until the queue is empty.
void SettleScheduler::drain() {
  for (; !queue_.empty() && turns_left_ > 0; --turns_left_) {
    const std::size_t prop = queue_.begin()->second;
    queue_.erase(queue_.begin());
    props_[prop].waiting = false;
    if (!props_[prop].loose) continue;
    heard_(seen_);
    if (props_[prop].moves < kMostMoves) {
      takeTurn(prop);
    } else {
      setSupports(prop, {});
      reasons_[prop] = Reason::kOutOfSteps;
    }
  }
}

std::vector<std::size_t> SettleScheduler::settle(Start start) {
  start_ = start;
  // Bring each prop to rest by itself.
  for (std::size_t k = 0; k < props_.size(); ++k) enqueue(k);
  drain();
  // Try each with what it carries, until no load gives way.
  while (tryLoads()) {
  }
  explainRestless();
  std::vector<std::size_t> landed;
  longLoop(props_.size(), [&](std::size_t k) {
    if (!isLeft(reasons_, k)) landed.push_back(k);
  });
  longClear(props_);
  return landed;
}

/// Returns, for each prop, whether a chain of supports joins it to something fixed.
std::vector<bool> SettleScheduler::findSupported() const {
  std::vector<std::size_t> found;
  std::vector<bool> supported(props_.size());
  longLoop(props_.size(), [&](std::size_t k) {
    supported[k] = props_[k].loose && props_[k].grounded;
    if (supported[k]) found.push_back(k);
  });
  Pacer pace;
  for (std::size_t k = 0; k < found.size(); ++k) {
    pace();
    for (const std::size_t rider : props_[found[k]].riders) {
      if (!supported[rider]) found.push_back(rider);
      supported[rider] = true;
    }
  }
  return supported;
}

/// Gives a reason to each prop that still waits for a turn, or that nothing fixed holds up.
void SettleScheduler::explainRestless() {
  for (const auto& [height, prop] : queue_) reasons_.try_emplace(prop, Reason::kOutOfSteps);
  const std::vector<bool> supported = findSupported();
  std::vector<std::size_t> adrift;
  Group ids;
  for (std::size_t k = 0; k < props_.size(); ++k) {
    if (!props_[k].loose || supported[k]) continue;
    adrift.push_back(k);
    ids.insert(ids.end(), props_[k].ids->begin(), props_[k].ids->end());
  }
  for (const std::size_t prop : adrift) {
    if (!findFall(world_, *props_[prop].ids, ids)) {
      reasons_[prop] = whyNothingIsBeneath(prop);
    } else if (!restsOnSomething(world_, *props_[prop].ids, ids)) {
      reasons_[prop] = Reason::kOutOfSteps;
    }
  }
}

}  // namespace jostle
