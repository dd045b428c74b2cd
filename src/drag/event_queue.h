// The mouse events that arrive while an earlier one is paused in the middle of a step.
#pragma once

#include <deque>
#include <optional>

#include "drag/event.h"

namespace jostle {

/// Each event replaces a total, so the queue drops those that a later one makes pointless, and stays short.
class EventQueue {
 public:
  /// Adds an event, unless it only repeats the one that is being solved.
  void push(const SnappedEvent& call);
  /// Takes the next event, which is the one being solved until `finishCurrent`.
  const SnappedEvent& beginNext();
  void finishCurrent() { current_.reset(); }
  [[nodiscard]] bool hasWaiting() const { return !waiting_.empty(); }

 private:
  std::optional<SnappedEvent> current_;
  std::deque<SnappedEvent> waiting_;
};

}  // namespace jostle
