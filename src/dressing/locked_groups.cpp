// Dropping, settling and separating groups whose channels are locked.
//
// The dressing calls know no locks, and masking a channel of their result could leave a crossing. So each
// group has a place on a ladder of motions, from the freest to the strictest. When its result breaks a lock,
// it goes one rung down and everything starts again. A group that is off the ladder stays, as an obstacle.
#include <map>
#include <set>
#include <string>

#include "contact/overlap.h"
#include "dressing/bedding.h"
#include "dressing/drop.h"
#include "dressing/settle.h"
#include "dressing/untangle.h"
#include "jostle/math.h"
#include "jostle/placing_controls.h"
#include "jostle/props.h"

namespace jostle {
namespace {

/// One of the engine's calls on groups. `props` are the objects of all the groups on any rung.
using DressingCall = std::function<void(Transaction&, std::span<const Group>, std::span<const ObjectId> props,
                                        const Progress&, Reasons<std::size_t>*)>;

/// The share of a shift that may fall on a locked channel. Hosts' axes come from floats.
constexpr double kLockedShare = 1e-6;

/// Groups on different rungs fall in separate calls, so a mixed stack comes down one layer in each round of
/// calls. The limit is for two groups that would nudge each other for ever.
constexpr std::size_t kMostRounds = 64;

bool hasLock(const std::array<bool, 3>& flags) { return flags[0] || flags[1] || flags[2]; }

Mat3 unitTranslateAxes(const Locks& locks) {
  const auto& [x, y, z] = locks.translate_axes;
  return {{normalized(x), normalized(y), normalized(z)}};
}

bool keepsTranslateLocks(const Locks& locks, Vec3 shift) {
  if (!hasLock(locks.translate)) return true;
  const Vec3 change = inverse(unitTranslateAxes(locks)) * shift;
  for (int k = 0; k < 3; ++k) {
    if (locks.translate[k] && std::abs(at(change, k)) > kLockedShare * length(shift)) return false;
  }
  return true;
}

/// The engine's calls each see only some of the groups, so they could neither find an id that two rungs
/// share nor give a group's index.
void checkLockedGroups(const Scene& scene, std::span<const LockedGroup> groups) {
  std::map<ObjectId, std::size_t> owners;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    try {
      for (const ObjectId id : groups[k].ids) {
        static_cast<void>(scene.matrix(id));  // which refuses an unknown id
        if (const std::size_t owner = owners.emplace(id, k).first->second; owner != k) {
          throw InputError("object " + std::to_string(id) + " is also in groups[" + std::to_string(owner) +
                           "]");
        }
      }
      const Locks& locks = groups[k].locks;
      if (hasLock(locks.translate) && !(std::abs(determinant(unitTranslateAxes(locks))) > 1e-9))
        throw InputError("the translate_axes of its locks lie in one plane, or are not finite");
    } catch (const InputError& error) {
      throw InputError("groups[" + std::to_string(k) + "]: " + error.what());
    }
  }
}

class MotionLadder {
 public:
  MotionLadder(Scene& scene, std::span<const LockedGroup> groups, std::vector<DressingCall> rungs,
               const CanStore& can_store, const Progress& progress)
      : scene_(scene), groups_(groups), rungs_(std::move(rungs)), can_store_(can_store), progress_(progress) {
    checkLockedGroups(scene, groups);
  }

  /// Lets a group take part, starting on this rung.
  void enter(std::size_t group, std::size_t rung) {
    members_[group] = {rung, matricesOf(group), {}};
    props_.insert(props_.end(), groups_[group].ids.begin(), groups_[group].ids.end());
  }
  /// Sets a call to make first on the groups of all the rungs at once, if they are not all on the same one.
  void beginWith(DressingCall call) { opening_ = std::move(call); }

  GroupsResult run() {
    try {
      while (!moveAll()) restore();
      report(progress_, 1);
    } catch (...) {
      const Supervisor::Scope never_cancelled(nullptr);
      restore();
      throw;
    }
    GroupsResult result;
    for (const auto& [group, member] : members_) {
      if (member.reason) result.reasons[group] = *member.reason;
      (member.isLeft() ? result.left : result.done).push_back(group);
    }
    return result;
  }

 private:
  struct Member {
    std::size_t rung = 0;
    std::vector<Matrix4> start;
    std::optional<Reason> reason;

    [[nodiscard]] bool isLeft() const { return reason && *reason != Reason::kOutOfSteps; }
  };
  enum class Pass { kNothingMoved, kMoved, kBrokeLock };

  /// Moves the groups of each rung in turn, the strictest first, until every rung has had its turn since
  /// another last moved something. Returns false as soon as a group has had to go down a rung.
  bool moveAll() {
    const std::size_t count = rungs_.size();
    const auto all = [&](const Member& member) { return member.rung < count; };
    if (opening_ && isOnSeveralRungs() && moveSome(opening_, all) == Pass::kBrokeLock) return false;
    std::size_t at_rest = 0;
    for (std::size_t turn = 0; at_rest < count && turn < kMostRounds * count; ++turn) {
      const std::size_t rung = count - 1 - turn % count;
      const Pass pass = moveSome(rungs_[rung], [&](const Member& member) { return member.rung == rung; });
      if (pass == Pass::kBrokeLock) return false;
      at_rest = pass == Pass::kMoved ? 1 : at_rest + 1;
    }
    // A group that moved in one call and was left by a later one must not have moved at all.
    bool stands = true;
    for (auto& [group, member] : members_) {
      if (!member.isLeft() || matricesOf(group) == member.start) continue;
      member.rung = count;
      stands = false;
    }
    return stands;
  }

  [[nodiscard]] bool isOnSeveralRungs() const {
    std::set<std::size_t> used;
    for (const auto& [group, member] : members_) {
      if (member.rung < rungs_.size()) used.insert(member.rung);
    }
    return used.size() > 1;
  }

  Pass moveSome(const DressingCall& call, const std::function<bool(const Member&)>& takes_part) {
    std::vector<std::size_t> chosen;
    std::vector<Group> ids;
    std::vector<std::vector<Matrix4>> before;
    for (auto& [group, member] : members_) {
      if (!takes_part(member)) continue;
      member.reason.reset();
      chosen.push_back(group);
      ids.push_back(groups_[group].ids);
      before.push_back(matricesOf(group));
    }
    if (chosen.empty()) return Pass::kNothingMoved;

    // The number of passes is not known ahead, so each fills a part of what is left of the progress bar.
    const double from = share_;
    const double part = 0.95 * (1 - from) * static_cast<double>(chosen.size()) / members_.size();
    share_ = from + part;
    Reasons<std::size_t> reasons;
    {
      // The transaction ends here, since `can_store` reads the scene.
      Transaction transaction(scene_);
      call(transaction, checkedGroups(transaction.scene(), ids), props_, partOf(progress_, from, share_),
           &reasons);
      transaction.commit({});
    }
    for (const auto& [k, reason] : reasons) members_[chosen[k]].reason = reason;

    Pass pass = Pass::kNothingMoved;
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      if (matricesOf(chosen[k]) == before[k]) continue;
      if (!isAllowed(chosen[k])) {
        ++members_[chosen[k]].rung;
        members_[chosen[k]].reason = Reason::kLocked;
        pass = Pass::kBrokeLock;
      } else if (pass == Pass::kNothingMoved) {
        pass = Pass::kMoved;
      }
    }
    return pass;
  }

  /// A group with locks never turns, so the shift of its first object is the shift of its transform.
  [[nodiscard]] bool isAllowed(std::size_t group) const {
    const Vec3 shift = toAffine(scene_.matrix(groups_[group].ids[0])).translation -
                       toAffine(members_.at(group).start[0]).translation;
    return (!can_store_ || can_store_(group)) && keepsTranslateLocks(groups_[group].locks, shift);
  }

  [[nodiscard]] std::vector<Matrix4> matricesOf(std::size_t group) const {
    std::vector<Matrix4> matrices;
    matrices.reserve(groups_[group].ids.size());
    for (const ObjectId id : groups_[group].ids) matrices.push_back(scene_.matrix(id));
    return matrices;
  }

  void restore() {
    for (auto& [group, member] : members_) {
      if (matricesOf(group) == member.start) continue;
      for (std::size_t k = 0; k < member.start.size(); ++k)
        scene_.setMatrix(groups_[group].ids[k], member.start[k]);
    }
  }

  Scene& scene_;
  std::span<const LockedGroup> groups_;
  std::vector<DressingCall> rungs_;
  DressingCall opening_;
  std::vector<ObjectId> props_;
  const CanStore& can_store_;
  const Progress& progress_;
  /// By the index of the group.
  std::map<std::size_t, Member> members_;
  double share_ = 0;
};

DressingCall landing(Reasons<std::size_t> (*land)(Transaction&, std::span<const Group>, const Progress&),
                     double bed) {
  return [=](Transaction& transaction, auto groups, auto props, const Progress& heard, auto* reasons) {
    landAndBed(transaction, groups, std::bind_front(land, std::ref(transaction)), {bed, props}, heard,
               reasons);
  };
}

/// This is how the groups settle that may only fall straight down. One that overlaps something is left, since
/// it would not be on this rung if it could come clear.
Reasons<std::size_t> dropThoseClear(Transaction& transaction, std::span<const Group> groups,
                                    const Progress& progress) {
  Reasons<std::size_t> reasons;
  std::vector<std::size_t> clear;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    if (overlappedBy(transaction.world(), groups[k]).empty()) {
      clear.push_back(k);
    } else {
      reasons[k] = Reason::kLocked;
    }
  }
  reasons.merge(attemptOn(groups, clear, std::bind_front(dropEach, std::ref(transaction)), progress));
  return reasons;
}

DressingCall settling(const SettleOptions& options) {
  return [options](Transaction& transaction, auto groups, auto props, const Progress& heard, auto* reasons) {
    settleWithin(transaction, groups, options, heard, reasons, props);
  };
}

/// A prop and its load may be on different rungs, so they are separated together before they settle apart.
DressingCall separatingUnbedded(double bed) {
  return [bed](Transaction& transaction, auto groups, auto props, const Progress& heard, auto* /*reasons*/) {
    std::vector<Group> loose;
    for (const std::size_t k : findUnbedded(transaction.world(), groups, {bed, props}, partOf(heard, 0, 0.1)))
      loose.push_back(groups[k]);
    untangle(transaction, loose, partOf(heard, 0.1, 1));
  };
}

GroupsResult moveOrStay(Scene& scene, std::span<const LockedGroup> groups, const DressingCall& call,
                        const CanStore& can_store, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  MotionLadder ladder(scene, groups, {call}, can_store, progress);
  for (std::size_t k = 0; k < groups.size(); ++k) ladder.enter(k, 0);
  return ladder.run();
}

GroupsResult settleChosen(Scene& scene, std::span<const LockedGroup> groups,
                          const std::function<bool(const LockedGroup&)>& is_chosen,
                          const SettleOptions& options, const CanStore& can_store,
                          const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  constexpr std::size_t kTipping = 0, kUpright = 1;
  settleControls().check(options);
  SettleOptions upright = options;
  upright.upright = true;
  MotionLadder ladder(scene, groups,
                      {settling(options), settling(upright), landing(dropThoseClear, options.bed)}, can_store,
                      progress);
  ladder.beginWith(separatingUnbedded(options.bed));
  for (std::size_t k = 0; k < groups.size(); ++k) {
    const Locks& locks = groups[k].locks;
    const bool may_tip = !options.upright && !hasLock(locks.rotate) && !hasLock(locks.translate);
    if (is_chosen(groups[k])) ladder.enter(k, may_tip ? kTipping : kUpright);
  }
  return ladder.run();
}

}  // namespace

GroupsResult settleWithLocks(Scene& scene, std::span<const LockedGroup> groups, const SettleOptions& options,
                             const CanStore& can_store, const Progress& progress) {
  const auto all = [](const LockedGroup&) { return true; };
  return settleChosen(scene, groups, all, options, can_store, progress);
}

GroupsResult settleAfterDrag(Scene& scene, std::span<const LockedGroup> groups,
                             std::span<const ObjectId> grabbed, std::span<const ObjectId> pushed,
                             const SettleOptions& options, const CanStore& can_store,
                             const Progress& progress) {
  std::set<ObjectId> moved(grabbed.begin(), grabbed.end());
  moved.insert(pushed.begin(), pushed.end());
  const auto has_moved = [&](const LockedGroup& group) {
    return std::any_of(group.ids.begin(), group.ids.end(), [&](ObjectId id) { return moved.contains(id); });
  };
  return settleChosen(scene, groups, has_moved, options, can_store, progress);
}

GroupsResult dropWithLocks(Scene& scene, std::span<const LockedGroup> groups, const CanStore& can_store,
                           const Progress& progress, double bed) {
  checkBed(bed);
  return moveOrStay(scene, groups, landing(dropEach, bed), can_store, progress);
}

GroupsResult separateWithLocks(Scene& scene, std::span<const LockedGroup> groups, const CanStore& can_store,
                               const Progress& progress) {
  const auto separating = [](Transaction& transaction, auto ids, auto /*props*/, const Progress& heard,
                             auto* reasons) { untangle(transaction, ids, heard, reasons); };
  return moveOrStay(scene, groups, separating, can_store, progress);
}

}  // namespace jostle
