// One tick, as receding-horizon planning: each fish swims one segment of its trajectory, and plans anew.
//
// The prefetches change no result. The numbers in them say how many fish or knots ahead to ask for memory.
#include "school/simulator.h"

#include "base/safepoint.h"
#include "school/body/animation.h"
#include "school/body/surface_crossings.h"
#include "school/start/spawn.h"
#include "school/state/prefetch.h"
#include "school/steering/headroom.h"
#include "school/steering/leaps/leap.h"
#include "school/steering/routes/obstacle_steering.h"
#include "school/steering/swim.h"

namespace jostle::school {
namespace {

constexpr double kTargetSmoothingSeconds = 0.4;
/// A locator that jumps counts as moving no faster than this many times the school's speed.
constexpr double kMaxTargetSpeed = 1.5;

/// Reads the locator, and estimates its velocity from the past alone.
void followTarget(const Config& config, const Tick& last, Tick& tick) {
  const double time = config.timeOf(tick.index);
  tick.target = valueAt(config.target, time);
  const Vec3 velocity = (tick.target - last.target) / config.tick;
  const Vec3 plausible = normalized(velocity) *
                         std::min(length(velocity), kMaxTargetSpeed * config.control(Control::kSpeed, time));
  tick.target_velocity =
      lerp(last.target_velocity, plausible, config.tick / (config.tick + kTargetSmoothingSeconds));
}

/// Carries over the splashes whose spray still shows.
void keepLiveCrossings(const Config& config, const Tick& last, Tick& tick) {
  const double time = config.timeOf(tick.index);
  tick.crossings.clear();
  tick.crossings.reserve(last.crossings.size() + last.fish.size() / 8);
  std::copy_if(last.crossings.begin(), last.crossings.end(), std::back_inserter(tick.crossings),
               [&](const SurfaceCrossing& crossing) { return crossing.gone > time; });
}

/// Moves a fish on to the second knot of its `old` trajectory, and writes the rest of that to `trajectory`.
void advanceFish(const Config& config, Fish& fish, Trajectory old, Knot* trajectory) {
  trajectory[kSwimKnots - 1] = old.back();  // a swimmer's trajectory keeps its length by resting longer
  for (std::size_t k = 1; k < old.size(); ++k) trajectory[k - 1] = old[k];
  fish.knot_count = std::max<std::uint32_t>(fish.knot_count - 1, kSwimKnots);
  advanceAnimation(config, fish, old[1]);
  // The free radius shrinks by the way swum, and by a little more for rounding.
  if (fish.free_radius > 0)
    fish.free_radius -= static_cast<float>(1.001 * length(old[1].position - old[0].position));
  if (fish.leap_segments == 0) return;
  --fish.leap_segments;
  --fish.take_off;
  --fish.landing;
}

/// Describes a fish as it will be in the next tick.
FishProxy proxyOf(const Config& config, const Fish& fish, Trajectory trajectory) {
  const Vec3 anchor = anchorOf(trajectory[1], config.tick);
  // This is a swimmer's next knot. For a leaper it is the end of the leap, which has the leap's level speed.
  const float speed = std::abs(trajectory[trajectory.size() - 1 - kStopSegments].speed);
  return {.x = anchor.x,
          .z = anchor.z,
          .heading_x = trajectory[1].facing[0],
          .heading_z = trajectory[1].facing[2],
          .reach = static_cast<float>(kReachTicks * config.tick) * speed + kReachLengths * fish.size,
          .id = fish.id,
          .knot_count = static_cast<std::uint16_t>(std::max(trajectory.size() - 1, kSwimKnots)),
          .leaping = fish.leap_segments > 1,
          .follows = config.followsSchool(fish.id)};
}

/// Updates all that follows from a fish's trajectory. Call it after any change to that.
void adoptTrajectory(const Config& config, Tick& tick, std::uint32_t row) {
  Fish& fish = tick.fish[row];
  const Trajectory trajectory = tick.trajectoryOf(fish);
  fish.yaw_rate = static_cast<float>(yawBetween(trajectory[0].nose(), trajectory[1].nose())) /
                  static_cast<float>(config.tick);
  animateSegment(config, fish, trajectory);
  tick.proxies[row] = proxyOf(config, fish, trajectory);
}

}  // namespace

void Simulator::first(Tick& tick) {
  // The search's lattice lies under the water as it is at the start, so an edit of that leads back to here.
  search_.forget();
  Tick before = spawn(config_);
  for (const Fish& fish : before.fish)
    before.proxies.push_back(proxyOf(config_, fish, before.trajectoryOf(fish)));
  next(before, tick);
}

void Simulator::next(const Tick& last, Tick& tick) {
  JOSTLE_ASSERT(&last != &tick && last.fish.size() == config_.count);
  tick.index = last.index + 1;
  tick.misses.clear();
  if (last.fish.empty()) return;

  // Read the locator and the keyed controls.
  followTarget(config_, last, tick);
  const KeyedValues controls(config_, config_.timeOf(tick.index));

  // Sort the fish into stripes, by where they are now.
  stripes_.arrange(config_, last, mostGain(config_, controls), tick);
  outputs_.resize(stripes_.all().size());

  // Move each fish on by one segment, and reserve the rest of its trajectory. Measure the density field.
  carryOver(last, tick);

  // See what shape the school takes, and what is coming through it.
  formation_.prepare(last, tick, stripes_.centre(), workers_);
  traffic_.prepare(tick);
  neighbours_.look(tick, workers_);

  // Give a waypoint to each fish that cannot see where it is going.
  const Steering steering(config_, tick, density_, formation_, stripes_.centre());
  routes_.guide(steering, last, tick, workers_);

  // Claim water for the marks, cues and bursts that are near.
  director_.prepare({config_, steering, traffic_, tick}, last);

  // Let each swimmer steer, and swap its trajectory for a better one that is clear. Then note what shows.
  stripes_.forEachInTurn(workers_, [&](std::uint32_t stripe) {
    swimStripe(stripe, steering, tick);
    finishStripe(stripe, controls, tick);
  });

  // Plan a leap for each fish that wants one, and bid for its water if no other fish holds that.
  bidForLeaps(steering, tick);

  // Start the leaps that meet no earlier bid.
  const auto award = [&](std::uint32_t row, const Fish& leaper) {
    tick.fish[row] = leaper;
    adoptTrajectory(config_, tick, row);
  };
  auction_.close(tick, award);

  // Grant the claims that the others have made way for, and note whatever could not be kept.
  if (director_.isActive()) {
    director_.grant({config_, steering, traffic_, tick}, award);
    director_.findMisses(tick);
  }
  traffic_.findMisses(tick, workers_);
}

void Simulator::carryOver(const Tick& last, Tick& tick) {
  reservations_.begin(tick);
  // The first two tasks cannot be divided, so they run beside the stripes.
  workers_.forEach(stripes_.all().size() + 2, [&](std::size_t task) {
    if (task == 0) return density_.measure(config_, last.proxies, stripes_.bounds());
    if (task == 1) return keepLiveCrossings(config_, last, tick);
    carryStripe(static_cast<std::uint32_t>(task - 2), last, tick);
  });
  reservations_.indexHeld(workers_);
}

void Simulator::carryStripe(std::uint32_t stripe, const Tick& last, Tick& tick) {
  safepoint();
  const Stripe& rows = stripes_.all()[stripe];
  const std::span last_rows = stripes_.lastRows();
  std::uint32_t knot = rows.first_knot;
  for (std::uint32_t row = rows.first; row < rows.end; ++row) {
    const std::size_t usual_knots = row < rows.first_leaper ? kSwimKnots : 3 * kSwimKnots;
    prefetch(last.fish.data(), last_rows[std::min(row + 16, rows.end - 1)]);
    prefetch(last.knots.data(), last.fish[last_rows[std::min(row + 6, rows.end - 1)]].first_knot,
             usual_knots);
    prefetch(tick.fish.data(), row + 8);
    prefetch(tick.knots.data(), knot + 48, usual_knots);

    const Fish& old = last.fish[last_rows[row]];
    Fish& fish = tick.fish[row] = old;
    fish.first_knot = knot;
    advanceFish(config_, fish, last.trajectoryOf(old), &tick.knots[knot]);
    knot += fish.knot_count;
    reservations_.hold(stripe, fish);
  }
}

void Simulator::swimStripe(std::uint32_t stripe, const Steering& steering, Tick& tick) {
  const Stripe& rows = stripes_.all()[stripe];
  const SwimContext context{config_,  tick,   reservations_,
                            traffic_, stripe, mostGain(config_, steering.controls())};
  prefetch(tick.fish.data(), rows.first, kSwimBatch);
  prefetch(tick.knots.data(), rows.first_knot, kSwimBatch * kSwimKnots);
  reservations_.prefetchDops(stripe);
  std::array<DesiredMotion, kSwimBatch> desires;
  for (std::uint32_t first = rows.first; first < rows.first_leaper; first += kSwimBatch) {
    safepoint();
    const std::uint32_t end = std::min(first + kSwimBatch, rows.first_leaper);
    for (std::uint32_t row = first; row < end; ++row) {
      Fish& fish = tick.fish[row];
      const Knot& now = tick.knots[fish.first_knot];
      prefetch(tick.fish.data(), row + kSwimBatch);
      prefetch(tick.knots.data(), fish.first_knot + kSwimBatch * kSwimKnots, kSwimKnots);

      desires[row - first] = steering.desiredMotion(fish, now);
      if (director_.isActive())
        director_.steer({config_, steering, traffic_, tick}, fish, desires[row - first]);
      if (config_.water.hasSurface())
        steerUnderSurface(config_, now, config_.timeOf(tick.index), desires[row - first]);
      if (neighbours_.isNeeded()) giveWay(fish, now, desires[row - first]);
      if (!config_.obstacles.empty()) steerRoundObstacles(config_, fish, now, desires[row - first]);
      if (!traffic_.empty()) traffic_.steer(fish, now, desires[row - first]);
    }
    reservations_.prefetchTrajectories(stripe, first, end - 1);
    planSwims(context, first, std::span(desires).first(end - first));
  }
}

/// Notes which swimmers may leap and where leapers splash, and animates every fish.
void Simulator::finishStripe(std::uint32_t stripe, const KeyedValues& controls, Tick& tick) {
  safepoint();
  const Stripe& rows = stripes_.all()[stripe];
  StripeOutput& output = outputs_[stripe];
  output.eager.clear();
  output.crossings.clear();
  for (std::uint32_t row = rows.first; row < rows.end; ++row) {
    prefetch(tick.fish.data(), row + 16);
    prefetch(tick.knots.data(), tick.fish[std::min(row + 8, rows.end - 1)].first_knot, 2);
    prefetch(tick.proxies.data(), row + 16);

    Fish& fish = tick.fish[row];
    growUrge(config_, controls, fish);
    if (mayLeap(fish)) output.eager.push_back(row);
    // The artist's water may fall away from over a swimmer, and that makes a splash too.
    if (row >= rows.first_leaper || config_.water.hasSurface())
      findCrossings(config_, tick, fish, output.crossings);
    adoptTrajectory(config_, tick, row);
  }
}

void Simulator::bidForLeaps(const Steering& steering, Tick& tick) {
  auction_.open();
  // The first task gathers the stripes' splashes, which cannot be divided, so it runs beside the stripes.
  workers_.forEach(outputs_.size() + 1, [&](std::size_t task) {
    if (task > 0) return bidInStripe(static_cast<std::uint32_t>(task - 1), steering, tick);
    for (const StripeOutput& output : outputs_)
      tick.crossings.insert(tick.crossings.end(), output.crossings.begin(), output.crossings.end());
  });
}

void Simulator::bidInStripe(std::uint32_t stripe, const Steering& steering, Tick& tick) {
  const std::vector<std::uint32_t>& eager = outputs_[stripe].eager;
  for (const std::uint32_t row : eager) prefetch(tick.fish.data(), row);
  reservations_.prefetchDops(stripe);
  for (const std::uint32_t row : eager) prefetch(tick.knots.data(), tick.fish[row].first_knot);

  std::vector<Knot> leap;
  for (const std::uint32_t row : eager) {
    safepoint();
    const Fish& fish = tick.fish[row];
    const std::optional<Fish> leaper = planLeap(config_, steering, tick, fish, leap);
    if (!leaper) continue;
    if (director_.isActive() && !director_.allowsLeap({config_, steering, traffic_, tick}, *leaper, leap))
      continue;
    if (reservations_.isLeapClear(fish, leap) && traffic_.isLeapClear(*leaper, leap))
      auction_.bid(stripe, row, *leaper, leap);
  }
}

}  // namespace jostle::school
