// Checks a caller's shapes, and carries that input into school space.
#pragma once

#include "school/state/config.h"

namespace jostle::school {

/// Puts the shapes in the config, and returns a time up to which the school is sure to move as before.
/// Throws InputError, naming the bad element, and the config is then as it was.
double replaceShapes(Config& config, const Keys<SchoolShape>& shapes);

}  // namespace jostle::school
