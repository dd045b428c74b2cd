// Numbers that the artist types into Maya's input line, as what a drag of the handle would ask for.
#pragma once

#include "core/handle.h"

namespace jostle::maya {

/// Centimetres, radians or factors. An empty one leaves its axis alone.
struct Typed {
  std::array<std::optional<double>, 3> values{};
  /// Relative values are along the handle's axes. Absolute ones are the handle's place in the world, or the
  /// lead object's rotate or scale channels.
  bool absolute = false;
};

/// Throws InputError if no drag could give the values. The selection must not be empty.
Wish wishTyped(Host& host, std::span<const Path> selection, Tool tool, const Options& options,
               const Typed& typed);

}  // namespace jostle::maya
