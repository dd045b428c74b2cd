// Which schools keep clear of which. A school yields to each whose `outSchool` is connected to it.
#pragma once

#include "plugin/commands.h"
#include "plugin/school_node.h"

namespace jostle::maya {

/// Returns the school and all that it depends on, each after those that it yields to. It answers as if the
/// school also yielded to `also`, if that is given. Throws InputError, naming them, if they make a circle.
std::vector<SchoolNode*> inYieldingOrder(SchoolNode& school, SchoolNode* also = nullptr);

/// jostleSpecies [-yieldTo other] school
///
/// Returns the names in that order, and changes nothing.
CommandSpec speciesCommand();

}  // namespace jostle::maya
