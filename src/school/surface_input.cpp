// The checks on the surface.
#include "school/surface_input.h"

#include "base/check.h"

namespace jostle::school {

double replaceSurface(Config& /*config*/, const std::optional<WaterSurface>& surface) {
  if (surface) refuse("surface: not built yet");
  return kInfinity;
}

}  // namespace jostle::school
