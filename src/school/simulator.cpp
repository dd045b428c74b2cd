#include "school/simulator.h"

#include "school/body/spray.h"
#include "school/spawn.h"
#include "school/state/clamp.h"
#include "school/state/prefetch.h"
#include "school/steering/swim.h"
#include "school/steering/wall_following.h"

namespace jostle::school {
namespace {

constexpr double kTargetSmoothingSeconds = 0.4;

void followTarget(const Config& config, const Tick& last, Tick& tick) {
  tick.target = tick.target_velocity = {};
  if (config.target.times.empty()) return;
  const double time = config.timeOf(tick.index);
  tick.target = valueAt(config.target, time);
  const Vec3 velocity = (tick.target - last.target) / config.tick;
  const Vec3 plausible =
      normalized(velocity) * std::min(length(velocity), 1.5 * config.control(Control::kSpeed, time));
  tick.target_velocity =
      lerp(last.target_velocity, plausible, config.tick / (config.tick + kTargetSmoothingSeconds));
}

void keepSpraying(const Config& config, const Tick& last, Tick& tick) {
  const double time = config.timeOf(tick.index);
  tick.crossings.clear();
  tick.crossings.reserve(last.crossings.size() + last.fish.size() / 8);
  std::copy_if(last.crossings.begin(), last.crossings.end(), std::back_inserter(tick.crossings),
               [&](const SurfaceCrossing& crossing) { return crossing.gone > time; });
}

/// Moves a fish on by one tick, to the second knot of its plan.
void age(const Config& config, Fish& fish, Trajectory old, Knot* trajectory) {
  trajectory[kSwimKnots - 1] = old.back();
  for (std::size_t k = 1; k < old.size(); ++k) trajectory[k - 1] = old[k];
  fish.knot_count = std::max<std::uint32_t>(fish.knot_count - 1, kSwimKnots);
  fish.half_yaw = halfYaw(old[1].facing[0], old[1].facing[2], fish.half_yaw[0], fish.half_yaw[1]);
  fish.beat_phase += static_cast<float>(fish.beat_rate * config.tick);
  fish.beat_phase -= static_cast<float>(static_cast<int>(fish.beat_phase));
  fish.effort.from = fish.effort.to;
  fish.curl.from = fish.curl.to;
  fish.hollow.from = fish.hollow.to;
  if (fish.free_radius > 0)
    fish.free_radius -= static_cast<float>(1.001 * length(old[1].position - old[0].position));
  if (fish.leap_segments == 0) return;
  --fish.leap_segments;
  --fish.take_off;
  --fish.landing;
}

/// What shows of the leg just planned: tail beats, and the lean into a turn.
void animate(const Config& config, Fish& fish, Trajectory trajectory) {
  const auto tick = static_cast<float>(config.tick);
  const auto most = static_cast<float>(config.settings.max_beat_rate);
  const float speed = std::abs(trajectory[1].speed) / fish.size;
  const float rate = (speed + 1) * (4.0F / 3);  // Bainbridge, 1958
  fish.beat_rate = rate * most / std::sqrt(rate * rate + most * most) * (0.93F + 0.07F * fish.mood);
  fish.yaw_rate = static_cast<float>(yawBetween(trajectory[0].nose(), trajectory[1].nose())) / tick;
  const float surge = (trajectory[1].speed - trajectory[0].speed) / (tick * 12);
  const float follow = tick / (tick + 0.1F);
  fish.effort.approach(fastClamp(0.3F + 0.14F * std::min(speed, 6.0F) + surge, 0.25F, 1.4F), follow);
  fish.curl.approach(fastClamp(fish.yaw_rate / 3, -1, 1), follow);
  // The plan's next leg counts too, or the bend would come after the pull. Slight changes of depth show none.
  const float pull = (trajectory[2].facing[1] - trajectory[0].facing[1]) / (2 * tick);
  fish.hollow.approach(fastClamp(0.5F * pull - 0.15F, 0, 0.7F), follow);
}

FishProxy proxyOf(const Config& config, const Fish& fish, Trajectory trajectory) {
  const Vec3 anchor = anchorOf(trajectory[1], config.tick);
  const bool leaping = fish.leap_segments > 1;
  // Seen from above, a leap is as fast as the knot where it ends.
  const float speed = std::abs(trajectory[trajectory.size() - 3].speed);
  return {anchor.x,
          anchor.z,
          trajectory[1].facing[0],
          trajectory[1].facing[2],
          static_cast<float>(1.25 * config.tick) * speed + 0.6F * fish.size,
          fish.id,
          static_cast<std::uint16_t>(std::max(trajectory.size() - 1, kSwimKnots)),
          leaping,
          !fish.overridden || config.overrideOf(fish.id)->target.times.empty()};
}

/// Follows any change of a fish's plan.
void finish(const Config& config, Tick& tick, std::uint32_t row) {
  Fish& fish = tick.fish[row];
  animate(config, fish, tick.trajectoryOf(fish));
  tick.proxies[row] = proxyOf(config, fish, tick.trajectoryOf(fish));
}

}  // namespace

void Simulator::first(Tick& tick) {
  Tick before = spawn(config_);
  for (const Fish& fish : before.fish)
    before.proxies.push_back(proxyOf(config_, fish, before.trajectoryOf(fish)));
  next(before, tick);
}

void Simulator::next(const Tick& last, Tick& tick) {
  tick.index = last.index + 1;
  if (last.fish.empty()) return;
  followTarget(config_, last, tick);
  stripes_.arrange(config_, last, mostGain(config_, {config_, config_.timeOf(tick.index)}), tick);
  outputs_.resize(stripes_.all().size());
  carryOver(last, tick);

  const Steering steering(config_, tick, density_, stripes_.centre());
  stripes_.forEachInTurn(pool_, [&](std::uint32_t stripe) { planStripe(stripe, steering, tick); });
  startLeaps(steering, tick);
}

void Simulator::carryOver(const Tick& last, Tick& tick) {
  reservations_.begin(tick);
  const std::span sources = stripes_.sources();
  pool_.forEach(stripes_.all().size() + 2, [&](std::size_t task) {
    if (task == 0) return density_.measure(config_, last.proxies, stripes_.bounds());
    if (task == 1) return keepSpraying(config_, last, tick);
    const auto index = static_cast<std::uint32_t>(task - 2);
    const Stripe& stripe = stripes_.all()[index];
    std::uint32_t knot = stripe.first_knot;
    for (std::uint32_t row = stripe.first; row < stripe.end; ++row) {
      prefetch(last.fish.data(), sources[std::min(row + 16, stripe.end - 1)]);
      const Fish& coming = last.fish[sources[std::min(row + 6, stripe.end - 1)]];
      prefetch(last.knots.data(), coming.first_knot, row < stripe.leapers ? kSwimKnots : 3 * kSwimKnots);
      prefetch(tick.fish.data(), row + 8);
      prefetch(tick.knots.data(), knot + 48, row < stripe.leapers ? kSwimKnots : 3 * kSwimKnots);
      const Fish& old = last.fish[sources[row]];
      Fish& fish = tick.fish[row] = old;
      fish.first_knot = knot;
      age(config_, fish, last.trajectoryOf(old), &tick.knots[knot]);
      knot += fish.knot_count;
      reservations_.hold(index, fish);
    }
  });
  reservations_.fileHeld(pool_);
}

void Simulator::planStripe(std::uint32_t stripe, const Steering& steering, Tick& tick) {
  const Stripe& rows = stripes_.all()[stripe];
  const SwimContext context{config_, tick, reservations_, stripe, mostGain(config_, steering.controls())};
  prefetch(tick.fish.data(), rows.first, kSwimBatch);
  prefetch(tick.knots.data(), rows.first_knot, kSwimBatch * kSwimKnots);
  reservations_.prefetchDops(stripe);
  std::array<DesiredMotion, kSwimBatch> desires;
  for (std::uint32_t first = rows.first; first < rows.leapers; first += kSwimBatch) {
    const std::uint32_t end = std::min(first + kSwimBatch, rows.leapers);
    for (std::uint32_t row = first; row < end; ++row) {
      Fish& fish = tick.fish[row];
      const Knot& now = tick.knots[fish.first_knot];
      prefetch(tick.fish.data(), row + kSwimBatch);
      prefetch(tick.knots.data(), fish.first_knot + kSwimBatch * kSwimKnots, kSwimKnots);
      desires[row - first] = steering.desiredMotion(fish, now);
      if (!config_.obstacles.empty()) followWalls(config_, fish, now, desires[row - first]);
    }
    reservations_.prefetchTrajectories(stripe, first, end - 1);
    swim(context, first, std::span(desires).first(end - first));
  }

  StripeOutput& found = outputs_[stripe];
  found.eager.clear();
  found.crossings.clear();
  for (std::uint32_t row = rows.first; row < rows.end; ++row) {
    Fish& fish = tick.fish[row];
    prefetch(tick.fish.data(), row + 16);
    prefetch(tick.knots.data(), tick.fish[std::min(row + 8, rows.end - 1)].first_knot, 2);
    prefetch(tick.proxies.data(), row + 16);
    if (growsEager(config_, steering.controls(), fish)) found.eager.push_back(row);
    if (row >= rows.leapers) findCrossings(config_, tick, fish, found.crossings);
    finish(config_, tick, row);
  }
}

void Simulator::startLeaps(const Steering& steering, Tick& tick) {
  pool_.forEach(outputs_.size() + 1, [&](std::size_t task) {
    if (task == 0) {
      for (const StripeOutput& found : outputs_)
        tick.crossings.insert(tick.crossings.end(), found.crossings.begin(), found.crossings.end());
      return;
    }
    const auto stripe = static_cast<std::uint32_t>(task - 1);
    StripeOutput& found = outputs_[stripe];
    found.leapers.clear();
    found.leap_knots.clear();
    for (const std::uint32_t row : found.eager) prefetch(tick.fish.data(), row);
    reservations_.prefetchDops(stripe);
    for (const std::uint32_t row : found.eager) prefetch(tick.knots.data(), tick.fish[row].first_knot);
    std::vector<Knot> leap;
    for (const std::uint32_t row : found.eager) {
      std::optional<Fish> leaper = planLeap(config_, steering, tick, tick.fish[row], leap);
      if (!leaper || !reservations_.isClear(tick.fish[row], leap)) continue;
      leaper->first_knot = static_cast<std::uint32_t>(found.leap_knots.size());
      found.leap_knots.insert(found.leap_knots.end(), leap.begin(), leap.end());
      found.leapers.emplace_back(row, *leaper);
      reservations_.bid(stripe, *leaper, leap);
    }
  });

  std::vector<std::uint32_t> first_knots;
  std::size_t knots = tick.knots.size();
  for (const StripeOutput& found : outputs_) {
    first_knots.push_back(static_cast<std::uint32_t>(knots));
    knots += found.leap_knots.size();
  }
  if (knots == tick.knots.size()) return;
  tick.knots.reserve(knots);
  tick.knots.resize(knots);
  pool_.forEach(outputs_.size(), [&](std::size_t stripe) {
    const std::vector<Knot>& leaps = outputs_[stripe].leap_knots;
    std::copy(leaps.begin(), leaps.end(), tick.knots.begin() + first_knots[stripe]);
  });
  reservations_.fileBids(first_knots, pool_);
  pool_.forEach(outputs_.size(), [&](std::size_t stripe) {
    for (const auto& [row, leaper] : outputs_[stripe].leapers) {
      prefetch(tick.fish.data(), row);
      prefetch(tick.knots.data(), leaper.first_knot + first_knots[stripe], leaper.knot_count);
    }
    for (auto& [row, leaper] : outputs_[stripe].leapers) {
      leaper.first_knot += first_knots[stripe];
      if (!reservations_.winsBid(leaper)) continue;
      tick.fish[row] = leaper;
      finish(config_, tick, row);
    }
  });
}

}  // namespace jostle::school
