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

}  // namespace
}  // namespace standin
