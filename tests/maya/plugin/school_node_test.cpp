// The school node and its labels.
#include <maya/MEvaluationNode.h>
#include <maya/MNodeCacheDisablingInfo.h>
#include <maya/MNodeCacheSetupInfo.h>

#include <thread>

#include "school_fixture.h"

namespace standin {
namespace {

using SchoolNode = WithSchool;

/// A wall across the way of the fish, as one face with these corners in z and y.
Polygons wallOf(const std::vector<std::array<float, 2>>& corners) {
  Polygons wall{.counts = {static_cast<int>(corners.size())}};
  for (const auto& [z, y] : corners) {
    wall.corners.push_back(static_cast<int>(wall.corners.size()));
    wall.points.insert(wall.points.end(), {0, y, z});
  }
  return wall;
}

TEST_F(SchoolNode, AFrameIsTheSameInAnyOrder) {
  const std::vector<double> expected = fishAtFrame(40);
  EXPECT_EQ(expected.size(), 3 * 12);
  EXPECT_NE(fishAtFrame(1), expected);
  fishAtFrame(90);
  EXPECT_EQ(fishAtFrame(40), expected);
  const auto arrays = dataOf<ArraysData>(plug("school.outFish"));
  for (const char* name : {"rotation", "scale"}) EXPECT_EQ(arrays->vectors.at(name).size(), 12) << name;
  EXPECT_THAT(arrays->numbers.at("id"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(arrays->numbers.at("objectIndex"),
              testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(31))));
}

TEST_F(SchoolNode, TwoThreadsComputeWhatTheMainThreadDoes) {
  addMesh("rock", boxOf({200, 900, 200}), {-900, -200, 0});
  addObstacle("rock", 0);
  const Plug fish = plug("school.outFish"), splashes = plug("school.outSplashes");
  std::array<std::map<int, std::vector<double>>, 2> found;
  const auto work = [&](int which) {
    for (int k = 0; k < 12; ++k) {
      const int frame = 4 * (which == 0 ? k : 11 - k) + 1;
      const TimedContext context(frame / 24.0);
      read(splashes);
      found.at(which)[frame] = fishPlaces(fish);
    }
  };
  std::thread forward(work, 0), backward(work, 1);
  forward.join();
  backward.join();
  EXPECT_EQ(found[0].size(), 12);
  EXPECT_EQ(found[0], found[1]);
  for (const auto& [frame, places] : found[0]) EXPECT_EQ(fishAtFrame(frame), places) << frame;
}

TEST_F(SchoolNode, AnObstacleIsReadWithoutMayasTriangulation) {
  const std::vector<double> free = fishAtFrame(60);
  addMesh("rock", boxOf({100, 2000, 2000}), {-800, 0, 0});
  addObstacle("rock", 0);
  EXPECT_NE(fishAtFrame(60), free);
  EXPECT_EQ(calls("MFnMesh::getTriangles"), 0);
}

TEST_F(SchoolNode, FishSwimThroughTheGapInAConcaveFace) {
  const std::vector<double> free = fishAtFrame(60);
  constexpr float kIn = 6000, kOut = 7000;
  addMesh("arch",
          wallOf({{-kOut, -kOut},
                  {-kIn, -kOut},
                  {-kIn, kIn},
                  {kIn, kIn},
                  {kIn, -kOut},
                  {kOut, -kOut},
                  {kOut, kOut},
                  {-kOut, kOut}}),
          {-800, 0, 0});
  addObstacle("arch", 0);
  EXPECT_EQ(fishAtFrame(60), free);
}

TEST_F(SchoolNode, FishSwimThroughAHoleInAFace) {
  const std::vector<double> free = fishAtFrame(60);
  constexpr float kIn = 6000, kOut = 7000;
  Polygons window = wallOf({{-kOut, -kOut},
                            {kOut, -kOut},
                            {kOut, kOut},
                            {-kOut, kOut},
                            {-kIn, -kIn},
                            {-kIn, kIn},
                            {kIn, kIn},
                            {kIn, -kIn}});
  window.holes = {0, 4, 0};
  window.hole_corners = {4, 5, 6, 7};
  addMesh("window", window, {-800, 0, 0});
  addObstacle("window", 0);
  EXPECT_EQ(fishAtFrame(60), free);
}

/// The mesh has no faces, so that only the reading of it is at stake.
TEST_F(SchoolNode, PlayingDoesNotReadTheObstaclesAgain) {
  addMesh("rock", {.points = {0, 0, 0}});
  addObstacle("rock", 0);
  fishAtFrame(1);
  const int reads = calls("MFnMesh::getRawPoints");
  EXPECT_GT(reads, 0);
  for (int frame = 2; frame < 8; ++frame) {
    goToFrame(frame);
    for (const char* output : {"school.outFish", "school.outSplashes", "school.outWater"}) read(plug(output));
  }
  set("school.speed", 3);
  fishAtFrame(2);
  EXPECT_EQ(calls("MFnMesh::getRawPoints"), reads);
}

TEST_F(SchoolNode, AnObstacleThatIsMovedEditedOrDeletedIsReadAgain) {
  const std::vector<double> free = fishAtFrame(60);
  addMesh("rock", boxOf({100, 2000, 2000}), {-800, 0, 0});
  addObstacle("rock", 3);
  const std::vector<double> blocked = fishAtFrame(60);
  set("rock.translateY", 1e5);
  EXPECT_EQ(fishAtFrame(60), free);
  set("rock.translateY", 0);
  EXPECT_EQ(fishAtFrame(60), blocked);
  write(plug("rockShape.inMesh"), {0, std::make_shared<MeshData>(boxOf({100, 500, 500}))});
  const std::vector<double> smaller = fishAtFrame(60);
  EXPECT_NE(smaller, blocked);
  run("delete rock");
  EXPECT_EQ(fishAtFrame(60), free);
  undo();
  EXPECT_EQ(fishAtFrame(60), smaller);
}

TEST_F(SchoolNode, AnotherContextsObstaclesAreNotTakenForOurs) {
  addMesh("rock", boxOf({100, 2000, 2000}), {-800, 0, 0});
  addObstacle("rock", 0);
  const std::vector<double> blocked = fishAtFrame(60);
  key("rock.translateY", 60, 0);
  key("rock.translateY", 61, 1e5);
  fishAtFrame(60);
  {
    const TimedContext later(61.0 / 24);
    read(plug("school.outFish"));
  }
  set("school.count", 12);
  EXPECT_EQ(fishPlaces(plug("school.outFish")), blocked);
}

TEST_F(SchoolNode, ABadObstacleEmptiesTheSchoolAndIsReportedOnce) {
  Polygons bad = boxOf({1, 1, 1});
  bad.points[4] = NAN;
  addMesh("rock", bad);
  addObstacle("rock", 0);
  EXPECT_THAT(fishAtFrame(2), IsEmpty());
  EXPECT_THAT(fishAtFrame(3), IsEmpty());
  EXPECT_THAT(dataOf<MeshData>(plug("school.outWater"))->points, IsEmpty());
  framesSampledWhileIdle();
  EXPECT_THAT(maya().errors,
              ElementsAre(testing::AllOf(testing::StartsWith("school: "), HasSubstr("points"))));
  maya().errors.clear();
  run("delete rock");
  EXPECT_EQ(fishAtFrame(3).size(), 3 * 12);
}

TEST_F(SchoolNode, ADeletedRepellerGoesAndUndoBringsItBack) {
  const std::vector<double> calm = fishAtFrame(40);
  createNode("transform", "shark");
  set3("shark.translate", {-1100, -200, 50});
  link("shark.worldMatrix[0]", "school.repellers[2].repellerMatrix");
  set("school.repellers[2].repellerRadius", 8);
  const std::vector<double> scared = fishAtFrame(40);
  EXPECT_NE(scared, calm);
  run("delete shark");
  EXPECT_THAT(node("school")->elements[plug("school.repellers").attribute], IsEmpty());
  EXPECT_EQ(fishAtFrame(40), calm);
  undo();
  EXPECT_EQ(fishAtFrame(40), scared);
}

TEST_F(SchoolNode, APathOutranksTheLeaderUntilItIsDeleted) {
  const std::vector<double> led = fishAtFrame(72);
  createNode("nurbsCurve", "routeShape", createNode("transform", "route"));
  const std::vector<MVector> points{{-1500, -200, 0}, {-1500, -200, -9000}, {-9000, -200, -9000}};
  write(plug("routeShape.worldSpace[0]"), {0, std::make_shared<CurveData>(points)});
  link("routeShape.worldSpace[0]", "school.pathCurve");
  const std::vector<double> following = fishAtFrame(72);
  for (std::size_t z = 2; z < following.size(); z += 3) EXPECT_LT(following[z], -300);
  run("delete route");
  EXPECT_EQ(fishAtFrame(72), led);
}

TEST_F(SchoolNode, AnOverrideSendsOneFishElsewhere) {
  createNode("transform", "bait");
  set3("bait.translate", {-1500, -200, -9000});
  set("school.overrides[0].fishId", 5);
  set("school.overrides[0].fishUseTarget", 1);
  set("school.overrides[0].fishUseLeap", 1);
  set("school.overrides[0].fishLeapFrame", 30);
  link("bait.worldMatrix[0]", "school.overrides[0].fishTargetMatrix");
  const std::vector<double> places = fishAtFrame(96);
  for (std::size_t fish = 0; fish < 12; ++fish) EXPECT_EQ(places[3 * fish + 2] < -600, fish == 5) << fish;
}

TEST_F(SchoolNode, TheWaterLiesAtItsLevelAndSplashesCanBeTurnedOff) {
  set("school.waterLevel", 50);
  const auto water = dataOf<MeshData>(plug("school.outWater"));
  ASSERT_EQ(water->counts.size(), 2 * 100 * 100);
  EXPECT_FLOAT_EQ(water->points[1], 50);
  set("school.leapRate", 3);
  goToFrame(96);
  EXPECT_THAT(fishPlaces(plug("school.outSplashes")), testing::Not(IsEmpty()));
  set("school.splashes", 0);
  EXPECT_THAT(fishPlaces(plug("school.outSplashes")), IsEmpty());
}

TEST_F(SchoolNode, TheFrameRateDoesNotChangeWhereTheFishAreAtAMoment) {
  disconnect(plug("leader.translateZ"));
  run("jostleKeys school");
  const std::vector<double> film = fishAtFrame(48);
  maya().time_unit = MTime::kNTSCFrame;
  maya().length_unit = MDistance::kMeters;
  run("jostleKeys school");
  EXPECT_EQ(fishAtFrame(60), film);
}

TEST_F(SchoolNode, ItAsksToRunInParallelAndToBeCached) {
  const MPxNode& user = *node("school")->user;
  EXPECT_EQ(user.schedulingType(), MPxNode::kParallel);
  user.getCacheSetup(opaque<MEvaluationNode>(), opaque<MNodeCacheDisablingInfo>(),
                     opaque<MNodeCacheSetupInfo>(), opaque<MObjectArray>());
  EXPECT_EQ(calls("wants to be cached"), 1);
}

TEST_F(SchoolNode, TheLayoutNamesTheNodesAttributes) {
  Words names = run("jostleLayout -override");
  EXPECT_THAT(names, testing::Not(IsEmpty()));
  for (const std::string& group : run("jostleLayout")) {
    for (const std::string& name : run("jostleLayout -group \"" + group + '"')) names.push_back(name);
  }
  EXPECT_THAT(names, Contains("leapHeight"));
  for (const std::string& name : names) EXPECT_NE(node("school")->type->find(name), nullptr) << name;
  EXPECT_THAT(errorOf("jostleLayout -colour"), HasSubstr("Invalid flag"));
}

TEST_F(SchoolNode, EachFishIsLabelledWithItsId) {
  const std::vector<double> places = fishAtFrame(20);
  const std::vector<Label> labels = drawLocator(item("labels").path);
  ASSERT_EQ(labels.size(), 12);
  EXPECT_EQ(labels[11].text, "11");
  EXPECT_THAT(labels[11].point, isNear({&places[33]}));
  disconnect(plug("labels.inPoints"));
  EXPECT_THAT(drawLocator(item("labels").path), IsEmpty());
}

TEST_F(SchoolNode, OnlyTheFirstTwoThousandAreLabelled) {
  set("school.count", 2010);
  EXPECT_EQ(drawLocator(item("labels").path).size(), 2000);
}

}  // namespace
}  // namespace standin
