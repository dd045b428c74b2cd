// A selection may be balanced on an edge or a corner: its contacts hold it, yet a nudge would set it free.
#pragma once

#include "drag/constrained_move.h"

namespace jostle {

class SaddleEscape {
 public:
  /// `pull` is the way that the selection wants to go, along the `axes`. The collider must outlive this,
  /// and be where the `holds` held it at every call.
  SaddleEscape(const Mover& mover, std::span<const ActiveContact> holds, Vec3 pull,
               std::span<const Vec3> axes);

  /// Takes account of more pairs.
  void learn(std::span<const ActiveContact> holds);
  /// The nudge after which the known pairs allow the most gain, if they allow any. None is given twice.
  std::optional<Vec3> next();

 private:
  static constexpr int kWays = 12;

  struct Known {
    ContactPoint pair;
    double gap;    // what it must keep
    bool is_firm;  // no nudge changes its plane
  };

  struct Nudge {
    int way;
    Vec3 by;
  };

  void learn(const ContactId& touch);
  /// Learns the pairs round each brink. False if there are so many that the surfaces touch all over.
  bool lookAround();
  /// The step nearest to `goal` that the known pairs allow, once the selection is shifted `by`.
  [[nodiscard]] std::optional<Vec3> allowed(Vec3 by, Vec3 goal);
  [[nodiscard]] Vec3 way(int k) const;
  std::optional<Nudge> best();

  const Mover& mover_;
  Vec3 pull_;
  std::span<const Vec3> axes_;
  std::vector<Known> known_;
  std::vector<HalfSpace> spaces_;
  double gap_ = 0;
  bool has_looked_ = false;
  std::array<bool, kWays> is_spent_{};
};

}  // namespace jostle
