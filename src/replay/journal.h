// What a recorded gesture keeps: its calls, and the part of the scene that they met.
#pragma once

#include <map>
#include <optional>

#include "jostle/math.h"
#include "jostle/replay.h"

namespace jostle {

/// One call of a Drag, as it was given.
struct Event {
  EventKind kind = EventKind::kMove;
  Vec3 vector;  ///< The offset, the axis or the factors.
  double angle = 0;
  bool through = false;
};

struct Journal {
  /// An object as it stood when the gesture first met it, or looked again after an edit.
  struct Placing {
    ObjectId id = 0;
    std::optional<Affine> matrix;  ///< Nothing once it is removed.
  };

  struct Entry {
    Event event;
    Snap snap;
    /// The scene was edited since the event before, and `placings` holds what the gesture then met.
    bool edited = false;
    std::vector<Placing> placings;
    /// A replay pauses after as many steps, whatever its clock says.
    std::uint32_t steps = 0;
    double seconds = 0;
    Status status = Status::kReached;
    Affine matrix;    ///< Of the first grabbed object.
    Vec3 pushed_sum;  ///< Of the positions of all that were pushed.
  };

  Vec3 up;  ///< As the scene holds it.
  bool single_precision = false;
  std::vector<ObjectId> grabbed;
  /// Its lists of ids may name objects that were never met.
  GrabOptions options;
  std::map<ObjectId, Mesh> meshes;
  /// Before any edit.
  std::vector<Placing> placings;
  std::vector<Entry> entries;
};

}  // namespace jostle
