// Asks whether a selection that starts sunk can leave, by grabbing it afresh and moving it out.
#pragma once

#include "judge.h"

namespace jostle::soak {

void judgeEscape(const Recording& recording, const Engine& engine, Verdict& verdict);

}  // namespace jostle::soak
