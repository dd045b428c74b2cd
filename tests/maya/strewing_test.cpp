// Strewing, filling, instancers and the brush's modes.
#include "core/instancer.h"
#include "core/pourer.h"
#include "fake_view.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

class MayaStrewing : public ::testing::Test, public ToolRig {
 protected:
  MayaStrewing() {
    host.addFloor();
    host.add("|library", {0, 40, 0}).has_cube = false;
    host.nodes.at("|library").visible = false;
    host.add(kRock, {}).visible = false;
    options.scatter.count = 15;
  }

  static constexpr const char* kRock = "|library|rock";

  std::vector<Path> strew(const std::vector<Path>& sources = {kRock}, const Progress& progress = {}) {
    Pourer pourer(host, sources, options);
    pourer.strew(std::vector<Path>{"|floor"}, {}, progress);
    std::vector<Path> made = pourer.made();
    edit = std::move(pourer.edit());
    return made;
  }
  [[nodiscard]] Vec3 placeOf(const Path& path) const { return column(host.world(path), 3); }
  void stroke(double x, double z, double to_x, double to_z) {
    tool.press(over(x, z));
    tool.drag(over(to_x, to_z));
    tool.release();
  }
  void takeBrush(BrushMode mode, double radius) {
    options.brush = mode;
    options.scatter.radius = radius;
    choose(Tool::kPour);
  }
  /// A cube on the floor, or on as many others.
  void addOwn(const std::string& name, double x, double z, int level = 0) {
    if (!host.nodes.contains("|brushed")) host.add("|brushed", {}).has_cube = false;
    host.add("|brushed|" + name, {x, 0.5002 + 1.0002 * level, z});
  }

  Edit edit;
};

TEST_F(MayaStrewing, HiddenSourcesAreStrewnIntoAJobWhereTheirCopiesShowAndTouch) {
  host.values("|library")[kRotateX + 1] = 0.7;
  host.nodes.at(kRock).channels.rotate_pivot = {3, 4, 5};
  options.scatter.size_variation = 0.3;
  const auto before = host.state();
  const std::vector<Path> made = strew();
  ASSERT_THAT(made, SizeIs(15));
  for (const Path& path : made) {
    EXPECT_THAT(path, StartsWith("|strewn1|"));
    EXPECT_TRUE(host.isVisible(path));
    EXPECT_LT(host.seatGap(path), 2e-3);
    EXPECT_GT(host.seatGap(path), 0);
  }
  edit.undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaStrewing, AHiddenSourcePours) {
  Pourer pourer(host, std::vector<Path>{kRock}, options);
  ASSERT_EQ(pourer.pour({0, 2, 0}, 3), 3);
  for (const Path& path : pourer.made()) {
    EXPECT_TRUE(host.isVisible(path)) << path;
    EXPECT_THAT(host.gap(path), Touches());
  }
}

TEST_F(MayaStrewing, AJobThatIsTurnedAndScaledStillHoldsItsPropsOnTheGround) {
  host.add("|job", {3, 9, 1}, {2, -1, 0.5}).has_cube = false;
  host.values("|job")[kRotateX] = 0.4;
  options.job = "job";
  for (const Path& path : strew()) EXPECT_NEAR(placeOf(path).y, 0.5, 2e-3) << path;
  EXPECT_THAT(host.childrenOf("|job"), SizeIs(15));
}

TEST_F(MayaStrewing, WhatCannotBeAJobOrGroundIsNamed) {
  for (const auto& [job, words] :
       {std::pair("floor", "not a plain group"), std::pair("a\"; b", "cannot have that name")}) {
    options.job = job;
    EXPECT_THAT(refusalOf([&] { strew(); }), HasSubstr(words));
  }
  options.job = "library";
  host.nodes.at(kRock).visible = true;
  EXPECT_THAT(refusalOf([&] { strew({"|library"}); }), HasSubstr("cannot be a source"));
  options.job = "";
  EXPECT_THAT(refusalOf([&] { strew({"|floor"}); }), HasSubstr("no visible mesh in \"floor\""));
}

TEST_F(MayaStrewing, ACancelWhileTheInstancesAreMadeTakesThemBack) {
  host.add("|pebble", {0, 30, 0});
  const auto before = host.state();
  EXPECT_THROW(strew({kRock, "|pebble"}, [](double share) { return share < 0.7; }), Cancelled);
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaStrewing, AnInstancerHoldsTheSamePosesAndGivesThemBack) {
  host.nodes.at(kRock).channels = reference::Dice(3).channels();
  host.add("|pebble", {0, 30, 0});
  const auto places = [&](const std::vector<Path>& paths) {
    std::vector<Values> worlds;
    worlds.reserve(paths.size());
    for (const Path& path : paths) worlds.push_back(toValues(host.world(path)));
    std::sort(worlds.begin(), worlds.end(), [](const Values& a, const Values& b) { return a[9] < b[9]; });
    return worlds;
  };
  const std::vector<Values> wanted = places(strew({kRock, "|pebble"}));
  const auto expectObjectsAsWanted = [&] {
    Edit back;
    const std::vector<Values> got = places(toObjects(host, std::vector<Path>{"|strewn1"}, back));
    ASSERT_EQ(got.size(), wanted.size());
    for (std::size_t k = 0; k < got.size(); ++k)
      EXPECT_THAT(got[k], ::testing::Pointwise(::testing::DoubleNear(1e-8), wanted[k]));
    EXPECT_THAT(host.childrenOf("|strewn1"), SizeIs(15));
    back.undo();
  };
  Edit packed;
  const Path instancer = toInstancer(host, std::vector<Path>{"|strewn1"}, packed);
  EXPECT_THAT(host.instancersIn(instancer).at(0).sources, SizeIs(2));
  expectObjectsAsWanted();
  packed.undo();
  edit.undo();
  options.instancer = true;
  EXPECT_THAT(strew({kRock, "|pebble"}), SizeIs(1));
  expectObjectsAsWanted();
}

TEST_F(MayaStrewing, TheBrushKeepsSpacingFromEarlierStrokesAndNeverStrewsOnItsOwnProps) {
  host.sets[kSourceSet] = {kRock};
  options.flow = 6;
  options.strew.spacing = 3;
  takeBrush(BrushMode::kStrew, 5);
  for (int k = 0; k < 3; ++k) stroke(0, 0, 3, 0);
  const std::vector<Path> props = host.childrenOf("|brushed");
  EXPECT_GT(props.size(), 5);
  for (const Path& a : props) {
    EXPECT_NEAR(placeOf(a).y, 0.5, 2e-3);
    for (const Path& b : props) EXPECT_TRUE(a == b || length(placeOf(a) - placeOf(b)) > 2.999) << a << b;
  }
}

TEST_F(MayaStrewing, ErasingTakesOnlyTheJobsFreePropsAndWhatRestedOnThemFalls) {
  addOwn("crate", 0, 0);
  addOwn("midway", 10, 0);
  addOwn("fixed", 0, 1.5);
  addOwn("far", 0, 20);
  host.add("|cup", {0, 1.5004, 0});
  host.add("|theirs", {1.5, 0.5002, 0});
  host.sets[kFixedSet] = {"|brushed|fixed"};
  const auto before = host.state();
  takeBrush(BrushMode::kStrew, 3);
  view.keys.control = true;
  tool.press(over(-1, 0));
  ASSERT_FALSE(host.nodes.contains("|brushed|crate"));
  tool.escape();
  tool.release();
  EXPECT_EQ(host.state(), before);

  stroke(-1, 0, 20, 0);
  EXPECT_THAT(host.childrenOf("|brushed"), ElementsAre("|brushed|far", "|brushed|fixed"));
  EXPECT_NEAR(placeOf("|cup").y, 0.5, 2e-3);
  EXPECT_EQ(host.values("|theirs"), before.at("|theirs"));
  ASSERT_THAT(view.steps, SizeIs(1));
  const auto after = host.state();
  const std::string line = undo()[0].journal();
  EXPECT_EQ(host.state(), before);
  replayLine(host, line);
  EXPECT_EQ(host.state(), after);
}

TEST_F(MayaStrewing, AStrokeThinsByItsStrengthHoweverOftenItPasses) {
  for (int x = -9; x < 10; x += 2) {
    for (int z = -9; z < 10; z += 2) addOwn(std::to_string(host.nodes.size()), x, z);
  }
  options.dab.strength = 0.3;
  takeBrush(BrushMode::kErase, 30);
  tool.press(over(0, 0));
  for (int k = 0; k < 9; ++k) tool.drag(over(k % 2, 1));
  tool.release();
  EXPECT_NEAR(static_cast<double>(host.childrenOf("|brushed").size()), 70, 14);
}

TEST_F(MayaStrewing, PushingClearsTheDiscInOneStep) {
  addOwn("a", 1, 0);
  addOwn("b", -1, 1);
  const auto before = host.state();
  takeBrush(BrushMode::kPush, 4);
  stroke(0, 0, 0, 1);
  for (const Path& path : host.childrenOf("|brushed")) {
    EXPECT_GT(length(placeOf(path) - Vec3{0, 0, 1}), 3.9);
    EXPECT_LT(host.seatGap(path), 2e-3);
  }
  ASSERT_THAT(view.steps, SizeIs(1));
  undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaStrewing, APropThatCannotBePushedIsNamedWhenTheStrokeEnds) {
  addOwn("a", 1, 0);
  takeBrush(BrushMode::kPush, 500);  // whose rim is off the floor
  stroke(0, 0, 0, 1);
  EXPECT_THAT(host.warnings, ElementsAre("there was no room to push aside \"a\""));
  EXPECT_THAT(view.steps, IsEmpty());
}

TEST_F(MayaStrewing, TheDiscFollowsTheMouseAndTheMiddleButtonResizesIt) {
  select({kRock});
  takeBrush(BrushMode::kStrew, 0);
  tool.hover(over(4, 5));
  const Disc disc = tool.feedback().disc.value_or(Disc{});
  EXPECT_LT(length(disc.centre - Vec3{4, 0, 5}), 1e-9);
  EXPECT_NEAR(disc.radius, 3 * std::sqrt(3.0), 1e-9);
  const int questions = view.questions;
  tool.hover(over(500, 5));
  EXPECT_FALSE(tool.feedback().disc);
  EXPECT_EQ(view.questions, questions);
  tool.press(over(0, 0, true));
  tool.drag(over(-10, 0, true));
  tool.release();
  EXPECT_NEAR(options.scatter.radius, disc.radius / 2, 1e-9);
  EXPECT_THAT(view.steps, IsEmpty());
}

TEST_F(MayaStrewing, ErasingWithNoJobSaysSo) {
  takeBrush(BrushMode::kErase, 3);
  EXPECT_EQ(refusalOf([&] { tool.press(over(0, 0)); }), "the brush's job \"brushed\" has no props");
}

}  // namespace
}  // namespace jostle::maya
