#include "core/paths.h"

namespace jostle::maya {
namespace {

constexpr std::string_view kSeparators = "|,/";
constexpr std::size_t kMostNames = 5;

}  // namespace

std::string nameOf(std::string_view path) {
  if (isInstancersPoint(path) && !isPrim(path))
    return nameOf(parentOf(path)) + std::string(path.substr(path.rfind('[')));
  const bool is_prim = isPrim(path);  // a point instance's own name is only a number
  return '"' + std::string(path.substr(path.find_last_of(is_prim ? ',' : '|') + 1)) + '"';
}

std::string namesOf(std::span<const Path> paths) {
  std::string names;
  for (std::size_t k = 0; k < std::min(paths.size(), kMostNames); ++k)
    names += (k > 0 ? ", " : "") + nameOf(paths[k]);
  if (paths.size() > kMostNames) names += " and " + std::to_string(paths.size() - kMostNames) + " more";
  return names;
}

std::string_view parentOf(std::string_view path) {
  const std::size_t end = path.find_last_of(kSeparators);
  const std::string_view parent = path.substr(0, end == std::string_view::npos ? 0 : end);
  return parent.ends_with(',') ? parent.substr(0, parent.size() - 1) : parent;
}

std::string_view childToward(std::string_view group, std::string_view path) {
  return path.substr(0, path.find_first_of(kSeparators, group.size() + 1));
}

Path nodeOf(const Path& path) {
  return isInstancersPoint(path) ? Path(parentOf(path)) : path.substr(0, path.find(','));
}

Subtrees::Subtrees(std::span<const Path> roots) {
  for (std::size_t k = 0; k < roots.size(); ++k) roots_.emplace(roots[k], k);
}

std::optional<std::size_t> Subtrees::find(std::string_view path) const {
  for (std::size_t end = 0; !roots_.empty() && end != std::string_view::npos;) {
    end = path.find_first_of(kSeparators, end + 1);
    if (const auto found = roots_.find(path.substr(0, end)); found != roots_.end()) return found->second;
  }
  return std::nullopt;
}

std::vector<Path> outermost(std::span<const Path> paths) {
  const Subtrees all(paths);
  std::vector<Path> roots;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    if (all.find(paths[k]) == k) roots.push_back(paths[k]);
  }
  return roots;
}

}  // namespace jostle::maya
