// The Fixed set. Its members collide, but no command or tool ever moves or removes them.
#pragma once

#include <set>

#include "core/paths.h"

namespace jostle::maya {

/// The name is no option, so that a script cannot move a member by leaving a flag out.
inline constexpr const char* kFixedSet = "jostleFixed";

class FixedSet {
 public:
  explicit FixedSet(Host& host) : FixedSet(host.members(kFixedSet)) {}

  [[nodiscard]] bool empty() const { return holders_.empty(); }
  /// True for a member, for what lies under one, and for a group that could not move without one.
  [[nodiscard]] bool holds(const Path& path) const { return members_.holds(path) || holders_.contains(path); }
  /// Throws InputError if it holds the path.
  void checkLacks(const Path& path) const;

 private:
  explicit FixedSet(const std::vector<Path>& members);

  Subtrees members_;
  /// The members and their ancestors.
  std::set<Path> holders_;
};

}  // namespace jostle::maya
