#include "plugin/fish_node.h"

#include <maya/MArrayDataBuilder.h>
#include <maya/MArrayDataHandle.h>
#include <maya/MDataBlock.h>
#include <maya/MDataHandle.h>
#include <maya/MFnCompoundAttribute.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnTypedAttribute.h>

#include <map>

#include "core/algebra.h"
#include "core/text.h"
#include "jostle/fish_body.h"
#include "plugin/meshes.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

enum Body : short { kCone, kFlyingFish, kOwnMesh };

struct FishAttributes {
  MObject body, mesh, parts, part_mesh, part_matrix, nose, back, out_poses, out_straight;
};

FishAttributes& attributes() {
  static FishAttributes stored;
  return stored;
}

MObject choice(const char* name, const char* brief, short usual, std::initializer_list<const char*> fields) {
  MFnEnumAttribute attribute;
  MObject made = attribute.create(name, brief, usual);
  short index = 0;
  for (const char* field : fields) attribute.addField(field, index++);
  attribute.setChannelBox(true);
  return made;
}

MObject meshAttribute(const char* name, const char* brief, bool is_input) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, MFnData::kMesh);
  attribute.setStorable(false);
  attribute.setWritable(is_input);
  if (is_input) attribute.setDisconnectBehavior(MFnAttribute::kReset);
  return made;
}

Vec3 directionOf(const MDataHandle& handle) {
  const short index = handle.asShort();
  return kAxes.at(index % 3) * (index < 3 ? 1 : -1);
}

/// The parts joined, or else the one mesh. It is null if there is nothing.
MObject ownMesh(MDataBlock& data) {
  const FishAttributes& a = attributes();
  const MObject single = data.inputValue(a.mesh).asMesh();
  MArrayDataHandle array = data.inputArrayValue(a.parts);
  if (array.elementCount() == 0) return single;
  std::map<unsigned, std::pair<Faces, Matrix4>> parts;  // Maya does not say that it keeps them in order
  for (unsigned k = 0; k < array.elementCount(); ++k) {
    array.jumpToArrayElement(k);
    MDataHandle part = array.inputValue();
    parts[array.elementIndex()] = {facesWithUvs(part.child(a.part_mesh).asMesh()),
                                   toMatrix4(part.child(a.part_matrix).asMatrix())};
  }
  Faces whole;
  for (const auto& [index, part] : parts) appendFaces(whole, part.first, part.second);
  return whole.counts.empty() ? MObject() : newMeshData(whole);
}

/// Sets `like` if the artist's mesh is used. One that cannot be is reported, and the cone stands in.
FishBody bodyOf(MDataBlock& data, MObject& like) {
  const FishAttributes& a = attributes();
  const short body = data.inputValue(a.body).asShort();
  const Vec3 nose = directionOf(data.inputValue(a.nose)), back = directionOf(data.inputValue(a.back));
  try {
    const MObject mesh = ownMesh(data);
    if (body == kOwnMesh && !mesh.isNull()) {
      FishBody own(Mesh(pointsOf(MFnMesh(mesh)), {}), nose, back);
      like = mesh;
      return own;
    }
  } catch (const InputError& error) {
    MGlobal::executeCommandOnIdle(toMaya("warning " + literal(std::string("jostleFish: ") + error.what())));
  }
  return {body == kFlyingFish ? fishMesh() : coneMesh(), kAxes[0], kAxes[1]};
}

}  // namespace

MStatus FishNode::initialize() {
  return guarded([] {
    FishAttributes& a = attributes();
    const std::initializer_list<const char*> directions{"+X", "+Y", "+Z", "-X", "-Y", "-Z"};
    a.body = choice("body", "bdy", kCone, {"Cone", "Flying Fish", "Mesh"});
    a.mesh = meshAttribute("inMesh", "inm", true);
    a.part_mesh = meshAttribute("partMesh", "pme", true);
    a.part_matrix = MFnMatrixAttribute().create("partMatrix", "pmx");
    MFnCompoundAttribute parts;
    a.parts = parts.create("inMeshes", "ims");
    parts.addChild(a.part_mesh);
    parts.addChild(a.part_matrix);
    parts.setArray(true);
    a.nose = choice("nose", "nos", 2, directions);
    a.back = choice("back", "bak", 1, directions);
    a.out_straight = meshAttribute("outStraight", "ost", false);
    a.out_poses = meshAttribute("outPoses", "ops", false);
    MFnAttribute poses(a.out_poses);
    poses.setArray(true);
    poses.setUsesArrayDataBuilder(true);
    for (const MObject& one : {a.body, a.mesh, a.parts, a.nose, a.back, a.out_straight, a.out_poses}) {
      check(addAttribute(one), "add " + toString(MFnAttribute(one).name()));
    }
    for (const MObject& one : {a.body, a.mesh, a.parts, a.part_mesh, a.part_matrix, a.nose, a.back}) {
      check(attributeAffects(one, a.out_straight), "link an input to the straight fish");
      check(attributeAffects(one, a.out_poses), "link an input to the poses");
    }
  });
}

MStatus FishNode::compute(const MPlug& plug, MDataBlock& data) {
  const FishAttributes& a = attributes();
  if (plug.attribute() != a.out_poses && plug.attribute() != a.out_straight) return MS::kUnknownParameter;
  try {
    MObject like;
    const FishBody body = bodyOf(data, like);
    const std::span<const Corners> triangles = body.mesh().triangles();
    data.outputValue(a.out_straight).set(newMeshData(body.mesh().points(), triangles, like));
    MArrayDataHandle poses = data.outputArrayValue(a.out_poses);
    MArrayDataBuilder builder(&data, a.out_poses, FishBody::kPoses);
    for (int k = 0; k < FishBody::kPoses; ++k) {
      builder.addElement(static_cast<unsigned>(k))
          .set(newMeshData(body.bend(FishBody::pose(k)), triangles, like));
    }
    poses.set(builder);
    poses.setAllClean();
    data.setClean(a.out_straight);
    return data.setClean(a.out_poses);
  } catch (const std::exception&) {
    return MS::kFailure;  // which Maya reports for the node
  }
}

}  // namespace jostle::maya
