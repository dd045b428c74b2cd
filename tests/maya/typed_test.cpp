#include "tool_scene.h"

namespace jostle::maya {
namespace {

TEST_F(MayaTool, TypedValuesCollideAndAreOneStepEach) {
  tool.type({.values = {2, std::nullopt, 1}});
  tool.type({.values = {std::nullopt, -50, 7}, .absolute = true});
  EXPECT_THAT(host.gap("|prop"), Touches());
  EXPECT_NEAR(channel(kTranslateX).z, 7, 1e-9);
  tool.type({.values = {std::nullopt, 9}, .absolute = true});
  EXPECT_THAT(channel(kTranslateX), IsNear(Vec3{2, 9, 7}));

  choose(Tool::kRotate);
  tool.type({.values = {std::nullopt, 4}});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0, 4, 0}));
  tool.type({.values = {std::nullopt, 0.2}, .absolute = true});
  tool.type({.values = {0.3, std::nullopt, -0.4}, .absolute = true});
  EXPECT_THAT(channel(kRotateX), IsNear(Vec3{0.3, 0.2, -0.4}));

  choose(Tool::kScale);
  tool.type({.values = {2, 3}});
  tool.type({.values = {1.5}, .absolute = true});
  EXPECT_THAT(channel(kScaleX), IsNear(Vec3{1.5, 3, 1}));
  EXPECT_THROW(tool.type({.values = {-1}}), InputError);
  EXPECT_EQ(view.steps.size(), 8);
  choose(Tool::kPlace);
  EXPECT_FALSE(tool.type({.values = {1}}));
}

TEST_F(MayaTool, TypedAnglesEndInTheChannelsAsTheyWereTyped) {
  choose(Tool::kRotate);
  for (const Vec3 angles :
       {Vec3{0.2, 3.5, 0}, Vec3{}, Vec3{0, 2 * kPi, 2 * kPi}, Vec3{}, Vec3{0.2, 4.7, 0}}) {
    tool.type({.values = {angles.x, angles.y, angles.z}, .absolute = true});
    EXPECT_EQ(channel(kRotateX), angles);
  }
  EXPECT_EQ(view.steps.size(), 5);
  undo();
  EXPECT_EQ(channel(kRotateX), Vec3{});

  limits().least[kRotateX + 1] = 0;
  tool.type({.values = {0.2, 4.7}, .absolute = true});
  EXPECT_EQ(channel(kRotateX), (Vec3{0.2, 4.7, 0}));

  host.add("|wide", {9, 3, 0}, {2, 1, 1}).has_cube = false;
  host.add("|wide|child", {});
  select({"|wide|child"});
  EXPECT_THAT(refusalOf([&] {
                tool.type({.values = {std::nullopt, 0.5}, .absolute = true});
              }),
              ::testing::HasSubstr("unevenly scaled parent"));
  tool.type({.values = {0.5}, .absolute = true});
  EXPECT_EQ(channel(kRotateX, "|wide|child"), (Vec3{0.5, 0, 0}));
}

TEST_F(MayaTool, WithEachPivotEveryObjectGetsTheTypedChannels) {
  host.add("|other", {9, 3, 0}, {2, 2, 2});
  options.each_pivot = true;
  select({"|prop", "|other"});
  choose(Tool::kScale);
  tool.type({.values = {3, 3, 3}, .absolute = true});
  for (const Path& path : host.selection) EXPECT_THAT(channel(kScaleX, path), IsNear(Vec3{3, 3, 3}));
  EXPECT_EQ(view.steps.size(), 1);
}

}  // namespace
}  // namespace jostle::maya
