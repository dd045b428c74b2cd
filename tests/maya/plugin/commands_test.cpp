// Each placing command, with undo and redo, and bad input.
#include <numbers>

#include "placing_fixture.h"

namespace standin {
namespace {

constexpr double kRadiansInADegree = std::numbers::pi / 180;

using Commands = OverFloor;

TEST_F(Commands, MoveSlidesPassesThroughOrKeepsToALine) {
  EXPECT_THAT(runAsOneStep("jostleMove -offset 4 -10 0 prop"), ElementsAre("blocked", "|floor|floorShape"));
  EXPECT_NEAR(get("prop.translateX"), 4, 1e-6);
  undo();
  runAsOneStep("jostleMove -offset 5 -5 0 -within 1 -1 0 prop");
  EXPECT_THAT(get3("prop.translate"), isNear({2.5, 0.5, 0}, 0.01));
  EXPECT_THAT(runAsOneStep("jostleMove -offset 0 -10 0 -through true prop"), ElementsAre("reached"));
  EXPECT_LT(lowest("prop"), -9);
}

TEST_F(Commands, TheyTakeTheSelectionOrAPattern) {
  addCube("prop2", {3, 3, 0});
  run("select propShape");
  runAsOneStep("jostleMove -o 0 0 1");
  EXPECT_EQ(get("prop2.translateZ"), 0);
  runAsOneStep("jostleMove -o 0 0 1 \"pro*\"");
  EXPECT_EQ(get("prop.translateZ"), 2);
  EXPECT_EQ(get("prop2.translateZ"), 1);
}

TEST_F(Commands, RotateTurnsAboutTheUpAxisUnlessToldOtherwise) {
  runAsOneStep("jostleRotate -angle 30 prop");
  EXPECT_THAT(get3("prop.rotate"), isNear({0, 30 * kRadiansInADegree, 0}));
  undo();
  runAsOneStep("jostleRotate -angle 90 -axis 0 0 1 -pivot 0 5 0 prop");
  EXPECT_THAT(get3("prop.translate"), isNear({2, 5, 0}, 1e-6));
}

TEST_F(Commands, GrowingGivesWay) {
  EXPECT_THAT(runAsOneStep("jostleDrop prop"), ElementsAre("|prop"));
  runAsOneStep("jostleScale -factors 2 2 2 prop");
  EXPECT_NEAR(get("prop.scaleY"), 2, 1e-9);
  EXPECT_THAT(lowest("prop"), restsOn(0));
}

TEST_F(Commands, PlaceHopsOntoWhatTheRayMeets) {
  addCube("table", {5, 0.5, 0});
  EXPECT_EQ(runAsOneStep("jostlePlace -origin 5 9 0 -direction 0 -1 0 -spin 30 prop").at(0), "reached");
  EXPECT_THAT(lowest("prop"), restsOn(1));
  EXPECT_NEAR(get("prop.rotateY"), 30 * kRadiansInADegree, 1e-9);
}

TEST_F(Commands, PlaceAlignsToASlope) {
  set("floor.rotateZ", 20 * kRadiansInADegree);
  runAsOneStep("jostlePlace -origin 5 9 0 -direction 0 -1 0 -align on prop");
  EXPECT_NEAR(get("prop.rotateZ"), 20 * kRadiansInADegree, 1e-3);
}

TEST_F(Commands, SeparateAndSettleClearWhatOverlaps) {
  addCube("other", {0.5, 3.2, 0});
  EXPECT_THAT(run("jostleOverlaps"), testing::UnorderedElementsAre("|prop|propShape", "|other|otherShape"));
  EXPECT_THAT(maya().undo_queue, IsEmpty());
  EXPECT_THAT(runAsOneStep("jostleSeparate other"), ElementsAre("|other"));
  EXPECT_THAT(runAsOneStep("jostleSettle prop other"), testing::SizeIs(2));
  EXPECT_THAT(run("jostleOverlaps"), IsEmpty());
  EXPECT_THAT(lowest("prop"), restsOn(0));
}

TEST_F(Commands, ScatterMakesInstancesAndKeepsTheSelection) {
  const Words made = runAsOneStep("jostleScatter -count 10 -center 8 2 8 -radius 2 prop");
  ASSERT_EQ(made.size(), 10);
  for (const std::string& name : made) {
    EXPECT_EQ(node(name)->children, node("prop")->children);
    EXPECT_GE(lowest(name), 0);
  }
  EXPECT_THAT(run("jostleOverlaps"), IsEmpty());
  run("select floor; jostleScatter -count 2 -center -8 2 -8 prop");
  EXPECT_THAT(run("jostleScatter -count 2 -center 90 2 90 prop"), IsEmpty());
  EXPECT_THAT(maya().warnings, Contains(HasSubstr("2 props found nothing to land on")));
  EXPECT_THAT(run("ls -selection -long"), ElementsAre("|floor"));
}

TEST_F(Commands, RedoingAScatterKeepsTheSelection) {
  run("select prop");
  runAsOneStep("jostleScatter -count 2 -center 8 2 8");
  EXPECT_THAT(run("ls -selection -long"), ElementsAre("|prop"));
}

TEST_F(Commands, RepeatGoesOnFromTheLastDuplicateOrByAStep) {
  run("jostleDrop prop; instance prop; jostleMove -offset 2 0 0");
  double x = 2;
  for (const std::string& name : runAsOneStep("jostleRepeat -count 3"))
    EXPECT_NEAR(get(name + ".translateX"), x += 2, 1e-3);
  EXPECT_EQ(x, 8);
  EXPECT_NEAR(get(runAsOneStep("jostleRepeat -offset 0 0 3 prop").at(0) + ".translateZ"), 3, 1e-3);
}

TEST_F(Commands, SwapSeatsTheAssetAndSelectsIt) {
  run("jostleDrop prop");
  addCube("asset", {9, 9, 0});
  set("asset.scaleY", 2);
  const Words made = runAsOneStep("jostleSwap prop asset");
  ASSERT_EQ(made.size(), 1);
  EXPECT_THAT(get3(made[0] + ".translate"), isNear({0, 1, 0}, 0.01));
  EXPECT_FALSE(exists("prop"));
  EXPECT_EQ(run("ls -selection -long"), made);
}

TEST_F(Commands, AGroupIsCarriedWhole) {
  Node* group = createNode("transform", "group");
  addCube("low", {0, 4, 0}, group);
  addCube("high", {0, 5, 0}, group);
  EXPECT_THAT(run("jostleRestingOn prop"), ElementsAre("|group"));
  runAsOneStep("jostleMove -offset 2 0 0 -carry true prop");
  EXPECT_NEAR(get("group.translateX"), 2, 1e-6);
}

TEST_F(Commands, WhatIsLockedOrReferencedIsNotCarried) {
  Node* cup = addCube("cup", {0, 4, 0});
  lock("cup.translateX");
  EXPECT_THAT(run("jostleRestingOn prop"), IsEmpty());
  cup->locked.clear();
  EXPECT_THAT(run("jostleRestingOn prop"), ElementsAre("|cup"));
  set("cup.overrideEnabled", 1);
  set("cup.overrideDisplayType", 2);
  EXPECT_THAT(run("jostleRestingOn prop"), IsEmpty());
}

TEST_F(Commands, TheOptionsAreListedInFives) {
  const Words words = run("jostleOptions");
  ASSERT_EQ(words.size() % 5, 0);
  Syntax tools = syntaxOf(maya().context_commands.at("jostleContext"));
  for (std::size_t k = 0; k < words.size(); k += 5) EXPECT_NE(tools.find(words[k]), nullptr) << words[k];
  EXPECT_THAT(words, Contains("ignoreSet"));
}

TEST_F(Commands, AJournalLineReplaysWithoutSolving) {
  addCube("old", {5, 5, 5});
  runAsOneStep(
      R"(jostleEdit -place "|prop" "1 -2 3 0 0 0 1 1 1 0 0 0" -instance "|prop" "7 8 9 0 0 0 2 2 2 0 0 0" )"
      R"(-delete "|old")");
  EXPECT_THAT(get3("prop.translate"), isNear({1, -2, 3}));
  EXPECT_THAT(get3("prop1.scale"), isNear({2, 2, 2}));
  EXPECT_FALSE(exists("old"));
}

TEST_F(Commands, BadInputIsNamedAndChangesNothing) {
  addCube("twin", {4, 4, 4}, createNode("transform", "left"));
  addCube("twin", {8, 4, 4}, createNode("transform", "right"));
  const std::string before = snapshot();
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {"jostleMove prop", "-offset is missing"},
           {"jostleMove -offset 1 0 prop", "Invalid argument"},
           {"jostleMove -offset 1 0 0", "nothing is selected"},
           {"jostleMove -offset 1 0 0 nobody", "no object called \"nobody\""},
           {"jostleMove -offset 1 0 0 time1", "no object called \"time1\""},
           {"jostleMove -offset 1 0 0 prop.vtx[0]", "not on components"},
           {"jostleMove -offset nan 0 0 prop", "offset"},
           {"jostleMove -offset 1 0 0 -sink -1 prop", "sink"},
           {"jostleMove -offset 1 0 0 -ignoreSet floor prop", "floor\" is not a set"},
           {"jostleMove -offset 1 0 0 -flow 2 prop", "Invalid flag"},
           {"jostleRotate prop", "-angle is missing"},
           {"jostleRotate -angle 9 -axis 0 0 0 prop", "axis"},
           {"jostleScale prop", "-factors is missing"},
           {"jostlePlace -origin 0 9 0 prop", "-direction is missing"},
           {"jostleScatter prop", "-center is missing"},
           {"jostleScatter -center 0 0 0 -count -1 prop", "count"},
           {"jostleRepeat prop", "need the flag -offset"},
           {"jostleRepeat -count 99999 -offset 1 0 0 prop", "count"},
           {"jostleSwap prop", "asset"},
           {"jostleOverlaps prop", "Too many"},
           {"jostleEdit -place prop \"1 2 3\"", "not twelve numbers"},
           {"jostleEdit -place twin \"1 2 3 0 0 0 1 1 1 0 0 0\"", "more than one node"},
           {"jostleEdit -place time1 \"1 2 3 0 0 0 1 1 1 0 0 0\"", "not an object in the scene"},
           {"jostleEdit -place prop \"1 2 3 0 0 0 1 1 1 0 0 0\" -delete nobody", "nobody"},
           {"jostleEdit -colour red", "Invalid flag"}}) {
    EXPECT_THAT(errorOf(line), HasSubstr(words)) << line;
    EXPECT_EQ(snapshot(), before) << line;
  }
  EXPECT_THAT(maya().undo_queue, IsEmpty());
}

TEST_F(Commands, EscapeCancelsLongWorkAndChangesNothing) {
  const std::string before = snapshot();
  maya().interrupts = [] { return true; };
  for (const char* line : {"jostleSettle prop", "jostleScatter -count 10 -center 8 2 8 prop"}) {
    errorOf(line);
    EXPECT_EQ(snapshot(), before) << line;
  }
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("cancelled"), HasSubstr("cancelled")));
}

TEST_F(Commands, SeveralInAChunkAreOneUndoStep) {
  const std::string before = snapshot();
  for (const char* line :
       {"undoInfo -openChunk", "jostleDrop prop", "jostleRotate -a 9 prop", "undoInfo -closeChunk"})
    run(line);
  ASSERT_TRUE(undo());
  EXPECT_EQ(snapshot(), before);
}

}  // namespace
}  // namespace standin
