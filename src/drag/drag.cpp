// The public face of a DragSession. Its constructor and `recording` are in replay/recorded_drag.cpp.
#include "jostle/drag.h"

#include <exception>

#include "drag/session.h"

namespace jostle {

Drag::~Drag() { session_->close(std::uncaught_exceptions() > exceptions_at_grab_); }

DragResult Drag::move(Vec3 offset, bool through) {
  return session_->play({EventKind::kMove, offset, 0, through});
}

DragResult Drag::rotate(Vec3 axis, double angle, bool through) {
  return session_->play({EventKind::kRotate, axis, angle, through});
}

DragResult Drag::scale(Vec3 factors, bool through) {
  return session_->play({EventKind::kScale, factors, 0, through});
}

DragResult Drag::place(Vec3 origin, Vec3 direction, bool align, double spin) {
  return session_->play({EventKind::kPlace, direction, spin, false, origin, align});
}

void Drag::setSnap(const Snap& snap) { session_->setSnap(snap); }

void Drag::setTimeBudget(double seconds) { session_->setTimeBudget(seconds); }

void Drag::cancel() {
  if (!session_->end(true)) DragSession::refuseEnded();
}

void Drag::finish() { session_->end(false); }

bool Drag::isOpen() const { return session_->isOpen(); }

}  // namespace jostle
