// FCL as an independent judge of distance and crossing. For tests and benchmarks only.
#pragma once

#include <memory>

#include "jostle/mesh.h"

namespace jostle::testing {

class Oracle {
 public:
  Oracle();
  Oracle(const Oracle&) = delete;
  Oracle& operator=(const Oracle&) = delete;
  Oracle(Oracle&&) = delete;
  Oracle& operator=(Oracle&&) = delete;
  ~Oracle();

  void addObstacle(const Mesh& mesh, const Matrix4& matrix);
  void setMover(const Mesh& mesh, const Matrix4& matrix);

  /// From the mover, shifted by `offset`, to the nearest obstacle; zero if they cross.
  double distance(Vec3 offset = {});
  bool crosses(Vec3 offset = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jostle::testing
