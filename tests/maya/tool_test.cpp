#include "fake_view.h"

namespace jostle::maya {
namespace {

class MayaTool : public ::testing::Test, public ToolRig {
 protected:
  MayaTool() {
    host.addFloor();
    host.add("|prop", {0, 3, 0});
    host.selection = {"|prop"};
    choose(Tool::kMove);
  }

  Vec3 channel(int first, const Path& path = "|prop") { return three(host.values(path), first); }
  Node& limits(const Path& path = "|prop") { return host.nodes.at(path).rules; }
  void middleDrag(double x, double z) {
    tool.press(over(20, 20, true));
    tool.drag(over(20 + x, 20 + z, true));
    tool.release();
  }
};

MATCHER_P(IsNear, wanted, "") { return length(arg - wanted) < 1e-9; }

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

TEST_F(MayaTool, TypedValuesCollideAndAreOneStepEach) {
  tool.type({.values = {2, std::nullopt, 1}});
  tool.type({.values = {std::nullopt, -50, 7}, .absolute = true});
  EXPECT_THAT(host.gap("|prop"), Touches());
  EXPECT_NEAR(channel(kTranslateX).z, 7, 1e-9);
  tool.type({.values = {std::nullopt, 9}, .absolute = true});
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{2, 9, 7}));

  choose(Tool::kRotate);
  tool.type({.values = {std::nullopt, 4}});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 4, 0}));
  tool.type({.values = {std::nullopt, 0.2}, .absolute = true});
  tool.type({.values = {0.3, std::nullopt, -0.4}, .absolute = true});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0.3, 0.2, -0.4}));

  choose(Tool::kScale);
  tool.type({.values = {2, 3}});
  tool.type({.values = {1.5}, .absolute = true});
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{1.5, 3, 1}));
  EXPECT_THROW(tool.type({.values = {-1}}), InputError);
  EXPECT_EQ(view.steps.size(), 8);
  choose(Tool::kPlace);
  EXPECT_FALSE(tool.type({.values = {1}}));
}

TEST_F(MayaTool, ATurnStopsExactlyAtItsLimitHoweverFarTheHandleJumps) {
  limits().most[kRotateX + 1] = 2;
  limits().locked[kRotateX] = limits().locked[kRotateX + 2] = true;
  options.grab.snap.angle = 0.7;
  choose(Tool::kRotate);
  pressHandle();
  dragHandle({0, 1.9, 0});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 2, 0}));
  EXPECT_THAT(tool.feedback().message, ::testing::EndsWith("degrees: rotateY of \"prop\" is at its limit"));
  dragHandle({0.2, 3, 0});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 2, 0}));
  EXPECT_TRUE(host.warnings.empty());
}

TEST_F(MayaTool, WhatIsPushedGoesNoFurtherThanALimitLetsTheScaling) {
  host.add("|cup", {1.5, 3, 0});
  host.sets["jostlePush"] = {"|cup"};
  limits().most[kScaleX] = 3;
  options.grab.give_way = false;
  choose(Tool::kScale);
  dragHandleBy({4.5, 4.5, 4.5});
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{3, 3, 3}));
  EXPECT_NEAR(channel(kTranslateX, "|cup").x, 2, 2e-3);
}

TEST(MayaLimits, ATurnAboutAnyAxisEndsOnALimitOrWhereItWasWanted) {
  int stopped = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    reference::Dice dice(seed);
    FakeHost host;
    FakeNode& node = host.add("|prop", {});
    node.channels = dice.channels();
    const Values start = node.channels.values;
    for (int k = kRotateX; k < kScaleX; ++k) {
      node.rules.least[k] = start[k] - 0.6;
      node.rules.most[k] = start[k] + 0.6;
    }
    Gesture gesture(host, std::vector<Path>{"|prop"}, Tool::kRotate, {}, Vec3{});
    gesture.play({.axis = normalized(dice.vector(-1, 1)), .angle = dice.between(-1.5, 1.5)});
    gesture.finish();
    EXPECT_EQ(gesture.refusal(), "") << seed;
    const Vec3 change = abs(three(host.values("|prop"), kRotateX) - three(start, kRotateX));
    const bool is_blocked = gesture.result().status == Status::kBlocked;
    EXPECT_EQ(is_blocked, std::abs(at(change, largestAxis(change)) - 0.6) < 1e-6) << seed;
    stopped += is_blocked ? 1 : 0;
  }
  EXPECT_GT(stopped, 20);
}

TEST_F(MayaTool, EachObjectTurnsAboutItsOwnPivotWithItsOwnLoadAndMeetsTheOthers) {
  host.add("|plank", {0, 0.5, 9}, {6, 1, 1});
  host.add("|cup", {2, 1.5, 9});
  host.add("|other", {20, 0.5, 9}, {6, 1, 1});
  options.each_pivot = options.grab.carry = true;
  select({"|plank", "|other"});
  choose(Tool::kRotate);
  dragHandleBy({0, kPi / 2, 0});
  EXPECT_LT(length(channel(kTranslateX, "|plank") - Vec3{0, 0.5, 9}), 1e-2);
  EXPECT_LT(length(channel(kTranslateX, "|cup") - Vec3{0, 1.5, 7}), 1e-2);
  EXPECT_NEAR(channel(kRotateX, "|other").y, kPi / 2, 1e-9);

  host.add("|near", {2, 3, 0});
  options.grab.give_way = false;
  select({"|prop", "|near"});
  choose(Tool::kScale);
  dragHandleBy({5, 1, 1});
  EXPECT_THAT(host.gap("|prop"), Touches());
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{0, 3, 0}));
}

TEST_F(MayaTool, WithObjectAxesEachTurnsAboutItsOwnAndATightBudgetShowsThemAllAtOnce) {
  host.add("|other", {9, 3, 0}).channels.values[kRotateX + 1] = 1;
  options.each_pivot = options.object_axes = true;
  options.budget_ms = 1e-9;
  select({"|other", "|prop"});
  choose(Tool::kRotate);
  pressHandle();
  dragHandle({0.5, 0, 0});
  EXPECT_EQ(channel(kRotateX), Vec3{});
  dragHandle({0.7, 0, 0});
  EXPECT_THAT(channel(kRotateX, "|other"), IsNear(Vec3{0.5, 1, 0}));
  releaseHandle();
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0.7, 0, 0}));
  EXPECT_THAT(channel(kRotateX, "|other"), IsNear(Vec3{0.7, 1, 0}));
}

}  // namespace
}  // namespace jostle::maya
