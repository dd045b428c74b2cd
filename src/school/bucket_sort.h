#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace jostle::school {

/// A stable counting sort. Replaces each item's bucket with its place in the sorted order, and returns
/// where each bucket starts, with the total at the end. Each `group` of buckets is padded to a multiple of
/// `multiple` places.
inline std::vector<std::uint32_t> bucketSort(std::vector<std::uint32_t>& items, std::size_t buckets,
                                             std::size_t group = 1, std::uint32_t multiple = 1) {
  std::vector<std::uint32_t> starts(buckets + 2);
  for (const std::uint32_t bucket : items) ++starts[bucket + 2];
  for (std::size_t first = 0; first < buckets; first += group) {
    std::partial_sum(&starts[first + 1], &starts[first + 1] + group + 1, &starts[first + 1]);
    starts[first + group + 1] += (multiple - starts[first + group + 1] % multiple) % multiple;
  }
  for (std::uint32_t& item : items) item = starts[item + 1]++;
  starts[buckets] = starts[buckets + 1];
  starts.pop_back();
  return starts;
}

}  // namespace jostle::school
