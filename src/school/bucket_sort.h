#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace jostle::school {

/// A stable counting sort. Replaces each item's bucket with its place in the sorted order, and returns
/// where each bucket starts, with the total at the end.
inline std::vector<std::uint32_t> bucketSort(std::vector<std::uint32_t>& items, std::size_t buckets) {
  std::vector<std::uint32_t> starts(buckets + 2);
  for (const std::uint32_t bucket : items) ++starts[bucket + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t& item : items) item = starts[item + 1]++;
  starts.pop_back();
  return starts;
}

}  // namespace jostle::school
