// Fill: pours props into a container's cavity until there is no room left under the rim.
//
// Pouring from one place would build a cone, and leave the corners empty. So the cavity is covered with
// spots, each of which starts on the floor and rises whenever a prop finds no room at it. Each prop starts at
// the lowest spot that has room, as in deepest-bottom-left packing, so the heap grows in level layers.
#include <queue>

#include "base/check.h"
#include "collision/ray_cast.h"
#include "dressing/footing.h"
#include "dressing/pouring/cavity.h"
#include "dressing/pouring/pourer.h"
#include "dressing/prop_kinds.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

constexpr std::size_t kMostFilled = 100'000;

/// The share of a cavity that a heap takes up, and the share that small props take up among large ones.
constexpr double kHeapDensity = 0.5;
constexpr double kDensityBetween = 0.2;

/// There are this many spots across a prop and across the narrowest cavity, and they rise by a prop's
/// thickness in this many strides.
constexpr double kSpotsPerProp = 3;
constexpr double kFewestSpotsAcross = 10;
constexpr double kStridesPerProp = 4;

/// Kinds whose lengths are within this factor share their spots. A melon must not use up the room for peas.
constexpr double kGradeSpread = 1.6;

/// A prop must reach this share of its thickness below the rim, or else half way down a shallow basin.
constexpr double kHeldShare = 0.2;

/// A prop at the top of the heap may hang over the rim by this share of its length.
constexpr double kOverhangShare = 0.2;

/// The container is a sieve once this many more props have fallen out of it than twice those that stayed.
constexpr std::size_t kMostLeaks = 100;

/// This many poses are tried at each spot, or more if the basin is too narrow for the prop to lie in.
constexpr int kPoses = 3;
constexpr int kPosesIfNarrow = 12;

/// A prop that is laid flat or stood on end starts with a tilt of up to this many radians.
constexpr double kPoseTilt = 0.35;

/// A lid lies within this share of the container's size from it, and is less than this many times its size.
constexpr double kLidReachShare = 2e-3;
constexpr double kLidSizes = 2;

struct FillKind {
  const Mesh* mesh = nullptr;
  Mat3 linear;
  Proportions shape;
  /// The index of its grade.
  std::size_t grade = 0;

  /// Returns how much it raises a heap by. Thin props never lie quite flat on each other.
  [[nodiscard]] double layer() const { return std::max(shape.thickness, shape.length / 8); }
  /// Returns the volume that it takes up, as that of an ellipsoid.
  [[nodiscard]] double bulk() const {
    return kPi / 6 * layer() * std::max(shape.breadth, layer()) * shape.length;
  }
};

/// The spots for kinds of about one size.
struct Grade {
  double spacing = 0;
  double stride = 0;
  /// How far above the rim the middle of one of its props could be.
  double overshoot = 0;
  std::vector<Column> columns;
  /// For each column, the object that was last found in the way there. It is the likeliest to be so again.
  std::vector<std::optional<ObjectId>> blockers;
  /// The height of each spot and the index of its column, lowest first.
  using Spot = std::pair<double, std::size_t>;
  std::priority_queue<Spot, std::vector<Spot>, std::greater<>> spots;

  [[nodiscard]] double topOf(const Column& column) const {
    return std::min(column.basin->rim + overshoot, column.ceiling);
  }
};

[[noreturn]] void refuseTooMany() {
  refuse("the container would take more than 100,000 props; use larger props");
}

/// Returns the least rotation that makes a unit axis vertical.
Mat3 turnToVertical(Vec3 axis, Vec3 up) {
  if (dot(axis, up) < 0) axis = -axis;
  const Vec3 pivot = cross(axis, up);
  return toMat3(normalized(Quat{pivot.x, pivot.y, pivot.z, 1 + dot(axis, up)}));
}

class Filler {
 public:
  Filler(Transaction& transaction, const Cavity& cavity, std::vector<FillKind> kinds,
         const FillOptions& options, const Progress& progress)
      : world_(transaction.world()),
        up_(world_.up()),
        cavity_(cavity),
        kinds_(std::move(kinds)),
        options_(options),
        progress_(progress),
        pourer_(transaction, {options.settle.friction, options.settle.upright}, options.seed) {}

  std::vector<ObjectId> run(Reasons<ObjectId>* reasons) {
    sortIntoGrades();
    while (std::any_of(grades_.begin(), grades_.end(), [](const Grade& one) { return !one.spots.empty(); })) {
      for (const std::size_t kind : pourer_.dealRound(kinds_.size())) pour(kinds_[kind]);
    }
    return pourer_.finish(
        [&](double share) { report(progress_, 0.8 + 0.15 * share); }, reasons,
        [&](const MeshInstance& prop) { return cavity_.columnAt(prop.centre()).has_value(); });
  }

 private:
  void reportShare() const { report(progress_, 0.8 * std::min(1.0, strides_taken_ / strides_in_all_)); }

  void sortIntoGrades() {
    std::vector<FillKind*> order;
    order.reserve(kinds_.size());
    for (FillKind& kind : kinds_) order.push_back(&kind);
    std::stable_sort(order.begin(), order.end(),
                     [](const FillKind* a, const FillKind* b) { return a->shape.length < b->shape.length; });
    const FillKind* first = nullptr;
    for (FillKind* kind : order) {
      if (first == nullptr || kind->shape.length > kGradeSpread * first->shape.length) {
        first = kind;
        addGrade(*kind);
      }
      kind->grade = grades_.size() - 1;
    }
  }

  void addGrade(const FillKind& kind) {
    Grade& grade = grades_.emplace_back();
    const double footprint = std::max(kind.shape.breadth, kind.layer()) * kind.shape.length;
    grade.spacing = std::min(std::sqrt(footprint) / kSpotsPerProp,
                             std::sqrt(cavity_.areaFor(kind.shape)) / kFewestSpotsAcross);
    grade.stride = kind.layer() / kStridesPerProp;
    grade.overshoot = kGradeSpread * (1 + options_.size_variation) * kind.shape.length / 2;
    grade.columns = cavity_.columns(grade.spacing);
    grade.blockers.resize(grade.columns.size());
    for (std::size_t k = 0; k < grade.columns.size(); ++k) {
      // The spots by the walls start a little lower, so that each layer is laid from the outside in.
      const Column& column = grade.columns[k];
      const double height = dot(column.foot, up_) + kind.shape.thickness / 2 +
                            grade.stride * (0.5 + column.inset / column.basin->width);
      grade.spots.emplace(height, k);
      strides_in_all_ += std::max(1.0, (grade.topOf(column) - height) / grade.stride);
    }
  }

  /// Pours one prop, unless there is no room left for its grade.
  void pour(const FillKind& kind) {
    Grade& grade = grades_[kind.grade];
    const double scale = 1 + options_.size_variation * pourer_.random().uniform(-1, 1);
    while (!grade.spots.empty()) {
      const auto [height, index] = grade.spots.top();
      const Column& column = grade.columns[index];
      if (const auto start = findRoom(kind, scale, index, height)) {
        reportShare();
        if (letGo(kind, scale, *start, column.basin->rim - height)) return;
      }
      grade.spots.pop();
      if (height + grade.stride < grade.topOf(column)) grade.spots.emplace(height + grade.stride, index);
      if (static_cast<std::int64_t>(++strides_taken_) % 256 == 0) reportShare();
    }
  }

  /// Lets a prop go from this far below the rim. Keeps it, and returns true, if the container holds it.
  bool letGo(const FillKind& kind, double scale, const Affine& start, double depth) {
    const auto [landing, prop] = pourer_.letGo({&kind.mesh->data(), start});
    if (landing == Pourer::Landing::kPerched) return false;
    if (landing == Pourer::Landing::kRests && isHeld(prop, kind, scale, 0)) {
      if (!pourer_.keep(*kind.mesh, prop.matrix)) return false;
      if (++kept_ > kMostFilled) refuseTooMany();
      return true;
    }
    // What rolls off the top of the heap is no leak.
    const bool has_leaked =
        depth > kind.shape.length && (landing == Pourer::Landing::kLost || !cavity_.columnAt(prop.centre()));
    if (has_leaked && ++leaks_ > kMostLeaks + 2 * kept_)
      refuse("the props fall out through the gaps in the container; use larger props");
    return false;
  }

  /// Tries a few poses with their middles at a spot, and returns the first that a prop can be let go from.
  std::optional<Affine> findRoom(const FillKind& kind, double scale, std::size_t index, double height) {
    Grade& grade = grades_[kind.grade];
    const Column& column = grade.columns[index];
    if (!column.basin->admits(kind.shape)) return {};
    // The first pose is any at all, and the next lies flat. Where it is too narrow to lie, the rest stand.
    const bool is_narrow = kind.shape.length * scale > column.basin->width && !options_.settle.upright;
    for (int attempt = 0; attempt < (is_narrow ? kPosesIfNarrow : kPoses); ++attempt) {
      Mat3 turn = pourer_.randomTurn();
      const bool stands = is_narrow && attempt > 1;
      if (stands || (attempt == 1 && !options_.settle.upright)) {
        const Vec3 axis = turn * (stands ? kind.shape.long_axis : kind.shape.thin_axis);
        turn = toMat3(fromTurn(pourer_.random().inBall(kPoseTilt))) * turnToVertical(axis, up_) * turn;
      }
      MeshInstance prop{&kind.mesh->data(), {turn * kind.linear * scale, {}}};
      const Vec3 aside = across(pourer_.random().inBall(0.7 * grade.spacing), up_);
      prop.matrix.translation = column.foot + aside + up_ * (height - dot(column.foot, up_)) - prop.centre();
      if (!isHeld(prop, kind, scale, kind.layer() / kStridesPerProp) ||
          !pourer_.isFree(prop, grade.blockers[index]))
        continue;
      // A prop that could not have come from above might be linked through another, as rings in a chain are.
      const Vec3 way_in = stands ? turn * kind.shape.long_axis : up_;
      if (pourer_.shareClearOfHeap(prop, way_in * std::copysign(prop.size(), dot(way_in, up_))) == 1)
        return prop.matrix;
    }
    return {};
  }

  /// Returns true if a prop is low enough in the cavity for the rim to hold it, or would be if it sank by
  /// `sinking`. Only a prop that reaches half way down, as on a tray, may have much of itself above the rim.
  [[nodiscard]] bool isHeld(const MeshInstance& prop, const FillKind& kind, double scale,
                            double sinking) const {
    const std::optional<Column> column = cavity_.columnAt(prop.centre());
    if (!column) return false;
    const Basin& basin = *column->basin;
    const double middle = dot(prop.centre(), up_) - sinking;
    if (middle + prop.size() / 2 < basin.rim) return true;
    const double hold = std::min(kHeldShare * kind.shape.thickness * scale, basin.depth / 2);
    const double bottom = prop.lowest(up_, 1e-3 * prop.size()) - sinking;
    if (bottom > basin.rim - hold) return false;
    const double crown = kind.layer() * scale / 2;
    if (middle < basin.rim - crown || bottom < basin.rim - basin.depth / 2) return true;
    const double overhang = kind.shape.length * scale / 2 - column->inset;
    return middle < basin.rim + crown && overhang < kOverhangShare * kind.shape.length * scale;
  }

  const World& world_;
  Vec3 up_;
  const Cavity& cavity_;
  std::vector<FillKind> kinds_;
  const FillOptions& options_;
  const Progress& progress_;
  Pourer pourer_;
  std::vector<Grade> grades_;
  std::size_t kept_ = 0;
  std::size_t leaks_ = 0;
  double strides_taken_ = 0;
  double strides_in_all_ = 1;
};

std::vector<FillKind> measureKinds(std::span<const Mesh> meshes, std::span<const Matrix4> matrices) {
  std::vector<FillKind> kinds;
  for (std::size_t k = 0; k < meshes.size(); ++k) {
    const Mat3 linear = matrices.empty() ? Mat3{} : toAffine(matrices[k]).linear;
    kinds.push_back({&meshes[k], linear, proportionsOf({&meshes[k].data(), {linear, {}}})});
  }
  return kinds;
}

/// Returns the object that lies on the container and covers all of its mouth, if there is one. A shelf above
/// the container is no lid, and nor is a cupboard that it stands in.
std::optional<ObjectId> findLid(const World& world, const Cavity& cavity,
                                std::span<const ObjectId> container) {
  const Vec3 up = world.up();
  const Basin& basin = *std::max_element(cavity.basins().begin(), cavity.basins().end(),
                                         [](const Basin& a, const Basin& b) { return a.width < b.width; });
  const std::vector<Column> columns = cavity.columns(basin.width / 4);
  for (const MeshInstance& part : instancesOf(world, container)) {
    const double reach = kLidReachShare * part.size();
    for (const ObjectId id : world.objectsIn(grown(part.bounds(), reach))) {
      const MeshInstance lid = world.instance(id);
      const auto covers = [&](const Column& column) { return castRay(lid, {column.foot, up}).has_value(); };
      if (std::find(container.begin(), container.end(), id) == container.end() && !columns.empty() &&
          lid.size() < kLidSizes * part.size() && lid.lowest(up, reach) > basin.rim - basin.depth / 2 &&
          std::all_of(columns.begin(), columns.end(), covers) && isNear(part, lid, reach))
        return id;
    }
  }
  return {};
}

/// Returns roughly how many props the cavity would take. Once the large kinds find no more room, the small
/// ones go on to fill the gaps between them.
double estimateCount(const Cavity& cavity, std::span<const FillKind> kinds) {
  double volume = 0;
  double bulk = 0;
  double between = 0;
  for (const FillKind& kind : kinds) {
    const double room = cavity.volumeFor(kind.shape);
    volume += room;
    bulk += kind.bulk();
    between = std::max(between, kDensityBetween * room / std::max(kind.bulk(), 1e-300));
  }
  return std::max(between, kHeapDensity * volume / std::max(bulk, 1e-300));
}

}  // namespace

std::vector<ObjectId> fill(Scene& scene, std::span<const Mesh> meshes, std::span<const ObjectId> container,
                           const FillOptions& options, const Progress& given_progress,
                           Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const World& world = transaction.world();
  checkPropKinds(meshes, options.matrices, options.size_variation, "fill the container with");
  fillControls().check(options);
  settleControls().check(options.settle);
  if (container.empty()) refuse("container is empty; there is nothing to fill");
  std::vector<MeshInstance> parts =
      instancesOf(world, checkedIds(transaction.scene(), container, "container"));
  if (parts.empty()) refuse("the container has no inside, since it has no triangles");

  // Find the cavity, and the kinds that fit into it.
  std::vector<FillKind> kinds = measureKinds(meshes, options.matrices);
  double breadth = kInfinity;
  for (const FillKind& kind : kinds) breadth = std::min(breadth, kind.shape.breadth);
  const Cavity cavity(std::move(parts), world.up(), breadth);
  if (cavity.basins().empty())
    refuse("the container has no inside; it needs a floor, walls all round and an opening at the top");
  if (const auto lid = findLid(world, cavity, container))
    refuse("the container has no inside that can be reached, since object ", *lid, " lies on it as a lid");
  std::erase_if(kinds, [&](const FillKind& kind) { return cavity.areaFor(kind.shape) == 0; });
  if (kinds.empty()) refuse("no prop fits into the container; use smaller props");
  const double count = estimateCount(cavity, kinds);
  if (count > kMostFilled) refuseTooMany();
  checkIdsLeft(world, static_cast<std::int64_t>(count));

  std::vector<ObjectId> ids = Filler(transaction, cavity, std::move(kinds), options, progress).run(reasons);
  if (ids.empty()) refuse("no prop fits into the container, or into the room that is left in it");
  transaction.commit(progress);
  return ids;
}

}  // namespace jostle
