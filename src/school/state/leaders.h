// The schools that this one yields to, as capsules in this school's space.
//
// A leader has ticks of its own, so its motion is kept in slabs of time, one for each of those. The timeline
// fetches the slabs that a tick may look at before the tick starts, and the tick then only reads them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "school/state/clock.h"
#include "school/state/look_ahead.h"
#include "school/state/moving_capsule.h"
#include "school/state/uniform_grid.h"

namespace jostle::school {

/// A swimmer looks this many seconds ahead for the fish of another school.
inline constexpr double kLeaderLookSeconds = 1.5;

/// A leader's fish during one of its ticks, sorted into a loose grid.
class LeaderSlab {
 public:
  explicit LeaderSlab(std::span<const MovingCapsule> capsules);

  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  /// Calls `visit` with each capsule that may enter a box.
  template <class Visit>
  void forEachNear(const Aabb& box, const Visit& visit) const {
    if (!intersect(box, bounds_)) return;
    const Vec3 low = max(box.low - reach_, bounds_.low);
    const Vec3 high = min(box.high + reach_, bounds_.high);
    const std::int64_t first_column = grid_.column(low.x);
    const std::int64_t first_row = grid_.row(low.z);
    const std::int64_t last_column = std::min(grid_.column(high.x), first_column + grid_.columns - 1);
    const std::int64_t last_row = std::min(grid_.row(high.z), first_row + grid_.rows - 1);
    for (std::int64_t row = first_row; row <= last_row; ++row) {
      // The cells of a row lie together, but for where the grid wraps round.
      const std::uint32_t first = grid_.cell(first_column, row);
      const std::uint32_t last = grid_.cell(last_column, row);
      if (last < first) visitCells(first, grid_.cell(-1, row), box, visit);
      visitCells(last < first ? grid_.cell(0, row) : first, last, box, visit);
    }
  }

 private:
  template <class Visit>
  void visitCells(std::uint32_t first, std::uint32_t last, const Aabb& box, const Visit& visit) const {
    for (std::uint32_t k = cell_starts_[first]; k < cell_starts_[last + 1]; ++k) {
      if (intersect(box, boxes_[k])) visit(capsules_[k]);
    }
  }

  Aabb bounds_;
  Vec3 reach_;  // no box extends further than this from its centre
  UniformGrid grid_;
  std::vector<std::uint32_t> cell_starts_;
  std::vector<Aabb> boxes_;
  std::vector<MovingCapsule> capsules_;
};

class Leader {
 public:
  /// Returns the leader's fish from one time to another, which both lie in one of its ticks.
  using SlabReader = std::function<std::vector<MovingCapsule>(double, double, const Progress&)>;

  /// There is a slab for each tick of `clock`.
  Leader(TickClock clock, SlabReader reader) : clock_(clock), reader_(std::move(reader)) {}

  [[nodiscard]] double slabSeconds() const { return clock_.seconds; }
  /// Makes sure of the slabs from `begin` to `end`, and lets go of those that have long been unused. The
  /// follower asks once every `tick`.
  void fetch(double begin, double end, double tick, const Progress& progress);
  /// Drops every slab that reaches past `time`.
  void forgetAfter(double time);

  /// Calls `visit(slab, from, until)` for each slab's part of a stretch of time, which must be fetched.
  template <class Visit>
  void forEachSlab(double begin, double end, const Visit& visit) const {
    std::int64_t index = clock_.tickAt(begin);
    for (auto kept = slabs_.find(index);; ++kept) {
      JOSTLE_ASSERT(kept != slabs_.end() && kept->first == index);
      const double next = clock_.timeOf(++index);
      visit(kept->second.slab, begin, std::min(next, end));
      if (next >= end) return;
      begin = next;
    }
  }

 private:
  struct KeptSlab {
    LeaderSlab slab;
    std::int64_t last_fetch;
  };

  TickClock clock_;
  SlabReader reader_;
  std::map<std::int64_t, KeptSlab> slabs_;
  std::int64_t fetches_ = 0;
};

struct Leaders {
  std::vector<std::shared_ptr<Leader>> all;
  LookAhead look_ahead{kLeaderLookSeconds};
};

/// Returns when two capsules first touch between two times, if they do.
std::optional<double> firstTouch(const MovingCapsule& a, const MovingCapsule& b, double begin, double end);

}  // namespace jostle::school
