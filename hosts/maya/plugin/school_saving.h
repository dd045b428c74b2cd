// Saves a school as settings, from which the command line bakes the same take.
#pragma once

#include "plugin/commands.h"

namespace jostle::maya {

/// jostleSaveSettings -file shot.toml -first 1 -last 120 [-fish school herring.fbx]... school
///
/// Returns the files that it wrote. Each -fish gives one of the shot's schools a model, which is copied
/// beside the settings. It must have its nose along +X and its back along the file's up axis.
CommandSpec saveSettingsCommand();

}  // namespace jostle::maya
