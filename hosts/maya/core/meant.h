// The faults that the artist has marked as meant.
//
// They are stored as text on the prop's own node, so that they follow it through renaming and referencing. A
// prim's are on its stage's shape, and a point's are on its instancer. The first line is the version. Each
// other line is a kind of fault, a tab, and the rest of the prop's path after the node's.
#pragma once

#include <set>

#include "core/edit.h"
#include "jostle/audit.h"

namespace jostle::maya {

using Marks = std::set<std::pair<Path, Fault>>;

/// Throws InputError unless this is the name of a kind of fault.
Fault faultNamed(std::string_view name);

/// Throws InputError if a newer Jostle made one of them.
Marks readMarks(Host& host);

void markAsMeant(Host& host, std::span<const Path> props, Fault kind, bool is_meant, Edit& edit);

}  // namespace jostle::maya
