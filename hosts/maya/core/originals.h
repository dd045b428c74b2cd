// The objects that a moving duplicate was made from. It starts inside them, and a row that goes along its own
// length must pass all of the row it came from, so they are no obstacle until it has gone its own width.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

class Originals {
 public:
  /// The workspace's selection is the duplicates. Originals that may be pushed are left as they are.
  Originals(Workspace& workspace, std::span<const Path> paths);

  /// Takes them out of the engine's scene, as at the press.
  void leaveOut();
  /// Puts them back once the duplicates have gone this far and are wholly past them.
  void restoreIfPassed(Vec3 offset);

 private:
  Workspace& workspace_;
  /// The duplicates' triangles at the press.
  Mesh shape_;
  std::vector<Shape> shapes_;
  /// Empty while they are left out.
  std::vector<ObjectId> ids_;
};

}  // namespace jostle::maya
