// Ear clipping, as in Meisters, "Polygons Have Ears" (1975). Each hole is first joined to the outline by a
// cut, as in Eberly, "Triangulation by Ear Clipping".
#include "core/faces.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

using Loop = std::vector<int>;

std::map<std::size_t, std::vector<Loop>> holesByFace(const Faces& mesh) {
  std::map<std::size_t, std::vector<Loop>> found;
  for (std::size_t k = 0; k + 2 < mesh.holes.size(); k += 3) {
    const auto first = mesh.hole_corners.begin() + mesh.holes[k + 2];
    found[mesh.holes[k]].emplace_back(first, first + mesh.holes[k + 1]);
  }
  return found;
}

/// Returns the places in the face of those corners that belong to none of its holes.
std::vector<std::size_t> outlinePlaces(std::span<const int> face, std::span<const Loop> holes) {
  std::vector<std::size_t> places(face.size());
  std::iota(places.begin(), places.end(), 0);
  for (const Loop& hole : holes) {
    std::erase_if(places, [&](std::size_t k) { return std::count(hole.begin(), hole.end(), face[k]) > 0; });
  }
  return places;
}

/// Calls `visit` with each face's index, the index of its first corner, its outline's places and its holes.
template <class Visit>
void forEachFace(const Faces& mesh, const Visit& visit) {
  const auto all_holes = holesByFace(mesh);
  for (std::size_t face = 0, first = 0; face < mesh.counts.size(); first += mesh.counts[face++]) {
    const auto found = all_holes.find(face);
    const auto holes = found != all_holes.end() ? std::span(found->second) : std::span<const Loop>();
    visit(face, first, outlinePlaces(std::span(mesh.corners).subspan(first, mesh.counts[face]), holes),
          holes);
  }
}

/// One face, seen from the side on which its outline runs counter-clockwise.
class FlatFace {
 public:
  FlatFace(std::span<const Vec3> points, Loop outline)
      : points_(points), loop_(std::move(outline)), normal_(areaOf(loop_)) {}

  /// `uncut` is that hole and all that are still to come, none of which the cut may cross.
  void cutTo(std::span<const Loop> uncut) {
    Loop hole = uncut.front();
    if (dot(areaOf(hole), normal_) > 0) std::reverse(hole.begin(), hole.end());
    std::vector<std::tuple<double, std::size_t, std::size_t>> cuts;
    for (std::size_t from = 0; from < loop_.size(); ++from) {
      for (std::size_t to = 0; to < hole.size(); ++to) {
        const double length_sq = lengthSq(points_[loop_[from]] - points_[hole[to]]);
        if (std::isfinite(length_sq)) cuts.emplace_back(length_sq, from, to);
      }
    }
    std::sort(cuts.begin(), cuts.end());
    for (const auto& [length_sq, from, to] : cuts) {
      const int a = loop_[from], b = hole[to];
      const auto blocks = [&](const Loop& loop) { return crosses(a, b, loop); };
      if (!opensToward(loop_, from, b) || !opensToward(hole, to, a) || blocks(loop_) ||
          std::any_of(uncut.begin(), uncut.end(), blocks))
        continue;
      std::rotate(hole.begin(), hole.begin() + static_cast<std::ptrdiff_t>(to), hole.end());
      hole.insert(hole.end(), {b, a});
      loop_.insert(loop_.begin() + static_cast<std::ptrdiff_t>(from) + 1, hole.begin(), hole.end());
      return;
    }
  }

  void clipEars(std::vector<Corners>& triangles) {
    // Only a corner that is not convex can spoil an ear, and clipping never makes a new one.
    Loop dents;
    for (std::size_t k = 0; k < loop_.size(); ++k) {
      if (!(turn(before(loop_, k), loop_[k], after(loop_, k)) > 0)) dents.push_back(loop_[k]);
    }
    for (std::size_t k = 0, passed = 0; loop_.size() >= 3; k %= loop_.size()) {
      const int a = before(loop_, k), b = loop_[k], c = after(loop_, k);
      const auto spoils = [&](int p) {
        return !isAt(p, a) && !isAt(p, b) && !isAt(p, c) && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
               turn(c, a, p) >= 0;
      };
      // A whole lap with no ear means that the face is flat or crosses itself.
      if (passed++ < loop_.size() &&
          (!(turn(a, b, c) > 0) || std::any_of(dents.begin(), dents.end(), spoils))) {
        ++k;
        continue;
      }
      triangles.push_back(
          {static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b), static_cast<std::uint32_t>(c)});
      loop_.erase(loop_.begin() + static_cast<std::ptrdiff_t>(k));
      passed = 0;
    }
  }

 private:
  static int before(const Loop& loop, std::size_t k) { return loop[(k + loop.size() - 1) % loop.size()]; }
  static int after(const Loop& loop, std::size_t k) { return loop[(k + 1) % loop.size()]; }

  [[nodiscard]] bool isAt(int a, int b) const { return points_[a] == points_[b]; }
  [[nodiscard]] Vec3 spanned(int a, int b, int c) const {
    return cross(points_[b] - points_[a], points_[c] - points_[a]);
  }
  /// It is positive if `c` lies to the left of the line from `a` to `b`. Points that are in line but for
  /// rounding give zero, or else they could be on both sides of one line, asked in two orders.
  [[nodiscard]] double turn(int a, int b, int c) const {
    const double share_of_face = dot(spanned(a, b, c), normal_) / lengthSq(normal_);
    return std::abs(share_of_face) > 1e-12 ? share_of_face : 0;
  }

  [[nodiscard]] Vec3 areaOf(const Loop& loop) const {
    Vec3 sum;
    for (std::size_t k = 2; k < loop.size(); ++k) sum += spanned(loop[0], loop[k - 1], loop[k]);
    return sum;
  }

  /// Whether the way from the loop's corner to the point starts inside the face.
  [[nodiscard]] bool opensToward(const Loop& loop, std::size_t k, int point) const {
    const int a = before(loop, k), b = loop[k], c = after(loop, k);
    const bool left_of_first = turn(a, b, point) > 0, left_of_second = turn(b, c, point) > 0;
    return turn(a, b, c) > 0 ? left_of_first && left_of_second : left_of_first || left_of_second;
  }

  [[nodiscard]] bool crosses(int a, int b, const Loop& loop) const {
    for (std::size_t k = 0; k < loop.size(); ++k) {
      const int c = loop[k], d = after(loop, k);
      if (isAt(c, a) || isAt(c, b) || isAt(d, a) || isAt(d, b)) continue;
      const double side_c = turn(a, b, c), side_d = turn(a, b, d);
      if (side_c != side_d && side_c * side_d <= 0 && turn(c, d, a) * turn(c, d, b) <= 0) return true;
    }
    return false;
  }

  std::span<const Vec3> points_;
  Loop loop_;
  Vec3 normal_;
};

}  // namespace

std::vector<Corners> trianglesOf(const Faces& mesh) {
  std::vector<Corners> triangles;
  forEachFace(mesh, [&](std::size_t /*face*/, std::size_t first, const std::vector<std::size_t>& places,
                        std::span<const Loop> holes) {
    Loop outline(places.size());
    for (std::size_t k = 0; k < places.size(); ++k) outline[k] = mesh.corners[first + places[k]];
    FlatFace flat(mesh.points, std::move(outline));
    for (std::size_t k = 0; k < holes.size(); ++k) flat.cutTo(holes.subspan(k));
    flat.clipEars(triangles);
  });
  return triangles;
}

Faces facesFrom(const Mesh& mesh, std::span<const std::array<double, 2>> uvs) {
  Faces faces{{mesh.points().begin(), mesh.points().end()}, std::vector(mesh.triangles().size(), 3)};
  for (const Corners& corners : mesh.triangles())
    faces.corners.insert(faces.corners.end(), corners.begin(), corners.end());
  if (uvs.empty()) return faces;
  for (const auto& [u, v] : uvs) {
    faces.u.push_back(static_cast<float>(u));
    faces.v.push_back(static_cast<float>(v));
  }
  faces.uv_counts = faces.counts;
  faces.uv_ids = faces.corners;
  return faces;
}

bool isShadedAlike(const Faces& a, const Faces& b) {
  const auto shading = [](const Faces& one) {
    return std::tie(one.counts, one.corners, one.u, one.v, one.uv_counts, one.uv_ids, one.hard_edges,
                    one.locks_normals);
  };
  return a.points.size() == b.points.size() && shading(a) == shading(b);
}

void appendFaces(Faces& whole, const Faces& part, const Matrix4& matrix) {
  const auto first_point = static_cast<int>(whole.points.size()), first_uv = static_cast<int>(whole.u.size());
  for (const Vec3 point : part.points) whole.points.push_back(mapPoint(matrix, point));
  whole.u.insert(whole.u.end(), part.u.begin(), part.u.end());
  whole.v.insert(whole.v.end(), part.v.begin(), part.v.end());
  const bool is_mirrored = determinant(matrix) < 0;
  for (const auto& [from, to] : part.hard_edges)
    whole.hard_edges.push_back({first_point + from, first_point + to});
  whole.locks_normals = whole.locks_normals || part.locks_normals;
  // These are the columns of the inverse transpose, but for a factor.
  const Vec3 x = column(matrix, 0), y = column(matrix, 1), z = column(matrix, 2);
  const Matrix4 for_normals = fromColumns(cross(y, z), cross(z, x), cross(x, y));
  std::size_t next_uv = 0;
  forEachFace(part, [&](std::size_t face, std::size_t first, std::vector<std::size_t> places,
                        std::span<const Loop> /*holes*/) {
    if (is_mirrored) std::reverse(places.begin(), places.end());
    const int uv_count = face < part.uv_counts.size() ? part.uv_counts[face] : 0;
    const bool is_mapped = uv_count == part.counts[face];
    whole.counts.push_back(static_cast<int>(places.size()));
    whole.uv_counts.push_back(is_mapped ? whole.counts.back() : 0);
    for (const std::size_t place : places) {
      whole.corners.push_back(first_point + part.corners[first + place]);
      if (is_mapped) whole.uv_ids.push_back(first_uv + part.uv_ids[next_uv + place]);
      if (part.normals.empty()) continue;
      whole.normals.push_back(normalized(mapVector(for_normals, part.normals[first + place])) *
                              (is_mirrored ? -1 : 1));
    }
    next_uv += uv_count;
  });
}

}  // namespace jostle::maya
