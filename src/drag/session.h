// A gesture on a scene: checks and snaps input, takes the scene's lock, writes the result and keeps the
// journal. Drag is its public face, and a replay drives it too.
#pragma once

#include "drag/gesture.h"
#include "replay/journal.h"
#include "scene/scene_state.h"

namespace jostle {

class DragSession {
 public:
  DragSession(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options);
  DragSession(const DragSession&) = delete;
  DragSession& operator=(const DragSession&) = delete;
  DragSession(DragSession&&) = delete;
  DragSession& operator=(DragSession&&) = delete;
  ~DragSession() { close(false); }

  DragResult play(const Event& event, std::uint32_t most_steps = Budget::kMaxSteps);
  void setSnap(const Snap& snap);
  void setTimeBudget(double seconds);
  /// False if it had already ended.
  bool end(bool undo);
  /// The same for a destructor, which a garbage collector may run inside one of the scene's callbacks.
  void close(bool undo);
  [[nodiscard]] bool isOpen() const { return is_open_; }
  /// Throws InputError if none is kept.
  [[nodiscard]] Journal journal() const;

  [[noreturn]] static void refuseEnded();

 private:
  void release(bool undo);
  DragResult dispatch(const Event& event);
  void note(ObjectId id);
  void noteEdits();

  std::shared_ptr<SceneState> scene_;
  std::vector<ObjectId> ids_;
  std::vector<Affine> grabbed_;
  Snap snap_;
  double time_budget_ = 0;
  std::optional<PushGroups> push_groups_;
  std::unique_ptr<Gesture> gesture_;  // gone once the drag has ended
  /// Says the same without the lock, so that dropping an ended drag never waits for another thread.
  std::atomic<bool> is_open_ = true;
  std::uint64_t edits_seen_ = 0;

  std::optional<Journal> journal_;
  /// The entry that the last edit went into, if there was one.
  std::optional<std::size_t> edited_entry_;
  bool edit_is_pending_ = false;
  std::vector<Journal::Placing> pending_;
  /// As the journal last had them. What the drag holds cannot be edited, and is not looked at again.
  std::map<ObjectId, Affine> noted_;
};

/// The sum that a journal keeps of where the pushed objects are.
Vec3 sumOfPositions(const World& world, std::span<const ObjectId> ids);

}  // namespace jostle
