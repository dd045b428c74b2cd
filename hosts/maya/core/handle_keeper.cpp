#include "core/handle_keeper.h"

#include <utility>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// Handles hold their values in single precision.
constexpr double kAtRest = 1e-5;

}  // namespace

void HandleKeeper::update(Tool tool, const Options& options) {
  if (!std::exchange(stale_, false)) {
    if (!std::exchange(unchecked_, false) || isAtRest()) return;
    view_.notePutBackFailed();
    make(*tool_, frame_);
    return;
  }
  try {
    const Selected selected = hasHandle(tool) ? view_.selected() : Selected{};
    if (selected.has_components || selected.paths.empty()) {
      remove();
      if (selected.has_components) view_.handOver(tool);
    } else {
      const Matrix4 frame = handleFrame(host_, selected.paths, tool, options);
      if (tool_ != tool) make(tool, frame);
      if (pressed_since_ || frame != frame_) stand(frame);
      view_.watch(leadOf(selected.paths));
    }
  } catch (...) {
    remove();
    throw;
  }
  stale_ = false;  // whatever this has set off itself
}

void HandleKeeper::make(Tool tool, const Matrix4& frame) {
  if (tool_) view_.deleteHandle();
  tool_.reset();
  view_.makeHandle(tool, frame);
  tool_ = tool;
  frame_ = frame;
  pressed_since_ = unchecked_ = false;
}

void HandleKeeper::stand(const Matrix4& frame) {
  if (!tool_) return;
  view_.standHandle(frame);
  frame_ = frame;
  pressed_since_ = false;
  unchecked_ = true;
}

void HandleKeeper::remove() {
  view_.watch({});
  if (tool_) view_.deleteHandle();
  tool_.reset();
  pressed_since_ = unchecked_ = false;
}

void HandleKeeper::forget() {
  tool_.reset();
  pressed_since_ = unchecked_ = false;
  stale_ = true;
}

bool HandleKeeper::isAtRest() {
  try {
    const Vec3 value = view_.handleValue();
    if (tool_ == Tool::kRotate) return length(turnOf(fromEuler(value) * inverse(frame_))) < kAtRest;
    return length(value - restValue(*tool_, frame_)) < kAtRest;
  } catch (const InputError&) {
    return true;  // a new one would be no better, and a drag will say why
  }
}

/// Until it is first dragged, a handle may not report the angles or the factors that it was given.
Vec3 HandleKeeper::valueAtPress() {
  const bool is_known = tool_ != Tool::kMove && !pressed_since_ && !unchecked_;
  return is_known ? restValue(*tool_, frame_) : view_.handleValue();
}

}  // namespace jostle::maya
