// A gesture on a scene: it checks the input, takes the scene's lock, keeps each call within its time budget,
// and writes the result. Drag is its public face, and a replay drives it too.
//
// A budget is kept on two levels. The solver pauses between two steps, where it has a pose to show and can
// turn to a new event. A step that overruns is paused at a safepoint, and is finished by the calls that
// follow before anything else is done. So no work is lost however fast the mouse moves, and a recording need
// only count steps.
#pragma once

#include "base/pausable_job.h"
#include "drag/event_queue.h"
#include "drag/gesture.h"
#include "drag/observer.h"

namespace jostle {

class DragSession {
 public:
  /// Use `grab`, which also opens the drag.
  DragSession(Scene& scene, std::unique_ptr<DragObserver> observer);
  DragSession(const DragSession&) = delete;
  DragSession& operator=(const DragSession&) = delete;
  DragSession(DragSession&&) = delete;
  DragSession& operator=(DragSession&&) = delete;
  ~DragSession() { close(false); }

  static std::shared_ptr<DragSession> grab(Scene& scene, std::span<const ObjectId> ids,
                                           const GrabOptions& options,
                                           std::unique_ptr<DragObserver> observer = {});

  /// Solves one mouse event. After `most_steps` it pauses, and the event is unfinished.
  DragResult play(const Event& event, std::uint32_t most_steps = Budget::kMaxSteps);
  void setSnap(const Snap& snap);
  void setTimeBudget(double seconds);
  /// Ends the drag, and with `undo` puts everything back. Returns false if it had already ended.
  bool end(bool undo);
  /// Ends the drag from a destructor, which a garbage collector may run inside one of the scene's callbacks.
  void close(bool undo);
  [[nodiscard]] bool isOpen() const { return is_open_; }
  [[nodiscard]] SceneState& scene() const { return *scene_; }
  /// Returns the observer, or null if there is none.
  [[nodiscard]] const DragObserver* observer() const { return observer_.get(); }

  [[noreturn]] static void refuseEnded();

 private:
  void setUp(const GrabOptions& options);
  void solve(const SnappedEvent& call);
  DragResult playInTurn(const SnappedEvent& call, Deadline due);
  [[nodiscard]] bool pausesWithinSteps() const;
  [[nodiscard]] Deadline dueFromNow() const;
  bool runJob(Deadline due);
  void finishStep();
  void release(bool undo);

  std::shared_ptr<SceneState> scene_;
  std::vector<ObjectId> ids_;    // the grabbed objects, and then their load
  std::vector<Affine> grabbed_;  // the matrix of each id at the grab
  Snap snap_;
  double time_budget_ = 0;
  std::optional<PushGroups> push_groups_;
  std::unique_ptr<DragObserver> observer_;
  std::unique_ptr<Gesture> gesture_;  // null until the drag is set up, and once it has ended
  /// Can be read without the lock, so that destroying an ended drag never waits for another thread.
  std::atomic<bool> is_open_ = false;
  std::uint64_t edits_seen_ = 0;
  /// The answer to the last event that was written to the scene.
  DragResult shown_;
  /// When the job last paused, and for how long in all the event under way has been paused.
  Deadline paused_at_;
  Deadline::duration idle_{};
  EventQueue events_;
  PausableJob job_;
};

}  // namespace jostle
