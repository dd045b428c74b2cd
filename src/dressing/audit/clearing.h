// The repair of a prop that crosses another or is inside it.
#pragma once

#include "dressing/audit/trial.h"

namespace jostle {

/// Takes the prop that `worst` names clear, and sets it down. `clashes` are all of that prop's.
Unmended takeClear(Workshop& shop, const Clash& worst, const std::vector<Clash>& clashes);

}  // namespace jostle
