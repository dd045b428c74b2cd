// Plays a recording on the engine, through its public interface, and notes all that it shows.
#pragma once

#include "recording.h"

namespace jostle::soak {

/// Matrices in the scene's space.
using Poses = std::map<ObjectId, Affine>;

struct Performance {
  struct Played {
    /// The objects that each call moved, leaving out the calls that moved none.
    std::vector<Poses> path;
    /// Of the last call.
    DragResult result;
    double seconds = 0;
  };

  std::vector<Played> events;
  /// Every object after the last event, and again after the drag was cancelled.
  Poses ended;
  Poses cancelled;
  /// False if the drag kept a `.jostle` recording, and that replayed differently.
  bool replays = true;
};

/// A time budget that pauses an event after every sweep, on any machine.
inline constexpr double kEverySweep = 1e-12;

/// An unfinished event is repeated until it is done, its patience runs out, or it has hung.
Performance perform(const Recording& recording);

/// Each object gets the id that it has in the recording.
Scene sceneOf(const Recording& recording);

}  // namespace jostle::soak
