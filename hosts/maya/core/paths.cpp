#include "core/paths.h"

namespace jostle::maya {
namespace {

constexpr std::string_view kSeparators = "|,/";

}  // namespace

std::string nameOf(std::string_view path) {
  const bool is_prim = isPrim(path);  // a point instance's own name is only a number
  return '"' + std::string(path.substr(path.find_last_of(is_prim ? ',' : '|') + 1)) + '"';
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
