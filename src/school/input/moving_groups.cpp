// The first part of a group carries the others. A part joins if that would put it where its own keys do.
#include "school/input/moving_groups.h"

#include "base/check.h"
#include "base/safepoint.h"
#include "geometry/mesh_data.h"
#include "school/state/mesh_distance.h"

namespace jostle::school {
namespace {

/// An edit that splits or joins a group outdates the whole take, so this many parts are not worth joining.
constexpr std::size_t kFewParts = 8;
/// A part may stray this many lengths from where it would be carried. Between keys it takes the chord.
constexpr double kCarryTolerance = 0.02;
/// The parts of one thing are listed near each other, so a part tries only this many of the latest groups.
constexpr std::size_t kGroupsTried = 32;
/// Parts may share one mesh, and joining copies it. This limits the memory that takes.
constexpr std::size_t kMostGroupTriangles = 2'000'000;

struct PartGroup {
  /// Each member is a part, and the matrix that puts it in the space of the first.
  std::vector<std::pair<const MovingPart*, Affine>> members;
  std::size_t triangles = 0;
};

/// Returns the matrix that puts a part in the space of a carrier, if the two move as one.
std::optional<Affine> placeOnCarrier(const MovingPart& part, const MovingPart& carrier) {
  const Affine& first = carrier.pose.keys().values[0];
  const Affine place =
      Affine{inverse(first.linear), {}} * shifted(part.pose.keys().values[0], -first.translation);
  const Aabb& bounds = part.mesh.data().loaded().bounds;
  if (determinant(first.linear) == 0) return {};
  if (const Aabb placed = transformed(bounds, place); !inRange(placed.low) || !inRange(placed.high))
    return {};

  const auto agreeAt = [&](double time) {
    const Affine own = part.pose.at(time).matrix();
    const Affine carried = carrier.pose.at(time).matrix() * place;
    const Aabb error =
        transformed(bounds, {own.linear - carried.linear, own.translation - carried.translation});
    return largest(max(error.high, -error.low)) < kCarryTolerance;
  };
  for (const MovingPart* keyed : {&part, &carrier}) {
    const std::vector<double>& times = keyed->pose.keys().times;
    for (std::size_t k = times.size(); k-- > 0;) {
      if (!agreeAt(times[k]) || (k > 0 && !agreeAt((times[k - 1] + times[k]) / 2))) return {};
    }
  }
  return place;
}

/// Returns one mesh of all the members, with each of them wound to face outward.
Mesh meshOfGroup(const PartGroup& group) {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (const auto& [part, place] : group.members) {
    const MeshData& mesh = part->mesh.data().loaded();
    const auto base = static_cast<std::uint32_t>(points.size());
    const bool flips = windingOf(mesh) * determinant(place.linear) < 0;
    // A point that no triangle uses may lie anywhere, so it is brought within the mesh's box.
    for (const Vec3 point : mesh.points)
      points.push_back(place * min(max(point, mesh.bounds.low), mesh.bounds.high));
    for (const auto& [a, b, c] : mesh.triangles)
      triangles.push_back({base + a, base + (flips ? c : b), base + (flips ? b : c)});
  }
  return {std::move(points), std::move(triangles)};
}

}  // namespace

std::vector<MovingPart> joinedInGroups(std::vector<MovingPart> parts) {
  if (parts.size() <= kFewParts) return parts;
  std::vector<PartGroup> groups;
  for (const MovingPart& part : parts) {
    const std::size_t triangles = part.mesh.triangles().size();
    const auto joins = [&](PartGroup& group) {
      safepoint();
      if (group.triangles + triangles > kMostGroupTriangles) return false;
      const std::optional<Affine> place = placeOnCarrier(part, *group.members[0].first);
      if (!place) return false;
      group.members.emplace_back(&part, *place);
      group.triangles += triangles;
      return true;
    };
    const std::span latest = std::span(groups).last(std::min(groups.size(), kGroupsTried));
    if (std::find_if(latest.rbegin(), latest.rend(), joins) == latest.rend())
      groups.push_back({{{&part, Affine{}}}, triangles});
  }

  std::vector<MovingPart> joined;
  for (const PartGroup& group : groups) {
    const MovingPart& carrier = *group.members[0].first;
    joined.push_back({group.members.size() == 1 ? carrier.mesh : meshOfGroup(group), carrier.pose});
  }
  return joined;
}

}  // namespace jostle::school
