#include <thread>

#include "core/instances.h"
#include "core/key_watch.h"
#include "core/simulation.h"
#include "core/tracks.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::HasSubstr;

constexpr double kFps = 24, kFrame = 1 / kFps;
constexpr TrackId kLeader{TrackId::kLeader}, kSpeed{TrackId::kControl, 0};

SchoolInputs smallSchool() {
  SchoolInputs inputs;
  inputs.controls.at("count") = 12;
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

std::shared_ptr<School> schoolOf(const SchoolInputs& inputs) {
  Shot shot;
  shot.update(describe(inputs));
  return shot.school();
}

void sampleStill(Tracks& tracks, Vec3 leader) {
  tracks.sample({&kLeader, 1}, 0, 96, kFps, [&](double) { return std::vector{leader}; });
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

TEST(MayaTracks, VersionTwoOpensForEver) {
  // The shape is a ball from 2 s, and obstacle 3 rises by 10 in the first second.
  const std::vector<double> stored{2, 5, 0, 2, 1, 0, 0, 0, 2, 1, 0, 0, 8, 15, 2, 0, 0, 0, 0, 1, 0, 10, 0};
  EXPECT_EQ(Tracks::decode(stored).encode(), stored);
  SchoolInputs inputs = smallSchool();
  inputs.keys = stored;
  inputs.obstacles = {{3, {cube(), withOrigin(scaling({2, 3, 4}), {7, 7, 7})}}, {4, {cube(), kIdentity}}};
  const ShotDescription shot = describe(inputs);
  EXPECT_EQ(shot.shapes, (Keys<SchoolShape>{{2}, {{ShapeKind::kBall}}}));
  EXPECT_EQ(shot.obstacles.size(), 1);
  ASSERT_EQ(shot.moving_obstacles.size(), 1);
  EXPECT_EQ(shot.moving_obstacles[0].matrices,
            (Keys<Matrix4>{{0, 1}, {scaling({2, 3, 4}), withOrigin(scaling({2, 3, 4}), {0, 10, 0})}}));
}

TEST(MayaTracks, AMatrixKeepsEachFramesBitsThoughItsColumnsHoldAtDifferentTimes) {
  const auto pose = [](double frame) {
    return withOrigin(rotation(kAxes[1], 0.1 * std::clamp(frame, 5.0, 12.0)),
                      {std::clamp(frame, 9.0, 30.0) / 3, 0, 0});
  };
  const TrackId boat{TrackId::kObstacleMatrix, 2};
  Tracks tracks;
  tracks.sample(std::array{boat.ofColumn(0), boat.ofColumn(1), boat.ofColumn(2), boat.ofColumn(3)}, 0, 96,
                kFps, [&](double frame) {
                  const Matrix4 m = pose(frame);
                  return std::vector{column(m, 0), column(m, 1), column(m, 2), column(m, 3)};
                });
  const Keys<Matrix4> keys = tracks.matricesOr(boat, pose(50));
  EXPECT_EQ(keys.times.size(), 2 + 26);
  for (std::size_t k = 0; k < keys.times.size(); ++k)
    EXPECT_EQ(keys.values[k], pose(std::round(keys.times[k] * kFps))) << k;
}

TEST(MayaWater, OnlyWaterThatMovesCountsAgainstTheLimit) {
  const std::vector<Vec3> points{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
  WaterRecorder still(KeyedMesh::kMaxKeyedPoints, kFps), late(4, kFps);
  EXPECT_THAT(refusalOf([&] { return still.finish(); }), HasSubstr("no faces"));
  for (WaterRecorder* recorder : {&still, &late}) {
    recorder->setTriangles(std::vector<Corners>{{0, 1, 2}});
    for (const double frame : {1, 2, 3}) recorder->add(frame, points, kIdentity);
  }
  EXPECT_EQ(still.finish().surface.value().mesh.keys(), 1);
  EXPECT_THAT(refusalOf([&] { still.add(4, points, translation({0, 1, 0})); }), HasSubstr("limit"));
  late.add(4, points, translation({0, 1, 0}));
  EXPECT_EQ(late.finish().surface.value().times, (std::vector{3 / kFps, 4 / kFps}));
}

TEST(MayaTracks, NewerAndDamagedKeysAreRefused) {
  EXPECT_THAT(refusalOf([] { Tracks::decode(std::vector{3.0}); }), HasSubstr("newer Jostle"));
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

TEST(MayaTracks, ACancelledSamplingChangesNothing) {
  Tracks tracks;
  sampleStill(tracks, {1, 2, 3});
  const std::vector<double> before = tracks.encode();
  const auto moving = [](double frame) { return std::vector<Vec3>{{frame, 0, 0}}; };
  EXPECT_THROW(tracks.sample({&kLeader, 1}, 0, 96, kFps, moving, [](double share) { return share < 0.5; }),
               Cancelled);
  EXPECT_EQ(tracks.encode(), before);
}

TEST(MayaTracks, HoldsAreThinnedAndStillControlsFollowTheirPlugs) {
  Tracks tracks;
  const auto read = [](double frame) {
    return std::vector<Vec3>{{std::clamp(frame, 4.0, 8.0), 0, 0}, {6, 0, 0}};
  };
  tracks.sample(std::array{kLeader, kSpeed}, 0, 400, 4, read);
  EXPECT_EQ(tracks.leaderOr({}).times, (std::vector<double>{0, 1, 1.25, 1.5, 1.75, 2, 100.25}));
  EXPECT_EQ(tracks.keysOr(kSpeed, {9, 0, 0}).values[0].x, 9);
  EXPECT_THAT(refusalOf([&] { tracks.sample({}, 0, 1e9, kFps, read); }), HasSubstr("million frames"));
}

TEST(MayaKeyWatch, ItSamplesOnceAfterEachEditHasComeToRest) {
  Tracks tracks;
  KeyWatch watch;
  Observation now{0, 96, kFps, {kLeader}, 1, {{1, 0, 0}}};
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
  tracks.sample(std::array{kLeader, kSpeed}, 0, 96, kFps, [&](double frame) { return read(frame / kFps); });
  inputs.keys = tracks.encode();
  const auto at = [&](double time) {
    SchoolInputs now = inputs;
    now.leader = read(time)[0];
    now.controls.at("speed") = read(time)[1].x;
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
      [](SchoolInputs& in) { in.controls.at("speed") = 3; },
      [](SchoolInputs& in) { in.controls.at("up_axis") = 1; },
      [](SchoolInputs& in) { in.leader.reset(); },
      [](SchoolInputs& in) {
        in.path = {{0, -200, 0}, {0, -200, 5000}};
      },
      [](SchoolInputs& in) {
        in.repellers[7] = {{300, -200, 0}, 5};
      },
      [](SchoolInputs& in) { in.overrides[2].controls.at("speed") = 2; },
      [](SchoolInputs& in) {
        in.overrides[0] = {.fish = 1, .target = Vec3{0, 0, -3000}};
      },
      [](SchoolInputs& in) {
        in.obstacles = {{0, {cube(), withOrigin(scaling({200, 900, 200}), {700, -200, 0})}}};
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
  for (const ControlSpec& spec : schoolAttributes()) {
    if (!std::isfinite(spec.slider.most)) continue;
    for (const double value : {spec.slider.least, spec.slider.most}) {
      SchoolInputs inputs = smallSchool();
      inputs.controls.at("length") = 33.3;
      inputs.shape_meshes = {{0, {cube(), scaling({200, 200, 200})}}};
      inputs.controls.at(spec.name) = value;
      EXPECT_EQ(refusalOf([&] { positions(inputs, 0); }), "no refusal") << spec.name;
    }
  }
}

TEST(MayaSchool, AttributesKeepWhatSavedScenesRelyOn) {
  using enum ControlUnit;
  struct Saved {
    std::string name, brief;
    double initial, least, most;
    ControlUnit unit = kNone;
  };
  const std::vector<Saved> released{
      {"count", "cnt", 200, 0, 1e6},
      {"seed", "sed", 1, 0, 2e9},
      {"style", "sty", 0, 0, 1},
      {"upAxis", "upa", 0, 0, 1},
      {"cohesion", "coh", 1, 0, 4},
      {"alignment", "aln", 1, 0, 4},
      {"spacing", "spc", 1.25, 0.3, 1000, kBodyLengths},
      {"depth", "dep", 2.4, 0.3, 1000, kBodyLengths},
      {"length", "len", 100, 1e-3, 1e7, kDistance},
      {"width", "wid", 0.2, 0.01, 1, kBodyLengths},
      {"speed", "spd", 6, 0, 200, kBodyLengths},
      {"leapHeight", "lph", 1.5, 0, 1000, kBodyLengths},
      {"leapRate", "lpr", 0.2, 0, 10},
      {"twist", "tws", 1, 0, 3},
      {"glide", "gld", 0, 0, 30},
      {"variation", "vrn", 0.15, 0, 0.9},
      {"turnRate", "trt", 3, 0.05, 30, kAngle},
      {"tailBeats", "tlb", 4, 0, 100},
      {"avoid", "avd", 1, 0, 1},
      {"waterLevel", "wtl", 0, -1e12, 1e12, kDistance},
      {"gravity", "grv", 981, 1e-3, 1e9, kDistance},
      {"swellHeight", "swh", 0, 0, 20, kBodyLengths},
      {"swellLength", "swl", 16, 1, 1e4, kBodyLengths},
      {"swellAngle", "swa", 0, -2 * kPi, 2 * kPi, kAngle},
      {"splashes", "spl", 1, 0, 1},
      {"fishSize", "fsz", 1, 0.1, 10},
      {"fishSpeed", "fsp", -1, -1, 200, kBodyLengths},
      {"fishLeapHeight", "flh", -1, -1, 1000, kBodyLengths},
      {"fishTwist", "ftw", -1, -1, 3},
  };
  std::map<std::string, ControlSpec> offered;
  for (const auto table : {schoolAttributes(), overrideAttributes()}) {
    for (const ControlSpec& spec : table) {
      EXPECT_STRNE(spec.aliases.maya_short, "") << spec.name;
      EXPECT_TRUE(offered.emplace(spec.aliases.maya, spec).second) << spec.name;
    }
  }
  for (const Saved& saved : released) {
    SCOPED_TRACE(saved.name);
    const ControlSpec& spec = offered.at(saved.name);
    EXPECT_EQ(spec.aliases.maya_short, saved.brief);
    EXPECT_EQ(toNumber(spec.initial), saved.initial);
    EXPECT_EQ(spec.unit, saved.unit);
    EXPECT_LE(spec.limits.least, saved.least);
    EXPECT_GE(spec.limits.most, saved.most);
  }
}

TEST(MayaSchool, TheLayoutShowsEachAttributeOnce) {
  std::multiset<std::string> shown;
  for (const std::string& group : attributeGroups()) {
    for (const std::string& name : attributesIn(group)) shown.insert(name);
  }
  for (const ControlSpec& spec : schoolAttributes())
    EXPECT_EQ(shown.count(spec.aliases.maya), 1) << spec.name;
  // The window and the Attribute Editor add their own rows to these two.
  EXPECT_THAT(attributeGroups(), ::testing::IsSupersetOf({"Water", "Avoidance"}));
}

TEST(MayaSchool, ALiveTakeSteersAndReplaysWhatWasSeen) {
  SchoolInputs inputs = smallSchool();
  Tracks tracks;
  sampleStill(tracks, *inputs.leader);
  Simulation live;
  std::vector<std::vector<Vec3>> seen;
  for (int frame = 0; frame < 96; ++frame) {
    inputs.leader->z = 60.0 * (std::clamp(frame, 20, 40) + std::clamp(frame, 60, 70) - 80);
    EXPECT_EQ(tracks.steer({static_cast<double>(frame), kFps}, *inputs.leader),
              (frame > 20 && frame <= 40) || (frame > 60 && frame <= 70));
    inputs.keys = tracks.encode();
    seen.push_back(positions(live, inputs, frame / kFps));
  }
  const std::vector<Vec3> unsteered = positions(smallSchool(), 95 * kFrame);
  double drawn = 0;
  for (std::size_t k = 0; k < 12; ++k) drawn += (seen.back()[k].z - unsteered[k].z) / 12;
  EXPECT_GT(drawn, 200);

  sampleStill(tracks, *inputs.leader);
  EXPECT_FALSE(tracks.steer({0, kFps}, *inputs.leader));  // playback loops
  inputs.keys = tracks.encode();
  Simulation later;
  for (int frame = 0; frame < 96; ++frame)
    ASSERT_EQ(positions(later, inputs, frame / kFps), seen[frame]) << frame;

  tracks.sample({&kLeader, 1}, 0, 96, kFps, [](double frame) { return std::vector<Vec3>{{frame, 0, 0}}; });
  EXPECT_FALSE(tracks.hasTake());
  EXPECT_FALSE(tracks.steer({24, kFps}, {9, 9, 9}));
}

Vec3 noseOf(Vec3 radians) {
  const Matrix4 rows = reference::turn(radians);
  return {rows[0][0], rows[0][1], rows[0][2]};
}

TEST(MayaSchool, InstancesFaceWhereTheySwimAndHoldTheirShapeThroughAShutter) {
  const PoseSet poses(64, true, false);
  for (const double up_axis : {0, 1}) {
    SchoolInputs inputs;
    inputs.controls.at("count") = 30;
    inputs.controls.at("up_axis") = up_axis;
    inputs.start = upOf(inputs.controls) * -200;
    inputs.leader = {-3000, 0, 0};
    const std::shared_ptr<School> made = schoolOf(inputs);
    School& school = *made;
    const InstanceArrays whole = fishInstances(school, poses, 3, 3),
                         blurred = fishInstances(school, poses, 3.02, 3);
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
    SchoolInputs inputs;
    Controls& controls = inputs.controls;
    controls.at("up_axis") = up_axis;
    controls.at("water_level") = 500;
    controls.at("swell_height") = 0.5;
    const Mesh water = waterSurface(*schoolOf(inputs), controls, {}, 2);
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
  SchoolSettings settings;
  settings.count = 3;
  settings.length = 100;
  settings.gravity = 981;
  settings.start = {800, -200, 0};
  School school(settings);
  std::vector<Vec3> circle(24);
  for (int k = 0; k < 24; ++k) circle[k] = mapVector(rotation(kAxes[1], k * kPi / 12), {800, -200, 0});
  school.setPath(circle, true);
  std::vector<double> times(720);
  for (int k = 0; k < 720; ++k) times[k] = k * kFrame;
  const std::vector<BakedFish> baked = bake(school, times, &flyingFish().body);
  const SchoolFrame last = school.at(times.back());
  for (std::size_t fish = 0; fish < 3; ++fish) {
    const std::vector<Vec3>& angles = baked[fish].rotations;
    for (std::size_t k = 1; k < angles.size(); ++k) {
      for (int axis = 0; axis < 3; ++axis) ASSERT_LT(std::abs(at(angles[k] - angles[k - 1], axis)), kPi);
    }
    EXPECT_LT(length(noseOf(angles.back()) - column(rotation(last.orientations[fish]), 0)), 1e-9);
    EXPECT_EQ(baked[fish].positions.back(), last.positions[fish]);
    EXPECT_LT(length(baked[fish].joints[3].back() - last.joints[fish][3]), 1e-6);
  }
  EXPECT_THAT(refusalOf([&] { bake(school, std::vector<double>(kMostBakedPoses), nullptr); }),
              HasSubstr("too much"));
  EXPECT_THROW(bake(school, times, nullptr, [](double) { return false; }), Cancelled);
}

}  // namespace
}  // namespace jostle::maya
