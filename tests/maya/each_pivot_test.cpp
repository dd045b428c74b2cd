#include "tool_scene.h"

namespace jostle::maya {
namespace {

TEST_F(MayaTool, EachObjectTurnsAboutItsOwnPivotWithItsOwnLoadAndMeetsTheOthers) {
  host.add("|plank", {0, 0.5, 9}, {6, 1, 1});
  host.add("|cup", {2, 1.5, 9});
  host.add("|other", {20, 0.5, 9}, {6, 1, 1});
  options.each_pivot = options.grab.carry = true;
  select({"|plank", "|other"});
  choose(Tool::kRotate);
  dragHandleBy({0, kPi / 2, 0});
  EXPECT_LT(length(channel(kTranslateX, "|plank") - Vec3{0, 0.5, 9}), 1e-2);
  EXPECT_LT(length(channel(kTranslateX, "|cup") - Vec3{0, 1.5, 7}), 1e-2);
  EXPECT_NEAR(channel(kRotateX, "|other").y, kPi / 2, 1e-9);

  host.add("|near", {2, 3, 0});
  options.grab.give_way = false;
  select({"|prop", "|near"});
  choose(Tool::kScale);
  dragHandleBy({5, 1, 1});
  EXPECT_THAT(host.gap("|prop"), Touches());
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{0, 3, 0}));
}

TEST_F(MayaTool, WithObjectAxesEachTurnsAboutItsOwnAndATightBudgetShowsThemAllAtOnce) {
  host.add("|other", {9, 3, 0}).channels.values[kRotateX + 1] = 1;
  options.each_pivot = options.object_axes = true;
  options.budget_ms = 1e-9;
  select({"|other", "|prop"});
  choose(Tool::kRotate);
  pressHandle();
  dragHandle({0.5, 0, 0});
  EXPECT_EQ(channel(kRotateX), Vec3{});
  dragHandle({0.7, 0, 0});
  EXPECT_THAT(channel(kRotateX, "|other"), IsNear(Vec3{0.5, 1, 0}));
  releaseHandle();
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0.7, 0, 0}));
  EXPECT_THAT(channel(kRotateX, "|other"), IsNear(Vec3{0.7, 1, 0}));
}

TEST_F(MayaTool, ARowOfPlanksTurnsAsIfAllAtOnce) {
  std::vector<Path> planks;
  for (int k = 0; k < 3; ++k)
    host.add(planks.emplace_back("|plank" + std::to_string(k)), {9, 3, 1.0 * k}, {4, 0.5, 0.5});
  options.each_pivot = true;
  select(planks);
  choose(Tool::kRotate);
  pressHandle();
  dragHandle({0, 1.4, 0});
  for (const Path& plank : planks) EXPECT_GT(host.gap(plank), 0);
  dragHandle({0, 0.7, 0});
  releaseHandle();
  for (int k = 0; k < 3; ++k) {
    EXPECT_THAT(channel(kTranslateX, planks[k]), IsNear(Vec3{9, 3, 1.0 * k}));
    EXPECT_THAT(channel(kRotateX, planks[k]), IsNear(Vec3{0, 0.7, 0}));
  }
}

}  // namespace
}  // namespace jostle::maya
