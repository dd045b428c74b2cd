// The jostleFish node: a stand-in, any mesh or several meshes joined, fitted into fish space and bent into
// each pose that the instancer picks from. It does not depend on time, so playback never evaluates it.
#pragma once

#include <maya/MPxNode.h>

namespace jostle::maya {

class FishNode : public MPxNode {
 public:
  static constexpr const char* kName = "jostleFish";
  static void* create() { return new FishNode; }
  static MStatus initialize();

  void postConstructor() override { setExistWithoutInConnections(true); }
  MStatus compute(const MPlug& plug, MDataBlock& data) override;
  /// It asks to run alone, since reading a mesh's UVs is not thread-safe.
  [[nodiscard]] SchedulingType schedulingType() const override { return kUntrusted; }
};

}  // namespace jostle::maya
