// Fetches and sorts the slabs of a leader, and tests one fish against another.
#include "school/state/leaders.h"

#include <numeric>

namespace jostle::school {
namespace {

/// A slab is kept until the follower has simulated this many seconds without it. A follower that leads in
/// its turn is simulated at two times by turns, and this lets both use the same slabs.
constexpr double kSlabKeepSeconds = 2;
/// A cell of a slab's grid is no narrower than this many lengths, since a search is wider still.
constexpr double kLeastSlabCell = 1.5;

}  // namespace

LeaderSlab::LeaderSlab(std::span<const MovingCapsule> capsules) {
  if (capsules.empty()) return;
  std::vector<Aabb> boxes;
  boxes.reserve(capsules.size());
  for (const MovingCapsule& capsule : capsules) {
    boxes.push_back(capsule.bounds());
    bounds_ = merged(bounds_, boxes.back());
    reach_ = max(reach_, boxes.back().extent() / 2);
  }
  grid_ = {bounds_, std::max({reach_.x, reach_.z, kLeastSlabCell}), 8 * capsules.size(), 1};

  // A counting sort puts each capsule in the cell of its centre.
  cell_starts_.resize(grid_.cells() + 1);
  for (const Aabb& box : boxes) ++cell_starts_[grid_.cellOf(box.centre())];
  std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  boxes_.resize(boxes.size());
  capsules_.resize(boxes.size());
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    const std::uint32_t slot = --cell_starts_[grid_.cellOf(boxes[k].centre())];
    boxes_[slot] = boxes[k];
    capsules_[slot] = capsules[k];
  }
}

void Leader::fetch(double begin, double end, double tick, const Progress& progress) {
  ++fetches_;
  for (std::int64_t index = clock_.tickAt(begin), last = clock_.tickAt(end); index <= last; ++index) {
    auto kept = slabs_.find(index);
    if (kept == slabs_.end()) {
      LeaderSlab slab(reader_(clock_.timeOf(index), clock_.timeOf(index + 1), progress));
      kept = slabs_.emplace(index, KeptSlab{std::move(slab), 0}).first;
    }
    kept->second.last_fetch = fetches_;
  }
  std::erase_if(slabs_, [&](const auto& entry) {
    return static_cast<double>(fetches_ - entry.second.last_fetch) * tick > kSlabKeepSeconds;
  });
}

void Leader::forgetAfter(double time) {
  std::erase_if(slabs_, [&](const auto& entry) { return clock_.timeOf(entry.first + 1) > time; });
}

std::optional<double> firstTouch(const MovingCapsule& a, const MovingCapsule& b, double begin, double end) {
  const auto speedAt = [&](double time) {
    return length(a.travelAt(a.shareAt(time)) / a.seconds - b.travelAt(b.shareAt(time)) / b.seconds);
  };
  const double speed = std::max(speedAt(begin), speedAt(end)) + a.swing() / a.seconds + b.swing() / b.seconds;
  const auto timeAt = [&](double share) { return begin + (end - begin) * share; };
  const std::optional<double> found = ImpactSearch().advance(speed * (end - begin), [&](double share) {
    const double time = timeAt(share);
    return distanceBetween(a.spineAt(a.shareAt(time)), b.spineAt(b.shareAt(time))) - a.radius - b.radius;
  });
  if (!found) return {};
  return timeAt(*found);
}

}  // namespace jostle::school
