// Strewing is dart throwing on the exact triangles: a prop is planted at a random point, and kept if it fits
// there (Feder, "Random sequential adsorption"). Darts are thrown in rounds. Those of one round are planted
// in parallel and then admitted in order, so the result does not depend on the number of threads.
#include "base/check.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "drag/seater.h"
#include "dressing/prop_kinds.h"
#include "dressing/strewing/prop_dealer.h"
#include "dressing/strewing/spacing.h"
#include "jostle/placing_controls.h"
#include "scene/query.h"
#include "scene/transaction.h"

namespace jostle {
namespace {

/// A round has at most this many darts.
constexpr std::size_t kMostDarts = 256;

/// The ground is full when a run of throws has almost no hits. A run has this many throws for each of the
/// smallest prop's footprints that the ground has room for, so a dab gives up sooner than a whole hillside
/// does.
constexpr double kThrowsPerFootprint = 3;
constexpr double kShortestRun = 48;
constexpr double kLongestRun = 8192;
constexpr std::size_t kThrowsPerHit = 512;

/// A prop that misses keeps its kind and size, so that large ones get their share of crowded ground. One that
/// can never fit must not take up a whole run, so it is given up after this part of one, or after this many
/// throws.
constexpr std::size_t kRetriesPerRun = 6;
constexpr std::size_t kMostThrowsEach = 128;

void checkWeights(std::span<const double> weights, std::size_t kinds) {
  if (weights.empty()) return;
  if (weights.size() != kinds) refuse("there are ", weights.size(), " weights for ", kinds, " meshes");
  for (std::size_t k = 0; k < kinds; ++k) checkBetween(weights[k], 0, kMaxMagnitude, element("weights", k));
  if (*std::max_element(weights.begin(), weights.end()) == 0) refuse("weights are all 0; one must be more");
}

void checkMasks(const World& world, std::span<const DensityMask> masks, std::span<const ObjectId> on) {
  for (const auto& [id, shares] : masks) {
    if (!std::binary_search(on.begin(), on.end(), id))
      refuse("masks has one for object ", id, ", which is not in on");
    const std::size_t count = world.mesh(id).points().size();
    if (shares.size() != count)
      refuse("the mask of object ", id, " has ", shares.size(), " shares for ", count, " points");
    for (std::size_t k = 0; k < count; ++k) {
      if (shares[k] >= 0 && shares[k] <= 1) continue;
      refuse("share ", k, " of the mask of object ", id, " is ", shares[k], ", but must be from 0 to 1");
    }
  }
}

/// Returns the surfaces in ascending order.
std::vector<ObjectId> checkStrew(const SceneState& scene, std::span<const Mesh> meshes,
                                 std::span<const ObjectId> on, const StrewOptions& options) {
  checkPropKinds(meshes, options.matrices, options.size_variation, "strew");
  strewControls().check(options);
  checkIdsLeft(scene.world, options.count);
  if (options.centre.has_value() != options.radius.has_value())
    refuse("centre and radius go together, but only ", options.centre ? "centre" : "radius", " was given");
  checkWeights(options.weights, meshes.size());
  checkIds(scene, options.spaced_from, "spaced_from");
  std::vector<ObjectId> surfaces = checkedIds(scene, on, "on");
  if (surfaces.empty()) refuse("on is empty; there is nothing to strew on");
  std::sort(surfaces.begin(), surfaces.end());
  checkMasks(scene.world, options.masks, surfaces);
  return surfaces;
}

/// Returns the middle of the lowest side of an object's own box, which needs none of its triangles.
Vec3 middleOfLowestSide(const MeshInstance& instance, Vec3 up) {
  const auto& [x, y, z] = instance.matrix.linear.column;
  const Vec3 rises = transposedTimes({{normalized(x), normalized(y), normalized(z)}}, up);
  const int axis = largestAxis(abs(rises));
  const Aabb& box = instance.mesh->bounds;
  Vec3 middle = box.centre();
  at(middle, axis) = at(at(rises, axis) > 0 ? box.low : box.high, axis);
  return instance.matrix * middle;
}

class Strewer {
 public:
  Strewer(Transaction& transaction, std::span<const Mesh> meshes, std::span<const ObjectId> on,
          const StrewOptions& options)
      : transaction_(transaction),
        world_(transaction.world()),
        on_(on),
        options_(options),
        sampler_(world_, on, options),
        spacing_(options.spacing),
        random_(options.seed, 1),
        dealer_(meshes, options, world_.up(), sampler_.area()) {
    for (const ObjectId id : options.spaced_from) {
      if (options.spacing == 0 || !world_.hasBounds(id)) continue;
      const MeshInstance earlier = world_.instance(id);
      const double reach = options.radius.value_or(kInfinity) + 2 * options.spacing + earlier.size();
      if (length(earlier.centre() - options.centre.value_or(Vec3{})) < reach)
        spacing_.add(middleOfLowestSide(earlier, world_.up()));
    }
  }

  std::vector<ObjectId> run(const Progress& progress) {
    const auto count = static_cast<std::size_t>(options_.count);
    const auto run_length = static_cast<std::size_t>(std::clamp(
        kThrowsPerFootprint * sampler_.area() / dealer_.leastFootprint(), kShortestRun, kLongestRun));
    throws_each_ = std::min(run_length / kRetriesPerRun, kMostThrowsEach);
    std::vector<ObjectId> ids;
    std::vector<Dart> darts;
    for (std::size_t throws = 0, before_run = 0; ids.size() < count;) {
      report(progress, shareOf(ids.size(), count));
      while (darts.size() < std::min({count - ids.size(), run_length, kMostDarts}) &&
             (darts.empty() || !dealer_.shouldWaitFor(darts[0])))
        darts.push_back({dealer_.next()});
      if (!aim(darts)) break;
      parallelFor(darts.size(), [&](std::size_t k) { stand(darts[k]); });
      for (Dart& dart : darts) lookRound(dart);
      parallelFor(darts.size(), [&](std::size_t k) { land(darts[k]); });
      throws += darts.size();
      admit(darts, ids);
      if (throws < run_length) continue;
      if (ids.size() - before_run <= throws / kThrowsPerHit) {
        if (throws_each_ == 1) break;
        // The large props find no more room. Now every throw has a new prop, and the small ones fill the
        // gaps.
        throws_each_ = 1;
        dealer_.dropSorted();
      }
      throws = 0;
      before_run = ids.size();
    }
    return ids;
  }

 private:
  struct Dart : DealtProp {
    std::size_t throws = 0;
    // The rest is about its latest throw.
    GroundPoint at{};
    double spin = 0;
    bool is_aimed = false;
    std::vector<ObjectId> grounds{};
    std::vector<ObjectId> others{};
    Planting planting{};
    std::optional<Vec3> shift{};  // nothing if it missed
  };

  /// Gives each dart a new point, unless that is plainly taken. Returns false if there is no ground.
  bool aim(std::span<Dart> darts) {
    for (Dart& dart : darts) {
      safepoint();
      const std::optional<GroundPoint> at = sampler_.next();
      if (!at) return false;
      dart = {{dart.kind, dart.scale}, dart.throws + 1, *at, random_.uniform(-kPi, kPi)};
      const Stance& stance = dart.kind->stance;
      const Ray through{at->point, lerp(world_.up(), at->normal, options_.align),
                        (stance.height - options_.bed * stance.size) * dart.scale, true};
      dart.is_aimed = spacing_.allows(at->point) && !castRay(world_, through, on_);
    }
    return true;
  }

  /// Turns the prop and puts its base on its point, unless the ground is too steep under its foot.
  void stand(Dart& dart) const {
    if (!dart.is_aimed) return;
    const Vec3 up = world_.up();
    const auto& [base, foot_radius, height, size] = dart.kind->stance;
    const Stance stance{dart.at.point, foot_radius * dart.scale, height * dart.scale, size * dart.scale};
    const Vec3 normal = meanNormal(world_, dart.at, stance.foot_radius);
    if (!sampler_.allowsSlope(normal)) return;
    const Quat lean = fromTurn(toTurn(standingOn(normal, up, 0)) * options_.align);
    const Mat3 turn = toMat3(lean * fromTurn(up * dart.spin)) * dart.scale;
    const MeshInstance prop{&dart.kind->mesh.data(), {turn * dart.kind->linear, stance.base - turn * base}};
    dart.planting = {{prop}, stance, lean * up, normal, options_.bed * stance.size};
  }

  /// Finds what is round the prop. That loads meshes on demand, which only the caller's thread may do.
  void lookRound(Dart& dart) const {
    if (dart.planting.parts.empty()) return;
    for (const ObjectId id : world_.objectsIn(dart.planting.reach()))
      (std::binary_search(on_.begin(), on_.end(), id) ? dart.grounds : dart.others).push_back(id);
  }

  void land(Dart& dart) const {
    if (dart.grounds.empty()) return;
    const Vec3 above = dart.at.point + dart.at.normal * gapOf(world_, dart.planting.parts[0]);
    if (encloses(world_.instance(dart.at.ground), above, world_.up(), Underside::kMayBeOpen)) return;
    dart.shift = plant(world_, dart.planting, dart.grounds, dart.others);
  }

  /// Adds the props that still fit after the earlier ones of their round, and keeps the rest to be thrown
  /// again.
  void admit(std::vector<Dart>& darts, std::vector<ObjectId>& ids) {
    BroadPhase round;
    std::vector<Dart> misses;
    const std::size_t first = ids.size();
    for (Dart& dart : darts) {
      if (!dart.shift || !fits(dart, *dart.shift, round, std::span(ids).subspan(first))) {
        if (dart.throws < throws_each_) misses.push_back(std::move(dart));
        continue;
      }
      const MeshInstance prop = shifted(dart.planting.parts[0], *dart.shift);
      round.insert({static_cast<ObjectId>(ids.size() - first), prop.bounds()});
      ids.push_back(transaction_.add(dart.kind->mesh, prop.matrix));
      spacing_.add(dart.at.point + *dart.shift);
    }
    darts = std::move(misses);
  }

  /// `round` holds the boxes of `admitted`, by their places in it.
  [[nodiscard]] bool fits(const Dart& dart, Vec3 shift, const BroadPhase& round,
                          std::span<const ObjectId> admitted) const {
    std::vector<ObjectId> near;
    round.overlapping(dart.planting.reach(), [&](ObjectId k) { near.push_back(admitted[k]); });
    return spacing_.allows(dart.at.point + shift) && !isCrowdedBy(world_, dart.planting.parts, shift, near) &&
           !isPlantedInSolid(world_, dart.planting, shift, {});
  }

  Transaction& transaction_;
  const World& world_;
  std::span<const ObjectId> on_;
  const StrewOptions& options_;
  SurfaceSampler sampler_;
  Spacing spacing_;
  Random random_;
  PropDealer dealer_;
  std::size_t throws_each_ = 1;
};

}  // namespace

std::vector<ObjectId> strew(Scene& scene, std::span<const Mesh> meshes, std::span<const ObjectId> on,
                            const StrewOptions& options, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const std::vector<ObjectId> surfaces = checkStrew(transaction.scene(), meshes, on, options);
  std::vector<ObjectId> ids = Strewer(transaction, meshes, surfaces, options).run(progress);
  transaction.commit(progress);
  return ids;
}

}  // namespace jostle
