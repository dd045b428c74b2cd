#include "contact/qp.h"

#include <gtest/gtest.h>

#include "shapes.h"

namespace jostle::testing {
namespace {

/// Hildreth's method: slow, and too simple to share a mistake with the active-set one.
Step projectByRelaxation(Step x, const std::vector<HalfSpace>& spaces) {
  std::vector<double> forces(spaces.size());
  for (int castShape = 0; castShape < 3000; ++castShape) {
    for (std::size_t k = 0; k < spaces.size(); ++k) {
      const auto& [normal, least] = spaces[k];
      const double push = std::max(-forces[k], (least - dot(normal, x)) / dot(normal, normal));
      forces[k] += push;
      x = added(x, normal, push);
    }
  }
  return x;
}

TEST(Projection, AgreesWithRelaxation) {
  Random random(6);
  for (int trial = 0; trial < 60; ++trial) {
    const auto randomStep = [&] {
      Step step{};
      for (int k = 0; k <= trial % 6; ++k) step[k] = random.uniform(-1, 1);
      return step;
    };
    std::vector<HalfSpace> spaces(1 + random.below(12));
    for (HalfSpace& space : spaces) space = {randomStep(), random.uniform(-0.3, -0.01)};
    const Step goal = added({}, randomStep(), 3);
    const Step found = solveQp(goal, spaces, 1e-12).value_or(Step{9});
    EXPECT_LT(length(added(found, projectByRelaxation(goal, spaces), -1)), 1e-5) << "trial " << trial;
  }
}

TEST(Projection, ReportsAnEmptyIntersection) {
  const std::array<HalfSpace, 2> opposed{{{{1}, 1}, {{-1}, 1}}};
  EXPECT_FALSE(solveQp({0, 1}, opposed, 1e-12));
}

}  // namespace
}  // namespace jostle::testing
