// Samples the rig of a school's fish: its UVs after its deformers, and its swim cycle. It is for the main
// thread.
#pragma once

#include "plugin/school_keys.h"

namespace jostle::maya {

/// With Resample::kEdited, it does nothing unless the UVs, the cycle's frames or what drives the rig have
/// been edited. A cycle that cannot be sampled is left out, with a warning.
void refreshRig(SchoolNode& school, Resample when);

}  // namespace jostle::maya
