#include "drag/push_groups.h"

#include "base/check.h"
#include "base/safepoint.h"

namespace jostle {

PushGroups::PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed) {
  if (options.push.empty() && options.push_groups.empty()) return;
  for (const ObjectId id : options.ignore) entryOf(id) = kLeftOut;
  for (const ObjectId id : grabbed) entryOf(id) = kLeftOut;
  members_.reserve(options.push.size());
  starts_.reserve(options.push.size() + options.push_groups.size() + 1);
  const auto add = [&](std::span<const ObjectId> group) {
    if (count() % kPageIds == 0) safepoint();
    for (const ObjectId id : group) {
      if (const std::optional<std::size_t> other = groupOf(id);
          other && *other != count() && count() < options.push_groups.size()) {
        refuse(element("push_groups", count()), " has ", id, ", which is also in ",
               element("push_groups", *other));
      }
      std::int32_t& entry = entryOf(id);
      if (entry != 0) continue;
      entry = static_cast<std::int32_t>(count() + 1);
      members_.push_back(id);
    }
    std::sort(members_.begin() + starts_.back(), members_.end());
    starts_.push_back(static_cast<std::uint32_t>(members_.size()));
  };
  for (const std::vector<ObjectId>& group : options.push_groups) add(group);
  for (const ObjectId& id : options.push) add({&id, 1});
}

std::int32_t& PushGroups::entryOf(ObjectId id) {
  const auto page = static_cast<std::size_t>(id) / kPageIds;
  if (page >= pages_.size()) pages_.resize(page + 1);
  if (!pages_[page]) pages_[page] = std::make_unique<Page>();
  return (*pages_[page])[id % kPageIds];
}

std::vector<ObjectId> PushGroups::ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(members_.size());
  for (std::size_t page = 0; page < pages_.size(); ++page) {
    if (!pages_[page]) continue;
    safepoint();
    for (std::size_t k = 0; k < kPageIds; ++k) {
      if ((*pages_[page])[k] > 0) ids.push_back(static_cast<ObjectId>(page * kPageIds + k));
    }
  }
  return ids;
}

std::span<const ObjectId> PushGroups::members(std::size_t group) const {
  return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
}

}  // namespace jostle
