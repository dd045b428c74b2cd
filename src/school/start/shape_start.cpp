// The fish are placed by dart throwing: each tries its slot, and then points ever further from it, until its
// first trajectory is clear of the obstacles and of the fish before it.
#include "school/start/shape_start.h"

#include "base/hash_tables.h"
#include "base/random.h"
#include "base/safepoint.h"
#include "school/avoidance/obstacle_clearance.h"
#include "school/avoidance/reservation.h"
#include "school/start/start_point.h"
#include "school/state/spine.h"
#include "school/state/uniform_grid.h"
#include "school/steering/shapes/formation.h"
#include "school/steering/shapes/shape_body.h"
#include "school/steering/traffic/traffic.h"

namespace jostle::school {
namespace {

/// Each try may be this many lengths further from the slot than the last.
constexpr double kDartStep = 0.06;
constexpr int kDartTries = 400;
/// The shape backs out of obstacles in this many steps, each of up to this share of its radius.
constexpr int kBackingSteps = 40;
constexpr double kBackingStep = 0.25;

/// The water that a fish sweeps if it goes straight on and stops, which is a capsule.
struct SweptFish {
  Spine spine;
  double radius = 0;
};

/// The fish that have been placed, in a spatial hash. Each is listed in every cell that its box touches.
class PlacedFish {
 public:
  [[nodiscard]] bool isClear(const SweptFish& fish) const {
    bool clear = true;
    forEachCell(fish, [&](std::uint64_t cell) {
      const auto found = cells_.find(cell);
      if (!clear || found == cells_.end()) return;
      clear = std::none_of(found->second.begin(), found->second.end(), [&](std::uint32_t index) {
        const SweptFish& other = fish_[index];
        return distanceBetween(fish.spine, other.spine) < fish.radius + other.radius;
      });
    });
    return clear;
  }
  void add(const SweptFish& fish) {
    forEachCell(
        fish, [&](std::uint64_t cell) { cells_[cell].push_back(static_cast<std::uint32_t>(fish_.size())); });
    fish_.push_back(fish);
  }

 private:
  static constexpr double kCellLengths = 3;

  template <class Visit>
  static void forEachCell(const SweptFish& fish, const Visit& visit) {
    const auto& [centre, half] = fish.spine;
    const Aabb box = grown({centre - abs(half), centre + abs(half)}, fish.radius);
    const auto cell = [](double v) { return static_cast<std::int64_t>(std::floor(v / kCellLengths)); };

    for (std::int64_t x = cell(box.low.x); x <= cell(box.high.x); ++x) {
      for (std::int64_t y = cell(box.low.y); y <= cell(box.high.y); ++y) {
        for (std::int64_t z = cell(box.low.z); z <= cell(box.high.z); ++z) visit(cellKey(x, y, z));
      }
    }
  }

  std::vector<SweptFish> fish_;
  HashMap<std::uint64_t, std::vector<std::uint32_t>> cells_;
};

/// Gives the tick's formation a body at the start, and moves that out of any obstacle beside it.
void placeBody(const Config& config, const Pattern& pattern, Tick& tick) {
  FormationState& state = tick.formation;
  const Vec3 heading = tick.knots[0].nose();
  const Vec3 start = findStartPoint(config, heading, 1);
  // The plain school is far wider than a shape, so its fish would report obstacles that are not in the way.
  for (Scout& scout : state.scouts) scout.position = start;
  state.body = newShapeBody(config, pattern, tick, start);
  for (int step = 0; step < kBackingSteps && !config.obstacles.empty(); ++step) {
    const ShapePose pose(config, pattern, state.body, config.start_time);
    std::vector<Scout> scouts = state.scouts;
    for (std::size_t id = 0; id < scouts.size(); ++id)
      scouts[id].to_slot = pose.motionOf(pattern.slots[id], state.laps[id], 0).position - scouts[id].position;
    const Vec3 middle = state.body.origin + pattern.bounds.centre();
    const Vec3 back = obstaclePressure(config, middle, scouts) * (kBackingStep * pattern.radius());
    state.body = newShapeBody(config, pattern, tick, state.body.origin + back);
  }
  state.body.standoff = level(state.body.origin);
  // The school was spawned facing along its path, if it has one.
  for (Scout& scout : state.scouts) scout.drive = config.path.empty() ? Vec3{} : heading;
  moveShapeBody(config, pattern, tick);
}

/// Returns the first trajectory of each fish, or nothing if one finds no room.
std::optional<Buffer<Knot>> throwDarts(const Config& config, const Pattern& pattern, const Tick& tick) {
  const ShapeBody& body = tick.formation.body;
  const ShapePose pose(config, pattern, body, config.start_time);
  const CapsuleShape capsule(config.width, config.tick);
  Random random = config.randomFor(SchoolChance::kStartInShape);
  PlacedFish placed;
  Buffer<Knot> knots = tick.knots;
  for (const Fish& fish : tick.fish) {
    const Slot& slot = pattern.slots[fish.id];
    const SlotMotion motion = pose.motionOf(slot, slot.lap, 0);
    const Vec3 velocity = level(motion.flow + body.velocity);
    const Vec3 nose = headingOf(velocity);
    const Vec3 stop = velocity * config.tick;
    const Vec3 half = nose * (capsule.half_spine * fish.size);
    const auto sweptFrom = [&](Vec3 point) {
      return SweptFish{{point + stop / 2, half + stop / 2}, (1.05 + kClearance) * capsule.radius * fish.size};
    };
    const std::span<Knot> trajectory(&knots[fish.first_knot], kSwimKnots);
    const auto fits = [&](Vec3 point) {
      safepoint();
      trajectory[0] = {point, {}, static_cast<float>(length(velocity))};
      trajectory[0].face(nose);
      trajectory[1] = trajectory[0];
      endWithStop(trajectory, trajectory[0].nose(), config.tick);
      if (!placed.isClear(sweptFrom(point)) || !hasRoomToStart(config, point, nose, fish.size) ||
          !startsClearOfTraffic(config, point, nose, fish.size))
        return false;
      if (config.obstacles.empty()) return true;
      // A point is in open water if it can be seen from another fish, whether that has been placed or not.
      const std::size_t other = random.bits() % config.count;
      const Vec3 seer = (other == fish.id ? tick.knots : knots)[kSwimKnots * other].position;
      return isClearOfObstacles(config, fish, trajectory.subspan(1)) &&
             config.obstacles.isClear(seer, point, capsule.radius);
    };
    Vec3 point = motion.position;
    for (int attempt = 1; !fits(point); ++attempt) {
      if (attempt == kDartTries) return {};
      point = motion.position + random.inBall(kDartStep * attempt * std::max(1.0F, fish.size));
    }
    placed.add(sweptFrom(point));
  }
  return knots;
}

}  // namespace

void startInShape(const Config& config, Tick& tick) {
  const std::size_t keys = config.shapes.keysBy(config.start_time);
  const Pattern* pattern = config.shapes.patternAfter(keys);
  if (pattern == nullptr || tick.fish.empty()) return;
  handOutSlots(*pattern, tick);
  placeBody(config, *pattern, tick);
  std::optional<Buffer<Knot>> knots = throwDarts(config, *pattern, tick);
  if (!knots) {
    tick.formation = {};
    return;
  }
  tick.knots = std::move(*knots);
  tick.formation.keys = keys;
  tick.formation.grip = 1;
}

}  // namespace jostle::school
