// Keeps each school's sampled keys in step with the scene. All of this runs on the main thread.
#pragma once

#include "plugin/commands.h"
#include "plugin/school_node.h"
#include "plugin/support.h"

namespace jostle::maya {

void watchSchools(Callbacks& callbacks);

/// Samples the school's inputs now. Keys that are damaged are replaced, and newer ones are refused. It shows
/// progress, and Escape makes it throw Cancelled.
void refreshKeys(SchoolNode& school);

/// jostleKeys [-clearTake] school
CommandSpec keysCommand();

}  // namespace jostle::maya
