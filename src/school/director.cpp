// A burst is planned jointly, by prioritised planning in rounds. Each fish that is granted its leap leaves
// the place where it would have come to rest, and that clears the way for those behind it in the next round.
#include "school/director.h"

#include <numeric>

#include "school/avoidance/obstacle_clearance.h"
#include "school/steering/approach.h"

namespace jostle::school {
namespace {

/// A fish tries this many plans for its claim. They are the same in each tick, so that a claim stays put.
constexpr int kClaimAttempts = 6;
/// After the swims, a fish tries this many plans in each round. The rounds go on while they grant any, and
/// for a few more.
constexpr int kRoundAttempts = 4;
constexpr int kMostRounds = 40;
constexpr int kIdleRounds = 3;
/// A fish gives up an appointment for this tick if this many plans for it fail even in empty water.
constexpr int kTrialAttempts = 4;
/// A leap of a fish's own accord must be over this long before a timed leap, and before a mark.
constexpr double kFreeBeforeLeapSeconds = 1;
constexpr double kFreeBeforeMarkSeconds = 3;

}  // namespace

void Director::prepare(const Steering& steering, const Tick& last, Tick& tick) {
  listErrands(last, tick);
  if (!isActive()) return;
  forEachErrand([&](std::uint32_t /*stripe*/, Errand& errand) {
    readAgenda(steering, tick, errand);
    chooseDue(steering, tick, errand);
  });
  if (countDue() > 0) claim(steering, tick);
}

void Director::listErrands(const Tick& last, Tick& tick) {
  std::vector<std::uint32_t> rows;
  if (hasBurst(config_, tick.index)) {
    rows.resize(config_.count);
    std::iota(rows.begin(), rows.end(), 0U);
  } else {
    std::vector<Appointment> agenda;
    for (const auto& [id, own] : config_.overrides) {
      if (own.leaps.empty() && own.marks.times.empty()) continue;
      listAppointments(config_, id, tick.index, agenda);
      const bool busy = !last.cues.empty() && (last.cues[id].owed_leaps > 0 || last.cues[id].returning);
      if (busy || !agenda.empty()) rows.push_back(tick.row_of_id[id]);
    }
    std::sort(rows.begin(), rows.end());
  }

  errands_.resize(rows.size());
  tick.cues.clear();
  if (rows.empty()) return;
  tick.cues = last.cues;
  tick.cues.resize(config_.count);
  errand_of_id_.assign(config_.count, 0);
  for (std::uint32_t k = 0; k < rows.size(); ++k) {
    errands_[k].row = rows[k];
    errand_of_id_[tick.fish[rows[k]].id] = k + 1;
  }
}

void Director::forEachErrand(const std::function<void(std::uint32_t, Errand&)>& job) {
  workers_.forEach(stripes_.all().size(), [&](std::size_t stripe) {
    const Stripe& rows = stripes_.all()[stripe];
    auto errand = std::partition_point(errands_.begin(), errands_.end(),
                                       [&](const Errand& one) { return one.row < rows.first; });
    for (; errand != errands_.end() && errand->row < rows.end; ++errand)
      job(static_cast<std::uint32_t>(stripe), *errand);
  });
}

const Director::Errand* Director::errandOf(const Fish& fish) const {
  return errand_of_id_[fish.id] == 0 ? nullptr : &errands_[errand_of_id_[fish.id] - 1];
}

std::size_t Director::countDue() const {
  return static_cast<std::size_t>(
      std::count_if(errands_.begin(), errands_.end(), [](const Errand& one) { return !one.due.empty(); }));
}

void Director::readAgenda(const Steering& steering, Tick& tick, Errand& errand) const {
  Fish& fish = tick.fish[errand.row];
  const CueState& state = tick.cues[fish.id];
  const double time = config_.timeOf(tick.index);
  listAppointments(config_, fish.id, tick.index, errand.agenda);
  std::erase_if(errand.agenda, [&](const Appointment& one) {
    return one.to < time || (!one.isMark() && state.hasLeapt(one.from, one.to));
  });
  // A late leap waits until it would put no other appointment at risk.
  const auto isNear = [&](const Appointment& one) { return isDue(config_, one, time); };
  if (state.owed_leaps > 0 && std::none_of(errand.agenda.begin(), errand.agenda.end(), isNear))
    errand.agenda.insert(errand.agenda.begin(), {AppointmentKind::kLateLeap, 0, time, kInfinity, time, {}});

  // One trajectory may hold several flights, but a fish knows of one at a time.
  if (fish.leap_segments > 0 && fish.landing <= 0 && fish.landing > -1)
    noteNextFlight(config_, steering.controls(), tick, {config_, tick.trajectoryOf(fish), time}, fish);
}

/// Finds the appointments that a new trajectory should keep. It never gives up one that the held one keeps.
void Director::chooseDue(const Steering& steering, const Tick& tick, Errand& errand) const {
  const Fish& fish = tick.fish[errand.row];
  const double time = config_.timeOf(tick.index);
  errand.claim.reset();
  errand.attempts = 0;
  errand.due.clear();
  std::copy_if(errand.agenda.begin(), errand.agenda.end(), std::back_inserter(errand.due),
               [&](const Appointment& one) { return isDue(config_, one, time); });
  if (errand.due.empty()) return;

  const std::vector<Appointment> all = errand.due;
  std::vector<bool> chosen(all.size());
  if (fish.leap_segments > 0) {
    const Itinerary held(config_, tick.trajectoryOf(fish), time);
    for (std::size_t k = 0; k < all.size(); ++k) chosen[k] = held.keeps(all[k]);
  }
  const auto open = std::count(chosen.begin(), chosen.end(), false);
  if (open == 0) return errand.due.clear();

  std::vector<Knot> knots;
  const auto isPossible = [&] {
    for (int trial = 0; trial < kTrialAttempts; ++trial) {
      const PlanVariant variant{2 * trial, static_cast<std::uint64_t>(tick.index)};
      if (planPastObstacles(steering, tick, errand, variant, knots)) return true;
    }
    return false;
  };
  if (open == 1 || isPossible()) return;

  // Not all can be kept, so take them in order, and pass over each that does not fit.
  const auto listChosen = [&] {
    errand.due.clear();
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (chosen[k]) errand.due.push_back(all[k]);
    }
  };
  bool gains = false;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (chosen[k]) continue;
    chosen[k] = true;
    listChosen();
    chosen[k] = isPossible();
    gains = gains || chosen[k];
  }
  listChosen();
  if (!gains) errand.due.clear();
}

/// Returns a plan that is clear of all that will not make way: the obstacles and the traffic.
std::optional<Fish> Director::planPastObstacles(const Steering& steering, const Tick& tick,
                                                const Errand& errand, PlanVariant variant,
                                                std::vector<Knot>& knots) const {
  const Fish& fish = tick.fish[errand.row];
  std::optional<Fish> leaper =
      CuedPlanner(config_, steering, tick, fish, errand.agenda).plan(errand.due, variant, knots);
  if (!leaper || !isClearOfObstacles(config_, fish, knots) || !traffic_.isLeapClear(*leaper, knots))
    return {};
  if (errand.due.front().kind == AppointmentKind::kLateLeap && !allowsLeap(tick, *leaper)) return {};
  return leaper;
}

/// Bids for a plan if it is clear of the table's latest survey, and returns whether it did.
bool Director::tryToBid(const Steering& steering, const Tick& tick, std::uint32_t stripe,
                        const Errand& errand, PlanVariant variant) {
  std::vector<Knot> knots;
  const std::optional<Fish> leaper = planPastObstacles(steering, tick, errand, variant, knots);
  if (!leaper || !reservations_.isClearOfSurvey(tick.fish[errand.row], knots)) return false;
  auction_.bid(stripe, errand.row, *leaper, knots);
  return true;
}

void Director::claim(const Steering& steering, Tick& tick) {
  reservations_.survey(ReservationTable::Surveyed::kLeapers, workers_);
  auction_.open();
  forEachErrand([&](std::uint32_t stripe, Errand& errand) {
    if (errand.due.empty()) return;
    for (int attempt = 0; attempt < kClaimAttempts; ++attempt) {
      if (tryToBid(steering, tick, stripe, errand, {attempt, 0})) return;
    }
  });
  auction_.close(tick, [&](std::uint32_t /*row*/, const Fish& leaper) {
    errands_[errand_of_id_[leaper.id] - 1].claim = leaper;
  });
  std::vector<const Fish*> claims;
  for (const Errand& errand : errands_) {
    if (errand.claim) claims.push_back(&*errand.claim);
  }
  reservations_.enterClaims(claims, workers_);
}

void Director::steer(const Steering& steering, Tick& tick, const Fish& fish, DesiredMotion& desired) const {
  const Errand* errand = errandOf(fish);
  if (errand == nullptr) return;
  approach({config_, steering.controls(), config_.timeOf(tick.index), stripes_.centre()}, fish,
           tick.knots[fish.first_knot], errand->agenda, tick.cues[fish.id], desired);
  if (errand->claim) followPlan(tick.trajectoryOf(*errand->claim), desired);
}

bool Director::allowsLeap(const Tick& tick, const Fish& leaper) const {
  const Errand* errand = errandOf(leaper);
  if (errand == nullptr) return true;
  const double end = config_.timeOf(tick.index + leaper.leap_segments);
  const auto isPutAtRisk = [&](const Appointment& one) {
    if (one.kind == AppointmentKind::kLateLeap) return false;
    return one.isMark() ? end > one.time - kFreeBeforeMarkSeconds : end > one.aim - kFreeBeforeLeapSeconds;
  };
  const CueState& state = tick.cues[leaper.id];
  return (state.owed_leaps > 0 || !state.hurrying) &&
         std::none_of(errand->agenda.begin(), errand->agenda.end(), isPutAtRisk);
}

void Director::grant(const Steering& steering, Tick& tick, const Auction::Award& award) {
  std::size_t waiting = countDue();
  for (int round = 0, idle = 0; waiting > 0 && round < kMostRounds && idle < kIdleRounds; ++round) {
    reservations_.survey(ReservationTable::Surveyed::kEveryFish, workers_);
    auction_.open();
    forEachErrand([&](std::uint32_t stripe, Errand& errand) {
      if (errand.due.empty()) return;
      const Fish& fish = tick.fish[errand.row];
      if (const Trajectory claimed = errand.claim ? tick.trajectoryOf(*errand.claim) : Trajectory();
          !claimed.empty() && reservations_.isClearOfSurvey(fish, claimed)) {
        const CuedPlanner planner(config_, steering, tick, fish, errand.agenda);
        return auction_.bid(stripe, errand.row, planner.fishOn(claimed), claimed);
      }
      for (int n = 0; n < kRoundAttempts; ++n) {
        const PlanVariant variant{errand.attempts++, static_cast<std::uint64_t>(tick.index) + 1};
        if (tryToBid(steering, tick, stripe, errand, variant)) return;
      }
    });
    auction_.close(tick, [&](std::uint32_t row, const Fish& leaper) {
      errands_[errand_of_id_[leaper.id] - 1].due.clear();
      award(row, leaper);
    });
    const std::size_t before = std::exchange(waiting, countDue());
    idle = waiting < before ? 0 : idle + 1;
  }
}

void Director::findMisses(Tick& tick) const {
  const double start = config_.timeOf(tick.index);
  const double end = config_.timeOf(tick.index + 1);
  for (const SurfaceCrossing& crossing : tick.crossings) {
    const Splash& splash = crossing.splash;
    std::array<double, 2>& exits = tick.cues[splash.fish].exits;
    if (!splash.entering && splash.time >= start) exits = {splash.time, exits[0]};
  }

  std::vector<Appointment> ending;
  for (const Errand& errand : errands_) {
    const Fish& fish = tick.fish[errand.row];
    CueState& state = tick.cues[fish.id];
    listAppointments(config_, fish.id, tick.index, ending);
    bool on_cue = false;
    for (const Appointment& one : ending) {
      const bool cue = one.kind == AppointmentKind::kCue;
      on_cue = on_cue || (cue && state.exits[0] >= one.from && state.exits[0] <= one.to);
      if (one.to >= end) continue;
      state.returning = state.returning || one.isMark();
      if (one.isMark() ? passesMark(config_, tick.trajectoryOf(fish), start, one)
                       : state.hasLeapt(one.from, one.to))
        continue;
      tick.misses.push_back({one.isMark() ? MissKind::kMark : MissKind::kLeap, fish.id, one.time});
      state.owed_leaps += cue ? 1 : 0;
    }
    if (state.exits[0] >= start && !on_cue && state.owed_leaps > 0) --state.owed_leaps;
  }
}

}  // namespace jostle::school
