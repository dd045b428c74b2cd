// Each finding is looked at afresh when its turn comes, since the scene may have changed since the audit. A
// prop is then mended by trials, from the least change to the greatest. The audit's own tests decide whether
// a trial is kept, so a repair never makes what an audit would find.
#include <utility>

#include "dressing/audit/clearing.h"
#include "dressing/audit/lowering.h"

namespace jostle {
namespace {

/// A prop that is left gets another turn after others have been mended, up to this many turns in all.
constexpr int kRepairPasses = 3;

class Repairer {
 public:
  Repairer(Transaction& transaction, const AuditedSet& set)
      : set_(set), world_(set.world()), shop_{transaction, set, ClashFinder(set), Joins(set)} {}

  /// Call this before the findings that were left get another turn.
  void beginPass() { lost_.clear(); }

  Unmended mend(const Finding& finding) {
    const PropId prop = set_.propOf(finding.id);
    if (!world_.contains(prop)) return {};
    if (set_.isFixed(prop)) return Reason::kLocked;
    if (set_.partsOf(prop).empty()) return Reason::kNoTriangles;
    if (finding.kind == Fault::kTwin) return removeTwin(prop, finding.other);
    const std::vector<Clash> clashes = shop_.clashesOf({&prop, 1});
    const Reason why_it_stays = set_.isLocked(prop) ? Reason::kLocked : Reason::kLikeGround;
    if (const Clash* worst = shop_.worstOf(prop, clashes))
      return set_.mayMove(prop) ? takeClear(shop_, *worst, clashes) : why_it_stays;
    if (lost_.contains(prop)) return Reason::kNothingBeneath;
    if (shop_.joins.islandOf(prop).empty()) return {};
    if (!set_.mayMove(prop)) return why_it_stays;
    const Unmended outcome = bringDown(shop_, prop, clashes);
    if (outcome == Reason::kNothingBeneath) {
      // The rest of its island would only try the same fall again.
      const std::vector<PropId> island = shop_.joins.islandOf(prop);
      if (shop_.mayAllMove(island)) lost_.insert(island.begin(), island.end());
    }
    return outcome;
  }

  [[nodiscard]] const std::vector<ObjectId>& removed() const { return removed_; }

 private:
  /// Returns true if the prop is still a twin. `original` is what the audit found, and is tried first.
  bool isTwin(PropId prop, std::optional<ObjectId> original) {
    if (original && world_.contains(*original) && set_.propOf(*original) == *original &&
        set_.precedes(*original, prop) && set_.areIdentical(*original, prop))
      return true;
    const std::vector<Clash> clashes = shop_.clashesOf({&prop, 1});
    return std::any_of(clashes.begin(), clashes.end(),
                       [&](const Clash& clash) { return clash.prop == prop && clash.kind == Fault::kTwin; });
  }

  Unmended removeTwin(PropId prop, std::optional<ObjectId> original) {
    if (set_.isMeant(prop, Fault::kTwin) || !isTwin(prop, original)) return {};
    if (set_.isLocked(prop)) return Reason::kLocked;
    for (const ObjectId id : set_.members(prop)) {
      shop_.transaction.remove(id);
      removed_.push_back(id);
    }
    shop_.joins.forget(prop);
    return {};
  }

  const AuditedSet& set_;
  const World& world_;
  Workshop shop_;
  std::vector<ObjectId> removed_;
  HashSet<PropId> lost_;  // the floaters that have nothing beneath them, in this pass
};

/// Returns the indices of the findings in the order of their mending. Twins go first, from the latest.
/// Floaters come down before sunk props come up to meet them, and the lowest of each kind is first.
std::vector<std::size_t> orderOfMending(const AuditedSet& set, std::span<const Finding> findings) {
  const World& world = set.world();
  std::vector<std::tuple<int, double, std::size_t>> ranks;
  for (std::size_t k = 0; k < findings.size(); ++k) {
    safepoint();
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
                    const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const World& world = transaction.world();
  for (std::size_t k = 0; k < findings.size(); ++k) {
    checkIdWasGiven(transaction.scene(), findings[k].id, "findings", k);
    checkFault(findings[k].kind, "findings", k);
  }
  const AuditedSet set(transaction.scene(), options);
  Repairer repairer(transaction, set);

  RepairResult result;
  std::vector<std::size_t> waiting = orderOfMending(set, findings);
  for (int pass = 0; pass < kRepairPasses; ++pass) {
    result.left.clear();
    repairer.beginPass();
    const std::vector<std::size_t> turns = std::exchange(waiting, {});
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      pass == 0 ? report(progress, shareOf(turn, turns.size())) : safepoint();
      if (const Unmended outcome = repairer.mend(findings[turns[turn]])) {
        result.left.emplace(turns[turn], *outcome);
        waiting.push_back(turns[turn]);
      }
    }
    if (waiting.size() == turns.size()) break;
  }

  for (const ObjectId id : world.ids()) {
    safepoint();
    if (world.instance(id).matrix != transaction.original(id)) result.moved.push_back(id);
  }
  result.removed = repairer.removed();
  std::sort(result.removed.begin(), result.removed.end());
  transaction.commit(progress);
  return result;
}

}  // namespace jostle
