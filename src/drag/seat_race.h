// The race for a seat: runners go outward from a pose that is not clear, and the nearest always goes next.
//
// Depenetration does the like, but samples thousands of crossings to choose its directions. That is too slow
// for every mouse event, so these runners set out from one crossing, and branch when they meet others.
#pragma once

#include "contact/contact.h"

namespace jostle {

/// A pair of triangles that keeps a selection from being clear, and the two objects as they then stand.
struct Hold {
  ContactId id;
  MeshInstance mover;
  MeshInstance obstacle;
  /// If this is false, one of the two is wholly inside or behind the other, and the pair does not meet.
  bool crosses = true;
};

class SeatRace {
 public:
  /// One runner waits at the shift `start`, to go along the surface's `normal`. `size` and `gap` are the
  /// selection's.
  SeatRace(Vec3 start, Vec3 normal, double size, double gap)
      : normal_(normal), size_(size), gap_(gap), runners_{{start, normal}} {}

  /// Sends off the first runner, and others with it, given what holds the selection at the start.
  void fanOut(const Hold& hold, Vec3 up, Vec3 open_side);
  /// Chooses the nearest runner, which the calls below are about. Returns false if none is this near.
  bool nextWithin(double reach);

  [[nodiscard]] Vec3 shift() const { return runners_[current_].shift(); }
  [[nodiscard]] std::optional<ContactId> lastHold() const { return runners_[current_].last_hold; }
  /// Takes the runner on, at least to where its hold lets go.
  void stride(const std::optional<Hold>& hold);
  void retire() { runners_[current_].is_retired = true; }

 private:
  struct Runner {
    Vec3 origin;
    Vec3 direction;
    Vec3 came_along{};  // the direction of the runner that it branched from
    double distance = 0;
    std::optional<ContactId> last_hold{};
    bool is_retired = false;

    [[nodiscard]] Vec3 shift() const { return origin + direction * distance; }
  };

  void advance(Runner& runner, const std::optional<Hold>& hold) const;
  void branch(const Runner& from, Vec3 way, const Hold& hold);

  Vec3 normal_;
  double size_;
  double gap_;
  std::vector<Runner> runners_;
  std::size_t current_ = 0;
};

}  // namespace jostle
