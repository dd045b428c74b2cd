#include "core/feedback.h"

#include <locale>
#include <sstream>

#include "core/algebra.h"
#include "core/paths.h"

namespace jostle::maya {
namespace {

std::string rounded(double number) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::round(number * 1000) / 1000 + 0.0;
  return out.str();
}

/// The artist knows a mesh by its transform's name.
std::string blockersOf(std::span<const Path> shapes) {
  std::vector<Path> objects;
  for (const Path& shape : shapes) objects.emplace_back(isPrim(shape) ? shape : parentOf(shape));
  return namesOf(outermost(objects));
}

std::string progressOf(EventKind kind, const Wish& wish, const DragResult& result, const LengthUnit& unit) {
  if (kind == EventKind::kRotate) {
    return "Turned " + rounded(std::abs(result.angle) * 180 / kPi) + " of " +
           rounded(std::abs(wish.angle) * 180 / kPi) + " degrees";
  }
  if (kind == EventKind::kScale) {
    const int k = largestAxis(abs(wish.factors - Vec3{1, 1, 1}));
    return "Scaled by " + rounded(at(result.factors, k)) + " of " + rounded(at(wish.factors, k));
  }
  return "Moved " + rounded(length(result.offset) / unit.centimetres) + " of " +
         rounded(length(wish.offset) / unit.centimetres) + ' ' + unit.name;
}

}  // namespace

std::vector<Vec3> tintOf(const Scene& scene, std::span<const Contact> contacts) {
  std::map<ObjectId, Vec3> blockers;
  for (const Contact& contact : contacts) blockers.emplace(contact.object, contact.point);
  std::vector<Vec3> corners;
  for (const auto& blocker : blockers) {
    const Mesh mesh = scene.mesh(blocker.first);
    const Affine world = toAffine(scene.matrix(blocker.first));
    const std::span<const Vec3> points = mesh.points();
    std::vector<std::pair<double, Corners>> triangles;
    for (const Corners& one : mesh.triangles())
      triangles.emplace_back(lengthSq(world * points[one[0]] - blocker.second), one);
    if (const std::size_t most = kMostTinted / blockers.size(); triangles.size() > most) {
      std::nth_element(triangles.begin(), triangles.begin() + static_cast<std::ptrdiff_t>(most),
                       triangles.end());
      triangles.resize(most);
    }
    for (const auto& triangle : triangles) {
      for (const std::uint32_t corner : triangle.second) corners.push_back(world * points[corner]);
    }
  }
  return corners;
}

std::vector<Vec3> outlineOf(const Disc& disc) {
  constexpr int kSides = 48;
  const Quat step = fromTurn(disc.normal * (2 * kPi / kSides));
  std::vector<Vec3> ends{disc.centre, disc.centre + disc.normal * (disc.radius / 4)};
  Vec3 spoke = perpendicular(disc.normal) * disc.radius;
  for (int side = 0; side < kSides; ++side) {
    ends.push_back(disc.centre + spoke);
    spoke = step * spoke;
    ends.push_back(disc.centre + spoke);
  }
  return ends;
}

std::string shortfallOf(EventKind kind, const Wish& wish, const DragResult& result,
                        std::span<const Path> touched, const LengthUnit& unit, const std::string& limit) {
  if (result.status != Status::kBlocked) return {};
  if (kind == EventKind::kPlace) {
    if (!limit.empty()) return "It spins no further: " + limit;
    if (result.gave_up) return "The solver gave up on placing it there; try a little to one side";
    return touched.empty() ? "There is no surface with room under the cursor"
                           : "Placed as near as it fits, against " + blockersOf(touched);
  }
  const std::string progress = progressOf(kind, wish, result, unit);
  if (!limit.empty()) return progress + ": " + limit;
  if (result.gave_up) return progress + ": the solver gave up, so there may be room to go on";
  return progress + (touched.empty() ? ": held by a locked channel or by the handle's axis"
                                     : ": blocked by " + blockersOf(touched));
}

}  // namespace jostle::maya
