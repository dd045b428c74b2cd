// Loading, unloading, quitting and the preferences.
#include "fixture.h"

namespace standin {
namespace {

using Loading = EitherWay<>;
INSTANTIATE_TEST_SUITE_P(Each, Loading, sceneUnknowns(), nameOfFlip);

TEST_P(Loading, AMoveIsUndoneAndRedoneAndUnloadingLeavesNothing) {
  addFloor();
  addCube("prop", {0, 3, 0});
  EXPECT_THAT(run("jostleMove -offset 0 -10 0 prop"), ElementsAre("blocked", "|floor|floorShape"));
  EXPECT_THAT(lowest("prop"), restsOn(0));
  ASSERT_TRUE(undo());
  EXPECT_EQ(get("prop.translateY"), 3);
  EXPECT_FALSE(undo());
  ASSERT_TRUE(redo());
  EXPECT_THAT(lowest("prop"), restsOn(0));

  EXPECT_THAT(leftovers(), Contains("the command jostleMove"));
  EXPECT_TRUE(unloadPlugin());
  EXPECT_THAT(leftovers(), IsEmpty());
}

}  // namespace
}  // namespace standin
