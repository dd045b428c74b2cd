// The two members of Drag that know about recordings. The others are in drag/drag.cpp.
#include <exception>

#include "base/check.h"
#include "drag/session.h"
#include "replay/format.h"
#include "replay/recorder.h"

namespace jostle {

Drag::Drag(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options)
    : session_(
          DragSession::grab(scene, ids, options, options.record ? std::make_unique<Recorder>() : nullptr)),
      exceptions_at_grab_(std::uncaught_exceptions()) {}

std::vector<std::uint8_t> Drag::recording() const {
  const auto* recorder = dynamic_cast<const Recorder*>(session_->observer());
  if (recorder == nullptr) refuse("this drag was not recorded; grab with record set");
  const Journal journal = [&] {
    const SceneCall call(session_->scene());
    return recorder->journal();
  }();
  if (journal.grabbed.empty()) refuse("this drag ended before it was set up, so there is nothing to record");
  return encode(journal);
}

}  // namespace jostle
