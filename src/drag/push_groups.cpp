#include "drag/push_groups.h"

#include "base/check.h"

namespace jostle {

PushGroups::PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed) {
  if (options.push.empty() && options.push_groups.empty()) return;
  std::vector<ObjectId> left_out = options.ignore;
  left_out.insert(left_out.end(), grabbed.begin(), grabbed.end());
  std::sort(left_out.begin(), left_out.end());
  const auto add = [&](std::vector<ObjectId> group) {
    std::sort(group.begin(), group.end());
    group.erase(std::unique(group.begin(), group.end()), group.end());
    starts_.push_back(members_.size());
    for (const ObjectId id : group) {
      if (std::binary_search(left_out.begin(), left_out.end(), id)) continue;
      members_.push_back(id);
      group_of_.emplace_back(id, starts_.size() - 1);
    }
  };
  for (const std::vector<ObjectId>& group : options.push_groups) add(group);
  for (const ObjectId id : options.push) add({id});
  starts_.push_back(members_.size());

  std::sort(group_of_.begin(), group_of_.end());
  const auto repeats = [&](const auto& first, const auto& second) {
    if (first.first == second.first && second.second < options.push_groups.size()) {
      refuse(element("push_groups", second.second), " has ", first.first, ", which is also in ",
             element("push_groups", first.second));
    }
    return first.first == second.first;
  };
  group_of_.erase(std::unique(group_of_.begin(), group_of_.end(), repeats), group_of_.end());
}

std::vector<ObjectId> PushGroups::ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(group_of_.size());
  for (const auto& [id, group] : group_of_) ids.push_back(id);
  return ids;
}

std::optional<std::size_t> PushGroups::groupOf(ObjectId id) const {
  const auto found = std::lower_bound(group_of_.begin(), group_of_.end(), std::pair(id, std::size_t{0}));
  if (found == group_of_.end() || found->first != id) return {};
  return found->second;
}

std::span<const ObjectId> PushGroups::members(std::size_t group) const {
  return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
}

}  // namespace jostle
