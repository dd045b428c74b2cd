// When a descent is held by something that ends within a seam's height, the selection is lifted, carried
// forward and let down again, as a character controller climbs a stair. If that gains nothing it is undone.
#include "placement/slide.h"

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
  const double room = std::max(0.0, most - (dot(strayed, leaves) < 0 ? 0 : length(strayed)));
  return std::min(slider.seam_gaps * touch.part->gap, room / std::max(length(leaves), 1e-9));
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

/// Corner against corner is a balance that any nudge upsets, though no shape shows a way round it.
std::optional<Ledge> findTip(const Collider& collider, const std::vector<Hold>& holds) {
  for (std::size_t k = 0; k < holds.size() && holds.size() <= 2; ++k) {
    const Separation& found = holds[k].found;
    if (!found.isRound()) continue;
    const PlacedPair pair = collider.place(holds[k].touch);
    const Vec3 ridge = holds.size() == 2              ? holds[1 - k].found.normal
                       : found.feature_a != kAtCorner ? edge(pair.mover, found.feature_a)
                       : found.feature_b != kAtCorner ? edge(pair.obstacle, found.feature_b)
                                                      : perpendicular(found.normal);
    const Vec3 side = normalized(cross(found.normal, ridge));
    if (side != Vec3{}) return Ledge{holds[k].touch, side, {}, 0};
  }
  return {};
}

class Slide {
 public:
  explicit Slide(const Slider& slider)
      : slider_(slider),
        collider_(slider.collider),
        aim_(Aim::Kind::kShift, collider_.selection(), slider.wanted, slider.limits.axes()) {}

  Task<Status> run() {
    outcome_ = co_await descend(collider_, aim_, slider_.effort);
    double best = kInfinity;
    for (int idle = 0; outcome_.status == Status::kBlocked;) {
      const double distance = aim_.distance(collider_.pose());
      idle = distance < best - kTinyGaps * collider_.selection().gap() ? 0 : idle + 1;
      best = std::min(best, distance);
      if (idle > kMaxIdleClimbs) break;
      const std::optional<Ledge> ledge = findLedge(slider_, outcome_.holds);
      std::optional<Ledge> tip = findTip(collider_, outcome_.holds);
      if (!ledge && !tip) break;
      const Collider::Saved before = collider_.save();
      pushes_ = slider_.effort.pushes();
      bool passed = false;
      if (ledge) passed = co_await pass(*ledge, before);
      for (int side = 0; side < 2 && tip && !passed; ++side) {
        passed = co_await sidestep(*tip, before);
        tip->up = -tip->up;
      }
      if (!passed) co_return Status::kBlocked;
    }
    co_return outcome_.status;
  }

 private:
  [[nodiscard]] bool gained(const Ledge& ledge, const Collider::Saved& before) const {
    const double gap = ledge.touch.part->gap;
    const double needed = std::min(3 * gap, length(ledge.forward) / 2);
    return dot(collider_.pose().offset - before.pose.offset, normalized(ledge.forward)) > needed &&
           aim_.distance(collider_.pose()) < aim_.distance(before.pose) + slider_.seam_gaps * gap;
  }

  Task<bool> pass(const Ledge& ledge, const Collider::Saved& before) {
    const double most = mostLift(slider_, ledge.touch, ledge.up);
    const bool is_loose = outcome_.holds.size() <= 2;  // three make a pit
    bool passed = co_await climb(ledge, ledge.lift, before);
    if (!passed) passed = co_await climb(ledge, most, before);
    if (!passed) passed = co_await slipIn(ledge, before);
    if (!passed && is_loose) passed = co_await sidestep(ledge, before);
    co_return passed;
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
    if (effort.pushing != nullptr) {  // over the seam, and no further: the descent pushes what comes next
      forward = forward * std::min(1.0, slider_.seam_gaps * ledge.touch.part->gap / length(forward));
      const Pose to = shifted(collider_.pose(), forward);
      const std::optional<Block> block = collider_.sweepTo(to);
      if (block && effort.mayPush(block->touch.obstacle))
        co_await effort.pushing->shove(collider_, *block, to, effort.budget);
    }
    collider_.travel(forward);
    if (gained(ledge, before)) outcome_ = co_await descend(collider_, aim_, effort);
    if (gained(ledge, before)) co_return true;
    retreat(before);
    co_return false;
  }

  /// Off a brink, to whatever slope lies beyond it.
  Task<bool> sidestep(const Ledge& ledge, const Collider::Saved& before) {
    const double gap = ledge.touch.part->gap;
    if (ledge.lift > kBrinkGaps * gap) co_return false;
    co_await slider_.effort.budget.step();
    collider_.travel((ledge.up - outside(ledge.up, slider_.limits.axes())) * (ledge.lift + gap));
    outcome_ = co_await descend(collider_, aim_, slider_.effort);
    if (aim_.distance(collider_.pose()) < aim_.distance(before.pose) - gap / 2) co_return true;
    retreat(before);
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
  std::uint64_t pushes_ = 0;  // when the climb began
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
