// A doubled face meets its original at edges that have more than two faces, or that fold right back. Cut at
// those edges, a mesh falls into patches, and a double is a patch that covers the same place as an earlier
// one. That holds however the double is wound or triangulated.
#include "geometry/shells.h"

#include <tuple>

#include "base/long_loops.h"

namespace jostle {
namespace {

/// Two faces are folded onto each other if the cosine of the angle between them is above this.
constexpr double kFoldedCosine = 0.9;

/// Two patches are in one place if they agree to this share of their size.
constexpr double kSamePlace = 1e-5;

/// One triangle's use of an edge. Sorting brings the uses of each edge together.
struct EdgeUse {
  std::uint64_t ends;
  std::uint32_t triangle;
  bool ascends;
  friend bool operator<(const EdgeUse& a, const EdgeUse& b) {
    return std::tie(a.ends, a.triangle, a.ascends) < std::tie(b.ends, b.triangle, b.ascends);
  }
};

/// Union-find over triangles that also keeps which of them are wound against their shell's first.
class ShellFinder {
 public:
  enum class Folds { kJoin, kCut };

  ShellFinder(const MeshData& mesh, std::span<const Corners> triangles, Folds folds)
      : triangles_(triangles),
        parent_(longTable(triangles.size(), [](std::size_t k) { return static_cast<std::uint32_t>(k); })),
        flipped_(triangles.size()),
        open_(triangles.size()) {
    Pacer pace;
    std::vector<EdgeUse> uses;
    std::vector<Vec3> normals;
    uses.reserve(3 * triangles.size());
    normals.reserve(triangles.size());
    for (std::uint32_t t = 0; t < triangles.size(); ++t) {
      pace();
      normals.push_back(normalized(areaNormal(triangleOf(mesh, triangles[t]))));
      for (int k = 0; k < 3; ++k) {
        const std::uint64_t from = triangles[t][k];
        const std::uint64_t to = triangles[t][(k + 1) % 3];
        uses.push_back({std::min(from, to) << 32U | std::max(from, to), t, from < to});
      }
    }
    longSort(uses);
    for (std::size_t k = 0, end = 0; k < uses.size(); k = end) {
      pace();
      while (end < uses.size() && uses[end].ends == uses[k].ends) ++end;
      const EdgeUse& first = uses[k];
      const EdgeUse& last = uses[end - 1];
      const bool opposed = first.ascends == last.ascends;
      const bool is_cut =
          folds == Folds::kCut && end - k == 2 &&
          dot(normals[first.triangle], normals[last.triangle]) * (opposed ? 1 : -1) > kFoldedCosine;
      has_cut_ |= is_cut;
      if (end - k == 2 && !is_cut) {
        join(first.triangle, last.triangle, opposed);
      } else {
        for (std::size_t i = k; i < end; ++i) open_[uses[i].triangle] = true;
      }
    }
  }

  /// Returns true if there was a fold to cut.
  [[nodiscard]] bool hasCut() const { return has_cut_; }

  std::vector<Shell> shells() {
    std::vector<Shell> shells;
    std::vector<std::size_t> shell_of;
    shell_of.reserve(triangles_.size());
    Pacer pace;
    for (std::uint32_t t = 0; t < triangles_.size(); ++t) {
      pace();
      const auto [first, flipped] = find(t);
      shell_of.push_back(first == t ? shells.size() : shell_of[first]);
      if (first == t) shells.emplace_back();
      shells[shell_of[t]].faces.push_back({triangles_[t], flipped});
      shells[shell_of[t]].is_open |= open_[t];
    }
    return shells;
  }

 private:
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

  void join(std::uint32_t a, std::uint32_t b, bool opposed) {
    const auto [root_a, flipped_a] = find(a);
    const auto [root_b, flipped_b] = find(b);
    if (root_a == root_b) return;
    parent_[std::max(root_a, root_b)] = std::min(root_a, root_b);
    flipped_[std::max(root_a, root_b)] = (flipped_a != flipped_b) != opposed;
  }

  std::span<const Corners> triangles_;
  std::vector<std::uint32_t> parent_;
  std::vector<bool> flipped_;
  std::vector<bool> open_;
  bool has_cut_ = false;
};

/// Marks each patch that has the same points as an earlier one. That finds a bent quad which is split along
/// its other diagonal, though its halves do not lie on the original's.
void markSamePoints(std::span<const Shell> patches, std::vector<bool>& is_double) {
  std::vector<std::pair<std::vector<std::uint32_t>, std::size_t>> keys(patches.size());
  Pacer pace;
  for (std::size_t k = 0; k < patches.size(); ++k) {
    std::vector<std::uint32_t>& points = keys[k].first;
    points.reserve(3 * patches[k].faces.size());
    for (const Shell::Face& face : patches[k].faces) {
      pace();
      points.insert(points.end(), face.corners.begin(), face.corners.end());
    }
    longSort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    keys[k].second = k;
  }
  longSort(keys);
  for (std::size_t k = 1; k < keys.size(); ++k) {
    pace();
    if (keys[k].first == keys[k - 1].first) is_double[keys[k].second] = true;
  }
}

/// Marks each patch that has the same middle, area and outline as an earlier one. That finds a double which
/// has points of its own.
void markSamePlace(const MeshData& mesh, std::span<const Shell> patches, std::vector<bool>& is_double) {
  // No model is likely to be symmetrical about this direction.
  const Vec3 askew = normalized(Vec3{0.31, 0.55, 0.78});
  struct Place {
    double along = 0;
    std::size_t patch = 0;
    Vec3 middle{};
    double area = 0;
    double shadow = 0;  // its area as seen from askew
    double reach = -kInfinity;
  };
  std::vector<Place> places;
  places.reserve(patches.size());
  Pacer pace;
  for (std::size_t k = 0; k < patches.size(); ++k) {
    Place place{0, k};
    for (const Shell::Face& face : patches[k].faces) {
      pace();
      const Triangle t = shifted(triangleOf(mesh, face.corners), -mesh.bounds.low);
      const double area = length(areaNormal(t));
      place.middle += (t[0] + t[1] + t[2]) * (area / 3);
      place.area += area;
      place.shadow += std::abs(dot(areaNormal(t), askew));
      place.reach = std::max(place.reach, highest(t, askew));
    }
    if (place.area == 0 || is_double[k]) continue;
    place.middle = place.middle / place.area;
    place.along = dot(place.middle, askew);
    places.push_back(place);
  }
  longSort(places, [](const Place& a, const Place& b) { return a.along < b.along; });
  for (auto a = places.begin(); a != places.end(); ++a) {
    pace();
    const double tolerance = kSamePlace * std::sqrt(a->area);
    for (auto b = a + 1; b != places.end() && b->along - a->along < tolerance; ++b) {
      pace();
      if (std::max(length(a->middle - b->middle), std::abs(a->reach - b->reach)) < tolerance &&
          std::max(std::abs(a->area - b->area), std::abs(a->shadow - b->shadow)) < kSamePlace * a->area)
        is_double[std::max(a->patch, b->patch)] = true;
    }
  }
}

}  // namespace

std::vector<Corners> weldedTriangles(const MeshData& mesh) {
  const double cell = std::max(1e-7 * length(mesh.bounds.extent()), 1e-300);
  std::vector<std::tuple<double, double, double, std::uint32_t>> places;
  places.reserve(mesh.points.size());
  Pacer pace;
  for (const Vec3 point : mesh.points) {
    pace();
    const Vec3 p = (point - mesh.bounds.low) / cell;
    places.emplace_back(std::rint(p.x), std::rint(p.y), std::rint(p.z), places.size());
  }
  longSort(places);
  std::vector<std::uint32_t> leader(places.size());
  for (std::size_t k = 0, first = 0; k < places.size(); ++k) {
    pace();
    const auto& [x, y, z, index] = places[k];
    const auto& [first_x, first_y, first_z, first_index] = places[first];
    if (x != first_x || y != first_y || z != first_z) first = k;
    leader[index] = std::get<3>(places[first]);
  }
  std::vector<Corners> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const Corners& c : mesh.triangles) {
    pace();
    const Corners t{leader[c[0]], leader[c[1]], leader[c[2]]};
    if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) triangles.push_back(t);
  }
  return triangles;
}

std::vector<Shell> findShells(const MeshData& mesh) {
  std::vector<Corners> triangles = weldedTriangles(mesh);
  // Taking doubles away joins patches up, which may then prove to be doubles themselves.
  while (true) {
    ShellFinder finder(mesh, triangles, ShellFinder::Folds::kCut);
    std::vector<Shell> patches = finder.shells();
    std::vector<bool> is_double(patches.size());
    if (patches.size() > 1) {
      markSamePoints(patches, is_double);
      markSamePlace(mesh, patches, is_double);
    }
    if (std::find(is_double.begin(), is_double.end(), true) == is_double.end()) {
      // The folds that are left are sharp edges, as of a blade.
      if (finder.hasCut()) return ShellFinder(mesh, triangles, ShellFinder::Folds::kJoin).shells();
      return patches;
    }
    triangles.clear();
    Pacer pace;
    for (std::size_t k = 0; k < patches.size(); ++k) {
      if (is_double[k]) continue;
      for (const Shell::Face& face : patches[k].faces) {
        pace();
        triangles.push_back(face.corners);
      }
    }
  }
}

}  // namespace jostle
