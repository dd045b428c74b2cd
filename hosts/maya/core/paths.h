// The hierarchy, read from paths alone, so that it runs on from the DAG into a USD stage.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "core/host.h"

namespace jostle::maya {

inline bool isPrim(std::string_view path) { return path.find(',') != std::string_view::npos; }

/// One of an instancer's points, which is like a shape under the instancer but is no node.
inline Path instancePath(const Path& instancer, unsigned point) {
  return instancer + "|[" + std::to_string(point) + ']';
}
inline bool isInstancersPoint(std::string_view path) { return path.ends_with(']'); }

/// The last name of the path, in quotes, for a message.
std::string nameOf(std::string_view path);

/// The names of the first few paths, and a count of the rest.
std::string namesOf(std::span<const Path> paths);

/// The path without its last name. Empty at the top.
std::string_view parentOf(std::string_view path);

/// Returns the child of `group` that is the path or holds it. The path must lie beneath the group.
std::string_view childToward(std::string_view group, std::string_view path);

/// Returns the path itself, but for a prim its stage's shape, and for an instancer's point the instancer.
Path nodeOf(const Path& path);

/// Some paths, each with everything under it.
class Subtrees {
 public:
  explicit Subtrees(std::span<const Path> roots);
  /// The index of the outermost root that is this path or holds it.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view path) const;
  [[nodiscard]] bool holds(std::string_view path) const { return find(path).has_value(); }

 private:
  std::map<Path, std::size_t, std::less<>> roots_;
};

/// Without repeats, and without those that lie under another.
std::vector<Path> outermost(std::span<const Path> paths);

}  // namespace jostle::maya
