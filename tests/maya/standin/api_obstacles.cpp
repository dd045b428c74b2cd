// NURBS surfaces and instancers.
#include <maya/MDagPathArray.h>
#include <maya/MFnInstancer.h>
#include <maya/MFnNurbsSurface.h>
#include <maya/MIntArray.h>
#include <maya/MMatrixArray.h>
#include <maya/MPointArray.h>
#include <maya/MTesselationParams.h>

#include <numbers>

#include "standin/api.h"

using namespace standin;

namespace {

/// A surface of degree one. Its `local` holds its patches as mesh data, whose points are its control points.
const BuiltIn kSurfaceType("nurbsSurface", [] {
  NodeType type = dagType("nurbsSurface", {MFn::kShape, MFn::kNurbsSurface});
  addAttribute(type, "local", Attribute::kTyped);
  return type;
});

const BuiltIn kInstancerType("instancer", [] {
  NodeType type = transformType("instancer", {MFn::kInstancer});
  addAttribute(type, "inputPoints", Attribute::kTyped);
  addAttribute(type, "inputHierarchy", Attribute::kMatrix)->is_array = true;
  return type;
});

const Polygons& patchesOf(const MFnBase& surface) {
  return as<MeshData>(read(plug(&as<Node>(surface), "local")).data.get());
}

MMatrix shift(const MVector& by) {
  MMatrix matrix;
  for (unsigned k = 0; k < 3; ++k) matrix.matrix[3][k] = by[k];
  return matrix;
}

MMatrix stretchOf(const ArraysData& points, std::size_t point) {
  MMatrix scale, shear;
  if (points.vectors.contains("scale")) {
    for (unsigned k = 0; k < 3; ++k) scale.matrix[k][k] = points.vectors.at("scale").at(point)[k];
  }
  if (points.vectors.contains("shear")) {
    const MVector& by = points.vectors.at("shear").at(point);
    std::tie(shear.matrix[1][0], shear.matrix[2][0], shear.matrix[2][1]) = std::tie(by.x, by.y, by.z);
  }
  return scale * shear;
}

/// The prototype root's visibility is ignored, but not that of what is beneath it.
std::vector<Path> shownBeneath(const Path& root) {
  std::vector<Path> paths = pathsFrom(root);
  std::erase_if(paths, [&](const Path& path) {
    return std::any_of(path.begin() + std::ssize(root), path.end(),
                       [](Node* one) { return number(one, "visibility") == 0; });
  });
  return paths;
}

}  // namespace

STANDIN_DAG_FUNCTION_SET(MFnNurbsSurface, MFn::kNurbsSurface)

MStatus MFnNurbsSurface::getCVs(MPointArray& points, MSpace::Space space) const {
  if (space != MSpace::kObject) refuse("control points that are not in object space");
  const std::vector<float>& floats = patchesOf(*this).points;
  for (std::size_t k = 0; k < floats.size(); k += 3) points.append(floats[k], floats[k + 1], floats[k + 2]);
  return MS::kSuccess;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is Maya's
MObject MFnNurbsSurface::tesselate(MTesselationParams& /*params*/, MObject owner, MStatus* status) {
  if (!owner.hasFn(MFn::kMeshData)) refuse("a tessellation that would add a node to the scene");
  countCall("MFnNurbsSurface::tesselate");
  static_cast<Polygons&>(as<MeshData>(owner)) = patchesOf(*this);
  return ok(status, owner);
}

MTesselationParams::MTesselationParams(TessFormat format, PolyType /*output*/) : data(nullptr) {
  if (format != kStandardFitFormat) refuse("a tessellation that is not the standard fit");
}
MTesselationParams::~MTesselationParams() = default;
void MTesselationParams::setStdFractionalTolerance(double /*share*/) {}

STANDIN_DAG_FUNCTION_SET(MFnInstancer, MFn::kInstancer)

/// A path's world matrix, times its point's matrix, is where that point shows it.
MStatus MFnInstancer::allInstances(MDagPathArray& paths, MMatrixArray& matrices, MIntArray& starts,
                                   MIntArray& indices) const {
  if (attached(*this).path.empty()) refuse("the instances of an instancer that was not given by its path");
  Node* node = &as<Node>(*this);
  std::vector<std::pair<unsigned, unsigned>> ranges;
  std::vector<MMatrix> to_own_space;
  for (const int index : node->elements[node->type->find("inputHierarchy")]) {
    Node* root = sourceOf(plug(node, "inputHierarchy[" + std::to_string(index) + ']')).value().node;
    const Path root_path = pathsTo(root).at(0);
    const unsigned first = paths.length();
    for (const Path& path : shownBeneath(root_path)) paths.append(wrap(path));
    ranges.emplace_back(first, paths.length());
    MMatrix unmoved = localMatrix(root);
    for (unsigned k = 0; k < 3; ++k) unmoved.matrix[3][k] = 0;
    to_own_space.push_back(worldMatrix(root_path).inverse() * unmoved);
  }
  starts.append(0);
  const Value points = read(plug(node, "inputPoints"));
  if (!points.data) return MS::kSuccess;
  auto& arrays = as<ArraysData>(points.data.get());
  for (std::size_t k = 0; k < arrays.vectors["position"].size(); ++k) {
    const auto prototype = static_cast<std::size_t>(arrays.numbers["objectIndex"].at(k));
    const MMatrix turn = eulerMatrix(arrays.vectors["rotation"].at(k) * (std::numbers::pi / 180));
    elementsOf<MMatrix>(matrices).push_back(to_own_space.at(prototype) * stretchOf(arrays, k) * turn *
                                            shift(arrays.vectors["position"][k]) *
                                            worldMatrix(attached(*this).path));
    for (unsigned path = ranges[prototype].first; path < ranges[prototype].second; ++path)
      indices.append(static_cast<int>(path));
    starts.append(static_cast<int>(indices.length()));
  }
  return MS::kSuccess;
}

MMatrixArray::MMatrixArray() : arr(new std::vector<MMatrix>), own(true) {}
MMatrixArray::~MMatrixArray() { delete &elementsOf<MMatrix>(*this); }
unsigned MMatrixArray::length() const { return static_cast<unsigned>(elementsOf<MMatrix>(*this).size()); }
MMatrix& MMatrixArray::operator[](unsigned index) { return elementsOf<MMatrix>(*this).at(index); }
