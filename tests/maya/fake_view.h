// Maya's user interface as plain data: a handle, the keys and an undo queue. It fails the test if the tool
// does anything that Maya would not stand for.
#pragma once

#include "core/tool_state.h"
#include "fake_host.h"

namespace jostle::maya {

/// What the reference leaves open about a handle.
struct HandleHabits {
  /// A drag's value can be read only after its event has returned.
  bool value_lags = false;
  /// It ignores being put back to rest.
  bool keeps_value = false;
  bool adds_undo = false;
};

class FakeView : public ToolView {
 public:
  struct Handle {
    Tool tool;
    Matrix4 frame;
    Vec3 value;
  };

  explicit FakeView(FakeHost& host) : host_(host) {}

  HandleHabits habits;
  std::optional<Handle> handle;
  bool handle_is_held = false;
  int handles_made = 0;
  /// Counts the questions that would run MEL.
  int questions = 0;
  bool has_components = false, is_reading = false, is_playing = false;
  bool value_fails = false;
  Pointer keys;
  Path watched;
  std::vector<Tool> handed_over;
  /// Runs while a progress bar is up.
  std::function<void()> during_progress;

  /// Each step is the edits that one press of Undo takes back.
  std::vector<std::vector<Edit>> steps;
  bool step_is_open = false;

  Selected selected() override {
    ask();
    std::vector<Path> paths = host_.selection;
    std::erase_if(paths, [&](const Path& path) { return !host_.nodes.contains(path); });
    return {paths, has_components};
  }
  std::optional<std::vector<Path>> isolated() override { return std::nullopt; }
  void readKeys(Tool /*tool*/, Pointer& pointer) override {
    ask();
    pointer.shift = keys.shift;
    pointer.control = keys.control;
    pointer.snapping = keys.snapping;
  }
  bool isReadingFile() override { return is_reading; }
  bool isPlaying() override { return is_playing; }

  void makeHandle(Tool tool, const Matrix4& frame) override {
    EXPECT_FALSE(handle) << "a second handle was made";
    handle = {tool, frame, restValue(tool, frame)};
    ++handles_made;
  }
  void standHandle(const Matrix4& frame) override {
    Handle& standing = handle.value();
    standing.frame = frame;
    if (!habits.keeps_value) standing.value = restValue(standing.tool, frame);
  }
  void deleteHandle() override {
    EXPECT_FALSE(handle_is_held) << "the handle was deleted under the mouse";
    EXPECT_TRUE(handle);
    handle.reset();
  }
  Vec3 handleValue() override {
    if (value_fails) throw InputError("there is no value");
    return handle.value().value;
  }
  void watch(const Path& lead) override { watched = lead; }
  void handOver(Tool tool) override { handed_over.push_back(tool); }

  void enqueue(Edit edit) override {
    if (!step_is_open || !step_has_begun_) steps.emplace_back();
    step_has_begun_ = true;
    steps.back().push_back(std::move(edit));
  }
  void openStep() override {
    EXPECT_FALSE(std::exchange(step_is_open, true));
    step_has_begun_ = false;
  }
  void closeStep() override { EXPECT_TRUE(std::exchange(step_is_open, false)); }
  void withProgress(const std::function<void(const Progress&)>& work) override {
    if (during_progress) during_progress();
    work({});
  }
  void redraw() override {}
  void redrawWhenIdle() override {}
  void optionsChanged() override {}

 private:
  void ask() {
    EXPECT_FALSE(is_reading) << "the scene was read while a file was";
    ++questions;
  }

  FakeHost& host_;
  bool step_has_begun_ = false;
};

/// A tool, and an artist's hand on it. The view looks straight down, with a centimetre to ten pixels.
class ToolRig {
 public:
  ToolRig() {
    options.budget_ms = 0;
    options.flow = 1;
  }

  static Pointer over(double x, double z, bool middle_button = false) {
    return {.ray = {{x, 50, z}, {0, -100, 0}}, .x = 10 * x, .y = -10 * z, .middle_button = middle_button};
  }

  void choose(Tool chosen) {
    view.handle_is_held = false;
    tool.deactivate();
    tool.setTool(chosen);
    tool.activate();
  }
  void select(std::vector<Path> paths) {
    host.selection = std::move(paths);
    tool.sceneChanged();
  }
  void rest() {
    for (int k = 0; k < 3; ++k) tool.idle();
  }

  void pressHandle() {
    view.handle_is_held = true;
    dragged_to_ = pressed_at_ = view.handle.value().value;
    tool.pressHandle();
  }
  /// `change` is along the handle's axes: centimetres, radians about one axis, or factors.
  void dragHandle(Vec3 change) {
    FakeView::Handle& handle = view.handle.value();
    const Matrix4 axes = withOrigin(handle.frame, {});
    dragged_to_ = handle.tool == Tool::kMove ? pressed_at_ + change
                  : handle.tool == Tool::kRotate
                      ? toEuler(axes * fromEuler(change) * inverse(axes) * fromEuler(pressed_at_))
                      : mapVector(scaling(change), pressed_at_);
    if (!view.habits.value_lags) handle.value = dragged_to_;
    tool.dragHandle();
    handle.value = dragged_to_;
  }
  void releaseHandle() {
    const std::size_t steps = view.steps.size();
    tool.releaseHandle();
    view.handle_is_held = false;
    if (view.habits.adds_undo && view.steps.size() > steps) view.enqueue({});
  }
  void dragHandleBy(Vec3 change) {
    pressHandle();
    dragHandle(change);
    releaseHandle();
  }

  /// As Maya runs the undo of one of Jostle's own steps.
  std::vector<Edit> undo() {
    tool.interrupt();
    std::vector<Edit> step = std::move(view.steps.back());
    view.steps.pop_back();
    for (std::size_t k = step.size(); k-- > 0;) step[k].undo();
    tool.undone();
    return step;
  }

  FakeHost host;
  FakeView view{host};
  Options options;
  History history;
  ToolState tool{host, view, options, history};

 private:
  Vec3 pressed_at_, dragged_to_;
};

}  // namespace jostle::maya
