#include "school/step.h"

#include "school/bucket_sort.h"
#include "school/detour.h"
#include "school/leap.h"
#include "school/spawn.h"
#include "school/spray.h"
#include "school/swim.h"

namespace jostle::school {
namespace {

/// Below this many fish, waking other threads costs more than it saves.
constexpr std::size_t kParallelFish = 256;
constexpr std::size_t kBlockFish = 1024;

constexpr double kTargetSmoothingSeconds = 0.4;

template <class Visit>
void forEachFish(std::size_t count, ThreadPool& pool, const Visit& visit) {
  pool.forEach((count + kBlockFish - 1) / kBlockFish, [&](std::size_t block) {
    for (std::size_t k = block * kBlockFish; k < std::min(count, (block + 1) * kBlockFish); ++k) visit(k);
  });
}

void planSwimmers(const Rules& rules, Tick& tick, const Steering& steering, Traffic& traffic,
                  ThreadPool& pool) {
  ThreadPool this_thread(1);
  for (const std::uint32_t odd : {0, 1}) {
    (tick.fish.size() < kParallelFish ? this_thread : pool)
        .forEach(traffic.stripes() / 2, [&](std::size_t pair) {
          for (const std::uint32_t index : traffic.swimmers(static_cast<std::uint32_t>(2 * pair + odd))) {
            Fish& fish = tick.fish[index];
            const Knot& now = tick.knots[fish.first_knot];
            Wish wish = steering.wishOf(fish, now);
            if (!rules.obstacles.empty()) steerRound(rules, fish, now, wish);
            swim(rules, tick, traffic, index, wish);
          }
        });
  }
}

/// What shows of the leg just planned: tail beats, and the lean into a turn.
void animate(const Rules& rules, Fish& fish, Plan plan) {
  const double speed = plan[1].speed / fish.size;
  const double rate = 4 * (speed + 1) / 3;  // Bainbridge, 1958
  const double shown =
      rate * rules.max_beat_rate / std::sqrt(rate * rate + rules.max_beat_rate * rules.max_beat_rate);
  fish.beat_rate = static_cast<float>(shown * (0.93 + 0.07 * fish.mood));
  const double surge = (plan[1].speed - plan[0].speed) / (rules.tick * 12);
  const double effort = std::clamp(0.3 + 0.7 * std::min(speed / 5, 1.2) + surge, 0.25, 1.4);
  const double follow = rules.tick / (rules.tick + 0.1);
  fish.effort.next(fish.effort.to + (effort - fish.effort.to) * follow);
  fish.curl.next(fish.curl.to + (std::clamp(fish.yaw_rate / 3.0, -1.0, 1.0) - fish.curl.to) * follow);
}

void plan(const Rules& rules, Tick& tick, ThreadPool& pool) {
  if (tick.fish.empty()) return;
  Aabb bounds;
  Vec3 sum;
  double followers = 0;
  for (const Fish& fish : tick.fish) {
    const Vec3 position = tick.knots[fish.first_knot].position;
    bounds.include(position);
    if (fish.overridden && !rules.overrideOf(fish.id)->target.times.empty()) continue;
    sum += position;
    ++followers;
  }
  const Steering steering(rules, tick, bounds, sum / std::max(followers, 1.0));
  Traffic traffic(rules, tick, bounds, mostGain(rules, steering.controls()));
  planSwimmers(rules, tick, steering, traffic, pool);
  startLeaps(rules, steering.controls(), tick, traffic);
  forEachFish(tick.fish.size(), pool,
              [&](std::size_t k) { animate(rules, tick.fish[k], tick.planOf(tick.fish[k])); });
  findCrossings(rules, tick);
}

/// Moves a fish on by one tick, to the second knot of its plan.
void age(const Rules& rules, Fish& fish, Plan old, std::span<Knot> plan) {
  for (std::size_t k = 0; k < plan.size(); ++k) plan[k] = old[std::min(k + 1, old.size() - 1)];
  const auto [c, s] = halfYaw(plan[0].nose(), fish.half_yaw);
  fish.half_yaw = {static_cast<float>(c), static_cast<float>(s)};
  fish.beat_phase += static_cast<float>(fish.beat_rate * rules.tick);
  fish.beat_phase -= static_cast<float>(static_cast<int>(fish.beat_phase));
  if (fish.leap_legs == 0) return;
  --fish.leap_legs;
  --fish.take_off;
  --fish.landing;
  if (!rules.path.empty())
    fish.along_path += 0.7 * length(across(old[1].position - old[0].position, {0, 1, 0}));
}

}  // namespace

Tick firstTick(const Rules& rules, ThreadPool& pool) {
  Tick tick = spawn(rules);
  plan(rules, tick, pool);
  return tick;
}

Tick nextTick(const Rules& rules, const Tick& last, ThreadPool& pool) {
  Tick tick;
  tick.index = last.index + 1;
  const double time = rules.timeOf(tick.index);
  if (!rules.target.times.empty()) {
    tick.target = valueAt(rules.target, time);
    const Vec3 velocity = (tick.target - last.target) / rules.tick;
    const Vec3 bounded =
        normalized(velocity) * std::min(length(velocity), 1.5 * rules.control(Control::kSpeed, time));
    tick.target_velocity =
        lerp(last.target_velocity, bounded, rules.tick / (rules.tick + kTargetSmoothingSeconds));
  }
  tick.crossings.reserve(last.crossings.size() + last.fish.size() / 8);
  std::copy_if(
      last.crossings.begin(), last.crossings.end(), std::back_inserter(tick.crossings),
      [&](const Crossing& crossing) { return crossing.splash.time + sprayLife(rules, crossing) > time; });
  const std::size_t count = last.fish.size();
  if (count == 0) return tick;

  Aabb bounds;
  for (const Fish& fish : last.fish) bounds.include(last.knots[fish.first_knot].position);
  const Lattice lattice(bounds, 8, count + 16, 1);
  std::vector<std::uint32_t> places(count);
  for (std::size_t k = 0; k < count; ++k)
    places[k] = lattice.cellOf(last.knots[last.fish[k].first_knot].position);
  bucketSort(places, lattice.cells());
  std::vector<std::uint32_t> source(count);
  for (std::uint32_t k = 0; k < count; ++k) source[places[k]] = k;

  tick.fish.reserve(count);
  std::uint32_t knots = 0;
  for (const std::uint32_t from : source) {
    Fish& fish = tick.fish.emplace_back(last.fish[from]);
    fish.first_knot = knots;
    fish.knot_count = std::max<std::uint32_t>(fish.knot_count - 1, kSwimKnots);
    knots += fish.knot_count;
  }
  tick.knots.reserve(knots + knots / 4);  // room for this tick's leaps
  tick.knots.resize(knots);
  forEachFish(count, pool, [&](std::size_t k) {
    Fish& fish = tick.fish[k];
    age(rules, fish, last.planOf(last.fish[source[k]]), {&tick.knots[fish.first_knot], fish.knot_count});
  });
  plan(rules, tick, pool);
  return tick;
}

}  // namespace jostle::school
