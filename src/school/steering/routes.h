// Routes through the free water.
#pragma once

#include "school/state/workers.h"
#include "school/steering/steering.h"

namespace jostle::school {

class Routes {
 public:
  Routes() = default;
  explicit Routes(const Config& /*config*/) {}
  void guide(const Steering& /*steering*/, const Tick& /*last*/, Tick& /*tick*/, Workers& /*workers*/) {}
};

}  // namespace jostle::school
