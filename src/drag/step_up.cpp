#include "drag/step_up.h"

namespace jostle {
namespace {

/// A lift of no more gaps than this passes an edge that is flush, or on which the selection is balanced.
constexpr double kEdgeLiftGaps = 2.5;

/// A contact whose normal has a larger cosine than this with the lift is a gentle slope, and not a seam,
/// however finely it is tessellated.
constexpr double kGentleSlope = 0.7;

/// What ends level with the ground is cleared by a lift of this many gaps beyond the bedded depth.
constexpr double kLevelLiftGaps = 1.5;

/// A step up must keep at least this share of the way that the selection wants to go.
constexpr double kLeastForward = 0.7;

/// A part that is bedded by up to this share of its size may leave its line or plane by that depth. The
/// manual promises it.
constexpr double kMostBeddedShare = 0.01;

/// Two triangles are flush along a direction if they end within this many gaps of each other.
constexpr double kFlushSideGaps = 0.05;

/// Two directions with a smaller cosine than this belong to different sides of a slot.
constexpr double kOtherSide = 0.9;

/// Returns the directions in which a pair could pass each other, at right angles to their contact's normal.
std::array<Vec3, 12> sidesOf(const PlacedPair& pair, Vec3 normal) {
  std::array<Vec3, 12> sides;
  for (int k = 0; k < 6; ++k) {
    sides[k] = normalized(cross(normal, edge(k < 3 ? pair.mover : pair.obstacle, k % 3)));
    sides[k + 6] = -sides[k];
  }
  return sides;
}

/// Returns where the selection would go along the axes, once it had stepped `up` over a contact.
Vec3 forwardOver(const ActiveContact& contact, Vec3 up, std::span<const Vec3> axes) {
  const Vec3 level = across(contact.way_without, up);
  return level - outside(level, axes);
}

bool isFlushAlong(const PlacedPair& pair, Vec3 side, double gap) {
  return side != Vec3{} && std::abs(separationAlong(pair.mover, pair.obstacle, side)) < kFlushSideGaps * gap;
}

}  // namespace

double StepUpFinder::mostLift(const ContactId& contact, Vec3 up) const {
  // The selection must stay in a tube round its line or plane. `room` runs from where it is to that tube's
  // wall.
  const Vec3 strayed = outside(mover_.pose().offset - wanted_.offset, dofs_.axes());
  const Vec3 leaves = outside(up, dofs_.axes());
  const Selection& selection = mover_.selection();
  const Part& part = selection.parts()[contact.part];
  double radius = std::min(kStrayGaps, seam_gaps_) * part.gap;
  double highest = seam_gaps_ * part.gap;

  // To a bedded part, the next tile is a step as high as it is deep.
  const double rise = dot(up, selection.world().up());
  if (rise > kGentleSlope && !part.allowances.empty()) {
    double at_start = 0;
    for (const auto& [id, allowance] : part.allowances) {
      const double depth = dot(allowance.fullOffset(), selection.world().up()) - part.gap;
      if (depth <= kMostBeddedShare * part.grab_size + part.gap) at_start = std::max(at_start, depth);
    }
    radius += at_start;
    highest += selection.beddedDepth(part, mover_.pose());
  }
  const double along = dot(strayed, normalized(leaves));
  const double room = std::sqrt(along * along + std::max(0.0, radius * radius - lengthSq(strayed))) - along;
  return room >= highest * length(leaves) ? highest : room / length(leaves);
}

std::optional<StepUp> StepUpFinder::find(std::span<const ActiveContact> active) const {
  std::optional<StepUp> best;
  const auto offer = [&](const ActiveContact& contact, const PlacedPair& pair, Vec3 up, double most_gaps) {
    const double gap = mover_.ownGap(contact.id);
    const double lift = gap - separationAlong(pair.mover, pair.obstacle, up);
    const Vec3 forward = forwardOver(contact, up, dofs_.axes());
    const bool is_locked = length(outside(up, dofs_.barred())) < 1 - 1e-9;
    const bool is_steep = contact.closest.isRound() || dot(contact.closest.normal, up) < kGentleSlope;
    if (is_locked || length(forward) < kLeastForward * length(contact.way_without)) return;
    // The bevel of a tile is a seam too, if it ends at the level of the ground that the part is on.
    const Part& part = mover_.selection().partIn(contact.id);
    if (!is_steep && (part.allowances.empty() || up != mover_.selection().world().up() ||
                      lift > mover_.selection().beddedDepth(part, mover_.pose()) + kLevelLiftGaps * gap))
      return;
    if (lift > most_gaps * gap || lift > mostLift(contact.id, up)) return;
    if (!best || lift < best->lift) best = {contact.id, up, forward, std::max(lift, 0.0)};
  };

  // Try the scene's up, and the normal of each surface that the selection is pressed against.
  for (const ActiveContact& contact : active) {
    const PlacedPair pair = mover_.place(contact.id);
    offer(contact, pair, mover_.selection().world().up(), kInfinity);
    for (const ActiveContact& other : active) offer(contact, pair, other.closest.normal, kInfinity);
  }
  if (best || active.size() > 2) return best;

  // If nothing presses it to a surface, only the triangles' own edges show the way.
  for (const ActiveContact& contact : active) {
    const PlacedPair pair = mover_.place(contact.id);
    for (const Vec3 side : sidesOf(pair, contact.closest.normal))
      offer(contact, pair, side, active.size() == 1 ? kInfinity : kEdgeLiftGaps);
  }
  return best;
}

std::optional<StepUp> StepUpFinder::findFlush(std::span<const ActiveContact> active) const {
  std::optional<StepUp> best;
  const Selection& selection = mover_.selection();
  for (const ActiveContact& contact : active) {
    const Part& part = selection.parts()[contact.id.part];
    const ObjectId id = contact.id.obstacle;
    if (part.allowances.contains(id)) continue;
    const PlacedPair pair = mover_.place(contact.id);
    const auto offer = [&](Vec3 up) {
      const double lift = part.gap - separationAlong(pair.mover, pair.obstacle, up);
      const Vec3 forward = forwardOver(contact, up, dofs_.axes());
      if (up == Vec3{} || lift > (best ? best->lift : kEdgeLiftGaps * part.gap) ||
          length(forward) < kLeastForward * length(contact.way_without))
        return;
      const MeshInstance lifted =
          shifted(selection.moverAgainst(part, id, mover_.pose()), up * std::max(lift, part.gap));
      double limit = 1;
      if (!castShape(sliding(lifted, normalized(forward) * (kSeamGaps * part.gap)),
                     selection.obstacleTo(part, id), selection.gapsAgainst(part, id), limit, 1))
        best = {contact.id, up, forward, std::max(lift, 0.0)};
    };
    for (const Vec3 side : sidesOf(pair, contact.closest.normal)) offer(side);
    offer(selection.world().up());
  }
  return best;
}

bool StepUpFinder::leadsIntoSlot(const StepUp& step) {
  // One flush side may be chance. In a slot, lifting off that side makes the selection meet a second one.
  const double gap = mover_.ownGap(step.contact);
  if (!isFlushAlong(mover_.place(step.contact), step.up, gap)) return false;
  const Mover::Saved before = mover_.save();
  mover_.travel(step.up * step.lift);
  const auto hit = mover_.castTo(shifted(mover_.pose(), step.forward));
  mover_.restore(before);
  if (!hit || hit->id.obstacle != step.contact.obstacle) return false;
  const PlacedPair pair = mover_.place(hit->id);
  const auto sides = sidesOf(pair, normalized(step.forward));
  return std::any_of(sides.begin(), sides.end(), [&](Vec3 side) {
    return dot(side, step.up) < kOtherSide && isFlushAlong(pair, side, gap);
  });
}

}  // namespace jostle
