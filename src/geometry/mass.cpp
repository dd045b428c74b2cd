// Summing signed tetrahedra needs a closed surface, wound one way. So the mesh is welded, split into shells,
// and each shell rewound from neighbour to neighbour. An open shell counts as the cones from its own middle
// to its triangles, which is exact for a convex one with a face missing and always lies within its hull.
#include "geometry/mass.h"

#include <numeric>
#include <tuple>

namespace jostle {
namespace {

/// The thickness that a sheet is given, as a share of its size.
constexpr double kThickness = 1e-3;

/// Returns the triangles, with points in one place given one index, and without those that then have no area.
std::vector<Corners> welded(const MeshData& mesh) {
  const double cell = std::max(1e-7 * length(mesh.bounds.extent()), 1e-300);
  std::vector<std::tuple<double, double, double, std::uint32_t>> places;
  places.reserve(mesh.points.size());
  for (const Vec3 point : mesh.points) {
    const Vec3 p = (point - mesh.bounds.low) / cell;
    places.emplace_back(std::rint(p.x), std::rint(p.y), std::rint(p.z), places.size());
  }
  std::sort(places.begin(), places.end());
  std::vector<std::uint32_t> leader(places.size());
  for (std::size_t k = 0, first = 0; k < places.size(); ++k) {
    const auto& [x, y, z, index] = places[k];
    const auto& [first_x, first_y, first_z, first_index] = places[first];
    if (x != first_x || y != first_y || z != first_z) first = k;
    leader[index] = std::get<3>(places[first]);
  }
  std::vector<Corners> triangles;
  for (const Corners& c : mesh.triangles) {
    const Corners t{leader[c[0]], leader[c[1]], leader[c[2]]};
    if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) triangles.push_back(t);
  }
  return triangles;
}

/// Union-find over triangles that also keeps which of them are wound against their shell's first.
class Shells {
 public:
  explicit Shells(std::span<const Corners> triangles)
      : parent_(triangles.size()), flipped_(triangles.size()), open_(triangles.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    std::vector<std::tuple<std::uint64_t, std::uint32_t, bool>> edges;
    edges.reserve(3 * triangles.size());
    for (std::uint32_t t = 0; t < triangles.size(); ++t) {
      for (int k = 0; k < 3; ++k) {
        const std::uint64_t from = triangles[t][k];
        const std::uint64_t to = triangles[t][(k + 1) % 3];
        edges.emplace_back(std::min(from, to) << 32U | std::max(from, to), t, from < to);
      }
    }
    std::sort(edges.begin(), edges.end());
    for (std::size_t k = 0, end = 0; k < edges.size(); k = end) {
      while (end < edges.size() && std::get<0>(edges[end]) == std::get<0>(edges[k])) ++end;
      if (end - k == 2) {
        join(std::get<1>(edges[k]), std::get<1>(edges[k + 1]),
             std::get<2>(edges[k]) == std::get<2>(edges[k + 1]));
      } else {
        for (std::size_t i = k; i < end; ++i) open_[std::get<1>(edges[i])] = true;
      }
    }
    for (std::uint32_t t = 0; t < triangles.size(); ++t) {
      if (open_[t]) open_[find(t).first] = true;
    }
  }

  /// Returns the triangle that stands for this one's shell, and whether this one is wound against it.
  std::pair<std::uint32_t, bool> find(std::uint32_t triangle) {
    bool flipped = false;
    while (parent_[triangle] != triangle) {
      const std::uint32_t above = parent_[triangle];
      flipped_[triangle] = flipped_[triangle] != flipped_[above];
      parent_[triangle] = parent_[above];
      flipped = flipped != flipped_[triangle];
      triangle = parent_[triangle];
    }
    return {triangle, flipped};
  }
  [[nodiscard]] bool isOpen(std::uint32_t shell) const { return open_[shell]; }

 private:
  void join(std::uint32_t a, std::uint32_t b, bool opposed) {
    const auto [root_a, flipped_a] = find(a);
    const auto [root_b, flipped_b] = find(b);
    if (root_a == root_b) return;
    parent_[std::max(root_a, root_b)] = std::min(root_a, root_b);
    flipped_[std::max(root_a, root_b)] = (flipped_a != flipped_b) != opposed;
  }

  std::vector<std::uint32_t> parent_;
  std::vector<bool> flipped_;
  std::vector<bool> open_;
};

}  // namespace

MassCache::Weighed MassCache::measure(const MeshData& mesh) {
  const std::vector<Corners> triangles = welded(mesh);
  const auto corners = [&](std::uint32_t t) {
    return Triangle{mesh.points[triangles[t][0]], mesh.points[triangles[t][1]], mesh.points[triangles[t][2]]};
  };
  struct Shell {
    Mass area;
    double volume = 0;
    Vec3 moment;  // about the centre of the area
  };
  Shells shells(triangles);
  std::vector<Shell> sums;
  std::vector<std::uint32_t> sum_of(triangles.size());
  for (std::uint32_t k = 0; k < triangles.size(); ++k) {
    const std::uint32_t first = shells.find(k).first;
    sum_of[k] = first == k ? sums.size() : sum_of[first];
    if (first == k) sums.emplace_back();
    const Triangle t = corners(k);
    sums[sum_of[k]].area.include({length(areaNormal(t)) / 2, (t[0] + t[1] + t[2]) / 3});
  }
  for (std::uint32_t k = 0; k < triangles.size(); ++k) {
    const auto [first, flipped] = shells.find(k);
    Shell& shell = sums[sum_of[k]];
    const Triangle t = shifted(corners(k), -shell.area.centre);
    const double cone = dot(t[0], cross(t[1], t[2])) / 6;
    const double volume = shells.isOpen(first) ? std::abs(cone) : flipped ? -cone : cone;
    shell.volume += volume;
    shell.moment += (t[0] + t[1] + t[2]) * (volume / 4);
  }
  Weighed weighed;
  for (const Shell& shell : sums) {
    weighed.area.include(shell.area);
    if (shell.volume == 0) continue;
    const Vec3 centre = shell.area.centre + shell.moment / shell.volume;
    // The lobes of a shell that passes through itself cancel, and could put the centre anywhere.
    if (min(max(centre, mesh.bounds.low), mesh.bounds.high) == centre)
      weighed.volume.include({std::abs(shell.volume), centre});
  }
  return weighed;
}

Mass MassCache::weigh(const MeshInstance& instance) {
  auto found = known_.find(instance.mesh);
  if (found == known_.end()) found = known_.emplace(instance.mesh, measure(instance.mesh->loaded())).first;
  const auto& [volume, area] = found->second;
  const double size = instance.size();
  const double stretch = size / std::max(length(instance.mesh->bounds.extent()), 1e-300);
  Mass mass{std::max(1e-12 * size * size * size, 1e-100), instance.centre()};
  mass.include(
      {volume.amount * std::abs(determinant(instance.matrix.linear)), instance.matrix * volume.centre});
  mass.include({area.amount * stretch * stretch * kThickness * size, instance.matrix * area.centre});
  return mass;
}

}  // namespace jostle
