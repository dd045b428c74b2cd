// The jostleSpray node: the engine's meshes for one kind of piece of a splash, for an instancer to pick from.
#pragma once

#include <maya/MPxNode.h>

namespace jostle::maya {

class SprayNode : public MPxNode {
 public:
  static constexpr const char* kName = "jostleSpray";
  static void* create() { return new SprayNode; }
  static MStatus initialize();

  void postConstructor() override { setExistWithoutInConnections(true); }
  MStatus compute(const MPlug& plug, MDataBlock& data) override;
};

}  // namespace jostle::maya
