// What a recorded gesture keeps: its calls, and the part of the scene that they met.
#pragma once

#include <map>
#include <optional>

#include "drag/observer.h"

namespace jostle {

struct Journal {
  /// An object as it stood when the gesture first met it, or looked again after an edit.
  struct Placing {
    ObjectId id = 0;
    std::optional<Affine> matrix;  ///< Empty once the object is removed.
  };

  struct Entry {
    Event event;
    Snap snap;
    /// True if the scene was edited since the event before. Then `placings` holds what the gesture then met.
    bool edited = false;
    std::vector<Placing> placings;
    /// The steps that the event took. A replay pauses after as many, whatever its clock says.
    std::uint32_t steps = 0;
    double seconds = 0;
    Status status = Status::kReached;
    Affine matrix;    ///< The matrix of the first grabbed object after the event.
    Vec3 pushed_sum;  ///< The sum of the positions of all that were pushed.
  };

  Vec3 up;  ///< Exactly as the scene holds it.
  bool single_precision = false;
  std::vector<ObjectId> grabbed;
  /// The lists of ids in these options may name objects that were never met.
  GrabOptions options;
  std::map<ObjectId, Mesh> meshes;
  /// The objects as they stood before any edit.
  std::vector<Placing> placings;
  std::vector<Entry> entries;
};

}  // namespace jostle
