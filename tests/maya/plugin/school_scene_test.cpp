// What a school takes from a scene that moves: obstacles, the artist's water, scripts and files.
#include "school_fixture.h"

namespace standin {
namespace {

using testing::AllOf;

using SchoolScene = WithSchool;

/// It crosses the school's way during the first two seconds.
void addBoat() {
  addMesh("boat", boxOf({300, 500, 300}), {-900, -200, 0});
  key("boat.translateZ", 1, 900);
  key("boat.translateZ", 48, -300);
  addObstacle("boat", 2);
}

/// Puts a deformer called NAMEBend into the mesh's history.
void addDeformer(const std::string& name) {
  createNode("deformer", name + "Bend");
  write(plug(name + "Bend.input"), read(plug(name + "Shape.inMesh")));
  link(name + "Bend.output", name + "Shape.inMesh");
}

void addSea() {
  addMesh("sea", {{-9000, 0, -9000, -9000, 0, 9000, 9000, 0, 9000, 9000, 0, -9000}, {4}, {0, 1, 2, 3}});
  addDeformer("sea");
  link("seaShape.outMesh", "school.waterMesh");
  link("seaShape.worldMatrix[0]", "school.waterMatrix");
}

/// The height of the school's water over its start, where x is -1500.
double waterAtFrame(double frame) {
  goToFrame(frame);
  return dataOf<MeshData>(plug("school.outWater"))->points.at(3 * (50 * 101 + 50) + 1);
}

void keyLeader() {
  key("leader.translateZ", 1, 0);
  key("leader.translateZ", 48, 3000);
}

TEST_F(SchoolScene, FishPartRoundAKeyedMesh) {
  const auto fishInBoat = [] {
    int inside = 0;
    for (int frame = 1; frame <= 48; ++frame) {
      for (const MVector& fish : vectorsOf(fishAtFrame(frame))) {
        const MVector from = fish - get3("boat.translate");
        inside += std::abs(from.x) < 150 && std::abs(from.y) < 250 && std::abs(from.z) < 150 ? 1 : 0;
      }
    }
    return inside;
  };
  addBoat();
  EXPECT_EQ(fishInBoat(), 0);
  EXPECT_THAT(maya().warnings, IsEmpty());
  disconnect(plug("school.obstacles[2].obstacleMesh"));
  EXPECT_GT(fishInBoat(), 5);
}

TEST_F(SchoolScene, AKeyedObstacleGivesOneTakeWhateverFrameItWasSavedOn) {
  addBoat();
  const std::vector<double> expected = fishAtFrame(45);
  goToFrame(20);
  fire("beforeSave");
  EXPECT_EQ(sampledKeys().front(), 2);
  for (const bool is_batch : {false, true}) {
    ASSERT_TRUE(unloadPlugin());
    maya().batch = is_batch;
    ASSERT_TRUE(loadPlugin(pluginFile()));
    maya().time = 20.0 / 24;
    openScene([] {
      addSchool();
      keyLeader();
      addBoat();
    });
    const TimedContext later(45.0 / 24);
    EXPECT_EQ(fishPlaces(plug("school.outFish")), expected);
  }
}

TEST_F(SchoolScene, AMovingObstaclesMeshIsReadOnlyOnce) {
  addBoat();
  fishAtFrame(1);
  const int reads = calls("MFnMesh::getRawPoints");
  key("boat.rotateY", 30, 1);
  key("boat.rotateY", 1, 0);
  framesSampledWhileIdle();
  for (int frame = 2; frame < 8; ++frame) fishAtFrame(frame);
  EXPECT_EQ(calls("MFnMesh::getRawPoints"), reads);
}

TEST_F(SchoolScene, ARockThatIsPutUnderAKeyedGroupMovesWithIt) {
  Node* rock = addMesh("rock", boxOf({300, 500, 300}), {-900, -200, 0});
  addObstacle("rock", 0);
  Node* raft = createNode("transform", "raft");
  key("raft.translateZ", 1, 0);
  key("raft.translateZ", 48, 777);
  framesSampledWhileIdle();
  removeChild(maya().world, rock);
  addChild(raft, rock);
  framesSampledWhileIdle();
  EXPECT_THAT(sampledKeys(), Contains(777));
}

TEST_F(SchoolScene, ADeformingObstacleIsTakenAtRestAndTheArtistIsToldOnce) {
  const std::vector<double> free = fishAtFrame(48);
  addMesh("shark", boxOf({100, 2000, 2000}), {-800, 0, 0});
  addObstacle("shark", 0);
  const std::vector<double> blocked = fishAtFrame(48);
  ASSERT_NE(blocked, free);
  addDeformer("shark");
  key("sharkBend.lift", 1, 0);
  key("sharkBend.lift", 20, 1e5);
  framesSampledWhileIdle();
  EXPECT_EQ(fishAtFrame(48), blocked);
  key("sharkBend.lift", 30, 2e5);
  EXPECT_EQ(fishAtFrame(48), blocked);
  EXPECT_THAT(maya().warnings, ElementsAre(AllOf(HasSubstr("\"sharkShape\" deforms"), HasSubstr("at rest"))));
  EXPECT_THAT(run("jostleMisses school"), ElementsAre(HasSubstr("\"sharkShape\" deforms")));

  write(plug("sharkBend.input"), {0, std::make_shared<MeshData>(boxOf({100, 500, 500}))});
  framesSampledWhileIdle();
  EXPECT_NE(fishAtFrame(48), blocked);
  run("delete shark");
  EXPECT_EQ(fishPlaces(plug("school.outFish")), free);
}

TEST_F(SchoolScene, TheWaterIsTheArtistsMeshAsItDeformsAndMoves) {
  addSea();
  set("seaBend.tilt", 0.1);
  EXPECT_NEAR(waterAtFrame(9), -150, 0.01);
  key("seaBend.lift", 11, 0);
  key("seaBend.lift", 31, 200);
  key("sea.translateY", 1, 0);
  key("sea.translateY", 41, 40);
  EXPECT_NEAR(waterAtFrame(21.5), -150 + 105 + 20.5, 0.01);
  EXPECT_NEAR(waterAtFrame(5), -150 + 4, 0.01);
  run("delete sea");
  EXPECT_EQ(waterAtFrame(5), 0);
  undo();
  EXPECT_NEAR(waterAtFrame(5), -150 + 4, 0.01);
}

TEST_F(SchoolScene, TheWaterIsSampledOnlyAfterAnEditOfItsOwn) {
  addSea();
  key("seaBend.lift", 1, 0);
  key("seaBend.lift", 48, 94);
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);

  key("leader.translateZ", 30, 7);
  addBoat();
  EXPECT_EQ(framesSampledWhileIdle(), kFrames + 1);  // for the keys, and one look at the boat's mesh
  set("school.speed", 3);
  for (const double frame : {7.0, 7.5, 200.0, -3.0}) {
    goToFrame(frame);
    EXPECT_EQ(framesSampledWhileIdle(), 0) << frame;
  }
  const int before = calls("timed context");
  fire("beforeSave");
  run("jostleKeys -quick school");
  EXPECT_LT(calls("timed context") - before, 3 * kFrames);

  set("seaBend.tilt", 0.1);  // on a frame that is not sampled
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
  EXPECT_NEAR(waterAtFrame(11), -130, 0.01);
  const auto samples = read(plug("school.sampledWater")).data;
  run("jostleKeys school");
  EXPECT_EQ(read(plug("school.sampledWater")).data, samples);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  EXPECT_FALSE(plug("school.sampledWater").attribute->storable);
}

TEST_F(SchoolScene, EscapeKeepsTheOldWater) {
  addSea();
  set("seaBend.lift", 30);
  framesSampledWhileIdle();
  key("seaBend.lift", 1, 0);
  maya().interrupts = [] { return true; };
  framesSampledWhileIdle();
  EXPECT_NEAR(waterAtFrame(3), 30, 0.01);
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("Refresh Keys")));
}

TEST_F(SchoolScene, WaterWhosePointsChangeInNumberIsRefusedByName) {
  addSea();
  key("seaBend.extra", 16, 0);
  key("seaBend.extra", 17, 1);
  const auto refusal = AllOf(HasSubstr("\"seaShape\""), HasSubstr("4 points"), HasSubstr("5 on frame 17"));
  EXPECT_THAT(errorOf("jostleKeys school"), refusal);
  EXPECT_THAT(fishAtFrame(2), IsEmpty());
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  EXPECT_THAT(std::exchange(maya().errors, {}), ElementsAre(refusal));
  key("seaBend.extra", 17, 0);
  EXPECT_EQ(fishAtFrame(2).size(), 3 * 12);
}

TEST_F(SchoolScene, TooMuchWaterIsRefusedBeforeItIsSampled) {
  addSea();
  set("seaBend.extra", 50'000);
  key("seaBend.lift", 1, 0);
  key("seaBend.lift", 48, 94);
  maya().end_time = 2000.0 / 24;
  const int before = calls("MFnMesh::getRawPoints");
  EXPECT_THAT(errorOf("jostleKeys school"), AllOf(HasSubstr("\"seaShape\""), HasSubstr("limit")));
  EXPECT_LT(calls("MFnMesh::getRawPoints") - before, 12);
}

TEST_F(SchoolScene, HidingItsInputsChangesNothing) {
  addBoat();
  addSea();
  set("sea.translateY", 40);
  const std::vector<double> expected = fishAtFrame(45);
  for (const std::string name : {"boat", "sea", "leader", "start"}) {
    set(name + ".visibility", 0);
    set(name + ".layerVisibility", 0);
  }
  run("jostleKeys school");
  EXPECT_EQ(fishAtFrame(45), expected);
}

TEST_F(SchoolScene, AScriptsEditsShowAtTheNextChangeOfTime) {
  ASSERT_TRUE(unloadPlugin());
  maya().batch = true;
  ASSERT_TRUE(loadPlugin(pluginFile()));
  addSchool();
  const std::vector<std::function<void()>> edits{
      [] { set("leader.translateX", -4000); }, keyLeader, [] { key("leader.translateZ", 20, -3000); },
      [] { set("leader.translateX", 4000); }, [] { set("school.speed", 3); }};
  for (const auto& edit : edits) {
    const std::vector<double> before = fishAtFrame(48);
    edit();
    const std::vector<double> after = fishAtFrame(48);
    EXPECT_NE(after, before);
    run("jostleKeys school");
    EXPECT_EQ(fishAtFrame(48), after);
  }
  const int before = calls("timed context");
  for (const double frame : {3.0, 3.25, 4.0, 90.0}) goToFrame(frame);
  EXPECT_EQ(calls("timed context") - before, 4);
}

TEST_F(SchoolScene, AnImportedOrReferencedSchoolSwimsBesideALocalOneOfItsName) {
  const std::vector<double> local = fishAtFrame(48);
  for (const std::string event : {"afterImport", "afterCreateReference", "afterLoadReference"}) {
    const std::string name = event + ":school";
    maya().file_busy = true;
    createNode("jostleSchool", name)->is_referenced = true;
    set(name + ".count", 12);
    set(name + ".startFrame", 1.0 / 24);
    set(name + ".motion", 2);
    link("time1.outTime", name + ".time");
    link("start.worldMatrix[0]", name + ".startMatrix");
    link("leader.worldMatrix[0]", name + ".leaderMatrix");
    fire(event);  // as for a reference inside the file
    maya().file_busy = false;
    fire(event);
    EXPECT_EQ(fishPlaces(plug(name + ".outFish")), local) << event;
  }
}

TEST_F(SchoolScene, ASchoolWhoseKeysAreLockedSaysSoAndHoldsUpNoOther) {
  addSpecies("tuna");
  node("school")->locked.insert(plug("school.sampledKeys"));
  key("leader.translateZ", 30, 7);
  framesSampledWhileIdle();
  EXPECT_THAT(std::exchange(maya().errors, {}), ElementsAre(HasSubstr("school: could not store")));
  EXPECT_THAT(dataOf<NumbersData>(plug("tuna.sampledKeys"))->numbers, Contains(7));
}

TEST_F(SchoolScene, ACurveThatDipsBelowItsLimitIsClamped) {
  key("school.leapRate", 1, 0.4);
  key("school.leapRate", 20, -0.05);
  key("school.leapRate", 40, 0);
  EXPECT_EQ(fishAtFrame(20).size(), 3 * 12);
  framesSampledWhileIdle();
}

TEST_F(SchoolScene, AFishFallsAsOnEarthInAnyUnit) {
  maya().length_unit = MDistance::kMeters;
  set("school.leapRate", 3);
  for (int frame = 24; frame < 200; frame += 2) {
    const auto before = vectorsOf(fishAtFrame(frame - 2)), now = vectorsOf(fishAtFrame(frame)),
               after = vectorsOf(fishAtFrame(frame + 2));
    for (std::size_t k = 0; k < now.size(); ++k) {
      if (std::min(before[k].y, after[k].y) < 80) continue;
      EXPECT_NEAR((before[k].y - 2 * now[k].y + after[k].y) * 12 * 12, -981, 30);
      return;
    }
  }
  ADD_FAILURE() << "No fish leapt.";
}

TEST_F(SchoolScene, ANewLengthAsksTheScriptToFitTheSetUp) {
  Words lines;
  maya().python = [&](const std::string& line) { return lines.emplace_back(line); };
  set("school.length", 25);
  framesSampledWhileIdle();
  EXPECT_THAT(lines, ElementsAre(testing::EndsWith("school.keep_proportion(\"school\", 100)")));
  maya().python = nullptr;
}

TEST_F(SchoolScene, AnOlderSchoolKeepsItsSettingsAndSaysOnceThatItMaySwimDifferently) {
  EXPECT_THAT(maya().warnings, IsEmpty());
  const double current = get("school.motion");
  EXPECT_NE(current, plug("school.motion").attribute->initial);  // or a file would leave it out
  openScene([] {
    addSchool();
    set("school.speed", 3);
  });
  fishAtFrame(3);
  framesSampledWhileIdle();
  EXPECT_THAT(maya().warnings, ElementsAre(AllOf(HasSubstr("school: "), HasSubstr("swim differently"))));
  EXPECT_EQ(get("school.speed"), 3);
  EXPECT_EQ(get("school.motion"), current);

  openScene([&] {
    addSchool();
    set("school.motion", current);
  });
  framesSampledWhileIdle();
  EXPECT_EQ(maya().warnings.size(), 1);
}

}  // namespace
}  // namespace standin
