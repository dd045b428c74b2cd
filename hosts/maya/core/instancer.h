// Props as one instancer, and back.
//
// The instancer stands in the job's group, beside a hidden prototype for each kind of prop. A prototype is a
// plain group that holds one instance, with the two at the same place, so that nothing depends on how Maya
// treats a prototype's own channels and pivots.
#pragma once

#include "core/edit.h"

namespace jostle::maya {

/// Makes an instancer in the job that shows each source after each of its motions, and returns its path.
Path addInstancer(Host& host, std::span<const Mover> sources, std::span<const std::vector<Matrix4>> motions,
                  const Path& job, Edit& edit);

/// Replaces the objects by one instancer in a new group. A single group stands for its children, and keeps
/// the instancer. Objects with nothing in sight stay as they are.
Path toInstancer(Host& host, std::span<const Path> objects, Edit& edit, const Progress& progress = {});

/// Replaces each of Jostle's instancers at or beneath the paths by objects, and returns those.
std::vector<Path> toObjects(Host& host, std::span<const Path> paths, Edit& edit,
                            const Progress& progress = {});

}  // namespace jostle::maya
