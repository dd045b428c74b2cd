// Decides when a school's animated inputs must be sampled again.
#pragma once

#include <set>
#include <utility>

#include "core/tracks.h"

namespace jostle::maya {

/// Some of a school's inputs at one moment, and the frames that they would be sampled over.
struct Observation {
  double first = 0, last = 0, fps = 0;
  std::vector<TrackId> ids;
  double time = 0;  ///< In seconds.
  std::vector<Vec3> values;
  /// The tags of the nodes that the inputs are connected to.
  std::vector<unsigned> sources{};
  friend bool operator==(const Observation&, const Observation&) = default;
};

class KeyWatch {
 public:
  /// Something was edited that may bear on the keys.
  void touch() { touched_ = true; }
  /// A node was edited, in the middle of a command, where it cannot be told whether that bears on the keys.
  void noteEdit(unsigned tag) { edited_.insert(tag); }
  /// Returns the tags that have been noted since the last call.
  std::set<unsigned> takeEdits() { return std::exchange(edited_, {}); }

  /// Whether the keys are out of date. Once it has said yes, it takes them to be fresh, so that a sampling
  /// which fails or is cancelled is not tried over and over.
  bool isStale(const Observation& now, const Tracks& tracks);
  /// The same, for a look now and then. It waits for two like observations, so that a heavy rig is not played
  /// through while it is being dragged.
  bool isDue(const Observation& now, const Tracks& tracks);
  /// These tracks have just been sampled.
  void settle(const Observation& now, const Tracks& tracks);

 private:
  bool touched_ = true;
  /// Sampling did not make the tracks agree with the plugs, as it cannot for a move that is not keyed. So
  /// disagreement is no reason to sample until they have agreed again.
  bool disagrees_anyway_ = false;
  std::set<unsigned> edited_;
  Observation previous_;
  Observation sampled_;
};

}  // namespace jostle::maya
