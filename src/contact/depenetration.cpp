// Meshes are not convex, so no single separating axis gives the answer. Instead, runners race outward in
// likely directions, cheapest first, each skipping to where the crossings that hold it let go. A runner that
// comes clear slides back toward the start until it rests.
#include "contact/depenetration.h"

#include "base/assert.h"
#include "base/tolerances.h"
#include "contact/enclosure.h"
#include "contact/qp.h"

namespace jostle {
namespace {

/// Up to this many crossings at the start have a say in the directions, through this many of their normals.
constexpr std::size_t kSampleCrossings = 2048;
constexpr std::size_t kMainNormals = 4;

/// Two directions count as one if their cosine is above these: for runners, for normals, and for hints.
constexpr double kSameRunner = 0.9999;
constexpr double kSameNormal = 0.97;
constexpr double kSameHint = 0.95;

/// A surface whose normal rises by more than this is ground. A way whose cosine with a normal is below the
/// negative of it leads out through that surface's back.
constexpr double kFacing = 0.3;

/// How much longer a way seems that leads out through the back of a surface, and through the ground.
constexpr double kThroughBackCost = 4;
constexpr double kThroughGroundCost = 50;

/// A runner that heads straight up gains on the others by this share, so that it finishes first in a near
/// tie.
constexpr double kUpwardLead = 0.1;
/// A later finisher wins only if its way is shorter by more than this share.
constexpr double kTie = 1e-3;

/// A stride is at least this share of the distance so far, and this many gaps. Otherwise a fine mesh, whose
/// triangles each let go at once, would take thousands.
constexpr double kLeastStride = 0.2;
constexpr double kLeastStrideGaps = 0.1;

/// The directions round the mover's own box are for a mere touch, and go no further than this many gaps.
constexpr double kTouchWayGaps = 8;

constexpr int kMaxSlides = 64;

struct Runner {
  std::size_t number;
  Vec3 direction;
  double cost;  // how long a unit of its way seems
  double pace;  // the same, with its lead for heading up
  double reach;
  double distance = 0;
};

/// Returns the commonest few of the normals on one side of the crossings.
std::vector<Vec3> mainNormals(std::span<const Crossing> crossings, Vec3 Crossing::*side) {
  std::vector<std::pair<Vec3, int>> groups;
  for (const Crossing& crossing : crossings) {
    const Vec3 normal = crossing.*side;
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& other) {
      return std::abs(dot(other.first, normal)) > kSameNormal;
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

/// Returns true if the search may not go this way, because it leads down through ground that is crossed.
bool isBarredByGround(const DepenetrationSearch& search, Vec3 direction,
                      std::span<const Crossing> crossings) {
  constexpr double kLevel = 1e-3;
  return !search.may_pass_ground && dot(direction, search.up) < -kLevel &&
         std::any_of(crossings.begin(), crossings.end(), [&](const Crossing& crossing) {
           return dot(crossing.obstacle_normal, search.up) > kFacing &&
                  dot(crossing.obstacle_normal, direction) < -kLevel;
         });
}

/// Returns the mean of the obstacles' normals, which is short where they disagree.
Vec3 meanNormal(std::span<const Crossing> crossings) {
  Vec3 sum;
  for (const Crossing& crossing : crossings) sum += crossing.obstacle_normal;
  return sum / static_cast<double>(std::max<std::size_t>(crossings.size(), 1));
}

std::vector<Runner> chooseRunners(std::span<const Crossing> crossings, const DepenetrationSearch& search) {
  const Vec3 facing = meanNormal(crossings);
  Vec3 inward;  // the sum of the obstacles' normals, each turned toward the mover's middle
  for (const auto& [triangles, mover_normal, normal] : crossings)
    inward += dot(normal, triangles.obstacle[0]) > 0 ? -normal : normal;

  std::vector<Runner> runners;
  const auto offer = [&](Vec3 way, double alike = kSameRunner, double reach = kInfinity) {
    for (const Vec3 direction : {normalized(way), -normalized(way)}) {
      const auto same = [&](const Runner& other) { return dot(other.direction, direction) > alike; };
      if (direction == Vec3{} || std::any_of(runners.begin(), runners.end(), same) ||
          isBarredByGround(search, direction, crossings))
        continue;
      const double rise = dot(direction, search.up);
      const bool into_ground = dot(facing, search.up) > kFacing && rise < 0;
      const double cost = !leadsThroughBack(direction, facing) ? 1
                          : into_ground                        ? kThroughGroundCost
                                                               : kThroughBackCost;
      runners.push_back(
          {runners.size(), direction, cost, (1 - kUpwardLead * rise) * cost, std::min(reach, search.reach)});
    }
  };
  for (const Vec3 way : {search.up, facing, inward}) offer(way);
  const std::vector<Vec3> main = mainNormals(crossings, &Crossing::obstacle_normal);
  for (std::size_t i = 0; i < main.size(); ++i) {
    offer(main[i]);
    for (std::size_t j = 0; j < i; ++j) {  // sums of normals lead out of the corners of a room
      for (const Vec3 two : {main[i] + main[j], main[i] - main[j]}) {
        offer(two);
        for (std::size_t k = 0; k < j && i < 3; ++k) {
          offer(two + main[k]);
          offer(two - main[k]);
        }
      }
    }
  }
  for (const Vec3 normal : mainNormals(crossings, &Crossing::mover_normal)) offer(normal);
  for (const Vec3 hint : search.hints) offer(hint, kSameHint);
  for (const Vec3 way : directionsRound(search.axes)) offer(way, kSameRunner, kTouchWayGaps * search.gap);
  return runners;
}

/// Takes a runner on to where these crossings let go.
void stride(Runner& runner, std::span<const Crossing> crossings, double gap) {
  double length = std::max(kLeastStride * runner.distance, kLeastStrideGaps * gap);
  for (const Crossing& crossing : crossings)
    length = std::max(
        length, exitDistance(crossing.triangles.mover, crossing.triangles.obstacle, runner.direction, gap));
  runner.distance += length;
}

class OneObstacle final : public DepenetrationSpace {
 public:
  /// If `solid_up` is given, the mover counts as a solid, and that is the scene's up.
  OneObstacle(const MeshInstance& mover, const MeshInstance& obstacle, double gap,
              std::optional<Vec3> solid_up = {})
      : mover_(mover), obstacle_(obstacle), gap_(gap), solid_up_(solid_up) {}

  [[nodiscard]] std::vector<Crossing> crossingsAt(Vec3 offset, std::size_t most) const override {
    std::vector<Crossing> found;
    findCrossings(shifted(mover_, offset), obstacle_, gap_, most, found);
    return found;
  }
  std::optional<Vec3> advance(std::size_t /*runner*/, Vec3 target) override { return target; }
  std::optional<Vec3> finish(Vec3 offset) override {
    if (solid_up_ && encloses(shifted(mover_, offset), obstacle_, *solid_up_)) return {};
    return slideBack(mover_, obstacle_, offset, gap_);
  }

 private:
  const MeshInstance& mover_;
  const MeshInstance& obstacle_;
  double gap_;
  std::optional<Vec3> solid_up_;
};

}  // namespace

void findCrossings(const MeshInstance& mover, const MeshInstance& obstacle, double gap, std::size_t most,
                   std::vector<Crossing>& found) {
  for (const TrianglePair pair : nearPairs(mover, obstacle, kClearGaps * gap, most))
    found.push_back({{mover, obstacle, pair}, mover.normal(pair.mover), obstacle.normal(pair.obstacle)});
}

std::array<Vec3, 13> directionsRound(const Mat3& axes) {
  std::array<Vec3, 13> ways;
  for (int cell = 0; cell < 13; ++cell) {
    const std::array<int, 3> place{cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
    for (int axis = 0; axis < 3; ++axis) ways[cell] += normalized(axes.column[axis]) * place[axis];
  }
  return ways;
}

std::optional<Vec3> depenetrate(DepenetrationSpace& space, const DepenetrationSearch& search) {
  JOSTLE_ASSERT(search.gap > 0 && search.finishers > 0 && search.crossings_per_stride > 0);
  std::vector<Runner> runners = chooseRunners(space.crossingsAt({}, kSampleCrossings), search);
  for (Runner& runner : runners) runner.distance = space.headStart(runner.direction);
  std::optional<Vec3> best;
  double least = kInfinity;
  for (int finished = 0; finished < search.finishers && !runners.empty();) {
    // Take the runner that seems to have gone the least way. Once it is far behind a finisher, so are all the
    // rest.
    const auto runner = std::min_element(
        runners.begin(), runners.end(),
        [](const Runner& a, const Runner& b) { return a.distance * a.pace < b.distance * b.pace; });
    if (runner->distance * runner->pace > 2 * least) break;

    // Send it on, and see what holds it there.
    const std::optional<Vec3> offset = space.advance(runner->number, runner->direction * runner->distance);
    const std::vector<Crossing> crossings =
        offset ? space.crossingsAt(*offset, search.crossings_per_stride) : std::vector<Crossing>{};

    // If it is held, it strides on. If it is clear, it slides back and finishes.
    if (!crossings.empty()) {
      stride(*runner, crossings, search.gap);
      if (runner->distance <= runner->reach && !isBarredByGround(search, normalized(*offset), crossings))
        continue;
    } else if (const std::optional<Vec3> end = offset ? space.finish(*offset) : std::nullopt) {
      ++finished;
      if (length(*end) * runner->cost < (1 - kTie) * least) {
        best = end;
        least = length(*end) * runner->cost;
      }
    }
    runners.erase(runner);
  }
  return best;
}

std::optional<Vec3> depenetrate(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                                double reach, bool is_solid) {
  OneObstacle space(mover, obstacle, gap, is_solid ? std::optional(up) : std::nullopt);
  return depenetrate(space, {gap, up, mover.matrix.linear, reach});
}

Vec3 facingOf(const MeshInstance& mover, const MeshInstance& obstacle, double gap) {
  return meanNormal(OneObstacle(mover, obstacle, gap).crossingsAt({}, kSampleCrossings));
}

bool leadsThroughBack(Vec3 direction, Vec3 facing) { return dot(direction, facing) < -kFacing; }

std::optional<double> firstExit(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 direction,
                                double gap, double reach) {
  const OneObstacle space(mover, obstacle, gap);
  Runner runner{0, direction, 1, 1, reach};
  while (runner.distance < reach) {
    const std::vector<Crossing> crossings = space.crossingsAt(direction * runner.distance, 1);
    if (crossings.empty()) return runner.distance;
    stride(runner, crossings, gap);
  }
  return {};
}

Vec3 slideBack(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap) {
  // This is a drag's constrained move in its simplest form, with one obstacle and no turning.
  const Gaps gaps{gap, kSunkStopGaps * gap};
  std::vector<HalfSpace> spaces;
  for (int iteration = 0; iteration < kMaxSlides; ++iteration) {
    const auto step = solveQp({-offset.x, -offset.y, -offset.z}, spaces, kDoneGaps * gap);
    if (!step || length(*step) < kTinyGaps * gap) break;
    const Vec3 travel{(*step)[0], (*step)[1], (*step)[2]};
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

}  // namespace jostle
