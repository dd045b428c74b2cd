// The mouse, the keys and Maya's snapping, as plain data.
#pragma once

#include <maya/MEvent.h>

#include "core/placer.h"

namespace jostle::maya {

/// Its ray reaches from the near clipping plane of the active view to the far one.
Pointer pointerAt(const MEvent& event);

/// Brings the keys and the snapping up to date. Neither a handle's events nor an idle mouse tell of them.
void readKeys(Pointer& pointer);

}  // namespace jostle::maya
