// The jostleFish node: a stand-in, any mesh or several meshes joined, fitted into fish space and bent into
// each pose that the instancer picks from. It does not depend on time, so playback never evaluates it.
#pragma once

#include <maya/MPxNode.h>

#include "core/fish_model.h"

namespace jostle::maya {

struct FishAttributes {
  MObject body, nose, back, pose_count;
  /// The parts outrank the one mesh. Where the fish has deformers, these are its original geometry, and
  /// where even that is animated, they are not connected.
  MObject mesh, parts, part_mesh, part_matrix;
  MObject air_parts, air_mesh, air_matrix;
  /// These are only sampled, so that an animated rig does not bend every pose again on each frame. Each
  /// element of `rigs` belongs to the part with its index, and element 0 to the one mesh.
  MObject rigs, rig_mesh, rig_matrix, rig_deforms, rig_space, use_cycle, cycle_first, cycle_last;
  /// It holds a SampledRig, and is never saved.
  MObject sampled_rig;
  /// It holds the FishModel, for the school.
  MObject out_model;
  MObject out_straight, out_poses, out_targets;
};

class FishNode : public MPxNode {
 public:
  static constexpr const char* kName = "jostleFish";
  static void* create() { return new FishNode; }
  static MStatus initialize();
  static const FishAttributes& attributes();

  void postConstructor() override { setExistWithoutInConnections(true); }
  MStatus compute(const MPlug& plug, MDataBlock& data) override;
  /// It asks to run alone, since reading a mesh's UVs is not thread-safe.
  [[nodiscard]] SchedulingType schedulingType() const override { return kUntrusted; }
};

/// Returns the model that data from `out_model` holds. With no data, it is the cone in its basic poses.
std::shared_ptr<const FishModel> modelIn(const MObject& data);

}  // namespace jostle::maya
