// A school's animated inputs as keys. A node sees only the current value of a plug, so they are sampled on
// the main thread and stored on the node, where any frame, in any order, on any machine, finds them.
//
// Stored form, as one array of doubles: the version, and then for each track its kind, its index, the number
// of keys, and for each key the time in seconds and x, y, z. A number is its x. Version 1 has the kinds up to
// kFishTarget, and version 2 those up to kShapeMatrix. The lowest version that holds the tracks is written.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "jostle/school.h"

namespace jostle::maya {

struct TrackId {
  /// These numbers are stored. A take is the leader as it was dragged during playback.
  enum Kind {
    kLeader = 0,
    kTake = 1,
    kControl = 2,
    kRepeller = 3,
    kFishTarget = 4,
    kShape = 5,
    kShapeMeshIndex = 6,
    kMark = 7,
    kObstacleMatrix = 8,
    kShapeMatrix = 9,
    // The rest are never stored. A mesh's track holds its fingerprint on each frame.
    kObstacleMesh,
    kShapeMesh,
    kWaterMesh,
    kWaterMatrix
  };
  /// A matrix has a track for each of its three axes, and one for its origin.
  static constexpr int kColumns = 4;

  Kind kind = kLeader;
  /// A Control, or the logical index of an array attribute's element.
  int index = 0;
  /// Returns the id of one column of this matrix.
  [[nodiscard]] TrackId ofColumn(int column) const { return {kind, kColumns * index + column}; }
  friend bool operator==(const TrackId&, const TrackId&) = default;
  friend bool operator<(TrackId a, TrackId b) {
    return a.kind != b.kind ? a.kind < b.kind : a.index < b.index;
  }
};

class Tracks {
 public:
  static constexpr int kVersion = 2;

  /// An empty array has no tracks. Throws InputError for a damaged or a newer one.
  static Tracks decode(std::span<const double> stored);
  [[nodiscard]] std::vector<double> encode() const;

  /// The stored keys, or else one key that holds the plug's current value.
  [[nodiscard]] Keys<Vec3> keysOr(TrackId id, Vec3 current) const;
  /// Each of these two takes a column that has no stored keys from the plug's current value.
  [[nodiscard]] Keys<Matrix4> matricesOr(TrackId id, const Matrix4& current) const;
  [[nodiscard]] Matrix4 matrixAt(TrackId id, const Matrix4& current, double time) const;
  /// The take, or else the leader.
  [[nodiscard]] Keys<Vec3> leaderOr(Vec3 current) const;
  /// The stored keys of each control that has them.
  [[nodiscard]] std::map<Control, Keys<double>> controlKeys() const;
  /// Whether the input changed from one sampled frame to another.
  [[nodiscard]] bool moves(TrackId id) const;
  /// Whether the node takes the input's current value, and not a sample of it.
  [[nodiscard]] bool followsPlug(TrackId id) const;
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

}  // namespace jostle::maya
