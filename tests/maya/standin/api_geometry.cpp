// Meshes, curves and the other data that plugs carry.
#include <maya/MColorArray.h>
#include <maya/MDoubleArray.h>
#include <maya/MFloatArray.h>
#include <maya/MFnArrayAttrsData.h>
#include <maya/MFnDoubleArrayData.h>
#include <maya/MFnMatrixData.h>
#include <maya/MFnMesh.h>
#include <maya/MFnMeshData.h>
#include <maya/MFnNurbsCurve.h>
#include <maya/MIntArray.h>
#include <maya/MMeshSmoothOptions.h>
#include <maya/MPointArray.h>
#include <maya/MVectorArray.h>

#include <algorithm>
#include <numeric>

#include "standin/api.h"
#include "standin/shading.h"

using namespace standin;

Polygons& standin::polygonsOf(const MFnMesh& mesh) {
  auto* shape = dynamic_cast<Node*>(attached(mesh).entity.get());
  if (shape == nullptr) return as<MeshData>(mesh);
  static Polygons none;
  const Value value = read(plug(shape, "outMesh"));
  return value.data ? as<MeshData>(value.data.get()) : none;
}

namespace {

/// With no owner, Maya would add a node to the scene.
MObject fill(const MObject& owner, const Polygons& polygons, MStatus* status) {
  if (!owner.hasFn(MFn::kMeshData)) refuse("a new mesh that has no mesh data for its owner");
  static_cast<Polygons&>(as<MeshData>(owner)) = polygons;
  return ok(status, owner);
}

std::vector<float> floatsOf(const MPointArray& points) {
  std::vector<float> floats;
  for (const MPoint& point : elementsOf<MPoint>(points))
    floats.insert(floats.end(),
                  {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)});
  return floats;
}

bool areIndices(const std::vector<int>& counts, const std::vector<int>& indices, std::size_t limit) {
  return std::accumulate(counts.begin(), counts.end(), 0) == std::ssize(indices) &&
         std::all_of(indices.begin(), indices.end(),
                     [&](int one) { return static_cast<std::size_t>(one) < limit; });
}

template <class Number, class Array>
MStatus giveBoth(Array& first, const std::vector<Number>& one, Array& second,
                 const std::vector<Number>& other) {
  elementsOf<Number>(first) = one;
  elementsOf<Number>(second) = other;
  return MS::kSuccess;
}

}  // namespace

MFnData::MFnData() = default;
STANDIN_FUNCTION_SET(MFnData, MFn::kData)
STANDIN_FUNCTION_SET(MFnGeometryData, MFn::kGeometryData)

STANDIN_FUNCTION_SET(MFnMatrixData, MFn::kMatrixData)
const MMatrix& MFnMatrixData::matrix(MStatus* status) const {
  return *ok(status, &as<MatrixData>(*this).matrix);
}

STANDIN_FUNCTION_SET(MFnDoubleArrayData, MFn::kDoubleArrayData)
MObject MFnDoubleArrayData::create(const MDoubleArray& numbers, MStatus* status) {
  return adopt(*this, std::make_shared<NumbersData>(elementsOf<double>(numbers)), status);
}
MDoubleArray MFnDoubleArrayData::array(MStatus* status) {
  return ok(status, MDoubleArray(&as<NumbersData>(*this).numbers));
}

STANDIN_FUNCTION_SET(MFnArrayAttrsData, MFn::kDynArrayAttrsData)
MObject MFnArrayAttrsData::create(MStatus* status) {
  return adopt(*this, std::make_shared<ArraysData>(), status);
}
MVectorArray MFnArrayAttrsData::vectorArray(const MString name, MStatus* status) {
  return ok(status, MVectorArray(&as<ArraysData>(*this).vectors[textOf(name)]));
}
MDoubleArray MFnArrayAttrsData::doubleArray(const MString name, MStatus* status) {
  return ok(status, MDoubleArray(&as<ArraysData>(*this).numbers[textOf(name)]));
}
MVectorArray MFnArrayAttrsData::getVectorData(const MString name, MStatus* status) {
  report(status, false);
  return as<ArraysData>(*this).vectors.contains(textOf(name)) ? vectorArray(name, status) : MVectorArray();
}

MDoubleArray MFnArrayAttrsData::getDoubleData(const MString name, MStatus* status) {
  report(status, false);
  return as<ArraysData>(*this).numbers.contains(textOf(name)) ? doubleArray(name, status) : MDoubleArray();
}

STANDIN_FUNCTION_SET(MFnMeshData, MFn::kMeshData)
MObject MFnMeshData::create(MStatus* status) { return adopt(*this, std::make_shared<MeshData>(), status); }

STANDIN_DAG_FUNCTION_SET(MFnMesh, MFn::kMesh, MFn::kMeshData)
int MFnMesh::numVertices(MStatus* status) const {
  return ok(status, static_cast<int>(polygonsOf(*this).points.size() / 3));
}
int MFnMesh::numPolygons(MStatus* status) const {
  return ok(status, static_cast<int>(polygonsOf(*this).counts.size()));
}
const float* MFnMesh::getRawPoints(MStatus* status) const {
  countCall("MFnMesh::getRawPoints");
  return ok(status, polygonsOf(*this).points.data());
}
MStatus MFnMesh::getVertices(MIntArray& counts, MIntArray& corners) const {
  return giveBoth(counts, polygonsOf(*this).counts, corners, polygonsOf(*this).corners);
}
int MFnMesh::getHoles(MIntArray& holes, MIntArray& corners, MStatus* status) {
  giveBoth(holes, polygonsOf(*this).holes, corners, polygonsOf(*this).hole_corners);
  return ok(status, static_cast<int>(holes.length() / 3));
}

MStatus MFnMesh::getTriangles(MIntArray& counts, MIntArray& corners) const {
  requireNoOtherThread("MFnMesh::getTriangles");
  countCall("MFnMesh::getTriangles");
  std::vector<int> triangles = polygonsOf(*this).counts;
  for (int& count : triangles) count -= 2;
  return giveBoth(counts, triangles, corners, fans(polygonsOf(*this)));
}

MObject MFnMesh::create(int point_count, int face_count, const MPointArray& points, const MIntArray& counts,
                        const MIntArray& corners, MObject owner, MStatus* status) {
  const Polygons made{floatsOf(points), elementsOf<int>(counts), elementsOf<int>(corners)};
  if (point_count != static_cast<int>(points.length()) || face_count != std::ssize(made.counts) ||
      !areIndices(made.counts, made.corners, points.length()))
    refuse("a new mesh whose arrays disagree");
  attach(*this, owner, {MFn::kMeshData}, status);
  return fill(owner, made, status);
}

MObject MFnMesh::copy(const MObject& source, MObject owner, MStatus* status) {
  attach(*this, owner, {MFn::kMeshData}, status);
  return fill(owner, polygonsOf(MFnMesh(source)), status);
}

MStatus MFnMesh::setPoints(MPointArray& points, MSpace::Space /*space*/) {
  if (static_cast<int>(points.length()) != numVertices()) return MS::kInvalidParameter;
  as<MeshData>(*this).points = floatsOf(points);
  return MS::kSuccess;
}

MStatus MFnMesh::getUVs(MFloatArray& u, MFloatArray& v, const MString* /*set*/) const {
  return giveBoth(u, polygonsOf(*this).u, v, polygonsOf(*this).v);
}

MStatus MFnMesh::getAssignedUVs(MIntArray& counts, MIntArray& ids, const MString* /*set*/) const {
  requireNoOtherThread("MFnMesh::getAssignedUVs");
  std::vector<int> mapped = polygonsOf(*this).uv_counts;
  mapped.resize(polygonsOf(*this).counts.size());
  return giveBoth(counts, mapped, ids, polygonsOf(*this).uv_ids);
}

MStatus MFnMesh::setUVs(const MFloatArray& u, const MFloatArray& v, const MString* /*set*/) {
  auto& mesh = as<MeshData>(*this);
  if (u.length() != v.length() || u.length() < mesh.u.size()) return MS::kInvalidParameter;
  mesh.u = elementsOf<float>(u);
  mesh.v = elementsOf<float>(v);
  return MS::kSuccess;
}

MStatus MFnMesh::assignUVs(const MIntArray& counts, const MIntArray& ids, const MString* /*set*/) {
  auto& mesh = as<MeshData>(*this);
  const std::vector<int>& mapped = elementsOf<int>(counts);
  if (!std::equal(mapped.begin(), mapped.end(), mesh.counts.begin(), mesh.counts.end(),
                  [](int given, int corners) { return given == 0 || given == corners; }) ||
      !areIndices(mapped, elementsOf<int>(ids), mesh.u.size()))
    return MS::kInvalidParameter;
  mesh.uv_counts = mapped;
  mesh.uv_ids = elementsOf<int>(ids);
  return MS::kSuccess;
}

MStatus MFnMesh::getColorSetNames(MStringArray& names) const {
  for (const auto& set : polygonsOf(*this).colour_sets) names.append(set.first.c_str());
  return MS::kSuccess;
}

MStatus MFnMesh::getVertexColors(MColorArray& colours, const MString* set, const MColor* unset) {
  if (set == nullptr || unset == nullptr)
    refuse("colours of the current set, or with -1 where there is none");
  const auto found = polygonsOf(*this).colour_sets.find(textOf(*set));
  if (found == polygonsOf(*this).colour_sets.end()) return MS::kFailure;
  for (const float grey : found->second) colours.append(MColor(grey, grey, grey));
  return MS::kSuccess;
}

// No mesh has creases, and of the smoothing options only the number of divisions varies.
MStatus MFnMesh::getCreaseEdges(MUintArray& /*edges*/, MDoubleArray& /*creases*/) const {
  return MS::kFailure;
}
MStatus MFnMesh::getCreaseVertices(MUintArray& /*points*/, MDoubleArray& /*creases*/) const {
  return MS::kFailure;
}

MStatus MFnMesh::getSmoothMeshDisplayOptions(MMeshSmoothOptions& options) const {
  stateAt<int>(options.instance) = static_cast<int>(number(&as<Node>(*this), "smoothLevel"));
  return MS::kSuccess;
}

MObject MFnMesh::generateSmoothMesh(MObject owner, MMeshSmoothOptions* options, MStatus* status) {
  Polygons smooth = polygonsOf(*this);
  for (int k = 0; k < options->divisions(); ++k) smooth = subdivided(smooth);
  return fill(owner, smooth, status);
}

MMeshSmoothOptions::MMeshSmoothOptions() : instance(new int(1)) {}
MMeshSmoothOptions::~MMeshSmoothOptions() { delete &stateAt<int>(instance); }
int MMeshSmoothOptions::divisions(MStatus* status) const { return ok(status, stateAt<int>(instance)); }
float MMeshSmoothOptions::smoothness(MStatus* status) const { return ok(status, 1.0F); }
bool MMeshSmoothOptions::keepBorderEdge(MStatus* status) const { return ok(status, false); }
bool MMeshSmoothOptions::keepHardEdge(MStatus* status) const { return ok(status, false); }
auto MMeshSmoothOptions::boundaryRule(MStatus* status) const -> BoundaryRule {
  return ok(status, kCreaseAll);
}
auto MMeshSmoothOptions::subdivisionType(MStatus* status) const -> SubdivisionType {
  return ok(status, kCatmullClark);
}
auto MMeshSmoothOptions::openSubdivCreaseMethod(MStatus* status) const -> OpenSubdivCreaseMethod {
  return ok(status, kNormal);
}
auto MMeshSmoothOptions::openSubdivVertexBoundary(MStatus* status) const -> OpenSubdivVertexBoundary {
  return ok(status, kSharpEdgesAndCorners);
}

STANDIN_DAG_FUNCTION_SET(MFnNurbsCurve, MFn::kNurbsCurve, MFn::kNurbsCurveData)
int MFnNurbsCurve::numSpans(MStatus* status) const {
  return ok(status, static_cast<int>(as<CurveData>(*this).points.size()) - 1);
}
MFnNurbsCurve::Form MFnNurbsCurve::form(MStatus* status) const {
  const std::vector<MVector>& points = as<CurveData>(*this).points;
  return ok(status, (points.front() - points.back()).length() == 0 ? kClosed : kOpen);
}
MStatus MFnNurbsCurve::getKnotDomain(double& first, double& last) const {
  first = 0;
  last = numSpans();
  return MS::kSuccess;
}
MStatus MFnNurbsCurve::getPointAtParam(double parameter, MPoint& point, MSpace::Space space) const {
  if (space != MSpace::kObject) refuse("a point of curve data in any space but its own");
  if (!(parameter >= 0 && parameter <= numSpans())) return MS::kInvalidParameter;
  const int span = std::min(static_cast<int>(parameter), numSpans() - 1);
  const std::vector<MVector>& points = as<CurveData>(*this).points;
  point = points[span] + (points[span + 1] - points[span]) * (parameter - span);
  return MS::kSuccess;
}
