// A mouse event: how it is checked, snapped and handed to a gesture.
#pragma once

#include "jostle/drag.h"

namespace jostle {

class Gesture;

/// One call of a Drag, as it was given.
struct Event {
  EventKind kind = EventKind::kMove;
  Vec3 vector;  ///< The offset, the axis, the factors or the ray's direction.
  double angle = 0;
  bool through = false;
  // These belong to a place.
  Vec3 origin{};
  bool align = false;

  friend bool operator==(const Event&, const Event&) = default;
};

/// An event, with the snap that held when it was given.
struct SnappedEvent {
  Event event;
  Snap snap;

  friend bool operator==(const SnappedEvent& a, const SnappedEvent& b) {
    return a.event == b.event && a.snap.offset == b.snap.offset && a.snap.angle == b.snap.angle &&
           a.snap.factor == b.snap.factor && a.snap.corners == b.snap.corners;
  }
};

/// These throw InputError, naming the argument.
void checkEvent(const Event& event);
void checkSnap(const Snap& snap);

/// Snaps a checked event, keeps it to the allowed degrees of freedom, and hands it to the gesture.
DragResult dispatch(const Event& event, const Snap& snap, Gesture& gesture);

}  // namespace jostle
