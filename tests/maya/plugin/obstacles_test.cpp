// NURBS surfaces and instancers as obstacles, and sets in namespaces.
#include "tool_fixture.h"

namespace standin {
namespace {

class Obstacles : public WithTools {
 protected:
  static void addSurface(const std::string& name, const MVector& at) {
    write(plug(createNode("nurbsSurface", name + "Shape", createNode("transform", name)), "local"),
          {0, std::make_shared<MeshData>(boxOf({2, 1, 2}))});
    set3(name + ".translate", at);
  }

  /// Shows a hidden post, two long, standing at the origin and lying at 8 along X.
  static void addPosts() {
    addMesh("post", boxOf({2, 1, 1}), {-9, 9, -9});
    set("post.visibility", 0);
    createNode("instancer", "posts");
    link("post.matrix", "posts.inputHierarchy[0]");
    const auto points = std::make_shared<ArraysData>();
    points->vectors["position"] = {{0, 1, 0}, {8, 0.4, 0}};
    points->vectors["rotation"] = {{0, 0, 90}, {0, 0, 0}};
    points->numbers["objectIndex"] = {0, 0};
    write(plug("posts.inputPoints"), {0, points});
  }
};

TEST_F(Obstacles, ASurfaceIsTessellatedOnlyWhenSomethingComesNear) {
  addSurface("near", {0, 1, 0});
  addSurface("far", {15, 9, 15});
  EXPECT_THAT(run("jostleMove -offset 0 -9 0"), ElementsAre("blocked", "|near|nearShape"));
  EXPECT_THAT(lowest("prop"), restsOn(1.5));
  EXPECT_EQ(calls("MFnNurbsSurface::tesselate"), 1);
  run("jostleDrop far");
  EXPECT_THAT(get("far.translateY"), restsOn(0.5));
}

TEST_F(Obstacles, AnInstancersPointsStopPropsUnlessItIsHiddenOrIgnored) {
  addPosts();
  EXPECT_THAT(run("jostleMove -offset 0 -9 0"), ElementsAre("blocked", "|posts|[0]"));
  EXPECT_THAT(lowest("prop"), restsOn(2));
  EXPECT_THAT(maya().infos, Contains(HasSubstr("blocked by \"posts\"")));
  EXPECT_THAT(run("jostleOverlaps"), Contains("|posts|[1]"));
  undo();
  set("posts.visibility", 0);
  run("jostleDrop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
  undo();
  set("posts.visibility", 1);
  addSet("jostleIgnore", {"posts"});
  run("jostleDrop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
}

TEST_F(Obstacles, AnInstancersPointIsNeitherPickedUpNorCarried) {
  addPosts();
  set3("prop.translate", {8, -0.6, 0});
  set("floor.visibility", 0);
  EXPECT_THAT(run("jostleRestingOn prop"), IsEmpty());
  choose("place");
  dragFrom(0, 0, 5, 5);
  EXPECT_EQ(tools().selecting_events, 3);
}

TEST_F(Obstacles, ASchoolsFishAreNoObstacle) {
  addPosts();
  createNode("jostleSchool", "school");
  link("school.outFish", "posts.inputPoints");
  run("jostleDrop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
  EXPECT_EQ(calls("compute outFish"), 0);
}

TEST_F(Obstacles, TheIgnoreSetIsFoundInEveryNamespace) {
  addCube("own", {0, 1.5, 0});
  addCube("shot:ref:theirs", {0, 0.5, 0});
  addSet("jostleIgnore", {"own"});
  addSet("shot:ref:jostleIgnore", {"shot:ref:theirs"});
  run("jostleDrop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
}

}  // namespace
}  // namespace standin
