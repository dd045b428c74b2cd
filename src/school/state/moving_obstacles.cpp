// Sweeps a moving obstacle leg by leg, so that a jump between two close keys is followed like any other move.
#include "school/state/moving_obstacles.h"

#include "school/state/mesh_distance.h"

namespace jostle::school {
namespace {

/// A search for a touch takes more steps with rough distances, but each is far cheaper.
constexpr double kImpactAccuracy = 0.5;

}  // namespace

MovingMesh::MovingMesh(Mesh mesh, KeyedPose pose)
    : mesh_(std::move(mesh)),
      data_(&mesh_.data().loaded()),
      winding_(windingOf(*data_)),
      pose_(std::move(pose)) {}

Aabb MovingMesh::boundsDuring(double begin, double end) const {
  Aabb box;
  pose_.forEachLeg(begin, end, [&](const PoseLeg& leg, double from, double until) {
    if (leg.isHidden()) return true;
    const double first = leg.shareAt(from);
    const double half = (leg.shareAt(until) - first) / 2;
    const Aabb middle =
        grown(transformed(bounds(), leg.at(first + half).matrix()), leg.swing(reach()) * half);
    const Vec3 travel = abs(leg.travel()) * half;
    box = merged(box, {middle.low - travel, middle.high + travel});
    return true;
  });
  return box;
}

std::optional<double> MovingMesh::firstTouch(const MovingCapsule& capsule) const {
  std::optional<double> touch;
  ImpactSearch search;
  pose_.forEachLeg(capsule.begin, capsule.end(), [&](const PoseLeg& leg, double from, double until) {
    if (leg.isHidden()) {
      search = {};
      return true;
    }
    // Each of the two moves on by a part of its own whole.
    const double leg_first = leg.shareAt(from);
    const double leg_part = leg.shareAt(until) - leg_first;
    const double own_first = capsule.shareAt(from);
    const double own_part = capsule.shareAt(until) - own_first;
    const auto closingAt = [&](double share) {
      return length(capsule.travelAt(share) * own_part - leg.travel() * leg_part);
    };
    const double travel = std::max(closingAt(own_first), closingAt(own_first + own_part));
    // As the mesh sees it, it is the capsule that turns. So parts further from the pivot do not count.
    const double from_pivot =
        length(capsule.centreAt(own_first) - leg.originAt(leg_first)) + travel + capsule.half_spine;
    const double closing = travel + capsule.swing() * own_part + leg.swing(reach(), from_pivot) * leg_part;
    const std::optional<double> found = search.advance(closing, [&](double share) {
      const MeshDistance distance =
          distanceToMesh({data_, leg.at(leg_first + leg_part * share).matrix()},
                         capsule.spineAt(own_first + own_part * share), capsule.radius, kImpactAccuracy);
      return distance.least - capsule.radius;
    });
    if (found) touch = from + (until - from) * *found;
    return !found;
  });
  return touch;
}

bool MovingMesh::holds(const Spine& spine, double radius, double time) const {
  if (pose_.legAt(time).isHidden()) return false;
  const MeshInstance instance{data_, pose_.at(time).matrix()};
  return intersect(instance.bounds(), grown({spine.centre, spine.centre}, length(spine.half) + radius)) &&
         (distanceToMesh(instance, spine, radius, kImpactAccuracy).found < radius ||
          isWithinHull(instance, winding_, spine.centre));
}

}  // namespace jostle::school
