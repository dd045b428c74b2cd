// Places are cells of a lattice, flooded outward from the start point through open water. Each fish sits
// at random within its cell, where it cannot touch one in the next.
#include "school/spawn.h"

#include <queue>
#include <unordered_set>

#include "base/check.h"
#include "base/random.h"

namespace jostle::school {
namespace {

using SpawnCell = std::array<int, 3>;

/// So many large fish are each found a place. With more, the cells grow to hold the rest.
constexpr std::size_t kMostLarge = 16;

struct SpawnLayout {
  Vec3 cell;    // along the heading, up, and across
  double band;  // how far above and below the start they may be
  double filled;
};

class Spawner {
 public:
  explicit Spawner(const Config& config) : config_(config) {
    Vec3 way{1, 0, 0};
    if (!config.path.empty()) {
      way = config.path.at(std::min(config.path.length() / 2, config.radius() + 3));
    } else if (!config.target.times.empty()) {
      way = valueAt(config.target, config.start_time);
    }
    const Vec3 heading = std::hypot(way.x, way.z) > 1e-6 ? normalized(Vec3{way.x, 0, way.z}) : Vec3{1, 0, 0};
    axes_ = {{heading, {0, 1, 0}, cross(heading, {0, 1, 0})}};
    for (const auto& [id, own] : config.overrides) {
      if (own.size.value_or(1) > 1) large_.emplace_back(own.size.value_or(1), id);
    }
    std::sort(large_.rbegin(), large_.rend());
    if (large_.size() > kMostLarge) {
      usual_ = large_[kMostLarge].first;
      std::erase_if(large_, [&](const auto& entry) { return entry.first <= usual_; });
    }
    seed_ = findOpenWater({0, std::min(-config.start_depth, config.ceiling() - 0.35), 0});
  }

  Tick run() {
    const double band = 0.75 * config_.depth;
    const double tight = 1.3 * config_.width * usual_;
    const double roomy = std::cbrt(0.65 * config_.spacing * config_.spacing * 2 * band / 1.3);
    const std::array layouts{
        SpawnLayout{max(Vec3{1.3, 0.9, 1.1} * roomy, {1.25 * usual_, tight, tight}), band, 0.7},
        SpawnLayout{{1.25 * usual_, 2 * tight, 2 * tight}, kInfinity, 1},
        SpawnLayout{{1.2 * usual_, tight, tight}, kInfinity, 1}};
    for (const SpawnLayout& layout : layouts) {
      if (place(layout)) return populate();
    }
    if (unplaced_) refuse("size of fish ", *unplaced_, " is too large for the room round start");
    refuse("count is ", config_.count, ", but the obstacles round start leave room for only ", room_,
           " fish");
  }

 private:
  [[nodiscard]] bool isClear(Vec3 from, Vec3 to, double size = 0) const {
    return config_.obstacles.empty() || config_.obstacles.isClear(from, to, 0.52 * std::max(size, usual_));
  }

  /// The start point itself, or if it is against a surface, a point nearby on the same side.
  [[nodiscard]] Vec3 findOpenWater(Vec3 start) const {
    Random random(config_.seed);
    for (int attempt = 0; attempt < 2000; ++attempt) {
      const Vec3 way = (random.inBall() + Vec3{0, 0.3, 0}) * (0.004 * attempt);
      const Vec3 point = start + way;
      const bool hidden = attempt > 0 && config_.obstacles.castRay(start + way * 1e-6, way, 1);
      if (point.y < config_.ceiling() && !hidden && isClear(point, point)) return point;
    }
    refuse("start has no open water round it: move it out of the obstacles");
  }

  [[nodiscard]] Vec3 centreOf(const SpawnCell& cell, const SpawnLayout& layout) const {
    return seed_ + axes_ * (diagonal(layout.cell) * Vec3{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]});
  }

  /// Up to `most` cells, nearest the start first.
  [[nodiscard]] std::vector<Vec3> flood(const SpawnLayout& layout, std::size_t most) const {
    const auto key = [](const SpawnCell& c) {
      const auto bits = [](int v) { return static_cast<std::uint64_t>(v) & 0x1fffffU; };
      return bits(c[0]) << 42U | bits(c[1]) << 21U | bits(c[2]);
    };
    using QueuedCell = std::pair<double, SpawnCell>;
    std::priority_queue<QueuedCell, std::vector<QueuedCell>, std::greater<>> queue;
    std::unordered_set<std::uint64_t> seen(2 * most);
    std::vector<Vec3> centres;
    queue.push({0, {}});
    seen.insert(key({}));
    while (!queue.empty() && centres.size() < most) {
      const SpawnCell cell = queue.top().second;
      queue.pop();
      centres.push_back(centreOf(cell, layout));
      for (int way = 0; way < 6; ++way) {
        SpawnCell next = cell;
        next[way / 2] += way % 2 * 2 - 1;
        const Vec3 centre = centreOf(next, layout);
        if (centre.y > config_.ceiling() - 0.05 || std::abs(centre.y - seed_.y) > layout.band) continue;
        if (seen.contains(key(next)) || !isClear(centres.back(), centre)) continue;
        seen.insert(key(next));
        queue.push({lengthSq(centre - seed_), next});
      }
    }
    return centres;
  }

  bool place(const SpawnLayout& layout) {
    double cells = config_.count / layout.filled;
    const double slop = length(layout.cell) / 2;
    for (const auto& [size, id] : large_) {
      cells +=
          std::pow(1.2 * (size + usual_) + 2 * slop, 3) / (layout.cell.x * layout.cell.y * layout.cell.z);
    }
    std::vector<Vec3> free = flood(layout, static_cast<std::size_t>(std::ceil(cells)));
    unplaced_.reset();
    places_.assign(config_.count, {});
    std::vector<bool> placed(config_.count);
    std::vector<std::pair<Vec3, double>> taken;
    for (const auto& entry : large_) {
      const double size = entry.first;
      const auto fits = [&](Vec3 point) {
        const auto crowds = [&](const auto& other) {
          return length(point - other.first) < 0.6 * (size + other.second);
        };
        return isClear(point, point, size) && std::none_of(taken.begin(), taken.end(), crowds);
      };
      const auto found = std::find_if(free.begin(), free.end(), fits);
      if (found == free.end()) {
        unplaced_ = entry.second;
        return false;
      }
      const Vec3 point = places_[entry.second] = *found;
      placed[entry.second] = true;
      taken.emplace_back(point, size);
      std::erase_if(free, [&](Vec3 other) { return length(other - point) < 0.6 * (size + usual_) + slop; });
    }
    room_ = free.size() + large_.size();
    if (room_ < config_.count) return false;

    Random random(config_.seed, config_.count);
    const Vec3 play = (layout.cell - Vec3{1.16, 1.2 * config_.width, 1.2 * config_.width} * usual_) / 2;
    for (std::uint32_t id = 0; id < config_.count; ++id) {
      if (placed[id]) continue;
      std::swap(free[random.bits() % free.size()], free.back());
      const Vec3 centre = free.back();
      free.pop_back();
      const Vec3 point = centre + axes_ * (diagonal(play) * Vec3{random.uniform(-1, 1), random.uniform(-1, 1),
                                                                 random.uniform(-1, 1)});
      places_[id] = point.y < config_.ceiling() && isClear(centre, point) ? point : centre;
    }
    return true;
  }

  [[nodiscard]] Tick populate() const {
    // All start at one speed and would stop alike, so their first plans cannot meet.
    const Vec3 heading = axes_.column[0];
    double speed = config_.control(Control::kSpeed, config_.start_time);
    Tick tick;
    tick.index = -1;
    for (std::uint32_t id = 0; id < config_.count; ++id) {
      Random random(config_.seed, id);
      const auto draw = [&] { return static_cast<float>(random.uniform(-1, 1)); };
      Fish& fish = tick.fish.emplace_back(Fish{});
      fish.id = id;
      fish.pace = draw();
      fish.spring = draw();
      fish.mood = draw();
      fish.level = draw();
      fish.urge = (draw() - 1) / 2;
      fish.beat_phase = (draw() + 1) / 2;
      fish.effort = {1, 1};
      fish.overridden = config_.overrides.contains(id);
      fish.size = fish.overridden ? static_cast<float>(config_.overrides.at(id).size.value_or(1)) : 1;
      if (!isClear(places_[id], places_[id] + heading * (speed * config_.tick), fish.size)) speed = 0;
    }
    tick.knots.resize(kSwimKnots * config_.count);
    for (Fish& fish : tick.fish) {
      fish.first_knot = kSwimKnots * fish.id;
      fish.knot_count = kSwimKnots;
      const std::span<Knot> trajectory(&tick.knots[fish.first_knot], kSwimKnots);
      trajectory[0] = {places_[fish.id]};
      trajectory[0].face(heading);
      trajectory[0].speed = static_cast<float>(speed);
      trajectory[1] = trajectory[0];
      addStop(trajectory.last<3>(), trajectory[0].nose(), config_.tick);
    }
    if (!config_.target.times.empty()) tick.target = valueAt(config_.target, config_.start_time);
    return tick;
  }

  const Config& config_;
  Mat3 axes_;
  Vec3 seed_;
  std::vector<std::pair<double, std::uint32_t>> large_;
  double usual_ = 1;  // the largest size among the rest
  std::optional<std::uint32_t> unplaced_;
  std::vector<Vec3> places_;
  std::size_t room_ = 0;
};

}  // namespace

Tick spawn(const Config& config) { return Spawner(config).run(); }

}  // namespace jostle::school
