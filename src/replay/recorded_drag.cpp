// The two members of Drag that know about recordings. The others are in drag/drag.cpp.
#include <exception>

#include "base/check.h"
#include "drag/session.h"
#include "replay/format.h"
#include "replay/recorder.h"

namespace jostle {

Drag::Drag(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options)
    : session_(std::make_unique<DragSession>(scene, ids, options,
                                             options.record ? std::make_unique<Recorder>() : nullptr)),
      exceptions_at_grab_(std::uncaught_exceptions()) {}

std::vector<std::uint8_t> Drag::recording() const {
  const auto* recorder = dynamic_cast<const Recorder*>(session_->observer());
  if (recorder == nullptr) refuse("this drag was not recorded; grab with record set");
  return encode(recorder->journal());
}

}  // namespace jostle
