// Reads appointments out of the config, and tests trajectories against them.
#include "school/steering/cues/agenda.h"

#include <utility>

#include "base/random.h"

namespace jostle::school {
namespace {

/// In the first time a sprinting hero crosses a large school. In the second, a fish climbs thirty lengths.
constexpr double kMarkNoticeSeconds = 10;
constexpr double kLeapNoticeSeconds = 8;
/// A fish aims to leave the water this share of a burst's spread away from either end of it.
constexpr double kBurstMargin = 0.05;
/// Each segment is searched for crossings of the surface in this many straight pieces.
constexpr int kFlightPieces = 4;

/// These return the look-aheads that the manual states. A fish must not start a leap that would last into an
/// appointment, and a glide makes leaps longer.
double markNotice(const Config& config) { return kMarkNoticeSeconds + config.settings.glide; }
double leapNotice(const Config& config) { return kLeapNoticeSeconds + config.settings.glide; }

/// Even a burst with no spread allows as long as a cue may be late.
double spreadOf(const Bursts& bursts) { return std::max(bursts.spread, kCueTolerance); }

/// Returns the times that a tick has notice of, and that were not over before it. Each lasts for `after`.
std::span<const double> timesInNotice(const Config& config, std::int64_t tick,
                                      const std::vector<double>& times, double notice, double after) {
  const double now = config.timeOf(tick);
  const auto first = std::partition_point(times.begin(), times.end(),
                                          [&](double time) { return tick > 0 && time + after < now; });
  return {first, std::partition_point(first, times.end(), [&](double time) { return time - notice < now; })};
}

/// Returns the earlier of the two times at the first index at which two lists differ.
template <class Differs>
double firstChange(const std::vector<double>& a, const std::vector<double>& b, const Differs& differs) {
  std::size_t k = 0;
  while (k < a.size() && k < b.size() && a[k] == b[k] && !differs(k)) ++k;
  return std::min(k < a.size() ? a[k] : kInfinity, k < b.size() ? b[k] : kInfinity);
}

/// Returns heights that the surface never passes. A mesh has no such sure bounds.
WaterBand sureBand(const Water& water) {
  return water.hasSurface() ? WaterBand{-kInfinity, 0, kInfinity} : water.bandAt({}, 0);
}

/// The surface is read only for a point within the band.
bool isInAir(const Config& config, const WaterBand& band, Vec3 point, double time) {
  if (point.y < band.low || point.y > band.high) return point.y > band.high;
  return heightOverWater(config, point, time) > 0;
}

/// Returns whether a trajectory that starts at `start` passes through a mark.
bool passesMark(const Config& config, Trajectory trajectory, double start, const Appointment& mark) {
  const double ticks = (mark.time - start) / config.tick;
  if (ticks < 0 || ticks >= static_cast<double>(trajectory.size() - kStopSegments)) return false;
  const auto index = static_cast<std::size_t>(ticks);
  const Vec3 place = Segment(trajectory, index, config.tick).position(ticks - static_cast<double>(index));
  return length(place - mark.point) < kMarkTolerance;
}

}  // namespace

double cuesSameUntil(const Config& config, const FishOverride& old, const FishOverride& now) {
  const double cue = firstChange(old.leaps, now.leaps, [](std::size_t) { return false; });
  const double mark = firstChange(old.marks.times, now.marks.times,
                                  [&](std::size_t k) { return old.marks.values[k] != now.marks.values[k]; });
  return std::min(cue - leapNotice(config), mark - markNotice(config));
}

double burstsSameUntil(const Config& config, const Bursts& bursts) {
  const Bursts& old = config.bursts;
  return firstChange(old.times, bursts.times, [&](std::size_t) { return old.spread != bursts.spread; }) -
         leapNotice(config);
}

double longestNotice(const Config& config) {
  if (!config.bursts.times.empty()) return markNotice(config) + config.bursts.spread;
  const auto hasNotes = [](const auto& entry) {
    return !entry.second.leaps.empty() || !entry.second.marks.times.empty();
  };
  return std::ranges::any_of(config.overrides, hasNotes) ? markNotice(config) : 0;
}

bool hasBurst(const Config& config, std::int64_t tick) {
  return !timesInNotice(config, tick, config.bursts.times, leapNotice(config), spreadOf(config.bursts))
              .empty();
}

void listAppointments(const Config& config, std::uint32_t id, std::int64_t tick,
                      std::vector<Appointment>& agenda) {
  agenda.clear();
  if (const FishOverride* own = config.overrideOf(id)) {
    for (const double& time : timesInNotice(config, tick, own->marks.times, markNotice(config), 0)) {
      agenda.push_back({AppointmentKind::kMark, time, time, time, time,
                        own->marks.values[&time - own->marks.times.data()]});
    }
    for (const double time : timesInNotice(config, tick, own->leaps, leapNotice(config), kCueTolerance))
      agenda.push_back({AppointmentKind::kCue, time, time - kCueTolerance, time + kCueTolerance, time, {}});
  }
  // A fish has the same place in every burst, which leaves it all the time between two that are close.
  const double spread = spreadOf(config.bursts);
  const double delay =
      spread * Random(config.seedFor(Chance::kPlaceInBurst), id).uniform(kBurstMargin, 1 - kBurstMargin);
  for (const double time : timesInNotice(config, tick, config.bursts.times, leapNotice(config), spread))
    agenda.push_back({AppointmentKind::kBurst, time, time, time + spread, time + delay, {}});
  if (agenda.size() < 2) return;
  std::stable_sort(agenda.begin(), agenda.end(),
                   [](const Appointment& a, const Appointment& b) { return a.aim < b.aim; });
}

Itinerary::Itinerary(const Config& config, Trajectory trajectory, double start)
    : config_(config), trajectory_(trajectory), start_(start) {
  Vec3 last = trajectory[0].position;
  const WaterBand band = sureBand(config.water);
  bool was_aloft = isInAir(config, band, last, start);
  if (was_aloft) flights_.push_back({-1, kInfinity});
  for (std::size_t k = 0; k + 1 < trajectory.size(); ++k) {
    // A segment lies between its ends and the point where their tangents meet. Most are far from the surface.
    const Knot& from = trajectory[k];
    const auto [low, high] = std::minmax({from.position.y, trajectory[k + 1].position.y,
                                          from.position.y + from.velocity().y * (config.tick / 2)});
    if (was_aloft ? low > band.high : high < band.low) {
      last = trajectory[k + 1].position;
      continue;
    }
    const Segment segment(trajectory, k, config.tick);
    for (int piece = 1; piece <= kFlightPieces; ++piece) {
      const double share = static_cast<double>(piece) / kFlightPieces;
      const double ticks = static_cast<double>(k) + share;
      const double time = start + ticks * config.tick;
      const Vec3 point = segment.position(share);
      const Vec3 before = std::exchange(last, point);
      if (isInAir(config, band, point, time) == was_aloft) continue;

      const double height = heightOverWater(config, point, time);
      const double earlier =
          heightOverWater(config, before, start + (ticks - 1.0 / kFlightPieces) * config.tick);
      const double crossing = ticks - height / (height - earlier) / kFlightPieces;
      if (was_aloft) {
        flights_.back().landing = crossing;
      } else {
        flights_.push_back({crossing, kInfinity});
      }
      was_aloft = !was_aloft;
    }
  }
}

bool Itinerary::keepsWithin(const Appointment& appointment, std::size_t knots) const {
  if (appointment.isMark()) {
    // A fish plans anew before it would swim its stop, so a mark in there does not count.
    const auto swum = static_cast<double>(knots - 1 - kStopSegments);
    return appointment.time <= start_ + swum * config_.tick &&
           passesMark(config_, trajectory_.first(knots), start_, appointment);
  }
  return std::any_of(flights_.begin(), flights_.end(), [&](const AirTime& flight) {
    const double exit = start_ + flight.take_off * config_.tick;
    return flight.take_off >= 0 && flight.take_off <= static_cast<double>(knots - 1) &&
           exit >= appointment.from && exit <= appointment.to;
  });
}

void closeAppointments(const Config& config, std::span<const Appointment> agenda, const Fish& fish,
                       Tick& tick) {
  const double start = config.timeOf(tick.index);
  CueState& state = tick.cues[fish.id];
  bool on_cue = false;
  for (const Appointment& one : agenda) {
    const bool cue = one.kind == AppointmentKind::kCue;
    on_cue = on_cue || (cue && state.exits[0] >= one.from && state.exits[0] <= one.to);
    if (one.to >= config.timeOf(tick.index + 1)) continue;
    state.returning = state.returning || one.isMark();
    if (one.isMark() ? passesMark(config, tick.trajectoryOf(fish), start, one)
                     : state.hasLeapt(one.from, one.to))
      continue;
    tick.misses.push_back({one.isMark() ? MissKind::kMark : MissKind::kLeap, fish.id, one.time});
    state.owed_leaps += cue ? 1 : 0;
  }
  // Any leap that is not on a cue makes up for one that was missed.
  if (state.exits[0] >= start && !on_cue && state.owed_leaps > 0) --state.owed_leaps;
}

}  // namespace jostle::school
