// The engine's school for one node. It is only a cache: a result depends on the inputs and the time alone.
#pragma once

#include <map>
#include <mutex>

#include "core/controls.h"
#include "jostle/shot.h"

namespace jostle::maya {

struct RepellerInput {
  Vec3 position;
  double radius = 0;  ///< In body lengths.
  bool startle = true;
};

struct OverrideInput {
  std::int64_t fish = 0;
  Controls controls = defaultsOf(overrideAttributes());
  std::optional<Vec3> target{};
  std::optional<double> leap{};
};

using Obstacles = std::vector<std::pair<Mesh, Matrix4>>;

/// The node's plugs, but for the time, in centimetres and seconds. Arrays are by logical index.
struct SchoolInputs {
  Controls controls = defaultsOf(schoolAttributes());
  Vec3 start;
  double start_time = 0;
  Obstacles obstacles;
  std::optional<Vec3> leader;
  std::vector<Vec3> path;
  bool closed = false;
  std::map<int, RepellerInput> repellers;
  std::map<int, OverrideInput> overrides;
  /// As Tracks stores them. They outrank the current values above.
  std::vector<double> keys;
};

struct StampedObstacles {
  /// A fingerprint of them all, as a whole number that a plug can hold. It is never negative.
  double stamp = 0;
  Obstacles obstacles;
};

/// The obstacles that a node read last. Calls may come from several threads.
class LatestObstacles {
 public:
  void keep(const StampedObstacles& read);
  /// Returns nothing if the last ones had another stamp.
  std::optional<Obstacles> find(double stamp);

 private:
  std::mutex mutex_;
  std::optional<StampedObstacles> latest_;
};

/// Throws InputError if the stored keys cannot be read.
ShotDescription describe(const SchoolInputs& inputs);

/// Calls may come from several threads, as they do while Maya fills its playback cache.
class Simulation {
 public:
  /// Gives `use` the school for these inputs, which no other call changes meanwhile. Throws InputError if
  /// there can be none.
  void with(const SchoolInputs& inputs, const std::function<void(School&)>& use);
  /// Frees the school and stops its threads.
  void clear();

 private:
  std::mutex mutex_;
  Shot shot_;
};

}  // namespace jostle::maya
