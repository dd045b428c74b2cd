// The sampling of a school's animated inputs, and baking.
#include "school_fixture.h"

namespace standin {
namespace {

using Keys = EitherWay<WithSchool>;
INSTANTIATE_TEST_SUITE_P(Each, Keys,
                         testing::Values("none", "progress_bar_redraws", "dirty_messages_in_playback"),
                         nameOfFlip);

TEST_P(Keys, AnEditElsewhereSamplesNothing) {
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  addCube("crate", {});
  addCube("lid", {}, node("leader"));
  for (const char* name : {"crate.translateX", "lid.rotateY"}) key(name, 10, 5);
  link("leader.translateX", "crate.translateY");
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  run("delete crate");
  goToFrame(20);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
}

/// No edit here changes the leader on the current frame, so only the graph can tell that it matters.
TEST_P(Keys, AnEditUpstreamSamplesOnce) {
  Node* hip = createNode("joint", "hip");
  createNode("transform", "rider", createNode("joint", "knee", hip));
  createNode("transform", "driver");
  createNode("ikHandle", "ik");
  link("driver.translateX", "rider.translateX");
  link("hip.message", "ik.startJoint");
  link("rider.worldMatrix[0]", "school.leaderMatrix");
  for (const char* name : {"rider.translateZ", "hip.translateY", "driver.translateX", "ik.translateX"})
    key(name, 1, 0);
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
  for (const char* name : {"rider.translateZ", "hip.translateY", "driver.translateX"}) {
    const std::vector<double> before = sampledKeys();
    key(name, 30, 500);
    EXPECT_EQ(framesSampledWhileIdle(), kFrames) << name;
    EXPECT_NE(sampledKeys(), before) << name;
  }
  key("ik.translateX", 30, 500);
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
  for (const std::string name : {"ik", "driver_translateX"}) {
    run("delete " + name);
    EXPECT_EQ(framesSampledWhileIdle(), kFrames) << name;
  }
  key("leader.translateZ", 30, 7);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
}

TEST_P(Keys, OnlyTheSchoolThatAnEditBearsOnIsSampled) {
  createNode("jostleSchool", "other");
  set("other.startFrame", 1.0 / 24);
  key("other.speed", 1, 6);
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
  key("leader.translateZ", 30, 7);
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
}

TEST_P(Keys, SamplingShowsProgressAndEscapeKeepsTheOldKeys) {
  const std::vector<double> old = sampledKeys();
  key("leader.translateZ", 30, 7);
  maya().progress.clear();
  maya().interrupts = [] { return maya().progress.size() >= 10; };
  EXPECT_EQ(framesSampledWhileIdle(), 9);
  EXPECT_EQ(sampledKeys(), old);
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("Refresh Keys")));
  EXPECT_EQ(maya().progress_bars, 0);
  errorOf("jostleKeys school");
  EXPECT_EQ(sampledKeys(), old);

  maya().interrupts = nullptr;
  run("jostleKeys school");
  EXPECT_NE(sampledKeys(), old);
  EXPECT_GT(maya().progress.back(), 90);
}

TEST_P(Keys, ATimerThatRunsDuringASamplingStartsNoOther) {
  key("leader.translateZ", 30, 7);
  maya().interrupts = [] {
    idle();
    return false;
  };
  const int before = calls("timed context");
  run("jostleKeys school");
  EXPECT_EQ(calls("timed context") - before, kFrames);
}

TEST_P(Keys, NothingIsSampledWhilePlayingOrScrubbing) {
  key("leader.translateZ", 30, 7);
  for (bool* busy : {&maya().playing, &maya().scrubbing}) {
    *busy = true;
    EXPECT_EQ(framesSampledWhileIdle(), 0);
    *busy = false;
  }
  EXPECT_EQ(framesSampledWhileIdle(), kFrames);
}

TEST_P(Keys, KeyedControlsRepellersAndTheEndOfTheRenderAreSampled) {
  const std::vector<double> steady = fishAtFrame(40);
  goToFrame(1);
  key("school.speed", 1, 6);
  key("school.speed", 20, 1);
  createNode("transform", "shark");
  key("shark.translateX", 1, 9000);
  key("shark.translateX", 60, 8000);
  link("shark.worldMatrix[0]", "school.repellers[0].repellerMatrix");
  set("defaultRenderGlobals.endFrame", 60.0 / 24);
  EXPECT_EQ(framesSampledWhileIdle(), 61);
  EXPECT_THAT(sampledKeys(), Contains(8000));
  EXPECT_LT(fishAtFrame(40)[0], steady[0]);
}

TEST_P(Keys, SavingAndExportingSampleFirst) {
  double value = 0;
  for (const char* event : {"beforeSave", "beforeExport"}) {
    key("leader.translateZ", 30, value += 7);
    fire(event);
    EXPECT_THAT(sampledKeys(), Contains(value)) << event;
  }
}

TEST_P(Keys, ALeaderThatIsDraggedInPlaybackLeavesATakeThatCanBeCleared) {
  disconnect(plug("leader.translateZ"));
  framesSampledWhileIdle();
  const std::vector<double> still = fishAtFrame(40);
  maya().playing = true;
  for (int frame = 1; frame <= 40; ++frame) {
    if (frame >= 10) set("leader.translateZ", -200.0 * frame);
    goToFrame(frame);
  }
  maya().playing = false;
  framesSampledWhileIdle();
  const std::vector<double> steered = fishAtFrame(40);
  EXPECT_NE(steered, still);
  run("jostleKeys -clearTake school");
  const std::vector<double> cleared = fishAtFrame(40);
  EXPECT_NE(cleared, steered);
  ASSERT_TRUE(undo());
  EXPECT_EQ(fishAtFrame(40), steered);
  ASSERT_TRUE(redo());
  EXPECT_EQ(fishAtFrame(40), cleared);
}

TEST_P(Keys, DamagedKeysAreReplacedAndNewerOnesAreRefused) {
  const std::vector<double> good = sampledKeys();
  write(plug("school.sampledKeys"), {0, std::make_shared<NumbersData>(std::vector<double>{1, 9})});
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  run("jostleKeys school");
  EXPECT_EQ(sampledKeys(), good);
  write(plug("school.sampledKeys"), {0, std::make_shared<NumbersData>(std::vector<double>{3})});
  EXPECT_THAT(errorOf("jostleKeys school"), HasSubstr("newer Jostle"));
  fire("beforeSave");
  EXPECT_THAT(sampledKeys(), ElementsAre(3));
  EXPECT_THAT(errorOf("jostleKeys leader"), HasSubstr("not a jostleSchool"));
  EXPECT_THAT(errorOf("jostleKeys nobody"), HasSubstr("no node called"));
  EXPECT_THAT(errorOf("jostleKeys"), HasSubstr("Too few"));
}

TEST_P(Keys, ADeletedSchoolIsLeftAloneAndAnOpenedOneIsSampled) {
  const std::vector<double> expected = fishAtFrame(30);
  run("delete school");
  key("leader.translateZ", 30, 7);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
  openScene([] {
    addSchool();
    key("leader.translateZ", 1, 0);
    key("leader.translateZ", 48, 3000);
  });
  EXPECT_EQ(fishPlaces(plug("school.outFish")), expected);
  EXPECT_EQ(framesSampledWhileIdle(), 0);
}

using Bake = EitherWay<WithSchool>;
INSTANTIATE_TEST_SUITE_P(Each, Bake, testing::Values("none", "progress_bar_redraws"), nameOfFlip);

TEST_P(Bake, TheKeysAreWhereTheFishWereEvenIfTheProgressBarRedraws) {
  const std::vector<double> expected = fishAtFrame(20);
  const std::string targets = addTargets(0), before = snapshot();
  maya().interrupts = [] {
    dirty(plug("school.time"));
    return false;
  };
  run("jostleBake -first 1 -last 24 school" + targets);
  EXPECT_THAT(get3("fish5.translate"), isNear({&expected[15]}));
  EXPECT_EQ(curveOf(plug("fish5.rotateY"))->keys.size(), 24);
  EXPECT_NEAR(get("fish5.scaleX"), 100, 30);
  const std::string baked = snapshot();
  ASSERT_TRUE(undo());
  EXPECT_EQ(snapshot(), before);
  ASSERT_TRUE(redo());
  EXPECT_EQ(snapshot(), baked);
  run("delete school");
  EXPECT_THAT(get3("fish5.translate"), isNear({&expected[15]}));
}

TEST_P(Bake, ASkeletonsJointsAreKeyedInTheirOwnOrder) {
  run("jostleBake -first 10 -last 14 -skeleton school" + addTargets(4));
  EXPECT_EQ(get("fish3joint3.rotateOrder"), 3);
  const auto& keys = curveOf(plug("fish3joint3.rotateY"))->keys;
  ASSERT_EQ(keys.size(), 5);
  EXPECT_NE(keys.begin()->second, keys.rbegin()->second);
}

TEST_P(Bake, AFailureOrEscapeChangesNothing) {
  const std::string targets = addTargets(0), line = "jostleBake -first 1 -last 4 school";
  key("fish7.rotateX", 1, 0);
  const std::string before = snapshot();
  EXPECT_THAT(errorOf("jostleBake -first 1 school"), HasSubstr("both -first and -last"));
  EXPECT_THAT(errorOf("jostleBake -first 5 -last 1 school"), HasSubstr("after -first"));
  EXPECT_THAT(errorOf("jostleBake -first 1 -last 4"), HasSubstr("Too few"));
  EXPECT_THAT(errorOf(line + " fish0"), HasSubstr("needs 12 targets"));
  EXPECT_THAT(errorOf(line + targets), HasSubstr("fish7.rotateX: it is connected already"));
  EXPECT_EQ(snapshot(), before);

  run("delete fish7_rotateX");
  const std::string freed = snapshot();
  node("fish9")->locked.insert(plug("fish9.translateY"));
  EXPECT_THAT(errorOf(line + targets), HasSubstr("could not connect"));
  EXPECT_EQ(snapshot(), freed);
  const std::size_t shown = maya().progress.size();
  maya().interrupts = [=] { return maya().progress.size() > shown + kFrames + 1; };
  errorOf(line + targets);
  EXPECT_THAT(maya().warnings, ElementsAre(HasSubstr("cancelled")));
  EXPECT_EQ(snapshot(), freed);
  EXPECT_EQ(maya().undo_queue.size(), 1);
}

}  // namespace
}  // namespace standin
