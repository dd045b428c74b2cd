// The little that the stand-in computes of a mesh.
#include <algorithm>
#include <span>

#include "standin/scene.h"

namespace standin {
namespace {

MVector pointAt(const Polygons& mesh, int index) {
  return {&mesh.points.at(3 * static_cast<std::size_t>(index))};
}

std::vector<std::span<const int>> facesOf(const Polygons& mesh) {
  if (!mesh.holes.empty()) refuse("to triangulate or smooth a face with a hole");
  std::vector<std::span<const int>> faces;
  const int* next = mesh.corners.data();
  for (const int count : mesh.counts) {
    faces.emplace_back(next, count);
    next += count;
  }
  return faces;
}

}  // namespace

std::vector<int> fans(const Polygons& mesh) {
  std::vector<int> corners;
  for (const std::span<const int> face : facesOf(mesh)) {
    const auto normal = [&](std::size_t k) {
      return (pointAt(mesh, face[k]) - pointAt(mesh, face[0])) ^
             (pointAt(mesh, face[k + 1]) - pointAt(mesh, face[0]));
    };
    for (std::size_t k = 1; k + 1 < face.size(); ++k) {
      if (normal(k) * normal(1) < 0) refuse("to triangulate a face that is not convex");
      corners.insert(corners.end(), {face[0], face[k], face[k + 1]});
    }
  }
  return corners;
}

/// Points on a border stay where they are, and its edges stay straight.
Polygons subdivided(const Polygons& mesh) {
  const std::vector<std::span<const int>> faces = facesOf(mesh);
  const std::size_t old_points = mesh.points.size() / 3;
  std::vector<MVector> points(old_points);
  std::map<std::pair<int, int>, std::vector<std::size_t>> beside;
  for (const std::span<const int> face : faces) {
    MVector sum;
    for (std::size_t k = 0; k < face.size(); ++k) {
      sum += pointAt(mesh, face[k]);
      beside[std::minmax(face[k], face[(k + 1) % face.size()])].push_back(points.size());
    }
    points.push_back(sum / static_cast<double>(face.size()));
  }

  std::map<std::pair<int, int>, int> middles;
  std::vector<double> valence(old_points);
  std::set<std::size_t> border;
  for (const auto& [edge, centres] : beside) {
    const MVector ends = pointAt(mesh, edge.first) + pointAt(mesh, edge.second);
    const MVector across = centres.size() == 2 ? points[centres[0]] + points[centres[1]] : ends;
    middles[edge] = static_cast<int>(points.size());
    points.push_back((ends + across) / 4);
    for (const int end : {edge.first, edge.second}) {
      points[end] += across / 2 + ends;
      ++valence[end];
      if (centres.size() != 2) border.insert(end);
    }
  }
  for (std::size_t k = 0; k < old_points; ++k) {
    const MVector old = pointAt(mesh, static_cast<int>(k));
    const double n = valence[k];
    points[k] = n == 0 || border.contains(k) ? old : (points[k] / n + old * (n - 3)) / n;
  }

  Polygons result;
  for (const MVector& point : points) {
    for (unsigned k = 0; k < 3; ++k) result.points.push_back(static_cast<float>(point[k]));
  }
  auto centre = static_cast<int>(old_points);
  for (const std::span<const int> face : faces) {
    for (std::size_t k = 0, n = face.size(); k < n; ++k) {
      result.counts.push_back(4);
      result.corners.insert(result.corners.end(),
                            {face[k], middles[std::minmax(face[k], face[(k + 1) % n])], centre,
                             middles[std::minmax(face[k], face[(k + n - 1) % n])]});
    }
    ++centre;
  }
  return result;
}

}  // namespace standin
