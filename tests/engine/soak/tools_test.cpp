// The judge's own geometry against the oracle, and the files, shrinking and exit status of the soak.
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "../shapes.h"
#include "depth.h"
#include "generator.h"
#include "shrink.h"
#include "support/oracle.h"
#include "tally.h"

namespace jostle::soak {
namespace {

Body randomBody(Random& random) {
  const Mesh mesh = testing::randomProp(random);
  return {mesh, {testing::randomLinear(random), random.inBall(0.7)}};
}

TEST(SoakDepth, AgreesWithTheOracle) {
  int proofs = 0;
  int sweeps = 0;
  for (int seed = 0; seed < testing::seeds(25); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Body mover = randomBody(random);
    const Body obstacle = randomBody(random);
    testing::Oracle oracle;
    oracle.setMover(mover.surface(), toMatrix(mover.matrix()));
    oracle.addObstacle(obstacle.surface(), toMatrix(obstacle.matrix()));
    for (int k = 0; k < 10; ++k) {
      const Vec3 from = random.inBall(2);
      const Vec3 to = from + random.inBall();
      EXPECT_EQ(meets(mover, obstacle, from), oracle.crosses(from));
      bool crosses = false;
      for (int step = 0; step <= 20; ++step) crosses = crosses || oracle.crosses(lerp(from, to, step / 20.0));
      const bool is_seen = sweepsInto(slideOf(mover, from, to), obstacle, 0).has_value();
      EXPECT_TRUE(is_seen || !crosses);
      EXPECT_TRUE(!is_seen || crosses || oracle.distance(lerp(from, to, 0.5)) < length(to - from) / 2);
      sweeps += crosses ? 1 : 0;
    }

    const Vec3 way = findWaysOut(mover, obstacle).shortest;
    EXPECT_FALSE(oracle.crosses(way));
    if (way == Vec3{}) continue;
    const auto within = [&](double r) {
      return findClearing(mover, obstacle, {{-r, -r, -r}, {r, r, r}}, r, 1000);
    };
    const Clearing wide = within(1.01 * length(way));
    EXPECT_FALSE(wide.is_proved);
    EXPECT_FALSE(wide.shift && oracle.crosses(*wide.shift));
    if (!within(length(way) / 2).is_proved) continue;
    ++proofs;
    for (int k = 0; k < 50; ++k) EXPECT_TRUE(oracle.crosses(random.inBall(length(way) / 2)));
  }
  EXPECT_GT(proofs, 10);
  EXPECT_GT(sweeps, 50);
}

std::string bytesOf(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(SoakRecording, PlaysTheSameOnceSavedAndRefusesDamage) {
  const std::filesystem::path path = "soak_recording_test.soak";
  const Recording recording = Generator(3).next();
  save(recording, path);
  EXPECT_EQ(perform(load(path)).ended, perform(recording).ended);

  const std::string bytes = bytesOf(path);
  const auto errorFor = [&](const std::string& damaged) -> std::string {
    std::ofstream(path, std::ios::binary) << damaged;
    try {
      load(path);
    } catch (const std::runtime_error& error) {
      return std::string(error.what()).substr(path.string().size());
    }
    return "none";
  };
  EXPECT_EQ(errorFor(bytes.substr(0, bytes.size() - 1)), ": it is cut short");
  EXPECT_EQ(errorFor("JOSTLE"), ": it is not a soak recording");
  EXPECT_EQ(errorFor(bytes.substr(0, bytes.find('\n') + 1) + '\2'), ": it is of a newer version");
  std::filesystem::remove(path);
}

TEST(SoakShrink, KeepsOnlyWhatTheFaultNeeds) {
  Recording recording;
  for (const double x : {0, 2, -3})
    recording.objects[recording.objects.size() + 1] = {testing::box(), {{}, {x, 0, 0}}};
  recording.grabbed = {1};
  for (const double x : {0.2, -0.5, 1.5, 0.0}) recording.events.emplace_back().vector.x = x;
  const Engine blind = [](Recording played) {
    if (played.objects.contains(2)) played.options.ignore = {2};
    return perform(played);
  };
  const Recording shrunk = shrink(recording, Check::kOverlap, blind);
  EXPECT_TRUE(judge(shrunk, blind).has(Check::kOverlap));
  EXPECT_EQ(shrunk.objects.size(), 2U);
  EXPECT_EQ(shrunk.events.size(), 1U);
}

/// Of a hundred gestures, the first `count` have this fault.
ExitStatus statusWith(Check check, int count) {
  std::istringstream list("rate lift 10  # one in a hundred\n\ncase tunnel.0\n");
  Tally tally{KnownFaults(list)};
  for (int k = 0; k < 100; ++k) {
    Verdict verdict;
    if (k < count) verdict.fail(check, "");
    tally.add(std::to_string(k), verdict);
  }
  return tally.status();
}

TEST(SoakTally, PassesOnlyTheCasesThatAreListed) {
  EXPECT_EQ(statusWith(Check::kLift, 0), ExitStatus::kClean);
  EXPECT_EQ(statusWith(Check::kTunnel, 1), ExitStatus::kClean);
  EXPECT_EQ(statusWith(Check::kTunnel, 2), ExitStatus::kWorse);
  EXPECT_EQ(statusWith(Check::kOverlap, 1), ExitStatus::kWorse);
  EXPECT_EQ(statusWith(Check::kLift, 1), ExitStatus::kAsBefore);
  EXPECT_EQ(statusWith(Check::kLift, 5), ExitStatus::kWorse);
  std::istringstream misspelt("rate lyft 10");
  EXPECT_THROW(KnownFaults{misspelt}, std::runtime_error);
}

TEST(SoakTally, KnowsOnlyFaultsThatArePinned) {
  const std::filesystem::path path = JOSTLE_SOAK_KNOWN;
  std::ifstream list(path);
  const KnownFaults known(list);
  std::set<std::string> pinned;
  for (const auto& file : std::filesystem::directory_iterator(path.parent_path() / "known"))
    pinned.merge(faultsNamedBy(file.path().filename().string()));
  for (const auto& [name, rate] : known.rates) EXPECT_TRUE(pinned.contains(name)) << name;
  for (const std::string& name : known.cases)
    EXPECT_TRUE(pinned.contains(*faultsNamedBy(name).begin())) << name;
}

}  // namespace
}  // namespace jostle::soak
