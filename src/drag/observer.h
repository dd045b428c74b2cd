// The interface through which a recorder watches a drag, so that dragging knows nothing of recordings.
#pragma once

#include "drag/event.h"
#include "drag/push_groups.h"
#include "scene/scene_state.h"

namespace jostle {

/// Every call is made with the scene locked.
class DragObserver {
 public:
  DragObserver() = default;
  DragObserver(const DragObserver&) = delete;
  DragObserver& operator=(const DragObserver&) = delete;
  DragObserver(DragObserver&&) = delete;
  DragObserver& operator=(DragObserver&&) = delete;
  virtual ~DragObserver() = default;

  /// Hears of the grab, once its arguments have been checked. The options list all of the load, and `ids`
  /// none of it. The scene and the groups outlive the observer.
  virtual void grabbed(SceneState& scene, std::span<const ObjectId> ids, const GrabOptions& options,
                       const PushGroups& groups) = 0;
  /// Hears that an event is about to be solved, and whether the scene was edited since the one before.
  virtual void eventBegins(bool scene_was_edited) = 0;
  /// Hears of every object whose triangles the drag is about to depend on, perhaps many times.
  virtual void met(ObjectId id) = 0;
  /// Hears the result of an event, which took this many steps and seconds, and has been written to the scene.
  virtual void eventEnded(const Event& event, const Snap& snap, const DragResult& result, std::uint32_t steps,
                          double seconds) = 0;
};

}  // namespace jostle
