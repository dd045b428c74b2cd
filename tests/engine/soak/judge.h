// Holds one gesture to the promise. Every distance and crossing is the oracle's, in the room's own space.
#pragma once

#include <set>
#include <string>

#include "jostle/drag.h"
#include "set.h"
#include "support/oracle.h"

namespace jostle::testing {

class Judge {
 public:
  Judge(const Set& set, std::vector<ObjectId> grabbed, std::vector<ObjectId> ignored, double sink);

  /// Takes the scene as it is now for the start: at the grab, and after an edit or a pass through things.
  void restart();

  /// Each of these says what is wrong, or nothing.
  std::string brokenPromise(std::span<const ObjectId> pushed);
  std::string stopInThinAir();
  /// What began partly behind a surface may come to be wholly behind it, and be held at that depth.
  bool isBuried(std::span<const Contact> contacts);
  /// Whether a straight way along `axes`, 30 gaps long, keeps a full gap from everything and gets nearer.
  std::string falseStop(Vec3 pull, std::span<const Vec3> axes, Random& random);

  /// The least among the grabbed objects.
  [[nodiscard]] double gap() const;

 private:
  struct Pair {
    Oracle oracle;
    Affine obstacle;
    std::optional<Mat3> mover;
    Vec3 origin;
    Vec3 shift;  ///< Of the mover against the obstacle, since the oracle had them.
  };

  /// Null if their boxes are further apart than `reach`.
  Pair* pairOf(ObjectId mover, ObjectId obstacle, const Affine& at, const Affine& obstacle_at, double reach);
  Pair* pairNow(ObjectId mover, ObjectId obstacle, double reach);
  bool startedIn(ObjectId mover, ObjectId obstacle);
  [[nodiscard]] bool areCopies(ObjectId a, ObjectId b) const;
  [[nodiscard]] bool isGrabbed(ObjectId id) const;
  [[nodiscard]] std::vector<ObjectId> obstacles() const;
  [[nodiscard]] double gapOf(ObjectId id) const;
  [[nodiscard]] std::string leftRoom(ObjectId id) const;

  const Set& set_;
  std::vector<ObjectId> grabbed_;
  std::vector<ObjectId> ignored_;
  double sink_;
  std::map<ObjectId, Affine> start_;
  std::map<ObjectId, double> largest_;
  std::map<std::pair<ObjectId, ObjectId>, Pair> pairs_;
  std::map<std::pair<ObjectId, ObjectId>, bool> started_in_;
};

}  // namespace jostle::testing
