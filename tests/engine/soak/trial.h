// One random gesture on a set, judged event by event.
#pragma once

#include <string>

#include "set.h"

namespace jostle::testing {

struct Verdict {
  int events = 0;
  int blocked = 0;
  int pushing = 0;
  double slowest_seconds = 0;
  /// The first thing that was wrong, if any, and then the gesture's recording.
  std::string fault;
  std::vector<std::uint8_t> recording;
};

Verdict tryGesture(Set& set, Random& random);

}  // namespace jostle::testing
