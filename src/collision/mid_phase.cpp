// At each step the larger of two boxes is opened, and its eight children are tested against the other box at
// once. A walk that runs long looks for a support plane, which can rule out a whole flat contact.
#include "collision/mid_phase.h"

#include "base/safepoint.h"
#include "collision/placed_tree.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxPlanes = 4;

/// A walk that has run this many steps looks for a support plane, and again each time that doubles.
/// Finding one costs about as much as these steps did.
constexpr int kStepsBeforePlane = 256;

/// Every step of a walk pays for each plane, so one that has not cut a walk short for this long is dropped.
constexpr int kMaxIdleWalks = 6;
constexpr int kShortWalk = 16;

/// A step takes some tenths of a microsecond, which is not long enough to look at a clock after each.
constexpr int kStepsPerSafepoint = 256;

/// Counts up to eight set bits. For std::popcount, the portable build would call a library.
unsigned countLanes(unsigned bits) { return (bits * 0x08040201U >> 3U & 0x11111111U) * 0x11111111U >> 28U; }

/// A node, a leaf or one triangle, with its box in the working space.
struct PlacedChild {
  BoxRef box;
  Child child;
  /// If this is one triangle of an opened leaf, points to that leaf. The triangle is in the same lane as its
  /// box.
  const TriangleLanes* opened = nullptr;

  [[nodiscard]] float sizeSq() const { return box.lanes->size[box.index]; }
  [[nodiscard]] Vec3 centre() const { return lane(box.lanes->centre, box.index); }
  [[nodiscard]] double reach(Vec3 axis) const {
    double sum = 0;
    for (const Lanes3& half : box.lanes->half) sum += std::abs(dot(lane(half, box.index), axis));
    return sum;
  }
  [[nodiscard]] Vec3 thinAxis() const {
    Vec3 best;
    double least = kInfinity;
    for (const Lanes3& normal : box.lanes->normal) {
      const Vec3 axis = normalized(lane(normal, box.index));
      if (axis == Vec3{} || reach(axis) >= least) continue;
      least = reach(axis);
      best = axis;
    }
    return best;
  }
  [[nodiscard]] bool isTriangle() const { return child.isLeaf() && child.count() == 1; }
};

/// A support plane in the working space, at the start of the motion and at its end.
struct Barrier {
  Vec3 normal;
  double start;
  double end;
};

/// Keeps the leaves that were lately placed, since each is usually near several of the other side's.
class LeafCache {
 public:
  const TriangleLanes& get(PlacedTree& tree, Child leaf) {
    const std::size_t slot = (leaf.first() + kWidth - 1) / kWidth % kSlots;
    if (keys_[slot] != leaf.key()) tree.place(leaf, leaves_[slot]);
    keys_[slot] = leaf.key();
    return leaves_[slot];
  }

 private:
  static constexpr std::size_t kSlots = 16;
  std::array<TriangleLanes, kSlots> leaves_;
  std::array<std::uint32_t, kSlots> keys_{};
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
        obstacle_({query.obstacle}, query.mover.start.centre(), unit_, kernels_) {}

  void run() {
    const ObbNode& mover_root = mover_.tree().root();
    const ObbNode& obstacle_root = obstacle_.tree().root();
    BoxLanes a;
    BoxLanes b;
    mover_.place(mover_root, a);
    obstacle_.place(obstacle_root, b);
    if ((kernels_.testBoxes(b, {&a, 0}, false, filter()) & 1U) == 0) return;
    recallPlanes();
    step({{&a, 0}, mover_root.child[0]}, {{&b, 0}, obstacle_root.child[0]});
  }

 private:
  [[nodiscard]] SatQuery filter() const {
    return {static_cast<float>(margin_), static_cast<float>(limit_ * (1 + 1e-6)), deforms_};
  }

  /// Handles a pair of boxes that may touch.
  void step(const PlacedChild& mover, const PlacedChild& obstacle) {
    if (++steps_ == next_plane_) findPlane(mover, obstacle);
    if (steps_ % kStepsPerSafepoint == 0) safepoint();
    for (std::size_t k = 0; k < barrier_count_; ++k) {
      if (!hides(barriers_[k], obstacle)) continue;
      if (query_.planes != nullptr && !deforms_ && steps_ < kShortWalk)
        query_.planes->planes[k].idle_walks = 0;
      return;
    }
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

  /// Tests the children of `item` against `other`, and steps into each that may touch it, earliest first.
  template <bool kMoving>
  void open(const PlacedChild& item, const PlacedChild& other) {
    PlacedTree& tree = kMoving ? mover_ : obstacle_;
    const ObbNode* node = item.child.isLeaf() ? nullptr : &tree.tree().node(item.child);
    BoxLanes boxes;
    const TriangleLanes* opened = nullptr;  // nothing below here places another leaf of this side
    if (node != nullptr) {
      tree.place(*node, boxes);
    } else {
      opened = &(kMoving ? mover_leaf_ : obstacle_leaf_).get(tree, item.child);
      kernels_.boxTriangles(*opened, boxes);
    }
    unsigned bits = kernels_.testBoxes(boxes, other.box, kMoving, filter()) &
                    firstLanes(node != nullptr ? node->count : item.child.count());
    const std::size_t depth = depth_++;
    const bool marks = query_.planes != nullptr && depth < query_.planes->trail.size();
    const int start = marks ? query_.planes->trail[depth] : 0;
    while (bits != 0) {
      const int k = takeEarliest(bits, boxes.enter, start);
      if (boxes.enter[k] > filter().limit) break;
      const PlacedChild child{
          {&boxes, k}, node != nullptr ? node->child[k] : Child::leaf(item.child.first() + k, 1), opened};
      step(kMoving ? child : other, kMoving ? other : child);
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
    if (leaf.opened != nullptr) {
      const auto lane = static_cast<unsigned>(leaf.box.index);
      return {leaf.opened, 1U << lane, leaf.child.first() - lane};
    }
    const TriangleLanes& triangles =
        kMoving ? mover_leaf_.get(mover_, leaf.child) : obstacle_leaf_.get(obstacle_, leaf.child);
    return {&triangles,
            other.isTriangle() ? firstLanes(triangles.count)
                               : kernels_.testTrianglesOnBox(triangles, other.box, kMoving, filter()),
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
          kernels_.testTriangles(*many.triangles, many.alive, *few.triangles, row, moving, filter(), enter);
      while (bits != 0) {
        const int k = takeEarliest(bits, enter);
        if (enter[k] > filter().limit) break;
        moving ? visit_(mine.first + k, theirs.first + row) : visit_(mine.first + row, theirs.first + k);
      }
    }
  }

  /// A lone triangle is measured exactly: a floor may be so large that its box's rounding spans the gap.
  [[nodiscard]] Triangle exactly(const PlacedChild& obstacle) const {
    return obstacle_.matrix() * obstacle_.tree().triangle(obstacle.child.first());
  }

  /// Returns true if the obstacle stays more than the margin behind the plane throughout the motion.
  [[nodiscard]] bool hides(const Barrier& barrier, const PlacedChild& obstacle) const {
    const double top = obstacle.isTriangle()
                           ? highest(exactly(obstacle), barrier.normal)
                           : dot(obstacle.centre(), barrier.normal) + obstacle.reach(barrier.normal) +
                                 obstacle.box.lanes->slack[obstacle.box.index];
    return top + margin_ < barrier.start + std::min(0.0, (barrier.end - barrier.start) * limit_);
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
      kept = {mover.mesh, mover.matrix.linear, {}, kept.trail};
    if (deforms_) return;
    std::erase_if(kept.planes,
                  [](SupportPlanes::Plane& plane) { return ++plane.idle_walks > kMaxIdleWalks; });
    for (const SupportPlanes::Plane& plane : kept.planes) barriers_[barrier_count_++] = barrierOf(plane);
  }

  /// Tries the thin axis of each box as the normal of a support plane, and keeps the first that hides
  /// `obstacle`.
  void findPlane(const PlacedChild& mover, const PlacedChild& obstacle) {
    next_plane_ *= 2;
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
      if (query_.planes != nullptr) {
        std::vector<SupportPlanes::Plane>& kept = query_.planes->planes;
        if (kept.size() == kMaxPlanes) kept.pop_back();
        kept.insert(kept.begin(), plane);
      }
      return;
    }
  }

  const MidPhaseQuery& query_;
  const SatKernels& kernels_;
  const double& limit_;
  const PairVisitor& visit_;
  double unit_;
  double margin_;
  bool deforms_;
  PlacedTree mover_;
  PlacedTree obstacle_;
  LeafCache mover_leaf_;
  LeafCache obstacle_leaf_;
  std::array<Barrier, kMaxPlanes> barriers_;
  std::size_t barrier_count_ = 0;
  std::size_t depth_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t next_plane_ = kStepsBeforePlane;
};

}  // namespace

void forEachCandidatePair(const MidPhaseQuery& query, const double& limit, const PairVisitor& visit) {
  JOSTLE_ASSERT(query.margin > 0 && query.mover.start.mesh->tree().size() > 0);
  safepoint();
  if (query.obstacle.mesh->tree().size() > 0) PairTraversal(query, limit, visit).run();
}

}  // namespace jostle
