// A mesh's edges, normals and new colour sets, images, and the blendShape node.
#include <maya/MColorArray.h>
#include <maya/MFloatVectorArray.h>
#include <maya/MImage.h>
#include <maya/MIntArray.h>
#include <maya/MVectorArray.h>

#include <algorithm>
#include <numeric>

#include "standin/api.h"
#include "standin/shading.h"

using namespace standin;

namespace {

using Edge = std::pair<int, int>;
using Pixels = std::vector<unsigned char>;

/// It deforms nothing, and has only the weights.
const BuiltIn kBlendShapeType("blendShape", [] {
  NodeType type{.name = "blendShape", .kinds = {MFn::kGeometryFilt}};
  addAttribute(type, "weight", Attribute::kDouble)->is_array = true;
  return type;
});

/// Calls `visit` with each corner's face, its index, and the index of the next corner of that face.
template <class Visit>
void forEachCorner(const Polygons& mesh, const Visit& visit) {
  for (int face = 0, first = 0; face < std::ssize(mesh.counts); first += mesh.counts[face++]) {
    for (int k = 0; k < mesh.counts[face]; ++k) visit(face, first + k, first + (k + 1) % mesh.counts[face]);
  }
}

/// The reference promises no order, so they run against that of their points.
const std::vector<Edge>& edgesOf(const Polygons& mesh) {
  thread_local std::vector<int> corners;
  thread_local std::vector<Edge> edges;
  if (corners == mesh.corners) return edges;
  corners = mesh.corners;
  edges.clear();
  forEachCorner(mesh, [&](int /*face*/, int one, int next) {
    edges.emplace_back(std::minmax(corners[one], corners[next]));
  });
  std::ranges::sort(edges, std::greater());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

}  // namespace

int MFnMesh::numEdges(MStatus* status) const {
  return ok(status, static_cast<int>(edgesOf(polygonsOf(*this)).size()));
}

MStatus MFnMesh::getEdgeVertices(int edge, int2& ends) const {
  std::tie(ends[1], ends[0]) = edgesOf(polygonsOf(*this)).at(edge);
  return MS::kSuccess;
}

bool MFnMesh::isEdgeSmooth(int edge, MStatus* status) const {
  return ok(status, !polygonsOf(*this).hard_edges.contains(edgesOf(polygonsOf(*this)).at(edge)));
}

MStatus MFnMesh::setEdgeSmoothings(const MIntArray& edges, const MIntArray& smooth) {
  auto& mesh = as<MeshData>(*this);
  const std::vector<Edge>& all = edgesOf(mesh);
  for (unsigned k = 0; k < edges.length(); ++k) {
    mesh.hard_edges.erase(all.at(edges[k]));
    if (smooth[k] == 0) mesh.hard_edges.insert(all.at(edges[k]));
  }
  return MS::kSuccess;
}

MStatus MFnMesh::cleanupEdgeSmoothing() { return MS::kSuccess; }

/// Each corner has a normal of its own. One that is not locked is that of its face at that corner.
MStatus MFnMesh::getNormals(MFloatVectorArray& normals, MSpace::Space /*space*/) const {
  requireNoOtherThread("MFnMesh::getNormals");
  const Polygons& mesh = polygonsOf(*this);
  std::vector<int> nexts(mesh.corners.size());
  forEachCorner(mesh, [&](int /*face*/, int one, int next) { nexts[one] = next; });
  const auto point = [&](int corner) {
    return MVector(&mesh.points[3 * static_cast<std::size_t>(mesh.corners[corner])]);
  };
  for (int k = 0; k < std::ssize(nexts); ++k) {
    const MVector area = (point(nexts[k]) - point(k)) ^ (point(nexts[nexts[k]]) - point(k));
    normals.append(mesh.locked_normals.empty() ? area / area.length() : mesh.locked_normals.at(k));
  }
  return MS::kSuccess;
}

MStatus MFnMesh::getNormalIds(MIntArray& counts, MIntArray& ids) const {
  elementsOf<int>(counts) = polygonsOf(*this).counts;
  elementsOf<int>(ids).resize(polygonsOf(*this).corners.size());
  std::iota(elementsOf<int>(ids).begin(), elementsOf<int>(ids).end(), 0);
  return MS::kSuccess;
}

bool MFnMesh::isNormalLocked(int /*id*/, MStatus* status) const {
  return ok(status, !polygonsOf(*this).locked_normals.empty());
}

MStatus MFnMesh::setFaceVertexNormals(MVectorArray& normals, MIntArray& faces, MIntArray& points,
                                      MSpace::Space /*space*/) {
  auto& mesh = as<MeshData>(*this);
  std::vector<int> owners;
  forEachCorner(mesh, [&](int face, int /*one*/, int /*next*/) { owners.push_back(face); });
  if (elementsOf<int>(faces) != owners || elementsOf<int>(points) != mesh.corners ||
      normals.length() != owners.size())
    refuse("normals that are not for each corner in turn");
  mesh.locked_normals = elementsOf<MVector>(normals);
  return MS::kSuccess;
}

MStatus MFnMesh::createColorSetDataMesh(MString& name, bool /*clamped*/, MColorRepresentation /*kind*/) {
  return statusOf(as<MeshData>(*this).colour_sets.emplace(textOf(name), std::vector<float>()).second);
}

MStatus MFnMesh::setColors(const MColorArray& colours, const MString* set) {
  std::vector<float>& greys = as<MeshData>(*this).colour_sets.at(textOf(*set));
  for (const MColor& colour : elementsOf<MColor>(colours)) greys.push_back(colour.g);
  return MS::kSuccess;
}

MStatus MFnMesh::assignColors(const MIntArray& ids, const MString* set) {
  const auto& mesh = as<MeshData>(*this);
  if (elementsOf<int>(ids) != mesh.corners ||
      3 * mesh.colour_sets.at(textOf(*set)).size() != mesh.points.size())
    refuse("a colour set that has not one colour for each point");
  return MS::kSuccess;
}

std::map<std::string, Pixels>& standin::writtenImages() {
  static std::map<std::string, Pixels> images;
  return images;
}

MImage::MImage() : _pPixelMap(new Pixels), _pFloatMap(nullptr) {}
MImage::~MImage() { delete &stateAt<Pixels>(_pPixelMap); }
MStatus MImage::create(unsigned width, unsigned height, unsigned channels, MPixelType type) {
  stateAt<Pixels>(_pPixelMap).resize(std::size_t{width} * height * channels);
  return statusOf(channels == 4 && type == kByte);
}
unsigned char* MImage::pixels() const { return stateAt<Pixels>(_pPixelMap).data(); }
void MImage::setRGBA(bool /*is_rgba*/) {}
/// It touches no disk, and takes only a file with no name for one that cannot be written.
MStatus MImage::writeToFile(MString file, MString /*format*/) const {
  writtenImages()[textOf(file)] = stateAt<Pixels>(_pPixelMap);
  return statusOf(file.length() > 0);
}
