// When a fish cannot keep all of its appointments, the earlier ones come first.
#include "school/steering/cues/assignment.h"

#include "school/avoidance/obstacle_clearance.h"
#include "school/steering/cues/approach.h"
#include "school/steering/leaps/leap.h"

namespace jostle::school {
namespace {

/// A fish gives up an appointment for this tick if this many plans for it fail even with no fish about.
constexpr int kTrialAttempts = 4;
/// Once so many leaps have not fitted, each further one rules out all that end within this time after it.
constexpr int kPatientFailures = 3;
constexpr double kHopelessSeconds = 0.2;
/// A leap outruns a swim if it covers this many times the way.
constexpr double kOutrunningLeap = 1.25;

}  // namespace

void Assignment::read(const AssignmentContext& context, std::uint32_t row) {
  const auto& [config, steering, traffic, tick] = context;
  Fish& fish = tick.fish[row];
  const CueState& state = tick.cues[fish.id];
  const double time = config.timeOf(tick.index);
  row_ = row;
  detour = {};
  listAppointments(config, fish.id, tick.index, agenda_);
  std::erase_if(agenda_, [&](const Appointment& one) {
    return one.to < time || (!one.isMark() && state.hasLeapt(one.from, one.to));
  });
  due_.clear();
  for (const Appointment& one : agenda_) {
    if (isDue(config, one, time)) due_.push_back(one);
  }
  // A late leap waits until it would put no other appointment at risk.
  if (state.owed_leaps > 0 && due_.empty()) {
    due_.push_back({AppointmentKind::kLateLeap, 0, time, kInfinity, time, {}});
    agenda_.insert(agenda_.begin(), due_.front());
  }
  // One trajectory may hold several flights, but a fish knows of one at a time.
  if (fish.leap_segments > 0 && fish.landing <= 0 && fish.landing > -1)
    noteNextFlight(config, steering.controls(), tick, {config, tick.trajectoryOf(fish), time}, fish);
}

void Assignment::chooseDue(const AssignmentContext& context, bool searches) {
  is_open_ = false;
  if (due_.empty()) return;
  const Tick& tick = context.tick;
  const Fish& fish = tick.fish[row_];
  const std::vector<Appointment> all = due_;
  std::vector<bool> held(all.size());
  if (fish.leap_segments > 0) {
    const Itinerary itinerary(context.config, tick.trajectoryOf(fish), context.config.timeOf(tick.index));
    for (std::size_t k = 0; k < all.size(); ++k) held[k] = itinerary.keeps(all[k]);
  }

  std::vector<bool> chosen(all.size(), true);
  std::vector<Knot> knots;
  if (searches && std::count(held.begin(), held.end(), false) > 1 && !isPossible(context, knots)) {
    chosen = chooseInOrder(context, all, held);
    listDue(all, chosen);
  }

  for (std::size_t k = 0, count = 0; k < all.size(); ++k) {
    if (!chosen[k]) continue;
    ++count;
    if (held[k] || !std::exchange(is_open_, true)) least_due_ = count;
  }
}

/// Adds to the chosen appointments each that fits, in order, when not all of them can be kept.
std::vector<bool> Assignment::chooseInOrder(const AssignmentContext& context,
                                            std::span<const Appointment> all, std::vector<bool> chosen) {
  std::vector<Knot> trial;
  std::vector<Knot> best;
  std::optional<Itinerary> itinerary;  // that of the best plan so far
  int failures = 0;
  double hopeless_until = -kInfinity;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (chosen[k]) continue;
    if (!all[k].isMark()) {
      chosen[k] = itinerary && itinerary->keeps(all[k]);
      if (chosen[k] || all[k].to < hopeless_until) continue;
    }
    chosen[k] = true;
    listDue(all, chosen);
    // The whole list has just failed.
    chosen[k] = due_.size() < all.size() && isPossible(context, trial);
    if (chosen[k]) {
      best.swap(trial);
      itinerary.emplace(context.config, best, context.config.timeOf(context.tick.index));
    } else if (!all[k].isMark() && ++failures >= kPatientFailures) {
      hopeless_until = all[k].to + kHopelessSeconds;
    }
  }
  return chosen;
}

void Assignment::listDue(std::span<const Appointment> all, const std::vector<bool>& chosen) {
  due_.clear();
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (chosen[k]) due_.push_back(all[k]);
  }
}

void Assignment::reopen() { is_open_ = !due_.empty(); }

bool Assignment::postponeSome() {
  const std::size_t before = due_.size();
  due_.resize((least_due_ + before) / 2);
  return due_.size() < before;
}

bool Assignment::hasDue(AppointmentKind kind) const {
  return std::any_of(due_.begin(), due_.end(), [&](const Appointment& one) { return one.kind == kind; });
}

bool Assignment::isPossible(const AssignmentContext& context, std::vector<Knot>& knots) const {
  for (int trial = 0; trial < kTrialAttempts; ++trial) {
    if (plan(context, {2 * trial, static_cast<std::uint64_t>(context.tick.index)}, knots)) return true;
  }
  return false;
}

std::optional<Fish> Assignment::plan(const AssignmentContext& context, PlanVariant variant,
                                     std::vector<Knot>& knots) const {
  const Fish& fish = context.tick.fish[row_];
  const CuedPlanner planner(context.config, context.steering, context.tick, fish, agenda_, detour);
  const std::optional<Itinerary> itinerary = planner.plan(due_, variant, knots);
  if (!itinerary || !isClearOfObstacles(context.config, fish, knots)) return {};
  const Fish leaper = fishOnPlan(context.config, context.steering, context.tick, fish, *itinerary);
  if (!context.traffic.isLeapClear(leaper, knots)) return {};
  if (hasDue(AppointmentKind::kLateLeap) && !allowsLeap(context, leaper, knots)) return {};
  return leaper;
}

bool Assignment::allowsLeap(const AssignmentContext& context, const Fish& leaper, Trajectory leap) const {
  const CueState& state = context.tick.cues[leaper.id];
  if (state.hurrying && state.owed_leaps == 0) return false;
  const double end = context.config.timeOf(context.tick.index + leaper.leap_segments);
  const ApproachContext landed{context.config, context.steering.controls(), end, {}};
  const Vec3 heading = headingOf(leap.back().nose());
  const double swum = cruiseOf(context.config, landed.controls, leaper.id) * context.config.tick *
                      static_cast<double>(leap.size() - 1);
  const bool outruns = length(level(leap.back().position - leap.front().position)) > kOutrunningLeap * swum;
  return std::none_of(agenda_.begin(), agenda_.end(), [&](const Appointment& one) {
    if (one.kind == AppointmentKind::kLateLeap) return false;
    if (isDue(context.config, one, end)) return true;
    if (!one.isMark()) return false;
    return !isInEasyReach(landed, leaper, leap.back(), one) ||
           (outruns && roomBefore(landed, leaper, leap.back().position, heading, one) < 0);
  });
}

}  // namespace jostle::school
