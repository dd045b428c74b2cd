// A fish's agenda is the marks, cues and bursts that it has to keep. Each of those is an appointment.
#pragma once

#include <vector>

#include "school/state/tick.h"
#include "school/steering/leaps/leap_arc.h"

namespace jostle::school {

/// A fish is on its mark within this many lengths of it, and on cue within this many seconds of it.
inline constexpr double kMarkTolerance = 0.1;
inline constexpr double kCueTolerance = 0.1;

enum class AppointmentKind {
  kMark,
  kCue,
  kBurst,
  kLateLeap,  ///< It makes up for a cue that was missed.
};

struct Appointment {
  [[nodiscard]] bool isMark() const { return kind == AppointmentKind::kMark; }

  AppointmentKind kind;
  double time;  ///< As the caller gave it.
  double from;  ///< A leap must leave the water between these two times. For a mark, both are its time.
  double to;
  double aim;  ///< The time between those two that this fish prefers.
  Vec3 point;  ///< Only a mark has one.
};

/// Returns the time up to which the school moves the same if a fish's cues and marks change.
double cuesSameUntil(const Config& config, const FishOverride& old, const FishOverride& now);
/// Returns the time up to which the school moves the same if these bursts replace the config's.
double burstsSameUntil(const Config& config, const Bursts& bursts);

/// Returns a bound on how long before the end of a mark, a cue or a burst any fish starts to plan for it.
double longestNotice(const Config& config);

/// Puts in `agenda`, in the order of their aims, the appointments that a fish has notice of in a tick and
/// that were not over before it. The first tick also lists all that were to happen before the start.
void listAppointments(const Config& config, std::uint32_t id, std::int64_t tick,
                      std::vector<Appointment>& agenda);
/// Returns whether that list holds a burst, which is then so for every fish.
bool hasBurst(const Config& config, std::int64_t tick);

/// Returns how far a point is above the surface.
inline double heightOverWater(const Config& config, Vec3 point, double time) {
  return point.y - config.water.heightAt(point, time);
}

/// A trajectory that starts at a given time, and the flights in it.
class Itinerary {
 public:
  Itinerary(const Config& config, Trajectory trajectory, double start);

  [[nodiscard]] Trajectory trajectory() const { return trajectory_; }
  /// A flight that is under way at the start has a take-off before 0.
  [[nodiscard]] const std::vector<AirTime>& flights() const { return flights_; }
  /// Returns whether the fish is at a mark, or leaves the water in time, if it follows the trajectory.
  [[nodiscard]] bool keeps(const Appointment& appointment) const {
    return keepsWithin(appointment, trajectory_.size());
  }
  /// Returns the same for the first so many knots, the last of which stand for a stop.
  [[nodiscard]] bool keepsWithin(const Appointment& appointment, std::size_t knots) const;

 private:
  const Config& config_;
  Trajectory trajectory_;
  double start_;
  std::vector<AirTime> flights_;
};

/// Adds to the tick's misses each appointment on a fish's agenda that ends in that tick and was not kept. It
/// goes by what the fish really does, so the tick's exits must be in the fish's CueState.
void closeAppointments(const Config& config, std::span<const Appointment> agenda, const Fish& fish,
                       Tick& tick);

}  // namespace jostle::school
