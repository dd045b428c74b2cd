#include "plugin/fish_node.h"

#include <maya/MFnNumericAttribute.h>

#include <map>

#include "core/algebra.h"
#include "core/text.h"
#include "plugin/attributes.h"
#include "plugin/meshes.h"
#include "plugin/shared_data.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

enum Body : short { kCone, kFlyingFish, kOwnMesh };

FishAttributes& fishAttributes() {
  static FishAttributes stored;
  return stored;
}

Vec3 directionOf(const MDataHandle& handle) {
  const short index = handle.asShort();
  return kAxes.at(index % 3) * (index < 3 ? 1 : -1);
}

Faces restOf(const MObject& mesh, int index, const SampledRig& rig) {
  Faces faces = facesWithLook(mesh);
  const auto deformed = rig.deformed.find(index);
  return deformed == rig.deformed.end() ? faces : atRest(faces, deformed->second);
}

Faces joined(MDataBlock& data, const MObject& array, const MObject& mesh, const MObject& placing,
             const SampledRig& rig = {}) {
  std::map<int, std::pair<Faces, Matrix4>> parts;
  // A file leaves out an element that has no connection and no value but its default. That is so of a part
  // which plays from a cache and lies at its group's origin, and then only the rig tells of it.
  for (const auto& [index, faces] : rig.deformed) parts[index] = {faces, kIdentity};
  forEachElement(data, array, [&](int index, MDataHandle& part) {
    parts[index] = {restOf(part.child(mesh).asMesh(), index, rig), toMatrix4(part.child(placing).asMatrix())};
  });
  Faces whole;
  for (const auto& [index, part] : parts) appendFaces(whole, part.first, part.second);
  return whole;
}

/// Returns nothing if there is no mesh. Throws InputError if there is one that cannot be used.
std::optional<FishModel> artistsModel(MDataBlock& data, int pose_count) {
  const FishAttributes& a = fishAttributes();
  SampledRig rig = SharedData::valueIn<SampledRig>(data.inputValue(a.sampled_rig).data());
  const bool is_one_mesh = data.inputArrayValue(a.parts).elementCount() == 0 && rig.deformed.size() < 2;
  Faces faces = is_one_mesh ? restOf(data.inputValue(a.mesh).asMesh(), 0, rig)
                            : joined(data, a.parts, a.part_mesh, a.part_matrix, rig);
  if (faces.counts.empty()) return std::nullopt;
  // After an edit of the fish's faces, the cycle is out of date until it has been sampled again.
  if (!rig.cycle.empty() && rig.cycle[0].size() != faces.points.size()) rig.cycle.clear();
  return ownModel(
      std::move(faces), directionOf(data.inputValue(a.nose)), directionOf(data.inputValue(a.back)),
      {joined(data, a.air_parts, a.air_mesh, a.air_matrix).points, std::move(rig.cycle)}, pose_count);
}

/// A mesh that cannot be used is reported, and the cone stands in.
FishModel chosenModel(MDataBlock& data) {
  const FishAttributes& a = fishAttributes();
  const short body = data.inputValue(a.body).asShort();
  const int pose_count =
      std::clamp(data.inputValue(a.pose_count).asInt(), FishBody::kPoses, PoseSet::kMaxPoses);
  try {
    if (std::optional<FishModel> own = body == kOwnMesh ? artistsModel(data, pose_count) : std::nullopt)
      return std::move(*own);
  } catch (const InputError& error) {
    MGlobal::executeCommandOnIdle(toMaya("warning " + literal(std::string("jostleFish: ") + error.what())));
  }
  return body == kFlyingFish ? flyingFishModel(pose_count) : coneModel(pose_count);
}

void computeMeshes(MDataBlock& data) {
  const FishAttributes& a = fishAttributes();
  const std::shared_ptr<const FishModel> model = modelIn(data.inputValue(a.out_model).data());
  // A copy of the artist's one mesh has all its sets of UVs and colours, and its creases.
  MObject like = data.inputValue(a.body).asShort() == kOwnMesh ? data.inputValue(a.mesh).asMesh() : MObject();
  if (!isShadedAlike(facesWithLook(like), model->faces)) like = MObject();
  const auto meshOf = [&](const Faces& faces) {
    return like.isNull() ? newMeshData(faces) : reshaped(like, faces);
  };

  data.outputValue(a.out_straight).set(meshOf(model->faces));
  data.setClean(a.out_straight);
  const std::span<const Posture> postures = model->poses.postures();
  setMeshes(data, a.out_poses, postures.size(),
            [&](std::size_t k) { return meshOf(posedFaces(*model, postures[k])); });
  const std::vector<Faces> targets = morphFaces(*model);
  setMeshes(data, a.out_targets, targets.size(), [&](std::size_t k) { return meshOf(targets[k]); });
}

}  // namespace

const FishAttributes& FishNode::attributes() { return fishAttributes(); }

std::shared_ptr<const FishModel> modelIn(const MObject& data) {
  static const auto cone = std::make_shared<const FishModel>(coneModel());
  const std::shared_ptr<const FishModel> found = SharedData::find<FishModel>(data);
  return found ? found : cone;
}

MStatus FishNode::initialize() {
  return guarded([] {
    FishAttributes& a = fishAttributes();
    const std::initializer_list<const char*> directions{"+X", "+Y", "+Z", "-X", "-Y", "-Z"};
    MFnNumericAttribute number;
    // A file leaves out a value that is at its default, so the defaults are those of the oldest scenes.
    a.pose_count = number.create("poseCount", "pct", MFnNumericData::kInt, FishBody::kPoses);
    number.setHidden(true);
    const std::vector<MObject> of_part{a.part_mesh = geometry("partMesh", "pme", MFnData::kMesh),
                                       a.part_matrix = matrix("partMatrix", "pmx")};
    const std::vector<MObject> of_air{a.air_mesh = geometry("airMesh", "ame", MFnData::kMesh),
                                      a.air_matrix = matrix("airMatrix", "amx")};
    const std::vector<MObject> of_rig{
        a.rig_mesh = geometry("rigMesh", "rme", MFnData::kMesh), a.rig_matrix = matrix("rigMatrix", "rmx"),
        a.rig_deforms = number.create("rigDeforms", "rdf", MFnNumericData::kBoolean)};
    std::vector<MObject> inputs{
        a.body = choice("body", "bdy", kCone, {"Cone", "Flying Fish", "Mesh"}),
        a.mesh = geometry("inMesh", "inm", MFnData::kMesh),
        a.parts = list("inMeshes", "ims", of_part),
        a.nose = choice("nose", "nos", 2, directions),
        a.back = choice("back", "bak", 1, directions),
        a.air_parts = list("airMeshes", "ams", of_air),
        a.sampled_rig = shared("sampledRig", "smr"),
        a.pose_count,
    };
    const std::vector<MObject> sampled{
        a.use_cycle = number.create("useCycle", "ucy", MFnNumericData::kBoolean),
        a.cycle_first = frame("cycleFirst", "cyf"),
        a.cycle_last = frame("cycleLast", "cyl"),
        a.rigs = list("rigs", "rgs", of_rig),
        a.rig_space = matrix("rigSpaceMatrix", "rsm"),
    };
    const std::vector<MObject> outputs{
        a.out_model = shared("outModel", "omd"),
        a.out_straight = output("outStraight", "ost", MFnData::kMesh),
        a.out_poses = meshOutputs("outPoses", "ops"),
        a.out_targets = meshOutputs("outTargets", "otg"),
    };
    MFnAttribute(a.out_model).setWritable(false);
    for (const auto& some : {inputs, sampled, outputs}) {
      for (const MObject& one : some) check(addAttribute(one), "add " + toString(MFnAttribute(one).name()));
    }
    for (const auto& children : {of_part, of_air})
      inputs.insert(inputs.end(), children.begin(), children.end());
    for (const MObject& result : outputs) {
      for (const MObject& one : inputs) check(attributeAffects(one, result), "link an input to the fish");
      if (result != a.out_model) check(attributeAffects(a.out_model, result), "link the model to a mesh");
    }
  });
}

MStatus FishNode::compute(const MPlug& plug, MDataBlock& data) {
  const FishAttributes& a = attributes();
  const MObject wanted = plug.attribute();
  try {
    if (wanted == a.out_model) {
      data.outputValue(a.out_model).set(SharedData::holding(chosenModel(data)));
      return data.setClean(a.out_model);
    }
    if (wanted != a.out_straight && wanted != a.out_poses && wanted != a.out_targets)
      return MS::kUnknownParameter;
    computeMeshes(data);
    return MS::kSuccess;
  } catch (const std::exception&) {
    return MS::kFailure;  // which Maya reports for the node
  }
}

}  // namespace jostle::maya
