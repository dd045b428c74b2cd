#include "dressing/perch.h"

#include "dressing/footing.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// An object that is more than this many times the size of a prop is ground to it.
constexpr double kNeighbourSizes = 3;

/// What is lower than this share of a prop, as tiles and pebbles are under a tree, is ground too.
constexpr double kLeastPerchShare = 0.25;

/// The ground bears a prop where its normal rises by more than this. Anything steeper is a wall.
constexpr double kLeastBearingRise = 0.3;

/// A surface is level if its normal rises by more than this.
constexpr double kLevelRise = 0.999;

/// A prop stands if this share of its friction holds it. With all of it, a prop could hang between two
/// others.
constexpr double kStandingFrictionShare = 0.25;

/// A prop stands on its base, which is this lowest share of its height, and on slopes of up to 60 degrees.
/// One that is held only higher up, or more steeply, is wedged.
constexpr double kStandingBaseShare = 0.25;
constexpr double kLeastStandingRise = 0.5;

/// Returns the heights of the bottom and the top of some instances.
std::pair<double, double> heightsOf(std::span<const MeshInstance> instances, Vec3 up) {
  std::pair heights{kInfinity, -kInfinity};
  for (const MeshInstance& instance : instances) {
    const double tolerance = kGapPerSize * instance.size();
    heights = {std::min(heights.first, instance.lowest(up, tolerance)),
               std::max(heights.second, -instance.lowest(-up, tolerance))};
  }
  return heights;
}

}  // namespace

bool couldStand(Island& island, double friction) {
  const TumbleSettings free{kStandingFrictionShare * friction};
  IslandStepper stepper(island, free);
  const Vec3 up = island.world().up();
  const std::array<Load, 3> tilts = slightTilts(up);
  return std::all_of(tilts.begin(), tilts.end(),
                     [&](const Load& load) { return stepper.isAtRest(load, kStillGaps); });
}

bool isNeighbour(const World& world, ObjectId id, double size, std::span<const ObjectId> ignore) {
  const MeshInstance object = world.instance(id);
  if (object.size() > kNeighbourSizes * size) return false;
  // The ray starts at its top, since it may be bedded deep in the ground.
  const Vec3 up = world.up();
  const Vec3 top = object.centre() + up * (heightsOf({&object, 1}, up).second - dot(object.centre(), up));
  return castRay(world, {top, -up, kInfinity, true}, sortedUnion(ignore, {&id, 1})).has_value();
}

std::optional<Vec3> findWayOffPerch(Island& island, const TumbleSettings& settings) {
  JOSTLE_ASSERT(island.bodies().size() == 1);
  const World& world = island.world();
  const Vec3 up = world.up();
  const Island::RigidBody& body = island.bodies()[0];
  const std::vector<ObjectId> own = island.ids();
  const auto [bottom, top] = heightsOf(island.instances(), up);
  const double least_height = kLeastPerchShare * (top - bottom);
  const auto is_perch = [&](ObjectId id) {
    if (id >= settings.first_poured) return true;
    if (!isNeighbour(world, id, 2 * body.radius, own)) return false;
    const MeshInstance object = world.instance(id);
    const auto [low, high] = heightsOf({&object, 1}, up);
    return high - low > least_height;
  };

  // It is not perched if the ground bears it.
  IslandStepper stepper(island, settings);
  stepper.isAtRest({-up}, kStillGaps);
  std::optional<Vec3> away;
  bool is_on_base = false;
  for (const BodyContact& contact : stepper.bearings()) {
    const ContactConstraint& touch = contact.constraint;
    if (is_perch(contact.id.obstacle)) {
      away = away.value_or(Vec3{}) + across(touch.normal - touch.arm / body.radius, up);
      is_on_base |= dot(touch.normal, up) > kLeastStandingRise &&
                    dot(body.mass.centre + touch.arm, up) < bottom + kStandingBaseShare * (top - bottom);
    } else if (dot(touch.normal, up) > kLeastBearingRise) {
      return {};
    }
  }
  if (!away) return {};

  // Nor is it if it stands on a level top as it would on a floor, whatever the shape of its own base.
  const double reach = dot(body.mass.centre, up) - bottom + kWakeGaps * body.gap;
  const std::optional<WorldHit> floor = castRay(world, {body.mass.centre, -up, reach}, own);
  if (floor && dot(floor->normal, up) > kLevelRise) return {};
  if (is_on_base && couldStand(island, settings.friction)) return {};
  return lengthSq(*away) > 1e-12 ? normalized(*away) : perpendicular(up);
}

}  // namespace jostle
