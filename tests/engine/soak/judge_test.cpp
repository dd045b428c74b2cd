// Planted faults: each check fails an engine that is broken in its way, and passes the honest one.
#include "judge.h"

#include <gtest/gtest.h>

#include "../shapes.h"
#include "body.h"

namespace jostle::soak {
namespace {

using testing::box;

constexpr ObjectId kProp = 1;
constexpr ObjectId kOther = 2;

Object cubeAt(Vec3 place, const Mat3& linear = {}) { return {box(), {linear, place}}; }
/// Its top is at a height of 2.
Object table() { return {box({6, 1, 6}), {{}, {0, 1.5, 0}}}; }
Object thinWall() { return {testing::sheet(8), {toMat3(fromTurn({0, 0, kPi / 2})), {2, 4, 0}}}; }

Event moveBy(Vec3 offset) { return {{}, EventKind::kMove, offset}; }
Event turnBy(Vec3 axis, double angle) { return {{}, EventKind::kRotate, axis, angle}; }
Event scaleBy(Vec3 factors) { return {{}, EventKind::kScale, factors}; }

/// A room with these props in it. The first is grabbed.
Recording gestureOf(const std::vector<Object>& props, std::vector<Event> events) {
  Recording recording;
  recording.objects[kRoomId] = {box({10, 10, -10}), {{}, {0, 5, 0}}};
  for (const Object& prop : props) recording.objects.emplace(recording.objects.size(), prop);
  recording.grabbed = {kProp};
  recording.options.pivot = props[0].matrix.translation;
  recording.events = std::move(events);
  return recording;
}

/// An engine that does something other than what it was asked.
Engine mishearing(const std::function<void(Recording&)>& change) {
  return [=](Recording recording) {
    change(recording);
    return perform(recording);
  };
}

/// An engine that reports something other than what it did.
Engine misreporting(const std::function<void(Performance&)>& change) {
  return [=](const Recording& recording) {
    Performance performance = perform(recording);
    change(performance);
    return performance;
  };
}

Engine blindTo(ObjectId id) {
  return mishearing([=](Recording& r) { r.options.ignore.push_back(id); });
}
Engine confinedTo(Vec3 line) {
  return mishearing([=](Recording& r) { r.options.within = {line}; });
}
Engine sinkingBy(double depth) {
  return mishearing([=](Recording& r) { r.options.sink = depth; });
}
Engine seeingGhost(const Object& ghost) {
  return [=](Recording recording) {
    recording.objects[9] = ghost;
    return perform(recording);
  };
}

std::string faultsIn(const Verdict& verdict) {
  std::string text;
  for (const Fault& fault : verdict.faults)
    text += std::string(nameOf(fault.check)) + ": " + fault.detail + "\n";
  return text;
}

void expectCaught(Check check, const Recording& recording, const Engine& planted,
                  const Engine& honest = perform) {
  const Verdict clean = judge(recording, honest);
  EXPECT_EQ(faultsIn(clean), "");
  EXPECT_GT(clean.checks[static_cast<std::size_t>(check)], 0) << "The honest engine was never checked.";
  const Verdict faulty = judge(recording, planted);
  EXPECT_TRUE(faulty.has(check)) << "It found only: " << faultsIn(faulty);
}

void expectExcused(Excuse excuse, const Recording& recording, const Engine& engine = perform) {
  const Verdict verdict = judge(recording, engine);
  EXPECT_EQ(faultsIn(verdict), "");
  EXPECT_GT(verdict.excuses[static_cast<std::size_t>(excuse)], 0);
}

Recording freeMove() { return gestureOf({cubeAt({0, 3, 0})}, {moveBy({1, 1, 0})}); }
Recording cubeTowardCube() {
  return gestureOf({cubeAt({0, 0.5, 0}), cubeAt({2, 0.5, 0})}, {moveBy({1.5, 0, 0})});
}

TEST(SoakJudge, SeesAnEventThatNeverEnds) {
  expectCaught(Check::kHang, freeMove(),
               misreporting([](Performance& p) { p.events[0].result.status = Status::kUnfinished; }));
}

TEST(SoakJudge, SeesAWrongPose) {
  expectCaught(Check::kPose, freeMove(), mishearing([](Recording& r) { r.events[0].vector.x += 1e-4; }));
  Recording snapping = gestureOf({cubeAt({0, 3, 0})}, {moveBy({1.1, 0, 0}), turnBy(kUp, 0.3)});
  snapping.options.snap = {0.25, 0, 0};
  expectCaught(Check::kPose, snapping, mishearing([](Recording& r) { r.options.snap = {}; }));
  expectCaught(Check::kPose, snapping, mishearing([](Recording& r) { r.events[1].angle += 1e-6; }));
}

TEST(SoakJudge, SeesAStrayFromTheLine) {
  Recording recording = freeMove();
  recording.options.within = {{1, 0, 0}};
  expectCaught(Check::kLimits, recording, confinedTo({1, 0.002, 0}));
}

TEST(SoakJudge, SeesAPushThatIsNotReported) {
  Recording recording = cubeTowardCube();
  recording.options.push = {kOther};
  expectCaught(Check::kBystander, recording,
               misreporting([](Performance& p) { p.events[0].result.pushed = {}; }));
}

TEST(SoakJudge, SeesABlockWithNoContact) {
  expectCaught(Check::kContact, cubeTowardCube(),
               misreporting([](Performance& p) { p.events[0].result.contacts = {}; }));
}

TEST(SoakJudge, SeesAnOverlapOfTwoGapsBetweenCoplanarFaces) {
  Recording recording = cubeTowardCube();
  recording.events = {moveBy({1 + 2 * kGapShare * std::sqrt(3.0), 0, 0})};
  expectCaught(Check::kOverlap, recording, blindTo(kOther));
  recording.events = {moveBy({1, 0, 0})};
  expectExcused(Excuse::kFlush, recording);
}

TEST(SoakJudge, MeasuresAnOverlapByTheSmallerOfTheTwo) {
  const Object speck = cubeAt({1.005, 3, 0.1}, diagonal({0.01, 0.01, 0.01}));
  expectCaught(Check::kOverlap, gestureOf({cubeAt({0, 3, 0}), speck}, {moveBy({0.50005, 0, 0})}),
               blindTo(kOther));
}

TEST(SoakJudge, SeesAJumpThroughAWall) {
  const std::vector<Event> jump{moveBy({4, 0, 0})};
  expectCaught(Check::kTunnel, gestureOf({cubeAt({0, 3, 0}), thinWall()}, jump), blindTo(kOther));
  // No pose on the way has any depth when one sheet passes flat through another.
  const Object tile{testing::sheet(1), {thinWall().matrix.linear, {0, 3, 0}}};
  expectCaught(Check::kTunnel, gestureOf({tile, thinWall()}, jump), blindTo(kOther));
}

TEST(SoakJudge, TellsGoingRoundFromGoingThrough) {
  const Object post = cubeAt({2, 3, 0.6}, toMat3(fromTurn({0, kPi / 4, 0})));
  const Recording recording = gestureOf({cubeAt({0, 3, 0}), post}, {moveBy({4, 0, 0})});
  ASSERT_EQ(perform(recording).ended, blindTo(kOther)(recording).ended);
  expectCaught(Check::kTunnel, recording, blindTo(kOther));
}

TEST(SoakJudge, SeesATurnThroughAPost) {
  const Object rod{box({4, 0.01, 0.01}), {{}, {0, 3, 0}}};
  const Object post{box({0.01, 1, 0.01}), {{}, {1.8, 3, -0.09}}};
  Recording recording = gestureOf({rod, post}, {turnBy(kUp, 0.09)});
  recording.options.give_way = false;
  expectCaught(Check::kTunnel, recording, blindTo(kOther));
}

TEST(SoakJudge, SeesAPushThroughAWall) {
  Recording recording =
      gestureOf({cubeAt({-1.5, 0.5, 0}), thinWall(), cubeAt({0, 0.5, 0})}, {moveBy({2.9, 0, 0})});
  recording.options.push = {3};
  expectCaught(Check::kTunnel, recording, misreporting([](Performance& p) {
                 p.events[0].path.push_back({{3, {{}, {3, 0.5, 0}}}});
               }));
}

TEST(SoakJudge, SeesASunkPropGoDeeper) {
  const Recording recording = gestureOf({cubeAt({0, 2.45, 0}), table()}, {moveBy({1, -1, 0})});
  expectCaught(Check::kDeeper, recording, sinkingBy(0.051));
  const Recording turning = gestureOf({cubeAt({0, 2.45, 0}), table()}, {turnBy({1, 0, 0}, 0.3)});
  expectCaught(Check::kDeeper, turning, blindTo(kOther));
}

TEST(SoakJudge, SeesASunkPropJumpOutOfTheFarSide) {
  const Object shelf{testing::sheet(6), {{}, {0, 3, 0}}};
  const Recording recording = gestureOf({cubeAt({0, 3.45, 0}), shelf}, {moveBy({0.5, -2, 0})});
  expectCaught(Check::kDeeper, recording, blindTo(kOther));
}

TEST(SoakJudge, SeesAPropGoThroughTheFloor) {
  expectCaught(Check::kRoom, gestureOf({cubeAt({0, 0.45, 0})}, {moveBy({1, -1, 0})}), sinkingBy(0.051));
}

TEST(SoakJudge, HoldsSinkToItsDepthAndToWhatIsBeneath) {
  Recording down = gestureOf({cubeAt({0, 3, 0}), table()}, {moveBy({0, -1, 0})});
  down.options.sink = 0.1;
  expectCaught(Check::kSink, down, sinkingBy(0.101));
  down.events = {moveBy({0, -2.5, 0})};
  expectCaught(Check::kTunnel, down, blindTo(kOther));
  Recording sideways = gestureOf({cubeAt({0, 3, 0}), thinWall()}, {moveBy({1.55, 0, 0})});
  sideways.options.sink = 0.1;
  expectCaught(Check::kSink, sideways, blindTo(kOther));
}

TEST(SoakJudge, SeesATwinEnteredAgain) {
  const Recording recording =
      gestureOf({cubeAt({0, 3, 0}), cubeAt({0, 3, 0})}, {moveBy({0.5, 0, 0}), moveBy({2, 0, 0}), moveBy({})});
  expectCaught(Check::kTwin, recording, blindTo(kOther));
  expectExcused(Excuse::kTwin, recording);
}

TEST(SoakJudge, LetsAStackOfTwinsLeaveItsOriginals) {
  const Object low = cubeAt({0, 0.5, 0});
  const Object high = cubeAt({0, 1.5, 0});
  Recording recording = gestureOf({low, high, low, high}, {moveBy({0, 1, 0}), moveBy({0, 3, 0}), moveBy({})});
  recording.grabbed = {1, 2};
  expectExcused(Excuse::kStackOfTwins, recording);
  expectCaught(Check::kTwin, recording, blindTo(4));
}

TEST(SoakJudge, SeesAStopInThinAir) {
  expectCaught(Check::kThinAir, gestureOf({cubeAt({0, 0.5, 0})}, {moveBy({0, 3, 0}), moveBy({0, -1, 0})}),
               seeingGhost(cubeAt({0, 2, 0})));
}

TEST(SoakJudge, ExcusesATurnedPropOnlyWhileItIsBuried) {
  // It starts in the table, comes out, turns, and is then stopped above it by a contact that names the table.
  const Recording out =
      gestureOf({cubeAt({0, 2.45, 0}), table()}, {moveBy({0, 3, 0}), turnBy(kUp, 0.5), moveBy({0, -1, 0})});
  expectCaught(Check::kThinAir, out, [](Recording recording) {
    if (recording.events.size() == 3)
      recording.events[2].edits = {{kOther, {{table().mesh, {{}, {0, 2, 0}}}}, {}}};
    return perform(recording);
  });
  // This one shrinks until it is wholly inside the table, and is held at the depth that it started at.
  const Recording in =
      gestureOf({cubeAt({0, 2.3, 0}), table()}, {scaleBy({0.1, 0.1, 0.1}), moveBy({0, -1, 0})});
  expectExcused(Excuse::kBuried, in);
}

TEST(SoakJudge, SeesAStopOnASlope) {
  const Object slope{testing::sheet(6), {toMat3(fromTurn({0, 0, 0.2})), {0, 2, 0}}};
  Recording recording = gestureOf({cubeAt({0, 3, 0}), slope}, {moveBy({0, -1, 0})});
  expectCaught(Check::kFalseStop, recording, confinedTo(kUp));
  recording.options.snap.offset = 0.25;
  expectCaught(Check::kFalseStop, recording, confinedTo(kUp));
}

TEST(SoakJudge, SeesASunkPropThatWillNotSlide) {
  expectCaught(Check::kSunkStop, gestureOf({cubeAt({0, 2.45, 0}), table()}, {moveBy({1, -1, 0})}),
               confinedTo(kUp));
  Recording bedding = gestureOf({cubeAt({0, 3, 0}), table()}, {moveBy({1, -1, 0})});
  bedding.options.sink = 0.1;
  expectCaught(Check::kSunkStop, bedding, confinedTo(kUp));
}

TEST(SoakJudge, SeesAPropTrappedByAPebble) {
  for (const double height : {0.02, 0.3}) {  // through its base, and wholly inside it
    const Object pebble = cubeAt({0.1, height, 0}, diagonal({0.1, 0.1, 0.1}));
    const Recording recording = gestureOf({cubeAt({0, 0.5, 0}), pebble}, {moveBy({0, 0.05, 0}), moveBy(kUp)});
    expectCaught(Check::kLift, recording, confinedTo({1, 0, 0}), blindTo(kOther));
    expectExcused(Excuse::kLiftingOut, recording, blindTo(kOther));
  }
}

TEST(SoakJudge, SeesASunkPropThatCannotLeave) {
  expectCaught(Check::kLeave, gestureOf({cubeAt({0, 2.45, 0}), table()}, {}), confinedTo({1, 0, 0}));
}

TEST(SoakJudge, SeesAPathThatIsOnlyTakenWithPauses) {
  expectCaught(Check::kPause, cubeTowardCube(), mishearing([](Recording& r) {
                 if (r.options.time_budget == 0) r.options.ignore = {kOther};
               }));
}

TEST(SoakJudge, SeesACancelThatLeavesSomethingMoved) {
  Recording recording = cubeTowardCube();
  recording.options.push = {kOther};
  expectCaught(Check::kCancel, recording,
               misreporting([](Performance& p) { p.cancelled[kOther] = p.ended[kOther]; }));
}

TEST(SoakJudge, SeesAReplayThatDiffers) {
  Recording recording = freeMove();
  recording.options.record = true;
  expectCaught(Check::kReplay, recording, misreporting([](Performance& p) { p.replays = false; }));
}

}  // namespace
}  // namespace jostle::soak
