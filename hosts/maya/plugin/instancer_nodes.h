// A still instancer that is made of Maya's own nodes, so that its scene opens without the plug-in.
//
// Maya cannot save an instancer's points on the instancer. So they are the initial state of a particle
// object whose clock is connected to nothing and stands at its start frame. The nodes and the attributes are
// those that Maya itself writes to a file for a particle instancer.
#pragma once

#include <maya/MDagPath.h>

#include "core/host.h"

namespace jostle::maya {

Copies createInstancer(const Path& group, std::span<const Path> prototypes, const InstancerPoints& points);

/// Returns nothing for an instancer that Jostle did not make. It reads what is stored, and evaluates nothing.
std::optional<Instancer> readInstancer(const MDagPath& instancer);

}  // namespace jostle::maya
