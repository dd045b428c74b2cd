// Steers fish clear of single neighbours, by where each pair will be at its closest approach.
//
// A reservation is three ticks long. Where ticks are short, as they are for slow or tiny fish, it warns of a
// neighbour only at the last moment, and the fish would bump and stop. This gives the earlier warning.
#pragma once

#include "school/state/tick.h"
#include "school/state/uniform_grid.h"
#include "school/state/workers.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

class Neighbours {
 public:
  explicit Neighbours(const Config& config);

  /// Returns whether this school needs the earlier warning.
  [[nodiscard]] bool isNeeded() const { return needed_; }
  /// Every few ticks, works out each swimmer's Fish::give_way. The fish must have been moved on.
  void look(Tick& tick, Workers& workers);

 private:
  struct Neighbour {
    Vec3 position;
    Vec3 velocity;
    Vec3 half_spine;
    double radius;
    std::uint32_t row;
    bool is_leap;  // it is a piece of the way that a leaper has reserved
  };

  void gather(const Tick& tick);
  void sortIntoCells(double range);
  /// Returns the way in which a fish should move to keep clear of the others. It is about 1 long at a touch.
  [[nodiscard]] Vec3 pushOn(const Neighbour& fish, double horizon) const;

  const Config& config_;
  bool needed_;
  UniformGrid grid_;
  std::vector<std::uint32_t> cell_starts_;
  std::vector<Neighbour> gathered_;
  std::vector<Neighbour> sorted_;
};

/// Bends the motion that a swimmer desires by what Neighbours::look last found for it.
void giveWay(const Fish& fish, const Knot& now, DesiredMotion& desired);

}  // namespace jostle::school
