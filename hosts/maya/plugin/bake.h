#pragma once

#include "plugin/commands.h"

namespace jostle::maya {

/// jostleBake -first 1 -last 120 [-skeleton] school target...
///
/// Keys a transform for each fish, in the order of their ids. With -skeleton, each is followed by its four
/// joints: head, upper body, lower body and tail. A hidden fish's transform is hidden. It warns of what the
/// school could not keep, and returns those sentences.
CommandSpec bakeCommand();

}  // namespace jostle::maya
