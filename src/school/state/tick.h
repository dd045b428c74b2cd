// A tick is the whole state of a school for one fixed time step. With the config, it gives the next tick.
//
// A fish has an id, which never changes, and a row, which is its place in this tick's arrays. Rows are sorted
// by position again in every tick, so that fish which are near in the water are near in memory.
#pragma once

#include "school/state/buffer.h"
#include "school/state/config.h"
#include "school/state/cue_state.h"
#include "school/state/fish.h"
#include "school/state/formation_state.h"
#include "school/state/trajectory.h"

namespace jostle::school {

/// Where a fish that has just left the water will be while it still drips. A leap is planned whole, so this
/// is known as it begins.
struct DripPath {
  float seconds = 0;                              ///< It is 0 for a fish that makes no flight.
  std::array<std::array<float, 3>, 4> offsets{};  ///< From the splash, at the times of kDripPathShares.
};

/// A splash in school space: a fish's centre crosses the surface.
struct SurfaceCrossing {
  Splash splash;
  std::uint32_t serial = 0;  ///< How many splashes that fish made before this one.
  float size = 1;            ///< The size of that fish.
  double gone = 0;           ///< The time after which none of its spray shows.
  DripPath drip_path{};
};

/// The little that sorting the next tick needs to know of a fish. Sorting is the one step that threads cannot
/// share, so it reads these and not the whole fish.
struct FishProxy {
  double x;  ///< The fish's anchor in the next tick: see anchorOf.
  double z;
  float heading_x;
  float heading_z;
  float reach;  ///< How far its reservation can extend from the anchor, if it does not speed up.
  std::uint32_t id;
  std::uint16_t knot_count;  ///< The length that its trajectory will have.
  bool leaping;
  bool follows;  ///< It follows the school, having no target of its own.

  [[nodiscard]] Vec3 anchor() const { return {x, 0, z}; }
};

/// A miss is found at most this long after its time, on top of the spread of a burst.
inline constexpr double kMissSeconds = 0.5;

struct Tick {
  std::int64_t index = 0;
  Buffer<Fish> fish;          ///< By row.
  Buffer<FishProxy> proxies;  ///< By row.
  Buffer<Knot> knots;         ///< Holds every fish's trajectory.
  Buffer<std::uint32_t> row_of_id;
  /// The crossings of this tick, after the earlier ones whose spray may still show.
  std::vector<SurfaceCrossing> crossings;
  /// What was found in this tick to have been missed. The time of each may be earlier: see kMissSeconds.
  std::vector<Miss> misses;
  std::vector<CueState> cues;  ///< By id. It is empty while no fish has notice of a mark, a cue or a burst.
  FormationState formation;
  RouteBook routes;
  Vec3 target;           ///< Where the locator is.
  Vec3 target_velocity;  ///< The locator's velocity, smoothed over the last few ticks.

  [[nodiscard]] Trajectory trajectoryOf(const Fish& one) const {
    return {&knots[one.first_knot], one.knot_count};
  }
  /// Returns the memory that the tick holds.
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Tick) + fish.capacity() * sizeof(Fish) + proxies.capacity() * sizeof(FishProxy) +
           knots.capacity() * sizeof(Knot) + row_of_id.capacity() * sizeof(std::uint32_t) +
           crossings.capacity() * sizeof(SurfaceCrossing) + misses.capacity() * sizeof(Miss) +
           cues.capacity() * sizeof(CueState) + formation.bytes() + routes.bytes();
  }
};

}  // namespace jostle::school
