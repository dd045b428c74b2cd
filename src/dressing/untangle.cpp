// Likely directions race outward, cheapest first. Each is a drag that ignores what the group is in and slides
// along everything else, so none leads through a wall. The first few to come clear slide back toward the
// start, and the nearest wins.
#include "dressing/untangle.h"

#include <memory>
#include <numeric>
#include <utility>

#include "base/check.h"
#include "collision/sphere_cast.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "drag/gesture.h"

namespace jostle {
namespace {

constexpr std::size_t kSamplePairs = 256;
constexpr std::size_t kMaxNormals = 16;
constexpr int kFinishers = 3;
constexpr int kMaxStrides = 200;

/// How much longer a way seems that leads out through the back of a surface.
constexpr double kThroughBackCost = 3;

/// A surface whose normal rises by this much is ground.
constexpr double kGroundRise = 0.3;

/// A hollow this many times the size of what is in it is taken for a room.
constexpr double kRoomSizes = 4;

struct Runner {
  Vec3 direction;
  double cost = 1;  // for each unit of distance
  double distance = 0;
  int strides = 0;
  std::unique_ptr<Gesture> drag;
};

/// A pair of triangles that keeps the group in an obstacle.
struct Crossing {
  PlacedPair placed;
  Vec3 facing;      // the obstacle's normal
  Vec3 own_facing;  // the group's
};

class Escape {
 public:
  /// The way may lead through the `holders`, and through whatever is `passable`.
  Escape(Transaction& transaction, const Group& group, std::vector<ObjectId> holders,
         std::span<const ObjectId> passable)
      : transaction_(transaction), world_(transaction.world()), group_(group), holders_(std::move(holders)) {
    options_.ignore = holders_;
    std::copy_if(passable.begin(), passable.end(), std::back_inserter(options_.ignore),
                 [&](ObjectId id) { return std::find(group.begin(), group.end(), id) == group.end(); });
    std::sort(options_.ignore.begin(), options_.ignore.end());
    for (const ObjectId id : group) {
      start_.push_back(world_.instance(id));
      if (!world_.hasTriangles(id)) continue;
      solids_.push_back(world_.instance(id));
      gap_ = std::min(gap_, gapOf(world_, solids_.back()));
      box_ = merged(box_, solids_.back().bounds());
    }
  }

  bool run() {
    std::vector<Runner> runners = chooseRunners();
    std::optional<Vec3> best;
    double least = kInfinity;
    for (int finished = 0; finished < kFinishers && !runners.empty();) {
      const auto runner = std::min_element(runners.begin(), runners.end(), [](const auto& a, const auto& b) {
        return a.distance * a.cost < b.distance * b.cost;
      });
      if (runner->distance * runner->cost > 2 * least) break;
      const Vec3 offset = advance(*runner);
      const std::vector<Crossing> holds = holdsAt(offset, 16);
      if (!holds.empty()) {
        if (!stride(*runner, offset, holds)) runners.erase(runner);
        continue;
      }
      if (const auto end = isBuried(offset) ? std::nullopt : slideBack(offset)) {
        ++finished;
        if (length(*end) * runner->cost < least) best = end;
        least = std::min(least, length(*end) * runner->cost);
      }
      runners.erase(runner);
    }
    if (best) placeAt(*best);
    return best.has_value();
  }

 private:
  [[nodiscard]] std::vector<Crossing> holdsAt(Vec3 offset, std::size_t most) const {
    std::vector<Crossing> holds;
    for (const MeshInstance& solid : solids_) {
      const MeshInstance body = shifted(solid, offset);
      for (const ObjectId id : world_.objectsIn(grown(body.bounds(), gap_))) {
        if (!std::binary_search(options_.ignore.begin(), options_.ignore.end(), id)) continue;
        const MeshInstance holder = world_.instance(id);
        for (const TrianglePair pair : nearPairs(body, holder, 0.95 * gap_, most))
          holds.push_back({{body, holder, pair}, holder.normal(pair.obstacle), body.normal(pair.mover)});
      }
    }
    return holds;
  }

  [[nodiscard]] bool sinksThroughGround(Vec3 direction, std::span<const Crossing> holds) const {
    const Vec3 up = world_.up();
    return dot(direction, up) < -1e-3 && std::any_of(holds.begin(), holds.end(), [&](const Crossing& hold) {
             return dot(hold.facing, up) > kGroundRise && dot(hold.facing, direction) < -1e-3;
           });
  }

  [[nodiscard]] std::vector<Runner> chooseRunners() const {
    const std::vector<Crossing> holds = holdsAt({}, kSamplePairs);
    Vec3 facing;
    for (const Crossing& hold : holds) facing += hold.facing / static_cast<double>(holds.size());

    const Vec3 up = world_.up();
    std::vector<Runner> runners;
    const auto offer = [&](Vec3 way, double alike) {
      for (const Vec3 direction : {normalized(way), -normalized(way)}) {
        const auto same = [&](const Runner& other) { return dot(other.direction, direction) > alike; };
        if (length(way) < 1e-9 || std::any_of(runners.begin(), runners.end(), same)) continue;
        if (sinksThroughGround(direction, holds)) continue;
        Runner& runner = runners.emplace_back();
        runner.direction = direction;
        runner.cost =
            (1 - 1e-3 * dot(direction, up)) * (dot(direction, facing) < -0.6 ? kThroughBackCost : 1);
      }
    };
    offer(up, 1);
    offer(facing, 0.9999);
    offer(across(facing, up), 0.9999);
    for (const ObjectId id : holders_)
      offer(normalized(across(box_.centre() - world_.instance(id).centre(), up)), 0.99);
    for (std::size_t k = 0; k < holds.size() && runners.size() < kMaxNormals; ++k)
      offer(holds[k].facing, 0.95);
    for (std::size_t k = 0; k < holds.size() && runners.size() < 2 * kMaxNormals; ++k)
      offer(holds[k].own_facing, 0.95);
    const Vec3 side = perpendicular(up);
    for (int cell = 0; cell < 13; ++cell) {
      const std::array<int, 3> place{cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
      offer(side * place[0] + cross(up, side) * place[1] + up * place[2], 0.95);
    }
    return runners;
  }

  /// Returns the offset that the runner's drag reaches.
  Vec3 advance(Runner& runner) const {
    if (runner.distance == 0) return {};
    if (!runner.drag) runner.drag = std::make_unique<Gesture>(world_, group_, options_);
    runner.drag->move(runner.direction * runner.distance, false);
    return runner.drag->matrixOf(start_[0].matrix).translation - start_[0].matrix.translation;
  }

  /// Skips to where these pairs let go. False if the runner is out of the race.
  bool stride(Runner& runner, Vec3 offset, std::span<const Crossing> holds) const {
    const bool blocked = runner.distance > 100 * gap_ && dot(offset, runner.direction) < runner.distance / 4;
    if (blocked || ++runner.strides > kMaxStrides || sinksThroughGround(normalized(offset), holds))
      return false;
    double exit = 0;
    for (const Crossing& hold : holds)
      exit = std::max(exit, exitDistance(hold.placed.mover, hold.placed.obstacle, runner.direction, gap_));
    // The least stride keeps fine meshes, whose triangles each let go at once, from taking thousands.
    runner.distance += std::max({exit, 0.15 * runner.distance, gap_});
    return runner.distance < kMaxMagnitude;
  }

  /// True if the group would be clear only by being wholly inside a holder, or by swallowing one.
  [[nodiscard]] bool isBuried(Vec3 offset) const {
    for (const MeshInstance& solid : solids_) {
      const MeshInstance body = shifted(solid, offset);
      for (const ObjectId id : holders_) {
        if (isInside(body, world_.instance(id)) || isInside(world_.instance(id), body)) return true;
      }
    }
    return false;
  }

  /// For surfaces that do not cross. A room is no solid, whichever way its walls face.
  [[nodiscard]] bool isInside(const MeshInstance& inner, const MeshInstance& outer) const {
    const Triangle first = inner.triangle(0);
    const Vec3 point = (first[0] + first[1] + first[2]) / 3;
    double narrowest = kInfinity;
    for (const Vec3 axis : Mat3{}.column) {
      const double width = depthBehind(outer, point, axis) + depthBehind(outer, point, -axis);
      if (width == kInfinity) return false;
      narrowest = std::min(narrowest, width);
    }
    return narrowest < kRoomSizes * inner.size();
  }

  /// How far a ray goes to meet the body from behind; infinite if it meets the front first, or nothing.
  [[nodiscard]] double depthBehind(const MeshInstance& body, Vec3 point, Vec3 direction) const {
    const Vec3 travel = direction * body.size();
    double limit = 1;
    double depth = kInfinity;
    const auto test = [&](const Triangle& triangle, std::uint32_t index) {
      const Vec3 normal = body.normal(index);
      const double time = dot(triangle[0], normal) / dot(travel, normal);
      if (!(time >= 0 && time < limit)) return;
      if (closestPoints({}, shifted(triangle, travel * -time)).distance > gap_) return;
      limit = time;
      depth = dot(normal, direction) > 0 ? time * length(travel) : kInfinity;
    };
    castSphere(body, {point, travel, gap_}, limit, std::ref(test));
    return depth;
  }

  void placeAt(Vec3 offset) {
    for (std::size_t k = 0; k < group_.size(); ++k)
      transaction_.place(group_[k], shifted(start_[k].matrix, offset));
  }

  /// From an offset that is clear of the holders to the least one nearby, if that overlaps nothing.
  std::optional<Vec3> slideBack(Vec3 offset) {
    placeAt(offset);
    Gesture drag(world_, group_, {});
    drag.move(-offset, false);
    const Vec3 end =
        drag.matrixOf(world_.instance(group_[0]).matrix).translation - start_[0].matrix.translation;
    placeAt(end);
    const bool clear = overlappedBy(world_, group_).empty();
    for (std::size_t k = 0; k < group_.size(); ++k) transaction_.place(group_[k], start_[k].matrix);
    return clear ? std::optional(end) : std::nullopt;
  }

  Transaction& transaction_;
  const World& world_;
  const Group& group_;
  std::vector<ObjectId> holders_;
  GrabOptions options_;
  std::vector<MeshInstance> start_;
  std::vector<MeshInstance> solids_;
  Aabb box_;
  double gap_ = kInfinity;
};

}  // namespace

std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress) {
  const World& world = transaction.world();
  // The cup moves, not the table; and of two alike, the later one, which is the duplicate.
  std::vector<float> sizes(groups.size());
  for (std::size_t k = 0; k < groups.size(); ++k) {
    for (const ObjectId id : groups[k]) sizes[k] += world.hasBounds(id) ? world.instance(id).size() : 0;
  }
  std::vector<std::size_t> waiting(groups.size());
  std::iota(waiting.rbegin(), waiting.rend(), 0);
  std::stable_sort(waiting.begin(), waiting.end(), [&](auto a, auto b) { return sizes[a] < sizes[b]; });

  std::vector<std::size_t> clear;
  const auto freeEach = [&](std::span<const ObjectId> passable) {
    for (const std::size_t k : std::exchange(waiting, {})) {
      report(progress, static_cast<double>(clear.size()) / static_cast<double>(groups.size()));
      std::vector<ObjectId> holders = overlappedBy(world, groups[k]);
      const bool is_clear =
          holders.empty() || Escape(transaction, groups[k], std::move(holders), passable).run();
      (is_clear ? clear : waiting).push_back(k);
    }
  };
  freeEach({});
  // One that is hemmed in by the others may have been freed by their leaving, or can leave through them.
  if (groups.size() > 1 && !waiting.empty()) {
    std::vector<ObjectId> all;
    for (const Group& group : groups) all.insert(all.end(), group.begin(), group.end());
    freeEach(all);
  }
  for (const std::size_t k : waiting) {
    if (overlappedBy(world, groups[k]).empty()) clear.push_back(k);
  }
  std::sort(clear.begin(), clear.end());
  return clear;
}

}  // namespace jostle
