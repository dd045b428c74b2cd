#pragma once

#include "plugin/commands.h"

namespace jostle::maya {

/// jostleBake -first 1 -last 120 [-skeleton] [-blendShape] school target...
///
/// Keys a transform for each fish, in the order of their ids. With -skeleton, each is followed by its four
/// joints: head, upper body, lower body and tail. With -blendShape, those are followed by a blendShape node
/// that has the fish's morph targets in order. A hidden fish's transform is hidden, and one that has an
/// attribute called `random` gets its fish's number there. It warns of what the school could not keep, and
/// returns those sentences.
CommandSpec bakeCommand();

/// jostleBakeSpray -first 1 -last 120 school [target...]
///
/// With no targets, it returns how many it needs to show each mesh of the droplets, the rings and the crowns.
/// Given those transforms in that order, it keys them, and their attribute `age`.
CommandSpec bakeSprayCommand();

}  // namespace jostle::maya
