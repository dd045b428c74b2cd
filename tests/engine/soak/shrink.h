// Makes a faulty recording small enough to pin, and to understand.
#pragma once

#include "judge.h"

namespace jostle::soak {

/// Leaves out each event, object and option that the recording can do without, and still show this fault and
/// no new one.
Recording shrink(Recording recording, Check fault, const Engine& engine = perform);

}  // namespace jostle::soak
