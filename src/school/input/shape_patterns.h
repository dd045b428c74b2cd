// Lays out the slots of a ball, a vortex or a mesh.
#pragma once

#include <string>

#include "school/state/config.h"

namespace jostle::school {

/// Returns a pattern with one slot for each fish, of which any first few are spread all through it. Throws
/// InputError for a mesh that cannot be filled, and calls that by `name`.
Pattern makePattern(const Config& config, const SchoolShape& shape, const std::string& name);

}  // namespace jostle::school
