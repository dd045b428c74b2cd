// How the commands read and write Maya's scene: transforms, units, keys, meshes and sets.
#include <numbers>

#include "placing_fixture.h"

namespace standin {
namespace {

using Channels = EitherWay<OverFloor>;
INSTANTIATE_TEST_SUITE_P(Each, Channels,
                         testing::Values("none", "exclusive_matrix_has_offset", "api_write_auto_keys"),
                         nameOfFlip);

/// Turns it a quarter about the world's Y, and checks each point against the stand-in's own matrices.
void expectQuarterTurn(const std::string& turned, const std::string& mesh) {
  const std::vector<MVector> before = worldPoints(mesh);
  run("jostleRotate -axis 0 1 0 -angle 90 -pivot 0 0 0 -through on " + turned);
  const std::vector<MVector> after = worldPoints(mesh);
  for (std::size_t k = 0; k < before.size(); ++k)
    EXPECT_THAT(after[k], isNear({before[k].z, before[k].y, -before[k].x}, 1e-6));
}

TEST_P(Channels, EveryTermOfATransformIsHonoured) {
  addCube("part", {1, 2, 3}, createNode("transform", "group"));
  set3("group.rotate", {0.2, 0.3, 0.5});
  set3("group.scale", {1, 2, 1.5});
  set3("group.translate", {1, 30, 0});
  set3("part.rotatePivot", {1, 2, 3});
  set3("part.rotatePivotTranslate", {0.5, 0, -1});
  set3("part.scalePivot", {0, 1, 0});
  set3("part.scalePivotTranslate", {0.3, 0.2, 0});
  set3("part.shear", {0.1, 0.2, 0.3});
  set3("part.rotateAxis", {0.3, 0.7, 1});
  MMatrix offset = eulerMatrix({0, 0, 1.5});
  offset(3, 0) = 2;
  write(plug("part.offsetParentMatrix"), matrixValue(offset));
  for (int order = 0; order < 6; ++order) {
    set("part.rotateOrder", order);
    set("part.inheritsTransform", order % 3 == 0 ? 0 : 1);
    expectQuarterTurn("part", "part");
  }
  run("delete prop; jostleDrop part");
  EXPECT_THAT(lowest("part"), testing::DoubleNear(0.005, 0.005));
}

TEST_P(Channels, AJointTurnsWithItsOrientation) {
  addCube("bone", {1, 0, 0}, createNode("joint", "knee", createNode("joint", "hip")));
  set3("hip.translate", {0, 9, 0});
  set3("hip.scale", {2, 2, 2});
  link("hip.scale", "knee.inverseScale");
  set3("knee.translate", {1, 0, 2});
  set3("knee.jointOrient", {0.4, 0.5, 0.6});
  expectQuarterTurn("knee", "bone");
  set("knee.segmentScaleCompensate", 0);
  expectQuarterTurn("knee", "bone");
}

TEST_P(Channels, LockedDrivenAndLimitedChannelsHold) {
  lock("prop.translateX");
  link("floor.translateZ", "prop.translateZ");
  set("prop.maxTransYLimit", 3.5);
  set("prop.maxTransYLimitEnable", 1);
  runAsOneStep("jostleMove -offset 1 1 1 prop");
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3.5, 0}, 2e-3));
}

TEST_P(Channels, AutoKeyKeysOnlyWhatIsAnimatedInTheSameStep) {
  key("prop.translateY", 1, 3);
  goToFrame(10);
  maya().auto_key = true;
  run("jostleMove -offset 1 -9 0 prop");
  const std::map<double, double>& keys = curveOf(plug("prop.translateY"))->keys;
  ASSERT_EQ(keys.size(), 2);
  EXPECT_THAT(keys.rbegin()->second, restsOn(0.5));
  EXPECT_EQ(curveOf(plug("prop.translateX")), nullptr);
  ASSERT_TRUE(undo());
  EXPECT_FALSE(undo());
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3, 0}));
  EXPECT_EQ(keys.size(), 1);
  EXPECT_TRUE(maya().auto_key);
  EXPECT_EQ(keys.rbegin()->second, 3);
  ASSERT_TRUE(redo());
  goToFrame(10);
  EXPECT_THAT(lowest("prop"), restsOn(0));
}

TEST_P(Channels, WithoutAutoKeyAKeyedChannelMovesUntilTheTimeChanges) {
  key("prop.translateY", 1, 3);
  runAsOneStep("jostleDrop prop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
  goToFrame(2);
  EXPECT_EQ(get("prop.translateY"), 3);
}

using Reading = OverFloor;

TEST_F(Reading, FlagsAreInTheScenesUnits) {
  maya().length_unit = MDistance::kMeters;
  maya().angle_unit = MAngle::kRadians;
  run("jostleMove -offset 0.026 0 0 -snapOffset 0.01 prop; jostleRotate -angle 0.5 prop");
  EXPECT_NEAR(get("prop.translateX"), 3, 1e-9);
  EXPECT_NEAR(get("prop.rotateY"), 0.5, 1e-9);
}

TEST_F(Reading, ThingsFallAlongMayasUpAxis) {
  maya().z_up = true;
  set("floor.rotateX", std::numbers::pi / 2);
  set("prop.translateZ", 6);
  run("jostleDrop prop");
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3, 0.501}, 1.1e-3));
}

TEST_F(Reading, AMeshIsTriangulatedAgainOnlyWhenItIsEdited) {
  run("jostleDrop prop");
  undo();
  const int reads = calls("MFnMesh::getTriangles");
  run("jostleDrop prop");
  EXPECT_EQ(calls("MFnMesh::getTriangles"), reads);
  auto& floor = dynamic_cast<MeshData&>(*read(plug("floorShape.inMesh")).data);
  for (std::size_t y = 1; y < floor.points.size(); y += 3) floor.points[y] = -1;
  run("jostleDrop prop");
  EXPECT_THAT(lowest("prop"), restsOn(-1));
}

/// One step of subdivision keeps the middle of a cube's face, and the second draws it in to 0.439.
TEST_F(Reading, TheSmoothPreviewIsWhatCollides) {
  set("propShape.displaySmoothMesh", 2);
  run("jostleDrop prop");
  EXPECT_THAT(get("prop.translateY"), restsOn(0.4392));
  undo();
  set("propShape.smoothLevel", 1);
  run("jostleDrop prop");
  EXPECT_THAT(get("prop.translateY"), restsOn(0.5));
}

TEST_F(Reading, WhatIsHiddenTemplatedOrIntermediateIsNoObstacle) {
  addCube("shelf", {0, 1, 0}, createNode("transform", "room"));
  addMesh("nothing", {});
  for (const auto& [name, value] : std::map<std::string, double>{
           {"room.visibility", 0}, {"shelf.template", 1}, {"shelfShape.intermediateObject", 1}}) {
    set(name, value);
    run("jostleDrop prop");
    EXPECT_THAT(lowest("prop"), restsOn(0)) << name;
    undo();
    set(name, 1 - value);
  }
  run("jostleDrop prop");
  EXPECT_THAT(lowest("prop"), restsOn(1.5));
}

TEST_F(Reading, AMeshWithABadPointIsLeftOutWithAWarning) {
  Polygons bad = boxOf({1, 1, 1});
  bad.points[0] = -INFINITY;
  addMesh("bad", bad, {0, 1, 0});
  run("jostleDrop prop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
  EXPECT_THAT(maya().warnings, Contains(HasSubstr("is left out")));
}

TEST_F(Reading, MembersOfTheSetsArePushedOrIgnored) {
  addCube("pushed", {2, 3, 0});
  addCube("ignored", {4, 3, 0});
  addSet("jostlePush", {"pushed"});
  addSet("inner", {"ignoredShape"});
  addSet("jostleIgnore", {"inner"});
  runAsOneStep("jostleMove -offset 5 0 0 prop");
  EXPECT_NEAR(get("pushed.translateX"), 6, 0.01);
  EXPECT_EQ(get("ignored.translateX"), 4);
}

TEST_F(Reading, AChildThatDoesNotInheritStaysAnObstacle) {
  addCube("wall", {3, 3, 0}, node("prop"));
  set("wall.inheritsTransform", 0);
  EXPECT_THAT(run("jostleMove -offset 9 0 0 prop"), ElementsAre("blocked", "|prop|wall|wallShape"));
}

TEST_F(Reading, TheOtherInstancesOfAMovedTransformDoNotCollide) {
  addCube("part", {5, 3, 0}, createNode("transform", "group"));
  run("instance group");
  set("group1.translateX", 2);
  EXPECT_THAT(runAsOneStep("jostleMove -offset 4 0 0 |group|part"), ElementsAre("reached"));
  EXPECT_EQ(get("|group1|part.translateX"), 9);
}

TEST_F(Reading, UndoPassesOverANodeThatHasGoneMeanwhile) {
  addCube("other", {3, 3, 0});
  run("jostleDrop prop other");
  execute("delete other");
  ASSERT_TRUE(undo());
  EXPECT_EQ(get("prop.translateY"), 3);
}

TEST_F(Reading, PythonIsAskedOnlyIfThereIsAStage) {
  maya().other_plugins = {"mayaUsdPlugin"};
  run("jostleDrop prop");
  maya().mel["ls"] = [list = maya().mel["ls"]](Line& line) {
    if (Line(line).value("-type") != "mayaUsdProxyShapeBase") return list(line);
    line.words.clear();
    return Words{"stageShape"};
  };
  maya().python = [](const std::string& /*source*/) -> std::string { return "!NumPy is missing"; };
  EXPECT_THAT(errorOf("jostleDrop prop"), HasSubstr("NumPy is missing"));
  maya().python = [](const std::string& /*source*/) -> std::string {
    throw MelError("No module named jostle_maya");
  };
  EXPECT_THAT(errorOf("jostleDrop prop"), HasSubstr("could not reach the USD stage"));
}

}  // namespace
}  // namespace standin
