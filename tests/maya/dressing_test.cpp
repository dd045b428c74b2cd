#include "core/actions.h"
#include "core/pourer.h"
#include "core/reasons.h"
#include "core/text.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class MayaDressing : public ::testing::Test {
 protected:
  MayaDressing() {
    host.addFloor();
    host.add("|a", {0, 3, 0});
  }

  std::vector<Path> act(Action action, const std::vector<Path>& selection, const Progress& progress = {}) {
    Workspace workspace(host, selection, options);
    std::vector<Path> helped = perform(action, host, workspace, options, progress);
    edit = workspace.commit(host);
    return helped;
  }

  FakeHost host;
  Options options;
  Edit edit;
};

TEST_F(MayaDressing, DropLandsTheShapeAndNamesWhatStays) {
  host.nodes.at("|a").channels.rotate_pivot = {0, 1000, 0};
  host.add("|adrift", {500, 3, 0});
  host.add("|empty", {9, 3, 0}).has_cube = false;
  EXPECT_THAT(act(Action::kDrop, {"|empty", "|adrift", "|a"}), ElementsAre("|a"));
  EXPECT_THAT(host.gap("|a"), Touches());
  EXPECT_THAT(host.warnings,
              ::testing::UnorderedElementsAre(std::string("\"adrift\" ") + describe(Reason::kNothingBeneath),
                                              std::string("\"empty\" ") + describe(Reason::kNoTriangles)));
}

TEST_F(MayaDressing, WhatCannotFallHoldsUpWhatIsAboveIt) {
  host.nodes.at("|a").rules.locked[1] = true;
  host.add("|b", {0, 6, 0});
  for (const Action action : {Action::kDrop, Action::kSettle}) {
    EXPECT_THAT(act(action, {"|a", "|b"}), ElementsAre("|b"));
    EXPECT_NEAR(host.values("|b")[1], 4, 2e-3);
    EXPECT_THAT(host.gap("|b"), Touches());
    EXPECT_THAT(host.warnings.back(), HasSubstr("translateY of \"a\" is locked"));
    edit.undo();
  }
}

TEST_F(MayaDressing, WhatCannotTurnSettlesAsItStands) {
  host.values("|a")[kRotateX] = 0.3;
  host.nodes.at("|a").rules.locked[kRotateX] = true;
  host.add("|b", {5, 3, 0}).channels.values[kRotateX] = 0.3;
  EXPECT_THAT(act(Action::kSettle, {"|b", "|a"}), ElementsAre("|a", "|b"));
  EXPECT_EQ(host.values("|a")[kRotateX], 0.3);
  EXPECT_NEAR(host.values("|b")[kRotateX], 0, 2e-3);
  EXPECT_THAT(host.gap("|a"), Touches());
}

TEST_F(MayaDressing, ARotateLimitKeepsUprightOnlyWhatWouldPassIt) {
  host.add("|b", {5, 3, 0});
  for (const auto& [path, least] : {std::pair("|a", 0.2), std::pair("|b", -1.0)}) {
    host.values(path)[kRotateX] = 0.3;
    host.nodes.at(path).rules.least[kRotateX] = least;
  }
  EXPECT_THAT(act(Action::kSettle, {"|b", "|a"}), ElementsAre("|a", "|b"));
  EXPECT_EQ(host.values("|a")[kRotateX], 0.3);
  EXPECT_NEAR(host.values("|b")[kRotateX], 0, 2e-3);
  EXPECT_THAT(host.gap("|a"), Touches());
  EXPECT_TRUE(host.warnings.empty());
}

TEST_F(MayaDressing, OverlapsAreFoundAndSeparated) {
  host.add("|b", {0.6, 3.1, 0.1});
  EXPECT_THAT(overlapping(host, options), ElementsAre("|a|shape", "|b|shape"));
  host.nodes.at("|a").asset = host.nodes.at("|b").asset = "one";
  EXPECT_TRUE(overlapping(host, options).empty());
  host.nodes.at("|b").asset = "other";
  act(Action::kSeparate, {"|b"});
  EXPECT_THAT(host.gap("|b"), Touches());
  EXPECT_TRUE(overlapping(host, options).empty());
}

TEST_F(MayaDressing, CancelledWorkChangesNothing) {
  const auto before = host.state();
  for (const Action action : {Action::kDrop, Action::kSettle, Action::kSeparate}) {
    EXPECT_THROW(act(action, {"|a"}, [](double) { return false; }), Cancelled);
    EXPECT_EQ(host.state(), before);
  }
}

TEST_F(MayaDressing, TheJournalLineReplaysToTheBit) {
  host.values("|a")[kRotateX] = 0.3;
  act(Action::kSettle, {"|a"});
  const auto after = host.state();
  EXPECT_THAT(edit.journal(), ::testing::StartsWith("jostleEdit -place \"|a\" \""));
  edit.undo();
  replayLine(host, edit.journal());
  EXPECT_EQ(host.state(), after);
}

TEST_F(MayaDressing, ALineThatFailsHalfWayChangesNothing) {
  host.add("|b", {5, 3, 0}).rules.locked[0] = true;
  const auto before = host.state();
  const std::string line =
      R"(jostleEdit -place "|a" "7 7 7 0 0 0 1 1 1 0 0 0" -place "|b" "7 7 7 0 0 0 1 1 1 0 0 0")";
  EXPECT_EQ(refusalOf([&] { replayLine(host, line); }), "translateX of \"b\" is locked or connected");
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaDressing, PouredInstancesRestClearWhateverTheirSourcesChannels) {
  reference::Dice dice(1);
  host.add("|group", {40, 30, 0}, {0.5, 0.6, 0.4}).has_cube = false;
  host.add("|group|b", {}).channels = dice.channels();
  options.scatter.size_variation = 0.3;
  const auto before = host.state();
  Pourer pourer(host, std::vector<Path>{"|a", "|group|b"}, options);
  ASSERT_EQ(pourer.pour({-20, 2, 0}, 12), 12);
  const auto after = host.state();
  ASSERT_EQ(after.size(), before.size() + 12);
  for (const Path& path : pourer.edit().paths()) EXPECT_THAT(host.gap(path), Touches()) << path;
  pourer.edit().undo();
  EXPECT_EQ(host.state(), before);
  pourer.edit().redo();
  EXPECT_EQ(host.state(), after);
  pourer.edit().undo();
  const Edit again = replayLine(host, pourer.edit().journal());
  ASSERT_EQ(again.paths().size(), 12);
  for (const Path& path : again.paths()) EXPECT_THAT(host.gap(path), Touches()) << path;
}

TEST_F(MayaDressing, TheBrushPoursUnderTheCursorOnceForEachPlace) {
  host.add("|table", {20, 2, 0}, {10, 4, 10});
  const auto before = host.state();
  Pourer pourer(host, std::vector<Path>{"|a"}, options);
  EXPECT_EQ(pourer.dab({{20, 34, 30}, {0, 1e4, 0}}), 0);
  EXPECT_EQ(pourer.dab({{20, 34, 30}, {0, -28, -28}}), 0);  // the table is beyond the far plane
  EXPECT_EQ(pourer.dab({{20, 34, 30}, {0, -1e4, -1e4}}), 3);
  for (const Path& path : pourer.edit().paths())
    EXPECT_LT(length(three(host.values(path), 0) - Vec3{20, 4.5, 0}), 4);
  EXPECT_EQ(pourer.dab({{20, 34, 30}, {0, -1e4, -1e4}}), 0);
  EXPECT_EQ(pourer.dab({{-20, 34, 30}, {0, -1e4, -1e4}}), 3);
  pourer.edit().undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaDressing, AHeapThatRanOutOfStepsSaysSo) {
  warnOfRestless(host, {{4, Reason::kNothingBeneath}});
  warnOfRestless(host, {{1, Reason::kOutOfSteps}, {2, Reason::kOutOfSteps}});
  EXPECT_THAT(host.warnings, ElementsAre(HasSubstr("ran out of steps with 2 of its props")));
}

TEST_F(MayaDressing, WhatCannotBePouredIsNamed) {
  host.add("|empty", {}).has_cube = false;
  host.nodes.at("|a").rules.locked[kRotateX] = true;
  EXPECT_EQ(refusalOf([&] { return Pourer(host, std::vector<Path>{"|empty"}, options).nextSeed(); }),
            "\"empty\" has no visible mesh");
  EXPECT_THAT(refusalOf([&] { return Pourer(host, std::vector<Path>{"|a"}, options).nextSeed(); }),
              HasSubstr("\"a\" has locked"));
}

}  // namespace
}  // namespace jostle::maya
