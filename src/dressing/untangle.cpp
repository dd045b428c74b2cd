// Each group that overlaps something is depenetrated among all the other objects. Every runner of that search
// is a drag that ignores what the group is in and slides along everything else, so no way out leads through a
// wall.
#include "dressing/untangle.h"

#include <map>
#include <utility>

#include "contact/bearing.h"
#include "contact/depenetration.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "drag/gesture.h"
#include "dressing/carrying.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// Sliding back can change which way is the shortest, so the first few to come clear are compared.
constexpr int kFinishers = 3;
constexpr std::size_t kCrossingsPerStride = 16;

/// A runner that was sent further than this many gaps, and made less than this share of the way, is barred.
constexpr double kBarredGaps = 100;
constexpr double kBarredShare = 0.25;

/// Of the objects that have a part's own mesh, only so many have a say in one stride. A clump of copies that
/// are a little out of place would otherwise cost its square.
constexpr int kMostLookalikes = 4;

/// How far a group got in each direction. The copies that left before it only took up room, so an exact copy
/// that starts in the same place goes on from there. Without that, each would search past all the others.
class TriedWays {
 public:
  struct Way {
    Vec3 direction;
    double distance = 0;  ///< To the furthest place that was tried.
    bool is_barred = false;
  };

  /// Forgets them all, unless these parts are just like the last.
  void startFrom(std::span<const MeshInstance> parts) {
    const auto same = [](const auto& a, const auto& b) { return a.mesh == b.mesh && a.matrix == b.matrix; };
    if (std::equal(parts.begin(), parts.end(), parts_.begin(), parts_.end(), same)) return;
    parts_.assign(parts.begin(), parts.end());
    ways_.clear();
  }

  /// Returns what is known of a unit direction.
  Way& along(Vec3 direction) {
    constexpr double kOneWay = 0.9999;
    const auto known = std::find_if(ways_.begin(), ways_.end(),
                                    [&](const Way& way) { return dot(way.direction, direction) > kOneWay; });
    return known != ways_.end() ? *known : ways_.emplace_back(Way{direction});
  }

 private:
  std::vector<MeshInstance> parts_;
  std::vector<Way> ways_;
};

/// One group among all the objects of a scene.
class GroupEscape final : public DepenetrationSpace {
 public:
  /// The way out may lead through the `holders`, which the group overlaps, and through whatever is
  /// `passable`. The group must stay under the objects that are `pinning` it.
  GroupEscape(Transaction& transaction, const Group& group, std::vector<ObjectId> holders,
              std::span<const ObjectId> passable, std::span<const ObjectId> pinning, TriedWays& tried)
      : transaction_(transaction),
        world_(transaction.world()),
        group_(group),
        tried_(tried),
        holders_(std::move(holders)) {
    options_.ignore = holders_;
    std::copy_if(passable.begin(), passable.end(), std::back_inserter(options_.ignore),
                 [&](ObjectId id) { return std::find(group.begin(), group.end(), id) == group.end(); });
    std::sort(options_.ignore.begin(), options_.ignore.end());
    // Of holders that are exact copies one stands for all, or a clump of copies would cost its square.
    std::vector<ObjectId> distinct = withoutCopies(world_, holders_);
    std::set_difference(holders_.begin(), holders_.end(), distinct.begin(), distinct.end(),
                        std::back_inserter(copies_.ignore));
    holders_ = std::move(distinct);
    for (const ObjectId id : group) {
      start_.push_back(world_.instance(id).matrix);
      if (!world_.hasTriangles(id)) continue;
      parts_.push_back(world_.instance(id));
      gap_ = std::min(gap_, gapOf(world_, parts_.back()));
      box_ = merged(box_, parts_.back().bounds());
    }
    JOSTLE_ASSERT(!parts_.empty());
    tried_.startFrom(parts_);
    for (const ObjectId id : pinning) {
      if (world_.hasTriangles(id)) pins_.push_back(pinOf(id));
    }
  }

  /// Moves the group clear and returns its shift, or leaves it where it is if there is no way.
  std::optional<Vec3> run() {
    // Other objects may bar the likely ways, so also try level ways from each holder, and ways all round.
    const Vec3 up = world_.up();
    std::vector<Vec3> hints;
    hints.reserve(holders_.size());
    for (const ObjectId id : holders_)
      hints.push_back(across(box_.centre() - world_.instance(id).centre(), up));
    for (const Vec3 way : directionsRound({{perpendicular(up), cross(up, perpendicular(up)), up}}))
      hints.push_back(way);

    const std::optional<Vec3> way =
        depenetrate(*this, {.gap = gap_,
                            .up = up,
                            .axes = parts_[0].matrix.linear,
                            .reach = pins_.empty() ? kMaxMagnitude : length(box_.extent()),
                            .hints = hints,
                            .may_pass_ground = false,
                            .finishers = kFinishers,
                            .crossings_per_stride = kCrossingsPerStride});
    if (way) placeAt(*way);
    return way;
  }

  [[nodiscard]] std::vector<Crossing> crossingsAt(Vec3 offset, std::size_t most) const override {
    std::vector<Crossing> found;
    for (const MeshInstance& part : parts_) {
      const MeshInstance moved = shifted(part, offset);
      int lookalikes = 0;
      for (const ObjectId id : world_.objectsIn(grown(moved.bounds(), gap_))) {
        const MeshInstance other = world_.instance(id);
        if (!std::binary_search(options_.ignore.begin(), options_.ignore.end(), id) ||
            std::binary_search(copies_.ignore.begin(), copies_.ignore.end(), id) ||
            (other.mesh == part.mesh && lookalikes == kMostLookalikes))
          continue;
        const std::size_t known = found.size();
        findCrossings(moved, other, gap_, most, found);
        if (other.mesh == part.mesh && found.size() > known) ++lookalikes;
      }
    }
    return found;
  }

  [[nodiscard]] double headStart(Vec3 direction) const override { return tried_.along(direction).distance; }

  std::optional<Vec3> advance(std::size_t runner, Vec3 target) override {
    if (target == Vec3{}) return target;
    TriedWays::Way& way = tried_.along(normalized(target));
    if (way.is_barred) return {};
    way.distance = length(target);
    Gesture& drag = drags_.try_emplace(runner, world_, group_, options_).first->second;
    drag.move(target, false);
    const Vec3 offset = drag.matrixOf(start_[0]).translation - start_[0].translation;
    const bool is_barred =
        length(target) > kBarredGaps * gap_ && dot(offset, target) < kBarredShare * lengthSq(target);
    if (!is_barred || crossingsAt(offset, 1).empty()) return offset;
    way.is_barred = true;
    return {};
  }

  /// Drags the group back toward its start, colliding with everything. The end must overlap nothing.
  std::optional<Vec3> finish(Vec3 offset) override {
    if (isBuried(offset)) return {};
    placeAt(offset);
    Gesture drag(world_, group_, copies_);
    drag.move(-offset, false);
    const Vec3 end = drag.matrixOf(world_.instance(group_[0]).matrix).translation - start_[0].translation;
    placeAt(end);
    const bool clear = keepsItsLoad() && overlappedBy(world_, group_).empty();
    for (std::size_t k = 0; k < group_.size(); ++k) transaction_.place(group_[k], start_[k]);
    return clear ? std::optional(end) : std::nullopt;
  }

 private:
  /// How a load that stays where it is lies on the group.
  struct Pin {
    ObjectId id;
    bool is_over;
    bool touches;
  };

  [[nodiscard]] Pin pinOf(ObjectId id) const {
    const MeshInstance load = world_.instance(id);
    const std::vector<MeshInstance> parts = instancesOf(world_, group_);
    const auto touches = [&](const MeshInstance& part) {
      return isNear(load, part, Bearing::reachOf(world_, load));
    };
    return {id, liesOver(world_, id, group_), std::any_of(parts.begin(), parts.end(), touches)};
  }

  [[nodiscard]] bool keepsItsLoad() const {
    return std::all_of(pins_.begin(), pins_.end(), [&](const Pin& before) {
      const Pin now = pinOf(before.id);
      return (now.is_over || !before.is_over) && (now.touches || !before.touches);
    });
  }

  /// Returns true if the group would be clear only by being wholly inside a holder, or by swallowing one.
  [[nodiscard]] bool isBuried(Vec3 offset) const {
    for (const MeshInstance& part : parts_) {
      const MeshInstance moved = shifted(part, offset);
      for (const ObjectId id : holders_) {
        if (isInside(moved, world_.instance(id)) || isInside(world_.instance(id), moved)) return true;
      }
    }
    return false;
  }

  void placeAt(Vec3 offset) {
    for (std::size_t k = 0; k < group_.size(); ++k) transaction_.place(group_[k], shifted(start_[k], offset));
  }

  Transaction& transaction_;
  const World& world_;
  const Group& group_;
  TriedWays& tried_;
  std::vector<ObjectId> holders_;
  std::vector<Pin> pins_;
  GrabOptions options_;
  GrabOptions copies_;                    // which ignores only the copies among the holders
  std::vector<Affine> start_;             // the matrix of each member of the group
  std::vector<MeshInstance> parts_;       // the members that have triangles, at the start
  std::map<std::size_t, Gesture> drags_;  // one for each runner that has set off
  Aabb box_;
  double gap_ = kInfinity;
};

/// Moves a group clear together with its load, or else returns why it could not.
std::optional<Reason> freeGroup(Transaction& transaction, Carrying& carrying, std::span<const Group> groups,
                                std::size_t group, std::span<const ObjectId> passable, TriedWays& tried) {
  Group body = groups[group];
  std::vector<ObjectId> holders = overlappedBy(transaction.world(), body);
  if (holders.empty()) return {};
  const Cargo cargo = carrying.cargoOf(group, holders);
  if (!cargo.carried.empty()) {
    appendNew(body, cargo.carried);
    holders = overlappedBy(transaction.world(), body);
  }
  if (const auto way =
          GroupEscape(transaction, body, std::move(holders), passable, cargo.pinning, tried).run()) {
    carrying.noteMove(group, *way, cargo.carried);
    return {};
  }
  return cargo.pinning.empty() ? Reason::kShutIn : Reason::kUnderLoad;
}

Reasons<std::size_t> freeGroups(Transaction& transaction, std::span<const Group> groups,
                                const Progress& progress) {
  const World& world = transaction.world();
  std::size_t clear = 0;
  std::vector<std::vector<ObjectId>> holders;
  for (const Group& group : groups) {
    report(progress, shareOf(clear, groups.size()));
    if (holders.emplace_back(overlappedBy(world, group)).empty()) ++clear;
  }
  if (clear == groups.size()) return {};

  Carrying carrying(world, groups, holders);
  std::vector<std::size_t> waiting = carrying.order();
  Reasons<std::size_t> reasons;
  const auto freeEach = [&](std::span<const ObjectId> passable) {
    reasons.clear();
    TriedWays tried;
    for (const std::size_t k : std::exchange(waiting, {})) {
      report(progress, shareOf(clear, groups.size()));
      if (const std::optional<Reason> reason = freeGroup(transaction, carrying, groups, k, passable, tried)) {
        reasons[k] = *reason;
        waiting.push_back(k);
      } else {
        ++clear;
      }
    }
  };
  freeEach({});
  // One that is hemmed in by the others may have been freed by their leaving, or can leave through them.
  if (groups.size() > 1 && !waiting.empty()) {
    std::vector<ObjectId> all;
    for (const Group& group : groups) all.insert(all.end(), group.begin(), group.end());
    freeEach(all);
  }
  std::erase_if(reasons, [&](const auto& entry) { return overlappedBy(world, groups[entry.first]).empty(); });
  return reasons;
}

}  // namespace

std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress, Reasons<std::size_t>* reasons) {
  return moveOrLeave(transaction, groups, std::bind_front(freeGroups, std::ref(transaction)), progress,
                     reasons);
}

}  // namespace jostle
