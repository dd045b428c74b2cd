#include "plugin/spray_node.h"

#include <maya/MDataBlock.h>
#include <maya/MDataHandle.h>

#include "core/spray_pieces.h"
#include "plugin/attributes.h"
#include "plugin/meshes.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

struct SprayAttributes {
  MObject kind, out_shapes;
};

SprayAttributes& sprayAttributes() {
  static SprayAttributes stored;
  return stored;
}

}  // namespace

MStatus SprayNode::initialize() {
  return guarded([] {
    SprayAttributes& a = sprayAttributes();
    check(addAttribute(a.kind = choice("kind", "knd", 0, {"Droplets", "Rings", "Crowns"})), "add kind");
    check(addAttribute(a.out_shapes = meshOutputs("outShapes", "osh")), "add outShapes");
    check(attributeAffects(a.kind, a.out_shapes), "link the kind to the shapes");
  });
}

MStatus SprayNode::compute(const MPlug& plug, MDataBlock& data) {
  const SprayAttributes& a = sprayAttributes();
  if (plug.attribute() != a.out_shapes) return MS::kUnknownParameter;
  try {
    const std::vector<SprayMesh>& meshes = shapesOf(kSprayKinds.at(data.inputValue(a.kind).asShort())).meshes;
    setMeshes(data, a.out_shapes, meshes.size(),
              [&](std::size_t k) { return newMeshData(facesFrom(meshes[k].mesh, meshes[k].uvs)); });
    return MS::kSuccess;
  } catch (const std::exception&) {
    return MS::kFailure;  // which Maya reports for the node
  }
}

}  // namespace jostle::maya
