#include "drag/ground_cover.h"

namespace jostle {
namespace {

/// A line or a plane allows a lift if its steepest direction has at least this cosine with up.
constexpr double kLeastLiftCosine = 0.72;

}  // namespace

void liftOutOfCover(Mover& mover, const Pose& wanted, const AllowedDofs& dofs) {
  Selection& selection = mover.selection();
  const Vec3 up = selection.world().up();
  const Vec3 steepest = up - outside(up, dofs.axes());
  const double rise = dot(wanted.offset - mover.pose().offset, normalized(steepest));
  if (length(steepest) < kLeastLiftCosine || rise < selection.gap()) return;
  const Vec3 lift = normalized(steepest) * rise;

  // Cover that the lift would not meet keeps its allowance.
  std::vector<Selection::Meeting> in_the_way;
  for (Part& part : selection.parts()) {
    for (const ObjectId id : part.cover) {
      double limit = 1;
      if (selection.collidesWith(part, id) &&
          intersect(selection.boundsOf(part, mover.pose()), selection.world().instance(id).bounds()) &&
          castShape(sliding(selection.moverAgainst(part, id, mover.pose()), lift),
                    selection.obstacleTo(part, id), selection.gapsAgainst(part, id), limit, 1))
        in_the_way.emplace_back(&part, id);
    }
  }
  if (in_the_way.empty()) return;

  // Pass through the rest, and start afresh in whatever of it is left.
  const Mover::Saved before = mover.save();
  for (const auto& [part, id] : in_the_way) part->allowances.insert_or_assign(id, Allowance::passing());
  mover.forgetContacts();
  if (mover.travel(lift) == 0) return mover.restore(before);
  selection.surveyAfresh(in_the_way, mover.pose());
}

}  // namespace jostle
