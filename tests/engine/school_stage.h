// The set of one school of the soak. Everything is drawn, and judged, for a length of 1 with Y up, and the
// school itself gets it in a world of any unit, turn and origin.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <iostream>
#include <map>

#include "jostle/school.h"
#include "shapes.h"

namespace jostle::testing {

struct SchoolStage {
  /// A rigid obstacle that keeps its turn, and moves in straight lines between keys.
  struct Boat {
    Mesh mesh;
    Mat3 linear;
    Keys<Vec3> place;
  };

  [[nodiscard]] Vec3 outward(Vec3 point) const { return origin + turn * point * unit; }
  [[nodiscard]] Vec3 inward(Vec3 point) const { return conjugate(turn) * (point - origin) / unit; }
  [[nodiscard]] Matrix4 outward(Vec3 place, const Mat3& linear) const {
    return placedAt(outward(place), toMat3(turn) * linear * unit);
  }
  [[nodiscard]] SchoolFrame inward(SchoolFrame frame) const {
    for (Vec3& position : frame.positions) position = inward(position);
    for (Vec3& velocity : frame.velocities) velocity = conjugate(turn) * velocity / unit;
    for (Quat& orientation : frame.orientations) orientation = conjugate(turn) * orientation;
    for (double& size : frame.lengths) size /= unit;
    return frame;
  }

  /// Draws the world, which half the time is the plain one, and puts the settings in it.
  void drawWorld(Random& random, double length) {
    const bool plain = random.chance(0.5);
    unit = length;
    turn = plain ? Quat{0, 0, 0, 1} : fromTurn(random.inBall(kPi));
    origin = plain ? Vec3{} : random.inBall(1e5 * unit);
    settings.length = unit;
    settings.up = turn * Vec3{0, 1, 0};
    settings.water_level = dot(origin, settings.up);
  }

  void addObstacle(const Mesh& mesh, Vec3 place, const Mat3& linear = {}) {
    obstacles.emplace_back(mesh, Affine{linear, place});
  }

  /// Gives the school a square of water this wide, on a slope, with one wave that runs across it.
  void addSurface(double size, double slope, double wave_height, double seconds) {
    const Mesh flat = sheet(size, 24);
    std::vector<double> times;
    std::vector<double> coordinates;
    for (int key = 0; key <= 2 * seconds; ++key) {
      times.push_back(settings.start_time + key / 2.0);
      for (const Vec3 p : flat.points()) {
        const Vec3 point =
            outward({p.x, slope * p.x + wave_height * portable::sin(p.z * 20 / size - key / 2.0), p.z});
        coordinates.insert(coordinates.end(), {point.x, point.y, point.z});
      }
    }
    std::vector<std::int64_t> indices;
    for (const Corners& corners : flat.triangles())
      indices.insert(indices.end(), corners.begin(), corners.end());
    water = WaterSurface{times, KeyedMesh(times.size(), coordinates, indices)};
  }

  [[nodiscard]] std::unique_ptr<School> makeSchool() const {
    Scene scene;
    for (const auto& [mesh, matrix] : obstacles) scene.add(mesh, outward(matrix.translation, matrix.linear));
    auto school = std::make_unique<School>(settings, &scene);
    std::vector<MovingObstacle> moving;
    for (const Boat& boat : boats) {
      moving.push_back({boat.mesh, {boat.place.times, {}}});
      for (const Vec3 place : boat.place.values)
        moving.back().matrices.values.push_back(outward(place, boat.linear));
    }
    school->setMovingObstacles(moving);
    school->setSurface(water);
    school->setBursts(bursts);
    for (const auto& [fish, own] : overrides) school->setOverride(fish, own);
    return school;
  }

  double unit = 1;
  Quat turn;
  Vec3 origin;
  std::vector<std::pair<Mesh, Affine>> obstacles;
  std::vector<Boat> boats;
  // These are in the school's world.
  SchoolSettings settings;
  std::optional<WaterSurface> water;
  Bursts bursts;
  std::map<int, FishOverride> overrides;
};

/// Calls `play` with each seed, and returns how many of the calls returned true. JOSTLE_EFFORT multiplies the
/// number of seeds, and JOSTLE_FIRST_SEED says where to begin.
inline int soakSchools(int count, bool (*play)(int)) {
  /// Far beyond what any of these schools needs, under sanitizers too.
  constexpr std::chrono::seconds kHang{240};
  const char* given = std::getenv("JOSTLE_FIRST_SEED");
  const int first = given == nullptr ? 0 : static_cast<int>(std::strtol(given, nullptr, 10));
  int played = 0;
  for (int seed = first; seed < first + count; ++seed) {
    auto outcome = std::async(std::launch::async, [=] {
      SCOPED_TRACE("seed " + std::to_string(seed));
      return play(seed);
    });
    if (outcome.wait_for(kHang) == std::future_status::timeout) {
      std::cerr << "The school of seed " << seed << " hangs\n";
      std::abort();
    }
    played += outcome.get() ? 1 : 0;
  }
  return played;
}

}  // namespace jostle::testing
