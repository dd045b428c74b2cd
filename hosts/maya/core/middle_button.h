// A middle-button drag anywhere in the view works the part of the handle that was used last. Where Maya gives
// such a drag to the tool instead of to the handle, this stands in for the handle.
#pragma once

#include "core/stroke.h"

namespace jostle::maya {

/// Which of the handle's own axes its arrow, square, ring or box works. None stands for the middle of it.
using HandlePart = std::array<bool, 3>;

/// The part that a drag must have held to make this wish.
HandlePart partUsed(Tool tool, const Matrix4& frame, const Wish& wish);

/// The value that a handle at rest would have, had that part been dragged from `press` to `now`. Nothing if
/// the view gives no such value.
std::optional<Vec3> valueDragged(Tool tool, const Matrix4& frame, HandlePart part, const Pointer& press,
                                 const Pointer& now);

}  // namespace jostle::maya
