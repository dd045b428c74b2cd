// A gesture on a scene: it checks and snaps the input, takes the scene's lock, and writes the result. Drag is
// its public face, and a replay drives it too.
#pragma once

#include "drag/gesture.h"
#include "drag/observer.h"

namespace jostle {

class DragSession {
 public:
  DragSession(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options,
              std::unique_ptr<DragObserver> observer = {});
  DragSession(const DragSession&) = delete;
  DragSession& operator=(const DragSession&) = delete;
  DragSession(DragSession&&) = delete;
  DragSession& operator=(DragSession&&) = delete;
  ~DragSession() { close(false); }

  /// Solves one mouse event. After `most_steps` it pauses, and the event is unfinished.
  DragResult play(const Event& event, std::uint32_t most_steps = Budget::kMaxSteps);
  void setSnap(const Snap& snap);
  void setTimeBudget(double seconds);
  /// Ends the drag, and with `undo` puts everything back. Returns false if it had already ended.
  bool end(bool undo);
  /// Ends the drag from a destructor, which a garbage collector may run inside one of the scene's callbacks.
  void close(bool undo);
  [[nodiscard]] bool isOpen() const { return is_open_; }
  /// Returns the observer, or null if there is none.
  [[nodiscard]] const DragObserver* observer() const { return observer_.get(); }

  [[noreturn]] static void refuseEnded();

 private:
  void release(bool undo);
  DragResult dispatch(const Event& event);

  std::shared_ptr<SceneState> scene_;
  std::vector<ObjectId> ids_;      // the grabbed objects, and then their load
  std::vector<ObjectId> carried_;  // the load alone, ascending
  std::vector<Affine> grabbed_;    // the matrix of each id at the grab
  Snap snap_;
  double time_budget_ = 0;
  std::optional<PushGroups> push_groups_;
  std::unique_ptr<DragObserver> observer_;
  std::unique_ptr<Gesture> gesture_;  // null once the drag has ended
  /// Can be read without the lock, so that destroying an ended drag never waits for another thread.
  std::atomic<bool> is_open_ = true;
  std::uint64_t edits_seen_ = 0;
};

}  // namespace jostle
