#include "tool_scene.h"

namespace jostle::maya {
namespace {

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

TEST_F(MayaTool, APropThatIsSpunToItsLimitStillFollowsTheCursor) {
  limits().most[kRotateX + 1] = 0.1;
  options.align = true;
  choose(Tool::kPlace);
  tool.press(over(0, 0));
  tool.drag(over(3, 3));
  view.keys.shift = true;
  tool.drag(over(13, 3));
  view.keys.shift = false;
  tool.drag(over(15, 10));
  tool.release();
  EXPECT_LT(length(channel(kTranslateX) - Vec3{15, 0.5, 10}), 1e-2);
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 0.1, 0}));
  EXPECT_TRUE(host.warnings.empty());
}

TEST_F(MayaTool, ARepeatStopsAtALimitAndAChannelThatStartsPastOneHoldsNothingUp) {
  limits().most[kTranslateX] = 7;
  limits().most[kRotateX + 1] = 0.1;
  host.values("|prop")[kRotateX + 1] = 0.2;
  view.keys.shift = true;
  dragHandleBy({2, 0, 0});
  EXPECT_EQ(repeatLatest(host, 5, options, history).paths().size(), 2);
  EXPECT_THAT(host.warnings, ::testing::ElementsAre(::testing::HasSubstr("made 2 of 5 copies")));
}

}  // namespace
}  // namespace jostle::maya
