// Judges an event that ended blocked: something must touch the selection, and no way on may be open.
#pragma once

#include "pair.h"
#include "support/oracle.h"

namespace jostle::soak {

class Stops {
 public:
  explicit Stops(Verdict& verdict) : verdict_(verdict) {}

  /// `pull` is what is left of the wanted offset, and `axes` span the directions that the selection may take.
  /// `gap` is the largest that any of it has had.
  void judge(const std::vector<Pair*>& pairs, Vec3 pull, std::span<const Vec3> axes, double gap);

 private:
  /// Building the oracle's trees is slow, so they are kept for as long as the two only slide.
  struct Measure {
    testing::Oracle oracle;
    std::optional<Affine> mover;
    std::optional<Affine> other;
  };

  /// An obstacle that a way on must keep clear of.
  struct Neighbour {
    Pair* pair;
    /// A mover that is sunk is judged as if shifted by this, which takes it out.
    Vec3 shift;
    /// Faces that blocked earlier ways, which are tried first.
    std::vector<Leaves> blockers;
    /// How far apart the two are, once that has been measured.
    std::optional<double> rest;
  };

  double distanceOf(const Pair& pair, Vec3 shift);
  void judgeTouch(const std::vector<Pair*>& pairs, double gap);
  void judgeWaysOn(const std::vector<Pair*>& pairs, Vec3 pull, std::span<const Vec3> axes, double gap,
                   bool is_exact);
  static bool mayBeOpen(std::vector<Neighbour>& neighbours, Vec3 way);
  bool isOpen(std::vector<Neighbour>& neighbours, Vec3 way, bool may_use_slack);

  Verdict& verdict_;
  std::map<std::pair<ObjectId, ObjectId>, Measure> measures_;
};

}  // namespace jostle::soak
