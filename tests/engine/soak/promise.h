// Follows a gesture from pose to pose, and holds every object that moves to the promise.
#pragma once

#include "pair.h"
#include "performance.h"

namespace jostle::soak {

class Promise {
 public:
  Promise(const Recording& recording, Verdict& verdict);

  /// What is edited starts afresh against everything else.
  void edit(const Edit& edit);
  /// Judges each pose of an event and each leg between them. Returns whether the promise still holds.
  bool judgePath(const std::vector<Poses>& path);
  /// Takes the end of a path that ignored collisions for a new start.
  void passThrough(const std::vector<Poses>& path);

  /// In the room's space.
  [[nodiscard]] const Body& body(ObjectId id) const { return *bodies_.at(id); }
  /// The pairs of a grabbed object and an obstacle, but for twins that are still in each other.
  std::vector<Pair*> selectionPairs();

 private:
  [[nodiscard]] bool isGrabbed(ObjectId id) const;
  /// Objects that move as one share a number. Those that are fixed have none.
  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const;
  void place(const Poses& poses);
  void startPairs(std::span<const ObjectId> ids);
  void stackTwins();
  void partTwins();
  bool judgeRoom(ObjectId id);

  const Recording& recording_;
  Verdict& verdict_;
  double sink_;
  std::map<ObjectId, BodyPtr> bodies_;
  std::map<std::pair<ObjectId, ObjectId>, Pair> pairs_;
  std::map<ObjectId, BodyPtr> starts_;
  /// The largest that each object has had.
  std::map<ObjectId, double> gaps_;
};

}  // namespace jostle::soak
