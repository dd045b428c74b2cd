#include "school/step.h"

#include "school/bounded.h"
#include "school/detour.h"
#include "school/prefetch.h"
#include "school/spawn.h"
#include "school/spray.h"
#include "school/swim.h"

namespace jostle::school {
namespace {

constexpr double kTargetSmoothingSeconds = 0.4;

void followTarget(const Rules& rules, const Tick& last, Tick& tick) {
  tick.target = tick.target_velocity = {};
  if (rules.target.times.empty()) return;
  const double time = rules.timeOf(tick.index);
  tick.target = valueAt(rules.target, time);
  const Vec3 velocity = (tick.target - last.target) / rules.tick;
  const Vec3 plausible =
      normalized(velocity) * std::min(length(velocity), 1.5 * rules.control(Control::kSpeed, time));
  tick.target_velocity =
      lerp(last.target_velocity, plausible, rules.tick / (rules.tick + kTargetSmoothingSeconds));
}

void keepSpraying(const Rules& rules, const Tick& last, Tick& tick) {
  const double time = rules.timeOf(tick.index);
  tick.crossings.clear();
  tick.crossings.reserve(last.crossings.size() + last.fish.size() / 8);
  std::copy_if(last.crossings.begin(), last.crossings.end(), std::back_inserter(tick.crossings),
               [&](const Crossing& crossing) { return crossing.gone > time; });
}

/// Moves a fish on by one tick, to the second knot of its plan.
void age(const Rules& rules, Fish& fish, Plan old, Knot* plan) {
  plan[kSwimKnots - 1] = old.back();
  for (std::size_t k = 1; k < old.size(); ++k) plan[k - 1] = old[k];
  fish.knot_count = std::max<std::uint32_t>(fish.knot_count - 1, kSwimKnots);
  fish.half_yaw = halfYaw(old[1].facing[0], old[1].facing[2], fish.half_yaw[0], fish.half_yaw[1]);
  fish.beat_phase += static_cast<float>(fish.beat_rate * rules.tick);
  fish.beat_phase -= static_cast<float>(static_cast<int>(fish.beat_phase));
  fish.effort.from = fish.effort.to;
  fish.curl.from = fish.curl.to;
  fish.hollow.from = fish.hollow.to;
  if (fish.free_radius > 0)
    fish.free_radius -= static_cast<float>(1.001 * length(old[1].position - old[0].position));
  if (fish.leap_legs == 0) return;
  --fish.leap_legs;
  --fish.take_off;
  --fish.landing;
}

/// What shows of the leg just planned: tail beats, and the lean into a turn.
void animate(const Rules& rules, Fish& fish, Plan plan) {
  const auto tick = static_cast<float>(rules.tick);
  const auto most = static_cast<float>(rules.max_beat_rate);
  const float speed = std::abs(plan[1].speed) / fish.size;
  const float rate = (speed + 1) * (4.0F / 3);  // Bainbridge, 1958
  fish.beat_rate = rate * most / std::sqrt(rate * rate + most * most) * (0.93F + 0.07F * fish.mood);
  fish.yaw_rate = static_cast<float>(yawBetween(plan[0].nose(), plan[1].nose())) / tick;
  const float surge = (plan[1].speed - plan[0].speed) / (tick * 12);
  const float follow = tick / (tick + 0.1F);
  fish.effort.approach(bounded(0.3F + 0.14F * std::min(speed, 6.0F) + surge, 0.25F, 1.4F), follow);
  fish.curl.approach(bounded(fish.yaw_rate / 3, -1, 1), follow);
  // The plan's next leg counts too, or the bend would come after the pull. Slight changes of depth show none.
  const float pull = (plan[2].facing[1] - plan[0].facing[1]) / (2 * tick);
  fish.hollow.approach(bounded(0.5F * pull - 0.15F, 0, 0.7F), follow);
}

Outlook outlookOf(const Rules& rules, const Fish& fish, Plan plan) {
  const Vec3 anchor = anchorOf(plan[1], rules.tick);
  const bool leaping = fish.leap_legs > 1;
  // Seen from above, a leap is as fast as the knot where it ends.
  const float speed = std::abs(plan[plan.size() - 3].speed);
  return {anchor.x,
          anchor.z,
          plan[1].facing[0],
          plan[1].facing[2],
          static_cast<float>(1.25 * rules.tick) * speed + 0.6F * fish.size,
          fish.id,
          static_cast<std::uint16_t>(std::max(plan.size() - 1, kSwimKnots)),
          leaping,
          !fish.overridden || rules.overrideOf(fish.id)->target.times.empty()};
}

/// Follows any change of a fish's plan.
void finish(const Rules& rules, Tick& tick, std::uint32_t row) {
  Fish& fish = tick.fish[row];
  animate(rules, fish, tick.planOf(fish));
  tick.outlooks[row] = outlookOf(rules, fish, tick.planOf(fish));
}

}  // namespace

void Stepper::first(Tick& tick) {
  Tick before = spawn(rules_);
  for (const Fish& fish : before.fish)
    before.outlooks.push_back(outlookOf(rules_, fish, before.planOf(fish)));
  next(before, tick);
}

void Stepper::next(const Tick& last, Tick& tick) {
  tick.index = last.index + 1;
  if (last.fish.empty()) return;
  followTarget(rules_, last, tick);
  stripes_.arrange(rules_, last, mostGain(rules_, {rules_, rules_.timeOf(tick.index)}), tick);
  findings_.resize(stripes_.all().size());
  carryOver(last, tick);

  const Steering steering(rules_, tick, crowd_, stripes_.centre());
  stripes_.forEachInTurn(pool_, [&](std::uint32_t stripe) { planStripe(stripe, steering, tick); });
  startLeaps(steering, tick);
}

void Stepper::carryOver(const Tick& last, Tick& tick) {
  traffic_.begin(tick);
  const std::span sources = stripes_.sources();
  pool_.forEach(stripes_.all().size() + 2, [&](std::size_t task) {
    if (task == 0) return crowd_.measure(rules_, last.outlooks, stripes_.bounds());
    if (task == 1) return keepSpraying(rules_, last, tick);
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
      age(rules_, fish, last.planOf(old), &tick.knots[knot]);
      knot += fish.knot_count;
      traffic_.hold(index, fish);
    }
  });
  traffic_.fileHeld(pool_);
}

void Stepper::planStripe(std::uint32_t stripe, const Steering& steering, Tick& tick) {
  const Stripe& rows = stripes_.all()[stripe];
  const Swimming swimming{rules_, tick, traffic_, stripe, mostGain(rules_, steering.controls())};
  prefetch(tick.fish.data(), rows.first, kSwimBatch);
  prefetch(tick.knots.data(), rows.first_knot, kSwimBatch * kSwimKnots);
  traffic_.prefetchHulls(stripe);
  std::array<Wish, kSwimBatch> wishes;
  for (std::uint32_t first = rows.first; first < rows.leapers; first += kSwimBatch) {
    const std::uint32_t end = std::min(first + kSwimBatch, rows.leapers);
    for (std::uint32_t row = first; row < end; ++row) {
      Fish& fish = tick.fish[row];
      const Knot& now = tick.knots[fish.first_knot];
      prefetch(tick.fish.data(), row + kSwimBatch);
      prefetch(tick.knots.data(), fish.first_knot + kSwimBatch * kSwimKnots, kSwimKnots);
      wishes[row - first] = steering.wishOf(fish, now);
      if (!rules_.obstacles.empty()) steerRound(rules_, fish, now, wishes[row - first]);
    }
    traffic_.prefetchPlans(stripe, first, end - 1);
    swim(swimming, first, std::span(wishes).first(end - first));
  }

  Findings& found = findings_[stripe];
  found.eager.clear();
  found.crossings.clear();
  for (std::uint32_t row = rows.first; row < rows.end; ++row) {
    Fish& fish = tick.fish[row];
    prefetch(tick.fish.data(), row + 16);
    prefetch(tick.knots.data(), tick.fish[std::min(row + 8, rows.end - 1)].first_knot, 2);
    prefetch(tick.outlooks.data(), row + 16);
    if (growsEager(rules_, steering.controls(), fish)) found.eager.push_back(row);
    if (row >= rows.leapers) findCrossings(rules_, tick, fish, found.crossings);
    finish(rules_, tick, row);
  }
}

void Stepper::startLeaps(const Steering& steering, Tick& tick) {
  pool_.forEach(findings_.size() + 1, [&](std::size_t task) {
    if (task == 0) {
      for (const Findings& found : findings_)
        tick.crossings.insert(tick.crossings.end(), found.crossings.begin(), found.crossings.end());
      return;
    }
    const auto stripe = static_cast<std::uint32_t>(task - 1);
    Findings& found = findings_[stripe];
    found.leapers.clear();
    found.leap_knots.clear();
    for (const std::uint32_t row : found.eager) prefetch(tick.fish.data(), row);
    traffic_.prefetchHulls(stripe);
    for (const std::uint32_t row : found.eager) prefetch(tick.knots.data(), tick.fish[row].first_knot);
    std::vector<Knot> leap;
    for (const std::uint32_t row : found.eager) {
      std::optional<Fish> leaper = planLeap(rules_, steering, tick, tick.fish[row], leap);
      if (!leaper || !traffic_.isClear(tick.fish[row], leap)) continue;
      leaper->first_knot = static_cast<std::uint32_t>(found.leap_knots.size());
      found.leap_knots.insert(found.leap_knots.end(), leap.begin(), leap.end());
      found.leapers.emplace_back(row, *leaper);
      traffic_.bid(stripe, *leaper, leap);
    }
  });

  std::vector<std::uint32_t> first_knots;
  std::size_t knots = tick.knots.size();
  for (const Findings& found : findings_) {
    first_knots.push_back(static_cast<std::uint32_t>(knots));
    knots += found.leap_knots.size();
  }
  if (knots == tick.knots.size()) return;
  tick.knots.reserve(knots);
  tick.knots.resize(knots);
  pool_.forEach(findings_.size(), [&](std::size_t stripe) {
    const std::vector<Knot>& leaps = findings_[stripe].leap_knots;
    std::copy(leaps.begin(), leaps.end(), tick.knots.begin() + first_knots[stripe]);
  });
  traffic_.fileBids(first_knots, pool_);
  pool_.forEach(findings_.size(), [&](std::size_t stripe) {
    for (const auto& [row, leaper] : findings_[stripe].leapers) {
      prefetch(tick.fish.data(), row);
      prefetch(tick.knots.data(), leaper.first_knot + first_knots[stripe], leaper.knot_count);
    }
    for (auto& [row, leaper] : findings_[stripe].leapers) {
      leaper.first_knot += first_knots[stripe];
      if (!traffic_.winsBid(leaper)) continue;
      tick.fish[row] = leaper;
      finish(rules_, tick, row);
    }
  });
}

}  // namespace jostle::school
