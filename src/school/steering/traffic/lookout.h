// The lookout sees where the traffic will be at a series of times from now, and says roughly how much room a
// fish would have. The times start a tick apart and then spread out, since the far future needs less detail.
#pragma once

#include "school/state/config.h"
#include "school/state/distance_octree.h"

namespace jostle::school {

/// However slow its school, a fish gets out of the way as if it cruised at this many lengths a second.
inline constexpr double kLeastEvasionCruise = 1.5;

/// A moving obstacle during one step, which is the time from one look to the next.
struct Glimpse {
  Aabb bounds;
  /// These carry a point into the field, at the start of the step and at its end.
  Affine first_inward;
  Affine last_inward;
  /// It is null if the obstacle spins too fast to follow, as a propeller does. Its bounds then stand for it.
  const DistanceOctree* field = nullptr;
};

struct Sighting {
  const MovingMesh* obstacle = nullptr;
  /// Fish heed it this many seconds ahead. A bulky one takes longer to get round.
  double horizon = 0;
  Aabb bounds;                    ///< Holds it until the horizon.
  Aabb whole_bounds;              ///< Holds it until the last look.
  std::vector<Glimpse> glimpses;  ///< One for each step. Those past the horizon have only their bounds.
};

class Lookout {
 public:
  /// Even the shortest ticks need no more steps than this.
  static constexpr std::size_t kMostSteps = 32;

  explicit Lookout(const Config& config);

  /// Looks ahead from the start of a tick.
  void prepare(double time);

  [[nodiscard]] double time() const { return time_; }
  /// Returns the seconds from now to each look. A step has the index of the look that starts it, and the
  /// first steps are the segments of a swim.
  [[nodiscard]] std::span<const double> looks() const { return looks_; }
  [[nodiscard]] std::span<const Sighting> sightings() const { return sightings_; }
  /// Returns a box that holds the fish of the leaders for as long as swimmers heed them.
  [[nodiscard]] const Aabb& leaderBounds() const { return leader_bounds_; }

  /// Returns false if an obstacle stays out of a box between two times.
  [[nodiscard]] bool mayEnter(const Sighting& sighting, const Aabb& box, double begin, double end) const;
  /// These two return about how near the traffic comes to a point that moves straight through a step, or
  /// `enough` if it stays further away. Inside, the answer is negative.
  [[nodiscard]] static double roomBeside(const Glimpse& glimpse, Vec3 from, Vec3 to, double enough);
  [[nodiscard]] double roomAmongLeaders(std::size_t step, Vec3 from, Vec3 to, double enough) const;

 private:
  void sight(const MovingMesh& obstacle, Sighting& sighting);
  const DistanceOctree& fieldOf(const MovingMesh& obstacle, const Mat3& stretch);
  void trimFields();

  const Config& config_;
  double time_ = 0;
  std::vector<double> looks_;
  std::vector<Sighting> sightings_;
  Aabb leader_bounds_;
  /// There is a field for each mesh and rounded stretch. They are a cache, which outlives the tick.
  std::map<const MeshData*, std::map<std::array<double, 9>, DistanceOctree>> fields_;
};

}  // namespace jostle::school
