// A director's notes on the school node: shapes, bursts, cues, marks, hidden fish, species and misses.
#include <thread>

#include "school_fixture.h"

namespace standin {
namespace {

using testing::AllOf;

class Direction : public InMaya {
 protected:
  void SetUp() override {
    InMaya::SetUp();
    addSchool();
    set("school.leapRate", 0);
    maya().end_time = 200.0 / 24;
  }
};

std::string elementOf(const char* array, int index) {
  return std::string("school.") + array + '[' + std::to_string(index) + "].";
}

void addCue(int index, int fish, double frame) {
  set(elementOf("cues", index) + "cueFish", fish);
  set(elementOf("cues", index) + "cueFrame", frame / 24);
}

/// Its locator is called "mark" and then the index.
void addMark(int index, int fish, double frame, const MVector& place) {
  const std::string name = createNode("transform", "mark" + std::to_string(index))->name;
  set3(name + ".translate", place);
  link(name + ".worldMatrix[0]", elementOf("marks", index) + "markMatrix");
  set(elementOf("marks", index) + "markFish", fish);
  set(elementOf("marks", index) + "markFrame", frame / 24);
}

MVector fishAt(std::size_t fish, double frame) { return vectorsOf(fishAtFrame(frame)).at(fish); }

/// How far the school reaches along one axis.
double extentAt(double frame, unsigned axis) {
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (const MVector& fish : vectorsOf(fishAtFrame(frame))) {
    least = std::min(least, fish[axis]);
    most = std::max(most, fish[axis]);
  }
  return most - least;
}

TEST_F(Direction, OneFishLeapsOnEachOfItsCuesInAnyOrderOfEntry) {
  addCue(0, 5, 160);
  addCue(1, 5, 60);
  addCue(4, 5, 60);
  set("school.overrides[0].fishId", 5);
  set("school.overrides[0].fishUseLeap", 1);
  set("school.overrides[0].fishLeapFrame", 260.0 / 24);
  for (const int frame : {60, 160, 260}) {
    EXPECT_LT(fishAt(5, frame - 3).y, 0) << frame;
    EXPECT_GT(fishAt(5, frame + 3).y, 0) << frame;
  }
  EXPECT_THAT(run("jostleMisses -last 300 school"), IsEmpty());
}

TEST_F(Direction, AFishIsOnEachOfItsMarksWhereverTheirLocatorsAreThen) {
  const std::vector<double> plain = fishAtFrame(150);
  addMark(0, 3, 150, {900, -150, 0});
  addMark(1, 3, 70, {-200, -250, -300});
  key("mark0.translateZ", 100, -2000);
  key("mark0.translateZ", 200, 3000);
  EXPECT_THAT(fishAt(3, 70), isNear({-200, -250, -300}, 25));
  EXPECT_THAT(fishAt(3, 150), isNear({900, -150, 500}, 25));
  EXPECT_THAT(run("jostleMisses school"), IsEmpty());
  run("delete mark0 mark1");
  EXPECT_EQ(fishAtFrame(150), plain);
}

TEST_F(Direction, TwoMarksForOneFishOnOneFrameAreRefusedByName) {
  addMark(0, 3, 70, {});
  addMark(2, 3, 70, {1, 0, 0});
  EXPECT_THAT(errorOf("jostleMisses school"), HasSubstr("marks[0] and marks[2] are both for fish 3"));
}

TEST_F(Direction, EveryFishLeavesTheWaterWithinTheSpreadOfABurst) {
  set("school.bursts[0].burstFrame", 170.0 / 24);
  set("school.bursts[1].burstFrame", 70.0 / 24);
  set("school.burstSpread", 0.5);
  for (const int burst : {70, 170}) {
    for (const MVector& fish : vectorsOf(fishAtFrame(burst - 3))) EXPECT_LT(fish.y, 0) << burst;
    for (const MVector& fish : vectorsOf(fishAtFrame(burst + 15))) EXPECT_GT(fish.y, 0) << burst;
  }
}

TEST_F(Direction, AKeyedShapeHoldsFromItsKeyOn) {
  set("school.count", 60);
  set3("leader.translate", {-1000, -1500, 0});
  const std::vector<double> early = fishAtFrame(20), plain = fishAtFrame(200);
  set("school.schoolShape", 1);
  EXPECT_NE(fishAtFrame(200), plain);

  addMesh("pole", boxOf({1, 1, 1}), {7000, 0, 0});
  set3("pole.scale", {300, 2000, 300});
  link("poleShape.outMesh", "school.shapeMeshes[3].shapeMesh");
  link("poleShape.worldMatrix[0]", "school.shapeMeshes[3].shapeMatrix");
  key("school.schoolShape", 47, 0);
  key("school.schoolShape", 48, 3);
  EXPECT_THAT(errorOf("jostleMisses school"), HasSubstr("no shape mesh number 0"));
  set("school.shapeMeshIndex", 3);
  EXPECT_EQ(fishAtFrame(20), early);
  EXPECT_GT(extentAt(300, 1), 1200);
  EXPECT_GT(extentAt(300, 1), 2 * extentAt(300, 0));
  const std::vector<double> filled = fishAtFrame(300);
  set("pole.translateX", 0);
  EXPECT_EQ(fishAtFrame(300), filled);
}

TEST_F(Direction, AHiddenFishLeavesTheInstancerAndNothingElseChanges) {
  set("school.leapRate", 1);
  set("school.sizeVariation", 0.5);
  std::vector<double> others = fishAtFrame(90);
  others.erase(others.begin() + 12, others.begin() + 15);
  set("school.overrides[0].fishId", 4);
  set("school.overrides[0].fishHidden", 1);
  EXPECT_EQ(fishAtFrame(90), others);
  EXPECT_THAT(dataOf<ArraysData>(plug("school.outFish"))->numbers.at("id"),
              ElementsAre(0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_EQ(drawLocator(item("labels").path).at(4).text, "5");

  run("jostleBake -first 89 -last 90 school" + addTargets(0));
  EXPECT_THAT(get3("fish5.translate"), isNear({&others[12]}));
  for (int fish = 0; fish < 12; ++fish)
    EXPECT_EQ(get("fish" + std::to_string(fish) + ".visibility"), fish == 4 ? 0 : 1);
  undo();
  EXPECT_EQ(get("fish4.visibility"), 1);
}

TEST_F(Direction, WhatCannotBeKeptIsToldByTheCommandAndByABake) {
  addMark(0, 3, 30, {50'000, -200, 0});
  addCue(0, 12, 40);
  const auto missed = AllOf(HasSubstr("Fish 3 missed a mark"), HasSubstr("frame 30"));
  const auto absent = HasSubstr("fish 12 do nothing");
  EXPECT_THAT(run("jostleMisses school"), ElementsAre(missed, absent));
  EXPECT_THAT(run("jostleMisses -first 30 -last 30 school"), ElementsAre(missed, absent));
  EXPECT_THAT(run("jostleMisses -first 31 school"), ElementsAre(absent));
  EXPECT_THAT(errorOf("jostleMisses -first 5 -last 1 school"), HasSubstr("before -first"));
  EXPECT_THAT(run("jostleBake -first 1 -last 30 school" + addTargets(0)), ElementsAre(missed, absent));
  EXPECT_THAT(maya().warnings, ElementsAre(missed, absent));
}

TEST_F(Direction, ACueOrAMarkBeforeTheStartIsAMiss) {
  set("school.startFrame", 50.0 / 24);
  addMark(0, 3, 30, {5000, -200, 0});
  addCue(0, 2, 10);
  EXPECT_THAT(run("jostleMisses school"), ElementsAre(HasSubstr("frame 30"), HasSubstr("frame 10")));
}

TEST_F(Direction, AFishIsFoundInTheScenesUnits) {
  maya().length_unit = MDistance::kMeters;
  const Words place = run("jostleWhere -fish 7 -frame 33 school");
  ASSERT_EQ(place.size(), 3);
  EXPECT_THAT(fishAt(7, 33) * 0.01, isNear({std::stod(place[0]), std::stod(place[1]), std::stod(place[2])}));
  EXPECT_THAT(errorOf("jostleWhere -fish 12 -frame 1 school"), HasSubstr("no fish 12"));
  EXPECT_THAT(errorOf("jostleWhere -fish 1 school"), HasSubstr("both -fish and -frame"));
}

TEST_F(Direction, ASchoolKeepsClearOfAnotherAndFollowsItsEdits) {
  addSpecies("tuna");
  const auto tunaAt = [](double frame) {
    goToFrame(frame);
    return fishPlaces(plug("tuna.outFish"));
  };
  const std::vector<double> alone = fishAtFrame(120), tuna = tunaAt(120);
  link("tuna.outSchool", "school.yieldsTo[0].yieldSchool");
  const std::vector<double> wary = fishAtFrame(120);
  EXPECT_NE(wary, alone);
  EXPECT_EQ(tunaAt(120), tuna);
  for (int frame = 1; frame <= 120; frame += 3) {
    for (const MVector& one : vectorsOf(tunaAt(frame))) {
      for (const MVector& other : vectorsOf(fishAtFrame(frame))) ASSERT_GT((one - other).length(), 18);
    }
  }
  set("tuna.speed", 4);
  EXPECT_NE(fishAtFrame(120), wary);
  set("tuna.speed", 6);
  EXPECT_EQ(fishAtFrame(120), wary);
  run("jostleBake -first 120 -last 120 school" + addTargets(0));
  EXPECT_THAT(get3("fish5.translate"), isNear({&wary[15]}));
  run("delete tuna");
  EXPECT_EQ(fishAtFrame(120), alone);
  undo();
  EXPECT_EQ(fishAtFrame(120), wary);
}

TEST_F(Direction, SpeciesAreComputedOnTwoThreadsAsOnOne) {
  addSpecies("tuna");
  link("tuna.outSchool", "school.yieldsTo[0].yieldSchool");
  run("jostleKeys school");
  const std::array outputs{plug("school.outFish"), plug("tuna.outFish")};
  std::array<std::map<int, std::vector<double>>, 2> found;
  const auto work = [&](int which) {
    for (int k = 0; k < 8; ++k) {
      const int frame = 6 * (which == 0 ? k : 7 - k) + 1;
      const TimedContext context(frame / 24.0);
      read(outputs[1]);
      found.at(which)[frame] = fishPlaces(outputs[0]);
    }
  };
  std::thread forward(work, 0), backward(work, 1);
  forward.join();
  backward.join();
  EXPECT_EQ(found[0], found[1]);
  EXPECT_EQ(fishAtFrame(43), found[0].at(43));
}

TEST_F(Direction, ACircleOfSpeciesIsRefusedByNameAndNeverConnected) {
  addSpecies("tuna");
  addSpecies("shark");
  link("tuna.outSchool", "school.yieldsTo[0].yieldSchool");
  link("shark.outSchool", "school.yieldsTo[1].yieldSchool");
  link("shark.outSchool", "tuna.yieldsTo[0].yieldSchool");
  EXPECT_THAT(run("jostleSpecies school"), ElementsAre("shark", "tuna", "school"));
  const auto circle = HasSubstr("shark yields to school, which yields to tuna, which yields to shark");
  EXPECT_THAT(errorOf("jostleSpecies -yieldTo school shark"), circle);
  EXPECT_THROW(link("school.outSchool", "shark.yieldsTo[0].yieldSchool"), MelError);
  EXPECT_THROW(link("tuna.outSchool", "tuna.yieldsTo[1].yieldSchool"), MelError);
  EXPECT_THAT(std::exchange(maya().errors, {}), ElementsAre(circle, HasSubstr("tuna yields to tuna")));
  EXPECT_FALSE(sourceOf(plug("shark.yieldsTo[0].yieldSchool")));
  EXPECT_EQ(fishAtFrame(5).size(), 3 * 12);
}

TEST_F(Direction, ASchoolSaysWhenTheOneThatItYieldsToIsBroken) {
  addSpecies("tuna");
  link("tuna.outSchool", "school.yieldsTo[0].yieldSchool");
  addMesh("rock", boxOf({NAN, 1, 1}));
  link("rockShape.outMesh", "tuna.obstacles[0].obstacleMesh");
  EXPECT_THAT(errorOf("jostleMisses school"), AllOf(HasSubstr("it yields to"), HasSubstr("points")));
}

}  // namespace
}  // namespace standin
