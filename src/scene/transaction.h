// Changes to a scene that are either all kept or all undone.
#pragma once

#include <map>

#include "base/progress.h"
#include "scene/groups.h"

namespace jostle {

/// Holds a scene for one call that moves, adds or removes objects. Unless it is committed, it undoes every
/// change when it is destroyed, so a call that throws or is cancelled leaves the scene as it was.
class Transaction {
 public:
  /// Throws InputError if the scene has an open drag.
  explicit Transaction(Scene& scene);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  Transaction(Transaction&&) = delete;
  Transaction& operator=(Transaction&&) = delete;
  ~Transaction();

  [[nodiscard]] const SceneState& scene() const { return scene_; }
  [[nodiscard]] const World& world() const { return scene_.world; }

  ObjectId add(const Mesh& mesh, const Affine& matrix);
  void remove(ObjectId id);
  void place(ObjectId id, const Affine& matrix);
  /// Moves each object of a group by a motion that is given in world space.
  void move(const Group& group, const Affine& motion);
  /// Returns the matrix that the object had before this transaction moved it.
  [[nodiscard]] Affine original(ObjectId id) const;

  /// Reports that the work is done, which is the listener's last chance to cancel, and keeps the changes.
  void commit(const Progress& progress);

 private:
  SceneState& scene_;
  SceneCall call_;
  ObjectId first_added_;
  std::map<ObjectId, Affine> originals_;
  std::map<ObjectId, Mesh> removed_;  // those that were there before
  bool committed_ = false;
};

}  // namespace jostle
