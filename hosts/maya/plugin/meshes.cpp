#include "plugin/meshes.h"

#include <maya/MBoundingBox.h>
#include <maya/MColorArray.h>
#include <maya/MDoubleArray.h>
#include <maya/MFloatArray.h>
#include <maya/MFloatVectorArray.h>
#include <maya/MFnMeshData.h>
#include <maya/MIntArray.h>
#include <maya/MMeshSmoothOptions.h>
#include <maya/MPointArray.h>
#include <maya/MUintArray.h>
#include <maya/MVectorArray.h>

#include <algorithm>

#include "core/workspace.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

template <class Number, class Array>
std::vector<Number> copied(const Array& array) {
  std::vector<Number> numbers(array.length());
  if (!numbers.empty()) array.get(numbers.data());
  return numbers;
}

/// Valid only until the mesh changes.
std::span<const float> rawPoints(const MFnMesh& mesh) {
  MStatus status;
  const int count = mesh.numVertices();
  const float* points = count > 0 ? mesh.getRawPoints(&status) : nullptr;
  if (points == nullptr) return {};
  return {points, 3 * static_cast<std::size_t>(count)};
}

Mesh triangulated(const MFnMesh& mesh) {
  MIntArray counts, corners;
  if (mesh.numPolygons() > 0) check(mesh.getTriangles(counts, corners), "triangulate a mesh");
  return meshFrom(rawPoints(mesh), copied<int>(corners));
}

template <class Array, class Number>
Array toArray(const std::vector<Number>& numbers) {
  return numbers.empty() ? Array() : Array(numbers.data(), static_cast<unsigned>(numbers.size()));
}

MPointArray toPointArray(std::span<const Vec3> points) {
  MPointArray positions;
  for (const Vec3 point : points) positions.append(point.x, point.y, point.z);
  return positions;
}

/// It leaves the UVs out, and so calls nothing that is unsafe in a parallel `compute`.
Faces facesOf(MFnMesh& mesh) {
  if (mesh.numPolygons() == 0) return {};
  MIntArray counts, corners, holes, hole_corners;
  check(mesh.getVertices(counts, corners), "read a mesh's faces");
  mesh.getHoles(holes, hole_corners);
  return {pointsOf(mesh), copied<int>(counts), copied<int>(corners), copied<int>(holes),
          copied<int>(hole_corners)};
}

void readUvs(const MFnMesh& mesh, Faces& faces) {
  MFloatArray u, v;
  MIntArray counts, ids;
  if (!mesh.getUVs(u, v) || !mesh.getAssignedUVs(counts, ids)) return;
  faces.u = copied<float>(u);
  faces.v = copied<float>(v);
  faces.uv_counts = copied<int>(counts);
  faces.uv_ids = copied<int>(ids);
}

std::array<int, 2> endsOf(const MFnMesh& mesh, int edge) {
  int2 ends{};
  check(mesh.getEdgeVertices(edge, ends), "read a mesh's edges");
  return {std::min(ends[0], ends[1]), std::max(ends[0], ends[1])};
}

void readNormals(const MFnMesh& mesh, Faces& faces) {
  for (int edge = 0, edges = mesh.numEdges(); edge < edges; ++edge) {
    if (!mesh.isEdgeSmooth(edge)) faces.hard_edges.push_back(endsOf(mesh, edge));
  }
  std::ranges::sort(faces.hard_edges);
  MFloatVectorArray normals;
  MIntArray counts, ids;
  check(mesh.getNormals(normals), "read a mesh's normals");
  check(mesh.getNormalIds(counts, ids), "read a mesh's normals");
  if (ids.length() != faces.corners.size()) throw InputError("a mesh lacks a normal for some of its corners");
  for (const int id : copied<int>(ids)) {
    const MFloatVector& normal = normals[static_cast<unsigned>(id)];
    faces.normals.push_back({normal.x, normal.y, normal.z});
    faces.locks_normals = faces.locks_normals || mesh.isNormalLocked(id);
  }
}

/// Maya does not say whether the edges of a new mesh are soft, so each one is set.
void setHardEdges(MFnMesh& mesh, const Faces& faces) {
  MIntArray edges, smooth;
  for (int edge = 0, count = mesh.numEdges(); edge < count; ++edge) {
    const bool is_hard =
        !faces.hard_edges.empty() && std::ranges::binary_search(faces.hard_edges, endsOf(mesh, edge));
    edges.append(edge);
    smooth.append(is_hard ? 0 : 1);
  }
  check(mesh.setEdgeSmoothings(edges, smooth), "soften a mesh's edges");
  check(mesh.cleanupEdgeSmoothing(), "soften a mesh's edges");
}

void setLockedNormals(MFnMesh& mesh, const Faces& faces) {
  if (!faces.locks_normals) return;
  MVectorArray normals;
  for (const Vec3 normal : faces.normals) normals.append(toMaya(normal));
  std::vector<int> face_of_corner;
  for (int face = 0; face < std::ssize(faces.counts); ++face)
    face_of_corner.insert(face_of_corner.end(), faces.counts[face], face);
  auto owners = toArray<MIntArray>(face_of_corner), corners = toArray<MIntArray>(faces.corners);
  check(mesh.setFaceVertexNormals(normals, owners, corners), "give a mesh its normals");
}

Fingerprint fingerprintOf(const MFnMesh& mesh) {
  MIntArray counts, corners;
  mesh.getVertices(counts, corners);
  return Fingerprint().add<int>(copied<int>(counts)).add<int>(copied<int>(corners)).add(rawPoints(mesh));
}

void addSmoothing(Fingerprint& content, const MFnMesh& mesh, const MMeshSmoothOptions& options) {
  content.add(options.divisions()).add(options.smoothness()).add(static_cast<int>(options.subdivisionType()));
  content.add(static_cast<int>(options.boundaryRule()))
      .add(static_cast<int>(options.openSubdivVertexBoundary()));
  content.add(static_cast<int>(options.openSubdivCreaseMethod()));
  content.add(options.keepBorderEdge() ? 1 : 0).add(options.keepHardEdge() ? 1 : 0);
  MUintArray edges, vertices;
  MDoubleArray edge_creases, vertex_creases;
  mesh.getCreaseEdges(edges, edge_creases);  // these fail, and give nothing, if there are no creases
  mesh.getCreaseVertices(vertices, vertex_creases);
  content.add<unsigned>(copied<unsigned>(edges)).add<double>(copied<double>(edge_creases));
  content.add<unsigned>(copied<unsigned>(vertices)).add<double>(copied<double>(vertex_creases));
}

bool showsSmooth(const MDagPath& shape) { return plugOf(shape.node(), "displaySmoothMesh").asInt() != 0; }

/// Returns what `read` makes of the shape's smooth preview.
template <class Read>
auto withSmoothed(const MDagPath& shape, const Read& read) {
  MFnMesh mesh(shape);
  MMeshSmoothOptions options;
  check(mesh.getSmoothMeshDisplayOptions(options), "read a mesh's smooth preview");
  MStatus status;
  const MObject owner = MFnMeshData().create();  // with no owner, Maya would add a node to the scene
  MObject data = mesh.generateSmoothMesh(owner, &options, &status);
  check(status, "smooth " + toString(shape.partialPathName()));
  MFnMesh smoothed(data);
  return read(smoothed);
}

Mesh readShape(const MDagPath& shape, bool smooth, MeshCache& cache) {
  if (!shape.isValid()) return {{}, {}};
  MStatus status;
  MFnMesh mesh(shape, &status);
  if (!status || mesh.numPolygons() == 0) return {{}, {}};
  Fingerprint content = fingerprintOf(mesh);
  if (!smooth) return cache.get(content, [&] { return triangulated(mesh); });
  MMeshSmoothOptions options;
  check(mesh.getSmoothMeshDisplayOptions(options), "read a mesh's smooth preview");
  addSmoothing(content, mesh, options);
  return cache.get(content, [&] { return withSmoothed(shape, triangulated); });
}

}  // namespace

std::vector<Vec3> pointsOf(const MFnMesh& mesh) {
  const Mesh cloud = meshFrom(rawPoints(mesh), {});
  return {cloud.points().begin(), cloud.points().end()};
}

Mesh readMeshData(const MObject& data, MeshCache& cache, Fingerprint* sum) {
  MStatus status;
  const MFnMesh mesh(data, &status);
  const bool has_mesh = !data.isNull() && status;
  const Fingerprint content = has_mesh ? fingerprintOf(mesh) : Fingerprint();
  if (sum != nullptr) sum->add<std::uint64_t>(std::array{content.value()});
  return cache.get(content, [&] { return triangulateData(data); });
}

Mesh triangulateData(const MObject& data) {
  MStatus status;
  MFnMesh mesh(data, &status);
  const Faces faces = !data.isNull() && status ? facesOf(mesh) : Faces{};
  return {faces.points, trianglesOf(faces)};
}

std::vector<Vec3> pointsOfData(const MObject& data) {
  MStatus status;
  const MFnMesh mesh(data, &status);
  return !data.isNull() && status ? pointsOf(mesh) : std::vector<Vec3>();
}

Fingerprint fingerprintOfPoints(const MObject& data) {
  MStatus status;
  const MFnMesh mesh(data, &status);
  return !data.isNull() && status ? Fingerprint().add(rawPoints(mesh)) : Fingerprint();
}

Faces facesWithLook(const MObject& data) {
  MStatus status;
  MFnMesh mesh(data, &status);
  if (data.isNull() || !status) return {};
  Faces faces = facesOf(mesh);
  if (faces.counts.empty()) return faces;
  readUvs(mesh, faces);
  readNormals(mesh, faces);
  return faces;
}

void addFacesAndUvs(Fingerprint& sum, const MObject& data) {
  MStatus status;
  const MFnMesh mesh(data, &status);
  if (data.isNull() || !status) return;
  MIntArray counts, corners;
  mesh.getVertices(counts, corners);
  Faces faces;
  readUvs(mesh, faces);
  sum.add<int>(copied<int>(counts)).add<int>(copied<int>(corners));
  sum.add<float>(faces.u).add<float>(faces.v).add<int>(faces.uv_ids);
}

Mesh meshOnDemand(const MDagPath& shape, MeshCache& cache) {
  const bool smooth = showsSmooth(shape);
  std::pair<Vec3, Vec3> bounds;
  if (smooth) {  // the cage holds the smooth surface, whichever of the two Maya's own box is of
    const std::vector<Vec3> cage = pointsOf(MFnMesh(shape));
    if (!cage.empty()) bounds = boundsOf(cage);
  } else {
    const MBoundingBox box = MFnDagNode(shape).boundingBox();
    if (box.min().x <= box.max().x) bounds = {toVec3(box.min()), toVec3(box.max())};
  }
  return boxedMesh(bounds.first, bounds.second,
                   [shape, smooth, &cache] { return readShape(shape, smooth, cache); });
}

std::vector<double> brightnessOf(const MDagPath& shape, const std::string& colour_set) {
  if (!shape.node().hasFn(MFn::kMesh)) return {};
  MFnMesh cage(shape);
  MStringArray sets;
  cage.getColorSetNames(sets);
  const std::vector<std::string> names = toStrings(sets);
  if (std::find(names.begin(), names.end(), colour_set) == names.end()) return {};
  const auto read = [&](MFnMesh& mesh) {
    const MString name = toMaya(colour_set);
    const MColor black(0.0F, 0.0F, 0.0F);
    MColorArray colours;
    check(mesh.getVertexColors(colours, &name, &black), "read the color set \"" + colour_set + '"');
    std::vector<double> shares(colours.length());
    for (unsigned k = 0; k < colours.length(); ++k)
      shares[k] = std::min(std::max({0.0F, colours[k].r, colours[k].g, colours[k].b}), 1.0F);
    return shares;
  };
  return showsSmooth(shape) ? withSmoothed(shape, read) : read(cage);
}

MObject newMeshData(const Faces& faces) {
  MStatus status;
  MObject data = MFnMeshData().create(&status);
  check(status, "make mesh data");
  MFnMesh mesh;
  mesh.create(static_cast<int>(faces.points.size()), static_cast<int>(faces.counts.size()),
              toPointArray(faces.points), toArray<MIntArray>(faces.counts), toArray<MIntArray>(faces.corners),
              data, &status);
  check(status, "make a mesh");
  setHardEdges(mesh, faces);
  setLockedNormals(mesh, faces);
  if (faces.uv_ids.empty()) return data;
  check(mesh.setUVs(toArray<MFloatArray>(faces.u), toArray<MFloatArray>(faces.v)), "give a mesh its UVs");
  check(mesh.assignUVs(toArray<MIntArray>(faces.uv_counts), toArray<MIntArray>(faces.uv_ids)),
        "map a mesh's UVs");
  return data;
}

MObject reshaped(const MObject& like, const Faces& faces) {
  MStatus status;
  MObject data = MFnMeshData().create(&status);
  check(status, "make mesh data");
  MFnMesh mesh;
  mesh.copy(like, data, &status);
  check(status, "copy a mesh");
  MPointArray positions = toPointArray(faces.points);
  check(mesh.setPoints(positions), "bend a mesh");
  setLockedNormals(mesh, faces);
  return data;
}

void addGreys(MObject& data, const std::string& colour_set, std::span<const double> greys,
              const Faces& faces) {
  MFnMesh mesh(data);
  MString name = toMaya(colour_set);
  check(mesh.createColorSetDataMesh(name), "make a color set");
  MColorArray colours;
  for (const double grey : greys) {
    const auto level = static_cast<float>(grey);
    colours.append(MColor(level, level, level));
  }
  check(mesh.setColors(colours, &name), "fill a color set");
  check(mesh.assignColors(toArray<MIntArray>(faces.corners), &name), "map a color set");
}

}  // namespace jostle::maya
