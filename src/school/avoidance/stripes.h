// The order of the fish in a tick: in stripes of a lattice, so that neighbours are near in memory and so
// that threads can share the work.
#pragma once

#include <functional>

#include "base/executor.h"
#include "school/state/tick.h"
#include "school/state/uniform_grid.h"

namespace jostle::school {

/// Of the lattice. A swimmer's search reaches this far from its own row.
inline constexpr std::uint32_t kStripeRows = 2;

/// Rows of a tick: swimmers from `first`, and those in a leap from `leapers`.
struct Stripe {
  std::uint32_t index;
  std::uint32_t first;
  std::uint32_t leapers;
  std::uint32_t end;
  std::uint32_t first_knot;
};

class Stripes {
 public:
  /// Orders the fish of `last` for the tick that follows, and sizes that tick's arrays. No swimmer may
  /// gain more than `most_gain` in speed.
  void arrange(const Config& config, const Tick& last, double most_gain, Tick& tick);

  /// Those that hold any fish.
  [[nodiscard]] std::span<const Stripe> all() const { return stripes_; }
  /// For each row, that fish's row in the last tick.
  [[nodiscard]] std::span<const std::uint32_t> sources() const { return sources_; }
  [[nodiscard]] const UniformGrid& grid() const { return grid_; }
  /// A swimmer's claim stays this near its anchor, which keeps it from all but the next stripes.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  /// Of the fish that follow the school.
  [[nodiscard]] Vec3 centre() const { return centre_; }

  /// Calls `job` with the index in all() of every stripe, an odd one only once the even ones beside it are
  /// done. Two that run at once are then too far apart to meet, so any number of threads gives one result.
  void forEachInTurn(Executor& pool, const std::function<void(std::uint32_t)>& job) const;

 private:
  void survey(const Config& config, const Tick& last, double most_gain);

  Aabb bounds_;
  Vec3 centre_;
  double reach_ = 0;
  UniformGrid grid_;
  std::vector<Stripe> stripes_;
  Buffer<std::uint32_t> sources_;
  Buffer<std::uint32_t> buckets_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace jostle::school
