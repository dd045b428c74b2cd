// The schools that this one yields to.
#pragma once

namespace jostle::school {

class Leaders {};

}  // namespace jostle::school
