// Numbers that the artist types, which do what a drag of the handle would.
#pragma once

#include "core/gesture.h"

namespace jostle::maya {

/// Centimetres, radians or factors. An empty one leaves its axis alone.
struct Typed {
  std::array<std::optional<double>, 3> values{};
  /// Relative values are along the handle's axes. Absolute ones are the handle's place in the world, or the
  /// lead object's rotate or scale channels.
  bool absolute = false;
};

/// Moves, turns or scales the selection, with contact and without snapping. Throws InputError, and changes
/// nothing, if no drag could give the values.
Edit applyTyped(Host& host, const Selected& selected, Tool tool, Options options, const Typed& typed,
                History& history, const std::optional<std::vector<Path>>& only, const Progress& progress);

}  // namespace jostle::maya
