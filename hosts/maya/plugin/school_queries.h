// The commands that ask about a school's take: what it could not keep, where one fish is, and where they
// splash.
#pragma once

#include "plugin/commands.h"
#include "plugin/school_node.h"

namespace jostle::maya {

/// Returns sentences on the misses from frame `first` to frame `last`, and on the inputs that the school does
/// not take as they are. `school` is the engine's for these inputs.
std::vector<std::string> shortfallsOf(const SchoolNode& node, const SchoolInputs& inputs, School& school,
                                      double first, double last, const Progress& progress);

/// jostleMisses [-first 1] [-last 120] school
///
/// Returns those sentences. The frames default to the whole animation.
CommandSpec missesCommand();

/// jostleWhere -fish 7 -frame 60 school
///
/// Returns the middle of that fish in the world, in the scene's units.
CommandSpec whereCommand();

/// jostleSplashes -first 1 -last 120 school
///
/// Returns nine numbers for each time that a fish crosses the water: the frame, the fish, 1 if it enters and
/// 0 if it leaves, its place, and the distance that it goes in a second. Those two are in the scene's units.
CommandSpec splashesCommand();

}  // namespace jostle::maya
