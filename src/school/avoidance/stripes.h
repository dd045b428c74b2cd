// Sorts the fish of a tick into stripes of a uniform grid. Neighbours are then near in memory, and threads
// can share the work by a red-black schedule: stripes that run at the same time are too far apart to meet.
#pragma once

#include <functional>

#include "school/state/tick.h"
#include "school/state/uniform_grid.h"
#include "school/state/workers.h"

namespace jostle::school {

/// A stripe is this many rows of the grid. A swimmer's search reaches as far from its own row.
inline constexpr std::uint32_t kStripeRows = 2;

/// A swimmer's reservation extends from its anchor by about the way that it swims in this many ticks, plus a
/// share of its length.
inline constexpr double kReachTicks = 1.25;
inline constexpr float kReachLengths = 0.6F;

/// The fish of one stripe are a range of a tick's rows: first the swimmers, and then those in a leap.
struct Stripe {
  std::uint32_t index;  ///< Its place in the grid, where empty stripes count too.
  std::uint32_t first;
  std::uint32_t first_leaper;
  std::uint32_t end;
  std::uint32_t first_knot;  ///< Where its trajectories start in Tick::knots.
};

class Stripes {
 public:
  /// Gives each fish of `last` its row in `tick`, and sizes the arrays of `tick`. No swimmer may gain more
  /// speed than `most_gain` in that tick.
  void arrange(const Config& config, const Tick& last, double most_gain, Tick& tick);

  /// Returns the stripes that hold any fish.
  [[nodiscard]] std::span<const Stripe> all() const { return stripes_; }
  /// Returns, for each row of the new tick, the row that its fish had in the last.
  [[nodiscard]] std::span<const std::uint32_t> lastRows() const { return last_rows_; }
  [[nodiscard]] const UniformGrid& grid() const { return grid_; }
  /// Returns how near its anchor a swimmer's reservation must stay. It can then meet only the swimmers of its
  /// own stripe and of the two beside it.
  [[nodiscard]] double reach() const { return reach_; }
  /// Returns the box round all the anchors.
  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  /// Returns the mean anchor of the fish that follow the school.
  [[nodiscard]] Vec3 centre() const { return centre_; }

  /// Calls `job` with each index into all(). An odd stripe starts only when the even ones beside it are done,
  /// so any number of threads gives the same result.
  void forEachInTurn(Workers& workers, const std::function<void(std::uint32_t)>& job) const;

 private:
  void fitGrid(const Config& config, const Tick& last, double most_gain);
  /// Finds the rows of each bucket and stripe, and returns the number of knots that all of them need.
  std::uint32_t countFish(const Tick& last);
  void assignRows(const Tick& last, Tick& tick);
  [[nodiscard]] std::vector<std::uint32_t> turnOrder(std::size_t threads) const;

  Aabb bounds_;
  Vec3 centre_;
  double reach_ = 0;
  UniformGrid grid_;
  std::vector<Stripe> stripes_;
  Buffer<std::uint32_t> last_rows_;
  Buffer<std::uint32_t> buckets_;             // the bucket of each fish, by its last row
  std::vector<std::uint32_t> bucket_starts_;  // the next free row of each bucket
};

}  // namespace jostle::school
