// Props are let go one at a time, and each comes to rest before the next (Visscher and Bolsterli, "Random
// packing of equal and unequal spheres in two and three dimensions"). Then the heap settles as a whole.
#include "dressing/pouring/pourer.h"

#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/solid.h"
#include "dressing/bedding.h"
#include "dressing/footing.h"
#include "dressing/perch.h"
#include "dressing/settle_scheduler.h"
#include "geometry/proportions.h"

namespace jostle {
namespace {

/// Real props arrive with a knock, which rolls them down the heap and shakes them into its hollows. Laid down
/// gently they would build a tower that is mostly air. So each is first drawn outward by this share of its
/// weight, and then beds in with this share of its friction against the others.
constexpr double kSpread = 0.55;
constexpr double kPouredFrictionShare = 0.25;

constexpr int kStepsEach = 4000;

/// A prop is on edge if it stands this many times as high as it is thick, and leans by less than 45 degrees.
constexpr double kSlenderness = 3;
constexpr double kLeastEdgeSine = 0.7;
/// A pencil may fall from its end onto its edge, so it is knocked up to this many times.
constexpr int kMostKnocks = 3;

/// A block that is more than this many times the size of a prop is ground to it.
constexpr double kBlockSizes = 2;

}  // namespace

Pourer::Pourer(Transaction& transaction, const SettleOptions& options, std::uint64_t seed)
    : transaction_(transaction),
      world_(transaction.world()),
      options_(options),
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

bool Pourer::isFree(const MeshInstance& prop, std::optional<ObjectId>& blocker) const {
  const double reach = kReachGaps * gapOf(world_, prop);
  if (blocker && isNear(prop, world_.instance(*blocker), reach)) return false;
  // The nearest objects are the likeliest to be in the way, and a deep crossing is the quickest to find.
  const std::vector<ObjectId> ids = world_.objectsIn(grown(prop.bounds(), reach));
  std::vector<std::pair<double, ObjectId>> nearest;
  nearest.reserve(ids.size());
  for (const ObjectId id : ids)
    nearest.emplace_back(lengthSq(world_.instance(id).centre() - prop.centre()), id);
  std::sort(nearest.begin(), nearest.end());
  for (const auto& [distance_sq, id] : nearest) {
    if (id == blocker || !isNear(prop, world_.instance(id), reach)) continue;
    blocker = id;
    return false;
  }
  const auto is_within = [&](ObjectId id) {
    const MeshInstance other = world_.instance(id);
    return other.size() < prop.size() && encloses(prop, other, world_.up());
  };
  return std::none_of(ids.begin(), ids.end(), is_within) && !findSolidAround(world_, prop, {});
}

bool Pourer::isInSolidOf(const MeshInstance& prop, ObjectId id) const {
  // Solids may overlap, as boulders do, so the first that is found need not be the only one.
  std::vector<ObjectId> ignore;
  while (const std::optional<ObjectId> solid = findSolidAround(world_, prop, ignore)) {
    if (*solid == id) return true;
    ignore = sortedUnion(ignore, {&*solid, 1});
  }
  return false;
}

double Pourer::shareClearOfHeap(const MeshInstance& prop, Vec3 travel) const {
  const double gap = gapOf(world_, prop);
  double limit = 1;
  world_.broadPhase().cast(grown(prop.bounds(), 10 * gap), travel, limit, [&](ObjectId id) {
    if (id >= settings_.first_poured)
      castShape(sliding(prop, travel), world_.instance(id), {10 * gap, 5 * gap}, limit);
  });
  return limit;
}

Pourer::Poured Pourer::letGo(const MeshInstance& start, std::optional<Vec3> source) const {
  TumbleSettings settings = settings_;
  settings.source = source.value_or(Vec3{});
  settings.spread = source ? kSpread : 0;
  if (options_.bed > 0) settings.is_soft = [&](ObjectId id) { return isGroundFor(start, id); };
  Island island(world_, shapes_, start);
  const TumbleResult result = tumble(island, world_.up(), settings, kStepsEach);
  if (result.kind == TumbleResult::kLost) return {Landing::kLost, start};
  if (result.is_perched) return {Landing::kPerched, start};
  const MeshInstance prop = result.kind == TumbleResult::kMoved ? island.instances()[0] : start;
  return options_.upright ? Poured{Landing::kRests, prop} : knockOverIfOnEdge(prop, settings);
}

/// A real coin that lands on its edge has the speed to fall over, and so has a pencil on its end. Nothing
/// here has any speed, so the prop is knocked instead.
Pourer::Poured Pourer::knockOverIfOnEdge(MeshInstance prop, const TumbleSettings& settings) const {
  const Vec3 up = world_.up();
  for (int knocks = 0; knocks < kMostKnocks; ++knocks) {
    const Proportions shape = proportionsOf(prop);
    if (shape.length < kSlenderness * shape.thickness) break;
    const double tolerance = gapOf(world_, prop);
    const double height = -prop.lowest(-up, tolerance) - prop.lowest(up, tolerance);
    const Vec3 aside = across(shape.thin_axis, up);
    if (height < kSlenderness * shape.thickness || length(aside) < kLeastEdgeSine) break;
    Island island(world_, shapes_, prop);
    const TumbleResult::Kind kind = knockOver(island, normalized(aside), settings, kStepsEach);
    if (kind == TumbleResult::kLost) return {Landing::kLost, prop};
    if (kind == TumbleResult::kStayed) break;
    prop = island.instances()[0];
  }
  return {Landing::kRests, prop};
}

/// Returns true if a prop may bed into an object. It may not bed into other props, whichever call made them.
/// `own` holds the prop's id, if it has one.
bool Pourer::isGroundFor(const MeshInstance& prop, ObjectId id, std::span<const ObjectId> own) const {
  const MeshInstance object = world_.instance(id);
  if (id >= settings_.first_poured) return false;
  // Another instance of its own mesh is a neighbour, however much their sizes vary.
  const double size = object.mesh == prop.mesh ? object.size() : prop.size();
  if (isNeighbour(world_, id, size, own)) return false;
  // With nothing beneath it, a small object is ground only if it is a tile.
  if (object.size() > kBlockSizes * prop.size()) return true;
  const Proportions shape = proportionsOf(object);
  return shape.breadth > kSlenderness * shape.thickness;
}

/// Beds a prop in, and returns true if the ground now holds it.
bool Pourer::bed(const Group& prop) {
  if (options_.bed == 0) return false;
  const MeshInstance before = world_.instance(prop[0]);
  std::vector<ObjectId> ground;
  std::vector<ObjectId> others;
  for (const ObjectId id : world_.objectsIn(grown(before.bounds(), options_.bed * before.size())))
    (isGroundFor(before, id, prop) ? ground : others).push_back(id);
  bedIn(transaction_, {&prop, 1}, options_.bed, {}, others);
  const MeshInstance after = world_.instance(prop[0]);
  const bool is_held = std::any_of(ground.begin(), ground.end(), [&](ObjectId id) {
    return isNear(after, world_.instance(id), kTouchGaps * gapOf(world_, after));
  });
  if (is_held) bedded_.push_back(prop[0]);
  return is_held;
}

bool Pourer::keep(const Mesh& mesh, const Affine& matrix) {
  Group prop{transaction_.add(mesh, matrix)};
  if (options_.upright) {
    if (stacks_.wouldTopple(prop[0])) {
      transaction_.remove(prop[0]);
      return false;
    }
    stacks_.add(prop[0]);
  }
  if (!bed(prop)) loose_.push_back(std::move(prop));
  return true;
}

std::vector<ObjectId> Pourer::finish(const std::function<void(double)>& heard, Reasons<ObjectId>* reasons,
                                     const std::function<bool(const MeshInstance&)>& belongs) {
  double share = 0;
  const auto seen = [&](std::size_t count) {
    share = std::max(share, shareOf(count, loose_.size()));
    heard(share);
  };
  // Whenever a prop is removed or beds in, the rest must settle again.
  std::vector<ObjectId> ids;
  Reasons<ObjectId> found;
  const auto stops_being_loose = [&](const Group& prop) {
    if (std::binary_search(ids.begin(), ids.end(), prop[0]) &&
        (!belongs || belongs(world_.instance(prop[0]))))
      return bed(prop);
    transaction_.remove(prop[0]);
    return true;
  };
  do {
    SettleScheduler scheduler(transaction_, shapes_, {options_.friction, options_.upright}, loose_, seen);
    ids = idsOf(loose_, scheduler.settle(SettleScheduler::Start::kLanded));
    found.clear();
    tellById(loose_, scheduler.reasons(), &found);
  } while (std::erase_if(loose_, stops_being_loose) > 0);
  if (reasons != nullptr) *reasons = std::move(found);
  return sortedUnion(ids, bedded_);
}

}  // namespace jostle
