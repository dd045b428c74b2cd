// Saddle escape: a selection may be balanced on an edge or a corner, where its contacts hold it although a
// nudge would set it free. This finds such nudges.
#pragma once

#include "contact/qp.h"
#include "drag/mover.h"

namespace jostle {

class SaddleEscape {
 public:
  /// `pull` is the way that the selection wants to go, along the `axes`. The mover must outlive this, and at
  /// every call it must be where the `active` contacts held it.
  SaddleEscape(const Mover& mover, std::span<const ActiveContact> active, Vec3 pull,
               std::span<const Vec3> axes);

  /// Takes account of more contacts.
  void learn(std::span<const ActiveContact> active);
  /// Returns the nudge after which the known contacts allow the most gain, if they allow any. It never
  /// returns the same one twice.
  std::optional<Vec3> nextNudge();

 private:
  /// The number of directions that are tried, all round the pull.
  static constexpr int kWays = 12;

  struct Known {
    ContactPoint contact;
    double gap;    // the distance that it must keep
    bool is_firm;  // true if no nudge can change its plane
  };

  struct Nudge {
    int way;
    Vec3 by;
  };

  void learn(const ContactId& id);
  bool lookAround();
  [[nodiscard]] std::optional<Vec3> allowed(Vec3 by, Vec3 goal);
  [[nodiscard]] std::array<Vec3, kWays> ways() const;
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
