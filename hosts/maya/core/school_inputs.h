// A school node's plugs as plain data, and the engine's description of them.
#pragma once

#include <map>
#include <memory>

#include "core/controls.h"
#include "core/sampled_meshes.h"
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

struct CueInput {
  std::int64_t fish = 0;
  double time = 0;
};

struct MarkInput {
  std::int64_t fish = 0;
  double time = 0;
  Vec3 position;
};

/// Meshes with their world matrices, by logical index.
using PlacedMeshes = std::map<int, std::pair<Mesh, Matrix4>>;

/// The node's plugs, but for the time, in centimetres and seconds. Arrays are by logical index.
struct SchoolInputs {
  /// Tells one node from another, for as long as both exist.
  std::uintptr_t identity = 0;
  Controls controls = defaultsOf(schoolAttributes());
  Vec3 start;
  double start_time = 0;
  PlacedMeshes obstacles;
  PlacedMeshes shape_meshes;
  std::optional<Vec3> leader;
  std::vector<Vec3> path;
  bool closed = false;
  std::map<int, RepellerInput> repellers;
  std::map<int, OverrideInput> overrides;
  std::vector<CueInput> cues;
  std::map<int, MarkInput> marks;
  std::vector<double> bursts;
  SampledWater water;
  std::vector<std::shared_ptr<const SchoolInputs>> yields_to;
  /// As Tracks stores them. They outrank the current values above.
  std::vector<double> keys;
  /// Why the plugs could not be read, if they could not.
  std::string failure;
};

/// It leaves out the schools to yield to. Throws InputError if the inputs cannot make a school.
ShotDescription describe(const SchoolInputs& inputs);

/// Returns the start time, or that of any cue, mark or burst which comes before it and so cannot be kept.
double earliestTime(const SchoolInputs& inputs);

/// Returns a sentence for each fish that is directed, but that the school does not have.
std::vector<std::string> describeAbsentFish(const SchoolInputs& inputs);

}  // namespace jostle::maya
