// Repeat: rows and stacks of copies, each one step on from the last.
#include "base/check.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "dressing/fall.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// A copy may rise or fall by this share of its step to find the ground.
constexpr double kMostClimb = 0.5;
/// In a close row, such as plates in a rack, it may do so by a whole step, up to this share of its size.
constexpr double kRutShare = 0.15;

class Row {
 public:
  Row(Transaction& transaction, Group first, const Affine& step)
      : transaction_(transaction), world_(transaction.world()), last_(std::move(first)), step_(step) {
    rests_ = restsOnSomething(world_, last_);
    is_over_ground_ = rests_ && isOverGround(world_, last_);
    if (rests_) beds_ = overlappedBy(world_, last_);
    // What is no larger than the prop is in its way, and not its ground.
    std::erase_if(beds_, [&](ObjectId id) { return world_.instance(id).size() <= sizeOf(world_, last_); });
  }

  /// Adds the next copy, or nothing if it has no place.
  std::optional<Group> extend() {
    Group copy;
    for (const ObjectId id : last_)
      copy.push_back(transaction_.add(Mesh(world_.mesh(id)), step_ * world_.instance(id).matrix));
    if ((fits(copy) || (rests_ && findGround(copy))) && isInLine(copy) &&
        (!is_over_ground_ || isOverGround(world_, copy, {}, last_)))
      return last_ = copy;
    for (const ObjectId id : copy) transaction_.remove(id);
    return {};
  }

 private:
  [[nodiscard]] Vec3 centreOf(const Group& group) const { return instancesOf(world_, group)[0].centre(); }

  /// Returns true if the copy is well where it is. It may be in the ground that the first one is bedded in,
  /// if its step is level with that ground.
  [[nodiscard]] bool fits(const Group& copy) const {
    const std::vector<ObjectId> crossed = overlappedBy(world_, copy);
    if (crossed.empty()) return !rests_ || restsOnSomething(world_, copy);
    return std::includes(beds_.begin(), beds_.end(), crossed.begin(), crossed.end()) &&
           std::abs(clearanceOf(copy) - clearanceOf(last_)) <
               kTouchGaps * gapOf(world_, instancesOf(world_, copy)[0]);
  }

  /// Returns how far the ground is beneath the centre of a group.
  [[nodiscard]] double clearanceOf(const Group& group) const {
    const auto hit = castRay(world_, {centreOf(group), -world_.up()}, sortedUnion(group, {}));
    return hit ? hit->time : kInfinity;
  }

  /// A long step could otherwise pass through a wall, or end wholly inside a solid.
  [[nodiscard]] bool isInLine(const Group& copy) const {
    const std::vector<ObjectId> own = sortedUnion(sortedUnion(copy, last_), beds_);
    const Vec3 from = centreOf(last_);
    const Vec3 way = centreOf(copy) - from;
    if (way != Vec3{} && castRay(world_, {from, way, 1}, own)) return false;
    for (const MeshInstance& instance : instancesOf(world_, copy)) {
      for (const ObjectId id : world_.objectsIn(instance.bounds())) {
        if (!std::binary_search(own.begin(), own.end(), id) &&
            encloses(instance, world_.instance(id), world_.up(), Underside::kMayBeOpen))
          return false;
      }
    }
    return true;
  }

  /// Lifts the copy by as little as clears it, and lets it fall. Returns false if it finds no ground near.
  bool findGround(const Group& copy) {
    const double step = length(centreOf(copy) - centreOf(last_));
    const double most = std::max(kMostClimb * step, std::min(step, kRutShare * sizeOf(world_, copy)));
    double lifted = 0;
    for (double next = most / 64; !overlappedBy(world_, copy).empty(); next *= 4) {
      if (!(next > lifted && next <= most)) return false;
      transaction_.move(copy, {{}, world_.up() * (next - lifted)});
      lifted = next;
    }
    const std::optional<Fall> fall = findFall(world_, copy);
    if (!fall || length(fall->by) > lifted + most) return false;
    transaction_.move(copy, {{}, fall->by});
    return true;
  }

  Transaction& transaction_;
  const World& world_;
  Group last_;
  Affine step_;
  bool rests_ = false;
  bool is_over_ground_ = false;
  std::vector<ObjectId> beds_;  // what the first one is bedded in, ascending
};

}  // namespace

std::vector<Group> repeat(Scene& scene, std::span<const ObjectId> ids, const Matrix4& step, std::size_t count,
                          const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  checkMatrix(step, "step");
  if (count > kMaxRepeats) refuse("count is ", count, ", but must be at most ", kMaxRepeats);
  Transaction transaction(scene);
  Group first = checkedIds(transaction.scene(), ids, "ids");
  if (instancesOf(transaction.world(), first).empty()) refuse("ids has no object with triangles to repeat");
  if (count * first.size() + transaction.world().idLimit() > kMaxObjects)
    refuse("count is ", count, ", but a scene gives out at most ", kMaxObjects, " ids");
  Row row(transaction, std::move(first), toAffine(step));
  std::vector<Group> copies;
  while (copies.size() < count) {
    report(progress, shareOf(copies.size(), count));
    std::optional<Group> copy = row.extend();
    if (!copy) break;
    copies.push_back(std::move(*copy));
  }
  transaction.commit(progress);
  return copies;
}

}  // namespace jostle
