// The fish that a school is drawn with: its polygons, the body that bends them, and an instancer's poses.
#pragma once

#include <map>

#include "core/faces.h"
#include "jostle/pose_set.h"
#include "jostle/school.h"

namespace jostle::maya {

struct FishModel {
  /// `its_faces` are those of the mesh that `its_body` was made from.
  FishModel(Faces its_faces, FishBody its_body, int pose_count);

  /// Straight, and in fish space.
  Faces faces;
  FishBody body;
  PoseSet poses;
};

FishModel coneModel(int pose_count = FishBody::kPoses);
FishModel flyingFishModel(int pose_count);
/// Throws InputError if the faces have no length along `nose`, or if one of the shapes does not fit them.
FishModel ownModel(Faces faces, Vec3 nose, Vec3 back, FishShapes shapes, int pose_count);

/// Returns how many poses are worth their nodes, each of which costs Maya time whenever the fish is edited.
int usualPoseCount(const FishModel& model);

Faces posedFaces(const FishModel& model, const Posture& posture);
/// Returns the faces of each of FishBody::morphTargets.
std::vector<Faces> morphFaces(const FishModel& model);

/// Every fish that is not hidden, exactly as it is bent, in the world and in the order of their ids.
struct SchoolMesh {
  Faces faces;
  /// For each point, the random number of its fish.
  std::vector<double> randoms;
};

/// With its faces and UVs, a mesh of this size takes Maya about a gigabyte.
inline constexpr std::size_t kMostSchoolMeshPoints = 5'000'000;

/// Throws InputError if the mesh would have more than kMostSchoolMeshPoints.
SchoolMesh schoolMesh(School& school, const FishModel& model, double time);

/// What has been sampled from a fish that has deformers or animation.
struct SampledRig {
  /// By their index, the parts that have deformers, as they leave the last node of their history.
  std::map<int, Faces> deformed;
  /// The points of all the parts, at each step of the swim cycle.
  std::vector<std::vector<Vec3>> cycle;
  friend bool operator==(const SampledRig&, const SampledRig&) = default;
};

/// Returns a part's rest pose, with the UVs that it has after its deformers. If there is no original,
/// or later history changes its faces, the deformed part is returned as it is.
Faces atRest(const Faces& original, const Faces& deformed);

/// Returns the frames at which to sample a swim cycle, whose `last` frame repeats its `first`.
std::vector<double> cycleFrames(double first, double last);

}  // namespace jostle::maya
