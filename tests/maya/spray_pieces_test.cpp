// The pool of objects that spray is baked to.
#include "core/spray_pieces.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "jostle/math.h"

namespace jostle::maya {
namespace {

constexpr double kSprayStep = 1.0 / 24;

SchoolSettings oftenLeaping(int count) {
  SchoolSettings settings;
  settings.count = count;
  settings.leap_rate = 3;
  settings.threads = 1;
  return settings;
}

std::vector<double> sprayTimes() {
  std::vector<double> times;
  for (int frame = 48; frame < 84; ++frame) times.push_back(frame * kSprayStep);
  return times;
}

/// Returns how many of the objects show at a time, which must be one of the baked frames.
std::size_t shownAt(const std::vector<PooledObject>& pool, double time) {
  return static_cast<std::size_t>(std::ranges::count_if(pool, [&](const PooledObject& object) {
    const auto after = std::ranges::upper_bound(object.times, time + 1e-9);
    return after != object.times.begin() && object.visible[after - object.times.begin() - 1] == 1;
  }));
}

TEST(MayaSpray, AnObjectIsUsedAgainAndIsHiddenAndTinyOnItsWayToAnotherPiece) {
  School school(oftenLeaping(8));
  const BakedSpray baked = bakeSpray(school, sprayTimes(), kSprayStep);
  EXPECT_EQ(baked.share, 1);
  for (const double time : sprayTimes())
    EXPECT_EQ(shownAt(baked.pools[0], time), school.spray(time).droplets.size());
  int jumps = 0;
  for (const std::vector<PooledObject>& pool : baked.pools) {
    for (const PooledObject& object : pool) {
      EXPECT_EQ(object.visible.back(), 0);
      for (std::size_t k = 1; k < object.times.size(); ++k) {
        ASSERT_GT(object.times[k], object.times[k - 1] + 0.4 * kSprayStep);
        if (length(object.positions[k] - object.positions[k - 1]) < 1) continue;
        ++jumps;
        EXPECT_EQ(object.visible[k - 1] + object.visible[k], 0);
        EXPECT_LT(length(object.scales[k - 1]) + length(object.scales[k]), 0.01);
      }
    }
  }
  EXPECT_GT(jumps, 0);
}

TEST(MayaSpray, TooMuchIsThinnedToTheBudget) {
  School school(oftenLeaping(30));
  const BakedSpray baked = bakeSpray(school, sprayTimes(), kSprayStep, {.at_once = 100});
  std::size_t most = 0;
  for (const double time : sprayTimes()) most = std::max(most, shownAt(baked.pools[0], time));
  EXPECT_LT(baked.share, 0.5);
  EXPECT_NEAR(static_cast<double>(most), 100, 30);
  EXPECT_THROW(bakeSpray(school, sprayTimes(), kSprayStep, {}, [](double) { return false; }), Cancelled);
}

}  // namespace
}  // namespace jostle::maya
