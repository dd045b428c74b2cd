// Fits a mesh into fish space, and bends it with a spine deformer.
//
// The spine turns smoothly from the middle of one part to the middle of the next, and keeps its length. Each
// point of the mesh rides on the spine's cross-section through it.
#include "jostle/fish_body.h"

#include "base/aabb.h"
#include "base/check.h"
#include "jostle/math.h"

namespace jostle {
namespace {

/// The spine is cut into this many straight pieces.
constexpr int kSpineSections = 32;

/// Returns the matrix that turns, centres and scales a mesh into fish space.
Matrix4 fittingOf(const Mesh& mesh, Vec3 forward, Vec3 back) {
  const Vec3 x = checkedDirection(forward, "forward");
  const Vec3 y = across(checkedDirection(back, "back"), x);
  if (length(y) < 1e-6) refuse("back is parallel to forward");
  const Mat3 turn = transposed({{x, normalized(y), cross(x, normalized(y))}});
  Aabb box;
  for (const Vec3 point : mesh.points()) box.include(turn * point);
  if (box.empty() || box.extent().x <= 1e-9 * length(box.extent()))
    refuse("mesh has no length along forward");
  return toMatrix({turn * (1 / box.extent().x), box.centre() / -box.extent().x});
}

Mesh fitted(const Mesh& mesh, const Affine& fitting) {
  std::vector<Vec3> points(mesh.points().begin(), mesh.points().end());
  for (Vec3& point : points) point = fitting * point;
  return {std::move(points), {mesh.triangles().begin(), mesh.triangles().end()}};
}

Quat jointTurn(JointAngles a) {
  return fromTurn({0, a.y, 0}) * fromTurn({0, 0, a.z}) * fromTurn({a.x, 0, 0});
}

}  // namespace

FishBody::FishBody(const Mesh& mesh, Vec3 forward, Vec3 back)
    : fitting_(fittingOf(mesh, forward, back)), mesh_(fitted(mesh, toAffine(fitting_))) {}

std::vector<Vec3> FishBody::bend(const Joints& joints) const {
  for (std::size_t k = 0; k < joints.size(); ++k) {
    if (!inRange(joints[k])) checkVector(joints[k], element("joints", k));
  }
  // Chain the joints into the orientation of each part, from the tail to the head.
  const Quat upper = jointTurn(joints[1]);
  const Quat lower = upper * jointTurn(joints[2]);
  const std::array parts{lower * jointTurn(joints[3]), lower, upper, upper * jointTurn(joints[0])};

  // Walk along the spine, and give each cross-section a frame that blends the two parts nearest it.
  std::array<Affine, kSpineSections + 1> sections;
  for (int k = 0; k <= kSpineSections; ++k) {
    const double place = std::clamp(4.0 * k / kSpineSections - 0.5, 0.0, 3.0);
    const int part = std::min(static_cast<int>(place), 2);
    sections[k].linear =
        toMat3(parts[part] * fromTurn(toTurn(conjugate(parts[part]) * parts[part + 1]) * (place - part)));
    if (k == 0) continue;
    const Vec3 along = normalized(sections[k - 1].linear.column[0] + sections[k].linear.column[0]);
    sections[k].translation = sections[k - 1].translation + along / kSpineSections;
  }

  // Carry each point by the two frames beside it. The middle of the spine stays at the origin.
  std::vector<Vec3> points(mesh_.points().begin(), mesh_.points().end());
  for (Vec3& point : points) {
    const double place = (point.x + 0.5) * kSpineSections;
    const int k = std::clamp(static_cast<int>(place), 0, kSpineSections - 1);
    const Vec3 section{0, point.y, point.z};
    point = lerp(sections[k] * section, sections[k + 1] * section, place - k) -
            sections[kSpineSections / 2].translation;
  }
  return points;
}

}  // namespace jostle
