// Props are let go one at a time, and each comes to rest before the next (Visscher and Bolsterli, "Random
// packing of equal and unequal spheres in two and three dimensions"). Then the heap settles as a whole.
#include "dressing/pourer.h"

#include <utility>

#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/solid.h"
#include "dressing/settle_scheduler.h"

namespace jostle {
namespace {

/// Real props arrive with a knock, which rolls them down the heap and shakes them into its hollows. Laid down
/// gently they would build a tower that is mostly air. So each is first drawn outward by this share of its
/// weight, and then beds in with this share of its friction against the others.
constexpr double kSpread = 0.55;
constexpr double kPouredFrictionShare = 0.25;

constexpr int kStepsEach = 4000;

}  // namespace

Pourer::Pourer(Transaction& transaction, const SettleOptions& options, std::uint64_t seed,
               std::function<void()> heartbeat)
    : transaction_(transaction),
      world_(transaction.world()),
      options_(options),
      heartbeat_(std::move(heartbeat)),
      random_(seed),
      settings_{options.friction, options.upright, world_.idLimit(),
                kPouredFrictionShare * options.friction} {}

std::vector<std::size_t> Pourer::dealRound(std::size_t kinds) {
  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < kinds; ++k) {
    order.push_back(k);
    std::swap(order.back(), order[random_.bits() % (k + 1)]);
  }
  return order;
}

Mat3 Pourer::randomTurn() {
  if (options_.upright) return toMat3(fromTurn(world_.up() * random_.uniform(-kPi, kPi)));
  while (true) {
    const Vec3 axis = random_.inBall();
    const double w = random_.uniform(-1, 1);
    if (lengthSq(axis) + w * w <= 1) return toMat3(normalized(Quat{axis.x, axis.y, axis.z, w}));
  }
}

bool Pourer::isCrowded(const MeshInstance& prop) const {
  const double reach = kReachGaps * gapOf(world_, prop);
  const std::vector<ObjectId> ids = world_.objectsIn(grown(prop.bounds(), reach));
  // The latest props are the likeliest to be in the way.
  return std::any_of(ids.rbegin(), ids.rend(),
                     [&](ObjectId id) { return id != in_hand_ && isNear(prop, world_.instance(id), reach); });
}

bool Pourer::isNested(const MeshInstance& prop) const {
  if (findSolidAround(world_, prop, {&in_hand_, in_hand_ == kNoProp ? 0U : 1U})) return true;
  const std::vector<ObjectId> ids = world_.objectsIn(prop.bounds());
  return std::any_of(ids.begin(), ids.end(), [&](ObjectId id) {
    const MeshInstance other = world_.instance(id);
    return id != in_hand_ && other.size() < prop.size() && encloses(prop, other, world_.up());
  });
}

double Pourer::shareClearOfHeap(const MeshInstance& prop, Vec3 travel) const {
  const double gap = gapOf(world_, prop);
  double limit = 1;
  world_.broadPhase().cast(grown(prop.bounds(), 10 * gap), travel, limit, [&](ObjectId id) {
    if (isPoured(id)) castShape(sliding(prop, travel), world_.instance(id), {10 * gap, 5 * gap}, limit);
  });
  return limit;
}

std::optional<MeshInstance> Pourer::letGo(const Mesh& mesh, const Affine& start, std::optional<Vec3> source) {
  if (in_hand_ == kNoProp) in_hand_ = transaction_.add(mesh, start);
  transaction_.place(in_hand_, start);
  settings_.source = source.value_or(Vec3{});
  settings_.spread = source ? kSpread : 0;
  const Group group{in_hand_};
  const Group* groups = &group;
  Island island(world_, masses_, {&groups, 1});
  const TumbleResult result = tumble(island, world_.up(), settings_, kStepsEach, heartbeat_);
  if (result.kind == TumbleResult::kLost) return {};
  if (result.kind == TumbleResult::kMoved) transaction_.move(group, island.bodies()[0].moved);
  return world_.instance(in_hand_);
}

void Pourer::keep() {
  JOSTLE_ASSERT(in_hand_ != kNoProp);
  heap_.push_back({std::exchange(in_hand_, kNoProp)});
}

void Pourer::discard() {
  if (in_hand_ != kNoProp) transaction_.remove(std::exchange(in_hand_, kNoProp));
}

std::vector<ObjectId> Pourer::finish(const std::function<void(double)>& heard, Reasons<ObjectId>* /*reasons*/,
                                     const std::function<bool(const MeshInstance&)>& belongs) {
  double share = 0;
  const auto seen = [&](std::size_t count) {
    share = std::max(share, shareOf(count, heap_.size()));
    heard(share);
  };
  // Whenever a prop is removed, the rest must settle again without it.
  std::vector<ObjectId> ids;
  const auto removeIfAstray = [&](const Group& group) {
    const bool stays = std::binary_search(ids.begin(), ids.end(), group[0]) &&
                       (!belongs || belongs(world_.instance(group[0])));
    if (!stays) transaction_.remove(group[0]);
    return !stays;
  };
  do {
    const TumbleSettings settings{options_.friction, options_.upright};
    ids = idsOf(heap_, SettleScheduler(transaction_, masses_, settings, heap_, seen).settle());
  } while (std::erase_if(heap_, removeIfAstray) > 0);
  return ids;
}

}  // namespace jostle
