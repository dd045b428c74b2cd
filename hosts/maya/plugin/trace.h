// A log of what Maya tells the tools, from which Check Installation learns how this Maya behaves. It holds
// words and numbers, and never a name from the scene.
#pragma once

#include <optional>

#include "jostle/types.h"
#include "plugin/commands.h"

namespace jostle::maya {

/// Adds a line if the log is being recorded.
void trace(const char* word, std::optional<Vec3> numbers = {});

/// `jostleTrace -record true` starts the log and `-record false` stops it. With no flag, the command returns
/// the lines and empties the log.
CommandSpec traceCommand();

}  // namespace jostle::maya
