// The dab that clears a space. Each prop is lifted out and planted again at the nearest free point beyond the
// rim. Shoving it there would pile the props up at the rim, and pull bedded ones out of the ground.
#include <set>

#include "base/hash_tables.h"
#include "drag/seater.h"
#include "dressing/attempt.h"
#include "dressing/bedding.h"
#include "dressing/footing.h"
#include "dressing/strewing/dab.h"
#include "dressing/strewing/planting.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A prop tries this many points, which spiral out from the nearest point of the rim. The first are apart by
/// this share of the prop's size or of the dab's radius, and the last are some times further apart.
constexpr int kPointsTried = 240;
constexpr double kSpiralWidening = 1.5;
constexpr double kPitchPerSize = 0.3;
constexpr double kPitchPerRadius = 0.1;

/// Props make way for one that is pushed if they are smaller than this share of its size.
constexpr double kYieldingShare = 0.6;

/// A surface whose normal has a smaller cosine than this with the ground's is a wall.
constexpr double kWallToGround = 0.35;

/// A prop is never put on another object that is less than this share of its ground's size, such as a loose
/// rock.
constexpr double kLeastGroundShare = 0.5;

/// Directions whose cosine is above this are the same, after a host has rounded them.
constexpr double kSameWay = 1 - 1e-9;

/// How a prop sits before it is moved.
struct Sitting {
  std::vector<MeshInstance> parts;
  GroundPoint at;  ///< Beneath its middle, with the ground's mean normal.
  bool leans;      ///< Whether it turns with the ground.
  Stance stance;
  Vec3 axis;  ///< The way along which it is bedded.
  double depth;
};

class Sweep {
 public:
  Sweep(Transaction& transaction, const Dab& dab)
      : transaction_(transaction), world_(transaction.world()), dab_(dab) {}

  /// Moves a prop beyond the rim, unless it has been moved already. Returns false if it has to stay.
  bool moveOut(const Group& prop) {
    if (world_.instance(prop[0]).matrix != transaction_.original(prop[0]) || moveToRoom(prop, 0)) return true;
    // A boulder finds no room among pebbles, so they make way for it, if all of them find room in turn.
    const std::size_t count = moved_.size();
    const std::optional<std::vector<Group>> displaced =
        moveToRoom(prop, kYieldingShare * sizeOf(world_, prop));
    if (!displaced) return false;
    if (std::all_of(displaced->begin(), displaced->end(),
                    [&](const Group& one) { return moveToRoom(one, 0).has_value(); }))
      return true;
    for (; moved_.size() > count; moved_.pop_back(), before_.pop_back())
      transaction_.place(moved_.back(), before_.back());
    return false;
  }

  /// Returns the objects that have moved, in ascending order.
  [[nodiscard]] std::vector<ObjectId> moved() const {
    const std::set<ObjectId> ids(moved_.begin(), moved_.end());
    return {ids.begin(), ids.end()};
  }

 private:
  /// A place for a prop, and the smaller props that are there now.
  struct Room {
    Affine motion;
    std::vector<Group> displaced;
  };

  /// Moves a prop to the nearest room, where the brush's own props count as absent if they are smaller than
  /// `yielding`. Returns those of them that it now crosses, or nothing if it found no room.
  std::optional<std::vector<Group>> moveToRoom(const Group& prop, double yielding) {
    const std::optional<Sitting> sitting = sittingOf(prop);
    if (!sitting) return {};
    const Vec3 normal = sitting->at.normal;
    const Vec3 heading = normalized(across(dab_.heading, normal));
    const Vec3 from = across(across(sitting->at.point - dab_.centre, normal), heading);
    const Vec3 aside = heading == Vec3{} ? perpendicular(normal) : cross(heading, normal);
    const Vec3 outward = length(from) > kGapPerSize * dab_.radius ? normalized(from) : aside;
    const double pitch = std::max(kPitchPerSize * sitting->stance.size, kPitchPerRadius * dab_.radius);
    const double rim = dab_.radius + sitting->stance.foot_radius / std::numbers::sqrt2;
    for (int k = 0; k < kPointsTried; ++k) {
      safepoint();
      const double arm = pitch * std::sqrt(k / kPi) * (1 + kSpiralWidening * k / kPointsTried);
      const Vec3 spiral = fromTurn(normal * (k * kGoldenAngle)) * outward * arm;
      const Vec3 to = outward * std::max(rim + pitch / 2, length(from)) + spiral;
      if (length(across(to, heading)) <= rim) continue;
      std::optional<Room> room = replant(prop, *sitting, to - from, yielding);
      if (!room) continue;
      for (const ObjectId id : prop) {
        moved_.push_back(id);
        before_.push_back(world_.instance(id).matrix);
      }
      transaction_.move(prop, room->motion);
      return std::move(room->displaced);
    }
    return {};
  }

  const Group& ownProp(ObjectId id) {
    if (!own_props_.contains(id)) own_props_[id] = ownPropOf(transaction_, dab_, id);
    return own_props_.at(id);
  }
  bool isOwn(ObjectId id) { return !ownProp(id).empty(); }

  /// Casts a ray that passes through the brush's own props.
  std::optional<GroundPoint> castPastOwn(const Ray& ray) {
    const std::optional<WorldHit> hit = castRayPast(world_, ray, [&](ObjectId id) { return isOwn(id); });
    if (!hit) return {};
    return GroundPoint{hit->object, ray.origin + ray.travel * hit->time, hit->normal};
  }

  std::optional<Sitting> sittingOf(const Group& prop) {
    const Vec3 up = world_.up();
    std::vector<MeshInstance> parts = instancesOf(world_, prop);
    if (parts.empty()) return {};
    // The ray starts at the top, since the middle of a bedded prop may be underground.
    std::optional<GroundPoint> at = castPastOwn({baseOf(parts, -up), -up});
    if (!at) return {};
    at->normal = meanNormal(world_, *at, stanceOf(parts, up).foot_radius);

    // A tree that stands upright on a slope stays upright. On level ground only the dab can tell.
    const auto& axes = parts[0].matrix.linear.column;
    const bool is_upright = std::any_of(
        axes.begin(), axes.end(), [&](Vec3 axis) { return std::abs(dot(normalized(axis), up)) > kSameWay; });
    const bool leans = !dab_.settle.upright && !(is_upright && dot(at->normal, up) < kSameWay);
    Planting now{parts, stanceOf(parts, leans ? at->normal : up), leans ? at->normal : up, at->normal};
    Sitting sitting{std::move(parts), *at, leans, now.stance, now.axis, depthIn(world_, now, at->ground)};
    // It was bedded along whichever way shows the least depth. Any other way would bed it deeper each time.
    for (const Vec3 way : bedAxesOf(now.parts[0], up)) {
      if (sitting.depth == 0 || dot(way, at->normal) < kWallToGround) continue;
      now.axis = way;
      const double depth = depthIn(world_, now, at->ground);
      if (depth == 0 || depth >= sitting.depth) continue;
      sitting.axis = now.axis;
      sitting.depth = depth;
    }
    return sitting;
  }

  /// Returns the room about `travel` from where the prop is, if there is any.
  std::optional<Room> replant(const Group& prop, const Sitting& sitting, Vec3 travel, double yielding) {
    const Vec3 normal = sitting.at.normal;
    // The way there runs at half of the prop's height. Ground may rise across it, but a wall may not.
    const Vec3 start = sitting.at.point + normal * (sitting.stance.height / 2);
    const auto yields = [&](ObjectId id) {
      return yielding > 0 && isOwn(id) && sizeOf(world_, ownProp(id)) < yielding;
    };
    const auto isPassed = [&](ObjectId id) {
      return !isOwn(id) || yields(id) || std::binary_search(prop.begin(), prop.end(), id);
    };
    // Most points are taken by other props, which one short ray shows.
    if (castRayPast(
            world_,
            {start + travel + normal * sitting.stance.height, -normal, 2 * sitting.stance.height, true},
            isPassed))
      return {};
    const std::optional<GroundPoint> met = castPastOwn({start, travel, 1});
    if (met && dot(met->normal, normal) < kWallToGround) return {};
    const double fall = std::min(length(travel), dab_.radius) / 2;  // any further, and it has left its table
    const double rise = met ? length(travel) : 0;
    const std::optional<GroundPoint> at =
        castPastOwn({start + travel + normal * rise, -normal, rise + sitting.stance.height + fall});
    if (!at || dot(at->normal, world_.up()) <= 0 || !isLikeGround(at->ground, sitting)) return {};

    const Vec3 new_normal = meanNormal(world_, *at, sitting.stance.foot_radius);
    const Mat3 turn = sitting.leans ? toMat3(standingOn(new_normal, normal, 0)) : Mat3{};
    const Affine motion{turn, at->point - turn * sitting.stance.base};
    const Vec3 axis =
        sitting.axis == world_.up() && sitting.axis != normal ? sitting.axis : turn * sitting.axis;
    if (dot(axis, new_normal) <= 0) return {};
    Planting planting{sitting.parts, sitting.stance, axis, new_normal, sitting.depth};
    planting.stance.base = at->point;
    for (MeshInstance& part : planting.parts) part.matrix = motion * part.matrix;

    std::vector<ObjectId> grounds;
    std::vector<ObjectId> others;
    std::vector<ObjectId> yielders;
    for (const ObjectId id : world_.objectsIn(planting.reach())) {
      if (std::binary_search(prop.begin(), prop.end(), id)) continue;
      const bool is_ground = isLikeGround(id, sitting) && !isOwn(id);
      (is_ground ? grounds : yields(id) ? yielders : others).push_back(id);
    }
    const std::optional<Vec3> shift = plant(world_, planting, grounds, others);
    if (!shift || isPlantedInSolid(world_, planting, *shift, prop)) return {};
    for (MeshInstance& part : planting.parts) part = shifted(part, *shift);
    if (distanceToProp(world_, dab_, planting.parts) <= dab_.radius) return {};
    std::erase_if(yielders, [&](ObjectId id) { return !isCrowdedBy(world_, planting.parts, {}, {&id, 1}); });
    return Room{shifted(motion, *shift), distinctProps(yielders, [&](ObjectId id) { return ownProp(id); })};
  }

  [[nodiscard]] bool isLikeGround(ObjectId id, const Sitting& sitting) const {
    return world_.instance(id).size() >= kLeastGroundShare * world_.instance(sitting.at.ground).size();
  }

  Transaction& transaction_;
  const World& world_;
  const Dab& dab_;
  HashMap<ObjectId, Group> own_props_;
  // Each move of an object, in order, and the matrix that it had before.
  std::vector<ObjectId> moved_;
  std::vector<Affine> before_;
};

}  // namespace

DabResult pushAside(Scene& scene, const Dab& dab, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  std::vector<Group> props = propsUnder(transaction, dab);
  // The largest go first, since they would find no room among the others.
  const auto size = [&](const Group& prop) { return sizeOf(transaction.world(), prop); };
  std::stable_sort(props.begin(), props.end(),
                   [&](const Group& a, const Group& b) { return size(a) > size(b); });

  Sweep sweep(transaction, dab);
  std::vector<ObjectId> left;
  for (std::size_t k = 0; k < props.size(); ++k) {
    report(progress, shareOf(k, 2 * props.size()));
    if (!sweep.moveOut(props[k])) left.insert(left.end(), props[k].begin(), props[k].end());
  }
  const std::vector<ObjectId> pushed = sweep.moved();
  // Only now is it known which props have gone, so they go back for a moment to show what rested on them.
  std::vector<Affine> places;
  for (const ObjectId id : pushed) {
    places.push_back(transaction.world().instance(id).matrix);
    transaction.place(id, transaction.original(id));
  }
  const std::vector<Group> load = loadOn(transaction, dab, pushed);
  for (std::size_t k = 0; k < pushed.size(); ++k) transaction.place(pushed[k], places[k]);

  DabResult result{{},
                   sortedUnion(pushed, settleLoad(transaction, dab, load, partOf(progress, 0.5, 1))),
                   sortedUnion(left, {})};
  transaction.commit(progress);
  return result;
}

}  // namespace jostle
