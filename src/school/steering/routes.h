// Routes through the free water.
#pragma once

namespace jostle::school {

class Routes {};

}  // namespace jostle::school
