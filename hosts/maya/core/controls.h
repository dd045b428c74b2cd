// The school node's plain attributes: the engine's controls in Maya's units, and a few of the node's own.
// Users' scenes leave out whatever is at its default, so no attribute's names, default or meaning may change.
#pragma once

#include <map>
#include <span>
#include <string>

#include "jostle/controls.h"

namespace jostle::maya {

/// The node's own attributes. Distances are in centimetres, as Maya holds them.
std::span<const ControlSpec> schoolAttributes();

/// The numbers of one override. Those that may follow the school do so while they are negative.
std::span<const ControlSpec> overrideAttributes();

/// Returns the groups that the node's own attributes are shown in, in order.
std::vector<std::string> attributeGroups();
/// Returns the long names of the attributes in one group.
std::vector<std::string> attributesIn(std::string_view group);

/// The value of each attribute of a table, by the name of its control.
using Controls = std::map<std::string, double, std::less<>>;

Controls defaultsOf(std::span<const ControlSpec> attributes);

/// Returns the direction that a school's `upAxis` stands for.
Vec3 upOf(const Controls& school);

}  // namespace jostle::maya
