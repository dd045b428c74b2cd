#include "plugin/shapes.h"

#include <maya/MBoundingBox.h>
#include <maya/MDagPathArray.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnDagNode.h>
#include <maya/MFnInstancer.h>
#include <maya/MFnMeshData.h>
#include <maya/MFnNurbsSurface.h>
#include <maya/MIntArray.h>
#include <maya/MItDag.h>
#include <maya/MMatrixArray.h>
#include <maya/MObjectHandle.h>
#include <maya/MPointArray.h>
#include <maya/MTesselationParams.h>

#include "core/algebra.h"
#include "core/paths.h"
#include "core/workspace.h"
#include "plugin/meshes.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

/// The triangles of a NURBS surface lie within this share of its box's diagonal from the surface.
constexpr double kSurfaceTolerance = 5e-4;

Mesh tessellated(const MDagPath& surface, MeshCache& cache) {
  if (!surface.isValid()) return {{}, {}};
  MTesselationParams params(MTesselationParams::kStandardFitFormat, MTesselationParams::kTriangles);
  params.setStdFractionalTolerance(kSurfaceTolerance);
  MStatus status;
  const MObject owner = MFnMeshData().create();  // with no owner, Maya would add a node to the scene
  MFnNurbsSurface(surface).tesselate(params, owner, &status);
  check(status, "tessellate " + toString(surface.partialPathName()));
  return readMeshData(owner, cache);
}

/// A surface lies within its control points, which Maya's own box need not hold.
Mesh surfaceOnDemand(const MDagPath& surface, MeshCache& cache) {
  MPointArray controls;
  check(MFnNurbsSurface(surface).getCVs(controls), "read " + toString(surface.partialPathName()));
  std::vector<Vec3> points;
  for (unsigned k = 0; k < controls.length(); ++k)
    points.push_back({controls[k].x, controls[k].y, controls[k].z});
  if (points.empty()) return {{}, {}};
  const auto bounds = boundsOf(points);
  return boxedMesh(bounds.first, bounds.second, [surface, &cache] { return tessellated(surface, cache); });
}

bool isSolid(const MDagPath& path) {
  const MObject node = path.node();
  return (node.hasFn(MFn::kMesh) || node.hasFn(MFn::kNurbsSurface)) &&
         !MFnDagNode(path).isIntermediateObject();
}

/// Fish and splashes move on every frame, so props do not rest on them.
bool showsASchool(const MDagPath& instancer) {
  const MPlug source = plugOf(instancer.node(), "inputPoints").source();
  return !source.isNull() && MFnDependencyNode(source.node()).typeId() == MTypeId(kSchoolId);
}

/// Maya's own answer counts the ancestors too, so beneath a hidden transform each node is asked by itself.
bool isShownBeneath(const MDagPath& top, MDagPath path) {
  if (top.isVisible() && !top.isTemplated()) return path.isVisible() && !path.isTemplated();
  for (; path.length() > top.length(); path.pop()) {
    if (!plugOf(path.node(), "visibility").asBool() || plugOf(path.node(), "template").asBool()) return false;
  }
  return true;
}

class ShapeReader {
 public:
  ShapeReader(Host& host, MeshCache& cache, std::vector<Shape>& shapes)
      : host_(host), cache_(cache), shapes_(shapes) {}

  void addAll(MFn::Type kind) {
    for (MItDag walk(MItDag::kDepthFirst, kind); !walk.isDone(); walk.next()) {
      MDagPath path;
      if (!walk.getPath(path) || !path.isVisible() || path.isTemplated()) continue;
      const Path name = toString(path.fullPathName());
      try {
        if (kind == MFn::kInstancer) {
          if (!showsASchool(path)) addInstances(path, name);
        } else if (isSolid(path)) {
          shapes_.push_back({name, toMatrix4(path.inclusiveMatrix()), meshOf(path)});
        }
      } catch (const InputError& error) {
        host_.warn(nameOf(name) + " is left out: " + error.what());
      }
    }
  }

  void addBeneath(const MDagPath& top) {
    MItDag walk;
    check(walk.reset(top), "look into " + toString(top.partialPathName()));
    for (MDagPath path; !walk.isDone() && walk.getPath(path); walk.next()) {
      if (isSolid(path) && isShownBeneath(top, path))
        shapes_.push_back({toString(path.fullPathName()), toMatrix4(path.inclusiveMatrix()), meshOf(path)});
    }
  }

 private:
  /// The instances of one shape share a mesh.
  Mesh meshOf(const MDagPath& shape) {
    const MObject node = shape.node();
    const unsigned hash = MObjectHandle(node).hashCode();
    const auto alike = known_.equal_range(hash);
    const auto found =
        std::find_if(alike.first, alike.second, [&](const auto& one) { return one.second.first == node; });
    if (found != alike.second) return found->second.second;
    const Mesh mesh = node.hasFn(MFn::kMesh) ? meshOnDemand(shape, cache_) : surfaceOnDemand(shape, cache_);
    return known_.emplace(hash, std::pair(node, mesh))->second.second;
  }

  /// Maya lists the visible paths of the prototypes, and which of them each point shows.
  void addInstances(const MDagPath& instancer, const Path& name) {
    MDagPathArray paths;
    MMatrixArray matrices;
    MIntArray starts, indices;
    check(MFnInstancer(instancer).allInstances(paths, matrices, starts, indices), "list its instances");
    std::vector<std::optional<std::pair<Matrix4, Mesh>>> parts(paths.length());
    for (unsigned k = 0; k < paths.length(); ++k) {
      if (isSolid(paths[k])) parts[k].emplace(toMatrix4(paths[k].inclusiveMatrix()), meshOf(paths[k]));
    }
    for (unsigned point = 0; point < matrices.length(); ++point) {
      const Path path = instancePath(name, point);
      for (int k = starts[point]; k < starts[point + 1]; ++k) {
        const auto& part = parts.at(static_cast<std::size_t>(indices[static_cast<unsigned>(k)]));
        if (part) shapes_.push_back({path, toMatrix4(matrices[point]) * part->first, part->second, name});
      }
    }
  }

  Host& host_;
  MeshCache& cache_;
  std::vector<Shape>& shapes_;
  std::unordered_multimap<unsigned, std::pair<MObject, Mesh>> known_;
};

}  // namespace

void addDagShapes(Host& host, MeshCache& cache, std::vector<Shape>& shapes) {
  ShapeReader reader(host, cache, shapes);
  for (const MFn::Type kind : {MFn::kMesh, MFn::kNurbsSurface, MFn::kInstancer}) reader.addAll(kind);
}

std::vector<Shape> shapesBeneath(Host& host, MeshCache& cache, const MDagPath& transform) {
  std::vector<Shape> shapes;
  ShapeReader(host, cache, shapes).addBeneath(transform);
  return shapes;
}

}  // namespace jostle::maya
