// The Move, Rotate and Scale tools, with each of the tools' unknowns either way.
#include <gtest/gtest-spi.h>

#include <numbers>
#include <span>

#include "tool_fixture.h"

namespace standin {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

class Handles : public EitherWay<WithTools> {};

/// Where Maya will not give a handle's value, only the Rotate tool has another way. A test of its own covers
/// that.
testing::internal::ParamGenerator<std::string> workingHandles() {
  Words names;
  for (const std::string& name : toolUnknowns()) {
    if (name != "handle_value_needs_plug") names.push_back(name);
  }
  return testing::ValuesIn(names);
}

INSTANTIATE_TEST_SUITE_P(Each, Handles, workingHandles(), nameOfFlip);

TEST_P(Handles, EachToolStopsAtContactAndUndoesAndRedoesInOneStep) {
  choose("move");
  dragHandleBy({1, 0, 0});  // from which the plug-in learns whether Maya adds a step of its own
  pause();
  const std::vector<std::pair<std::string, MVector>> drags{
      {"move", {0, -9, 0}}, {"rotate", {0, 0, 0.5}}, {"scale", {2, 2, 2}}};
  for (const auto& [mode, change] : drags) {
    choose(mode);
    const std::string before = snapshot();
    const std::size_t steps = maya().undo_queue.size();
    dragHandleBy(change);
    pause();
    const std::string after = snapshot();
    EXPECT_THAT(lowest("prop"), restsOn(0)) << mode;
    EXPECT_EQ(maya().undo_queue.size(), steps + 1) << mode;
    undo();
    EXPECT_EQ(snapshot(), before) << mode;
    redo();
    EXPECT_EQ(snapshot(), after) << mode;
  }
  EXPECT_THAT(get3("prop.rotate"), isAbout({0, 0, 0.5}));
  EXPECT_THAT(get3("prop.scale"), isAbout({2, 2, 2}));
}

TEST_P(Handles, ASecondEscapeLeavesTheHandleUnderTheMouse) {
  choose("move");
  const std::string before = snapshot();
  pressHandle();
  dragHandle({1, 0, 0});
  dragHandle({2, 0, 0});
  for (int k = 0; k < 3; ++k) {
    pressEscape();
    pause();
  }
  dragHandle({3, 0, 0});
  letGo();
  pause();
  EXPECT_EQ(snapshot(), before);
  EXPECT_THAT(maya().undo_queue, IsEmpty());
  EXPECT_THAT(shownHandle()->place(), isAbout({0, 3, 0}));
  pressEscape();
  EXPECT_EQ(tools().aborts, 1);
}

TEST_P(Handles, APressStraightAfterAReleaseIsNotSwallowed) {
  const std::vector<std::pair<std::string, MVector>> drags{
      {"move", {1, 0, 0}}, {"rotate", {0, 0.25, 0}}, {"scale", {1, 1, 2}}};
  for (const auto& [mode, change] : drags) {
    choose(mode);
    for (int k = 0; k < 3; ++k) dragHandleBy(change);
    pause();
    EXPECT_THAT(shownHandle()->place(), isAbout({3, 3, 0})) << mode;
  }
  EXPECT_THAT(get3("prop.translate"), isAbout({3, 3, 0}));
  EXPECT_THAT(get3("prop.rotate"), isAbout({0, 0.75, 0}));
  EXPECT_THAT(get3("prop.scale"), isAbout({1, 1, 8}));
  EXPECT_EQ(tools().handles_made, maya().unknowns.handle_keeps_value ? 6 : 3);
}

TEST_P(Handles, EachStandsAtItsOwnPivotAlongTheChosenAxes) {
  set3("prop.rotatePivot", {0, 1, 0});
  set3("prop.scalePivot", {0, 2, 0});
  set("prop.rotateY", 0.4);
  for (const std::string mode : {"move", "rotate", "scale"}) {
    choose(mode);
    for (const bool own : {false, true}) {
      setOptions(own ? "-objectAxes true" : "-objectAxes false");
      EXPECT_THAT(shownHandle()->place(), isAbout({0, mode == "scale" ? 5.0 : 4.0, 0})) << mode;
      EXPECT_THAT(shownHandle()->axes(), isAbout({0, own || mode == "scale" ? 0.4 : 0, 0})) << mode;
    }
  }
  choose("move");
  dragHandleBy({1, 0, 0});
  EXPECT_THAT(get3("prop.translate"), isAbout({std::cos(0.4), 3, -std::sin(0.4)}));
}

TEST_P(Handles, TheMiddleButtonWorksTheArrowThatWasUsedLast) {
  choose("move");
  dragHandleBy({1, 0, 0});
  pause();
  if (maya().unknowns.middle_button_reaches_context) {
    dragFrom(10, 10, 12, 15, MEvent::kMiddleMouse);
  } else {
    pressHandle(MEvent::kMiddleMouse);
    dragHandle({2, 0, 0});
    letGo();
  }
  pause();
  EXPECT_THAT(get3("prop.translate"), isAbout({3, 3, 0}));
  EXPECT_THAT(shownHandle()->place(), isAbout({3, 3, 0}));
}

TEST_P(Handles, ANewSceneAToolChangeOrAnUndoInMidDragTakesTheDragBack) {
  run("jostleMove -offset 1 0 0");
  choose("move");
  const auto begin = [] {
    pause();
    pressHandle();
    dragHandle({0, 0, 1});
    dragHandle({0, 0, 2});
  };
  begin();
  choose("rotate");
  EXPECT_THAT(get3("prop.translate"), isNear({1, 3, 0}));
  choose("move");
  begin();
  undo();
  letGo();
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3, 0}));
  begin();
  newScene();
  letGo();
  addCube("other", {5, 0, 0});
  execute("select other");
  pause();
  dragHandleBy({1, 0, 0});
  EXPECT_THAT(get3("other.translate"), isAbout({6, 0, 0}));
}

TEST_P(Handles, APrimThatIsSelectedGetsAHandle) {
  choose("move");
  maya().selection.clear();
  fire(maya().unknowns.prims_change_active_list ? "activeList" : "UFESelectionChanged");
  pause();
  EXPECT_EQ(shownHandle(), nullptr);
  const auto hex = [](const std::vector<double>& numbers) {
    std::string text;
    for (const std::byte byte : std::as_bytes(std::span(numbers))) {
      for (const std::byte half : {byte >> 4, byte & std::byte{15}})
        text += "0123456789abcdef"[static_cast<int>(half)];
    }
    return text;
  };
  createNode("transform", "stageShape", createNode("transform", "stage"));
  maya().other_plugins.insert("mayaUsdPlugin");
  maya().mel["ls"] = [](Line& line) {
    line.words.clear();
    return Words{"|stage|stageShape,/Box"};
  };
  maya().python = [&](const std::string& source) -> std::string {
    if (source.find("\"movable\"") != std::string::npos) return "|stage|stageShape,/Box";
    return "0\t" + hex({1, 0, 0, 0, 1, 0, 0, 0, 1, 7, 8, 9, 7, 8, 9});
  };
  fire(maya().unknowns.prims_change_active_list ? "activeList" : "UFESelectionChanged");
  pause();
  ASSERT_NE(shownHandle(), nullptr);
  EXPECT_THAT(shownHandle()->place(), isAbout({7, 8, 9}));
}

class UnreadableHandles : public WithTools {
  [[nodiscard]] Unknowns unknowns() const override { return flipped("handle_value_needs_plug"); }
};

TEST_F(UnreadableHandles, AreReportedOnceADragButRotateHasAnotherWay) {
  for (const char* mode : {"move", "scale"}) {
    choose(mode);
    const std::string before = snapshot();
    dragHandleBy({2, 2, 2});
    pause();
    EXPECT_THAT(takeErrors(), ElementsAre(HasSubstr("would not give the handle's value"))) << mode;
    EXPECT_EQ(snapshot(), before);
  }
  choose("rotate");
  dragHandleBy({0, 0.5, 0});
  EXPECT_THAT(get3("prop.rotate"), isAbout({0, 0.5, 0}));
}

TEST_F(WithTools, AnIdleToolRunsNoMel) {
  choose("move");
  const std::size_t lines = maya().mel_lines.size();
  pause(120);
  EXPECT_EQ(maya().mel_lines.size(), lines);
}

TEST_F(WithTools, TheHandleFollowsWhateverMovesItsObjectOrItsPivot) {
  Node* group = createNode("transform", "group");
  addCube("child", {0, 5, 0}, group);
  execute("select child");
  choose("move");
  set("group.translateX", 2);
  pause(20);
  EXPECT_THAT(shownHandle()->place(), isAbout({2, 5, 0}));
  set3("child.rotatePivot", {0, 0, 1});
  pause(20);
  EXPECT_THAT(shownHandle()->place(), isAbout({2, 5, 1}));
  key("group.translateX", 1, 2);
  key("group.translateX", 11, 12);
  pause();
  maya().playing = true;
  goToFrame(6);
  pause();
  maya().playing = false;
  pause(20);
  EXPECT_THAT(shownHandle()->place(), isAbout({7, 5, 1}));
  run("delete group");
  pause(20);
  EXPECT_EQ(shownHandle(), nullptr);
}

/// This is a known fault. A deleted node cannot be written, and Maya forbids edits in the callback before
/// that.
TEST_F(WithTools, AnObjectThatIsDeletedInMidDragShouldComeBackWhereItWas) {
  choose("move");
  pressHandle();
  dragHandle({2, 0, 0});
  run("delete prop");
  letGo();
  pause();
  while (undo()) pause();
  EXPECT_NONFATAL_FAILURE(EXPECT_EQ(get("prop.translateX"), 0), "Which is: 2");
}

TEST_F(WithTools, ComponentsAreHandedToMayasOwnTool) {
  Words sources;
  maya().python = [&](const std::string& source) { return sources.emplace_back(source); };
  choose("scale");
  execute("select prop.vtx[0]");
  pause();
  EXPECT_EQ(shownHandle(), nullptr);
  EXPECT_THAT(sources, ElementsAre(HasSubstr("hand_over(\"scale\")")));
}

TEST_F(WithTools, ShiftDragDuplicatesInOneStepWhoseLineReplays) {
  choose("move");
  const std::string before = snapshot();
  tools().shift = true;
  dragHandleBy({3, -9, 0});
  pause();
  EXPECT_THAT(lowest("prop1"), restsOn(0));
  EXPECT_NE(node("prop1")->children, node("prop")->children);
  EXPECT_THAT(shownHandle()->place(), isAbout(get3("prop1.translate")));
  const std::string after = snapshot();
  undo();
  EXPECT_EQ(snapshot(), before);
  run(tools().journal.at(0));
  EXPECT_EQ(snapshot(), after);
}

TEST_F(WithTools, MayasOwnSnappingReachesEachToolInTheScenesUnits) {
  maya().length_unit = MDistance::kMillimeters;
  tools().step_snap = true;
  choose("rotate");
  dragHandleBy({0, 40 * kDegree, 0});
  EXPECT_THAT(get3("prop.rotate"), isAbout({0, 45 * kDegree, 0}));
  choose("scale");
  dragHandleBy({1.4, 1, 1});
  EXPECT_THAT(get3("prop.scale"), isAbout({1.5, 1, 1}));
  choose("move");
  dragHandleBy({0.27, 0, 0});
  EXPECT_NEAR(get("prop.translateX"), 0.3, 1e-9);
  tools().snaps_to_grid = true;
  dragHandleBy({0.27, 0, 0});
  EXPECT_NEAR(get("prop.translateX"), 0.6, 1e-9);
}

TEST_F(WithTools, TypedValuesCollide) {
  choose("move");
  EXPECT_TRUE(typeValues({2, -50}, false));
  EXPECT_THAT(lowest("prop"), restsOn(0));
  choose("rotate");
  typeValues({std::nullopt, 30}, true);
  EXPECT_THAT(get3("prop.rotate"), isAbout({0, 30 * kDegree, 0}));
  choose("scale");
  typeValues({0}, true);
  EXPECT_THAT(takeErrors(), ElementsAre(HasSubstr("flatten or mirror")));
  EXPECT_EQ(maya().undo_queue.size(), 2);
}

TEST_F(WithTools, ABlockedDragIsDrawnUntilItsRelease) {
  addCube("wall", {3, 3, 0});
  choose("move");
  EXPECT_TRUE(tools().current->highlights);
  pressHandle();
  dragHandle({9, 0, 0});
  EXPECT_THAT(tools().drawn.messages, ElementsAre(HasSubstr("of 9 cm: blocked by \"wall\"")));
  EXPECT_EQ(tools().drawn.triangles, 12);
  EXPECT_GT(tools().drawn.lines, 1);
  letGo();
  pause();
  EXPECT_THAT(tools().drawn.messages, IsEmpty());
}

TEST_F(WithTools, ALimitStopsATurnAndACommandAlike) {
  set("prop.maxRotYLimitEnable", 1);
  choose("rotate");
  dragHandleBy({0, 1.4, 0});
  EXPECT_NEAR(get("prop.rotateY"), 1, 1e-9);
  pause();
  undo();
  EXPECT_THAT(run("jostleRotate -angle 170"), ElementsAre("blocked"));
  EXPECT_NEAR(get("prop.rotateY"), 1, 1e-9);
}

}  // namespace
}  // namespace standin
