// Place on: seats props on top of others with no cursor, by aiming straight down at spots in a spiral.
#include "base/check.h"
#include "base/random.h"
#include "drag/aim.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

constexpr int kSpots = 400;

/// Any spot but the middle must be this share of the size from an edge.
constexpr double kMarginShare = 0.2;

}  // namespace

bool placeOn(Scene& scene, std::span<const ObjectId> ids, std::span<const ObjectId> on, bool align,
             double spin, std::span<const ObjectId> load, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  checkBetween(spin, -kMaxAngleTotal, kMaxAngleTotal, "spin");
  Transaction transaction(scene);
  const World& world = transaction.world();
  Group moving = checkedIds(transaction.scene(), ids, "ids");
  checkIds(transaction.scene(), on, "on");
  checkIds(transaction.scene(), load, "load");
  const std::size_t own_count = moving.size();
  appendNew(moving, load);
  const std::vector<ObjectId> left_out = sortedUnion(moving, {});
  const std::vector<ObjectId> targets = sortedUnion(on, {});
  for (const ObjectId id : on) {
    if (std::binary_search(left_out.begin(), left_out.end(), id))
      refuse("on has ", id, ", which is being placed");
  }
  const std::vector<MeshInstance> ground = instancesOf(world, on);
  if (ground.empty()) refuse("on has no object with triangles to place on");
  if (instancesOf(world, ids).empty()) refuse("ids has no object with triangles to place");

  const Vec3 up = world.up();
  const Selection selection(world, moving, {}, {}, own_count);
  const Vec3 above = baseOf(ground, -up) + up * selection.widestGap();
  double radius = 0;
  for (const MeshInstance& instance : ground)
    radius = std::max(radius, length(across(instance.centre() - above, up)) + instance.size() / 2);
  const auto is_target = [&](ObjectId id) { return std::binary_search(targets.begin(), targets.end(), id); };
  const auto is_over_target = [&](Vec3 point) {
    const std::optional<WorldHit> hit = castRay(world, {point, -up}, left_out);
    return hit && is_target(hit->object);
  };

  // An edge or a rim is no place for a prop, so the ground must go on for some way all round.
  const double margin = kMarginShare * sizeOf(world, ids);
  const auto isWellIn = [&](Vec3 spot, Vec3 over_it) {
    const Vec3 side = perpendicular(up);
    const std::array<Vec3, 4> ways{side, -side, cross(up, side), cross(side, up)};
    return std::all_of(ways.begin(), ways.end(), [&](Vec3 way) {
      const std::optional<WorldHit> hit = castRay(world, {over_it + way * margin, -up}, left_out);
      return hit && hit->time < dot(over_it - spot, up) + margin;
    });
  };

  Seater seater(selection);
  for (int k = 0; k < kSpots; ++k) {
    report(progress, shareOf(k, kSpots));
    const Vec3 side = fromTurn(up * (k * kGoldenAngle)) * perpendicular(up);
    const Vec3 origin = above + side * (radius * std::sqrt(static_cast<double>(k) / kSpots));
    const auto request =
        is_over_target(origin) ? takeAim(selection, {origin, -up, align, spin}) : std::nullopt;
    const std::optional<Seat> seat = request ? seater.seat(*request) : std::nullopt;
    if (!seat) continue;

    // The seat may have given way to something else. It must still be on the target, and over it.
    const auto holds_up = [&](const Contact& contact) {
      return is_target(contact.object) && dot(contact.normal, up) > 0.1;
    };
    const Vec3 shift = seat->pose.offset - seater.poseAt(*request).offset;
    if (std::none_of(seat->contacts.begin(), seat->contacts.end(), holds_up) ||
        !is_over_target(origin + across(shift, up)))
      continue;
    if (k > 0 && !isWellIn(request->point + across(shift, up), origin + across(shift, up))) continue;
    for (const ObjectId id : moving)
      transaction.place(id, seater.grip().carry(world.instance(id).matrix, seat->pose));
    transaction.commit(progress);
    return true;
  }
  return false;
}

}  // namespace jostle
