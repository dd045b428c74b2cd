#include "core/fish_model.h"

#include <algorithm>
#include <string>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

constexpr int kMostUsualPoses = 512;
/// Each step is a blend shape on every baked fish, and one tail beat is smooth with this many.
constexpr double kMostCycleSteps = 16;

std::vector<std::int64_t> pointsOfCorners(const Faces& faces) {
  return {faces.corners.begin(), faces.corners.end()};
}

}  // namespace

FishModel::FishModel(Faces its_faces, FishBody its_body, int pose_count)
    : faces(std::move(its_faces)), body(std::move(its_body)), poses(pose_count, body) {
  faces.points.assign(body.mesh().points().begin(), body.mesh().points().end());
  if (!faces.locks_normals) faces.normals.clear();
  for (Vec3& normal : faces.normals) normal = normalized(mapVector(body.fitting(), normal));
}

FishModel coneModel(int pose_count) {
  const Mesh cone = coneMesh();
  return {facesFrom(cone), FishBody(cone, kAxes[0], kAxes[1]), pose_count};
}

FishModel flyingFishModel(int pose_count) {
  const FlyingFish& fish = flyingFish();
  return {facesFrom(fish.body.mesh(), fish.uvs), fish.body, pose_count};
}

FishModel ownModel(Faces faces, Vec3 nose, Vec3 back, FishShapes shapes, int pose_count) {
  FishBody body(Mesh(faces.points, trianglesOf(faces)), nose, back, std::move(shapes));
  return {std::move(faces), std::move(body), pose_count};
}

int usualPoseCount(const FishModel& model) {
  return std::min(PoseSet::usualCount(model.faces.points.size()), kMostUsualPoses);
}

Faces posedFaces(const FishModel& model, const Posture& posture) {
  Faces posed = model.faces;
  posed.points = model.body.shape(posture);
  if (posed.locks_normals) posed.normals = model.body.normals(posture, pointsOfCorners(posed), posed.normals);
  return posed;
}

std::vector<Faces> morphFaces(const FishModel& model) {
  std::vector<Faces> targets;
  for (std::vector<Vec3>& points : model.body.morphTargets()) {
    Faces target = model.faces;
    target.points = std::move(points);
    if (target.locks_normals)
      target.normals = model.body.morphNormals(targets.size(), pointsOfCorners(target), target.normals);
    targets.push_back(std::move(target));
  }
  return targets;
}

SchoolMesh schoolMesh(School& school, const FishModel& model, double time) {
  if (const std::size_t points = school.count() * model.faces.points.size(); points > kMostSchoolMeshPoints) {
    throw InputError("its exact mesh would have " + std::to_string(points) + " points, and the limit is " +
                     std::to_string(kMostSchoolMeshPoints) + "; draw it as instances, or use fewer fish");
  }
  const SchoolFrame frame = school.at(time);
  const std::vector<Posture> postures = school.postures(time);
  const std::vector<double> randoms = school.randoms();
  SchoolMesh mesh;
  for (std::size_t k = 0; k < postures.size(); ++k) {
    if (frame.visible[k] == 0) continue;
    const Matrix4 placing = translation(frame.positions[k]) * rotation(frame.orientations[k]) *
                            scaling(Vec3{1, 1, 1} * frame.lengths[k]);
    appendFaces(mesh.faces, posedFaces(model, postures[k]), placing);
    mesh.randoms.resize(mesh.faces.points.size(), randoms[k]);
  }
  return mesh;
}

Faces atRest(const Faces& original, const Faces& deformed) {
  Faces rest = deformed;
  if (original.counts == deformed.counts && original.corners == deformed.corners &&
      original.points.size() == deformed.points.size()) {
    rest.points = original.points;
    rest.normals = original.normals;
    rest.locks_normals = original.locks_normals;
  }
  return rest;
}

std::vector<double> cycleFrames(double first, double last) {
  if (!(last > first)) throw InputError("Cycle Last must be after Cycle First");
  std::vector<double> frames(
      static_cast<std::size_t>(std::clamp(std::round(last - first), 2.0, kMostCycleSteps)));
  for (std::size_t k = 0; k < frames.size(); ++k)
    frames[k] = first + (last - first) * static_cast<double>(k) / static_cast<double>(frames.size());
  return frames;
}

}  // namespace jostle::maya
