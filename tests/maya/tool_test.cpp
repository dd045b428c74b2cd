#include "tool_scene.h"

namespace jostle::maya {
namespace {

TEST_F(MayaTool, ASecondEscapeLeavesTheHandleUnderTheMouse) {
  view.habits.keeps_value = true;
  pressHandle();
  dragHandle({2, 0, 0});
  for (int k = 0; k < 2; ++k) {
    EXPECT_TRUE(tool.escape());
    rest();
  }
  dragHandle({3, 0, 0});
  EXPECT_EQ(view.handles_made, 1);
  releaseHandle();
  EXPECT_EQ(channel(kTranslateX), (Vec3{0, 3, 0}));
  EXPECT_TRUE(view.steps.empty());
  EXPECT_FALSE(tool.escape());
}

TEST_F(MayaTool, OneHandleServesDragAfterDragWithNoPause) {
  for (int k = 0; k < 3; ++k) dragHandleBy({2, 0, 0});
  EXPECT_EQ(column(view.handle->frame, 3), (Vec3{6, 3, 0}));
  rest();
  EXPECT_EQ(channel(kTranslateX), (Vec3{6, 3, 0}));
  EXPECT_EQ(view.steps.size(), 3);
  EXPECT_EQ(view.handles_made, 1);
}

TEST_F(MayaTool, AHandleThatKeepsItsValueStillServesAndIsThenReplaced) {
  view.habits = {.value_lags = true, .keeps_value = true};
  options.object_axes = true;
  choose(Tool::kRotate);
  for (int k = 0; k < 2; ++k) dragHandleBy({0, 0.25, 0});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 0.5, 0}));
  choose(Tool::kScale);
  for (int k = 0; k < 2; ++k) dragHandleBy({2, 1, 1});
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{4, 1, 1}));
  rest();
  EXPECT_EQ(view.handle->value, (Vec3{1, 1, 1}));
}

TEST_F(MayaTool, AValueThatCannotBeReadIsAnErrorAndTakesTheDragBack) {
  pressHandle();
  dragHandle({2, 0, 0});
  view.value_fails = true;
  EXPECT_THROW(dragHandle({3, 0, 0}), InputError);
  releaseHandle();
  EXPECT_EQ(channel(kTranslateX), (Vec3{0, 3, 0}));
}

TEST_F(MayaTool, AReleaseThatOnlyTheToolHearsEndsTheDrag) {
  pressHandle();
  dragHandle({2, 0, 0});
  view.handle_is_held = false;
  tool.release();
  rest();
  EXPECT_FALSE(tool.isHeld());
  EXPECT_EQ(view.steps.size(), 1);
}

TEST_F(MayaTool, ComponentsGoToMayasOwnToolAndPlaybackDefersTheHandle) {
  view.has_components = view.is_playing = true;
  tool.sceneChanged();
  rest();
  EXPECT_TRUE(view.handle);
  view.is_playing = false;
  rest();
  EXPECT_FALSE(view.handle);
  EXPECT_EQ(view.watched, "");
  EXPECT_EQ(view.handed_over, std::vector{Tool::kMove});
}

TEST_F(MayaTool, TheMiddleButtonWorksThePartThatWasUsedLast) {
  middleDrag(1, 2);
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{1, 3, 2}));
  dragHandleBy({1, 0, 0});
  middleDrag(3, 5);
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{5, 3, 2}));
  EXPECT_THAT(column(view.handle->frame, 3), IsNear(Vec3{5, 3, 2}));
  choose(Tool::kScale);
  dragHandleBy({1, 1, 1.5});
  middleDrag(20, 0);
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{1, 1, 3}));
  choose(Tool::kRotate);
  dragHandleBy({0.1, 0, 0});
  middleDrag(9, 0);
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0.1 + kPi / 4, 0, 0}));
  EXPECT_EQ(view.steps.size(), 7);
}

TEST_F(MayaTool, ShiftAtThePressDuplicatesAndCollides) {
  const auto before = host.state();
  view.keys.shift = true;
  dragHandleBy({});
  EXPECT_TRUE(host.copyings.empty());
  dragHandleBy({2, -9, 0});
  ASSERT_EQ(host.copyings, std::vector{Copying::kDuplicate});
  const Path copy = host.selection.at(0);
  EXPECT_EQ(channel(kTranslateX), (Vec3{0, 3, 0}));
  EXPECT_THAT(host.gap(copy), Touches());
  EXPECT_EQ(history.latest(host)->paths, host.selection);

  const auto after = host.state();
  const std::string line = undo().at(0).journal();
  EXPECT_EQ(host.state(), before);
  EXPECT_EQ(host.selection, std::vector<Path>{"|prop"});
  replayLine(host, line);
  EXPECT_EQ(host.state(), after);
  EXPECT_EQ(host.copyings.back(), Copying::kDuplicate);
}

TEST_F(MayaTool, CtrlWithShiftOrShiftInMidDragPassesThrough) {
  view.keys = {.control = true, .shift = true};
  dragHandleBy({0, -9, 0});
  EXPECT_EQ(channel(kTranslateX).y, -6);
  view.keys = {};
  pressHandle();
  dragHandle({0, 9, 0});
  EXPECT_LT(channel(kTranslateX).y, 0);
  view.keys.shift = true;
  tool.idle();
  releaseHandle();
  EXPECT_EQ(channel(kTranslateX).y, 3);
  options.shift_duplicates = false;
  dragHandleBy({0, -9, 0});
  EXPECT_EQ(channel(kTranslateX).y, -6);
  EXPECT_TRUE(host.copyings.empty());
}

TEST_F(MayaTool, StepSnapRoundsEachToolAndMayBeginInMidDrag) {
  pressHandle();
  dragHandle({1.3, 0, 0});
  view.keys.snapping.step = 0.5;
  tool.idle();
  EXPECT_EQ(channel(kTranslateX).x, 1.5);
  releaseHandle();
  choose(Tool::kScale);
  dragHandleBy({1.4, 1, 1});
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{1.5, 1, 1}));
  choose(Tool::kRotate);
  dragHandleBy({0, 0.9, 0});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 1, 0}));
}

TEST_F(MayaTool, ADuplicateOfARowPassesItsOriginalAndThenMeetsIt) {
  host.add("|next", {3, 3, 0});
  select({"|prop", "|next"});
  rest();
  view.keys.shift = true;
  pressHandle();
  for (const double x : {1.0, 2.5, 6.0}) dragHandle({x, 0, 0});
  EXPECT_EQ(channel(kTranslateX, host.selection.at(0)), (Vec3{6, 3, 0}));
  dragHandle({6, 0.1, 0});  // which grabs again, with another axis
  EXPECT_THAT(channel(kTranslateX, host.selection.at(0)), IsNear(Vec3{6, 3.1, 0}));
  dragHandle({1, 0.1, 0});
  EXPECT_THAT(tool.feedback().message, ::testing::EndsWith("blocked by \"next\""));
  releaseHandle();
  EXPECT_THAT(host.gap(host.selection.at(0)), Touches());
}

TEST_F(MayaTool, AWholeTurnOrScalingThatGaveWayIsNotCalledBlocked) {
  tool.type({.values = {0, -9, 0}});
  host.messages.clear();
  for (const Tool kind : {Tool::kScale, Tool::kRotate}) {
    choose(kind);
    pressHandle();
    dragHandle(kind == Tool::kScale ? Vec3{2, 2, 2} : Vec3{0.5, 0, 0});
    EXPECT_EQ(tool.feedback().message, "");
    EXPECT_TRUE(tool.feedback().tint.empty());
    releaseHandle();
    EXPECT_THAT(host.gap("|prop"), Touches());
  }
  EXPECT_TRUE(host.messages.empty());
}

}  // namespace
}  // namespace jostle::maya
