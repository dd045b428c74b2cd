// Each group that overlaps something is depenetrated among all the other objects. Every runner of that search
// is a drag that ignores what the group is in and slides along everything else, so no way out leads through a
// wall.
#include "dressing/untangle.h"

#include <numeric>
#include <utility>

#include "contact/depenetration.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "drag/gesture.h"

namespace jostle {
namespace {

/// Sliding back can change which way is the shortest, so the first few to come clear are compared.
constexpr int kFinishers = 3;
constexpr std::size_t kCrossingsPerStride = 16;

/// A runner that was sent further than this many gaps, and made less than this share of the way, is barred.
constexpr double kBarredGaps = 100;
constexpr double kBarredShare = 0.25;

/// One group among all the objects of a scene.
class GroupEscape final : public DepenetrationSpace {
 public:
  /// The way out may lead through the `holders`, which the group overlaps, and through whatever is
  /// `passable`.
  GroupEscape(Transaction& transaction, const Group& group, std::vector<ObjectId> holders,
              std::span<const ObjectId> passable)
      : transaction_(transaction), world_(transaction.world()), group_(group), holders_(std::move(holders)) {
    options_.ignore = holders_;
    std::copy_if(passable.begin(), passable.end(), std::back_inserter(options_.ignore),
                 [&](ObjectId id) { return std::find(group.begin(), group.end(), id) == group.end(); });
    std::sort(options_.ignore.begin(), options_.ignore.end());
    for (const ObjectId id : group) {
      start_.push_back(world_.instance(id).matrix);
      if (!world_.hasTriangles(id)) continue;
      parts_.push_back(world_.instance(id));
      gap_ = std::min(gap_, gapOf(world_, parts_.back()));
      box_ = merged(box_, parts_.back().bounds());
    }
    JOSTLE_ASSERT(!parts_.empty());
  }

  /// Moves the group clear and returns true, or leaves it where it is if there is no way.
  bool run() {
    // Other objects may bar the likely ways, so also try level ways from each holder, and ways all round.
    const Vec3 up = world_.up();
    std::vector<Vec3> hints;
    hints.reserve(holders_.size());
    for (const ObjectId id : holders_)
      hints.push_back(across(box_.centre() - world_.instance(id).centre(), up));
    for (const Vec3 way : directionsRound({{perpendicular(up), cross(up, perpendicular(up)), up}}))
      hints.push_back(way);

    const std::optional<Vec3> way = depenetrate(*this, {.gap = gap_,
                                                        .up = up,
                                                        .axes = parts_[0].matrix.linear,
                                                        .reach = kMaxMagnitude,
                                                        .hints = hints,
                                                        .may_pass_ground = false,
                                                        .finishers = kFinishers,
                                                        .crossings_per_stride = kCrossingsPerStride});
    if (way) placeAt(*way);
    return way.has_value();
  }

  [[nodiscard]] std::vector<Crossing> crossingsAt(Vec3 offset, std::size_t most) const override {
    std::vector<Crossing> found;
    for (const MeshInstance& part : parts_) {
      const MeshInstance moved = shifted(part, offset);
      for (const ObjectId id : world_.objectsIn(grown(moved.bounds(), gap_))) {
        if (std::binary_search(options_.ignore.begin(), options_.ignore.end(), id))
          findCrossings(moved, world_.instance(id), gap_, most, found);
      }
    }
    return found;
  }

  std::optional<Vec3> advance(std::size_t runner, Vec3 target) override {
    if (target == Vec3{}) return target;
    Gesture& drag = drags_.try_emplace(runner, world_, group_, options_).first->second;
    drag.move(target, false);
    const Vec3 offset = drag.matrixOf(start_[0]).translation - start_[0].translation;
    const bool is_barred =
        length(target) > kBarredGaps * gap_ && dot(offset, target) < kBarredShare * lengthSq(target);
    return is_barred && !crossingsAt(offset, 1).empty() ? std::nullopt : std::optional(offset);
  }

  /// Drags the group back toward its start, colliding with everything. The end must overlap nothing.
  std::optional<Vec3> finish(Vec3 offset) override {
    if (isBuried(offset)) return {};
    placeAt(offset);
    Gesture drag(world_, group_, {});
    drag.move(-offset, false);
    const Vec3 end = drag.matrixOf(world_.instance(group_[0]).matrix).translation - start_[0].translation;
    placeAt(end);
    const bool clear = overlappedBy(world_, group_).empty();
    for (std::size_t k = 0; k < group_.size(); ++k) transaction_.place(group_[k], start_[k]);
    return clear ? std::optional(end) : std::nullopt;
  }

 private:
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
  std::vector<ObjectId> holders_;
  GrabOptions options_;
  std::vector<Affine> start_;             // the matrix of each member of the group
  std::vector<MeshInstance> parts_;       // the members that have triangles, at the start
  std::map<std::size_t, Gesture> drags_;  // one for each runner that has set off
  Aabb box_;
  double gap_ = kInfinity;
};

}  // namespace

std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress) {
  const World& world = transaction.world();
  // The smallest go first, so that the cup moves and not the table. Of two alike, the later one goes first,
  // since it is the duplicate.
  std::vector<float> sizes(groups.size());
  for (std::size_t k = 0; k < groups.size(); ++k) {
    for (const ObjectId id : groups[k]) sizes[k] += world.hasBounds(id) ? world.instance(id).size() : 0;
  }
  std::vector<std::size_t> waiting(groups.size());
  std::iota(waiting.rbegin(), waiting.rend(), 0);
  std::stable_sort(waiting.begin(), waiting.end(), [&](auto a, auto b) { return sizes[a] < sizes[b]; });

  std::vector<std::size_t> clear;
  const auto freeEach = [&](std::span<const ObjectId> passable) {
    for (const std::size_t k : std::exchange(waiting, {})) {
      report(progress, shareOf(clear.size(), groups.size()));
      std::vector<ObjectId> holders = overlappedBy(world, groups[k]);
      const bool is_clear =
          holders.empty() || GroupEscape(transaction, groups[k], std::move(holders), passable).run();
      (is_clear ? clear : waiting).push_back(k);
    }
  };
  freeEach({});
  // One that is hemmed in by the others may have been freed by their leaving, or can leave through them.
  if (groups.size() > 1 && !waiting.empty()) {
    std::vector<ObjectId> all;
    for (const Group& group : groups) all.insert(all.end(), group.begin(), group.end());
    freeEach(all);
  }
  for (const std::size_t k : waiting) {
    if (overlappedBy(world, groups[k]).empty()) clear.push_back(k);
  }
  std::sort(clear.begin(), clear.end());
  return clear;
}

}  // namespace jostle
