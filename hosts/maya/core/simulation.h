// The engine's school for one node. It is only a cache: a result depends on the inputs and the time alone.
#pragma once

#include <map>
#include <mutex>

#include "core/school_inputs.h"

namespace jostle::maya {

struct StampedMeshes {
  /// A fingerprint of them all, as a whole number that a plug can hold. It is never negative.
  double stamp = 0;
  std::map<TrackId, Mesh> meshes;
};

/// The meshes that a node read last. Calls may come from several threads.
class LatestMeshes {
 public:
  void keep(const StampedMeshes& read);
  /// Returns no meshes if the last ones had another stamp.
  std::map<TrackId, Mesh> find(double stamp);

 private:
  std::mutex mutex_;
  StampedMeshes latest_;
};

/// Calls may come from several threads, as they do while Maya fills its playback cache.
///
/// It swims its own copy of each school that this one yields to. Sharing another node's would save that work,
/// but the other node may be given different inputs at any moment, by another of Maya's contexts.
class Simulation {
 public:
  /// Gives `use` the school for these inputs, which no other call changes meanwhile. Throws InputError if
  /// there can be none.
  void with(const SchoolInputs& inputs, const std::function<void(School&)>& use);
  /// By the identity of their inputs.
  using Shots = std::map<std::uintptr_t, Shot>;
  /// Gives `use` the shots of that school and of all that it yields to, in the same way.
  void withShots(const SchoolInputs& inputs, const std::function<void(const Shots&)>& use);
  /// Frees the schools and stops their threads.
  void clear();

 private:
  using Schools = std::map<std::uintptr_t, std::shared_ptr<School>>;
  /// `done` holds those that are up to date already, since two schools may yield to the same third.
  std::shared_ptr<School> update(const SchoolInputs& inputs, Schools& done);

  std::mutex mutex_;
  Shots shots_;
};

}  // namespace jostle::maya
