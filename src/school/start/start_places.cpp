// The flood fill, and the choice of a cell for each fish.
#include "school/start/start_places.h"

#include <queue>

#include "base/check.h"
#include "base/hash_tables.h"
#include "base/random.h"
#include "base/safepoint.h"
#include "school/start/start_point.h"
#include "school/state/uniform_grid.h"
#include "school/steering/traffic/traffic.h"

namespace jostle::school {
namespace {

/// Up to this many large fish each get a place of their own. With more, the cells grow to hold the rest.
constexpr std::size_t kMostLargeFish = 16;
/// Where there is room, a fish starts with obstacles this many of its lengths from its centre.
constexpr double kStartRadius = 0.52;
/// A large fish keeps this share of the sum of their lengths between its centre and another fish's.
constexpr double kLargeFishRoom = 0.6;
/// The flood passes through this many cells that traffic holds, on top of the number that it needs.
constexpr std::size_t kMostCellsInTraffic = 200'000;
/// A school is strung out if it reaches this many times as far as it would in one round layer.
constexpr double kMostStrungOut = 1.5;

}  // namespace

StartPlaces::StartPlaces(const Config& config, Vec3 heading)
    : config_(config), axes_{{heading, {0, 1, 0}, cross(heading, {0, 1, 0})}}, places_(config.count) {
  findLargeFish();
  origin_ = findStartPoint(config, heading, usual_size_);
  shuns_ground_ = !config.obstacles.empty() && !isUnderground(config, origin_);

  std::optional<std::uint32_t> too_large;
  std::size_t room = 0;
  for (const SpawnLayout& layout : layouts()) {
    // Flood the cells nearest the start.
    std::vector<Vec3> free = flood(layout, cellsNeeded(layout));
    // The large fish choose first, and take up the cells round them.
    too_large = placeLargeFish(layout, free);
    room = free.size() + large_.size();
    if (too_large || room < config.count) continue;
    // The others get one cell each.
    placeOtherFish(layout, free);
    return;
  }
  if (too_large) refuse("size of fish ", *too_large, " is too large for the room round start");
  refuse("count is ", config.count, ", but the obstacles round start leave room for only ", room,
         " fish: move start, use fewer fish, or take any mesh of water out of the obstacles and make it the "
         "surface");
}

bool StartPlaces::canReach(const SpawnLayout& layout, Vec3 from, Vec3 to, double size) const {
  const double radius = size * (layout.roomy ? kStartRadius : config_.bodyRadius());
  return hasRoomToStart(config_, to, axes_.column[0], size) &&
         (config_.obstacles.empty() || config_.obstacles.isClear(from, to, radius));
}

void StartPlaces::findLargeFish() {
  usual_size_ = 1 + config_.settings.size_variation;
  for (const auto& [id, own] : config_.overrides) {
    if (own.size.value_or(1) > usual_size_) large_.emplace_back(own.size.value_or(1), id);
  }
  std::sort(large_.rbegin(), large_.rend());
  if (large_.size() <= kMostLargeFish) return;
  usual_size_ = large_[kMostLargeFish].first;
  std::erase_if(large_, [&](const auto& entry) { return entry.first <= usual_size_; });
}

/// Returns the layouts to try in turn. The first two give the school its usual spacing and thickness, in open
/// water and in shallows. The others are for a river or a small tank, which they fill ever more tightly at
/// any depth.
std::array<StartPlaces::SpawnLayout, 5> StartPlaces::layouts() const {
  const double band = config_.halfThickness();
  const double tight = 1.3 * config_.width * usual_size_;
  const double roomy = portable::pow(0.65 * config_.spacing * config_.spacing * 2 * band / 1.3, 1.0 / 3);
  const Vec3 usual = max(Vec3{1.3, 0.9, 1.1} * roomy, {1.25 * usual_size_, tight, tight});
  const Vec3 close = max(Vec3{1.4, 0.7, 0.9} * usual_size_, {0, tight, tight});
  return {{{usual, band, 0.7, true, true},
           {usual, band, 0.7, false, true},
           {min(usual, close), kInfinity, 0.8, false, false},
           {{1.25 * usual_size_, 2 * tight, 2 * tight}, kInfinity, 1, false, false},
           {{1.2 * usual_size_, tight, tight}, kInfinity, 1, false, false}}};
}

/// Counts a cube of cells for each large fish, on top of the cells for the whole school.
std::size_t StartPlaces::cellsNeeded(const SpawnLayout& layout) const {
  double cells = config_.count / layout.filled;
  for (const auto& [size, id] : large_) {
    const double side = 2 * kLargeFishRoom * (size + usual_size_) + length(layout.cell);
    cells += side * side * side / (layout.cell.x * layout.cell.y * layout.cell.z);
  }
  return static_cast<std::size_t>(std::ceil(cells));
}

Vec3 StartPlaces::offsetOf(const SpawnCell& cell, const SpawnLayout& layout) {
  return diagonal(layout.cell) * Vec3{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]};
}

Vec3 StartPlaces::centreOf(const SpawnCell& cell, const SpawnLayout& layout) const {
  // Each column of cells rises and falls with the water over it, so the school fills a sloping river.
  const Vec3 centre = origin_ + axes_ * offsetOf(cell, layout);
  const auto levelAt = [&](Vec3 point) { return config_.water.bandAt(point, config_.start_time).middle; };
  return centre + Vec3{0, levelAt(centre) - levelAt(origin_), 0};
}

/// Returns the centres of up to `most` cells that a fish can reach, nearest the start first.
std::vector<Vec3> StartPlaces::flood(const SpawnLayout& layout, std::size_t most) const {
  const auto key = [](const SpawnCell& c) { return cellKey(c[0], c[1], c[2]); };
  using QueuedCell = std::pair<double, SpawnCell>;  // with its squared distance from the start
  std::priority_queue<QueuedCell, std::vector<QueuedCell>, std::greater<>> queue;
  HashSet<std::uint64_t> seen;
  seen.reserve(2 * most);
  std::vector<Vec3> centres;
  const double one_layer = static_cast<double>(most) * layout.cell.x * layout.cell.z;
  const double furthest =
      layout.compact ? kMostStrungOut * std::sqrt(one_layer / kPi) + length(layout.cell) : kInfinity;
  queue.push({0, {}});
  seen.insert(key({}));
  for (std::size_t flooded = 0; !queue.empty() && centres.size() < most; ++flooded) {
    safepoint();
    const auto [distance_sq, cell] = queue.top();
    if (distance_sq > furthest * furthest) break;
    queue.pop();
    const Vec3 here = centreOf(cell, layout);
    // Traffic is no wall, so the flood goes on through it. Only a school that finds no way out starts in it.
    if (flooded > most + kMostCellsInTraffic ||
        startsClearOfTraffic(config_, here, axes_.column[0], usual_size_))
      centres.push_back(here);
    for (int face = 0; face < 6; ++face) {
      SpawnCell next = cell;
      next[face / 2] += face % 2 * 2 - 1;
      const Vec3 centre = centreOf(next, layout);
      if (std::abs(next[1] * layout.cell.y) > layout.band || seen.contains(key(next))) continue;
      if (!canReach(layout, here, centre, usual_size_)) continue;
      seen.insert(key(next));
      // Where a bed is open at its edge, the flood would run round that and fill the space beneath.
      if (shuns_ground_ && isUnderground(config_, centre)) continue;
      // Mirrored cells must tie exactly. Measured from their centres, they would be ordered by rounding, and
      // the last bit of the heading would decide where every fish starts.
      queue.push({lengthSq(offsetOf(next, layout)), next});
    }
  }
  return centres;
}

/// Puts each large fish in the first free cell where it fits, and removes the cells that it crowds from
/// `free`. Returns the id of a fish that fits nowhere, if there is one.
std::optional<std::uint32_t> StartPlaces::placeLargeFish(const SpawnLayout& layout, std::vector<Vec3>& free) {
  const double cell_radius = length(layout.cell) / 2;
  for (auto fish = large_.begin(); fish != large_.end(); ++fish) {
    const double size = fish->first;
    const auto fits = [&](Vec3 point) {
      safepoint();
      const auto crowds = [&](const auto& other) {
        return length(point - places_[other.second]) < kLargeFishRoom * (size + other.first);
      };
      return canReach(layout, point, point, size) &&
             startsClearOfTraffic(config_, point, axes_.column[0], size) &&
             std::none_of(large_.begin(), fish, crowds);
    };
    const auto found = std::find_if(free.begin(), free.end(), fits);
    if (found == free.end()) return fish->second;
    const Vec3 point = places_[fish->second] = *found;
    std::erase_if(free, [&](Vec3 other) {
      return length(other - point) < kLargeFishRoom * (size + usual_size_) + cell_radius;
    });
  }
  return {};
}

/// Gives each of the other fish a free cell at random, and a place at random within that cell.
void StartPlaces::placeOtherFish(const SpawnLayout& layout, std::vector<Vec3>& free) {
  JOSTLE_ASSERT(free.size() + large_.size() >= config_.count);
  std::vector<bool> is_large(config_.count);
  for (const auto& [size, id] : large_) is_large[id] = true;
  // A fish may move within its cell by half of what its body and the clearance leave over.
  const Vec3 play = (layout.cell - Vec3{1.16, 1.2 * config_.width, 1.2 * config_.width} * usual_size_) / 2;
  Random random = config_.randomFor(SchoolChance::kStartPlaces);
  for (std::uint32_t id = 0; id < config_.count; ++id) {
    if (is_large[id]) continue;
    safepoint();
    std::swap(free[random.bits() % free.size()], free.back());
    const Vec3 centre = free.back();
    free.pop_back();
    const Vec3 jitter{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
    const Vec3 point = centre + axes_ * (diagonal(play) * jitter);
    const bool is_open = canReach(layout, centre, point, usual_size_) &&
                         startsClearOfTraffic(config_, point, axes_.column[0], usual_size_);
    places_[id] = is_open ? point : centre;
  }
}

}  // namespace jostle::school
