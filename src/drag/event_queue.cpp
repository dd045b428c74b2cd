#include "drag/event_queue.h"

#include <algorithm>

#include "base/assert.h"

namespace jostle {
namespace {

/// Returns true if both events slide, or both hop, or both pass through things. An event that is dropped must
/// not be one from which another way of moving starts.
bool moveAlike(const Event& a, const Event& b) {
  return a.through == b.through && (a.kind == EventKind::kPlace) == (b.kind == EventKind::kPlace);
}

}  // namespace

void EventQueue::push(const SnappedEvent& call) {
  if (waiting_.empty() && current_ == call) return;
  const auto unlike = std::find_if(waiting_.rbegin(), waiting_.rend(), [&](const SnappedEvent& other) {
    return !moveAlike(other.event, call.event);
  });
  const auto is_replaced = [&](const SnappedEvent& other) { return other.event.kind == call.event.kind; };
  waiting_.erase(std::remove_if(unlike.base(), waiting_.end(), is_replaced), waiting_.end());
  waiting_.push_back(call);
}

const SnappedEvent& EventQueue::beginNext() {
  JOSTLE_ASSERT(hasWaiting());
  const SnappedEvent& next = current_.emplace(waiting_.front());
  waiting_.pop_front();
  return next;
}

}  // namespace jostle
