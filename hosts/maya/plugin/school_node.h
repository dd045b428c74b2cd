// The jostleSchool node. Its outputs are a pure function of its plugs, the time among them, so it needs no
// simulation support from Maya's cache: any frame can be evaluated alone, in any context.
#pragma once

#include <maya/MPxNode.h>
#include <maya/MTypeId.h>

#include "core/mesh_cache.h"
#include "core/simulation.h"
#include "core/tracks.h"

namespace jostle::maya {

struct SchoolAttributes {
  MObject time, start_frame, start_matrix, use_leader, leader_matrix, path, keys, show_ids;
  /// In the order of schoolAttributes(), and of overrideAttributes().
  std::vector<MObject> controls, fish_controls;
  MObject obstacles, obstacle_mesh, obstacle_matrix;
  MObject repellers, repeller_matrix, repeller_radius, repeller_startle;
  MObject overrides, fish_id, fish_use_target, fish_target, fish_use_leap, fish_leap;
  /// A hidden output that follows from the obstacles alone, so that a change of time does not read them
  /// again.
  MObject obstacle_stamp;
  MObject out_fish, out_splashes, out_water;
};

class SchoolNode : public MPxNode {
 public:
  static constexpr const char* kName = "jostleSchool";
  static void* create() { return new SchoolNode; }
  static MStatus initialize();
  static const SchoolAttributes& attributes();
  /// Throws InputError unless the name is a school's.
  static SchoolNode& named(const std::string& name);

  SchoolNode() = default;
  SchoolNode(const SchoolNode&) = delete;
  SchoolNode& operator=(const SchoolNode&) = delete;
  SchoolNode(SchoolNode&&) = delete;
  SchoolNode& operator=(SchoolNode&&) = delete;
  ~SchoolNode() override;

  void postConstructor() override;
  MStatus compute(const MPlug& plug, MDataBlock& data) override;
  [[nodiscard]] SchedulingType schedulingType() const override { return kParallel; }
  void getCacheSetup(const MEvaluationNode& node, MNodeCacheDisablingInfo& disabling,
                     MNodeCacheSetupInfo& setup, MObjectArray& monitored) const override;

  /// Returns the plugs as they are. For the main thread.
  SchoolInputs currentInputs();
  /// Frees the engine's school and stops its threads.
  void release() { simulation_.clear(); }
  /// A failure of `compute` that has not been shown yet, since it may not run on the main thread.
  std::string takeError();
  KeyWatch& watch() { return watch_; }

 private:
  SchoolInputs readInputs(MDataBlock& data);
  StampedObstacles readObstacles(MDataBlock& data);
  MStatus computeStamp(MDataBlock& data);
  void report(const std::string& error);

  Simulation simulation_;
  MeshCache obstacle_meshes_;
  LatestObstacles latest_obstacles_;
  KeyWatch watch_;
  std::mutex error_mutex_;
  std::string error_;
  bool error_shown_ = true;
};

}  // namespace jostle::maya
