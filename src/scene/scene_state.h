// The private state behind a Scene, and the guard that each public call takes on it.
#pragma once

#include <mutex>
#include <string_view>

#include "base/executor.h"
#include "base/progress.h"
#include "jostle/scene.h"
#include "jostle/turn_lock.h"
#include "scene/world.h"

namespace jostle {

/// What a Scene shares with its drags. Only `threads` may be read without the mutex.
struct SceneState {
  SceneState(Vec3 up, double rounding, int thread_limit) : world(up, rounding), threads(thread_limit) {}

  /// Throws InputError, calling the id by `name`, unless the object is in the scene.
  void checkId(ObjectId id, std::string_view name) const;
  /// Throws InputError if a drag is open.
  void checkNoDrag() const;
  /// An open drag may be paused in the middle of a step, with pointers into the world. Call this before
  /// editing or copying the world.
  void finishPausedStep() const {
    if (const auto finish = step_finisher) finish();  // a copy, since the drag may end meanwhile
  }

  TurnLock mutex{"scene"};
  World world;
  const int threads;
  /// Counts the caller's edits, so that an open drag can tell when to look again.
  std::uint64_t edits = 0;
  bool dragging = false;
  /// The objects that the open drag holds, in ascending order.
  std::vector<ObjectId> held;
  /// Set while a drag is open.
  std::function<void()> step_finisher;
};

/// Held for the length of a public call that collides things. It locks the scene, and limits all the parallel
/// work beneath the call to the scene's threads. No thread outlives the call.
class SceneCall {
 public:
  /// What becomes of a drag's step that is paused.
  enum Paused {
    kFinishPaused,
    kLeavePaused,   ///< For the drag's own calls.
    kSearchPaused,  ///< For the quick searches of a host during a drag. It is left, unless it has moved
                    ///< something.
  };

  explicit SceneCall(SceneState& state, Paused paused = kFinishPaused)
      : lock_(state.mutex), executor_(state.threads), scope_(executor_) {
    if (paused == kFinishPaused || (paused == kSearchPaused && state.world.hasDraftMovedAny()))
      state.finishPausedStep();
  }

 private:
  std::lock_guard<TurnLock> lock_;
  Executor executor_;
  Executor::Scope scope_;
};

}  // namespace jostle
