// Which nodes a school's sampled inputs depend on.
#pragma once

#include <maya/MPlug.h>

#include <set>
#include <span>

namespace jostle::maya {

/// Names a node without holding it. Two nodes may share a tag, which only costs a needless sampling.
unsigned tagOf(const MObject& node);

/// Whether one of the tagged nodes bears on the value of one of the plugs. It follows connections, and also
/// the two ways that Maya moves a node without one: by its parents, and by inverse kinematics.
bool isAnyUpstream(const std::set<unsigned>& tags, std::span<const MPlug> plugs);

/// Whether keys, the time, an expression or a plug-in's node bear on the plug.
bool mayChangeWithTime(const MPlug& plug);

}  // namespace jostle::maya
