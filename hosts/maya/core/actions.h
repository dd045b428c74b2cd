// What is done to the selection at one go: drop, settle and separate; and finding what rests on
// it and what overlaps.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

enum class Action { kDrop, kSettle, kSeparate };

/// Acts on the selected objects and shows the result. Those that could not be helped stay where they are, as
/// obstacles to the rest, and are named in a warning. Returns the paths of the others.
std::vector<Path> perform(Action action, Host& host, Workspace& workspace, const Options& options,
                          const Progress& progress = {});

/// Settles the selection, its load and what its drag has pushed, and shows the result.
void settleReleased(Host& host, Workspace& workspace, std::span<const ObjectId> pushed,
                    const Options& options, const Progress& progress = {});

/// The props that carrying would take along.
std::vector<Path> propsRestingOn(Host& host, std::span<const Path> selection, const Options& options);

/// The shapes that cross, two by two.
std::vector<Path> overlapping(Host& host, const Options& options, const Progress& progress = {});

}  // namespace jostle::maya
