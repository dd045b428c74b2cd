// The shape of each leap comes from leap_arc.cpp, and that of each swim through marks from elastic_band.cpp.
#include "school/steering/cued_plan.h"

#include <bit>

#include "school/steering/elastic_band.h"
#include "school/steering/leap.h"
#include "school/steering/leap_style.h"
#include "school/steering/leap_track.h"

namespace jostle::school {
namespace {

/// A hero plans this long before a mark. The leaps that others have begun are then over in time.
constexpr double kMarkPlanSeconds = kLongestRunUpSeconds - 0.1;
/// A leap is planned this long before it leaves the water. Until then the fish can follow the school.
constexpr double kLeapPlanSeconds = 2.2;
/// The fish of a burst all plan together, this long before it. None then has to swim among the others' plans.
constexpr double kBurstPlanSeconds = 1.3;
/// A fish goes through with a flight or a mark that is this near.
constexpr double kCommittedSeconds = 0.4;
/// A fish finishes its recovery if that still leaves it this long for its next appointment.
constexpr double kAmpleSeconds = 1.1;
/// No leap leaves the water sooner than this after it starts.
constexpr double kSoonestExitSeconds = 0.4;
/// A leap is aimed this far inside the times that it is allowed, to leave room for rounding and for waves.
constexpr double kExitMarginSeconds = 0.015;
/// A mark that is no further than this above the surface is met from just below it, with no leap.
constexpr double kSkimmedMark = 0.035;

/// From this attempt on, plans stray as far as they ever do.
constexpr double kWildestAttempt = 8;
/// The wildest leap turns by this many radians more, and differs by these shares in speed and height.
constexpr double kWildTurn = 1;
constexpr double kWildSpeed = 0.25;
constexpr double kWildHeight = 0.35;
/// The wildest swim is pulled aside by this many times the cruising speed a second, and up by a share of
/// that.
constexpr double kWildPull = 2.5;
constexpr double kWildLift = 0.4;
/// A leap turns toward the next mark by at most this many radians.
constexpr double kWidestOnwardTurn = 1.5;
constexpr double kLeastSteeringSeconds = 0.25;

bool isAloft(const Config& config, const Appointment& mark) {
  return heightOverWater(config, mark.point, mark.time) > kSkimmedMark;
}

/// Appends a leg that starts with the last of `knots`.
void appendLeg(const std::vector<Knot>& leg, std::vector<Knot>& knots) {
  knots.insert(knots.end(), leg.begin() + 1, leg.end());
}

}  // namespace

bool isDue(const Config& config, const Appointment& appointment, double time) {
  if (appointment.isMark()) {
    // A mark's leap must start in time for any height. The water is not read yet, since that is too far
    // ahead.
    const double height = appointment.point.y - config.water.bandAt(appointment.point, time).high;
    return appointment.time - climbSeconds(config, std::max(height, 0.0)) - time <= kMarkPlanSeconds;
  }
  return appointment.aim - time <= kLeapPlanSeconds &&
         (appointment.kind != AppointmentKind::kBurst || appointment.from - time <= kBurstPlanSeconds);
}

void noteNextFlight(const Config& config, const KeyedValues& controls, const Tick& tick,
                    const Itinerary& itinerary, Fish& fish) {
  const std::vector<AirTime>& flights = itinerary.flights();
  const auto next =
      std::find_if(flights.begin(), flights.end(), [](AirTime air) { return air.take_off >= 0; });
  const AirTime air = next != flights.end() ? *next : AirTime{Fish().take_off, Fish().landing};
  fish.take_off = static_cast<float>(air.take_off);
  fish.landing = static_cast<float>(std::max(air.landing, air.take_off + 1e-3));
  if (next == flights.end()) return;
  Random random(config.seed + 13, fish.id, tick.index);
  LeapRequest request = drawLeap(config, controls, fish, Knot(), config.timeOf(tick.index), random);
  // The flight may be to a mark, so its height is worked out from its time in the air.
  const double climb = std::max((air.landing - air.take_off) * config.tick - request.glide, config.tick) / 2;
  request.height = config.gravity * climb * climb / 2;
  fish.flourish = drawFlourish(config, controls, fish, request, random);
}

const Appointment* CuedPlanner::markAfter(double time) const {
  const auto found = std::find_if(agenda_.begin(), agenda_.end(),
                                  [&](const Appointment& one) { return one.isMark() && one.time > time; });
  return found == agenda_.end() ? nullptr : &*found;
}

/// The draw belongs to the appointment, so that a leap stays the same from one tick's plan to the next.
LeapRequest CuedPlanner::leapFor(const Appointment& appointment, const std::vector<Knot>& knots) const {
  Random random(config_.seed + 12, fish_.id, std::bit_cast<std::uint64_t>(appointment.time + 0.0));
  return drawLeap(config_, steering_.controls(), fish_, knots.back(), timeOfLast(knots), random);
}

/// Returns about when the fish leaves the water for a mark, or the mark's own time if it does not.
double CuedPlanner::exitFor(const Appointment& mark) const {
  return mark.time - climbSeconds(config_, std::max(heightOverWater(config_, mark.point, mark.time), 0.0));
}

/// Drops the end of a trajectory, so that a leg can follow. It keeps all up to the time `settled`, and any
/// flight that has begun by then.
void CuedPlanner::cutBack(double settled, const Appointment& next, int attempt,
                          std::vector<Knot>& knots) const {
  double kept = std::max(0.0, (settled - time_) / config_.tick);
  double landed = -kInfinity;
  const Itinerary itinerary(config_, knots, time_);
  for (const AirTime flight : itinerary.flights()) {
    if (flight.take_off <= kept) landed = flight.landing;
  }
  const double recovered = landed + kRecoverySeconds / config_.tick;
  const double spare = (next.isMark() ? exitFor(next) : next.aim) - (time_ + recovered * config_.tick);
  kept = std::ceil(std::max(kept, (spare > kAmpleSeconds) == (attempt % 3 != 2) ? recovered : landed));
  knots.resize(
      1 + static_cast<std::size_t>(std::min(kept, static_cast<double>(knots.size() - 1 - kStopSegments))));
}

/// Appends a leap for the first of `due`. It also serves as many of the next as one leap can.
bool CuedPlanner::appendLeap(std::span<const Appointment> due, double wildness, Random& random,
                             std::vector<Knot>& knots) const {
  const Appointment& first = due.front();
  const Knot start = knots.back();
  LeapRequest request = leapFor(first, knots);
  if (request.height <= 0) return false;

  if (first.kind != AppointmentKind::kLateLeap) {
    double from = first.from + kExitMarginSeconds;
    double to = first.to - kExitMarginSeconds;
    double aim = first.aim;
    for (const Appointment& other : agenda_) {
      const double later = std::max(from, other.from + kExitMarginSeconds);
      const double sooner = std::min(to, other.to - kExitMarginSeconds);
      if (other.isMark() || later > sooner) continue;
      from = later;
      to = sooner;
      if (other.kind == AppointmentKind::kCue && first.kind != AppointmentKind::kCue) aim = other.aim;
    }
    to = std::max(from, std::min(to, time_ + kMarkPlanSeconds));
    from = std::min(to, std::max(from, request.time + kSoonestExitSeconds));
    // Any time in a burst is as good as another, but a cue should be met exactly.
    const double stray = first.kind == AppointmentKind::kBurst && wildness > 0 ? 1 : wildness * wildness;
    aim = std::clamp(aim, from, to);
    request.exit = aim + stray * (random.uniform(from, to) - aim);
  }

  const FishOverride* own = config_.overrideOf(fish_.id);
  if (own == nullptr || !own->height)
    request.height *= 1 - kWildHeight * wildness * wildness * random.uniform();
  request.speed *= 1 + kWildSpeed * wildness * random.uniform(-1, 1);
  const Appointment* onward = markAfter(first.aim);
  if (onward != nullptr && onward->time - first.aim < 2 * kMarkPlanSeconds) {
    request.turn = std::clamp(yawBetween(start.nose(), onward->point - start.position), -kWidestOnwardTurn,
                              kWidestOnwardTurn);
  } else {
    const LeapReach reach = reachOf(config_, request);
    const double run_up = request.exit ? request.cruise * (*request.exit - request.time) : reach.rise;
    request.turn = steering_.turnForLeap(fish_, start, run_up, reach.rest);
  }
  request.turn += kWildTurn * wildness * random.uniform(-1, 1);

  std::vector<Knot> leg;
  if (!planLeapArc(config_, start, request, leg)) return false;
  appendLeg(leg, knots);
  return true;
}

/// Appends a swim through marks, of which only the last may be in the air.
bool CuedPlanner::appendMarks(std::span<const Appointment> marks, double wildness, Random& random,
                              std::vector<Knot>& knots) const {
  const Appointment& last = marks.back();
  LeapRequest leap = leapFor(last, knots);
  BandRequest band;
  band.time = leap.time;
  band.cruise = cruiseOf(config_, steering_.controls(), fish_.id);
  band.size = fish_.size;
  for (const Appointment& mark : marks) {
    Vec3 point = mark.point;
    if (!isAloft(config_, mark))
      point.y = std::min(point.y, config_.water.heightAt(point, mark.time) - kSkimmedMark);
    band.waypoints.push_back({mark.time - band.time, point});
  }
  if (isAloft(config_, last)) band.air_speed = airSpeedOf(config_, leap);
  if (const Appointment* onward = markAfter(last.time)) {
    band.onward = {onward->time - band.time, onward->point};
    const double flying = last.time - exitFor(last) + (band.air_speed ? leap.glide : 0);
    band.onward_steering = std::max(kLeastSteeringSeconds, onward->time - last.time - flying);
    // A glide that lasts into the next mark is cut short.
    leap.glide =
        std::clamp(onward->time - last.time - (flying - leap.glide) - kAmpleSeconds, 0.0, leap.glide);
  }
  if (wildness > 0) {
    band.side = random.chance(0.5) ? 1 : -1;
    band.goes_over = random.chance(0.5);
    for (Vec3* pull : {&band.first_pull, &band.last_pull}) {
      *pull = random.inBall(kWildPull * wildness * band.cruise);
      pull->y *= kWildLift;
    }
  }

  std::vector<Knot> leg{knots.back()};
  if (!appendElasticBand(config_, band, leg)) return false;
  if (band.air_speed) {
    leap.height = heightOverWater(config_, last.point, last.time);
    leap.speed = length(level(leg.back().velocity()));
    if (!finishLeapArc(config_, leap, leg)) return false;
  } else {
    const Vec3 nose = leg.back().nose();
    leg.resize(leg.size() + kStopSegments);
    endWithStop(leg, nose, config_.tick);
    if (!LeapTrack(config_, leap, leg).isSmooth(0)) return false;
  }
  // The swim must not break the surface by chance.
  if (Itinerary(config_, leg, band.time).flights().size() != (band.air_speed ? 1 : 0)) return false;
  appendLeg(leg, knots);
  return true;
}

std::optional<Fish> CuedPlanner::plan(std::span<const Appointment> due, PlanVariant variant,
                                      std::vector<Knot>& knots) const {
  const double wildness = std::min(1.0, variant.attempt / kWildestAttempt);
  Random random(config_.seed + 14 + static_cast<std::uint64_t>(variant.attempt), fish_.id, variant.draw);

  // Start from what the fish holds. A swimmer may change all of that, and any other fish all but the start.
  const Trajectory held = tick_.trajectoryOf(fish_);
  knots.assign(held.begin(), held.end());
  double settled = time_;
  if (fish_.leap_segments > 0) {
    const Itinerary itinerary(config_, held, time_);
    for (const AirTime flight : itinerary.flights()) {
      if (flight.take_off * config_.tick < kCommittedSeconds + config_.tick)
        settled = std::max(settled, time_ + (flight.take_off + 0.01) * config_.tick);
    }
    for (const Appointment& one : due) {
      if (one.isMark() && one.time < time_ + kCommittedSeconds && itinerary.keeps(one))
        settled = std::max(settled, one.time);
    }
  }

  // Add a leg for each appointment that the legs before it do not keep.
  for (std::size_t k = 0; k < due.size(); ++k) {
    const Appointment& next = due[k];
    const auto servesNext = [&](const Appointment& mark) {
      return mark.isMark() && isAloft(config_, mark) && exitFor(mark) >= next.from &&
             exitFor(mark) <= next.to;
    };
    if (!next.isMark() && std::any_of(due.begin() + static_cast<std::ptrdiff_t>(k), due.end(), servesNext))
      continue;
    std::vector<Knot> chain = knots;
    cutBack(settled, next, variant.attempt, chain);
    if (chain.size() > 1 && next.from <= timeOfLast(chain) && Itinerary(config_, knots, time_).keeps(next) &&
        (next.isMark() || Itinerary(config_, chain, time_).keeps(next)))
      continue;
    knots = std::move(chain);
    if (next.isMark()) {
      const std::size_t first = k;
      while (!isAloft(config_, due[k]) && k + 1 < due.size() && due[k + 1].isMark()) ++k;
      if (!appendMarks(due.subspan(first, k + 1 - first), wildness, random, knots)) return {};
      settled = due[k].time;
    } else {
      if (!appendLeap(due.subspan(k), wildness, random, knots)) return {};
      const Itinerary itinerary(config_, knots, time_);
      if (itinerary.flights().empty()) return {};
      settled = time_ + (itinerary.flights().back().take_off + 0.01) * config_.tick;
    }
  }

  const Itinerary itinerary(config_, knots, time_);
  if (!std::all_of(due.begin(), due.end(), [&](const Appointment& one) { return itinerary.keeps(one); }) ||
      (!itinerary.flights().empty() && itinerary.flights().back().landing == kInfinity))
    return {};
  return fishOn(knots);
}

Fish CuedPlanner::fishOn(Trajectory knots) const {
  Fish leaper = fish_;
  steering_.keepsCourse(leaper, knots);
  leaper.knot_count = static_cast<std::uint32_t>(knots.size());
  leaper.leap_segments = static_cast<std::uint16_t>(knots.size() - 1 - kStopSegments);
  if (leaper.take_off >= 0 || leaper.landing <= 0)
    noteNextFlight(config_, steering_.controls(), tick_, {config_, knots, time_}, leaper);
  return leaper;
}

}  // namespace jostle::school
