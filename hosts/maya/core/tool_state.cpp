#include "core/tool_state.h"

#include <utility>

#include "core/algebra.h"
#include "core/handle_drag.h"
#include "core/placer.h"

namespace jostle::maya {

/// One at a time, since a progress bar or a command that the work runs may let another event in.
template <class Work>
void ToolState::exclusively(const Work& work) {
  if (busy_) return;
  busy_ = true;
  try {
    if (overtaken_) cancel();
    work();
  } catch (...) {
    cancel();
    busy_ = false;
    throw;
  }
  busy_ = false;
}

void ToolState::setTool(Tool tool) {
  if (std::exchange(tool_, tool) != tool) last_part_ = {};
  handle_.invalidate();
}

void ToolState::activate() {
  handle_.invalidate();
  idle();
}

void ToolState::deactivate() {
  holder_ = Holder::kNobody;
  is_resizing_ = false;
  interrupt();
  handle_.remove();
}

void ToolState::interrupt() {
  sceneChanged();
  if (busy_) {
    overtaken_ = stroke_ != nullptr;
    return;
  }
  exclusively([&] {
    cancel();
    closeStep();
    cursor_.reset();
  });
}

void ToolState::undone() {
  overtaken_ = stroke_ != nullptr;
  sceneChanged();
}

void ToolState::handleGone() {
  handle_.forget();
  if (holder_ != Holder::kHandle) return;
  holder_ = Holder::kNobody;  // no release will come
  overtaken_ = stroke_ != nullptr;
}

void ToolState::cancel() {
  if (std::exchange(overtaken_, false) && stroke_ && stroke_->gesture() != nullptr)
    stroke_->gesture()->yieldToOtherEdits();
  stroke_.reset();
  feedback_ = {};
  refusal_shown_.clear();
}

void ToolState::closeStep() {
  if (std::exchange(step_is_open_, false)) view_.closeStep();
}

/// The handle serves wherever it stands, even if the selection has changed since it was stood there.
void ToolState::pressHandle() {
  if (!handle_.tool()) return;
  holder_ = Holder::kHandle;
  button_came_up_ = false;
  exclusively([&] {
    cancel();  // a stroke whose release never came
    closeStep();
    stroke_tool_ = *handle_.tool();
    HandleDrag::Handle handle{handle_.frame(), handle_.valueAtPress(),
                              [this](const Pointer&) { return view_.handleValue(); }};
    handle_.notePress();
    Selected selected = view_.selected();
    if (selected.has_components || selected.paths.empty()) return;
    view_.readKeys(stroke_tool_, pointer_ = {});
    stroke_ = std::make_unique<HandleDrag>(host_, std::move(selected.paths), stroke_tool_, options_,
                                           std::move(handle), pointer_, last_part_, view_.isolated());
  });
}

void ToolState::dragHandle() {
  if (holder_ == Holder::kHandle) exclusively([&] { follow(); });
}

/// Maya may add an undo step of its own once this returns, so the step stays open until the next event.
void ToolState::releaseHandle() {
  if (holder_ != Holder::kHandle) return;
  holder_ = Holder::kNobody;
  handle_.invalidate();
  exclusively([&] {
    follow();  // the value may have been an event behind
    view_.openStep();
    step_is_open_ = true;
    finish();
    putHandleBack();
  });
}

void ToolState::putHandleBack() {
  const Selected selected = view_.selected();
  if (!handle_.tool() || selected.paths.empty()) return;
  handle_.stand(handleFrame(host_, selected.paths, *handle_.tool(), options_));
  handle_.notePress();  // Maya has yet to handle the release, and may move the handle again
}

/// The brush takes every press, the Place tool those that meet a prop, and the other tools the middle button.
std::unique_ptr<Stroke> ToolState::strokeFor(const Pointer& press) {
  if (hasHandle(tool_) && !press.middle_button) return nullptr;
  Selected selected = view_.selected();
  if (tool_ == Tool::kPour) {
    if (is_resizing_ || press.middle_button) {
      const Disc in_the_air{press.ray.origin + press.ray.direction / 2, normalized(press.ray.direction),
                            cursor().radius()};
      return resizingStroke(options_, press, cursor().discAlong(press.ray).value_or(in_the_air));
    }
    if (selected.has_components) throw InputError("this works on whole objects, not on components");
    return brushStroke(host_, selected.paths, options_, press, view_.isolated());
  }
  if (selected.has_components) return nullptr;
  if (tool_ == Tool::kPlace) {
    auto placer =
        std::make_unique<Placer>(host_, std::move(selected.paths), options_, press, view_.isolated());
    return placer->hasProp() ? std::move(placer) : nullptr;
  }
  if (selected.paths.empty()) return nullptr;
  stroke_frame_ = handleFrame(host_, selected.paths, tool_, options_);
  HandleDrag::Handle handle{stroke_frame_, restValue(tool_, stroke_frame_),
                            [tool = tool_, frame = stroke_frame_, part = last_part_, press](
                                const Pointer& now) { return valueDragged(tool, frame, part, press, now); }};
  return std::make_unique<HandleDrag>(host_, std::move(selected.paths), tool_, options_, std::move(handle),
                                      press, last_part_, view_.isolated());
}

void ToolState::press(const Pointer& pointer) {
  if (holder_ == Holder::kHandle) return;  // Maya may tell the tool of a press on its handle too
  holder_ = Holder::kTool;                 // a press that fails must not select instead
  exclusively([&] {
    cancel();
    closeStep();
    view_.readKeys(stroke_tool_ = tool_, pointer_ = pointer);
    stroke_ = strokeFor(pointer_);
    if (!stroke_) holder_ = Holder::kNobody;
    if (!stroke_) return;
    show();
    view_.redraw();
  });
}

void ToolState::drag(const Pointer& pointer) {
  if (!hasMouse()) return;
  pointer_ = pointer;
  exclusively([&] {
    if (follow()) view_.redraw();
  });
}

void ToolState::release() {
  button_came_up_ = true;
  if (!hasMouse()) return;
  holder_ = Holder::kNobody;
  handle_.invalidate();
  exclusively([&] {
    finish();
    view_.redraw();
  });
}

const BrushCursor& ToolState::cursor() {
  if (std::exchange(cursor_is_stale_, false) || !cursor_)
    return cursor_.emplace(host_, view_.selected().paths, options_, view_.isolated());
  return *cursor_;
}

void ToolState::hover(const Pointer& pointer) {
  if (tool_ != Tool::kPour || isHeld() || stroke_ || view_.isReadingFile()) return;
  exclusively([&] {
    const bool was_shown = std::exchange(feedback_.disc, std::nullopt).has_value();
    // During playback the scene would be read again for every frame.
    if (!view_.isPlaying()) feedback_.disc = cursor().discAlong(pointer.ray);
    if (was_shown || feedback_.disc) view_.redrawWhenIdle();
  });
}

bool ToolState::follow() {
  if (!stroke_) return false;
  view_.readKeys(stroke_tool_, pointer_);
  if (!stroke_->drag(pointer_)) return false;
  show();
  if (hasMouse() && handle_.tool() == stroke_tool_ && stroke_tool_ == Tool::kMove)
    handle_.stand(translation(stroke_->gesture()->result().offset) * stroke_frame_);
  return true;
}

void ToolState::show() {
  feedback_.disc = stroke_->disc();
  Gesture* gesture = stroke_->gesture();
  if (gesture == nullptr) return;
  feedback_ = gesture->feedback();
  if (const std::string& refusal = gesture->refusal(); !refusal.empty() && refusal != refusal_shown_)
    host_.warn(refusal_shown_ = refusal);
}

void ToolState::finish() {
  if (!stroke_) return;
  Edit edit;
  view_.withProgress([&](const Progress& progress) { edit = stroke_->release(history_, progress); });
  overtaken_ = false;
  cancel();
  if (!edit.empty()) view_.enqueue(std::move(edit));
  if (stroke_tool_ != Tool::kPour) return;
  cursor_is_stale_ = true;
  view_.optionsChanged();  // the seed or the radius
}

/// The button stays held, so that a second Escape cannot free the handle under the mouse.
bool ToolState::escape() {
  if (isHeld()) {
    exclusively([&] {
      cancel();
      handle_.invalidate();
      if (holder_ == Holder::kHandle) putHandleBack();  // in case Maya sends no release
      view_.redraw();
    });
    return true;
  }
  if (tool_ != Tool::kPlace || !options_.stamp) return false;
  toggle(options_.stamp, "Stamp");
  return true;
}

bool ToolState::enter() {
  if (tool_ == Tool::kPlace) toggle(options_.align, "Align");
  return tool_ == Tool::kPlace;
}

void ToolState::toggle(bool& option, const char* label) {
  option = !option;
  view_.optionsChanged();
  host_.inform(std::string(label) + (option ? " is on" : " is off"));
}

bool ToolState::type(const Typed& typed) {
  if (!hasHandle(tool_) || isHeld()) return false;
  exclusively([&] {
    closeStep();
    handle_.invalidate();
    Edit edit;
    view_.withProgress([&](const Progress& progress) {
      edit =
          applyTyped(host_, view_.selected(), tool_, options_, typed, history_, view_.isolated(), progress);
    });
    if (!edit.empty()) view_.enqueue(std::move(edit));
  });
  return true;
}

void ToolState::idle() {
  if (button_came_up_ && !busy_) releaseHandle();
  const bool has_work = stroke_ || step_is_open_ || (!isHeld() && handle_.needsUpdate());
  if (!has_work || view_.isReadingFile()) return;
  exclusively([&] {
    closeStep();
    if (isHeld()) {
      if (follow()) view_.redraw();
    } else if (stroke_) {  // its release came in the middle of other work
      finish();
    } else if (handle_.needsUpdate() && !view_.isPlaying()) {
      handle_.update(tool_, options_);
      view_.redrawWhenIdle();
    }
  });
}

}  // namespace jostle::maya
