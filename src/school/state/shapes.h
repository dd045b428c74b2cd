// The keyed shapes of a school, in school space.
#pragma once

namespace jostle::school {

class Shapes {};

}  // namespace jostle::school
