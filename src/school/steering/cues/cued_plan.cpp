// The shape of each leap comes from leap_arc.cpp, and that of each swim through marks from elastic_band.cpp.
#include "school/steering/cues/cued_plan.h"

#include <bit>

#include "school/steering/cues/elastic_band.h"
#include "school/steering/leaps/leap.h"
#include "school/steering/leaps/leap_style.h"
#include "school/steering/leaps/leap_track.h"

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
/// Between a landing and the next leap or mark, a fish needs about this long.
constexpr double kTurnaroundSeconds = 0.85;
/// After a mark or a landing, a fish goes straight on for about this long.
constexpr double kRunOutSeconds = 0.6;
/// Near obstacles, this many headings through a mark are compared.
constexpr int kMarkHeadings = 24;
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
constexpr double kWildHeight = 0.25;
/// A leap that has to be lowered keeps at least this share of its height.
constexpr double kLowestShare = 0.25;
/// A leap that is too fast for the next mark is slowed in steps, each of which leaves this share.
constexpr double kLeapSpeedStep = 0.93;
/// The wildest swim is pulled aside by this many cruising speeds a second, and up by a share of that.
constexpr double kWildPull = 2.5;
constexpr double kWildLift = 0.4;
/// A leap is aimed within this many radians of the heading that the fish would swim on.
constexpr double kCourseSlack = 0.3;
/// A leap turns toward that heading, or toward the next mark, by at most this many radians.
constexpr double kWidestOnwardTurn = 1.5;
constexpr double kLeastSteeringSeconds = 0.25;

bool isAloft(const Config& config, const Appointment& mark) {
  return heightOverWater(config, mark.point, mark.time) > kSkimmedMark;
}

/// Returns a heading through a mark that has open water before the mark, and for `run_out` lengths after it.
/// It is the nearest to `natural`, give or take the wildness. Returns nothing if all are open, or none is.
std::optional<Vec3> openHeading(const Config& config, const Appointment& mark, Vec3 natural, double run_out,
                                double wildness, Random& random) {
  const double trough = config.water.bandAt(mark.point, mark.time).low;
  const Vec3 wet{mark.point.x, std::min(mark.point.y, trough - config.width), mark.point.z};
  const bool over_water = isInSight(config, mark.point, wet);
  const auto isOpen = [&](Vec3 heading) {
    const auto isOpenAt = [&](Vec3 point) {
      return config.obstacles.isClear(point - heading * (run_out / 2), point + heading * run_out,
                                      config.bodyRadius());
    };
    return isOpenAt(mark.point) && (!over_water || isOpenAt(wet));
  };
  const Quat step = fromTurn({0, 2 * kPi / kMarkHeadings, 0});
  std::optional<Vec3> best;
  double best_score = -kInfinity;
  int open = 0;
  Vec3 heading = yawed(natural, wildness * random.uniform(0, 2 * kPi / kMarkHeadings));
  for (int k = 0; k < kMarkHeadings; ++k, heading = step * heading) {
    if (!isOpen(heading)) continue;
    ++open;
    const double score = dot(heading, natural) + 2 * wildness * random.uniform();
    if (score > best_score) best = heading;
    best_score = std::max(best_score, score);
  }
  return open == kMarkHeadings ? std::nullopt : best;
}

/// Completes the leap that a swim ends on. The swim starts at the request's time.
bool appendFlight(const Config& config, LeapRequest request, std::vector<Knot>& swim) {
  // A flight is laid from under water, and a late launch is not. So it starts one tick back on the parabola.
  const Vec3 velocity = swim.back().velocity();
  const Vec3 earlier = velocity + Vec3{0, config.gravity * config.tick, 0};
  std::vector<Knot> flight(1);
  flight[0].position = swim.back().position - (earlier + velocity) * (config.tick / 2);
  flight[0].face(normalized(earlier));
  flight[0].speed = static_cast<float>(length(earlier));
  request.time += static_cast<double>(swim.size() - 2) * config.tick;
  if (!finishLeapArc(config, request, flight)) return false;
  for (const Knot& knot : std::span(flight).subspan(2))
    swim.push_back(nextKnot(swim.back(), knot.nose(), knot.speed, config.tick));
  return true;
}

/// Appends a leg that starts with the last of `knots`.
void appendLeg(const std::vector<Knot>& leg, std::vector<Knot>& knots) {
  knots.insert(knots.end(), leg.begin() + 1, leg.end());
}

}  // namespace

bool isDue(const Config& config, const Appointment& appointment, double time) {
  if (appointment.isMark()) {
    // A mark's leap must start in time for any height. The water at its time is too far ahead to be read.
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
  setAirTime(air, fish);
  if (next == flights.end()) return;
  Random random(config.seedFor(Chance::kCuedFlourish), fish.id, tick.index);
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
  Random random(config_.seedFor(Chance::kCuedLeap), fish_.id,
                std::bit_cast<std::uint64_t>(appointment.time + 0.0));
  return drawLeap(config_, steering_.controls(), fish_, knots.back(), timeOfLast(knots), random);
}

/// Returns about when the fish leaves the water for a mark, or the mark's own time if it does not.
double CuedPlanner::exitFor(const Appointment& mark) const {
  return mark.time - climbSeconds(config_, std::max(heightOverWater(config_, mark.point, mark.time), 0.0));
}

/// Returns how many knots of a trajectory stay, when a leg for `next` is to follow. They cover all up to the
/// time `settled`, and any flight that has begun by then.
std::size_t CuedPlanner::knotsToKeep(Trajectory knots, const Itinerary& itinerary, double settled,
                                     const Appointment& next, int attempt) const {
  constexpr double kRounding = 1e-6;
  const double kept = std::max(0.0, (settled - time_) / config_.tick - kRounding);
  double landed = -kInfinity;
  for (const AirTime flight : itinerary.flights()) {
    if (flight.take_off <= kept + 2 * kRounding) landed = flight.landing;
  }
  // A recovery is finished if there is time for it, but now and then the other way is tried.
  const double recovered = landed + kRecoverySeconds / config_.tick;
  const double spare = (next.isMark() ? exitFor(next) : next.aim) - (time_ + recovered * config_.tick);
  const double last =
      std::ceil(std::max(kept, (spare > kAmpleSeconds) == (attempt % 3 != 2) ? recovered : landed));
  return 1 + static_cast<std::size_t>(std::min(last, static_cast<double>(knots.size() - 1 - kStopSegments)));
}

/// Returns when to leave the water. It serves as many appointments as it can.
double CuedPlanner::exitWithin(const Appointment& leap, const LeapRequest& request, double wildness,
                               Random& random) const {
  double from = leap.from + kExitMarginSeconds;
  double to = leap.to - kExitMarginSeconds;
  const Appointment* strictest = &leap;
  for (const Appointment& other : agenda_) {
    const double later = std::max(from, other.from + kExitMarginSeconds);
    const double sooner = std::min(to, other.to - kExitMarginSeconds);
    if (other.isMark() || later > sooner) continue;
    from = later;
    to = sooner;
    if (other.kind == AppointmentKind::kCue && strictest->kind != AppointmentKind::kCue) strictest = &other;
  }
  // In a burst, a fish that is needed again soon goes early.
  if (strictest->kind == AppointmentKind::kBurst)
    to = std::min(to,
                  std::max(landBy(from) - 2 * climbSeconds(config_, request.height), from + kCueTolerance));
  to = std::max(from, std::min(to, time_ + kMarkPlanSeconds));
  from = std::min(to, std::max(from, request.time + kSoonestExitSeconds));
  // Any time in a burst is as good as another, but a cue should be met exactly.
  const double stray = strictest->kind == AppointmentKind::kBurst && wildness > 0 ? 1 : wildness * wildness;
  const double aim = std::clamp(strictest->aim, from, to);
  return aim + stray * (random.uniform(from, to) - aim);
}

/// Returns the time by which a fish that leaves the water at `exit` should land, for its next appointment.
double CuedPlanner::landBy(double exit) const {
  const auto next = std::find_if(agenda_.begin(), agenda_.end(), [&](const Appointment& one) {
    return one.from > exit + kTurnaroundSeconds;
  });
  if (next == agenda_.end()) return kInfinity;
  // The surface itself is not read, since the appointment may be too far off for that.
  const double over = next->isMark() ? next->point.y - config_.water.bandAt(next->point, time_).middle : 0;
  return next->aim - climbSeconds(config_, std::max(over, 0.0)) - kTurnaroundSeconds;
}

/// Cuts a leap's glide, and then its height, until the fish is back in the water for its next appointment.
void CuedPlanner::shortenFor(double exit, LeapRequest& request) const {
  const double flight = std::max(landBy(exit) - exit, 0.0);
  request.glide = std::clamp(flight - 3 * climbSeconds(config_, request.height), 0.0, request.glide);
  const double highest = config_.gravity * flight * flight / 8;
  if (highest >= kLowestShare * request.height) request.height = std::min(request.height, highest);
}

/// Cuts a leap's glide, and then its speed down to `slowest`, until it gains no more than `room` on a hero
/// that waits. That counts from `run_up` seconds before the exit to the end of the recovery.
void CuedPlanner::shortenToRoom(double room, double run_up, double slowest, LeapRequest& request) const {
  const double waiting = waitingSpeed(approachAt(time_), fish_);
  const auto excess = [&] {
    const double speed = airSpeedOf(config_, request);
    const double cruise = std::min(speed, request.cruise);
    const double flight = (request.glide > 0 ? 3 : 2) * climbSeconds(config_, request.height) + request.glide;
    const double surging = sprintSeconds(config_, cruise, speed) + slowingSeconds(config_, speed, cruise);
    return (speed - waiting) * flight + (speed - cruise) / 2 * surging +
           (cruise - waiting) * (run_up + slowingSeconds(config_, speed, cruise)) - room;
  };
  const double gain = airSpeedOf(config_, request) - waiting;
  if (gain <= 0) return;
  request.glide = std::clamp(request.glide - excess() / gain, 0.0, request.glide);
  // No step helps once the leap is as slow as gravity allows.
  slowest = std::max(slowest, airSpeedOf(config_, {}));
  while (request.glide == 0 && request.speed > slowest && excess() > 0)
    request.speed = std::max(slowest, kLeapSpeedStep * request.speed);
}

bool CuedPlanner::appendLeap(const Appointment& leap, double wildness, Random& random,
                             std::vector<Knot>& knots) const {
  const Knot start = knots.back();
  LeapRequest request = leapFor(leap, knots);
  if (request.height <= 0) return false;
  if (leap.kind != AppointmentKind::kLateLeap) {
    request.exit = exitWithin(leap, request, wildness, random);
    shortenFor(*request.exit, request);
  }
  // A lower leap needs less water under it, so among obstacles it may be the only one that fits.
  const double lower = config_.obstacles.empty() ? kWildHeight : 1 - kLowestShare;
  request.height *= 1 - lower * wildness * wildness * random.uniform();

  const Appointment* onward = markAfter(leap.aim);
  if (onward != nullptr && onward->time - leap.aim < 2 * kMarkPlanSeconds) {
    const Vec3 way = level(onward->point - start.position);
    request.turn = std::clamp(yawBetween(start.nose(), way), -kWidestOnwardTurn, kWidestOnwardTurn);
    const double sprint = kSprint * cruiseOf(config_, steering_.controls(), fish_.id);
    request.cruise = std::max(request.cruise, std::min(length(way) / (onward->time - request.time), sprint));
    request.speed = std::max(request.speed, request.cruise);
  } else {
    const LeapReach reach = reachOf(config_, request);
    const double run_up = request.exit ? request.cruise * (*request.exit - request.time) : reach.rise;
    request.turn = steering_.turnForLeap(fish_, start, run_up, reach.rest);
    // A fish that leaps again and again never swims, so its run-ups have to bring it back to its course.
    Fish scratch = fish_;
    const double off_course = yawBetween(start.nose(), steering_.desiredMotion(scratch, start).heading);
    request.turn = std::clamp(std::clamp(request.turn, off_course - kCourseSlack, off_course + kCourseSlack),
                              -kWidestOnwardTurn, kWidestOnwardTurn);
  }
  if (onward != nullptr) {
    const ApproachContext now = approachAt(request.time);
    // A slow leap is a steep one, and holds up the fish behind, so wild plans keep their cruising speed.
    const double slowest = (1 - wildness) * waitingSpeed(now, fish_) + wildness * request.cruise;
    shortenToRoom(
        roomBefore(now, fish_, start.position, yawed(headingOf(start.nose()), request.turn), *onward),
        request.exit ? *request.exit - request.time : kUsualRiseSeconds, slowest, request);
  }
  request.turn += kWildTurn * wildness * random.uniform(-1, 1);
  request.speed *= 1 + kWildSpeed * wildness * random.uniform(-1, 1);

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
  band.corners = detour_.cornersTo(marks.front());
  if (isAloft(config_, last)) {
    leap.height = heightOverWater(config_, last.point, last.time);
    LeapRequest shorter = leap;
    shortenFor(exitFor(last), shorter);
    leap.glide = shorter.glide;
    if (const Appointment* onward = markAfter(last.time)) {
      // The room counts from the apex, so what the leap gains on its way up is given back.
      const Vec3 heading = headingOf(onward->point - last.point);
      const ApproachContext apex = approachAt(last.time);
      const double gained = (leap.speed - waitingSpeed(apex, fish_)) * climbSeconds(config_, leap.height);
      shortenToRoom(roomBefore(apex, fish_, last.point, heading, *onward) + gained, 0, leap.cruise, leap);
    }
    // A faster leap is a flatter one, which takes less depth and less time to pull out of.
    const double faster = std::max(0.0, kSprint * band.cruise - leap.speed);
    leap.speed += faster * wildness * wildness * random.uniform();
    band.air_speed = airSpeedOf(config_, leap);
  }
  const double flying = band.air_speed ? climbSeconds(config_, leap.height) + leap.glide : 0;
  if (const Appointment* onward = markAfter(last.time)) {
    band.onward = {onward->time - band.time, onward->point};
    band.onward_steering = std::max(kLeastSteeringSeconds, onward->time - last.time - flying);
    if (wildness > 0 && random.chance(0.5)) band.onward_steering = kLeastSteeringSeconds;
  }
  if (!config_.obstacles.empty()) {
    const Vec3 from = band.corners.empty() ? knots.back().position : band.corners.back();
    const Vec3 before = marks.size() > 1 ? marks[marks.size() - 2].point : from;
    const double run_out = band.air_speed.value_or(band.cruise) * (flying + kRunOutSeconds) + fish_.size;
    band.last_heading = openHeading(config_, last, headingOf(last.point - before), run_out, wildness, random);
  }
  if (wildness > 0) {
    band.side = random.chance(0.5) ? 1 : -1;
    band.launches_late = random.chance(wildness * 0.75);
    band.goes_over = random.chance(0.5);
    for (Vec3* pull : {&band.first_pull, &band.last_pull}) {
      *pull = random.inBall(kWildPull * wildness * band.cruise);
      pull->y *= kWildLift;
    }
  }

  std::vector<Knot> leg{knots.back()};
  if (!appendElasticBand(config_, band, leg)) return false;
  if (band.air_speed) {
    leap.speed = length(level(leg.back().velocity()));
    if (!appendFlight(config_, leap, leg)) return false;
  } else {
    const Vec3 nose = leg.back().nose();
    leg.resize(leg.size() + kStopSegments);
    endWithStop(leg, nose, config_.tick);
  }
  if (!LeapTrack(config_, leap, leg).isSmooth(0)) return false;
  // The swim must not break the surface by chance.
  if (Itinerary(config_, leg, band.time).flights().size() != (band.air_speed ? 1 : 0)) return false;
  appendLeg(leg, knots);
  return true;
}

/// Returns the time up to which the fish goes through with the trajectory that it holds.
double CuedPlanner::settledTime(const Itinerary& held, std::span<const Appointment> due) const {
  double settled = time_;
  if (fish_.leap_segments == 0) return settled;
  for (const AirTime flight : held.flights()) {
    if (flight.take_off * config_.tick < kCommittedSeconds + config_.tick)
      settled = std::max(settled, time_ + std::floor(flight.take_off + 1) * config_.tick);
  }
  for (const Appointment& one : due) {
    if (one.isMark() && one.time < time_ + kCommittedSeconds && held.keeps(one))
      settled = std::max(settled, one.time);
  }
  return settled;
}

std::optional<Itinerary> CuedPlanner::plan(std::span<const Appointment> due, PlanVariant variant,
                                           std::vector<Knot>& knots) const {
  const double wildness = std::min(1.0, variant.attempt / kWildestAttempt);
  Random random(config_.seedFor(Chance::kCuedPlan) + static_cast<std::uint64_t>(variant.attempt), fish_.id,
                variant.draw);
  const Trajectory held = tick_.trajectoryOf(fish_);
  knots.assign(held.begin(), held.end());
  std::optional<Itinerary> itinerary(std::in_place, config_, knots, time_);
  double settled = settledTime(*itinerary, due);

  // Add a leg for each appointment that is not kept by what has been settled.
  for (std::size_t k = 0; k < due.size(); ++k) {
    const Appointment& next = due[k];
    const auto servesNext = [&](const Appointment& mark) {
      return mark.isMark() && isAloft(config_, mark) && exitFor(mark) >= next.from &&
             exitFor(mark) <= next.to;
    };
    if (!next.isMark() && std::ranges::any_of(due.subspan(k), servesNext)) continue;
    const std::size_t count = knotsToKeep(knots, *itinerary, settled, next, variant.attempt);
    if (count > 1 && itinerary->keepsWithin(next, count + kStopSegments) &&
        next.from <= time_ + static_cast<double>(count - 1) * config_.tick)
      continue;
    knots.resize(count);
    if (next.isMark()) {
      const std::size_t first = k;
      while (!isAloft(config_, due[k]) && k + 1 < due.size() && due[k + 1].isMark()) ++k;
      if (!appendMarks(due.subspan(first, k + 1 - first), wildness, random, knots)) return {};
      itinerary.emplace(config_, knots, time_);
      settled = due[k].time;
    } else {
      if (!appendLeap(next, wildness, random, knots)) return {};
      // The run-up and the flight are settled, and the recovery may yet be cut short.
      itinerary.emplace(config_, knots, time_);
      if (itinerary->flights().empty()) return {};
      settled = time_ + std::floor(itinerary->flights().back().take_off + 1) * config_.tick;
    }
  }

  const bool complete =
      std::ranges::all_of(due, [&](const Appointment& one) { return itinerary->keeps(one); }) &&
      (itinerary->flights().empty() || itinerary->flights().back().landing < kInfinity);
  if (!complete) return {};
  return itinerary;
}

Fish fishOnPlan(const Config& config, const Steering& steering, const Tick& tick, const Fish& fish,
                const Itinerary& itinerary) {
  const Trajectory knots = itinerary.trajectory();
  Fish leaper = fish;
  // An appointment outranks the course, but the fish's place on the path still has to move on.
  steering.keepsCourse(leaper, knots);
  // Without this, the urge that has built up meanwhile would send the fish straight out again.
  leaper.urge = std::min(fish.urge, -kMaxUrge * (0.6F + 0.4F * fish.mood_trait));
  commitTo(knots, leaper);
  if (leaper.take_off >= 0 || leaper.landing <= 0)
    noteNextFlight(config, steering.controls(), tick, itinerary, leaper);
  return leaper;
}

}  // namespace jostle::school
