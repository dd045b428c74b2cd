// At each step the larger of two boxes is opened, and its eight children are tested against the other box at
// once. The triangles of an opened leaf go down the other tree together. A walk that runs long looks for a
// support plane, which can rule out a whole flat contact.
#include "collision/mid_phase.h"

#include "base/safepoint.h"
#include "collision/placed_cache.h"
#include "collision/placed_tree.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxPlanes = 4;

/// A walk that has run this many steps looks for a support plane, and again each time that doubles.
/// Finding one costs about as much as these steps did.
constexpr unsigned kStepsBeforePlane = 256;
/// On rough ground no plane helps. So each wasted search doubles a slide's wait, up to this many times.
constexpr std::size_t kMaxPlaneDelays = 2;

/// A triangle whose box is as large as the mover's is a floor. A walk looks for a support plane as soon as
/// this many of the mover's leaves have come near floors, since the plane then spares every later walk its
/// work.
constexpr float kFloorSizeSq = 0.25F;
constexpr int kLeavesBeforePlane = 3;

/// Every box of an obstacle pays for each plane, so one that has not cut a walk short for this long is
/// dropped.
constexpr int kMaxIdleWalks = 6;
constexpr unsigned kShortWalk = 16;

/// A step takes some tenths of a microsecond, which is not long enough to look at a clock after each.
constexpr unsigned kStepsPerSafepoint = 256;

/// Counts up to eight set bits. For std::popcount, the portable build would call a library.
unsigned countLanes(unsigned bits) { return (bits * 0x08040201U >> 3U & 0x11111111U) * 0x11111111U >> 28U; }

/// A node, a leaf or some triangles of an opened leaf, with their boxes in the working space.
struct PlacedChild {
  const BoxLanes* boxes;
  /// A bit for each box that is meant. Only triangles go several together, which saves the walk a step for
  /// each.
  unsigned alive;
  Child child;
  /// If these are triangles of an opened leaf, points to that leaf. Each is in the same lane as its box.
  const TriangleLanes* opened = nullptr;
  /// The walk's count of changes when the support planes last failed to hide these boxes.
  std::uint32_t seen_at = 0;

  /// Returns the lane of the first box, which is the one that the functions below measure.
  [[nodiscard]] int index() const { return std::countr_zero(alive); }
  [[nodiscard]] PlacedChild only(unsigned bits) const { return {boxes, bits, child, opened, seen_at}; }
  [[nodiscard]] BoxRef box() const { return {boxes, index()}; }
  [[nodiscard]] float sizeSq() const { return boxes->size[index()]; }
  [[nodiscard]] Vec3 centre() const { return lane(boxes->centre, index()); }
  [[nodiscard]] double reach(Vec3 axis) const {
    double sum = 0;
    for (const Lanes3& half : boxes->half) sum += std::abs(dot(lane(half, index()), axis));
    return sum;
  }
  [[nodiscard]] Vec3 thinAxis() const {
    Vec3 best;
    double least = kInfinity;
    for (const Lanes3& normal : boxes->normal) {
      const Vec3 axis = normalized(lane(normal, index()));
      if (axis == Vec3{} || reach(axis) >= least) continue;
      least = reach(axis);
      best = axis;
    }
    return best;
  }
  [[nodiscard]] bool isTriangle() const {
    return opened != nullptr || (child.isLeaf() && child.count() == 1);
  }
};

/// A support plane in the working space, at the start of the motion and at its end.
struct Barrier {
  Vec3 normal;
  double start;
  double end;
};

/// One of the two trees of a walk, with what has been placed of it.
struct WalkedTree : PlacedTree {
  using PlacedTree::PlacedTree;

  [[nodiscard]] const void* addressOf(Child leaf) const { return tree().leaf(leaf).data(); }
  const TriangleLanes& trianglesOf(Child leaf) {
    return leaves.get(addressOf(leaf), [&](TriangleLanes& out) { place(leaf, out); });
  }

  /// These hold all that a walk of a few contacts places, and still fit a processor's second cache.
  PlacedCache<BoxLanes, 32> boxes;
  PlacedCache<TriangleLanes, 16> leaves;
};

class PairTraversal {
 public:
  PairTraversal(const MidPhaseQuery& query, const double& limit, const PairVisitor& visit)
      : query_(query),
        kernels_(*query.kernels),
        limit_(limit),
        visit_(visit),
        unit_(std::max(query.mover.start.size(), query.margin)),
        margin_(query.margin / unit_),
        deforms_(query.mover.deforms()),
        mover_(query.mover, query.mover.start.centre(), unit_, kernels_),
        obstacle_({query.obstacle}, query.mover.start.centre(), unit_, kernels_),
        travel_(toFloats(mover_.change().translation)) {
    readLimit();
  }

  void run() {
    const ObbNode& mover_root = mover_.tree().root();
    const ObbNode& obstacle_root = obstacle_.tree().root();
    BoxLanes a;
    BoxLanes b;
    mover_.place(mover_root, a);
    obstacle_.place(obstacle_root, b);
    ready(a);
    ready(b);
    if ((kernels_.testBoxes(b, a, 1, false, filter_) & 1U) == 0) return;
    recallPlanes();
    stepInto<true>({&a, 1, mover_root.child[0]}, {&b, 1, obstacle_root.child[0]});
  }

 private:
  /// Only the visitor changes the limit, so call this after a visit that does.
  void readLimit() {
    ++changes_;
    filter_ = {static_cast<float>(margin_), static_cast<float>(limit_ * (1 + 1e-6)), deforms_};
  }

  void ready(BoxLanes& boxes) const {
    if (!deforms_) kernels_.setTravel(travel_, boxes);
  }

  /// Handles a pair that may touch. Each of several triangles counts as a step.
  void step(const PlacedChild& mover, PlacedChild& obstacle) {
    const unsigned pairs = countLanes(mover.opened != nullptr ? mover.alive : obstacle.alive);
    steps_ += pairs;
    if (steps_ % kStepsPerSafepoint < pairs) safepoint();
    if (barrier_count_ > 0 && obstacle.seen_at != changes_ && !dropHidden(obstacle)) return;
    if (isPlaneDue(mover, obstacle) && findPlane(mover, obstacle) && !dropHidden(obstacle)) return;
    if (mover.child.isLeaf() && obstacle.child.isLeaf()) {
      testLeaves(mover, obstacle);
    } else if (worthOpening(mover, obstacle) >= worthOpening(obstacle, mover)) {
      open<true>(mover, obstacle);
    } else {
      open<false>(obstacle, mover);
    }
  }

  /// Ranks a child for opening. A leaf is opened only if it is the larger, as a room's walls are round a
  /// dense prop.
  static float worthOpening(const PlacedChild& item, const PlacedChild& other) {
    if (!item.child.isLeaf()) return item.sizeSq();
    return item.isTriangle() || item.sizeSq() < other.sizeSq() ? -1 : item.sizeSq();
  }

  template <bool kMoving>
  void stepInto(PlacedChild&& item, PlacedChild&& other) {
    step(kMoving ? item : other, kMoving ? other : item);
  }

  /// Tests the children or the triangles of `item` against `other`, and steps into those that may touch it.
  template <bool kMoving>
  void open(const PlacedChild& item, const PlacedChild& other) {
    WalkedTree& tree = kMoving ? mover_ : obstacle_;
    const auto test = [&](BoxLanes& boxes, int count) {
      return kernels_.testBoxes(boxes, *other.boxes, other.alive, kMoving, filter_) & firstLanes(count);
    };
    if (item.child.isLeaf()) {
      // Nothing below here places another leaf of this side.
      const TriangleLanes& triangles = tree.trianglesOf(item.child);
      const auto place = [&](BoxLanes& out) {
        kernels_.boxTriangles(triangles, kMoving && deforms_, out);
        ready(out);
      };
      tree.boxes.with(tree.addressOf(item.child), place, [&](BoxLanes& boxes) {
        if (const unsigned bits = test(boxes, triangles.count); bits != 0)
          stepInto<kMoving>({&boxes, bits, item.child, &triangles}, other.only(other.alive));
      });
      return;
    }
    const ObbNode& node = tree.tree().node(item.child);
    const auto place = [&](BoxLanes& out) {
      tree.place(node, out);
      ready(out);
    };
    tree.boxes.with(&node, place, [&](BoxLanes& boxes) {
      if (const unsigned bits = test(boxes, node.count); bits != 0)
        stepIntoEach<kMoving>(node, boxes, bits, other);
    });
  }

  /// Steps into the children that have a bit, earliest first.
  template <bool kMoving>
  void stepIntoEach(const ObbNode& node, const BoxLanes& boxes, unsigned bits, const PlacedChild& other) {
    const std::size_t depth = depth_++;
    const bool marks = query_.planes != nullptr && depth < query_.planes->trail.size();
    const int start = marks ? query_.planes->trail[depth] : 0;
    while (bits != 0) {
      const int k = takeEarliest(bits, boxes.enter, start);
      if (boxes.enter[k] > filter_.limit) break;
      stepInto<kMoving>({&boxes, 1U << static_cast<unsigned>(k), node.child[k]},
                        other.only(static_cast<int>(boxes.met[k])));
      if (limit_ >= 0) continue;
      if (marks) query_.planes->trail[depth] = static_cast<std::uint8_t>(k);
      break;
    }
    --depth_;
  }

  /// The lanes of a leaf that are still in question.
  struct Side {
    const TriangleLanes* triangles;
    unsigned alive;
    std::uint32_t first;  // the triangle in lane 0
  };

  template <bool kMoving>
  Side sideOf(const PlacedChild& leaf, const PlacedChild& other) {
    if (leaf.opened != nullptr) return {leaf.opened, leaf.alive, leaf.child.first()};
    const TriangleLanes& triangles = (kMoving ? mover_ : obstacle_).trianglesOf(leaf.child);
    return {&triangles,
            other.isTriangle() ? firstLanes(triangles.count)
                               : kernels_.testTrianglesOnBox(triangles, other.box(), kMoving, filter_),
            leaf.child.first()};
  }

  /// Hands the pairs of two leaves that pass the swept SAT to the narrow phase.
  void testLeaves(const PlacedChild& mover, const PlacedChild& obstacle) {
    const Side theirs = sideOf<false>(obstacle, mover);
    if (theirs.alive == 0) return;
    const Side mine = sideOf<true>(mover, obstacle);
    // The side with fewer triangles left goes one at a time, against all of the other's at once.
    const bool moving = countLanes(theirs.alive) < countLanes(mine.alive);
    const Side& many = moving ? mine : theirs;
    const Side& few = moving ? theirs : mine;
    for (unsigned rows = few.alive; rows != 0 && limit_ >= 0; rows &= rows - 1) {
      const int row = std::countr_zero(rows);
      Lanes enter;
      unsigned bits =
          kernels_.testTriangles(*many.triangles, many.alive, *few.triangles, row, moving, filter_, enter);
      while (bits != 0) {
        const int k = takeEarliest(bits, enter);
        if (enter[k] > filter_.limit) break;
        const double before = limit_;
        moving ? visit_(mine.first + k, theirs.first + row) : visit_(mine.first + row, theirs.first + k);
        if (limit_ != before) readLimit();
      }
    }
  }

  /// A lone triangle is measured exactly: a floor may be so large that its box's rounding spans the gap.
  [[nodiscard]] Triangle exactly(const PlacedChild& obstacle) const {
    const int lane = obstacle.opened != nullptr ? obstacle.index() : 0;
    return obstacle_.matrix() * obstacle_.tree().triangle(obstacle.child.first() + lane);
  }

  /// Returns true if the obstacle stays more than the margin behind the plane throughout the motion.
  [[nodiscard]] bool hides(const Barrier& barrier, const PlacedChild& obstacle) const {
    const double top = obstacle.isTriangle()
                           ? highest(exactly(obstacle), barrier.normal)
                           : dot(obstacle.centre(), barrier.normal) + obstacle.reach(barrier.normal) +
                                 obstacle.boxes->slack[obstacle.index()];
    return top + margin_ < barrier.start + std::min(0.0, (barrier.end - barrier.start) * limit_);
  }

  /// Drops the obstacle's boxes that a plane hides, and returns true if any is left.
  bool dropHidden(PlacedChild& obstacle) {
    for (PlacedChild rest = obstacle; rest.alive != 0; rest.alive &= rest.alive - 1) {
      for (std::size_t k = 0; k < barrier_count_; ++k) {
        if (!hides(barriers_[k], rest)) continue;
        if (query_.planes != nullptr && !deforms_ && steps_ < kShortWalk) {
          query_.planes->planes[k].idle_walks = 0;
          query_.planes->wasted_searches = 0;
        }
        obstacle.alive ^= 1U << static_cast<unsigned>(rest.index());
        break;
      }
    }
    obstacle.seen_at = changes_;
    return obstacle.alive != 0;
  }

  /// Returns true if the walk has run long, or if a sliding mover seems to lie flat on a floor.
  bool isPlaneDue(const PlacedChild& mover, const PlacedChild& obstacle) {
    if (steps_ >= next_plane_) {
      next_plane_ *= 2;
      return true;
    }
    return obstacle.sizeSq() > kFloorSizeSq && obstacle.isTriangle() && mover.child.isLeaf() &&
           ++floor_leaves_ == kLeavesBeforePlane && query_.planes != nullptr && !deforms_;
  }

  [[nodiscard]] double lowestUnder(const Mat3& linear, Vec3 normal) const {
    return lowestAlong(mover_.tree(), transposedTimes(linear, normal), 0.03 * query_.margin);
  }

  /// Carries a support plane into the working space. The mover's lowest point is concave in time, so it never
  /// dips below the line between its two ends.
  [[nodiscard]] Barrier barrierOf(const SupportPlanes::Plane& plane) const {
    const double end = deforms_ ? lowestUnder(query_.mover.end().matrix.linear, plane.normal) : plane.lowest;
    const double base = dot(mover_.matrix().translation, plane.normal);
    return {plane.normal, base + plane.lowest / unit_,
            base + end / unit_ + dot(mover_.change().translation, plane.normal)};
  }

  /// Takes up the planes that earlier walks found, if they still hold.
  void recallPlanes() {
    if (query_.planes == nullptr) return;
    SupportPlanes& kept = *query_.planes;
    const MeshInstance& mover = query_.mover.start;
    if (kept.mesh != mover.mesh || kept.linear != mover.matrix.linear)
      kept = {mover.mesh, mover.matrix.linear, {}, 0, kept.trail};
    if (deforms_) return;
    kept.wasted_searches += std::erase_if(
        kept.planes, [](SupportPlanes::Plane& plane) { return ++plane.idle_walks > kMaxIdleWalks; });
    next_plane_ <<= std::min(kept.wasted_searches, kMaxPlaneDelays);
    for (const SupportPlanes::Plane& plane : kept.planes) barriers_[barrier_count_++] = barrierOf(plane);
  }

  /// Tries the thin axis of each box as the normal of a support plane, and keeps the first that hides
  /// `obstacle`. Returns true if there is one.
  bool findPlane(const PlacedChild& mover, const PlacedChild& obstacle) {
    const Vec3 flat = obstacle.isTriangle() ? normalized(areaNormal(exactly(obstacle))) : obstacle.thinAxis();
    const Vec3 on_it = obstacle.isTriangle() ? exactly(obstacle)[0] : obstacle.centre();
    for (const Vec3 axis : {flat, mover.thinAxis()}) {
      const Vec3 normal = dot(axis, on_it) > 0 ? -axis : axis;
      // The mover's plane is no higher than this one box of it; if even that hides nothing, give up.
      const double ceiling = dot(mover.centre(), normal);
      if (axis == Vec3{} || !hides({normal, ceiling, ceiling}, obstacle)) continue;
      const SupportPlanes::Plane plane{normal, lowestUnder(query_.mover.start.matrix.linear, normal)};
      const Barrier barrier = barrierOf(plane);
      if (!hides(barrier, obstacle)) continue;
      barrier_count_ = std::min(barrier_count_ + 1, kMaxPlanes);
      std::shift_right(barriers_.begin(), barriers_.end(), 1);
      barriers_[0] = barrier;
      ++changes_;
      if (query_.planes != nullptr) {
        std::vector<SupportPlanes::Plane>& kept = query_.planes->planes;
        if (kept.size() == kMaxPlanes) kept.pop_back();
        kept.insert(kept.begin(), plane);
      }
      return true;
    }
    if (query_.planes != nullptr) ++query_.planes->wasted_searches;
    return false;
  }

  const MidPhaseQuery& query_;
  const SatKernels& kernels_;
  const double& limit_;
  const PairVisitor& visit_;
  double unit_;
  double margin_;
  bool deforms_;
  WalkedTree mover_;
  WalkedTree obstacle_;
  Float3 travel_;
  SatQuery filter_{};
  std::array<Barrier, kMaxPlanes> barriers_;
  std::size_t barrier_count_ = 0;
  std::uint32_t changes_ = 0;  // of the limit or the planes, either of which may hide more
  std::size_t depth_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t next_plane_ = kStepsBeforePlane;
  std::int64_t floor_leaves_ = 0;
};

}  // namespace

void forEachCandidatePair(const MidPhaseQuery& query, const double& limit, const PairVisitor& visit) {
  JOSTLE_ASSERT(query.margin > 0 && query.mover.start.mesh->tree().size() > 0);
  safepoint();
  if (query.obstacle.mesh->tree().size() > 0) PairTraversal(query, limit, visit).run();
}

}  // namespace jostle
