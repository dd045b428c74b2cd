// Seeded meshes and matrices for the engine's tests. Y is up.
#pragma once

#include <cstdlib>
#include <functional>

#include "base/random.h"
#include "jostle/math.h"
#include "jostle/mesh.h"
#include "support/effort.h"

namespace jostle::testing {

/// A grid over the unit square of (u, v).
inline Mesh surface(std::uint32_t rows, std::uint32_t columns,
                    const std::function<Vec3(double, double)>& point) {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (std::uint32_t i = 0; i <= rows; ++i) {
    for (std::uint32_t j = 0; j <= columns; ++j) {
      const auto here = static_cast<std::uint32_t>(points.size());
      points.push_back(point(1.0 * i / rows, 1.0 * j / columns));
      if (i == rows || j == columns) continue;
      triangles.push_back({here, here + 1, here + columns + 2});
      triangles.push_back({here, here + columns + 2, here + columns + 1});
    }
  }
  return {points, triangles};
}

inline Mesh sheet(double size, std::uint32_t cells = 1) {
  return surface(cells, cells, [&](double u, double v) { return Vec3{u - 0.5, 0, v - 0.5} * size; });
}

inline Mesh box(Vec3 size = {1, 1, 1}) {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (int face = 0; face < 6; ++face) {
    const Mat3 axes = diagonal(size * 0.5);
    const double side = face < 3 ? 1 : -1;
    const Vec3 middle = axes.column[face % 3] * side;
    const Vec3 u = axes.column[(face + 1) % 3] * side;
    const Vec3 v = axes.column[(face + 2) % 3];
    const auto k = static_cast<std::uint32_t>(points.size());
    points.insert(points.end(), {middle - u - v, middle + u - v, middle + u + v, middle - u + v});
    triangles.insert(triangles.end(), {{k, k + 1, k + 2}, {k, k + 2, k + 3}});
  }
  return {points, triangles};
}

/// A square tile whose top is at a height of 0, and whose top edges are cut back by `bevel`.
inline Mesh tile(double width, double thickness, double bevel) {
  std::vector<std::pair<double, double>> rings{{width / 2, -bevel}, {width / 2, -thickness}};
  if (bevel > 0) rings.insert(rings.begin(), {width / 2 - bevel, 0});
  std::vector<Vec3> points;
  std::vector<Corners> triangles{{0, 2, 1}, {0, 3, 2}};
  for (const auto& [reach, y] : rings) {
    const auto first = static_cast<std::uint32_t>(points.size());
    points.insert(points.end(),
                  {{reach, y, reach}, {-reach, y, reach}, {-reach, y, -reach}, {reach, y, -reach}});
    for (std::uint32_t k = 0; k < 4 && first > 0; ++k) {
      const std::uint32_t next = first + (k + 1) % 4;
      triangles.insert(triangles.end(), {{first + k - 4, next - 4, next}, {first + k - 4, next, first + k}});
    }
  }
  const auto last = static_cast<std::uint32_t>(points.size() - 4);
  triangles.insert(triangles.end(), {{last, last + 1, last + 2}, {last, last + 2, last + 3}});
  return {points, triangles};
}

inline Mesh torus(double radius, double tube, std::uint32_t cells) {
  return surface(cells, cells / 2, [&](double u, double v) {
    const double reach = radius + tube * portable::cos(2 * kPi * v);
    return Vec3{reach * portable::cos(2 * kPi * u), tube * portable::sin(2 * kPi * v),
                reach * portable::sin(2 * kPi * u)};
  });
}

inline Mesh randomProp(Random& random) {
  const auto cells = static_cast<std::uint32_t>(6 + random.below(12));
  const double a = random.uniform(0.05, 1);
  switch (random.below(5)) {
    case 0:
      return box({a, random.uniform(0.3, 2), 1});
    case 1:
      return torus(0.7, 0.05 + a / 4, cells);
    case 2:  // a dish of no thickness
      return surface(cells, cells, [&](double u, double v) {
        return Vec3{u - 0.5, 2 * a * ((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)), v - 0.5} * 1.6;
      });
    case 3:  // crumpled
      return surface(cells, cells, [&](double u, double v) {
        return Vec3{u - 0.5, 0, v - 0.5} * 2 + random.inBall(a / 5);
      });
    default:  // a spray of slivers
      return surface(1, cells, [&](double u, double v) {
        return Vec3{2 * u - 1, v * a / 50, 0} + random.inBall(u * a / 2);
      });
  }
}

inline Mat3 randomTurn(Random& random) { return toMat3(fromTurn(random.inBall(kPi))); }

/// Often rigid or square to the axes; sometimes stretched, sheared or mirrored.
inline Mat3 randomLinear(Random& random) {
  if (random.chance(0.3)) return {};
  if (random.chance(0.5)) return randomTurn(random);
  const Mat3 turn = randomTurn(random);
  const Vec3 stretch{random.uniform(0.5, 1.5), random.chance(0.5) ? -1.0 : 1.0, random.uniform(0.2, 1)};
  return turn * diagonal(stretch) * randomTurn(random);
}

inline Matrix4 placedAt(Vec3 position, const Mat3& linear = {}) { return toMatrix({linear, position}); }

}  // namespace jostle::testing
