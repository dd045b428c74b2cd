// Gives each fish its traits, a place and a first trajectory that is clear of all the others.
#include "school/start/spawn.h"

#include "base/random.h"
#include "base/safepoint.h"
#include "school/avoidance/obstacle_clearance.h"
#include "school/start/shape_start.h"
#include "school/start/start_places.h"

namespace jostle::school {
namespace {

/// Returns the heading to a point some way on from where the school joins the path, or else to the target.
Vec3 startHeading(const Config& config) {
  if (config.path.empty()) return headingOf(valueAt(config.target, config.start_time));
  const double joined = config.path.nearest({});
  const double ahead = std::min(config.path.length() / 2, config.radius() + 3);
  return headingOf(config.path.at(joined + ahead));
}

/// Draws a fish's traits, and the phases that keep it out of step with the others.
Fish newFish(const Config& config, std::uint32_t id) {
  Random random(config.seed, id);
  const auto draw = [&] { return static_cast<float>(random.uniform(-1, 1)); };
  Fish fish;
  fish.id = id;
  fish.first_knot = kSwimKnots * id;
  fish.knot_count = kSwimKnots;
  fish.speed_trait = draw();
  fish.height_trait = draw();
  fish.mood_trait = draw();
  fish.depth_trait = draw();
  fish.urge = (draw() - 1) / 2;
  fish.beat_phase = (draw() + 1) / 2;
  fish.effort = {1, 1};
  fish.size = static_cast<float>(config.sizeOf(id));
  return fish;
}

/// Gives each fish a first trajectory, at `speed` along `heading` and then to a stop. All move alike, so none
/// can meet another. Returns false if one would meet an obstacle.
bool setOff(const Config& config, const StartPlaces& places, Vec3 heading, double speed, Tick& tick) {
  Knot start;
  start.face(heading);
  start.speed = static_cast<float>(speed);
  return std::all_of(tick.fish.begin(), tick.fish.end(), [&](const Fish& fish) {
    safepoint();
    const std::span<Knot> trajectory(&tick.knots[fish.first_knot], kSwimKnots);
    start.position = places.of(fish.id);
    trajectory[0] = trajectory[1] = start;
    endWithStop(trajectory, start.nose(), config.tick);
    return speed == 0 || isClearOfObstacles(config, fish, trajectory.subspan(1));
  });
}

}  // namespace

Tick spawn(const Config& config) {
  Tick tick;
  tick.index = -1;
  tick.target = valueAt(config.target, config.start_time);

  // Find each fish a place in the open water round the start.
  const Vec3 heading = startHeading(config);
  const StartPlaces places(config, heading);

  // Draw the traits of each fish.
  for (std::uint32_t id = 0; id < config.count; ++id) tick.fish.emplace_back(newFish(config, id));

  // Set off at the school's speed, or more slowly if some fish could not stop before an obstacle.
  tick.knots.resize(kSwimKnots * config.count);
  for (const double share : {1.0, 0.5, 0.25, 0.0}) {
    if (setOff(config, places, heading, share * config.control(Control::kSpeed, config.start_time), tick))
      break;
  }
  startInShape(config, tick);
  return tick;
}

}  // namespace jostle::school
