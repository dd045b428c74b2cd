#include "core/fixed.h"

namespace jostle::maya {

FixedSet::FixedSet(const std::vector<Path>& members) : members_(members) {
  for (const Path& member : members) {
    for (std::string_view path = member; !path.empty(); path = parentOf(path)) holders_.emplace(path);
  }
}

void FixedSet::checkLacks(const Path& path) const {
  if (!holds(path)) return;
  throw InputError(nameOf(path) + (members_.holds(path) ? " is" : " holds something that is") +
                   " in the Fixed set");
}

}  // namespace jostle::maya
