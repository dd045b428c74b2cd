// The jostleSchool node. Its outputs are a pure function of its plugs, the time among them, so it needs no
// simulation support from Maya's cache: any frame can be evaluated alone, in any context.
#pragma once

#include <maya/MPlug.h>
#include <maya/MPxNode.h>
#include <maya/MTypeId.h>

#include "core/key_watch.h"
#include "core/mesh_cache.h"
#include "core/simulation.h"
#include "core/spray_pieces.h"

namespace jostle::maya {

struct SchoolAttributes {
  [[nodiscard]] auto timedOutputs() const {
    return std::array{out_fish, out_mesh, out_splashes, out_water, out_spray[0], out_spray[1], out_spray[2]};
  }

  MObject time, start_frame, start_matrix, use_leader, leader_matrix, path, keys, show_ids;
  /// In the order of schoolAttributes(), and of overrideAttributes().
  std::vector<MObject> controls, fish_controls;
  MObject obstacles, obstacle_mesh, obstacle_matrix;
  MObject repellers, repeller_matrix, repeller_radius, repeller_startle;
  MObject overrides, fish_id, fish_use_target, fish_target, fish_use_leap, fish_leap;
  MObject cues, cue_fish, cue_frame;
  MObject marks, mark_fish, mark_frame, mark_matrix;
  MObject bursts, burst_frame;
  MObject shape_meshes, shape_mesh, shape_matrix;
  MObject yields_to, yield_school;
  /// These two are only sampled, and the outputs follow from the samples.
  MObject water_mesh, water_matrix;
  /// They hold a SampledWater and RestMeshes, and are never saved.
  MObject sampled_water, rest_meshes;
  /// The kSchoolMotion that the school was last used with.
  MObject motion;
  /// A hidden output that follows from the meshes of obstacles and shapes alone, so that neither a change of
  /// time nor a move reads them again.
  MObject obstacle_stamp;
  /// It holds the FishModel. An older school has none, and picks from the basic poses.
  MObject model;
  /// `out_splashes` is for the one splash instancer of an older school.
  MObject out_fish, out_mesh, out_splashes, out_water;
  /// In the order of kSprayKinds.
  std::array<MObject, kSprayKinds.size()> out_spray;
  /// It holds the SchoolInputs, for the schools that yield to this one.
  MObject out_school;
};

/// The parts of a school's inputs that are sampled each by itself, so that an edit of one leaves the others.
enum class SampledPart { kKeys, kWater, kRest };
inline constexpr std::array kSampledParts{SampledPart::kKeys, SampledPart::kWater, SampledPart::kRest};

/// What the main thread remembers of a school's inputs, to tell when they have changed.
struct SchoolWatch {
  KeyWatch& of(SampledPart part) { return parts[static_cast<std::size_t>(part)]; }

  std::array<KeyWatch, kSampledParts.size()> parts;
  Tracks water_tracks, rest_tracks;
  /// The meshes of obstacles and shapes that have something animated in their history.
  std::set<TrackId> may_deform;
  std::optional<double> length;
  /// The number of faces that the exact mesh had at the last look.
  std::optional<int> exact_faces;
  /// The tags of the nodes that have been edited since the fish's rig was looked at, and what it was then.
  std::set<unsigned> rig_edits;
  std::uint64_t rig_fingerprint = 0;
};

class SchoolNode : public MPxNode {
 public:
  static constexpr const char* kName = "jostleSchool";
  static void* create() { return new SchoolNode; }
  static MStatus initialize();
  static const SchoolAttributes& attributes();
  /// Throws InputError unless the name is a school's.
  static SchoolNode& named(const std::string& name);
  /// Returns null unless the node is a school.
  static SchoolNode* of(const MObject& node);

  SchoolNode() = default;
  SchoolNode(const SchoolNode&) = delete;
  SchoolNode& operator=(const SchoolNode&) = delete;
  SchoolNode(SchoolNode&&) = delete;
  SchoolNode& operator=(SchoolNode&&) = delete;
  ~SchoolNode() override;

  void postConstructor() override;
  MStatus compute(const MPlug& plug, MDataBlock& data) override;
  MStatus legalConnection(const MPlug& own, const MPlug& other, bool as_source,
                          bool& is_legal) const override;
  [[nodiscard]] SchedulingType schedulingType() const override { return kParallel; }
  void getCacheSetup(const MEvaluationNode& node, MNodeCacheDisablingInfo& disabling,
                     MNodeCacheSetupInfo& setup, MObjectArray& monitored) const override;

  [[nodiscard]] MPlug plug(const MObject& attribute) const { return {thisMObject(), attribute}; }
  /// Shows a warning that names the school. For the main thread.
  void warn(const std::string& text) const;
  /// Says, once, if the school was saved when the fish swam differently. For the main thread.
  void tellOfMotion();
  /// Returns the plugs as they are. For the main thread.
  SchoolInputs currentInputs();
  /// Frees the engine's school and stops its threads.
  void release() { simulation_.clear(); }
  /// A failure of `compute` that has not been shown yet, since it may not run on the main thread.
  std::string takeError();
  SchoolWatch& watch() { return watch_; }
  MeshCache& meshCache() { return mesh_cache_; }

 private:
  SchoolInputs readInputs(MDataBlock& data);
  StampedMeshes readMeshes(MDataBlock& data);
  void placeMeshes(MDataBlock& data, SchoolInputs& inputs);
  MStatus computeSchool(MDataBlock& data);
  MStatus computeStamp(MDataBlock& data);
  MStatus computeDrawing(const MObject& wanted, MDataBlock& data);
  void report(const MObject& attribute, const std::string& error);

  Simulation simulation_;
  MeshCache mesh_cache_;
  LatestMeshes latest_meshes_;
  SchoolWatch watch_;
  bool told_of_motion_ = false;
  std::mutex error_mutex_;
  std::string error_;
  MObject failed_output_;
  bool error_shown_ = true;
};

}  // namespace jostle::maya
