// The mouse, the keys and Maya's snapping, as plain data.
#pragma once

#include <maya/MEvent.h>

#include "core/stroke.h"

namespace jostle::maya {

/// In the active view. It lacks the keys and the snapping.
Pointer pointerAt(const MEvent& event);

/// Brings the keys and the snapping up to date.
void readKeys(Tool tool, Pointer& pointer);

}  // namespace jostle::maya
