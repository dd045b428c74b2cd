// Likely directions race outward, cheapest first, each skipping to where the pair of triangles that
// holds it lets go. The first to come clear slides back toward the start until it rests.
#include "contact/depenetration.h"

#include "base/tolerances.h"
#include "contact/qp.h"

namespace jostle {
namespace {

constexpr std::size_t kSamplePairs = 2048;
constexpr std::size_t kMainNormals = 4;

/// How much longer a way seems that leads out through the back of a surface, and through the ground.
constexpr double kThroughBackCost = 4;
constexpr double kThroughGroundCost = 50;

struct Runner {
  Vec3 direction;
  double cost;  // for each unit of distance
  double reach;
  double distance = 0;
};

/// The commonest few of the normals.
std::vector<Vec3> mainNormals(const std::vector<Vec3>& normals) {
  std::vector<std::pair<Vec3, int>> groups;
  for (const Vec3 normal : normals) {
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& other) {
      return std::abs(dot(other.first, normal)) > 0.97;
    });
    if (group != groups.end()) {
      ++group->second;
    } else if (groups.size() < 8 * kMainNormals && normal != Vec3{}) {
      groups.emplace_back(normal, 1);
    }
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<Vec3> main;
  for (std::size_t k = 0; k < std::min(groups.size(), kMainNormals); ++k) main.push_back(groups[k].first);
  return main;
}

std::vector<Runner> chooseRunners(const MeshInstance& mover, const MeshInstance& obstacle, double gap,
                                  Vec3 up, double reach) {
  std::vector<Vec3> theirs;
  std::vector<Vec3> mine;
  Vec3 facing;
  Vec3 inward;  // the same normals, each turned toward the mover's middle
  for (const TrianglePair pair : nearPairs(mover, obstacle, kClearGaps * gap, kSamplePairs)) {
    const Vec3 normal = obstacle.normal(pair.obstacle);
    theirs.push_back(normal);
    mine.push_back(mover.normal(pair.mover));
    facing += normal;
    inward += dot(normal, mover.centre() - obstacle.triangle(pair.obstacle)[0]) < 0 ? -normal : normal;
  }
  facing = facing / static_cast<double>(std::max<std::size_t>(theirs.size(), 1));

  std::vector<Runner> runners;
  const auto offer = [&](Vec3 way, double how_far) {
    for (const Vec3 direction : {normalized(way), -normalized(way)}) {
      const auto same = [&](const Runner& other) { return dot(other.direction, direction) > 0.9999; };
      if (direction == Vec3{} || std::any_of(runners.begin(), runners.end(), same)) continue;
      const double rise = dot(direction, up);
      double cost = 1 - 0.1 * rise;
      if (dot(direction, facing) < -0.3) {
        cost *= dot(facing, up) > 0.3 && rise < 0 ? kThroughGroundCost : kThroughBackCost;
      }
      runners.push_back({direction, cost, how_far});
    }
  };
  for (const Vec3 way : {up, facing, inward}) offer(way, reach);
  const std::vector<Vec3> main = mainNormals(theirs);
  for (std::size_t i = 0; i < main.size(); ++i) {
    offer(main[i], reach);
    for (std::size_t j = 0; j < i; ++j) {  // the corners of a room that is one mesh
      for (const Vec3 two : {main[i] + main[j], main[i] - main[j]}) {
        offer(two, reach);
        for (std::size_t k = 0; k < j && i < 3; ++k) {
          offer(two + main[k], reach);
          offer(two - main[k], reach);
        }
      }
    }
  }
  for (const Vec3 normal : mainNormals(mine)) offer(normal, reach);
  for (int cell = 0; cell < 13; ++cell) {  // for a mere touch, every way round the mover's box
    const std::array<int, 3> place{cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
    Vec3 way;
    for (int axis = 0; axis < 3; ++axis) way += normalized(mover.matrix.linear.column[axis]) * place[axis];
    offer(way, std::min(reach, 8 * gap));
  }
  return runners;
}

}  // namespace

Vec3 slideBack(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap) {
  const Gaps gaps{gap, kSunkStopGaps * gap};
  std::vector<HalfSpace> spaces;
  for (int iteration = 0; iteration < 64; ++iteration) {
    const auto x = solveQp({-offset.x, -offset.y, -offset.z}, spaces, 1e-4 * gap);
    if (!x || length(*x) < kTinyGaps * gap) break;
    const Vec3 travel{(*x)[0], (*x)[1], (*x)[2]};
    double limit = 1;
    const auto hit = castShape(sliding(shifted(mover, offset), travel), obstacle, gaps, limit);
    if (limit > 0) {
      offset += travel * limit;
      spaces.clear();
    } else if (hit) {
      const Vec3 n = hit->impact.closest.normal;
      spaces.push_back(
          {{n.x, n.y, n.z}, dot(n, travel) * hit->impact.time + gap - hit->impact.closest.distance});
    }
  }
  return offset;
}

std::optional<Vec3> depenetrate(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                                double reach) {
  std::vector<Runner> runners = chooseRunners(mover, obstacle, gap, up, reach);
  while (!runners.empty()) {
    const auto runner = std::min_element(
        runners.begin(), runners.end(),
        [](const Runner& a, const Runner& b) { return a.distance * a.cost < b.distance * b.cost; });
    const MeshInstance moved = shifted(mover, runner->direction * runner->distance);
    const std::vector<TrianglePair> holding = nearPairs(moved, obstacle, kClearGaps * gap, 1);
    if (holding.empty()) return slideBack(mover, obstacle, runner->direction * runner->distance, gap);
    const PlacedPair pair(moved, obstacle, holding[0]);
    // The least stride keeps fine meshes, whose triangles each let go at once, from taking thousands.
    runner->distance += std::max(
        {exitDistance(pair.mover, pair.obstacle, runner->direction, gap), 0.2 * runner->distance, 0.1 * gap});
    if (runner->distance > runner->reach) runners.erase(runner);
  }
  return {};
}

}  // namespace jostle
