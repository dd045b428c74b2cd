// The shape of a prop that is made of several objects.
#pragma once

#include "scene/world.h"

namespace jostle {

/// Several objects as one instance, which is valid for as long as this is.
class JointShape {
 public:
  /// The objects must have triangles.
  JointShape(const World& world, std::span<const ObjectId> parts);
  [[nodiscard]] const MeshInstance& instance() const { return instance_; }
  /// Returns the least of the parts' gaps.
  [[nodiscard]] double gap() const { return gap_; }

 private:
  std::optional<Mesh> merged_;
  MeshInstance instance_;
  double gap_ = kInfinity;
};

}  // namespace jostle
