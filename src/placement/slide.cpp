// When a descent is held by something that ends within a seam's height, the selection is lifted, carried
// forward and let down again, as a character controller climbs a stair. If that gains nothing it is undone.
#include "placement/slide.h"

#include "placement/brink.h"

namespace jostle {
namespace {

/// An exact fit needs a second copy of the mesh, which for a denser one would be a hitch in mid-drag.
constexpr std::size_t kMaxFitTriangles = 20000;
constexpr int kMaxFitSides = 4;

/// How far a seam may take the selection off its line or plane, in gaps: under the 5 that count as touching.
constexpr double kStrayGaps = 4.5;

/// A lift of no more gaps than this is past an edge that is flush, or on which the selection is balanced.
constexpr double kBrinkGaps = 2.5;

/// A climb may end a little further from the aim than it began, so two could undo each other for ever.
constexpr int kMaxIdleClimbs = 3;

/// Each nudge that fails shows more of what holds the selection, and so rules out others.
constexpr int kMaxNudges = 4;

struct Ledge {
  Touch touch;
  Vec3 up;  // the way over it
  Vec3 forward;
  double lift;
};

/// The ways in which a pair could pass each other, at right angles to their contact's normal.
std::array<Vec3, 12> sidesOf(const PlacedPair& pair, Vec3 normal) {
  std::array<Vec3, 12> sides;
  for (int k = 0; k < 6; ++k) {
    sides[k] = normalized(cross(normal, edge(k < 3 ? pair.mover : pair.obstacle, k % 3)));
    sides[k + 6] = -sides[k];
  }
  return sides;
}

bool isFlush(const PlacedPair& pair, Vec3 side, double gap) {
  return side != Vec3{} && std::abs(separationAlong(pair.mover, pair.obstacle, side)) < 0.05 * gap;
}

double mostLift(const Slider& slider, const Touch& touch, Vec3 up) {
  const Vec3 strayed = outside(slider.collider.pose().offset - slider.wanted.offset, slider.limits.axes());
  const Vec3 leaves = outside(up, slider.limits.axes());
  const double most = std::min(kStrayGaps, slider.seam_gaps) * slider.collider.selection().gap();
  // From where it has strayed to the edge of the tube that it must stay in.
  const double along = dot(strayed, normalized(leaves));
  const double room = std::sqrt(along * along + std::max(0.0, most * most - lengthSq(strayed))) - along;
  const double highest = slider.seam_gaps * touch.part->gap;
  return room >= highest * length(leaves) ? highest : room / length(leaves);
}

std::optional<Ledge> findLedge(const Slider& slider, const std::vector<Hold>& holds) {
  std::optional<Ledge> best;
  for (const bool along_edges : {false, true}) {
    for (const Hold& hold : holds) {
      const PlacedPair pair = slider.collider.place(hold.touch);
      const auto offer = [&](Vec3 up, double most_gaps = kInfinity) {
        const double lift = hold.touch.part->gap - separationAlong(pair.mover, pair.obstacle, up);
        const Vec3 level = across(hold.way_without, up);
        const Vec3 forward = level - outside(level, slider.limits.axes());
        // A gentle slope is no ledge, however finely it is tessellated.
        const bool steep = hold.found.isRound() || dot(hold.found.normal, up) < 0.7;
        if (length(outside(up, slider.limits.barred())) < 1 - 1e-9 || !steep ||
            lift > std::min(mostLift(slider, hold.touch, up), most_gaps * hold.touch.part->gap))
          return;
        if (length(forward) < 0.7 * length(hold.way_without)) return;
        if (!best || lift < best->lift) best = {hold.touch, up, forward, std::max(lift, 0.0)};
      };
      if (!along_edges) {
        offer(slider.collider.selection().world().up());
        for (const Hold& other : holds) offer(other.found.normal);
      } else if (holds.size() <= 2) {  // if nothing presses it to a surface, only the shapes show the way
        for (const Vec3 side : sidesOf(pair, hold.found.normal))
          offer(side, holds.size() == 1 ? kInfinity : kBrinkGaps);
      }
    }
    if (best) break;
  }
  return best;
}

class Slide {
 public:
  explicit Slide(const Slider& slider)
      : slider_(slider),
        collider_(slider.collider),
        aim_(Aim::Kind::kShift, collider_.selection(), slider.wanted, slider.limits.axes()),
        pushes_(slider.effort.pushes()) {}

  Task<Status> run() {
    outcome_ = co_await descend(collider_, aim_, slider_.effort);
    // Shoving may have gone to and fro until it gave up, though there is a way round what it shoved.
    if (outcome_.status == Status::kBlocked && outcome_.holds.empty() && slider_.effort.pushes() != pushes_)
      outcome_ = co_await descend(collider_, aim_, {slider_.effort.budget});
    double best = kInfinity;
    for (int idle = 0; outcome_.status == Status::kBlocked;) {
      const double distance = aim_.distance(collider_.pose());
      idle = distance < best - kTinyGaps * collider_.selection().gap() ? 0 : idle + 1;
      best = std::min(best, distance);
      if (idle > kMaxIdleClimbs) break;
      Brinks brinks(collider_, outcome_.holds, pull(), slider_.limits.axes());
      const std::uint64_t pushes = slider_.effort.pushes();
      bool passed = false;
      if (const std::optional<Ledge> ledge = findLedge(slider_, outcome_.holds))
        passed = co_await pass(*ledge);
      if (!passed) passed = co_await sidestep(brinks);
      if (passed) continue;
      if (pushes == slider_.effort.pushes()) co_return Status::kBlocked;
      // A try that failed still shoved something, and left room.
      outcome_ = co_await descend(collider_, aim_, {slider_.effort.budget});
      break;
    }
    co_return outcome_.status;
  }

 private:
  [[nodiscard]] Vec3 pull() const {
    const Vec3 left = slider_.wanted.offset - collider_.pose().offset;
    return left - outside(left, slider_.limits.axes());
  }

  [[nodiscard]] bool gained(const Ledge& ledge, const Collider::Saved& before) const {
    const double gap = ledge.touch.part->gap;
    const double needed = std::min(3 * gap, length(ledge.forward) / 2);
    return dot(collider_.pose().offset - before.pose.offset, normalized(ledge.forward)) > needed &&
           aim_.distance(collider_.pose()) < aim_.distance(before.pose) + slider_.seam_gaps * gap;
  }

  Task<bool> pass(const Ledge& ledge) {
    const Collider::Saved before = mark();
    const double most = mostLift(slider_, ledge.touch, ledge.up);
    bool passed = co_await climb(ledge, ledge.lift, before);
    if (!passed) passed = co_await climb(ledge, most, before);
    if (!passed) passed = co_await slipIn(ledge, before);
    co_return passed;
  }

  Collider::Saved mark() {
    pushes_ = slider_.effort.pushes();
    return collider_.save();
  }

  void retreat(const Collider::Saved& before) {
    if (pushes_ == slider_.effort.pushes()) {
      collider_.restore(before);
    } else {  // something may have been pushed into the place that it left
      collider_.travel(before.pose.offset - collider_.pose().offset);
    }
  }

  Task<bool> climb(const Ledge& ledge, double lift, const Collider::Saved& before) {
    const Effort& effort = slider_.effort;
    co_await effort.budget.step();
    collider_.travel(ledge.up * lift);
    Vec3 forward = ledge.forward;
    std::optional<Block> block = collider_.sweepTo(shifted(collider_.pose(), forward));
    if (block && effort.mayPush(block->touch.obstacle)) {
      // Over the seam, and no further: the descent pushes what comes next.
      forward = forward * std::min(1.0, slider_.seam_gaps * ledge.touch.part->gap / length(forward));
      const Pose to = shifted(collider_.pose(), forward);
      block = collider_.sweepTo(to);
      if (block && effort.mayPush(block->touch.obstacle)) {
        co_await effort.pushing->shove(collider_, *block, to, effort.budget);
        block = collider_.sweepTo(to);
      }
    }
    collider_.travel(forward, block);
    if (gained(ledge, before)) outcome_ = co_await descend(collider_, aim_, effort);
    if (gained(ledge, before)) co_return true;
    retreat(before);
    co_return false;
  }

  /// Off a brink, to whatever slope lies beyond it.
  Task<bool> sidestep(Brinks& brinks) {
    for (int tries = 0; tries < kMaxNudges; ++tries) {
      const std::optional<Vec3> nudge = brinks.next();
      if (!nudge) break;
      const Collider::Saved before = mark();
      co_await slider_.effort.budget.step();
      collider_.travel(*nudge);
      outcome_ = co_await descend(collider_, aim_, slider_.effort);
      if (aim_.distance(collider_.pose()) < aim_.distance(before.pose) - collider_.selection().gap() / 2)
        co_return true;
      retreat(before);
      brinks.learn(outcome_.holds);
    }
    co_return false;
  }

  /// Flush on one side, and on another once it is lifted off the first. One side alone may be chance.
  bool isSlot(const Ledge& ledge) {
    const double gap = ledge.touch.part->gap;
    if (!isFlush(collider_.place(ledge.touch), ledge.up, gap)) return false;
    const Collider::Saved before = collider_.save();
    collider_.travel(ledge.up * ledge.lift);
    const auto block = collider_.sweepTo(shifted(collider_.pose(), ledge.forward));
    collider_.restore(before);
    if (!block) return false;
    const PlacedPair pair = collider_.place(block->touch);
    const auto sides = sidesOf(pair, normalized(ledge.forward));
    return std::any_of(sides.begin(), sides.end(),
                       [&](Vec3 side) { return dot(side, ledge.up) < 0.9 && isFlush(pair, side, gap); });
  }

  /// For a slot with no room for a gap on either side.
  Task<bool> slipIn(const Ledge& first, const Collider::Saved& before) {
    Part& part = *first.touch.part;
    if (part.shape.mesh.triangles().size() > kMaxFitTriangles || !isSlot(first)) co_return false;
    std::optional<Ledge> ledge = first;
    for (int side = 0; side < kMaxFitSides; ++side) {
      if (!ledge || ledge->touch.part != &part || ledge->lift > 1.1 * part.gap) break;
      const ObjectId id = ledge->touch.obstacle;
      if (part.allowances.contains(id) || !collider_.selection().allowExactFit(part, id, collider_.pose()))
        break;
      collider_.forgetTouches();
      outcome_ = co_await descend(collider_, aim_, slider_.effort);
      if (gained(first, before)) co_return true;
      ledge = findLedge(slider_, outcome_.holds);
    }
    retreat(before);
    co_return false;
  }

  const Slider& slider_;
  Collider& collider_;
  Aim aim_;
  Outcome outcome_;
  std::uint64_t pushes_;  // at the start, and then at the last mark
};

}  // namespace

Task<Status> slide(const Slider& slider) {
  Slide sliding(slider);
  const Status status = co_await sliding.run();
  const Vec3 strayed = outside(slider.collider.pose().offset - slider.wanted.offset, slider.limits.axes());
  const double gap = slider.collider.selection().gap();
  if (length(strayed) <= 1e-4 * gap || slider.collider.travel(-strayed) < 2 * gap) co_return status;
  // Back on its line or plane, it may be clear of what held it.
  const Aim aim(Aim::Kind::kShift, slider.collider.selection(), slider.wanted, slider.limits.axes());
  const Outcome outcome = co_await descend(slider.collider, aim, slider.effort);
  co_return outcome.status;
}

}  // namespace jostle
