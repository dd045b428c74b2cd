// Loading, unloading, quitting and the preferences.
#include <filesystem>
#include <thread>

#include "school_fixture.h"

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

TEST_P(Loading, ItCanBeLoadedAgain) {
  addSchool();
  const std::vector<double> first = fishAtFrame(10);
  EXPECT_TRUE(unloadPlugin());
  EXPECT_THAT(maya().mel_lines, Contains("jostleDeleteUI"));
  ASSERT_TRUE(loadPlugin(pluginFile()));
  addSchool();
  EXPECT_EQ(fishAtFrame(10), first);
  EXPECT_EQ(std::count(maya().mel_lines.begin(), maya().mel_lines.end(), "jostleCreateUI"), 2);
}

using Session = InMaya;

TEST_F(Session, ALoadThatFailsHalfWayTakesEverythingBack) {
  EXPECT_TRUE(unloadPlugin());
  for (const char* name : {"jostleFish", "jostleDrop", "jostleContext"}) {
    maya().taken_name = name;
    EXPECT_FALSE(loadPlugin(pluginFile()));
    EXPECT_THAT(leftovers(), IsEmpty());
    EXPECT_THAT(maya().errors, ElementsAre(HasSubstr("could not register")));
    maya().errors.clear();
  }
}

TEST_F(Session, InBatchThereIsNoMenuOrTimerAndOpeningSamplesTheKeys) {
  EXPECT_TRUE(unloadPlugin());
  restart();
  maya().batch = true;
  ASSERT_TRUE(loadPlugin(pluginFile()));
  EXPECT_THAT(leftovers(), testing::Not(Contains("a callback for timer")));
  openScene([] {
    addSchool();
    key("leader.translateZ", 1, 0);
    key("leader.translateZ", 48, 3000);
    addFloor();
    addCube("prop", {0, 3, 0});
  });
  EXPECT_THAT(sampledKeys(), Contains(3000));
  run("jostleDrop prop");
  EXPECT_THAT(lowest("prop"), restsOn(0));
  EXPECT_TRUE(unloadPlugin());
  EXPECT_THAT(maya().mel_lines, testing::Not(Contains(HasSubstr("UI"))));
}

TEST_F(Session, QuittingAndUnloadingStopTheSchoolsThreads) {
  // A thread that has been joined may stay listed for a moment, so this waits for the count to fall.
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto falls_to = [&](std::ptrdiff_t count) {
    while (threads() > count) std::this_thread::yield();
    return threads();
  };
  const std::ptrdiff_t before = threads();
  addSchool();
  set("school.count", 3000);
  const std::vector<double> places = fishAtFrame(2);
  fire("mayaExiting");
  EXPECT_LE(falls_to(before), before);
  EXPECT_EQ(fishAtFrame(2), places);
  EXPECT_TRUE(unloadPlugin());
  EXPECT_LE(falls_to(before), before);
}

TEST_F(Session, BadOrNewerPreferencesDoNotStopTheLoading) {
  EXPECT_TRUE(unloadPlugin());
  maya().option_vars = {{"jostle_friction", -5.0}, {"jostle_sink", 0.5}, {"jostle_pushSet", "mine"}};
  ASSERT_TRUE(loadPlugin(pluginFile()));
  EXPECT_THAT(maya().errors, ElementsAre(HasSubstr("friction")));
  maya().errors.clear();
  EXPECT_TRUE(unloadPlugin());
  maya().option_vars["jostle_version"] = 2;
  ASSERT_TRUE(loadPlugin(pluginFile()));
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("newer Jostle")));
}

TEST_F(Session, ANewSceneForgetsWhatRepeatWouldGoOnFrom) {
  const auto build = [] {
    addFloor();
    addCube("prop", {0, 0.501, 0});
    run("instance prop");
  };
  build();
  run("jostleMove -offset 2 0 0");
  EXPECT_THAT(run("jostleRepeat"), ElementsAre("|prop2"));
  newScene();
  build();
  run("instance prop");
  EXPECT_THAT(errorOf("jostleRepeat"), HasSubstr("repeat"));
}

}  // namespace
}  // namespace standin
