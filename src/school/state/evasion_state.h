// What a fish remembers of the moving things that it keeps clear of.
#pragma once

namespace jostle::school {

struct EvasionState {};

}  // namespace jostle::school
