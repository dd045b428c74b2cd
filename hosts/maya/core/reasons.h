// Telling the artist why props were left.
#pragma once

#include "core/host.h"
#include "jostle/reasons.h"

namespace jostle::maya {

/// Gathers props under the words that follow their names, and gives one warning for each reason.
class LeftProps {
 public:
  void add(const Path& path, const std::string& words) { paths_[words].push_back(path); }
  void warn(Host& host) const;

 private:
  std::map<std::string, std::vector<Path>> paths_;
};

/// Warns if some of a heap's props were still moving when the engine ran out of steps.
void warnOfRestless(Host& host, const Reasons<ObjectId>& reasons);

}  // namespace jostle::maya
