// Strewing, filling, instancers, the audit and the brush, through the plug-in's commands and its tool.
#include "placing_fixture.h"
#include "tool_fixture.h"

namespace standin {
namespace {

using testing::Each;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class Dressing : public OverFloor {
 protected:
  /// The boxes of the props, in an order that does not depend on their names.
  static std::vector<std::array<double, 6>> boxesOf(const Words& props) {
    std::vector<std::array<double, 6>> boxes;
    for (const std::string& prop : props) {
      const std::vector<MVector> points = worldPoints(prop);
      boxes.push_back({points[0].x, points[0].y, points[0].z, points[7].x, points[7].y, points[7].z});
    }
    std::sort(boxes.begin(), boxes.end());
    return boxes;
  }
};

TEST_F(Dressing, AHiddenSourceIsStrewnIntoANewGroupWhereItsCopiesShow) {
  Node* library = createNode("transform", "library");
  addCube("rock", {50, 9, 0}, library);
  for (const char* off : {"library.visibility", "rock.visibility", "rock.layerVisibility"}) set(off, 0);
  for (const char* name : {"jostleSources", "shot:jostleIgnore", "lit"}) addSet(name, {"rock"});
  run("select floor; jostleMeant -kind floating rock");
  const Words made = runAsOneStep("jostleStrew -on floor -count 12 -spacing 3 rock");
  ASSERT_THAT(made, SizeIs(12));
  EXPECT_THAT(made, Each(StartsWith("|strewn1|")));
  for (const std::string& prop : made) {
    EXPECT_THAT(lowest(prop), restsOn(0));
    EXPECT_EQ(get(prop + ".visibility") + get(prop + ".layerVisibility"), 2);
  }
  set(made[0] + ".translateY", 9);
  EXPECT_THAT(run("jostleAudit"), Contains(made[0]));
  EXPECT_THAT(node("jostleSources")->members, SizeIs(1));
  EXPECT_THAT(node("lit")->members, SizeIs(13));
  EXPECT_THAT(run("ls -selection -long"), ElementsAre("|floor"));
  EXPECT_THAT(run("jostleScatter -count 2 -center 0 2 9 rock"), Each(StartsWith("|poured1|")));
}

TEST_F(Dressing, WeightsComeFromFlagsOrFromTheSources) {
  addCube("other", {9, 9, 9});
  const auto isOf = [](const char* name) { return testing::AllOf(SizeIs(5), Each(HasSubstr(name))); };
  EXPECT_THAT(run("jostleStrew -on floor -count 5 -weight 0 -weight 1 prop other"), isOf("other"));
  run(R"(addAttr -longName jostleWeight -attributeType "double" "|other")");
  EXPECT_THAT(run("jostleStrew -on floor -count 5 -seed 2 prop \"|other\""), isOf("prop"));
  EXPECT_THAT(errorOf("jostleStrew -on floor -weight 1 \"|prop\" \"|other\""),
              HasSubstr("there are 1 for 2"));
}

TEST_F(Dressing, AColourSetMasksTheGround) {
  Polygons ground{{-20, 0, -20, -20, 0, 20, 0, 0, 20, 0, 0, -20, 20, 0, 20, 20, 0, -20},
                  {4, 4},
                  {0, 1, 2, 3, 3, 2, 4, 5}};
  ground.colour_sets["moss"] = {0, 0, 0, 0, 1, 1};
  run("delete floor");
  addMesh("ground", ground);
  const Words made = run("jostleStrew -on ground -count 20 -colorSet moss prop");
  ASSERT_THAT(made, SizeIs(20));
  for (const std::string& prop : made) EXPECT_GT(get(prop + ".translateX"), -0.5);
  EXPECT_THAT(errorOf("jostleStrew -on ground -colorSet mud prop"), HasSubstr("no color set called \"mud\""));
}

TEST_F(Dressing, FillPutsPropsInTheContainer) {
  Polygons bin = boxOf({4, 3, 4});
  bin.counts.pop_back();
  bin.corners.erase(bin.corners.begin() + 12, bin.corners.begin() + 16);  // the lid
  addMesh("bin", bin, {10, 1.6, 10});
  const Words made = runAsOneStep("jostleFill -container bin prop");
  EXPECT_GT(made.size(), 8);
  for (const std::string& prop : made) EXPECT_THAT(get3(prop + ".translate"), isNear({10, 2, 10}, 3));
  EXPECT_THAT(errorOf("jostleFill prop"), HasSubstr("-container is missing"));
}

TEST_F(Dressing, BeddingSinksWhatIsDropped) {
  run("jostleDrop -bed 0.1 prop");
  EXPECT_LT(lowest("prop"), -0.05);
}

TEST_F(Dressing, AnInstancerOfMayasOwnNodesIsAnObstacleAndTurnsBackIntoTheSameObjects) {
  set3("prop.rotate", {0.3, 0.2, 0.1});
  set3("prop.scale", {1, 2, 1});
  set3("prop.rotatePivot", {1, 2, 3});
  const Words props = run("jostleStrew -on floor -count 6 -sizeVariation 0.4 prop");
  const auto before = boxesOf(props);
  const MVector over = worldPoints(props[0])[0] * 0.5 + worldPoints(props[0])[7] * 0.5 + MVector(0, 9, 0);
  addCube("probe", over);
  run("jostleDrop probe");
  const double height = lowest("probe");
  ASSERT_GT(height, 0.5);
  undo();

  EXPECT_THAT(runAsOneStep("jostleToInstancer strewn1"), ElementsAre("|strewn1|instancer1"));
  EXPECT_THAT(node("strewn1")->children, SizeIs(3));
  for (const auto& one : maya().nodes) EXPECT_FALSE(one->in_scene && one->user) << one->name;
  run("jostleDrop probe");
  EXPECT_NEAR(lowest("probe"), height, 1e-3);

  const auto after = boxesOf(runAsOneStep("jostleToObjects strewn1"));
  EXPECT_THAT(node("strewn1")->children, SizeIs(6));
  ASSERT_EQ(after.size(), before.size());
  for (std::size_t k = 0; k < after.size(); ++k)
    EXPECT_THAT(after[k], testing::Pointwise(testing::DoubleNear(1e-9), before[k]));
}

TEST_F(Dressing, AnInstancerFromANewerJostleOrFromNoneIsRefused) {
  EXPECT_THAT(runAsOneStep("jostleStrew -on floor -count 3 -instancer on prop"),
              ElementsAre("|strewn1|instancer1"));
  set("pointsShape1.jostleVersion", 2);
  EXPECT_THAT(errorOf("jostleToObjects strewn1"), HasSubstr("newer Jostle"));
  createNode("instancer", "theirs");
  EXPECT_THAT(errorOf("jostleToObjects theirs"), HasSubstr("no instancer of Jostle's"));
}

TEST_F(Dressing, TheAuditListsMarksAndMends) {
  maya().length_unit = MDistance::kMillimeters;
  const Words found = run("jostleAudit");
  ASSERT_THAT(found, ElementsAre("|prop", "floating", testing::_, "|floor", ""));
  EXPECT_NEAR(std::stod(found[2]), 25, 0.1);
  run("jostleMeant -kind floating prop");
  node("prop")->name = "lamp";
  EXPECT_THAT(run("jostleAudit"), IsEmpty());
  EXPECT_THAT(run("jostleAudit -listMeant on"),
              ElementsAre("|lamp", "floating", found[2], "|floor", "meant"));
  EXPECT_THAT(run("jostleRepair -all on"), IsEmpty());
  undo();
  EXPECT_THAT(runAsOneStep("jostleRepair lamp"), ElementsAre("|lamp"));
  EXPECT_THAT(lowest("lamp"), restsOn(0));
  EXPECT_THAT(errorOf("jostleMeant -kind sunk lamp"), HasSubstr("must be floating"));
}

TEST_F(Dressing, OfTwinsTheCopyIsSelectedAndRemovedUnlessItIsReferenced) {
  run("jostleDrop prop; duplicate prop");
  EXPECT_THAT(run("jostleOverlaps -offenders on"), ElementsAre("|prop1|propShape"));
  node("prop1")->is_referenced = true;
  EXPECT_THAT(run("jostleRepair -all on"), IsEmpty());
  EXPECT_THAT(maya().warnings, Contains(HasSubstr("referenced")));
  node("prop1")->is_referenced = false;
  runAsOneStep("jostleRepair -all on");
  EXPECT_TRUE(exists("prop") && !exists("prop1"));
}

TEST_F(Dressing, EscapeAtAnyMomentChangesNothing) {
  const std::string before = snapshot();
  for (const char* line : {"jostleDrop prop", "jostleStrew -on floor -count 3 prop", "jostleRepair -all on",
                           "jostleToInstancer prop"}) {
    int asked = 0;
    maya().interrupts = [&] { return ++asked < 0; };
    run(line);
    undo();
    ASSERT_GT(asked, 0) << line;
    for (int left : {1, asked}) {
      maya().interrupts = [&] { return --left <= 0; };
      errorOf(line);
      EXPECT_EQ(snapshot(), before) << line;
      EXPECT_THAT(maya().undo_queue, IsEmpty());
    }
  }
  maya().interrupts = nullptr;
}

TEST_F(WithTools, TheBrushShowsItsDiscAndIsResizedByItsKey) {
  choose("pour");
  setOptions("-radius 2");
  hoverAt(5, 5);
  pause();
  EXPECT_GT(tools().drawn.lines, 20);
  hoverAt(45, 5);
  pause();
  EXPECT_EQ(tools().drawn.lines, 0);
  setOptions("-resizing on");
  dragFrom(0, 5, 10, 5);
  EXPECT_THAT(execute("jostleContext -query -radius pour"), ElementsAre("4"));
  EXPECT_THAT(maya().undo_queue, IsEmpty());
}

TEST_F(WithTools, AStrokeThatStrewsReplaysAndCtrlErasesIt) {
  choose("pour");
  setOptions("-brush strew -flow 2 -radius 3");
  dragFrom(-8, 8, 8, 8);
  const std::string strewn = snapshot();
  undo();
  run(tools().journal.back());
  EXPECT_EQ(snapshot(), strewn);
  ASSERT_THAT(node("brushed")->children, SizeIs(4));
  tools().control = true;
  setOptions("-radius 5");
  dragFrom(-8, 8, 8, 8);
  EXPECT_THAT(node("brushed")->children, IsEmpty());
  undo();
  EXPECT_EQ(snapshot(), strewn);
  EXPECT_THAT(errorOf("jostleContext -edit -brush smear pour"), HasSubstr("must be strew"));
}

TEST_F(WithTools, AFixedPropCanBeStampedButNotDragged) {
  addSet("jostleFixed", {"prop"});
  EXPECT_THAT(errorOf("jostleMove -offset 1 0 0"), HasSubstr("\"prop\" is in the Fixed set"));
  choose("place");
  setOptions("-stamp on");
  dragFrom(8, 8, 9, 9);
  EXPECT_THAT(lowest("prop1"), restsOn(0));
}

TEST_F(WithTools, UnloadingWithTheBrushInUseLeavesNothingBehind) {
  choose("pour");
  hoverAt(5, 5);
  pressAt(5, 5);
  EXPECT_TRUE(unloadPlugin());
  EXPECT_THAT(leftovers(), IsEmpty());
  EXPECT_THAT(maya().warnings, Not(Contains(HasSubstr("Jostle"))));
}

}  // namespace
}  // namespace standin
