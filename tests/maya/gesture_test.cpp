#include "core/gesture.h"

#include <filesystem>
#include <fstream>
#include <iterator>

#include "fake_host.h"
#include "jostle/replay.h"

namespace jostle::maya {
namespace {

using reference::Dice;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class MayaGesture : public ::testing::Test {
 protected:
  MayaGesture() {
    host.addFloor();
    host.add("|prop", {0, 3, 0});
    options.budget_ms = 0;
  }

  Gesture& press(Tool tool, const std::vector<Path>& selection = {"|prop"}) {
    gesture.reset();
    return gesture.emplace(host, selection, tool, options,
                           column(handleFrame(host, selection, tool, options), 3));
  }
  Edit drag(Tool tool, const Wish& wish, const std::vector<Path>& selection = {"|prop"}) {
    press(tool, selection).play(wish);
    return gesture->finish();
  }
  Values& prop() { return host.values("|prop"); }
  Node& rules() { return host.nodes.at("|prop").rules; }

  FakeHost host;
  Options options;
  std::optional<Gesture> gesture;
};

TEST_F(MayaGesture, ADragIsOneStepThatUndoesAndRedoesToTheBit) {
  host.auto_key = true;
  const auto before = host.state();
  press(Tool::kMove);
  for (int k = 1; k <= 10; ++k) gesture->play({.offset = {0, -0.7 * k, 0}});
  EXPECT_THAT(gesture->touched(), ElementsAre("|floor|shape"));
  EXPECT_TRUE(host.keyed.empty());
  Edit edit = gesture->finish();
  gesture.reset();
  const auto after = host.state();
  EXPECT_THAT(host.gap("|prop"), Touches());
  EXPECT_THAT(host.keyed, ElementsAre("|prop.translateY"));
  edit.undo();
  EXPECT_EQ(host.state(), before);
  EXPECT_TRUE(host.keyed.empty());
  host.values("|floor")[1] = -50;  // which a redo that solved again would notice
  edit.redo();
  EXPECT_EQ(prop(), after.at("|prop"));
  EXPECT_THAT(host.keyed, ElementsAre("|prop.translateY"));
}

TEST_F(MayaGesture, EscapePutsEverythingBackAndAClickIsNoStep) {
  const auto before = host.state();
  press(Tool::kRotate).play({.axis = {1, 1, 0}, .angle = 2});
  EXPECT_NE(host.state(), before);
  gesture.reset();
  EXPECT_EQ(host.state(), before);
  EXPECT_TRUE(press(Tool::kMove).finish().empty());
  press(Tool::kMove).play({.offset = {1, 0, 0}});
  gesture->play({});
  EXPECT_TRUE(gesture->finish().empty());
}

TEST_F(MayaGesture, ThePoseThatMayaHoldsIsClearWhateverTheHierarchy) {
  Dice dice(1);
  host.nodes.erase("|prop");
  options.grab.tilt = true;
  for (int k = 0; k < 30; ++k) {
    FakeNode& parent = host.add("|group", {});
    parent.channels = dice.channels();
    parent.channels.values[1] = 60;
    parent.has_cube = false;
    host.add("|group|prop", {}).channels = dice.channels();
    const Values untouched = parent.channels.values;
    drag(Tool::kMove, {.offset = {0, -120, 0}}, {"|group|prop"});
    ASSERT_THAT(host.gap("|group|prop"), Touches()) << k;
    drag(Tool::kRotate, {.axis = dice.vector(-1, 1), .angle = dice.between(-3, 3)}, {"|group|prop"});
    ASSERT_GT(host.gap("|group|prop"), 0) << k;
    drag(Tool::kScale, {.factors = dice.vector(0.7, 2)}, {"|group|prop"});
    ASSERT_GT(host.gap("|group|prop"), 0) << k;
    ASSERT_EQ(gesture->refusal(), "");
    ASSERT_EQ(parent.channels.values, untouched);
  }
}

TEST_F(MayaGesture, ChildrenFollowAndAreNoObstacle) {
  const Values child = host.add("|prop|child", {0.3, -0.6, 0}).channels.values;
  host.add("|propeller", {9, 3, 0});
  const Edit edit = drag(Tool::kMove, {.offset = {0, -9, 0}}, {"|prop|child", "|prop", "|prop"});
  EXPECT_THAT(edit.paths(), ElementsAre("|prop"));
  EXPECT_EQ(host.values("|prop|child"), child);
  EXPECT_NEAR(prop()[1], 1.1, 1e-3);
}

TEST_F(MayaGesture, AChildThatDoesNotInheritStaysAnObstacle) {
  host.add("|prop|fixed", {4, 3, 0}).inherits = false;
  drag(Tool::kMove, {.offset = {9, 0, 0}, .within = {{1, 0, 0}}});
  EXPECT_NEAR(prop()[0], 3, 1e-3);
}

TEST_F(MayaGesture, OnlyWhatItComesNearIsRead) {
  host.add("|far", {50, 9, 0});
  press(Tool::kMove);
  EXPECT_TRUE(host.pulled.empty());
  gesture->play({.offset = {0, -9, 0}});
  EXPECT_THAT(host.pulled, ElementsAre("|floor", "|prop"));
}

TEST_F(MayaGesture, ItPassesThroughWhatIsIgnoredOrNotIsolatedAndWhileTheKeyIsHeld) {
  drag(Tool::kMove, {.offset = {0, -9, 0}, .through = true});
  EXPECT_EQ(prop()[1], -6);
  gesture.emplace(host, std::vector<Path>{"|prop"}, Tool::kMove, options, Vec3{}, std::vector<Path>{});
  gesture->play({.offset = {0, 9, 0}});
  gesture->finish();
  EXPECT_EQ(prop()[1], 3);
  host.sets["jostleIgnore"] = {"|floor"};
  drag(Tool::kMove, {.offset = {0, -9, 0}});
  EXPECT_EQ(prop()[1], -6);
}

TEST_F(MayaGesture, ALockedChannelHoldsInTheSolver) {
  host.add("|ramp", {0, 0, 0}, {20, 1, 20}).channels.values[kRotateX + 2] = 0.7;
  rules().locked[0] = true;
  drag(Tool::kMove, {.offset = {1, -9, 2}});
  EXPECT_EQ(gesture->refusal(), "");
  EXPECT_EQ(prop()[0], 0);
  EXPECT_NEAR(prop()[2], 2, 1e-3);
  EXPECT_THAT(host.gap("|prop"), Touches());
}

TEST_F(MayaGesture, WithTwoRotateChannelsLockedItTurnsAboutTheThird) {
  Dice dice(2);
  for (int k = 0; k < 60; ++k) {
    host.nodes.at("|prop").channels = dice.channels();
    prop()[1] = 60;
    for (int channel = 0; channel < 6; ++channel) rules().locked[channel] = channel != kRotateX + k % 3;
    const Values before = prop();
    drag(Tool::kRotate, {.axis = gimbalAxes(host.nodes.at("|prop").channels)[k % 3], .angle = 0.5});
    ASSERT_EQ(gesture->refusal(), "") << k;
    for (int channel = 0; channel < 12; ++channel) {
      ASSERT_NEAR(prop()[channel] - before[channel], channel == kRotateX + k % 3 ? 0.5 : 0, 1e-9) << k;
    }
  }
}

TEST_F(MayaGesture, ItSlidesAlongATranslateLimit) {
  rules().most[0] = 2;
  drag(Tool::kMove, {.offset = {5, 0, 4}});
  EXPECT_EQ(three(prop(), kTranslateX), (Vec3{2, 3, 4}));
}

TEST_F(MayaGesture, APoseThatMayaCannotHoldIsNotShown) {
  host.add("|lead", {0, 3, 2});
  rules().most[kTranslateX] = 0;
  rules().least[kTranslateX] = -1.8;
  press(Tool::kRotate, {"|prop", "|lead"}).play({.angle = 0.9});
  gesture->play({.angle = 1.2});
  EXPECT_EQ(gesture->refusal(), "translateX of \"prop\" is at its limit");
  EXPECT_NEAR(prop()[kRotateX + 1], 0.9, 1e-12);
  gesture->play({.angle = 0.5});
  EXPECT_EQ(gesture->refusal(), "");
  EXPECT_NEAR(prop()[kRotateX + 1], 0.5, 1e-12);
}

TEST_F(MayaGesture, IfOneObjectRefusesNoneMoves) {
  host.add("|other", {5, 3, 0});
  host.unwritable = "|prop";
  const auto before = host.state();
  EXPECT_TRUE(drag(Tool::kMove, {.offset = {0, 1, 0}}, {"|prop", "|other"}).empty());
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaGesture, AnglesCountOnPastAFullTurn) {
  press(Tool::kRotate);
  for (int k = 1; k <= 40; ++k) gesture->play({.angle = 0.2 * k});
  EXPECT_LT(length(three(prop(), kRotateX) - Vec3{0, 8, 0}), 1e-9);
}

TEST_F(MayaGesture, OneScriptedTurnAboutAChannelsAxisChangesThatChannelAlone) {
  drag(Tool::kRotate, {.angle = 4.4});
  EXPECT_LT(length(three(prop(), kRotateX) - Vec3{0, 4.4, 0}), 1e-9);
}

TEST_F(MayaGesture, SnappingRoundsButContactWins) {
  options.grab.snap.offset = 2;
  drag(Tool::kMove, {.offset = {3.3, -9, 0}});
  EXPECT_NEAR(prop()[0], 4, 1e-6);
  EXPECT_THAT(host.gap("|prop"), Touches());
}

TEST_F(MayaGesture, PushedThingsAreInTheSameStepButALockedOneStandsFirm) {
  host.add("|loose", {2, 3, 0});
  host.add("|locked", {6, 3, 0}).rules.locked[2] = true;
  host.sets["jostlePush"] = {"|loose", "|locked", "|prop"};
  const auto before = host.state();
  Edit edit = drag(Tool::kMove, {.offset = {9, 0, 0}, .within = {{1, 0, 0}}});
  EXPECT_THAT(edit.paths(), ElementsAre("|prop", "|loose"));
  EXPECT_NEAR(host.values("|loose")[0], 5, 0.01);
  EXPECT_THAT(host.gap("|loose"), Touches());
  edit.undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaGesture, ItSettlesOnReleaseInTheSameStep) {
  options.settle = true;
  const auto before = host.state();
  Edit edit = drag(Tool::kRotate, {.axis = {1, 0, 0}, .angle = 0.3});
  EXPECT_NEAR(prop()[1], 0.5, 2e-3);
  EXPECT_THAT(host.gap("|prop"), Touches());
  edit.undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaGesture, WhatItPushedOffAnEdgeFallsOnReleaseAndTheRestStays) {
  options.settle = true;
  host.add("|table", {0, 1.25, 0}, {4, 2.5, 4});
  host.add("|loose", {1.4, 3, 0});
  host.add("|untouched", {-9, 3, 0});
  host.sets["jostlePush"] = {"|loose", "|untouched"};
  const auto before = host.state();
  Edit edit = drag(Tool::kMove, {.offset = {1.7, 0, 0}, .within = {{1, 0, 0}}});
  EXPECT_NEAR(prop()[1], 3, 2e-3);
  EXPECT_NEAR(host.values("|loose")[1], 0.5, 2e-3);
  EXPECT_THAT(host.gap("|loose"), Touches());
  EXPECT_EQ(host.values("|untouched"), before.at("|untouched"));
  edit.undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaGesture, IdleTicksFinishWhatTheBudgetCutShort) {
  for (int k = 0; k < 12; ++k) {
    host.add("|rock" + std::to_string(k), {2.0 + k, 0, 0}, {1, 1, 9}).channels.values[kRotateX + 2] = 0.2;
  }
  const Wish wish{.offset = {14, -3, 0}};
  Edit whole = drag(Tool::kMove, wish);
  const Values expected = prop();
  whole.undo();
  options.budget_ms = 1e-6;
  press(Tool::kMove);
  int ticks = 0;
  for (; gesture->play(wish); ++ticks) ASSERT_GT(host.gap("|prop"), 0);
  EXPECT_GT(ticks, 1);
  EXPECT_EQ(prop(), expected);

  drag(Tool::kMove, wish);  // and so does the release
  EXPECT_EQ(prop(), expected);
}

TEST_F(MayaGesture, EscapeTakesBackAReleaseThatHasWorkLeft) {
  const auto before = host.state();
  options.budget_ms = 1e-6;
  press(Tool::kMove).play({.offset = {4, -9, 0}});
  ASSERT_EQ(gesture->result().status, Status::kUnfinished);
  EXPECT_THROW(gesture->finish([](double) { return false; }), Cancelled);
  gesture.reset();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaGesture, OtherInstancesOfItsTransformAreNamedAndLeftOut) {
  host.add("|alias", {2, 3, 0});
  rules().aliases = {"|alias"};
  const Edit edit = drag(Tool::kMove, {.offset = {4, 0, 0}}, {"|alias", "|prop"});
  EXPECT_THAT(edit.paths(), ElementsAre("|prop"));
  EXPECT_EQ(prop()[0], 4);
  EXPECT_THAT(host.warnings, ElementsAre(HasSubstr("instanced group")));
}

TEST_F(MayaGesture, EachRecordingIsANewFileThatReplays) {
  const auto folder =
      std::filesystem::path(::testing::TempDir()) / ("jostle " + std::to_string(std::random_device()()));
  options.record_folder = folder.string();
  EXPECT_FALSE(drag(Tool::kMove, {.offset = {1, 0, 0}}).empty());
  EXPECT_THAT(host.warnings, ElementsAre(HasSubstr("not recorded")));
  std::filesystem::create_directory(folder);
  drag(Tool::kMove, {.offset = {1, 0, 0}});
  drag(Tool::kMove, {.offset = {0, -9, 0}});
  std::ifstream in(folder / "gesture-2.jostle", std::ios::binary);
  const Replay played = replay(std::vector<std::uint8_t>(std::istreambuf_iterator<char>(in), {}));
  in.close();
  EXPECT_EQ(std::filesystem::remove_all(folder), 3);
  EXPECT_EQ(played.events.at(0).status, Status::kBlocked);
  EXPECT_FALSE(played.first_difference);
}

TEST_F(MayaGesture, TheHandleStandsAtTheLeadsPivotOrTheBoxsCentre) {
  Channels& lead = host.add("|lead", {4, 3, 0}).channels;
  lead.rotate_pivot = {0, 1, 0};
  lead.scale_pivot = {0, 0, 1};
  const std::vector<Path> both{"|prop", "|lead"};
  EXPECT_EQ(column(handleFrame(host, both, Tool::kRotate, options), 3), (Vec3{4, 4, 0}));
  EXPECT_EQ(column(handleFrame(host, both, Tool::kScale, options), 3), (Vec3{4, 3, 1}));
  options.center_pivot = true;
  EXPECT_EQ(column(handleFrame(host, both, Tool::kRotate, options), 3), (Vec3{2, 3, 0}));
}

TEST(MayaHandle, TheAxesThatHaveMovedGiveTheLineOrPlane) {
  const Matrix4 frame = withOrigin(fromEuler({0, kPi / 2, 0}), {100, 0, 0});
  HandleReader reader(Tool::kMove, frame, {1, 1, 1}, true);
  EXPECT_FALSE(reader.read({1, 1, 1}));
  const Wish line = *reader.read({3, 1 + 1e-6, 1});
  EXPECT_LT(length(line.offset - Vec3{0, 0, -2}), 1e-12);
  EXPECT_EQ(line.within.size(), 1);
  EXPECT_EQ(reader.read({3, 2, 1})->within.size(), 2);
  EXPECT_EQ(reader.read({1, 1, 1})->within.size(), 2);
  EXPECT_TRUE(reader.read({3, 2, 2})->within.empty());
  EXPECT_TRUE(HandleReader(Tool::kMove, frame, {}, false).read({1, 0, 0})->within.empty());
}

TEST(MayaHandle, AnglesThatWrapAndPopBecomeOneRunningTurn) {
  Dice dice(3);
  for (int k = 0; k < 60; ++k) {
    const Matrix4 frame = k < 6 ? kIdentity : fromEuler(dice.vector(-3, 3));
    const Vec3 axis = k % 2 == 0 ? column(frame, k / 2 % 3) : normalized(dice.vector(-1, 1));
    HandleReader reader(Tool::kRotate, frame, toEuler(frame), true);
    for (int step = 1; step <= 80; ++step) {
      const Vec3 angles = toEuler(rotation(axis, -step * kPi / 16) * frame);
      const auto single = [](double angle) { return static_cast<double>(static_cast<float>(angle)); };
      const Wish wish = *reader.read({single(angles.x), single(angles.y), single(angles.z)});
      ASSERT_LT(length(wish.axis * wish.angle + axis * (step * kPi / 16)), 1e-4) << k << ' ' << step;
    }
  }
}

TEST(MayaHandle, ScalingStopsShortOfAMirror) {
  EXPECT_EQ(HandleReader(Tool::kScale, kIdentity, {1, 1, 1}, true).read({-2, 1, 3})->factors,
            (Vec3{1e-3, 1, 3}));
}

}  // namespace
}  // namespace jostle::maya
