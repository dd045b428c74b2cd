// Keeps each school's samples in step with the scene. All of this runs on the main thread.
#pragma once

#include "plugin/commands.h"
#include "plugin/school_node.h"
#include "plugin/support.h"

namespace jostle::maya {

void watchSchools(Callbacks& callbacks);

/// Which of a school's meshes are sampled again. An edit of an expression is not noticed, so `kAll` is safer.
enum class Resample { kAll, kEdited };

/// Samples the inputs of the school, and of those that it yields to, now. Keys that are damaged are replaced,
/// and newer ones are refused. It shows progress, and Escape makes it throw Cancelled.
void refreshKeys(SchoolNode& school, Resample meshes);

/// jostleKeys [-clearTake] [-quick] school
CommandSpec keysCommand();

}  // namespace jostle::maya
