// A school as Maya's instancer and its animation curves take it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/controls.h"
#include "jostle/pose_set.h"
#include "jostle/school.h"

namespace jostle::maya {

/// The name under which a shader finds the number that School::randoms gives a fish.
inline constexpr const char* kRandomName = "random";

/// An older school has one instancer for its splashes. Its prototypes are a droplet and then this many rings,
/// from faint to strong.
inline constexpr int kRingShapes = 8;

/// Ids and indices are doubles, since that is all that Maya's exporters read.
struct InstanceArrays {
  void add(Vec3 position, Vec3 radians, Vec3 scale, std::int64_t id, double shape);

  std::vector<Vec3> positions;
  /// Degrees, XYZ.
  std::vector<Vec3> rotations;
  std::vector<Vec3> scales;
  std::vector<double> ids;
  std::vector<double> shapes;
  /// The rest are for renderers and shaders.
  std::vector<Vec3> velocities;
  std::map<std::string, std::vector<double>> values;
};

/// `whole_frame` is the time of the nearest frame. Motion blur loses an instance that changes its prototype,
/// and spins one whose angles wrap, so both are taken from there. A hidden fish is left out, since not every
/// renderer reads an instancer's visibility.
InstanceArrays fishInstances(School& school, const PoseSet& poses, double time, double whole_frame);
/// Returns the arrays for the one splash instancer of an older school.
InstanceArrays splashInstances(School& school, double time);

/// The water's surface, with its swell: a grid, a body length to a cell, round the point `middle`.
Mesh waterSurface(const School& school, const Controls& controls, Vec3 middle, double time);

/// One fish's keys, one for each time. Angles are radians, and never wrap from one key to the next.
struct BakedFish {
  double length = 0;
  double random = 0;
  bool hidden = false;
  std::vector<Vec3> positions;
  /// XYZ.
  std::vector<Vec3> rotations;
  /// Head, upper body, lower body and tail, XZY.
  std::array<std::vector<Vec3>, 4> joints;
  /// The keys of each morph target.
  std::vector<std::vector<double>> weights;
};

/// Fish times frames. A key costs Maya about 60 bytes, and each of these makes 6, or 18 with joints.
inline constexpr std::size_t kMostBakedPoses = 2'000'000;

/// With no `body`, the fish have no joints and no weights.
std::vector<BakedFish> bake(School& school, std::span<const double> times, const FishBody* body,
                            const Progress& progress = {});

}  // namespace jostle::maya
