// A school's inputs, to and from the arrays and tuples that the package uses.
#pragma once

#include "convert.h"
#include "jostle/school.h"

namespace jostle::python {

/// Times, and a value or a point for each.
using KeysIn = std::pair<ArrayIn<double>, ArrayIn<double>>;
using KeysOut = std::pair<ArrayOut<double>, ArrayOut<double>>;
/// Keys, radius and startle.
using RepellerIn = std::tuple<KeysIn, double, bool>;

template <class Value>
Keys<Value> keysOf(const KeysIn& keys) {
  return {records<double>(keys.first), records<Value>(keys.second)};
}

template <class Value>
KeysOut toArrays(Keys<Value> keys) {
  return {toRows<double>(std::move(keys.times)), toRows<double>(std::move(keys.values))};
}

inline std::vector<Repeller> repellersOf(const std::vector<RepellerIn>& given) {
  std::vector<Repeller> repellers;
  repellers.reserve(given.size());
  for (const auto& [keys, radius, startle] : given)
    repellers.push_back({keysOf<Vec3>(keys), radius, startle});
  return repellers;
}

/// A mesh, and its times and matrices.
using MovingObstacleIn = std::pair<Mesh, KeysIn>;
using SurfaceIn = std::optional<std::pair<ArrayIn<double>, KeyedMesh>>;
using ShapesIn = std::pair<ArrayIn<double>, std::vector<SchoolShape>>;

inline std::vector<MovingObstacle> movingObstaclesOf(const std::vector<MovingObstacleIn>& given) {
  std::vector<MovingObstacle> obstacles;
  obstacles.reserve(given.size());
  for (const auto& [mesh, keys] : given) obstacles.push_back({mesh, keysOf<Matrix4>(keys)});
  return obstacles;
}

inline auto movingRows(std::vector<MovingObstacle> obstacles) {
  std::vector<std::pair<Mesh, KeysOut>> rows;
  rows.reserve(obstacles.size());
  for (MovingObstacle& obstacle : obstacles)
    rows.emplace_back(std::move(obstacle.mesh), toArrays(std::move(obstacle.matrices)));
  return rows;
}

inline auto surfaceRow(const std::optional<WaterSurface>& surface) {
  return surface ? std::optional(std::pair(toRows<double>(surface->times), surface->mesh)) : std::nullopt;
}

inline std::optional<WaterSurface> surfaceOf(const SurfaceIn& given) {
  return given ? std::optional(WaterSurface{records<double>(given->first), given->second}) : std::nullopt;
}

inline Keys<SchoolShape> shapesOf(const ShapesIn& given) {
  return {records<double>(given.first), given.second};
}

}  // namespace jostle::python
