// Solid voxelisation by scan conversion. A cell is inside if its winding number is not zero, which takes in
// parts that overlap and leaves out cavities.
#include "school/input/shape_voxels.h"

#include "base/check.h"
#include "base/safepoint.h"
#include "geometry/shells.h"

namespace jostle::school {
namespace {

/// The grid has about this many cells, and no more than this many along a side.
constexpr double kVoxelCount = 400000;
constexpr double kMostVoxelsAlong = 400;
/// A mesh is flat if its volume is less than this share of the cube of its size.
constexpr double kFlatVolume = 1e-12;

/// A closed surface, whose triangles all face out or all face in.
struct ClosedPart {
  std::vector<Triangle> triangles;
  Aabb bounds;
  double volume = 0;  // negative if they face in

  void add(const Triangle& t) {
    triangles.push_back(t);
    for (const Vec3 corner : t) bounds.include(corner);
    volume += dot(t[0] - triangles[0][0], cross(t[1] - t[0], t[2] - t[0])) / 6;
  }
  void flip() {
    for (Triangle& t : triangles) std::swap(t[1], t[2]);
    volume = -volume;
  }
};

/// Returns whether each edge is used as often one way as the other.
bool hasNoRim(std::span<const Corners> triangles) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> forth;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> back;
  for (const Corners& corners : triangles) {
    for (int k = 0; k < 3; ++k) {
      forth.emplace_back(corners[k], corners[(k + 1) % 3]);
      back.emplace_back(corners[(k + 1) % 3], corners[k]);
    }
  }
  std::ranges::sort(forth);
  std::ranges::sort(back);
  return forth == back;
}

std::vector<ClosedPart> closedParts(const MeshData& mesh, const Mat3& matrix, const std::string& name) {
  const auto placed = [&](const Corners& c) {
    return Triangle{matrix * mesh.points[c[0]], matrix * mesh.points[c[1]], matrix * mesh.points[c[2]]};
  };
  const std::vector<Shell> shells = findShells(mesh);
  std::vector<ClosedPart> parts;
  if (std::ranges::any_of(shells, &Shell::is_open)) {
    // Closed parts that share an edge or a face, as stacked boxes do, fall into shells that seem open.
    const std::vector<Corners> triangles = weldedTriangles(mesh);
    if (!hasNoRim(triangles)) refuse(name, " is not a closed mesh, so it has no inside: fill its holes");
    parts.emplace_back();
    for (const Corners& corners : triangles) parts.back().add(placed(corners));
    return parts;
  }
  for (const Shell& shell : shells) {
    ClosedPart& part = parts.emplace_back();
    for (const auto& [c, is_flipped] : shell.faces)
      part.add(placed(is_flipped ? Corners{c[0], c[2], c[1]} : c));
  }
  return parts;
}

/// Turns every part to face as the largest does, unless it lies within such a part and so is a cavity.
void faceAlike(std::vector<ClosedPart>& parts) {
  const bool outward = std::ranges::max_element(parts, {}, [](const ClosedPart& part) {
                         return std::abs(part.volume);
                       })->volume > 0;
  for (ClosedPart& part : parts) {
    safepoint();
    const auto surrounds = [&](const ClosedPart& other) {
      return (other.volume > 0) == outward &&
             largest(max(other.bounds.low - part.bounds.low, part.bounds.high - other.bounds.high)) < 0;
    };
    if ((part.volume > 0) != outward && std::ranges::none_of(parts, surrounds)) part.flip();
  }
}

/// Returns an empty grid round the bounds, with a margin.
Voxels gridRound(const Aabb& bounds) {
  const Vec3 extent = bounds.extent();
  Voxels voxels;
  const auto along = [&](int axis) { return std::ceil(at(extent, axis) / voxels.cell) + 4; };
  voxels.cell = largest(extent) / kMostVoxelsAlong;
  while (along(0) * along(1) * along(2) > kVoxelCount) voxels.cell *= 1.02;
  for (int axis = 0; axis < 3; ++axis) voxels.counts[axis] = static_cast<int>(along(axis));
  voxels.origin = bounds.centre() - voxels.size() * (voxels.cell / 2);
  voxels.solid.resize(voxels.index(0, voxels.counts[1], 0));
  return voxels;
}

/// Calls `visit` with each point at which a line of cells along `axis` crosses a triangle, and with 1 or -1
/// for the way that the triangle faces. All is measured in cells. Two triangles work out their common edge
/// alike, so no line slips between them or crosses both.
template <class Visit>
void forEachCrossing(const Triangle& t, int axis, const Visit& visit) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const auto [lowest_v, highest_v] = std::minmax({at(t[0], v), at(t[1], v), at(t[2], v)});
  for (auto row = static_cast<int>(std::ceil(lowest_v)); row < highest_v; ++row) {
    std::array<Vec3, 2> ends;  // on the edge that rises through the row, and on the one that falls
    for (int k = 0; k < 3; ++k) {
      const bool falls = at(t[k], v) > row;
      if (falls == (at(t[(k + 1) % 3], v) > row)) continue;
      const Vec3 low = falls ? t[(k + 1) % 3] : t[k];
      const Vec3 high = falls ? t[k] : t[(k + 1) % 3];
      ends[falls ? 1 : 0] = lerp(low, high, (row - at(low, v)) / (at(high, v) - at(low, v)));
    }
    const int facing = at(ends[0], u) < at(ends[1], u) ? 1 : -1;
    if (facing < 0) std::swap(ends[0], ends[1]);
    for (auto column = static_cast<int>(std::ceil(at(ends[0], u))); column < at(ends[1], u); ++column)
      visit(lerp(ends[0], ends[1], (column - at(ends[0], u)) / (at(ends[1], u) - at(ends[0], u))), facing);
  }
}

/// Makes solid each cell that the surface touches and that has no solid cell near it.
void keepThinParts(std::span<const std::uint8_t> touched, Voxels& voxels) {
  const std::vector<std::uint8_t> thick = voxels.solid;
  for (int y = 1; y + 1 < voxels.counts[1]; ++y) {
    for (int z = 1; z + 1 < voxels.counts[2]; ++z) {
      for (int x = 1; x + 1 < voxels.counts[0]; ++x) {
        bool is_thin = touched[voxels.index(x, y, z)] != 0;
        for (int k = 0; k < 27 && is_thin; ++k)
          is_thin = thick[voxels.index(x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1)] == 0;
        if (is_thin) voxels.solid[voxels.index(x, y, z)] = 1;
      }
    }
  }
}

}  // namespace

double Voxels::surfaceArea() const {
  double faces = 0;
  for (const std::size_t step : {index(1, 0, 0), index(0, 1, 0), index(0, 0, 1)}) {
    for (std::size_t k = step; k < solid.size(); ++k) faces += solid[k] != solid[k - step] ? 1 : 0;
  }
  return faces;
}

Voxels voxelise(const Mesh& mesh, const Mat3& matrix, const std::string& name) {
  if (mesh.triangles().empty()) refuse(name, " is an empty mesh");
  std::vector<ClosedPart> parts = closedParts(mesh.data().loaded(), matrix, name);
  Aabb bounds;
  double volume = 0;
  for (const ClosedPart& part : parts) {
    bounds = merged(bounds, part.bounds);
    volume += std::abs(part.volume);
  }
  const double size = parts.empty() ? 0 : largest(bounds.extent());
  if (!(volume > kFlatVolume * size * size * size))
    refuse(name, " is flat, so it has no inside: give the mesh and its matrix some thickness");
  faceAlike(parts);

  Voxels voxels = gridRound(bounds);
  std::vector<int> windings(voxels.solid.size());  // at first, how much each differs from the one below
  std::vector<std::uint8_t> touched(voxels.solid.size());
  const auto nearest = [&](Vec3 p) {
    const auto rounded = [](double value) { return static_cast<int>(std::lround(value)); };
    return voxels.index(rounded(p.x), rounded(p.y), rounded(p.z));
  };
  for (const ClosedPart& part : parts) {
    for (Triangle t : part.triangles) {
      safepoint();
      for (Vec3& corner : t) {
        corner = (corner - voxels.origin) / voxels.cell;
        touched[nearest(corner)] = 1;
      }
      for (int axis = 0; axis < 3; ++axis) {
        forEachCrossing(t, axis, [&](Vec3 point, int facing) {
          touched[nearest(point)] = 1;
          if (axis == 1) windings[nearest({point.x, std::ceil(point.y), point.z})] += facing;
        });
      }
    }
  }
  const std::size_t layer = voxels.index(0, 1, 0);
  for (std::size_t k = layer; k < windings.size(); ++k) {
    windings[k] += windings[k - layer];
    voxels.solid[k] = windings[k] != 0 ? 1 : 0;
  }
  keepThinParts(touched, voxels);
  return voxels;
}

}  // namespace jostle::school
