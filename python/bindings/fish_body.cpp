#include "jostle/fish_body.h"

#include <nanobind/stl/string.h>

#include "convert.h"
#include "jostle/pose_set.h"

namespace jostle::python {
namespace {

FishShapes fishShapesOf(const ArrayIn<double>& air, const std::vector<ArrayIn<double>>& cycle) {
  FishShapes shapes{records<Vec3>(air)};
  for (const ArrayIn<double>& step : cycle) shapes.cycle.push_back(records<Vec3>(step));
  return shapes;
}

auto shapedFish(const FishBody& body, const ArrayIn<float>& postures, const ArrayIn<double>& matrices) {
  std::span<float> coordinates;
  auto result = unfilled<float>(coordinates, {postures.shape(0), body.mesh().points().size(), 3});
  unlocked([&] { body.shapeAll(viewAs<Posture>(postures), viewAs<Matrix4>(matrices), coordinates); });
  return result;
}

auto turnedNormals(const FishBody& body, const ArrayIn<float>& postures, const ArrayIn<std::int64_t>& points,
                   const ArrayIn<double>& normals) {
  std::vector<std::array<float, 3>> turned;
  unlocked([&] {
    const std::vector<Vec3> straight = records<Vec3>(normals);
    turned.reserve(postures.shape(0) * straight.size());
    for (const Posture& posture : records<Posture>(postures)) {
      for (const Vec3 n : body.normals(posture, flat(points), straight))
        turned.push_back({static_cast<float>(n.x), static_cast<float>(n.y), static_cast<float>(n.z)});
    }
  });
  return toArray<float>(std::move(turned), {postures.shape(0), normals.shape(0), 3});
}

auto morphTargetsOf(const FishBody& body) {
  const std::vector<std::vector<Vec3>> targets = body.morphTargets();
  std::vector<Vec3> points;
  for (const std::vector<Vec3>& target : targets) points.insert(points.end(), target.begin(), target.end());
  return toArray<double>(std::move(points), {targets.size(), body.mesh().points().size(), 3});
}

auto skinPosesOf(const FishBody& body, const ArrayIn<float>& postures) {
  std::vector<std::array<Quat, 4>> turns;
  std::vector<double> weights;
  unlocked([&] {
    for (const Posture& posture : records<Posture>(postures)) {
      const SkinPose pose = body.skinPose(posture);
      turns.push_back(pose.turns);
      weights.insert(weights.end(), pose.weights.begin(), pose.weights.end());
    }
  });
  const std::size_t rows = turns.size();
  return std::make_tuple(toArray<double>(std::move(turns), {rows, 4, 4}),
                         toArray<double>(std::move(weights), {rows, body.skinPose({}).weights.size()}));
}

void bindPoseSet(nb::module_& module) {
  nb::class_<PoseSet>(module, "PoseSet")
      .def("__init__", watching<PoseSet*, std::int64_t, const FishBody&>(
                           [](PoseSet* self, std::int64_t count, const FishBody& body,
                              const Progress& heard) { new (self) PoseSet(count, body, heard); }))
      .def_static("usual_count", &PoseSet::usualCount)
      .def("postures",
           [](const PoseSet& poses) {
             return toRows<float>(std::vector(poses.postures().begin(), poses.postures().end()));
           })
      .def("nearest", [](const PoseSet& poses, const ArrayIn<float>& postures, const ProgressIn& callback) {
        return toRows<std::int32_t>(watched(callback, [&](const Progress& heard) {
          return poses.nearest(viewAs<Posture>(postures), heard);
        }));
      });
  module.def("pose_joints", [] {
    std::vector<Joints> poses(FishBody::kPoses);
    for (int k = 0; k < FishBody::kPoses; ++k) poses[k] = FishBody::pose(k);
    return toArray<double>(std::move(poses), {FishBody::kPoses, 4, 3});
  });
}

void bindReadyMadeFish(nb::module_& module) {
  module.def("cone_mesh", &coneMesh);
  module.def("flying_fish", [] {
    const FlyingFish& fish = flyingFish();
    return std::make_tuple(fish.body, toRows<double>(fish.uvs), toRows<double>(fish.colours),
                           FlyingFish::kMetallic, FlyingFish::kRoughness);
  });
  module.def("flying_fish_texture", [] {
    return toArray<std::uint8_t>(unlocked(FlyingFish::texture),
                                 {FlyingFish::kTextureSize, FlyingFish::kTextureSize, 3});
  });
}

}  // namespace

void bindFishBody(nb::module_& module) {
  using Array = ArrayIn<double>;
  nb::class_<FishBody>(module, "FishBody")
      .def("__init__",
           [](FishBody* self, const Mesh& mesh, Vec3 forward, Vec3 back, const Array& air,
              const std::vector<Array>& cycle) {
             unlocked([&] { new (self) FishBody(mesh, forward, back, fishShapesOf(air, cycle)); });
           })
      .def("mesh", [](const FishBody& body) { return body.mesh(); })
      .def("fitting",
           [](const FishBody& body) {
             return toArray<double>(std::vector<Matrix4>(1, body.fitting()), {4, 4});
           })
      .def("shapes",
           [](const FishBody& body) {
             return std::make_pair(!body.shapes().air.empty(), body.shapes().cycle.size());
           })
      .def("bend",
           [](const FishBody& body, const Array& joints) {
             return toRows<double>(unlocked([&] { return body.bend(records<Joints>(joints).at(0)); }));
           })
      .def("shape", &shapedFish)
      .def("normals", &turnedNormals)
      .def("skin_weights", [](const FishBody& body) { return toRows<double>(body.skinWeights()); })
      .def("morph_targets", &morphTargetsOf)
      .def("morph_normals",
           [](const FishBody& body, std::size_t target, const ArrayIn<std::int64_t>& points,
              const Array& normals) {
             return toRows<double>(body.morphNormals(target, flat(points), records<Vec3>(normals)));
           })
      .def("skin_poses", &skinPosesOf);
  module.def("fish_skeleton", [] {
    std::vector<std::tuple<std::string, int, Vec3>> joints;
    joints.reserve(FishBody::kJointNames.size());
    for (std::size_t k = 0; k < FishBody::kJointNames.size(); ++k)
      joints.emplace_back(FishBody::kJointNames[k], FishBody::kJointParents[k], FishBody::kJointPivots[k]);
    return joints;
  });
  module.def("guess_nose", &guessNose, Unlocked());
  module.def("smooth_normals",
             [](const Mesh& mesh) { return toRows<double>(smoothNormals(mesh.points(), mesh.triangles())); });
  bindPoseSet(module);
  bindReadyMadeFish(module);
}

}  // namespace jostle::python
