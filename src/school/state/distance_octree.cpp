// A cell holds the distance at its centre and the way in which that grows, so it stands for a plane.
#include "school/state/distance_octree.h"

#include "school/state/mesh_distance.h"

namespace jostle::school {
namespace {

/// The smallest cells are this many lengths across, or a share of a very large mesh.
constexpr double kFinestCell = 0.7;
constexpr double kFinestCellShare = 1.0 / 256;
/// The field reaches at least this many lengths beyond the mesh's box. Further out, the box stands for it.
constexpr double kFieldMargin = 4;
/// A cell's plane is good enough where the mesh is this many of its half sides away.
constexpr double kPlaneDistance = 3;
constexpr double kCellAccuracy = 0.9;

}  // namespace

struct DistanceOctree::OctreeCell {
  float distance = 0;
  std::array<float, 3> gradient{};
  std::array<CellSlot, 8> children;
};

DistanceOctree::CellSlot::~CellSlot() { const std::unique_ptr<OctreeCell> owned(cell.load()); }

DistanceOctree::DistanceOctree(Mesh mesh, double winding, const Mat3& stretch)
    : mesh_(std::move(mesh)),
      instance_{&mesh_.data().loaded(), {stretch, {}}},
      winding_(winding),
      bounds_(instance_.bounds()),
      finest_half_(std::max(kFinestCell, kFinestCellShare * largest(bounds_.extent())) / 2),
      root_half_(finest_half_) {
  while (root_half_ < largest(bounds_.extent()) / 2 + kFieldMargin) root_half_ *= 2;
}

const DistanceOctree::OctreeCell& DistanceOctree::measure(const CellSlot& slot, Vec3 centre) const {
  const MeshDistance distance = distanceToMesh(instance_, {centre, {}}, 0, kCellAccuracy);
  const double sign = isWithinHull(instance_, winding_, centre) ? -1 : 1;
  auto cell = std::make_unique<OctreeCell>();
  cell->distance = static_cast<float>(sign * distance.found);
  for (int axis = 0; axis < 3; ++axis)
    cell->gradient[axis] = static_cast<float>(sign * jostle::at(distance.away, axis));
  // If another thread was quicker, its cell is just the same.
  OctreeCell* earlier = nullptr;
  if (!slot.cell.compare_exchange_strong(earlier, cell.get())) return *earlier;
  cells_.fetch_add(1, std::memory_order_relaxed);
  return *cell.release();
}

double DistanceOctree::at(Vec3 point, double enough) const {
  const double to_box = length(max(max(bounds_.low - point, point - bounds_.high), {}));
  if (to_box > std::min(enough, kFieldMargin)) return to_box;
  Vec3 centre = bounds_.centre();
  const CellSlot* slot = &root_;
  for (double half = root_half_;; half /= 2) {
    const OctreeCell* known = slot->cell.load(std::memory_order_acquire);
    const OctreeCell& cell = known != nullptr ? *known : measure(*slot, centre);
    const Vec3 off = point - centre;
    if (half <= finest_half_ || std::abs(cell.distance) > kPlaneDistance * half)
      return cell.distance + dot(off, {cell.gradient[0], cell.gradient[1], cell.gradient[2]});
    const double spare = cell.distance - enough;
    if (spare > 0 && spare * spare > lengthSq(off)) return cell.distance - length(off);
    const auto side = [&](double way) { return way >= 0 ? half / 2 : -half / 2; };
    centre += {side(off.x), side(off.y), side(off.z)};
    slot = &cell.children[(off.x >= 0 ? 1 : 0) + (off.y >= 0 ? 2 : 0) + (off.z >= 0 ? 4 : 0)];
  }
}

}  // namespace jostle::school
