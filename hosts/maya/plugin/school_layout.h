// Tells the school's window and its Attribute Editor which attributes to show, so that neither lists them.
#pragma once

#include "plugin/commands.h"

namespace jostle::maya {

/// `jostleLayout` returns the groups of a school's controls in order. `jostleLayout -group NAME` returns the
/// attributes in one group, and `jostleLayout -override` the numbers of an override.
CommandSpec layoutCommand();

}  // namespace jostle::maya
