// The Place tool, the brush, the tools' options, and the log that Check Installation reads.
#include "tool_fixture.h"

namespace standin {
namespace {

using testing::Not;
using testing::StartsWith;

class Pointing : public EitherWay<WithTools> {};
INSTANTIATE_TEST_SUITE_P(Each, Pointing, toolUnknowns(), nameOfFlip);

TEST_P(Pointing, ThePlaceToolPicksUpSeatsAndUndoesInEitherViewport) {
  addCube("table", {5, 0.5, 5});
  execute("select -clear");
  choose("place");
  const std::string before = snapshot();
  for (const bool legacy : {false, true}) {
    tools().legacy_viewport = legacy;
    dragFrom(0, 0, 5, 5);
    pause();
    EXPECT_THAT(lowest("prop"), restsOn(1));
    EXPECT_THAT(maya().selection, ElementsAre(item("prop")));
    undo();
    EXPECT_EQ(snapshot(), before);
    EXPECT_THAT(maya().selection, IsEmpty());
    EXPECT_EQ(tools().selecting_events, 0);
  }
}

TEST_P(Pointing, ThePlaceToolDrawsWhyItFellShort) {
  choose("place");
  pressAt(0, 0);
  dragTo(30, 30);
  EXPECT_THAT(tools().drawn.messages, Contains(HasSubstr("no surface")));
  pressEscape();
  letGo();
  EXPECT_THAT(maya().undo_queue, IsEmpty());
}

TEST_P(Pointing, AStrokeOfTheBrushIsOneStepAndEscapeTakesItBack) {
  choose("pour");
  setOptions("-flow 2");
  const std::string before = snapshot();
  pressAt(-8, 8);
  EXPECT_TRUE(exists("prop2"));
  pressEscape();
  dragTo(8, 8);
  letGo();
  EXPECT_EQ(snapshot(), before);
  dragFrom(-8, 8, 8, 8);
  EXPECT_THAT(lowest("prop4"), testing::Ge(0));
  EXPECT_EQ(maya().undo_queue.size(), 1);
  undo();
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WithTools, APressThatMeetsNoPropIsLeftToMayasSelecting) {
  for (const char* mode : {"place", "move"}) {
    choose(mode);
    for (const bool legacy : {false, true}) {
      tools().legacy_viewport = legacy;
      dragFrom(30, 30, 0, 0);
      EXPECT_EQ(std::exchange(tools().selecting_events, 0), 3) << mode;
    }
  }
}

TEST_F(WithTools, EnterTogglesAlignAndEscapeEndsStamping) {
  choose("place");
  setOptions("-stamp true");
  dragFrom(4, 4, 4, 4);
  EXPECT_THAT(lowest("prop1"), restsOn(0));
  const int dirtied = tools().current->times_dirtied;
  pressEnter();
  pressEscape();
  EXPECT_THAT(execute("jostleContext -query -align place"), ElementsAre("1"));
  EXPECT_THAT(execute("jostleContext -query -stamp place"), ElementsAre("0"));
  EXPECT_EQ(tools().current->times_dirtied, dirtied + 2);
}

TEST_F(WithTools, OptionsAreInTheScenesUnitsAndOutlastThePlugin) {
  maya().length_unit = MDistance::kMeters;
  choose("rotate");
  EXPECT_EQ(tools().current->title, "Jostle Rotate");
  EXPECT_EQ(tools().current->image, "jostleRotate.svg");
  setOptions("-sink 0.25 -snapAngle 90 -friction 0.5 -flow 7 -pushSet \"a \\\"b\\\"\" -eachPivot true");
  EXPECT_THAT(errorOf("jostleContext -edit -flow 9 -friction 99 rotate"), HasSubstr("friction"));
  EXPECT_THAT(errorOf("jostleContext -edit -mode shear rotate"), HasSubstr("mode must be"));
  ASSERT_TRUE(unloadPlugin());
  ASSERT_TRUE(loadPlugin(pluginFile()));
  choose("scale");
  const std::map<std::string, std::string> expected{
      {"sink", "0.25"},       {"snapAngle", "90"}, {"friction", "0.5"}, {"flow", "7"},
      {"pushSet", "a \"b\""}, {"eachPivot", "1"},  {"mode", "scale"}};
  for (const auto& [flag, value] : expected)
    EXPECT_THAT(execute("jostleContext -query -" + flag + " scale"), ElementsAre(value)) << flag;
}

TEST_F(WithTools, TheTypingCommandWorksTheCurrentToolInTheScenesUnits) {
  EXPECT_THAT(errorOf("jostleType -x 1"), HasSubstr("choose Jostle's Move"));
  maya().length_unit = MDistance::kMillimeters;
  choose("rotate");
  setOptions("-objectAxes true -snapOffset 70");
  run("jostleType -valueY 90 -absolute true");
  choose("move");
  EXPECT_THAT(run("jostleType -x 20 -y -500"), ElementsAre("|prop"));
  pause();
  EXPECT_THAT(lowest("prop"), restsOn(0));
  EXPECT_NEAR(get("prop.translateZ"), -2, 1e-9);
  EXPECT_THAT(shownHandle()->place(), isAbout(get3("prop.translate")));
  undo();
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3, 0}));
}

TEST_F(WithTools, RefreshStandsTheHandleAgainAndStoresNothing) {
  choose("move");
  maya().option_vars.clear();
  node("prop")->values[plug("prop.translateX")] = {4};  // unheard, as an edit inside a USD stage is
  execute("jostleContext -edit -refresh move");
  pause();
  EXPECT_THAT(shownHandle()->place(), isAbout({4, 3, 0}));
  EXPECT_THAT(maya().option_vars, IsEmpty());
}

TEST_F(WithTools, QuittingInMidDragLeavesNoCallbackOnTheTool) {
  const std::size_t listeners = maya().listeners.size();
  choose("place");
  pressAt(0, 0);
  dragTo(5, 5);
  fire("mayaExiting");
  EXPECT_EQ(maya().listeners.size(), listeners);
  EXPECT_THAT(get3("prop.translate"), isNear({0, 3, 0}));
}

TEST_P(Pointing, TheTraceTellsWhichWayEachUnknownIs) {
  const Unknowns& unknown = maya().unknowns;
  execute("jostleTrace -record true");
  choose("rotate");
  pressHandle();
  dragHandle({0, 0.5, 0});
  pause();
  letGo();
  pause();
  execute("jostleTrace -record false");
  pressEscape();
  const Words lines = execute("jostleTrace");
  const auto has = [&](const std::string& word) {
    return testing::Matches(Contains(StartsWith(word)))(lines);
  };
  EXPECT_THAT(lines, testing::IsSupersetOf({"stand 0 3 0", "handle-press 0 0 0", "handle-release 0 0.5 0"}));
  EXPECT_EQ(has("late-value"), unknown.handle_value_lags);
  EXPECT_EQ(has("value-fallback"), unknown.handle_value_needs_plug);
  EXPECT_EQ(has("extra-undo"), unknown.handle_adds_undo);
  EXPECT_EQ(has("put-back-failed"), unknown.handle_keeps_value);
  EXPECT_EQ(has("left-press"), unknown.context_hears_handle_drag);
  EXPECT_EQ(has("tick-held"), unknown.timer_runs_in_drag);
  EXPECT_EQ(has("draw-feedback"), unknown.feedback_drawn_in_drag);
  EXPECT_THAT(lines, Not(Contains("escape")));
  EXPECT_THAT(execute("jostleTrace"), IsEmpty());
}

}  // namespace
}  // namespace standin
