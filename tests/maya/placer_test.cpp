#include "core/placer.h"

#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A prop on a locked floor, and a table whose top is at 2, seen in perspective.
class MayaPlacer : public ::testing::Test {
 protected:
  MayaPlacer() {
    host.addFloor();
    host.nodes.at("|floor").rules.locked.fill(true);
    host.add("|prop", {-6, 0.5, 0});
    host.add("|table", {4, 1, 0}, {6, 2, 6});
    options.budget_ms = 0;
  }

  /// The cursor over a point of the world.
  static Pointer over(Vec3 point, Pointer keys = {}) {
    constexpr Vec3 kEye{0, 20, 25};
    keys.ray = {kEye, point - kEye};
    keys.x = 30 * point.x;
    keys.y = 30 * (point.y - point.z);
    return keys;
  }
  Placer& press(const Pointer& pointer) { return placer.emplace(host, host.selection, options, pointer); }
  Edit release() {
    Edit edit = placer->release(history, {});
    placer.reset();
    return edit;
  }
  Edit stroke(Vec3 from, Vec3 to, const Pointer& keys = {}) {
    press(over(from, keys)).drag(over(to, keys));
    return release();
  }
  Edit click(Vec3 point, const Pointer& keys = {}) { return stroke(point, point, keys); }
  double missOf(const Path& path, Vec3 wanted) { return length(column(host.world(path), 3) - wanted); }

  static constexpr Vec3 kOnProp{-6, 1, 0};
  FakeHost host;
  Options options;
  History history;
  std::optional<Placer> placer;
};

TEST_F(MayaPlacer, APressPicksUpAPropAndTheDragIsOneStepWithItsSelecting) {
  host.selection = {"|table"};
  const auto before = host.state();
  Edit edit = stroke(kOnProp, {5, 2, 1});
  EXPECT_LT(missOf("|prop", {5, 2.5, 1}), 2e-3);
  EXPECT_THAT(host.seatGap("|prop"), Touches());
  EXPECT_THAT(host.selection, ElementsAre("|prop"));
  EXPECT_THAT(host.messages, IsEmpty());
  edit.undo();
  EXPECT_EQ(host.state(), before);
  EXPECT_THAT(host.selection, ElementsAre("|table"));
}

TEST_F(MayaPlacer, TheSeatThatMayaHoldsTouchesWhateverTheHierarchy) {
  reference::Dice dice(4);
  host.nodes.erase("|prop");
  host.add("|table", {0, 0, 0}, {150, 2, 150}).channels.values[kRotateX] = 0.1;
  for (int k = 0; k < 30; ++k) {
    FakeNode& parent = host.add("|group", {});
    parent.channels = dice.channels();
    parent.channels.values[1] = 60;
    parent.has_cube = false;
    host.add("|group|prop", {}).channels = dice.channels();
    options.align = k % 2 == 0;
    const Vec3 middle = column(host.world("|group|prop"), 3);
    press({.ray = {middle + Vec3{0, 99, 0}, {0, -1, 0}}}).drag(over({4, 2, -5}));
    placer->drag(over({dice.between(-9, 9), 2, -5}, {.shift = true}));
    ASSERT_EQ(placer->gesture()->refusal(), "") << k;
    ASSERT_THAT(release().paths(), ElementsAre("|group|prop")) << k;
    ASSERT_THAT(host.seatGap("|group|prop"), Touches()) << k;
  }
}

TEST_F(MayaPlacer, ALockedRotationIsKeptThroughAHopWithSpinAndAlign) {
  host.nodes.at("|table").channels.values[kRotateX + 2] = 0.2;
  for (int k = 0; k < 3; ++k) host.nodes.at("|prop").rules.locked[kRotateX + k] = true;
  options.align = true;
  press(over(kOnProp)).drag(over({4, 2, 0}));
  placer->drag(over({6, 2, 0}, {.shift = true}));
  EXPECT_EQ(placer->gesture()->refusal(), "");
  EXPECT_EQ(three(host.values("|prop"), kRotateX), Vec3{});
  EXPECT_GT(host.values("|prop")[1], 2);
  EXPECT_THAT(host.seatGap("|prop"), Touches());
}

TEST_F(MayaPlacer, APartOfAnInstancedGroupPicksUpTheGroup) {
  host.add("|lamp", {-6, 0, 6}).has_cube = false;
  host.add("|lamp|base", {0, 0.5, 0}).rules.aliases = {"|other|base"};
  EXPECT_THAT(stroke({-6, 1, 6}, {4, 2, 0}).paths(), ElementsAre("|lamp"));
}

TEST_F(MayaPlacer, SeveralPropsAndTheirChildrenRepeatTogether) {
  host.add("|prop|lid", {0, 0.6, 0}, {1, 0.2, 1});
  host.add("|stool", {-9, 0.5, 0});
  const Edit row =
      repeatBy(host, std::vector<Path>{"|prop", "|stool"}, translation({0, 0, 2}), 2, options, history);
  ASSERT_EQ(row.paths().size(), 4);
  EXPECT_LT(missOf(row.paths()[1], {-9, 0.5, 4}) + missOf(row.paths()[3] + "|lid", {-6, 1.1, 4}), 4e-3);
  EXPECT_LT(missOf(repeatLatest(host, 1, options, history).paths().at(1), {-6, 0.5, 6}), 4e-3);
}

TEST_F(MayaPlacer, AClickOnlySelects) {
  const auto before = host.state();
  press(over(kOnProp));
  EXPECT_FALSE(placer->drag(over(kOnProp + Vec3{0.1, 0, 0})));
  EXPECT_FALSE(release().empty());
  EXPECT_THAT(host.selection, ElementsAre("|prop"));
  EXPECT_TRUE(click(kOnProp).empty());
  click(kOnProp, {.control = true});
  EXPECT_THAT(host.selection, IsEmpty());
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaPlacer, OtherPressesAreLeftToMayasSelecting) {
  EXPECT_FALSE(press(over({0, 40, 0})).hasProp());
  EXPECT_FALSE(press(over({-9, 0, 5})).hasProp());
  EXPECT_FALSE(press(over(kOnProp, {.shift = true})).hasProp());
  host.nodes.at("|prop").editable = false;
  EXPECT_FALSE(press(over(kOnProp)).hasProp());
}

TEST_F(MayaPlacer, EscapeTakesBackTheDragAndTheSelecting) {
  const auto before = host.state();
  press(over(kOnProp)).drag(over({5, 2, 1}));
  placer.reset();
  EXPECT_EQ(host.state(), before);
  EXPECT_THAT(host.selection, IsEmpty());
}

TEST_F(MayaPlacer, APressOnAPartOfTheSelectionTakesAllOfIt) {
  host.add("|pair", {-6, 0, 6}).has_cube = false;
  host.add("|pair|a", {-1, 0.5, 0});
  host.add("|pair|b", {1, 0.5, 0});
  host.selection = {"|pair"};
  EXPECT_THAT(stroke({-7, 1, 6}, {4, 2, 0}).paths(), ElementsAre("|pair"));
  EXPECT_LT(missOf("|pair", {4, 2, 0}), 2e-3);
}

TEST_F(MayaPlacer, ItCarriesByDefault) {
  host.add("|cup", {-6, 1.25, 0}, {0.5, 0.5, 0.5});
  Edit edit = stroke({-6, 0.5, 0.5}, {4, 2, 0});
  EXPECT_LT(missOf("|cup", {4, 3.25, 0}), 2e-3);
  edit.undo();
  options.place_carry = false;
  EXPECT_THAT(stroke({-6, 0.5, 0.5}, {4, 2, 0}).paths(), ElementsAre("|prop"));
}

TEST_F(MayaPlacer, ShiftSpinsItOnItsSeatAndAlignCanChangeInMidDrag) {
  host.nodes.at("|table").channels.values[kRotateX + 2] = 0.2;
  press(over(kOnProp)).drag(over({-3, 0, 6}));
  placer->drag(over({-1, 0, 6}, {.shift = true}));
  EXPECT_NEAR(host.values("|prop")[kRotateX + 1], 60 * kTurnPerPixel, 1e-9);
  EXPECT_LT(missOf("|prop", {-3, 0.5, 6}), 2e-3);
  placer->drag(over({4, 2, 0}));
  EXPECT_NEAR(host.world("|prop")[1][1], 1, 1e-9);
  options.align = true;
  placer->drag(over({4, 2, 0}));
  EXPECT_LT(length(column(host.world("|prop"), 1) - normalized(column(host.world("|table"), 1))), 1e-6);
  EXPECT_THAT(host.seatGap("|prop"), Touches());
}

TEST_F(MayaPlacer, TheMiddleButtonSpinsTheSelectionWhereItStands) {
  host.selection = {"|prop"};
  stroke({0, 0, 9}, {10, 0, 9}, {.middle_button = true});
  EXPECT_NEAR(host.values("|prop")[kRotateX + 1], 300 * kTurnPerPixel, 1e-9);
  EXPECT_LT(missOf("|prop", {-6, 0.5, 0}), 2e-3);
}

TEST_F(MayaPlacer, ControlTucksItUnderInsteadOfHoppingOnto) {
  host.add("|table", {4, 2, 0}, {6, 0.2, 6});
  stroke(kOnProp, {4, 1, 0}, {.control = true});
  EXPECT_LT(missOf("|prop", {4, 0.5, 0}), 2e-3);
}

TEST_F(MayaPlacer, ASlideGoesOnFromTheSeatAndALiftShowsALineToTheGround) {
  press(over(kOnProp)).drag(over({4, 2, 0}));
  EXPECT_FALSE(placer->gesture()->feedback().plumb);
  placer->drag(over({4, 2, 0}, {.control = true}));
  EXPECT_LT(missOf("|prop", {4, 2.5, 0}), 2e-3);
  placer->drag(over({5, 2, 1}, {.control = true}));
  EXPECT_LT(missOf("|prop", {5, 2.5, 1}), 2e-3);
  placer->drag(over({5, 5, 1}, {.control = true, .shift = true}));
  EXPECT_LT(missOf("|prop", {5, 5.5, 1}), 2e-3);
  const std::optional<PlumbLine> line = placer->gesture()->feedback().plumb;
  ASSERT_TRUE(line);
  EXPECT_LT(length(line->top - Vec3{5, 5, 1}) + length(line->foot - Vec3{5, 2, 1}), 4e-3);
}

TEST_F(MayaPlacer, ItSnapsToTheWorldsGridAndToPoints) {
  host.values("|prop")[0] = -6.2;
  stroke(kOnProp, {-3.3, 1, 4.4}, {.control = true, .snapping = {.grid = 2}});
  EXPECT_LT(missOf("|prop", {-4, 0.5, 4}), 2e-3);
  stroke({-4, 1, 4}, {4.7, 2, 1.3}, {.snapping = {.grid = 2}});
  EXPECT_LT(missOf("|prop", {4, 2.5, 2}), 2e-3);
  stroke({4, 3, 2}, {6.6, 2, -2.7}, {.snapping = {.points = true}});
  EXPECT_LT(missOf("|prop", {7, 2.5, -3}), 2e-3);
}

TEST_F(MayaPlacer, ABlockedSlideSaysHowFarItWentAndTintsWhatStoppedIt) {
  host.unit = {100, "m"};
  press(over(kOnProp, {.control = true})).drag(over({4, 1, 0}, {.control = true}));
  const Feedback feedback = placer->gesture()->feedback();
  EXPECT_EQ(feedback.message, "Moved 0.065 of 0.1 m: blocked by \"table\"");
  ASSERT_EQ(feedback.tint.size(), 36);
  EXPECT_EQ(boundsOf(feedback.tint), (std::pair<Vec3, Vec3>{{1, 0, -3}, {7, 2, 3}}));
  placer->drag(over({-3, 1, 0}, {.control = true}));
  EXPECT_THAT(placer->gesture()->feedback().tint, IsEmpty());
  placer->drag(over({4, 1, 0}, {.control = true}));
  release();
  EXPECT_THAT(host.messages, ElementsAre(feedback.message));
}

TEST_F(MayaPlacer, OverNothingItStaysAndSaysSo) {
  press(over(kOnProp)).drag(over({4, 2, 0}));
  placer->drag(over({0, 40, 0}));
  release();
  EXPECT_LT(missOf("|prop", {4, 2.5, 0}), 2e-3);
  EXPECT_THAT(host.messages, ElementsAre(HasSubstr("no surface")));
}

TEST_F(MayaPlacer, EachStampIsAStepThatReplaysAndAMissLeavesNothing) {
  options.stamp = true;
  host.selection = {"|prop"};
  const auto before = host.state();
  EXPECT_TRUE(click({0, 40, 0}).empty());
  EXPECT_EQ(host.state(), before);

  Edit edit = click({4, 2, 0});
  ASSERT_EQ(edit.paths().size(), 1);
  EXPECT_LT(missOf(edit.paths()[0], {4, 2.5, 0}), 2e-3);
  EXPECT_THAT(host.selection, ElementsAre("|prop"));
  const auto after = host.state();
  edit.undo();
  EXPECT_EQ(host.state(), before);
  edit.redo();
  EXPECT_EQ(host.state(), after);
  edit.undo();
  replayLine(host, edit.journal());
  EXPECT_EQ(host.state(), after);
}

TEST_F(MayaPlacer, AStampOnItsSourceRepeatsAsAStack) {
  options.stamp = true;
  host.selection = {"|prop"};
  EXPECT_LT(missOf(click(kOnProp).paths().at(0), {-6, 1.5, 0}), 2e-3);
  const Edit stack = repeatLatest(host, 3, options, history);
  ASSERT_EQ(stack.paths().size(), 3);
  EXPECT_LT(missOf(stack.paths()[2], {-6, 4.5, 0}), 0.01);
  EXPECT_THAT(host.seatGap(stack.paths()[2]), Touches());
}

TEST_F(MayaPlacer, TwoStampsRepeatAsARowUntilTheTableEnds) {
  options.stamp = true;
  host.selection = {"|prop"};
  click({1.6, 2, 0});
  click({3.1, 2, 0});
  Edit one = repeatLatest(host, 1, options, history);
  EXPECT_LT(missOf(one.paths().at(0), {4.6, 2.5, 0}), 2e-3);
  one.undo();
  const Edit row = repeatLatest(host, 9, options, history);
  ASSERT_EQ(row.paths().size(), 2);
  EXPECT_LT(missOf(row.paths()[1], {6.1, 2.5, 0}), 2e-3);
  EXPECT_THAT(host.warnings, ElementsAre(HasSubstr("made 2 of 9")));
}

TEST_F(MayaPlacer, ADuplicateThatWasMovedAndNudgedRepeatsItsWholeStep) {
  EXPECT_THAT(refusalOf([&] { repeatLatest(host, 1, options, history); }), HasSubstr("no step"));
  host.nodes["|copy"] = host.nodes.at("|prop");
  host.selection = {"|copy"};
  options.place_carry = false;
  stroke(kOnProp, {-6, 0, 2});
  stroke({-6, 1, 2}, {-6, 1, 3}, {.control = true});
  repeatLatest(host, 1, options, history);
  EXPECT_LT(missOf(repeatLatest(host, 1, options, history).paths().at(0), {-6, 0.5, 9}), 0.01);
  EXPECT_THAT(refusalOf([&] { repeatLatest(host, 0, options, history); }), HasSubstr("count"));
}

TEST_F(MayaPlacer, ASwapSeatsTheAssetAndWhatRestedOnTheOldOneInOneStep) {
  host.values("|prop")[kRotateX + 1] = 0.5;
  host.add("|cup", {-6, 1.25, 0}, {0.5, 0.5, 0.5});
  host.add("|asset", {30, 9, 0}, {2, 3, 2});
  host.selection = {"|prop", "|asset"};
  const auto before = host.state();
  std::vector<Path> made;
  Edit edit = swapForLead(host, std::vector(host.selection), options, made);
  ASSERT_EQ(made.size(), 1);
  EXPECT_EQ(host.selection, made);
  EXPECT_FALSE(host.nodes.contains("|prop"));
  EXPECT_LT(missOf(made[0], {-6, 1.5, 0}), 4e-3);
  EXPECT_NEAR(host.values(made[0])[kRotateX + 1], 0.5, 1e-9);
  EXPECT_LT(missOf("|cup", {-6, 3.25, 0}), 4e-3);
  EXPECT_THAT(host.seatGap("|cup"), Touches());
  const auto after = host.state();
  edit.undo();
  EXPECT_EQ(host.state(), before);
  EXPECT_THAT(host.selection, ElementsAre("|prop", "|asset"));
  replayLine(host, edit.journal());
  EXPECT_EQ(host.state(), after);
}

TEST_F(MayaPlacer, ASwapThatCannotBeDoneLosesNothing) {
  host.add("|ceiling", {0, 2.5, 0}, {200, 1, 200});
  host.add("|tall", {30, 9, 0}, {1, 3, 1});
  host.add("|small", {40, 9, 0});
  const auto before = host.state();
  std::vector<Path> made;
  const auto swap = [&](const std::vector<Path>& objects) {
    return swapForLead(host, objects, options, made);
  };
  EXPECT_TRUE(swap({"|prop", "|tall"}).empty());
  EXPECT_THAT(host.warnings, ElementsAre("there is no room for \"tall\" in place of \"prop\""));
  EXPECT_THAT(refusalOf([&] { swap({"|prop"}); }), HasSubstr("and then the asset"));
  EXPECT_THAT(refusalOf([&] { swap({"|floor", "|small"}); }), HasSubstr("locked"));
  host.unwritable = "|prop";
  EXPECT_THAT(refusalOf([&] { swap({"|prop", "|small"}); }), HasSubstr("cannot be deleted"));
  EXPECT_EQ(host.state(), before);
}

TEST(MayaFeedback, GivingUpNeverReadsAsContact) {
  DragResult result;
  result.status = Status::kBlocked;
  result.angle = kPi / 6;
  const std::vector<Path> touched{"|set|wall|wallShape"};
  const Wish wish{.angle = kPi / 2};
  EXPECT_EQ(shortfallOf(EventKind::kRotate, wish, result, touched, {}),
            "Turned 30 of 90 degrees: blocked by \"wall\"");
  result.gave_up = true;
  EXPECT_EQ(shortfallOf(EventKind::kRotate, wish, result, touched, {}),
            "Turned 30 of 90 degrees: the solver gave up, so there may be room to go on");
}

TEST(MayaHandle, AnArrowTakesThePivotToTheGridAlongItsOwnAxisAlone) {
  HandleReader reader(Tool::kMove, translation({4.5, 0.3, 0}), {}, false);
  EXPECT_EQ(reader.read({1.2, 0, 0}, {.grid = 1})->offset, (Vec3{1.5, 0, 0}));
  EXPECT_EQ(reader.read({1.2, 0, 0}, {.grid = 1, .points = true})->offset, (Vec3{1.2, 0, 0}));
}

}  // namespace
}  // namespace jostle::maya
