// When a descent is held by something that ends within a seam's height, the selection is lifted, carried
// forward and let down again, as a character controller climbs a stair. If that gains nothing it is undone.
#include "placement/slide.h"

namespace jostle {
namespace {

/// An exact fit needs a second copy of the mesh, which for a denser one would be a hitch in mid-drag.
constexpr std::size_t kMaxFitTriangles = 20000;
constexpr int kMaxFitSides = 4;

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
  return slider.seam_gaps * touch.part->gap - std::max(0.0, dot(strayed, up));
}

std::optional<Ledge> findLedge(const Slider& slider, const std::vector<Hold>& holds) {
  std::optional<Ledge> best;
  for (const bool along_edges : {false, true}) {
    for (const Hold& hold : holds) {
      const PlacedPair pair = slider.collider.place(hold.touch);
      const auto offer = [&](Vec3 up) {
        const double lift = hold.touch.part->gap - separationAlong(pair.mover, pair.obstacle, up);
        const Vec3 forward = across(hold.way_without, up);
        // A gentle slope is no ledge, however finely it is tessellated.
        const bool steep = hold.found.isRound() || dot(hold.found.normal, up) < 0.7;
        if (length(outside(up, slider.limits.barred())) < 1 - 1e-9 || !steep ||
            lift > mostLift(slider, hold.touch, up))
          return;
        if (length(forward) < 0.7 * length(hold.way_without)) return;
        if (!best || lift < best->lift) best = {hold.touch, up, forward, std::max(lift, 0.0)};
      };
      if (!along_edges) {
        offer(slider.collider.selection().world().up());
        for (const Hold& other : holds) offer(other.found.normal);
      } else if (holds.size() == 1) {  // nothing presses it to a surface, so only the shapes show the way
        for (const Vec3 side : sidesOf(pair, hold.found.normal)) offer(side);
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
        aim_(Aim::Kind::kShift, collider_.selection(), slider.wanted, slider.limits.axes()) {}

  Status run() {
    outcome_ = descend(collider_, aim_, slider_.budget);
    while (outcome_.status == Status::kBlocked) {
      const std::optional<Ledge> ledge = findLedge(slider_, outcome_.holds);
      if (!ledge) break;
      const Collider::Saved before = collider_.save();
      const double most = mostLift(slider_, ledge->touch, ledge->up);
      if (!climb(*ledge, ledge->lift, before) && !climb(*ledge, most, before) && !slipIn(*ledge, before)) {
        return slider_.budget > 0 ? Status::kBlocked : Status::kUnfinished;
      }
    }
    return outcome_.status;
  }

 private:
  [[nodiscard]] bool gained(const Ledge& ledge, const Collider::Saved& before) const {
    const double gap = ledge.touch.part->gap;
    const double needed = std::min(3 * gap, length(ledge.forward) / 2);
    return dot(collider_.pose().offset - before.pose.offset, normalized(ledge.forward)) > needed &&
           aim_.distance(collider_.pose()) < aim_.distance(before.pose) + slider_.seam_gaps * gap;
  }

  bool climb(const Ledge& ledge, double lift, const Collider::Saved& before) {
    slider_.budget -= 2;
    collider_.travel(ledge.up * lift);
    collider_.travel(ledge.forward);
    if (gained(ledge, before)) outcome_ = descend(collider_, aim_, slider_.budget);
    if (gained(ledge, before)) return true;
    collider_.restore(before);
    return false;
  }

  /// Flush on one side, and on another once it is lifted off the first. One side alone may be chance.
  bool isSlot(const Ledge& ledge, const Collider::Saved& before) {
    const double gap = ledge.touch.part->gap;
    if (!isFlush(collider_.place(ledge.touch), ledge.up, gap)) return false;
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
  bool slipIn(const Ledge& first, const Collider::Saved& before) {
    Part& part = *first.touch.part;
    if (part.shape.mesh.triangles().size() > kMaxFitTriangles || !isSlot(first, before)) return false;
    std::optional<Ledge> ledge = first;
    for (int side = 0; side < kMaxFitSides; ++side) {
      if (!ledge || ledge->touch.part != &part || ledge->lift > 1.1 * part.gap) break;
      const ObjectId id = ledge->touch.obstacle;
      if (part.allowances.contains(id) || !collider_.selection().allowExactFit(part, id, collider_.pose()))
        break;
      collider_.forgetTouches();
      outcome_ = descend(collider_, aim_, slider_.budget);
      if (gained(first, before)) return true;
      ledge = findLedge(slider_, outcome_.holds);
    }
    collider_.restore(before);
    return false;
  }

  const Slider& slider_;
  Collider& collider_;
  Aim aim_;
  Outcome outcome_;
};

}  // namespace

Status slide(const Slider& slider) {
  const Status status = Slide(slider).run();
  const Vec3 strayed = outside(slider.collider.pose().offset - slider.wanted.offset, slider.limits.axes());
  if (length(strayed) > 1e-4 * slider.collider.selection().gap()) slider.collider.travel(-strayed);
  return status;
}

}  // namespace jostle
