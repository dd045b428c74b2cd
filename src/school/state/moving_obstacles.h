// The keyed meshes that a school avoids, in school space.
#pragma once

namespace jostle::school {

class MovingObstacles {};

}  // namespace jostle::school
