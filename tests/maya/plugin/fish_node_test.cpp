// The fish node: its stand-ins, the artist's mesh, and several meshes joined.
#include "school_fixture.h"

namespace standin {
namespace {

class FishNode : public InMaya {
 protected:
  void SetUp() override {
    InMaya::SetUp();
    createNode("jostleFish", "fish");
  }

  static std::shared_ptr<MeshData> straight() { return dataOf<MeshData>(plug("fish.outStraight")); }
  static std::shared_ptr<MeshData> pose(int index) {
    return dataOf<MeshData>(plug("fish.outPoses[" + std::to_string(index) + "]"));
  }

  static std::shared_ptr<MeshData> target(int index) {
    return dataOf<MeshData>(plug("fish.outTargets[" + std::to_string(index) + "]"));
  }

  /// A box whose every corner has a UV of its own. The u is the corner's point, and the v is `mark`.
  static void addPart(const std::string& name, const MVector& size, float mark) {
    Polygons box = boxOf(size);
    box.uv_counts = box.counts;
    for (const int corner : box.corners) {
      box.uv_ids.push_back(static_cast<int>(box.u.size()));
      box.u.push_back(static_cast<float>(corner));
      box.v.push_back(mark);
    }
    addMesh(name, box);
  }

  static void join(const std::string& name, int index, double z, double scale_x = 1) {
    const std::string element = "fish.inMeshes[" + std::to_string(index) + "]";
    MMatrix matrix;
    matrix(0, 0) = scale_x;
    matrix(3, 2) = z;
    link(name + "Shape.outMesh", element + ".partMesh");
    write(plug(element + ".partMatrix"), matrixValue(matrix));
    set("fish.body", 2);
  }

  /// It is positive only as far as the faces face out.
  static double volumeOf(const Polygons& mesh) {
    const std::vector<int> corners = fans(mesh);
    const auto point = [&](std::size_t k) {
      return MVector(&mesh.points[3 * static_cast<std::size_t>(corners[k])]);
    };
    double sum = 0;
    for (std::size_t k = 0; k < corners.size(); k += 3) sum += point(k) * (point(k + 1) ^ point(k + 2)) / 6;
    return sum;
  }
};

TEST_F(FishNode, OneComputeGivesEveryPoseOfAStandIn) {
  const auto cone = straight();
  for (int k = 0; k < 31; ++k) EXPECT_EQ(pose(k)->corners, cone->corners) << k;
  EXPECT_NE(pose(3)->points, cone->points);
  EXPECT_EQ(pose(31), nullptr);
  goToFrame(9);
  pose(0);
  EXPECT_EQ(calls("compute outStraight") + calls("compute outPoses"), 1);
  set("fish.body", 1);
  EXPECT_NE(straight()->points.size(), cone->points.size());
}

TEST_F(FishNode, TheArtistsMeshKeepsItsFacesAndUvs) {
  const auto cone = straight();
  addPart("tuna", {2, 4, 10}, 0);
  link("tunaShape.outMesh", "fish.inMesh");
  EXPECT_EQ(straight()->points, cone->points);
  set("fish.body", 2);
  EXPECT_EQ(pose(7)->corners, boxOf({}).corners);
  EXPECT_EQ(pose(7)->uv_ids.size(), 24);
  EXPECT_THAT(MVector(&straight()->points[21]), isNear({0.5, 0.2, -0.1}, 1e-6));
  set("fish.nose", 5);
  EXPECT_THAT(MVector(&straight()->points[21]), isNear({-0.5, 0.2, 0.1}, 1e-6));
  run("delete tuna");
  EXPECT_EQ(straight()->points, cone->points);
}

TEST_F(FishNode, AMeshThatCannotBeUsedIsReportedAndTheConeStandsIn) {
  const auto cone = straight();
  addPart("tuna", {2, 4, 10}, 0);
  link("tunaShape.outMesh", "fish.inMesh");
  set("fish.body", 2);
  set("fish.back", 2);
  EXPECT_EQ(straight()->points, cone->points);
  idle();
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("parallel")));
}

TEST_F(FishNode, PartsAreJoinedInIndexOrderAndOutrankTheOneMesh) {
  addPart("other", {9, 9, 9}, 0);
  addPart("body", {2, 2, 8}, 1);
  addPart("tail", {2, 2, 2}, 2);
  link("otherShape.outMesh", "fish.inMesh");
  join("tail", 7, -5, -1);
  join("body", 3, 0);
  const auto whole = straight();
  ASSERT_EQ(whole->counts.size(), 12);
  ASSERT_EQ(whole->uv_ids.size(), 48);
  for (std::size_t k = 0; k < 48; ++k) {
    EXPECT_EQ(whole->v.at(whole->uv_ids[k]), k < 24 ? 1 : 2) << k;
    EXPECT_EQ(whole->u.at(whole->uv_ids[k]), whole->corners[k] - (k < 24 ? 0 : 8)) << k;
  }
  EXPECT_NEAR(volumeOf(*whole), 0.2 * 0.2, 1e-6);
  EXPECT_FLOAT_EQ(whole->points.at(24), -0.5);
  EXPECT_EQ(pose(12)->uv_ids, whole->uv_ids);

  join("tail", 7, 5);
  EXPECT_FLOAT_EQ(straight()->points.at(24), 0.3F);
}

TEST_F(FishNode, APartMayLackUvsOrBeDeleted) {
  const auto cone = straight();
  addCube("plain", {});
  addPart("mapped", {1, 1, 1}, 1);
  join("plain", 0, 0);
  join("mapped", 1, 1);
  EXPECT_THAT(straight()->uv_counts, ElementsAre(0, 0, 0, 0, 0, 0, 4, 4, 4, 4, 4, 4));
  run("delete mapped");
  EXPECT_EQ(straight()->counts.size(), 6);
  run("delete plain");
  EXPECT_EQ(straight()->points, cone->points);
}

TEST_F(FishNode, MorePosesBeginWithTheBasicOnes) {
  set("fish.body", 1);
  const auto basic = pose(30);
  set("fish.poseCount", 40);
  EXPECT_EQ(pose(30)->points, basic->points);
  EXPECT_EQ(pose(39)->uv_ids, basic->corners);
  EXPECT_EQ(pose(40), nullptr);
  EXPECT_THAT(run("jostleLook -usualPoses fish"), ElementsAre("512"));
}

TEST_F(FishNode, TheFlyingFishOpensItsWings) {
  set("fish.body", 1);
  const auto spanOf = [](const Polygons& mesh) {
    float most = 0;
    for (std::size_t z = 2; z < mesh.points.size(); z += 3) most = std::max(most, mesh.points[z]);
    return most;
  };
  EXPECT_GT(spanOf(*target(0)), 2 * spanOf(*straight()));
  EXPECT_THAT(run("jostleLook -morphTargets fish"), ElementsAre("1", "0"));
  EXPECT_EQ(run("jostleLook -skinWeights fish").size(), 4 * straight()->points.size() / 3);
}

TEST_F(FishNode, JoinedPartsKeepTheirHardEdges) {
  Polygons box = boxOf({2, 2, 2});
  box.hard_edges = {{0, 1}, {2, 6}};
  for (const std::string name : {"head", "tail"}) addMesh(name, box);
  join("head", 0, 0);
  join("tail", 1, -2, -1);
  EXPECT_EQ(pose(9)->hard_edges, (std::set<std::pair<int, int>>{{0, 1}, {2, 6}, {8, 9}, {10, 14}}));
  EXPECT_THAT(pose(9)->locked_normals, IsEmpty());
}

TEST_F(FishNode, LockedNormalsTurnWithTheFishAndWithAMirroredPart) {
  Polygons box = boxOf({2, 2, 8});
  box.locked_normals.assign(24, {0.6, 0, 0.8});
  addMesh("body", box);
  link("bodyShape.outMesh", "fish.inMesh");
  set("fish.body", 2);
  EXPECT_THAT(straight()->locked_normals.at(5), isNear({0.8, 0, -0.6}, 1e-6));
  EXPECT_THAT(pose(3)->locked_normals.at(5), testing::Not(isNear({0.8, 0, -0.6}, 1e-2)));
  EXPECT_NEAR(pose(3)->locked_normals.at(5).length(), 1, 1e-6);
  addCube("eye", {});
  join("body", 0, 0, -1);
  join("eye", 1, 4);
  ASSERT_EQ(straight()->locked_normals.size(), 48);
  EXPECT_THAT(straight()->locked_normals[5], isNear({0.8, 0, 0.6}, 1e-6));
}

TEST_F(FishNode, AnEditOfTheUvsShowsAtOnce) {
  addPart("tuna", {2, 4, 10}, 0);
  link("tunaShape.outMesh", "fish.inMesh");
  set("fish.body", 2);
  EXPECT_EQ(pose(7)->v.at(3), 0);
  addPart("edited", {2, 4, 10}, 0.5);
  link("editedShape.outMesh", "tunaShape.inMesh");
  EXPECT_EQ(pose(7)->v.at(3), 0.5);
}

TEST_F(FishNode, AnAirShapeMustHaveTheFishsPoints) {
  addPart("tuna", {2, 4, 10}, 0);
  addPart("open", {8, 4, 10}, 0);
  link("tunaShape.outMesh", "fish.inMesh");
  link("openShape.outMesh", "fish.airMeshes[0].airMesh");
  set("fish.body", 2);
  EXPECT_THAT(MVector(&target(0)->points[21]), isNear({0.5, 0.2, -0.4}, 1e-6));
  link("openShape.outMesh", "fish.airMeshes[1].airMesh");
  straight();
  idle();
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("air has 16 points")));
}

/// A school whose fish is lifted by a deformer: by nothing on frames 1 and 9, and by 4 on frame 5.
class RiggedFish : public FishNode {
 protected:
  void SetUp() override {
    FishNode::SetUp();
    addSchool();
    link("fish.outModel", "school.inModel");
    addPart("original", {2, 4, 10}, 0);
    addPart("mapped", {2, 4, 10}, 0.25);
    createNode("deformer", "skin");
    link("mappedShape.outMesh", "skin.input");
    addCube("tuna", {});
    link("skin.output", "tunaShape.inMesh");
    for (const auto& [frame, lift] : {std::pair{1, 0}, {5, 4}, {9, 0}}) key("skin.lift", frame, lift);
    link("originalShape.outMesh", "fish.inMesh");
    link("tunaShape.outMesh", "fish.rigs[0].rigMesh");
    link("tunaShape.worldMatrix[0]", "fish.rigs[0].rigMatrix");
    link("tuna.worldMatrix[0]", "fish.rigSpaceMatrix");
    set("fish.rigs[0].rigDeforms", 1);
    set("fish.body", 2);
    set("fish.cycleFirst", 1.0 / 24);
    set("fish.cycleLast", 9.0 / 24);
  }
};

TEST_F(RiggedFish, ItIsAtRestOnEveryFrameWithTheUvsThatFollowItsDeformers) {
  set("fish.cycleFirst", 4.0 / 24);
  goToFrame(5);
  EXPECT_THAT(MVector(&straight()->points[21]), isNear({0.5, 0.2, -0.1}, 1e-6));
  EXPECT_EQ(straight()->v.at(3), 0.25);
  const int computes = calls("compute outModel");
  goToFrame(7);
  framesSampledWhileIdle();
  straight();
  EXPECT_EQ(calls("compute outModel"), computes);

  Polygons edited = *dataOf<MeshData>(plug("mappedShape.outMesh"));
  edited.v[3] = 0.75;
  write(plug("mappedShape.inMesh"), {0, std::make_shared<MeshData>(edited)});
  idle();
  EXPECT_EQ(pose(4)->v.at(3), 0.75);
}

TEST_F(RiggedFish, WithNoOriginalItIsTakenAsItIsOnTheCyclesFirstFrame) {
  disconnect(plug("fish.inMesh"));
  key("skin.tilt", 1, 0);
  key("skin.tilt", 9, 1);
  goToFrame(5);
  EXPECT_THAT(MVector(&straight()->points[21]), isNear({0.5, 0.2, -0.1}, 1e-6));
  run("delete tuna");
  idle();
  EXPECT_THAT(straight()->uv_ids, IsEmpty());
}

TEST_F(RiggedFish, CachedPartsShowThoughTheirFileHoldsNothingOfThemButTheRig) {
  disconnect(plug("fish.inMesh"));
  addCube("fin", {});
  link("finShape.outMesh", "fish.rigs[1].rigMesh");
  set("fish.rigs[1].rigDeforms", 1);
  idle();
  EXPECT_EQ(straight()->counts.size(), 12);
  addCube("eye", {});
  join("eye", 2, 4);
  EXPECT_EQ(straight()->counts.size(), 18);
}

TEST_F(RiggedFish, ItsCycleFollowsItsKeysAndLeavesOutItsOwnMoves) {
  key("tuna.translateY", 1, 0);
  key("tuna.translateY", 9, 500);
  set("fish.useCycle", 1);
  idle();
  EXPECT_THAT(run("jostleLook -morphTargets fish"), ElementsAre("0", "8"));
  EXPECT_NEAR(target(4)->points[22], 0.6, 1e-6);
  key("skin.lift", 5, 1);
  idle();
  EXPECT_NEAR(target(4)->points[22], 0.3, 1e-6);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
}

TEST_F(RiggedFish, ACycleThatCannotBePlayedIsReportedOnce) {
  set("fish.useCycle", 1);
  set("fish.cycleLast", 0);
  framesSampledWhileIdle();
  set("fish.cycleLast", 9.0 / 24);
  key("skin.extra", 1, 0);
  key("skin.extra", 9, 8);
  framesSampledWhileIdle();
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("must be after"), HasSubstr("points changes")));
  EXPECT_THAT(run("jostleLook -morphTargets fish"), ElementsAre("0", "0"));
}

TEST_F(RiggedFish, ABakeKeysTheStepsOfTheCycleInPlaceOfTheWave) {
  set("fish.useCycle", 1);
  std::string names;
  for (int k = 0; k < 12; ++k) {
    for (const char* type : {"transform", "joint", "joint", "joint", "joint", "blendShape"})
      names += ' ' + createNode(type, type + std::to_string(names.size()))->name;
  }
  const std::string last = names.substr(names.rfind(' ') + 1);
  run("jostleBake -first 1 -last 24 -skeleton -blendShape school" + names);
  std::set<int> played;
  for (int frame = 1; frame <= 24; ++frame) {
    goToFrame(frame);
    std::vector<double> weights(8);
    for (int k = 0; k < 8; ++k) weights[k] = get(last + ".weight[" + std::to_string(k) + ']');
    EXPECT_GE(std::ranges::count_if(weights, [](double one) { return std::abs(one) < 1e-6; }), 6) << frame;
    played.insert(static_cast<int>(std::ranges::max_element(weights) - weights.begin()));
  }
  EXPECT_GE(played.size(), 6);
}

}  // namespace
}  // namespace standin
