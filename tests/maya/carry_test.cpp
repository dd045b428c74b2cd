#include "core/actions.h"
#include "core/gesture.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

/// A table whose top is at 2, with a plate on it and a cup on that.
class MayaCarry : public ::testing::Test {
 protected:
  MayaCarry() {
    host.addFloor();
    host.add("|table", {0, 1, 0}, {8, 2, 8});
    host.add("|plate", {2, 2.1, 0}, {2, 0.2, 2});
    host.add("|cup", {2, 2.7, 0});
    options.budget_ms = 0;
    options.grab.carry = true;
  }

  std::vector<Path> load(const Path& carrier = "|table") {
    return propsRestingOn(host, {&carrier, 1}, options);
  }
  Edit drag(Tool tool, const Wish& wish) {
    Gesture gesture(host, std::vector<Path>{"|table"}, tool, options, Vec3{});
    gesture.play(wish);
    EXPECT_EQ(gesture.refusal(), "");
    return gesture.finish();
  }
  /// Its shade does not touch its base.
  FakeNode& addLamp(const Path& path) {
    host.add(path + "|base", {0, 0.5, 0});
    host.add(path + "|shade", {0, 2, 0});
    FakeNode& group = host.add(path, {-2, 2, 0});
    group.has_cube = false;
    return group;
  }

  FakeHost host;
  Options options;
};

TEST_F(MayaCarry, AStackComesAlongInTheSameStepAndCollides) {
  host.add("|shelf", {8, 3.5, 0}, {1, 1, 20});
  const auto before = host.state();
  Edit edit = drag(Tool::kMove, {.offset = {9, 0, 0}, .within = {{1, 0, 0}}});
  EXPECT_THAT(edit.paths(), UnorderedElementsAre("|table", "|plate", "|cup"));
  EXPECT_NEAR(host.values("|table")[0], 5, 2e-3);
  EXPECT_NEAR(host.values("|cup")[0], 7, 2e-3);
  edit.undo();
  EXPECT_EQ(host.state(), before);
  options.grab.carry = false;
  EXPECT_THAT(drag(Tool::kMove, {.offset = {0, 0, 1}}).paths(), ElementsAre("|table"));
}

TEST_F(MayaCarry, TheLoadTurnsWithIt) {
  drag(Tool::kRotate, {.angle = kPi / 2});
  EXPECT_LT(length(three(host.values("|cup"), kTranslateX) - Vec3{0, 2.7, -2}), 2e-3);
  EXPECT_NEAR(host.values("|cup")[kRotateX + 1], kPi / 2, 1e-9);
}

TEST_F(MayaCarry, WhatIsLockedStaysAndSoDoesWhatItHoldsUp) {
  FakeNode& plate = host.nodes.at("|plate");
  plate.rules.locked[kScaleX] = true;
  EXPECT_THAT(load(), ElementsAre("|cup", "|plate"));
  EXPECT_THAT(drag(Tool::kScale, {.factors = {0.9, 0.9, 0.9}}).paths(), ElementsAre("|table"));
  host.add("|table", {0, 1, 0}, {8, 2, 8});
  for (const int channel : {kTranslateX, kRotateX}) {
    plate.rules = {};
    plate.rules.locked[channel] = true;
    EXPECT_THAT(load(), IsEmpty());
  }
  plate.rules = {};
  plate.editable = false;
  EXPECT_THAT(load(), IsEmpty());
}

TEST_F(MayaCarry, AGroupThatWouldFallIsCarriedByItsOwnTransform) {
  host.add("|set", {}).has_cube = false;
  host.add("|set|chair", {9, 0.5, 0});
  FakeNode& lamp = addLamp("|set|lamp");
  host.nodes.at("|set|lamp|base").rules.locked.fill(true);
  EXPECT_THAT(load(), ElementsAre("|cup", "|plate", "|set|lamp"));
  lamp.rules.locked[kTranslateX] = true;
  host.nodes.at("|set|lamp|base").rules = {};
  EXPECT_THAT(load(), ElementsAre("|cup", "|plate"));
}

TEST_F(MayaCarry, AGroupThatAlsoStandsElsewhereIsNotOneProp) {
  host.add("|jars", {}).has_cube = false;
  for (const int z : {-2, 0, 2}) host.add("|jars|z" + std::to_string(z + 2), {-2, 2.5, 1.0 * z});
  EXPECT_THAT(load(), ElementsAre("|cup", "|jars", "|plate"));
  for (const double height : {0.5, 5.0}) {
    host.add("|jars|far", {9, height, 0});
    EXPECT_THAT(load(), ElementsAre("|cup", "|jars|z0", "|jars|z2", "|jars|z4", "|plate"));
  }
}

TEST_F(MayaCarry, AMeshTakesItsChildren) {
  host.add("|cup|steam", {0, 3, 0});
  const Values steam = host.values("|cup|steam");
  EXPECT_THAT(drag(Tool::kMove, {.offset = {1, 0, 0}}).paths(),
              UnorderedElementsAre("|table", "|plate", "|cup"));
  EXPECT_EQ(host.values("|cup|steam"), steam);
}

TEST_F(MayaCarry, AGroupIsNotMovedIfThatWouldMoveSomethingUnseen) {
  host.add("|props", {}).has_cube = false;
  host.add("|props|jar", {-2, 2.5, 0});
  host.add("|props|spare", {30, 0.5, 0}).visible = false;
  EXPECT_THAT(load(), ElementsAre("|cup", "|plate", "|props|jar"));
}

TEST_F(MayaCarry, ACarriedMemberOfThePushSetIsNotPushedAsWell) {
  host.add("|stool", {6, 0.5, 0});
  host.sets["jostlePush"] = {"|cup", "|stool"};
  drag(Tool::kMove, {.offset = {3, 0, 0}, .within = {{1, 0, 0}}});
  EXPECT_NEAR(host.values("|cup")[0], 5, 1e-6);
  EXPECT_NEAR(host.values("|stool")[0], 7.5, 0.01);
}

TEST_F(MayaCarry, OnlyWhatIsNearIsRead) {
  host.add("|set", {}).has_cube = false;
  host.add("|set|jar", {-2, 2.5, 0});
  for (int k = 0; k < 40; ++k) host.add("|set|rock" + std::to_string(k), {20.0 + 2 * k, 0.5, 0});
  EXPECT_THAT(load(), ElementsAre("|cup", "|plate", "|set|jar"));
  EXPECT_LT(host.pulled.size(), 10);
}

}  // namespace
}  // namespace jostle::maya
