// Near twins: copies that are only a little out of place, which a repair must not stack on their originals.
#pragma once

#include "dressing/audit/clash.h"

namespace jostle {

/// Returns true if the named prop is nearly a copy of the other, in nearly the same place.
bool isNearTwin(const AuditedSet& set, const Clash& clash);

}  // namespace jostle
