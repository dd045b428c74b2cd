// A cache of bounded size that any number of threads may use at once. It is set-associative: a key belongs to
// one bucket, which has a lock of its own and forgets its least recently used entry when it is full.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace jostle::school {

/// Each value must follow from its key alone, so that forgetting one changes no result.
template <class Value>
class LazyCache {
 public:
  using Key = std::array<std::int64_t, 3>;

  /// `buckets` is a power of two, and each holds up to `ways` values.
  LazyCache(std::size_t buckets, std::size_t ways) : buckets_(buckets), ways_(ways) {}

  /// Returns what `use` makes of the value of a key, and first calls `make` for the value if it is not kept.
  /// Both run under the bucket's lock, so neither may use this cache.
  template <class Make, class Use>
  auto read(const Key& key, const Make& make, const Use& use) const {
    // Neighbouring keys fall in different buckets, since these factors are odd and share no pattern.
    const auto part = [&](std::size_t k) { return static_cast<std::uint64_t>(key[k]); };
    Bucket& bucket = buckets_[(part(0) + part(1) * 45 + part(2) * 757) & (buckets_.size() - 1)];
    const std::lock_guard lock(bucket.mutex);
    std::vector<Entry>& entries = bucket.entries;
    auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
      return entry.key[0] == key[0] && entry.key[1] == key[1] && entry.key[2] == key[2];
    });
    if (found == entries.end()) {
      Entry made{key, std::make_unique<const Value>(make())};
      if (entries.size() == ways_) entries.pop_back();
      found = entries.insert(entries.end(), std::move(made));
    }
    if (found != entries.begin()) std::rotate(entries.begin(), found, found + 1);
    return use(*entries.front().value);
  }

 private:
  struct Entry {
    Key key;
    std::unique_ptr<const Value> value;
  };
  struct Bucket {
    std::mutex mutex;
    std::vector<Entry> entries;  // the most recently used comes first
  };

  mutable std::vector<Bucket> buckets_;
  std::size_t ways_;
};

}  // namespace jostle::school
