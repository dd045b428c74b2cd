// The checks on the shapes.
#include "school/shape_input.h"

#include "base/check.h"

namespace jostle::school {

double replaceShapes(Config& /*config*/, const Keys<SchoolShape>& shapes) {
  if (!shapes.times.empty()) refuse("shapes: not built yet");
  return kInfinity;
}

}  // namespace jostle::school
