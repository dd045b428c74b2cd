#include "core/reasons.h"

#include <algorithm>

#include "core/paths.h"

namespace jostle::maya {

void LeftProps::warn(Host& host) const {
  for (const auto& [words, paths] : paths_)
    host.warn((paths.size() > 1 ? "each of " : "") + namesOf(paths) + ' ' + words);
}

void warnOfRestless(Host& host, const Reasons<ObjectId>& reasons) {
  const auto count = std::count_if(reasons.begin(), reasons.end(),
                                   [](const auto& one) { return one.second == Reason::kOutOfSteps; });
  if (count == 0) return;
  host.warn("the heap ran out of steps with " + std::to_string(count) +
            " of its props still moving; Settle goes on from there");
}

}  // namespace jostle::maya
