#include <thread>

#include "core/instances.h"
#include "core/simulation.h"
#include "core/tracks.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::HasSubstr;

constexpr double kFrame = 1.0 / 24;
constexpr TrackId kLeader{TrackId::kLeader}, kSpeed{TrackId::kControl, 0};

SchoolInputs smallSchool() {
  SchoolInputs inputs;
  inputs.controls.count = 12;
  inputs.start = {0, -200, 0};
  inputs.leader = {1500, 0, 0};
  return inputs;
}

std::vector<Vec3> positions(Simulation& simulation, const SchoolInputs& inputs, double time) {
  std::vector<Vec3> found;
  simulation.with(inputs, [&](School& school) { found = school.at(time).positions; });
  return found;
}

/// As a farm machine would find them, with nothing cached.
std::vector<Vec3> positions(const SchoolInputs& inputs, double time) {
  Simulation fresh;
  return positions(fresh, inputs, time);
}

void sampleStill(Tracks& tracks, Vec3 leader) {
  tracks.sample({&kLeader, 1}, 0, 4, kFrame, [&](double) { return std::vector{leader}; });
}

TEST(MayaTracks, VersionOneOpensForEver) {
  const std::vector<double> stored{1, 0, 0, 1,   0, 5, 6, 7, 1, 0, 2, 1, 5, 6, 7, 2, 8, 9, 10, 2,
                                   3, 1, 0, 0.5, 0, 0, 3, 4, 1, 0, 1, 2, 3, 4, 2, 1, 0, 4, 5,  6};
  Tracks tracks = Tracks::decode(stored);
  EXPECT_EQ(tracks.encode(), stored);
  EXPECT_EQ(tracks.leaderOr({}).times, (std::vector<double>{1, 2}));
  EXPECT_EQ(tracks.keysOr({TrackId::kControl, static_cast<int>(Control::kTwist)}, {}).values[0].x, 0.5);
  EXPECT_EQ(tracks.keysOr({TrackId::kRepeller, 4}, {}).values[0], (Vec3{1, 2, 3}));
  EXPECT_EQ(tracks.keysOr({TrackId::kFishTarget, 2}, {}).values[0], (Vec3{4, 5, 6}));
  tracks.clearTake();
  EXPECT_EQ(tracks.leaderOr({}).values, (std::vector<Vec3>{{5, 6, 7}}));
}

TEST(MayaTracks, NewerAndDamagedKeysAreRefused) {
  EXPECT_THAT(refusalOf([] { Tracks::decode(std::vector{2.0}); }), HasSubstr("newer Jostle"));
  const std::vector<double> good{1, 0, 0, 2, 0, 1, 1, 1, 1, 2, 2, 2};
  for (std::size_t size = 2; size < good.size(); ++size) {
    EXPECT_THAT(refusalOf([&] { Tracks::decode({good.data(), size}); }), HasSubstr("damaged")) << size;
  }
  for (std::size_t k = 0; k < 4; ++k) {
    for (const double junk : {-1.0, 0.5, std::nan("")}) {
      std::vector<double> bad = good;
      bad[k] = junk;
      EXPECT_THAT(refusalOf([&] { Tracks::decode(bad); }), HasSubstr("damaged")) << k;
    }
  }
}

TEST(MayaTracks, HoldsAreThinnedAndStillControlsFollowTheirPlugs) {
  Tracks tracks;
  const auto read = [](double time) {
    return std::vector<Vec3>{{std::clamp(time, 1.0, 2.0), 0, 0}, {6, 0, 0}};
  };
  tracks.sample(std::array{kLeader, kSpeed}, 0, 100, 0.25, read);
  EXPECT_EQ(tracks.leaderOr({}).times, (std::vector<double>{0, 1, 1.25, 1.5, 1.75, 2, 100.25}));
  EXPECT_EQ(tracks.keysOr(kSpeed, {9, 0, 0}).values[0].x, 9);
  EXPECT_THAT(refusalOf([&] { tracks.sample({}, 0, 1e9, kFrame, read); }), HasSubstr("million frames"));
}

TEST(MayaKeyWatch, ItSamplesOnceAfterEachEditHasComeToRest) {
  Tracks tracks;
  KeyWatch watch;
  Observation now{0, 4, kFrame, {kLeader}, 1, {{1, 0, 0}}};
  const auto looks = [&] {
    return std::array{watch.isDue(now, tracks), watch.isDue(now, tracks), watch.isDue(now, tracks)};
  };
  constexpr std::array kOnce{false, true, false}, kNever{false, false, false};
  EXPECT_EQ(looks(), kOnce);
  sampleStill(tracks, now.values[0]);
  now.time = 2;
  EXPECT_EQ(looks(), kNever);
  now.values[0].x = 5;  // and it goes on disagreeing, as a move that is not keyed does
  EXPECT_EQ(looks(), kOnce);
  now.last = 9;
  EXPECT_EQ(looks(), kOnce);
  watch.touch();
  EXPECT_EQ(looks(), (std::array{true, false, false}));
}

TEST(MayaSchool, AFrameIsTheSameWhateverWasAskedBeforeAndWhateverThePlugsShowNow) {
  SchoolInputs inputs = smallSchool();
  const auto read = [](double time) { return std::vector<Vec3>{{1500, 0, 400 * time}, {4 + time, 0, 0}}; };
  Tracks tracks;
  tracks.sample(std::array{kLeader, kSpeed}, 0, 4, kFrame, read);
  inputs.keys = tracks.encode();
  const auto at = [&](double time) {
    SchoolInputs now = inputs;
    now.leader = read(time)[0];
    now.controls.speed = read(time)[1].x;
    return now;
  };
  Simulation playing;
  const auto play = [&](int direction) {
    for (int k = 0; k <= 72; k += 3)
      positions(playing, at((36 + direction * (k - 36)) * kFrame), (36 + direction * (k - 36)) * kFrame);
  };
  std::thread background(play, -1);
  play(1);
  background.join();
  EXPECT_EQ(positions(playing, at(2), 2), positions(at(2), 2));
  EXPECT_EQ(positions(at(0), 2), positions(at(2), 2));
  EXPECT_NE(positions(smallSchool(), 2), positions(at(2), 2));
}

TEST(MayaSchool, EveryEditTakesEffectAndCanBeTakenBack) {
  const std::vector<std::function<void(SchoolInputs&)>> edits{
      [](SchoolInputs& in) { in.controls.speed = 3; },
      [](SchoolInputs& in) { in.controls.up_axis = 1; },
      [](SchoolInputs& in) { in.leader.reset(); },
      [](SchoolInputs& in) {
        in.path = {{0, -200, 0}, {0, -200, 5000}};
      },
      [](SchoolInputs& in) {
        in.repellers[7] = {{300, -200, 0}, 500};
      },
      [](SchoolInputs& in) { in.overrides[2] = {.fish = 3, .speed = 2}; },
      [](SchoolInputs& in) {
        in.overrides[0] = {.fish = 1, .target = Vec3{0, 0, -3000}};
      },
      [](SchoolInputs& in) {
        in.obstacles = {{cube(), withOrigin(scaling({200, 900, 200}), {700, -200, 0})}};
      },
  };
  Simulation simulation;
  const std::vector<Vec3> plain = positions(smallSchool(), 2);
  for (std::size_t k = 0; k < edits.size(); ++k) {
    SchoolInputs edited = smallSchool();
    EXPECT_EQ(positions(simulation, edited, 2), plain) << k;
    edits[k](edited);
    EXPECT_NE(positions(edited, 2), plain) << k;
    EXPECT_EQ(positions(simulation, edited, 2), positions(edited, 2)) << k;
  }
}

TEST(MayaSchool, EachControlIsTakenAtBothEndsOfItsSlider) {
  std::set<std::string> names;
  for (const ControlSpec& spec : allControls()) {
    EXPECT_TRUE(names.insert(spec.name).second && names.insert(spec.brief).second) << spec.name;
    if (spec.kind == ControlSpec::kDistance) continue;
    for (const double value : {spec.least, spec.usual_most}) {
      SchoolInputs inputs = smallSchool();
      inputs.controls.length = 33.3;
      inputs.controls.*spec.member = value;
      EXPECT_EQ(refusalOf([&] { positions(inputs, 0); }), "no refusal") << spec.name;
    }
  }
}

TEST(MayaSchool, ALiveTakeSteersAndReplaysWhatWasSeen) {
  SchoolInputs inputs = smallSchool();
  Tracks tracks;
  sampleStill(tracks, *inputs.leader);
  Simulation live;
  std::vector<std::vector<Vec3>> seen;
  for (int frame = 0; frame < 96; ++frame) {
    inputs.leader->z = 60.0 * (std::clamp(frame, 20, 40) + std::clamp(frame, 60, 70) - 80);
    EXPECT_EQ(tracks.steer(frame * kFrame, kFrame, *inputs.leader),
              (frame > 20 && frame <= 40) || (frame > 60 && frame <= 70));
    inputs.keys = tracks.encode();
    seen.push_back(positions(live, inputs, frame * kFrame));
  }
  const std::vector<Vec3> unsteered = positions(smallSchool(), 95 * kFrame);
  double drawn = 0;
  for (std::size_t k = 0; k < 12; ++k) drawn += (seen.back()[k].z - unsteered[k].z) / 12;
  EXPECT_GT(drawn, 200);

  sampleStill(tracks, *inputs.leader);
  EXPECT_FALSE(tracks.steer(0, kFrame, *inputs.leader));  // playback loops
  inputs.keys = tracks.encode();
  Simulation later;
  for (int frame = 0; frame < 96; ++frame)
    ASSERT_EQ(positions(later, inputs, frame * kFrame), seen[frame]) << frame;

  tracks.sample({&kLeader, 1}, 0, 4, kFrame, [](double time) { return std::vector<Vec3>{{time, 0, 0}}; });
  EXPECT_FALSE(tracks.hasTake());
  EXPECT_FALSE(tracks.steer(1, kFrame, {9, 9, 9}));
}

Vec3 noseOf(Vec3 radians) {
  const Matrix4 rows = reference::turn(radians);
  return {rows[0][0], rows[0][1], rows[0][2]};
}

TEST(MayaSchool, InstancesFaceWhereTheySwimAndHoldTheirShapeThroughAShutter) {
  for (const double up_axis : {0, 1}) {
    Controls controls;
    controls.count = 30;
    controls.up_axis = up_axis;
    School school(settingsOf(controls, upOf(controls) * -200, 0));
    school.setTarget({{0}, {{-3000, 0, 0}}});
    const InstanceArrays whole = fishInstances(school, 3, 3), blurred = fishInstances(school, 3.02, 3);
    const SchoolFrame frame = school.at(3);
    EXPECT_EQ(blurred.shapes, whole.shapes);
    for (std::size_t k = 0; k < 30; ++k) {
      EXPECT_GT(dot(noseOf(whole.rotations[k] * (kPi / 180)), normalized(frame.velocities[k])), 0.9);
      EXPECT_LT(length(blurred.rotations[k] - whole.rotations[k]), 90);
      EXPECT_EQ(whole.scales[k].y, frame.lengths[k]);
    }
    const InstanceArrays splashes = splashInstances(school, 3);
    EXPECT_FALSE(splashes.ids.empty());
    EXPECT_EQ(std::set(splashes.ids.begin(), splashes.ids.end()).size(), splashes.ids.size());
    EXPECT_THAT(splashes.shapes, ::testing::Each(::testing::Le(kRingShapes)));
  }
}

TEST(MayaSchool, TheWaterFacesUpAndSwellsAboutItsLevel) {
  for (const double up_axis : {0, 1}) {
    const Controls controls{.up_axis = up_axis, .water_level = 500, .swell_height = 0.5};
    const Mesh water = waterSurface(School(settingsOf(controls, {}, 0)), controls, {}, 2);
    double lowest = 500, highest = 500;
    for (const Corners& corners : water.triangles()) {
      const Vec3 a = water.points()[corners[0]], b = water.points()[corners[1]],
                 c = water.points()[corners[2]];
      ASSERT_GT(dot(cross(b - a, c - a), upOf(controls)), 0);
      lowest = std::min(lowest, dot(a, upOf(controls)));
      highest = std::max(highest, dot(a, upOf(controls)));
    }
    EXPECT_NEAR(lowest, 450, 10);
    EXPECT_NEAR(highest, 550, 10);
  }
}

TEST(MayaBake, AnglesRunOnThroughThreeCircles) {
  Controls controls;
  controls.count = 3;
  School school(settingsOf(controls, {800, -200, 0}, 0));
  std::vector<Vec3> circle(24);
  for (int k = 0; k < 24; ++k) circle[k] = mapVector(rotation(kAxes[1], k * kPi / 12), {800, -200, 0});
  school.setPath(circle, true);
  std::vector<double> times(720);
  for (int k = 0; k < 720; ++k) times[k] = k * kFrame;
  const std::vector<BakedFish> baked = bake(school, times, true);
  const SchoolFrame last = school.at(times.back());
  for (std::size_t fish = 0; fish < 3; ++fish) {
    const std::vector<Vec3>& angles = baked[fish].rotations;
    for (std::size_t k = 1; k < angles.size(); ++k) {
      for (int axis = 0; axis < 3; ++axis) ASSERT_LT(std::abs(at(angles[k] - angles[k - 1], axis)), kPi);
    }
    EXPECT_LT(length(noseOf(angles.back()) - column(rotation(last.orientations[fish]), 0)), 1e-9);
    EXPECT_EQ(baked[fish].positions.back(), last.positions[fish]);
    EXPECT_EQ(baked[fish].joints[3].back(), last.joints[fish][3]);
  }
  EXPECT_THAT(refusalOf([&] { bake(school, std::vector<double>(kMostBakedPoses), false); }),
              HasSubstr("too much"));
  EXPECT_THROW(bake(school, times, false, [](double) { return false; }), Cancelled);
}

}  // namespace
}  // namespace jostle::maya
