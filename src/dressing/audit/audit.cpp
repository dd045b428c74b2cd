// The audit tests every pair of near objects once. That shows the clashes, and the contacts that join most
// props to something fixed. A search from each prop that is left then shows whether it floats.
#include "jostle/audit.h"

#include <array>
#include <map>

#include "base/long_loops.h"
#include "base/progress.h"
#include "dressing/audit/clash.h"
#include "dressing/audit/joins.h"
#include "dressing/fall.h"

namespace jostle {
namespace {

/// The shares of the work that are done once the pairs have been tested, the clashes measured, and the
/// floaters found.
constexpr double kPairsDone = 0.5;
constexpr double kClashesDone = 0.93;
constexpr double kFloatersFound = 0.95;

class Auditor {
 public:
  Auditor(const AuditedSet& set, const Progress& progress)
      : set_(set), world_(set.world()), progress_(progress), joins_(set) {}

  std::vector<Finding> run() {
    ClashFinder finder(set_);
    const std::vector<Clash> copies = findIdentical();
    std::vector<Meeting> suspects = testPairs(finder);
    nameClashes(finder.judge(std::move(suspects), partOf(progress_, kPairsDone, kClashesDone)));
    nameIdentical(copies);
    nameFloaters(findFloaters());
    report(progress_, 1);
    std::vector<Finding> findings;
    findings.reserve(named_.size());
    for (const auto& [prop, finding] : named_) findings.push_back(finding);
    return findings;
  }

 private:
  /// Finds the twins whose meshes and matrices equal their originals'. An instancer that has gone wrong
  /// leaves thousands in one place, which would make millions of pairs.
  std::vector<Clash> findIdentical() {
    std::vector<std::tuple<double, double, double, bool, PropId>> places;
    for (const PropId prop : world_.ids()) {
      safepoint();
      if (set_.propOf(prop) != prop || !world_.hasBounds(prop)) continue;
      const Vec3 centre = world_.instance(prop).centre();
      places.emplace_back(centre.x, centre.y, centre.z, !set_.isFixed(prop), prop);
    }
    longSort(places);
    std::vector<Clash> copies;
    std::vector<PropId> originals;  // those at the present place
    for (const auto& place : places) {
      safepoint();
      const PropId prop = std::get<PropId>(place);
      if (!originals.empty() && world_.instance(originals[0]).centre() != world_.instance(prop).centre())
        originals.clear();
      const auto original = std::find_if(originals.begin(), originals.end(),
                                         [&](PropId other) { return set_.areIdentical(other, prop); });
      if (original == originals.end() || !world_.hasTriangles(prop)) {
        originals.push_back(prop);
      } else {
        copies.push_back({prop, *original, Fault::kTwin, 0, *original, {}});
        twins_.insert(prop);
        joins_.leaveOut(prop);
        entangled_[*original].push_back(prop);
      }
    }
    return copies;
  }

  void nameIdentical(const std::vector<Clash>& copies) {
    for (const Clash& copy : copies) {
      // The original may have turned out to be a twin itself.
      const auto named = named_.find(copy.other);
      const bool is_twin = named != named_.end() && named->second.kind == Fault::kTwin;
      if (!set_.isMeant(copy.prop, Fault::kTwin))
        named_.try_emplace(copy.prop,
                           Finding{copy.prop, Fault::kTwin, 0, is_twin ? named->second.other : copy.other});
    }
  }

  /// Returns the suspect meetings, and joins what the contacts show to be joined.
  std::vector<Meeting> testPairs(ClashFinder& finder) {
    std::vector<Meeting> suspects;
    std::vector<std::pair<PropId, PropId>> contacts;  // in both orders
    const PairSearch search{.reach = [&](const MeshInstance& small) { return set_.reachOf(small); },
                            .wants = [&](ObjectId a, ObjectId b) { return set_.areCompared(a, b); },
                            .skips = [&](ObjectId id) { return twins_.contains(id); }};
    forEachBatchOfPairs(world_, search, partOf(progress_, 0, kPairsDone),
                        [&](std::span<const ObjectPair> pairs) {
                          for (const Meeting& meeting : finder.meet(pairs)) {
                            if (meeting.isSuspect()) suspects.push_back(meeting);
                            if (!meeting.touch) continue;
                            const PropId small = set_.propOf(meeting.pair.small);
                            const PropId large = set_.propOf(meeting.pair.large);
                            if (joins_.isKnown(large)) {
                              joins_.join(small, large);
                            } else {
                              contacts.insert(contacts.end(), {{small, large}, {large, small}});
                            }
                          }
                        });
    longSort(contacts);
    std::vector<PropId> holders;
    for (const auto& [holder, held] : contacts) {
      if (joins_.isKnown(holder) && (holders.empty() || holders.back() != holder)) holders.push_back(holder);
    }
    for (std::size_t k = 0; k < holders.size(); ++k) {
      safepoint();
      auto contact = std::lower_bound(contacts.begin(), contacts.end(), std::pair(holders[k], PropId{0}));
      for (; contact != contacts.end() && contact->first == holders[k]; ++contact) {
        if (joins_.isKnown(contact->second)) continue;
        joins_.join(contact->second, contact->first);
        holders.push_back(contact->second);
      }
    }
    return suspects;
  }

  void nameClashes(const std::vector<Clash>& clashes) {
    for (const Clash& clash : clashes) {
      if (clash.kind == Fault::kTwin) twins_.insert(clash.prop);
    }
    for (const Clash& clash : clashes) {
      entangled_[clash.other].push_back(clash.prop);
      // Whatever else is wrong with a twin, or with what meets it, is told of its original.
      const bool is_echo =
          clash.kind != Fault::kTwin && (twins_.contains(clash.prop) || twins_.contains(clash.other));
      if (!is_echo && !set_.isMeant(clash.prop, clash.kind))
        named_.try_emplace(clash.prop, Finding{clash.prop, clash.kind, clash.amount, clash.other});
    }
  }

  /// Returns every prop that is no twin and is not joined, ascending.
  std::vector<PropId> findFloaters() {
    std::vector<PropId> floaters;
    std::vector<bool> floats(world_.slotCount());
    const Progress searching = partOf(progress_, kClashesDone, kFloatersFound);
    const std::size_t batch = batchSizeFor(floats.size());
    for (std::size_t slot = 0; slot < floats.size(); ++slot) {
      if (slot % batch == 0) report(searching, shareOf(slot, floats.size()));
      const PropId prop = world_.idAt(slot);
      if (set_.propOf(prop) != prop || joins_.isKnown(prop) || twins_.contains(prop) ||
          set_.partsOf(prop).empty())
        continue;
      if (!floats[slot]) {
        for (const PropId other : joins_.islandOf(prop)) floats[world_.slotOf(other)] = true;
      }
      if (floats[slot]) floaters.push_back(prop);
    }
    return floaters;
  }

  /// Returns the finding for the first of some floaters that fall as one.
  Finding dropOf(std::span<const PropId> props) {
    const PropId prop = props[0];
    std::vector<ObjectId> ignore(set_.backdrops().begin(), set_.backdrops().end());
    if (const auto within = entangled_.find(prop); within != entangled_.end()) {
      const std::vector<ObjectId> parts = set_.partsOf(within->second);
      ignore.insert(ignore.end(), parts.begin(), parts.end());
    }
    const std::vector<ObjectId> parts = set_.partsOf(props);
    const std::optional<Fall> fall = findFall(world_, parts, ignore);
    Finding finding{prop, Fault::kFloating, fall ? length(fall->by) : kInfinity, {}};
    if (!fall) return finding;
    // The fall may also brush a twin, or a floater that is lodged in this one.
    const auto doubtOf = [&](PropId other) {
      return std::pair(twins_.contains(other), !joins_.isKnown(other));
    };
    for (const ObjectId id : fall->supports) {
      if (!finding.other || doubtOf(set_.propOf(id)) < doubtOf(*finding.other))
        finding.other = set_.propOf(id);
    }
    return finding;
  }

  void nameFloaters(const std::vector<PropId>& floaters) {
    std::map<PropId, Finding> drops;
    for (const PropId prop : floaters) {
      report(progress_, kFloatersFound + (1 - kFloatersFound) * shareOf(drops.size(), floaters.size()));
      drops.emplace(prop, dropOf({&prop, 1}));
    }
    // One that rests on another floater has as far to fall as the bottom of their stack.
    const auto restsOnFloater = [&](const Finding& drop) {
      return drop.other && drops.contains(*drop.other) &&
             drop.amount <= set_.reachOf(set_.partsOf(drop.id)[0]);
    };
    HashSet<PropId> followed;
    for (const PropId prop : floaters) {
      safepoint();
      std::vector<Finding*> stack{&drops.at(prop)};
      while (followed.insert(stack.back()->id).second && restsOnFloater(*stack.back()))
        stack.push_back(&drops.at(*stack.back()->other));
      Finding bottom = *stack.back();
      if (std::any_of(stack.begin(), stack.end(),
                      [&](const Finding* drop) { return drop->id == bottom.other; })) {
        // Floaters that are hooked together each rest on the other, so the stack has no bottom.
        std::vector<PropId> island = joins_.islandOf(prop);
        for (const Finding* drop : stack) appendNew(island, std::array{drop->id});
        bottom = dropOf(island);
        for (const PropId member : island) {
          if (drops.contains(member) && followed.insert(member).second) stack.push_back(&drops.at(member));
        }
      }
      for (Finding* drop : stack) *drop = {drop->id, Fault::kFloating, bottom.amount, bottom.other};
      named_.try_emplace(prop, drops.at(prop));
    }
  }

  const AuditedSet& set_;
  const World& world_;
  const Progress& progress_;
  Joins joins_;
  HashSet<PropId> twins_;
  HashMap<PropId, std::vector<PropId>>
      entangled_;  // for each prop, those that are named for clashing with it
  std::map<PropId, Finding> named_;
};

}  // namespace

const char* nameOf(Fault fault) {
  return std::array{"floating", "crossing", "twin", "inside"}.at(static_cast<std::size_t>(fault));
}

std::vector<Finding> audit(const Scene& scene, const AuditOptions& options, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  SceneState& state = *scene.state();
  const SceneCall call(state);
  // A repair accepts a fixed object that has gone since its audit. Here the whole set might then float.
  if (options.fixed) checkIds(state, *options.fixed, "fixed");
  state.world.refresh();
  const AuditedSet set(state, options);
  return Auditor(set, progress).run();
}

}  // namespace jostle
