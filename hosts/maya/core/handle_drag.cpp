#include "core/handle_drag.h"

#include <utility>

#include "core/algebra.h"

namespace jostle::maya {

HandleDrag::HandleDrag(Host& host, std::vector<Path> selection, Tool tool, const Options& options,
                       Handle handle, const Pointer& press, HandlePart& last_part,
                       std::optional<std::vector<Path>> only)
    : host_(host),
      selection_(std::move(selection)),
      tool_(tool),
      options_(options),
      handle_(std::move(handle)),
      reader_(tool, handle_.frame, handle_.at_press, options.confine),
      last_part_(last_part),
      only_(std::move(only)),
      duplicating_(options.shift_duplicates && press.shift && !press.control),
      shift_is_spent_(duplicating_) {
  if (!duplicating_) begin();  // a duplicate waits for the handle to move, so that a click makes none
}

HandleDrag::~HandleDrag() {
  try {
    takeBack();
  } catch (const std::exception& error) {
    host_.warn(error.what());
  }
}

void HandleDrag::takeBack() {
  gesture_.reset();
  std::exchange(before_, {}).undo();
}

void HandleDrag::begin() {
  const Vec3 pivot = column(handleFrame(host_, selection_, tool_, options_), 3);
  std::vector<Path> moving = selection_;
  if (duplicating_) {
    moving = duplicateInPlace(host_, selection_, before_);
    before_.select(host_, moving);
    options_.grab.carry = false;  // in its source's place, it would take the source's load
  }
  gesture_.emplace(host_, moving, tool_, options_, pivot, only_);
  if (duplicating_ && tool_ == Tool::kMove) gesture_->startFrom(selection_);
}

bool HandleDrag::drag(const Pointer& pointer) {
  shift_is_spent_ = shift_is_spent_ && pointer.shift;
  const std::optional<Vec3> value = handle_.value(pointer);
  if (value) wish_ = reader_.read(*value, pointer.snapping);
  if (!wish_) return false;
  wish_->through = pointer.shift && (pointer.control || !shift_is_spent_);
  if (!gesture_) begin();
  return gesture_->play(*wish_);
}

Edit HandleDrag::release(History& history, const Progress& progress) {
  if (!wish_) return {};
  last_part_ = partUsed(tool_, handle_.frame, *wish_);
  Stride stride = gesture_->stride();
  Edit moved = gesture_->finish(progress);
  if (moved.empty()) {  // a duplicate would lie unseen in its source
    takeBack();
    return {};
  }
  if (duplicating_) {
    history.noteCopies(std::move(stride));
  } else {
    history.noteMove(std::move(stride));
  }
  before_.append(std::move(moved));
  return std::exchange(before_, {});
}

}  // namespace jostle::maya
