// The members of Gesture that hop to a seat under the cursor. Those that slide are in gesture.cpp.
#include "drag/constrained_move.h"
#include "drag/gesture.h"

namespace jostle {

DragResult Gesture::place(Aim aim) {
  // Locked channels leave a spin about the nearest free axis at most.
  const Vec3 up = selection_.world().up();
  const bool may_hop = dofs_.axes().size() == 3;
  const auto [axis, angle] = aim.spin == 0 ? std::pair(up, 0.0) : dofs_.allowedTurn(up, aim.spin);
  aim.align = aim.align && may_hop && dofs_.mayTilt();
  std::optional<SeatRequest> request = takeAim(selection_, aim);
  if (!request) return stay();
  if (!aim.align) request->turn = fromTurn(axis * angle);
  request->scale = mover_.pose().scale;

  if (!seater_) seater_.emplace(selection_);
  if (!may_hop) {
    wantTurn(axis, angle);
    return move(seater_->poseAt(*request).offset, false);
  }
  std::optional<Seat> seat =
      selection_.parts().empty() ? Seat{seater_->poseAt(*request), true, {}} : seater_->seat(*request);
  if (!seat) return stay();

  // The seat is the wanted pose from now on, and a new start.
  wanted_ = seat->pose;
  const Vec3 turn = aim.align ? toTurn(wanted_.turn) : Vec3{};
  axis_ = turn == Vec3{} ? axis : normalized(turn);
  angle_ = aim.align ? length(turn) : angle;
  budget_.renew();
  jumpToWanted();
  if (selection_.sink() > 0) bedIn(*seat);
  DragResult result = resultAt(Status::kReached);
  result.status = seat->is_on_point ? Status::kReached : Status::kBlocked;
  setContacts(result, std::move(seat->contacts));
  return result;
}

/// Lowers a seated selection by as much of `sink` as it can.
void Gesture::bedIn(const Seat& seat) {
  GrabOptions options;
  options.within = {selection_.world().up()};
  const AllowedDofs vertical(options);
  mover_.restart(seat.pose, {});
  selection_.beginEvent(mover_.pose());
  const Pose bedded = shifted(seat.pose, selection_.world().up() * -selection_.sink());
  Budget budget;
  Task<MoveResult> lowering =
      constrainedMove(mover_, {Objective::Kind::kShift, selection_, bedded, vertical.axes()}, {budget});
  if (lowering.isDone()) lowering.take();
  shown_ = wanted_ = mover_.pose();
}

/// Answers a place that finds no seat.
DragResult Gesture::stay() {
  DragResult result = resultAt(Status::kReached);
  result.status = Status::kBlocked;
  return result;
}

}  // namespace jostle
