// Which transforms and prims rest on the selection, and may be carried with it.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

/// Returns the props that rest on the workspace's selection, each with the ids of its shapes alone.
///
/// A prop is a USD asset, or a mesh's transform with all that is beneath it. A plain group may be one prop or
/// a whole set, so it counts as a prop only if each of its shapes rests on the selection or hangs above it. A
/// prop is left out, with whatever it holds up, if the tool could meet a lock or a limit on it.
std::vector<Held> findLoad(Host& host, const Workspace& workspace, Tool tool);

/// Returns nothing for a prop that is fixed or out of reach, or on which the tool could meet a lock or a
/// limit.
std::optional<Mover> openIfFree(Host& host, const Workspace& workspace, const Path& prop,
                                std::span<const ObjectId> shapes, Tool tool = Tool::kMove);

}  // namespace jostle::maya
