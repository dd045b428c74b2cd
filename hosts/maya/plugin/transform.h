// A transform or a joint, as something to move.
#pragma once

#include <maya/MDagPath.h>

#include "core/host.h"

namespace jostle::maya {

/// For a shape, its transform.
MDagPath transformOf(MDagPath path);

std::shared_ptr<Object> openTransform(const MDagPath& path);

}  // namespace jostle::maya
