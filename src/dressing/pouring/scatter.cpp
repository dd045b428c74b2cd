// Scatter: pours a number of props from a level disc.
#include "collision/ray_cast.h"
#include "contact/gap.h"
#include "dressing/pouring/pourer.h"
#include "dressing/prop_kinds.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// A prop is left out once it has been let go from this many places and has found nothing to land on.
constexpr int kTries = 8;

/// It is also left out once this many places have been tried, counting those that had no room for it.
constexpr int kMostStarts = 64;

/// An upright prop that keeps perching on others starts further out each time, by this share of its size.
constexpr double kWideningShare = 0.25;

/// The disc that props are poured from.
class Disc {
 public:
  Disc(const World& world, Pourer& pourer, const ScatterOptions& options)
      : world_(world), pourer_(pourer), options_(options), first_poured_(world.idLimit()) {}

  /// Pours one prop, unless it finds nowhere to stay.
  void pour(const Mesh& mesh, const Mat3& linear, const std::function<void()>& heartbeat) {
    const Mat3 sized = linear * (1 + options_.size_variation * pourer_.random().uniform(-1, 1));
    const double widening = kWideningShare * sizeUnder(mesh.data().bounds, sized);
    double overflow = 0;
    for (int attempt = 0, misses = 0, perches = 0; attempt < kMostStarts && misses < kTries; ++attempt) {
      heartbeat();
      MeshInstance prop{&mesh.data(), {pourer_.randomTurn() * sized, {}}};
      prop.matrix.translation = randomPlace(overflow) - prop.centre();
      const std::optional<Affine> start = liftedClear(prop);
      if (!start) continue;
      const Pourer::Landing landing = pourer_.letGo(mesh, *start, options_.centre);
      if (landing == Pourer::Landing::kRests) {
        last_overflow_ = overflow;
        return pourer_.keep();
      }
      // Upright props do not roll down a heap, so once the disc is full they must start beyond it.
      if (landing == Pourer::Landing::kLost) {
        ++misses;
      } else if (++perches >= kTries) {
        overflow = std::max(overflow + widening, last_overflow_ - widening);
      }
    }
    pourer_.discard();
  }

 private:
  /// Returns a point on the disc, or up to `overflow` beyond it if no wall is in the way.
  Vec3 randomPlace(double overflow) {
    const Vec3 east = perpendicular(world_.up());
    while (true) {
      const double x = pourer_.random().uniform(-1, 1);
      const double y = pourer_.random().uniform(-1, 1);
      if (x * x + y * y > 1) continue;
      const Vec3 way = east * x + cross(world_.up(), east) * y;
      const Vec3 place = options_.centre + way * options_.radius;
      return overflow == 0 || meetsWall(place, way * overflow) ? place : place + way * overflow;
    }
  }

  [[nodiscard]] bool meetsWall(Vec3 from, Vec3 travel) const {
    const std::vector<ObjectId> ids = world_.objectsIn({min(from, from + travel), max(from, from + travel)});
    return std::any_of(ids.begin(), ids.end(), [&](ObjectId id) {
      return id < first_poured_ && castRay(world_.instance(id), {from, travel, 1}).has_value();
    });
  }

  /// Raises the prop to the top of whatever has been poured over it, and then until it is clear of every
  /// surface and out of every solid. Returns nothing if that would take it through a ceiling.
  [[nodiscard]] std::optional<Affine> liftedClear(MeshInstance prop) const {
    const Vec3 up = world_.up();
    const Aabb all = merged(world_.broadPhase().bounds(), prop.bounds());
    const Vec3 climb = up * (dot(all.extent(), abs(up)) + prop.size());
    MeshInstance lifted = shifted(prop, climb * (1 - pourer_.shareClearOfHeap(shifted(prop, climb), -climb)));
    for (double stride = prop.size() / 8 + gapOf(world_, prop); !pourer_.isFree(lifted); stride *= 1.1)
      lifted = shifted(lifted, up * stride);
    if (passesCeiling(prop, lifted.matrix.translation - prop.matrix.translation)) return {};
    return lifted.matrix;
  }

  /// Returns true if the lift passes through something fixed, since what is poured onto a full shelf must not
  /// appear on the one above. A disc that lies on the ground starts in it, and that is no ceiling. Nor is
  /// anything smaller than the prop, or the top of a solid that the prop is on its way out of.
  [[nodiscard]] bool passesCeiling(const MeshInstance& prop, Vec3 lift) const {
    if (lift == Vec3{}) return false;
    const double gap = gapOf(world_, prop);
    const std::vector<ObjectId> ids = world_.objectsIn(merged(prop.bounds(), shifted(prop, lift).bounds()));
    return std::any_of(ids.begin(), ids.end(), [&](ObjectId id) {
      const MeshInstance other = world_.instance(id);
      double limit = 1;
      return id < first_poured_ && other.size() > prop.size() && !isNear(prop, other, gap) &&
             castShape(sliding(prop, lift), other, {gap, gap / 2}, limit).has_value() &&
             !pourer_.isInSolidOf(shifted(prop, lift * std::max(limit, 0.0)), id);
    });
  }

  const World& world_;
  Pourer& pourer_;
  const ScatterOptions& options_;
  ObjectId first_poured_;
  /// How far beyond the disc the last prop had to start.
  double last_overflow_ = 0;
};

}  // namespace

std::vector<ObjectId> scatter(Scene& scene, std::span<const Mesh> meshes, const ScatterOptions& options,
                              const Progress& given_progress, Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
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
