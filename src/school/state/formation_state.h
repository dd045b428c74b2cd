// What a school remembers of its shape from tick to tick.
#pragma once

namespace jostle::school {

struct FormationState {};

}  // namespace jostle::school
