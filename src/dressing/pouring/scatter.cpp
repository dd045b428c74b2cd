// Scatter: pours a number of props from a level disc.
//
// Props are let go in batches, each prop from its own sector of the disc. Those of one batch do not see each
// other, so they can fall on several threads. They are then kept in order, and one that finds its place taken
// starts again. The batches do not depend on the number of threads, so neither does the heap.
#include "base/safepoint.h"
#include "collision/ray_cast.h"
#include "contact/gap.h"
#include "dressing/pouring/pourer.h"
#include "dressing/prop_kinds.h"
#include "dressing/side_by_side.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// A prop is left out once it has been let go from this many places and has found nothing to land on.
constexpr int kTries = 8;

/// It is also left out once this many places have been tried, counting those that had no room for it.
constexpr int kMostStarts = 64;

/// An upright prop that keeps perching on others starts further out each time, by this share of its size.
constexpr double kWideningShare = 0.25;

/// A batch grows while fewer than this share of its props find their places taken, and otherwise shrinks.
constexpr double kTakenShare = 0.05;
constexpr double kLargestBatch = 64;

/// A prop that has yet to find a place.
struct UnplacedProp {
  const Mesh* mesh = nullptr;
  Mat3 sized;
  /// How far beyond the disc it may start.
  double overflow = 0;
  int starts = 0;
  int misses = 0;
  int perches = 0;

  [[nodiscard]] double size() const { return sizeUnder(mesh->data().bounds, sized); }
};

/// The disc that props are poured from.
class Disc {
 public:
  Disc(const World& world, Pourer& pourer, const ScatterOptions& options)
      : world_(world), pourer_(pourer), options_(options), first_poured_(world.idLimit()) {}

  /// Pours the props, apart from those that find nowhere to stay.
  void pour(std::deque<UnplacedProp> waiting, const Progress& progress) {
    if (waiting.empty()) return;
    const std::size_t count = waiting.size();
    // At first, about half of the disc is covered by the props of one batch.
    const double widths = options_.radius / std::max(waiting.front().size(), kLeastGap);
    double batch_size = 2 * widths * widths;
    while (!waiting.empty()) {
      report(progress, 0.8 * shareOf(count - waiting.size(), count));
      batch_size = std::clamp(batch_size, 1.0, kLargestBatch);
      const auto end =
          waiting.begin() + std::min(std::ssize(waiting), static_cast<std::ptrdiff_t>(batch_size));
      std::vector<UnplacedProp> batch(waiting.begin(), end);
      waiting.erase(waiting.begin(), end);
      const std::vector<std::optional<Pourer::Poured>> results = letGo(batch);
      const ObjectId first_new = world_.idLimit();
      for (std::size_t k = 0; k < batch.size(); ++k) {
        const bool is_taken = results[k] && results[k]->landing == Pourer::Landing::kRests &&
                              isTaken(results[k]->prop, first_new);
        batch_size += kTakenShare - (is_taken ? 1 : 0);
        if (is_taken || !conclude(batch[k], results[k])) waiting.push_front(batch[k]);
      }
    }
  }

 private:
  /// Returns where each prop ends if the others are not there, or nothing if it had no room to start.
  std::vector<std::optional<Pourer::Poured>> letGo(std::span<const UnplacedProp> batch) {
    const double spin = pourer_.random().uniform();
    std::vector<MeshInstance> props;
    for (const UnplacedProp& unplaced : batch) {
      pourer_.prepare(*unplaced.mesh);
      MeshInstance prop{&unplaced.mesh->data(), {pourer_.randomTurn() * unplaced.sized, {}}};
      const double angle = 2 * kPi * (spin + shareOf(props.size(), batch.size()));
      prop.matrix.translation = randomPlace(angle, unplaced.overflow) - prop.centre();
      props.push_back(prop);
    }
    std::vector<std::optional<Pourer::Poured>> results(batch.size());
    runSideBySide(batch.size(), [&](std::size_t k) {
      if (const std::optional<Affine> start = liftedClear(props[k]))
        results[k] = pourer_.letGo({props[k].mesh, *start}, options_.centre);
    });
    return results;
  }

  /// Returns true if an object from `first_new` on is in a prop's place, or over it. One that it could not be
  /// lifted clear of might be inside it, or linked through it.
  [[nodiscard]] bool isTaken(const MeshInstance& prop, ObjectId first_new) const {
    for (ObjectId id = first_new; id < world_.idLimit(); ++id) {
      if (!world_.contains(id)) continue;
      const MeshInstance other = world_.instance(id);
      const double gap = std::max(gapOf(world_, prop), gapOf(world_, other));
      if (!intersect(grown(prop.bounds(), gap), other.bounds())) continue;
      const Motion lift = sliding(prop, world_.up() * (prop.size() + other.size()));
      double limit = 1;
      if (isNear(prop, other, gap) || castShape(lift, other, {gap, gap / 2}, limit, 1)) return true;
    }
    return false;
  }

  /// Keeps a prop or counts its failure. Returns false if it is to be tried again.
  bool conclude(UnplacedProp& prop, const std::optional<Pourer::Poured>& result) {
    if (result && result->landing == Pourer::Landing::kRests &&
        pourer_.keep(*prop.mesh, result->prop.matrix)) {
      last_overflow_ = prop.overflow;
      return true;
    }
    if (result && result->landing == Pourer::Landing::kLost) {
      ++prop.misses;
    } else if (result && ++prop.perches >= kTries) {
      // Upright props do not roll down a heap, so once the disc is full they must start beyond it.
      const double widening = kWideningShare * prop.size();
      prop.overflow = std::max(prop.overflow + widening, last_overflow_ - widening);
    }
    return ++prop.starts == kMostStarts || prop.misses == kTries;
  }

  /// Returns a point on the disc at an angle round its centre, or up to `overflow` beyond the disc if no wall
  /// is in the way.
  Vec3 randomPlace(double angle, double overflow) {
    const Vec3 east = perpendicular(world_.up());
    const Vec3 way = (east * portable::cos(angle) + cross(world_.up(), east) * portable::sin(angle)) *
                     std::sqrt(pourer_.random().uniform());
    const Vec3 place = options_.centre + way * options_.radius;
    return overflow == 0 || meetsWall(place, way * overflow) ? place : place + way * overflow;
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
    std::optional<ObjectId> blocker;
    for (double stride = prop.size() / 8 + gapOf(world_, prop); !pourer_.isFree(lifted, blocker);
         stride *= 1.1)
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
  Pourer pourer(transaction, options.settle, options.seed);
  std::deque<UnplacedProp> props;
  while (props.size() < count) {
    safepoint();
    for (const std::size_t kind : pourer.dealRound(meshes.size())) {
      const Mat3 linear = options.matrices.empty() ? Mat3{} : toAffine(options.matrices[kind]).linear;
      props.push_back(
          {&meshes[kind], linear * (1 + options.size_variation * pourer.random().uniform(-1, 1))});
    }
  }
  props.resize(count);
  Disc(transaction.world(), pourer, options).pour(std::move(props), progress);
  std::vector<ObjectId> ids =
      pourer.finish([&](double share) { report(progress, 0.8 + 0.15 * share); }, reasons);
  transaction.commit(progress);
  return ids;
}

}  // namespace jostle
