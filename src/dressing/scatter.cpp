// Scatter: pours a number of props from a level disc.
#include "contact/gap.h"
#include "dressing/pourer.h"
#include "dressing/prop_kinds.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// A prop is left out once it has been let go from this many places and has found nothing to land on.
constexpr int kTries = 8;

/// The disc that props are poured from.
class Disc {
 public:
  Disc(const World& world, Pourer& pourer, const ScatterOptions& options)
      : world_(world), pourer_(pourer), options_(options), first_poured_(world.idLimit()) {}

  /// Pours one prop, unless it finds nothing to land on.
  void pour(const Mesh& mesh, const Mat3& linear, const std::function<void()>& heartbeat) {
    const Mat3 sized = linear * (1 + options_.size_variation * pourer_.random().uniform(-1, 1));
    for (int attempt = 0; attempt < kTries; ++attempt) {
      heartbeat();
      // Choose a turn and a place on the disc, and raise the prop until it is clear.
      MeshInstance prop{&mesh.data(), {pourer_.randomTurn() * sized, {}}};
      prop.matrix.translation = options_.centre + randomOffset() - prop.centre();
      const Affine start = liftedClear(prop);
      if (passesCeiling(prop, start.translation - prop.matrix.translation)) continue;
      // Let it go, and keep it if it comes to rest.
      if (pourer_.letGo(mesh, start, options_.centre)) return pourer_.keep();
    }
    pourer_.discard();
  }

 private:
  Vec3 randomOffset() {
    const Vec3 east = perpendicular(world_.up());
    while (true) {
      const double x = pourer_.random().uniform(-1, 1);
      const double y = pourer_.random().uniform(-1, 1);
      if (x * x + y * y <= 1) return (east * x + cross(world_.up(), east) * y) * options_.radius;
    }
  }

  /// Raises the body to the top of whatever has been poured over it, and until it is clear of everything.
  [[nodiscard]] Affine liftedClear(MeshInstance prop) const {
    const Vec3 up = world_.up();
    const Aabb all = merged(world_.broadPhase().bounds(), prop.bounds());
    const Vec3 climb = up * (dot(all.extent(), abs(up)) + prop.size());
    prop = shifted(prop, climb * (1 - pourer_.shareClearOfHeap(shifted(prop, climb), -climb)));
    for (double stride = prop.size() / 8 + gapOf(world_, prop); pourer_.isCrowded(prop); stride *= 1.1)
      prop = shifted(prop, up * stride);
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
      return id < first_poured_ && !isNear(prop, world_.instance(id), gap) &&
             castShape(sliding(prop, lift), world_.instance(id), {gap, gap / 2}, limit).has_value();
    });
  }

  const World& world_;
  Pourer& pourer_;
  const ScatterOptions& options_;
  ObjectId first_poured_;
};

}  // namespace

std::vector<ObjectId> scatter(Scene& scene, std::span<const Mesh> meshes, const ScatterOptions& options,
                              const Progress& progress, Reasons<ObjectId>* reasons) {
  Transaction transaction(scene);
  checkPropKinds(meshes, options.matrices, options.size_variation, "pour");
  scatterControls().check(options);
  settleControls().check(options.settle);
  checkIdsLeft(transaction.world(), options.count);

  const auto count = static_cast<std::size_t>(options.count);
  std::size_t done = 0;
  const std::function<void()> heartbeat = [&] { report(progress, 0.8 * shareOf(done, count)); };
  Pourer pourer(transaction, options.settle, options.seed, heartbeat);
  std::vector<std::size_t> kinds;
  while (kinds.size() < count) {
    for (const std::size_t kind : pourer.dealRound(meshes.size())) kinds.push_back(kind);
  }
  Disc disc(transaction.world(), pourer, options);
  for (; done < count; ++done) {
    const std::size_t kind = kinds[done];
    disc.pour(meshes[kind], options.matrices.empty() ? Mat3{} : toAffine(options.matrices[kind]).linear,
              heartbeat);
  }
  std::vector<ObjectId> ids =
      pourer.finish([&](double share) { report(progress, 0.8 + 0.15 * share); }, reasons);
  transaction.commit(progress);
  return ids;
}

}  // namespace jostle
