// A school's animated inputs as keys. A node sees only the current value of a plug, so they are sampled on
// the main thread and stored on the node, where any frame, in any order, on any machine, finds them.
//
// Stored form, version 1, as one array of doubles: the version, and then for each track its kind, its index,
// the number of keys, and for each key the time in seconds and x, y, z. A control's value is its x.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "jostle/school.h"

namespace jostle::maya {

struct TrackId {
  /// These numbers are stored. A take is the leader as it was dragged during playback.
  enum Kind { kLeader = 0, kTake = 1, kControl = 2, kRepeller = 3, kFishTarget = 4 };
  Kind kind = kLeader;
  /// A Control, or the logical index of an array attribute's element.
  int index = 0;
  friend bool operator==(const TrackId&, const TrackId&) = default;
  friend bool operator<(TrackId a, TrackId b) {
    return a.kind != b.kind ? a.kind < b.kind : a.index < b.index;
  }
};

class Tracks {
 public:
  static constexpr int kVersion = 1;

  /// An empty array has no tracks. Throws InputError for a damaged or a newer one.
  static Tracks decode(std::span<const double> stored);
  [[nodiscard]] std::vector<double> encode() const;

  /// The stored keys, or else one key that holds the plug's current value.
  [[nodiscard]] Keys<Vec3> keysOr(TrackId id, Vec3 current) const;
  /// The take, or else the leader.
  [[nodiscard]] Keys<Vec3> leaderOr(Vec3 current) const;
  /// The stored keys of each control that has them.
  [[nodiscard]] std::map<Control, Keys<double>> controlKeys() const;
  /// Whether a plug that has this value at this time can be the one that was sampled.
  [[nodiscard]] bool agrees(TrackId id, double time, Vec3 value) const;

  /// Replaces all tracks but the take with a sample on each frame from `first` to past `last`. `read` gives a
  /// frame's value for each id. A leader that turns out to be animated ends the take. If `progress` cancels
  /// it, it throws Cancelled and the tracks are as they were.
  void sample(std::span<const TrackId> ids, double first, double last, double fps,
              const std::function<std::vector<Vec3>(double)>& read, const Progress& progress = {});
  /// Live steering: a leader with no animation is at `position` now. Returns whether that changed the take.
  bool steer(Playhead now, Vec3 position);
  [[nodiscard]] bool hasTake() const { return tracks_.contains({TrackId::kTake}); }
  void clearTake() { tracks_.erase({TrackId::kTake}); }

 private:
  std::map<TrackId, Keys<Vec3>> tracks_;
};

/// A school's inputs at one moment, and the frames that they would be sampled over.
struct Observation {
  double first = 0, last = 0, fps = 0;
  std::vector<TrackId> ids;
  double time = 0;  ///< In seconds.
  std::vector<Vec3> values;
  friend bool operator==(const Observation&, const Observation&) = default;
};

/// Decides, from a look now and then, when a school's keys must be sampled again.
class KeyWatch {
 public:
  /// Something was edited that may bear on the keys.
  void touch() { touched_ = true; }
  /// A node was edited, in the middle of a command, where it cannot be told whether that bears on the keys.
  void noteEdit(unsigned tag) { edited_.insert(tag); }
  /// Returns the tags that have been noted since the last call.
  std::set<unsigned> takeEdits() { return std::exchange(edited_, {}); }
  /// It waits for two like observations, so that a heavy rig is not played through while it is being dragged.
  /// Once it has said yes, it takes the keys to be fresh.
  bool isDue(const Observation& now, const Tracks& tracks);

 private:
  bool touched_ = true;
  std::set<unsigned> edited_;
  Observation previous_;
  Observation sampled_;
};

}  // namespace jostle::maya
