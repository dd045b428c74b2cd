// Fits a mesh into fish space, and gives it a posture: first its morph targets, and then its bend.
#include "jostle/fish_body.h"

#include "base/aabb.h"
#include "base/check.h"
#include "base/safepoint.h"
#include "school/body/posture.h"
#include "school/body/spine_deformer.h"

namespace jostle {
namespace {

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

void fitMorphTarget(std::vector<Vec3>& points, const Mesh& mesh, const Affine& fitting,
                    const std::string& name) {
  if (points.size() != mesh.points().size())
    refuse(name, " has ", points.size(), " points, but the fish's mesh has ", mesh.points().size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (!inRange(points[k])) checkVector(points[k], element(name, k));
    points[k] = fitting * points[k];
  }
}

/// The school moves the fish, so a cycle that was animated swimming ahead must stay in place.
void removeTravel(std::vector<Vec3>& step, std::span<const Vec3> straight) {
  double travel = 0;
  for (std::size_t k = 0; k < step.size(); ++k) travel += step[k].x - straight[k].x;
  for (Vec3& point : step) point.x -= travel / static_cast<double>(step.size());
}

std::size_t morphTargetCount(const FishShapes& shapes) {
  return (shapes.air.empty() ? 0 : 1) + shapes.cycle.size();
}

const std::vector<Vec3>& morphTargetOf(const FishShapes& shapes, std::size_t target) {
  if (shapes.air.empty()) return shapes.cycle[target];
  return target == 0 ? shapes.air : shapes.cycle[target - 1];
}

std::vector<double> morphWeights(const FishShapes& shapes, const Posture& posture) {
  std::vector<double> weights(morphTargetCount(shapes));
  if (!shapes.air.empty()) weights[0] = std::clamp(posture.air, 0.0F, 1.0F);
  if (const std::size_t steps = shapes.cycle.size(); steps > 0) {
    const std::span<double> of_steps = std::span(weights).last(steps);
    const double place = static_cast<double>(posture.beat) * static_cast<double>(steps);
    const auto step = static_cast<std::size_t>(place);
    const double share = place - static_cast<double>(step);
    of_steps[step % steps] = school::cycleShare(posture) * (1 - share);
    of_steps[(step + 1) % steps] = school::cycleShare(posture) * share;
  }
  return weights;
}

/// A fish that has its own swim cycle bends without the built-in wave.
Joints jointsUnder(const FishShapes& shapes, Posture posture) {
  if (!shapes.cycle.empty()) posture.effort = 0;
  return school::jointsOf(school::anglesOf(posture));
}

std::vector<Vec3> morphed(const FishBody& body, const Posture& posture) {
  const std::span<const Vec3> straight = body.mesh().points();
  std::vector<Vec3> points(straight.begin(), straight.end());
  const std::vector<double> weights = morphWeights(body.shapes(), posture);
  for (std::size_t target = 0; target < weights.size(); ++target) {
    if (weights[target] == 0) continue;
    const std::vector<Vec3>& goal = morphTargetOf(body.shapes(), target);
    for (std::size_t k = 0; k < points.size(); ++k) points[k] += (goal[k] - straight[k]) * weights[target];
  }
  return points;
}

std::vector<Vec3> bentBy(const Joints& joints, std::vector<Vec3> points, std::span<const Vec3> straight) {
  const school::SpineDeformer spine(joints);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = spine.carry(points[k], straight[k].x);
  return points;
}

/// Turns each normal as the triangles round its point turn when the mesh's points go to `moved`.
std::vector<Vec3> followSurface(const Mesh& mesh, std::span<const Vec3> moved,
                                std::span<const std::int64_t> points, std::span<const Vec3> straight) {
  if (points.size() != straight.size())
    refuse("there are ", straight.size(), " normals, but ", points.size(), " points for them");
  const std::vector<Vec3> before = smoothNormals(mesh.points(), mesh.triangles());
  const std::vector<Vec3> after = smoothNormals(moved, mesh.triangles());
  std::vector<Vec3> normals(straight.begin(), straight.end());
  for (std::size_t k = 0; k < normals.size(); ++k) {
    if (points[k] < 0 || points[k] >= std::ssize(moved))
      refuse(element("points", k), " is ", points[k], ", but the mesh has ", moved.size(), " points");
    // Two reflections make the shortest turn from one unit vector to another.
    const Vec3 to = after[points[k]];
    const Vec3 halfway = before[points[k]] + to;
    if (lengthSq(before[points[k]]) == 0 || lengthSq(to) == 0 || lengthSq(halfway) < 1e-12) continue;
    normals[k] -= halfway * (2 * dot(normals[k], halfway) / lengthSq(halfway));
    normals[k] -= to * (2 * dot(normals[k], to));
  }
  return normals;
}

}  // namespace

std::vector<Vec3> smoothNormals(std::span<const Vec3> points, std::span<const Corners> triangles) {
  std::vector<Vec3> normals(points.size());
  for (const Corners& corners : triangles) {
    for (const std::uint32_t corner : corners) {
      if (corner >= points.size()) refuse("a triangle uses point ", corner, " of only ", points.size());
    }
    const Vec3 area = cross(points[corners[1]] - points[corners[0]], points[corners[2]] - points[corners[0]]);
    for (const std::uint32_t corner : corners) normals[corner] += area;
  }
  for (Vec3& normal : normals) {
    if (lengthSq(normal) > 0) normal = normalized(normal);
  }
  return normals;
}

FishBody::FishBody(const Mesh& mesh, Vec3 forward, Vec3 back, FishShapes shapes)
    : fitting_(fittingOf(mesh, forward, back)),
      mesh_(fitted(mesh, toAffine(fitting_))),
      shapes_(std::move(shapes)) {
  const std::size_t steps = shapes_.cycle.size();
  if (steps == 1 || steps > kMaxCycleSteps)
    refuse("a swim cycle needs from 2 to ", kMaxCycleSteps, " steps, but this one has ", steps);
  if (!shapes_.air.empty()) fitMorphTarget(shapes_.air, mesh_, toAffine(fitting_), "air");
  for (std::size_t k = 0; k < steps; ++k) {
    fitMorphTarget(shapes_.cycle[k], mesh_, toAffine(fitting_), element("cycle", k));
    removeTravel(shapes_.cycle[k], mesh_.points());
  }
}

std::vector<Vec3> FishBody::bend(const Joints& joints) const {
  for (std::size_t k = 0; k < joints.size(); ++k) {
    if (!inRange(joints[k])) checkVector(joints[k], element("joints", k));
  }
  return bentBy(joints, {mesh_.points().begin(), mesh_.points().end()}, mesh_.points());
}

std::vector<Vec3> FishBody::shape(const Posture& posture) const {
  school::checkPostures({&posture, 1});
  return bentBy(jointsUnder(shapes_, posture), morphed(*this, posture), mesh_.points());
}

void FishBody::shapeAll(std::span<const Posture> postures, std::span<const Matrix4> matrices,
                        std::span<float> coordinates) const {
  school::checkPostures(postures);
  if (!matrices.empty() && matrices.size() != postures.size())
    refuse("there are ", matrices.size(), " matrices for ", postures.size(), " postures");
  if (const std::size_t needed = 3 * mesh_.points().size() * postures.size(); coordinates.size() != needed)
    refuse("there is room for ", coordinates.size(), " coordinates, but the fish have ", needed);
  auto out = coordinates.begin();
  for (std::size_t fish = 0; fish < postures.size(); ++fish) {
    safepoint();
    const Affine placing = matrices.empty() ? Affine{} : toAffine(matrices[fish]);
    for (const Vec3 point : shape(postures[fish])) {
      const Vec3 placed = placing * point;
      for (const double coordinate : {placed.x, placed.y, placed.z}) *out++ = static_cast<float>(coordinate);
    }
  }
}

std::vector<Vec3> FishBody::normals(const Posture& posture, std::span<const std::int64_t> points,
                                    std::span<const Vec3> straight) const {
  safepoint();
  school::checkPostures({&posture, 1});
  const school::SpineDeformer spine(jointsUnder(shapes_, posture));
  std::vector<Vec3> normals = followSurface(mesh_, morphed(*this, posture), points, straight);
  for (std::size_t k = 0; k < normals.size(); ++k) {
    if (lengthSq(normals[k]) > 0)
      normals[k] = normalized(spine.turn(normals[k], mesh_.points()[points[k]].x));
  }
  return normals;
}

std::vector<std::array<double, 4>> FishBody::skinWeights() const {
  std::vector<std::array<double, 4>> weights(mesh_.points().size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const school::PartBlend blend(mesh_.points()[k].x);
    // Weights that ease in and out leave no crease at the middle of a part.
    weights[k][blend.ahead] = school::smoothStep(blend.share);
    weights[k][blend.behind] = 1 - weights[k][blend.ahead];
  }
  return weights;
}

std::vector<std::vector<Vec3>> FishBody::morphTargets() const {
  std::vector<std::vector<Vec3>> targets(morphTargetCount(shapes_));
  for (std::size_t k = 0; k < targets.size(); ++k) targets[k] = morphTargetOf(shapes_, k);
  return targets;
}

std::vector<Vec3> FishBody::morphNormals(std::size_t target, std::span<const std::int64_t> points,
                                         std::span<const Vec3> straight) const {
  if (target >= morphTargetCount(shapes_))
    refuse("target is ", target, ", but the fish has ", morphTargetCount(shapes_), " morph targets");
  return followSurface(mesh_, morphTargetOf(shapes_, target), points, straight);
}

SkinPose FishBody::skinPose(const Posture& posture) const {
  school::checkPostures({&posture, 1});
  const Joints joints = jointsUnder(shapes_, posture);
  SkinPose pose{{}, morphWeights(shapes_, posture)};
  std::transform(joints.begin(), joints.end(), pose.turns.begin(), school::jointTurn);
  return pose;
}

}  // namespace jostle
