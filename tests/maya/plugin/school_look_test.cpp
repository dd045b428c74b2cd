// What a school is drawn with: its poses, its exact mesh and its splashes, live and baked.
#include "school_fixture.h"
#include "standin/shading.h"

namespace standin {
namespace {

/// Its fish is the flying fish, in 64 poses.
class SchoolLook : public WithSchool {
 protected:
  void SetUp() override {
    WithSchool::SetUp();
    createNode("jostleFish", "fish");
    set("fish.body", 1);
    set("fish.poseCount", 64);
    link("fish.outModel", "school.inModel");
    set("school.leapRate", 3);
  }

  static std::shared_ptr<ArraysData> arrays(const std::string& name) {
    return dataOf<ArraysData>(plug("school." + name));
  }
  static std::shared_ptr<MeshData> exact() { return dataOf<MeshData>(plug("school.outMesh")); }
  static std::vector<double> numbersFrom(const std::string& line) {
    std::vector<double> numbers;
    for (const std::string& word : run(line)) numbers.push_back(std::stod(word));
    return numbers;
  }
};

TEST_F(SchoolLook, AnInstanceLiesWhereTheExactMeshDoes) {
  goToFrame(60);
  const auto fish = arrays("outFish");
  const auto mesh = exact();
  const std::size_t size = mesh->points.size() / 12;
  for (std::size_t k = 0; k < 12; ++k) {
    const auto index = static_cast<int>(fish->numbers.at("objectIndex")[k]);
    const auto pose = dataOf<MeshData>(plug("fish.outPoses[" + std::to_string(index) + ']'));
    const MMatrix turn = eulerMatrix(fish->vectors.at("rotation")[k] * (M_PI / 180));
    double sum = 0;
    for (std::size_t x = 0; x < size; x += 3) {
      const MVector drawn =
          MVector(&pose->points[x]) * turn * fish->vectors.at("scale")[k].x + fish->vectors.at("position")[k];
      sum += (drawn - MVector(&mesh->points[k * size + x])).length();
    }
    EXPECT_LT(3 * sum / static_cast<double>(size), 4) << k;
    EXPECT_FLOAT_EQ(mesh->colour_sets.at("random").at(k * size / 3), fish->numbers.at("random")[k]);
  }
  EXPECT_GT(std::ranges::max(fish->numbers.at("objectIndex")), 30);
  disconnect(plug("school.inModel"));
  EXPECT_LE(std::ranges::max(arrays("outFish")->numbers.at("objectIndex")), 30);
}

TEST_F(SchoolLook, TheExactMeshKeepsItsFacesAndEachFishItsRandomNumber) {
  goToFrame(3);
  const auto early = exact();
  std::vector<double> randoms = arrays("outFish")->numbers.at("random");
  EXPECT_EQ(std::set(randoms.begin(), randoms.end()).size(), 12);
  goToFrame(70.25);
  EXPECT_NE(exact()->points, early->points);
  EXPECT_EQ(exact()->corners, early->corners);
  EXPECT_EQ(exact()->uv_ids.size(), early->corners.size());
  set("school.overrides[0].fishId", 4);
  set("school.overrides[0].fishHidden", 1);
  randoms.erase(randoms.begin() + 4);
  EXPECT_EQ(arrays("outFish")->numbers.at("random"), randoms);
  EXPECT_EQ(12 * exact()->counts.size(), 11 * early->counts.size());
}

TEST_F(SchoolLook, MoreFishAskTheScriptToDressTheExactMesh) {
  addCube("drawn", {});
  link("school.outMesh", "drawnShape.inMesh");
  Words lines;
  maya().python = [&](const std::string& line) { return lines.emplace_back(line); };
  framesSampledWhileIdle();
  set("school.count", 13);
  framesSampledWhileIdle();
  EXPECT_THAT(lines, ElementsAre(testing::EndsWith("fish.dress_exact_mesh(\"school\")")));
  maya().python = nullptr;
}

TEST_F(SchoolLook, TooLargeAnExactMeshIsReportedOnceThoughTheOtherOutputsWork) {
  set("school.count", 11000);
  set("school.avoid", 0);
  for (int k = 0; k < 2; ++k) {
    dirty(plug("school.time"));
    EXPECT_THAT(exact()->points, IsEmpty());
    arrays("outRings");
    idle();
  }
  EXPECT_THAT(std::exchange(maya().errors, {}), ElementsAre(HasSubstr("draw it as instances")));
}

TEST_F(SchoolLook, EachKindOfSprayHasItsOwnArraysAndMeshes) {
  createNode("jostleSpray", "spray");
  goToFrame(60);
  int kind = 0;
  for (const auto& [name, output] :
       {std::pair{"droplets", "outDroplets"}, {"rings", "outRings"}, {"crowns", "outCrowns"}}) {
    const auto pieces = arrays(output);
    const std::vector<double>& ids = pieces->numbers.at("id");
    ASSERT_THAT(ids, testing::Not(IsEmpty())) << name;
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
    EXPECT_EQ(pieces->numbers.at("age").size(), ids.size());
    EXPECT_EQ(pieces->vectors.at("velocity").size(), ids.size());
    const auto meshes = static_cast<int>(numbersFrom(std::string("jostleLook -meshes ") + name).at(0));
    EXPECT_LT(std::ranges::max(pieces->numbers.at("objectIndex")), meshes);
    set("spray.kind", kind++);
    const auto last = dataOf<MeshData>(plug("spray.outShapes[" + std::to_string(meshes - 1) + ']'));
    EXPECT_THAT(last->uv_ids, testing::Not(IsEmpty()));
  }
  EXPECT_EQ(calls("compute outDroplets") + calls("compute outRings") + calls("compute outCrowns"), 1);
  EXPECT_EQ(numbersFrom("jostleLook -material rings").at(8), 0);
  set("school.splashes", 0);
  EXPECT_THAT(arrays("outCrowns")->numbers.at("id"), IsEmpty());
  EXPECT_THAT(numbersFrom("jostleBakeSpray -first 50 -last 60 school"), testing::Each(0));
}

TEST_F(SchoolLook, BakedSprayIsWhereTheLiveSprayIs) {
  const std::string line = "jostleBakeSpray -first 58 -last 62 school";
  set("school.count", 4);
  std::vector<std::string> targets;
  std::string names;
  for (const double count : numbersFrom(line)) {
    for (int k = 0; k < count; ++k) {
      targets.push_back(createNode("transform", "piece" + std::to_string(targets.size()))->name);
      run(R"(addAttr -longName "age" -attributeType "double" )" + targets.back());
      names += ' ' + targets.back();
    }
  }
  EXPECT_THAT(errorOf(line + " leader"), HasSubstr("needs " + std::to_string(targets.size())));
  run(line + names);
  goToFrame(60);
  std::vector<MVector> live;
  for (const char* output : {"outDroplets", "outRings", "outCrowns"}) {
    for (const MVector& place : arrays(output)->vectors.at("position")) live.push_back(place);
  }
  ASSERT_THAT(live, testing::Not(IsEmpty()));
  std::erase_if(targets, [](const std::string& name) { return get(name + ".visibility") == 0; });
  EXPECT_EQ(targets.size(), live.size());
  for (const std::string& name : targets)
    EXPECT_THAT(live, Contains(isNear(get3(name + ".translate"), 1e-6)));
  ASSERT_TRUE(undo());
  EXPECT_EQ(curveOf(plug("piece0.age")), nullptr);
}

TEST_F(SchoolLook, ASplashIsWhereItsFishCrossesTheWaterInTheScenesUnits) {
  set("school.waterLevel", 50);
  maya().length_unit = MDistance::kMeters;
  const std::vector<double> events = numbersFrom("jostleSplashes -first 1 -last 72 school");
  ASSERT_GE(events.size(), 9 * 12);
  for (std::size_t k = 0; k < events.size(); k += 9) {
    const MVector fish = vectorsOf(fishAtFrame(events[k])).at(static_cast<std::size_t>(events[k + 1]));
    EXPECT_THAT(MVector(&events[k + 3]), isNear(fish / 100, 0.02));
    EXPECT_NEAR(events[k + 4], 0.5, 1e-3);
    EXPECT_EQ(events[k + 2] == 1, events[k + 7] < 0);
  }
  EXPECT_THAT(errorOf("jostleSplashes -first 5 -last 1 school"), HasSubstr("before -first"));
}

TEST_F(SchoolLook, ABakedFishGetsItsRandomNumber) {
  const std::string targets = addTargets(0);
  run(R"(addAttr -longName "random" -attributeType "double" fish5)");
  run("jostleBake -first 1 -last 2 school" + targets);
  EXPECT_EQ(get("fish5.random"), arrays("outFish")->numbers.at("random")[5]);
}

TEST_F(SchoolLook, TheTextureIsWrittenAndBadRequestsAreRefused) {
  run(R"(jostleLook -texture "fish.png")");
  const std::vector<unsigned char>& pixels = writtenImages().at("fish.png");
  ASSERT_EQ(pixels.size(), 4 * 512 * 512);
  EXPECT_EQ(pixels.back(), 255);
  EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 100);
  EXPECT_THAT(errorOf("jostleLook"), HasSubstr("one flag"));
  EXPECT_THAT(errorOf("jostleLook -meshes foam"), HasSubstr("not droplets"));
  EXPECT_THAT(errorOf("jostleLook -skinWeights school"), HasSubstr("not a jostleFish"));
}

}  // namespace
}  // namespace standin
