// Props are let go one at a time, and each comes to rest before the next (Visscher and Bolsterli, "Random
// packing of equal and unequal spheres in two and three dimensions"). Then the heap settles as a whole.
#include "base/check.h"
#include "base/random.h"
#include "contact/gap.h"
#include "dressing/settle_scheduler.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Real props arrive with a knock, which rolls them down the heap and shakes them into its hollows. Laid down
/// gently they would build a tower that is mostly air. So each is first drawn outward by this share of its
/// weight, and then beds in with this share of its friction against the others.
constexpr double kSpread = 0.55;
constexpr double kPouredFrictionShare = 0.25;

/// A prop that finds nothing to land on is let go from this many places before it is left out.
constexpr int kTries = 8;

constexpr int kStepsEach = 4000;

void checkScatter(std::span<const Mesh> meshes, const ScatterOptions& options) {
  if (meshes.empty()) refuse("meshes is empty; there is nothing to pour");
  // The table's own message would round the open upper limit to 1.
  if (options.size_variation >= 1)
    refuse("size_variation is ", options.size_variation, ", but must be from 0 up to but not including 1");
  scatterControls().check(options);
  settleControls().check(options.settle);
  if (!options.matrices.empty() && options.matrices.size() != meshes.size())
    refuse("there are ", options.matrices.size(), " matrices for ", meshes.size(), " meshes");
  for (std::size_t k = 0; k < options.matrices.size(); ++k)
    checkMatrix(options.matrices[k], element("matrices", k));
  for (std::size_t k = 0; k < meshes.size(); ++k) {
    if (meshes[k].triangles().empty()) refuse("meshes[", k, "] has no triangles");
  }
}

/// Returns a rotation that is drawn evenly from all of them, or with `upright` from those about `up`.
Mat3 randomTurn(Random& random, Vec3 up, bool upright) {
  if (upright) return toMat3(fromTurn(up * random.uniform(-kPi, kPi)));
  while (true) {
    const Vec3 axis = random.inBall();
    const double w = random.uniform(-1, 1);
    if (lengthSq(axis) + w * w <= 1) return toMat3(normalized(Quat{axis.x, axis.y, axis.z, w}));
  }
}

class Pour {
 public:
  Pour(Transaction& transaction, MassCache& masses, const ScatterOptions& options)
      : transaction_(transaction),
        world_(transaction.world()),
        masses_(masses),
        options_(options),
        random_(options.seed) {
    settings_ = {options.settle.friction, options.settle.upright,
                 world_.idLimit(),        kPouredFrictionShare * options.settle.friction,
                 options.centre,          kSpread};
  }

  /// Returns which of `kinds` meshes each prop is. They are dealt in shuffled rounds, so their shares are
  /// even.
  std::vector<std::size_t> deal(std::size_t kinds) {
    std::vector<std::size_t> order;
    while (order.size() < static_cast<std::size_t>(options_.count)) {
      const std::size_t first = order.size();
      for (std::size_t k = 0; k < kinds; ++k) {
        order.push_back(k);
        std::swap(order.back(), order[first + random_.bits() % (k + 1)]);
      }
    }
    order.resize(options_.count);
    return order;
  }

  /// Pours one prop, and returns its id unless it found nothing to land on.
  std::optional<ObjectId> add(const Mesh& mesh, const Mat3& linear, const std::function<void()>& heartbeat) {
    const Group group{transaction_.add(mesh, {linear, options_.centre})};
    const Group* groups = &group;
    const Mat3 sized = linear * (1 + options_.size_variation * random_.uniform(-1, 1));
    for (int attempt = 0; attempt < kTries; ++attempt) {
      heartbeat();
      // Choose a turn and a place on the disc, and raise the prop until it is clear.
      MeshInstance prop{&mesh.data(), {randomTurn(random_, world_.up(), settings_.upright) * sized, {}}};
      prop.matrix.translation = options_.centre + inDisc() - prop.centre();
      const Affine start = liftedClear(prop, group[0]);
      if (passesCeiling(prop, start.translation - prop.matrix.translation)) continue;
      // Let it go, and keep it if it comes to rest.
      transaction_.place(group[0], start);
      Island island(world_, masses_, {&groups, 1});
      const TumbleResult result = tumble(island, world_.up(), settings_, kStepsEach, heartbeat);
      if (result.kind == TumbleResult::kLost) continue;
      if (result.kind == TumbleResult::kMoved) transaction_.move(group, island.bodies()[0].moved);
      return group[0];
    }
    transaction_.remove(group[0]);
    return {};
  }

 private:
  Vec3 inDisc() {
    const Vec3 east = perpendicular(world_.up());
    while (true) {
      const double x = random_.uniform(-1, 1);
      const double y = random_.uniform(-1, 1);
      if (x * x + y * y <= 1) return (east * x + cross(world_.up(), east) * y) * options_.radius;
    }
  }

  /// Raises the body to the top of whatever has been poured over it, and until it is clear of everything.
  [[nodiscard]] Affine liftedClear(MeshInstance prop, ObjectId self) const {
    const Vec3 up = world_.up();
    const double gap = gapOf(world_, prop);
    const Vec3 climb = up * (dot(world_.broadPhase().bounds().extent(), abs(up)) + prop.size());
    const Motion fall = sliding(shifted(prop, climb), -climb);
    double limit = 1;
    world_.broadPhase().cast(grown(fall.start.bounds(), 10 * gap), -climb, limit, [&](ObjectId id) {
      if (id >= settings_.first_poured && id != self)
        castShape(fall, world_.instance(id), {10 * gap, 5 * gap}, limit);
    });
    prop = shifted(prop, climb * (1 - limit));
    const auto isCrowded = [&] {
      const std::vector<ObjectId> ids = world_.objectsIn(grown(prop.bounds(), 4 * gap));
      return std::any_of(ids.begin(), ids.end(), [&](ObjectId id) {
        return id != self && isNear(prop, world_.instance(id), 4 * gap);
      });
    };
    for (double stride = prop.size() / 8 + gap; isCrowded(); stride *= 1.1) prop = shifted(prop, up * stride);
    return prop.matrix;
  }

  /// Returns true if the lift passes through something fixed, since what is poured onto a full shelf must not
  /// appear on the one above. A disc that lies on the ground starts in it, and that is no ceiling.
  [[nodiscard]] bool passesCeiling(const MeshInstance& prop, Vec3 lift) const {
    if (lift == Vec3{}) return false;
    const double gap = gapOf(world_, prop);
    const std::vector<ObjectId> ids = world_.objectsIn(merged(prop.bounds(), shifted(prop, lift).bounds()));
    return std::any_of(ids.begin(), ids.end(), [&](ObjectId id) {
      double limit = 1;
      return id < settings_.first_poured && !isNear(prop, world_.instance(id), gap) &&
             castShape(sliding(prop, lift), world_.instance(id), {gap, gap / 2}, limit).has_value();
    });
  }

  Transaction& transaction_;
  const World& world_;
  MassCache& masses_;
  const ScatterOptions& options_;
  Random random_;
  TumbleSettings settings_;
};

}  // namespace

std::vector<ObjectId> scatter(Scene& scene, std::span<const Mesh> meshes, const ScatterOptions& options,
                              const Progress& progress, Reasons<ObjectId>* /*reasons*/) {
  Transaction transaction(scene);
  checkScatter(meshes, options);
  if (static_cast<std::size_t>(options.count + transaction.world().idLimit()) > kMaxObjects)
    refuse("count is ", options.count, ", but a scene gives out at most ", kMaxObjects, " ids");

  MassCache masses;
  Pour pour(transaction, masses, options);
  const auto count = static_cast<double>(options.count);
  std::vector<Group> groups;
  double done = 0;
  // Pour the props one at a time.
  for (const std::size_t kind : pour.deal(meshes.size())) {
    const Mat3 linear = options.matrices.empty() ? Mat3{} : toAffine(options.matrices[kind]).linear;
    if (const auto id = pour.add(meshes[kind], linear, [&] { report(progress, 0.8 * done / count); }))
      groups.push_back({*id});
    ++done;
  }
  // Settle the heap as a whole. A prop may yet topple off the edge of the world, and the rest must then
  // settle without it.
  double share = 0.8;
  const auto heard = [&](std::size_t seen) {
    share = std::max(share, 0.8 + 0.15 * static_cast<double>(seen) / count);
    report(progress, share);
  };
  std::vector<ObjectId> ids;
  do {
    const TumbleSettings settings{options.settle.friction, options.settle.upright};
    ids = idsOf(groups, SettleScheduler(transaction, masses, settings, groups, heard).settle());
  } while (std::erase_if(groups, [&](const Group& group) {
             const bool lost = !std::binary_search(ids.begin(), ids.end(), group[0]);
             if (lost) transaction.remove(group[0]);
             return lost;
           }) > 0);
  transaction.commit(progress);
  return ids;
}

}  // namespace jostle
