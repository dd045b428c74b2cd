// Dragging on a physics engine: a convex hull, driven toward the handle by a clamped velocity.
#pragma once

#include <memory>

#include "jostle/mesh.h"

namespace jostle::bench {

class BulletDrag {
 public:
  /// The original method converts every object, keeps the full hull and takes ten steps an event. The
  /// tuned one shares instances, reduces the hull and takes one.
  explicit BulletDrag(bool tuned);
  BulletDrag(const BulletDrag&) = delete;
  BulletDrag& operator=(const BulletDrag&) = delete;
  BulletDrag(BulletDrag&&) = delete;
  BulletDrag& operator=(BulletDrag&&) = delete;
  ~BulletDrag();

  /// Matrices must be rigid.
  void addObstacle(const Mesh& mesh, const Matrix4& matrix);
  void setMover(const Mesh& mesh, const Matrix4& matrix);
  /// Returns the position reached.
  Vec3 moveTo(Vec3 target);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jostle::bench
