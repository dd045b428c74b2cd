// The stacks that upright props form as they are poured.
//
// Each prop in a stack may stand on the one beneath it, and yet the stack may lean too far to stand.
#pragma once

#include <map>

#include "dressing/island_stepper.h"

namespace jostle {

class Stacks {
 public:
  /// `settings` says which objects are poured, and must outlive this.
  Stacks(const World& world, ShapeCache& shapes, const TumbleSettings& settings)
      : world_(world), shapes_(shapes), settings_(settings) {}

  /// Returns true if a new prop, which is at rest, would topple one of the props beneath it.
  [[nodiscard]] bool wouldTopple(ObjectId prop) const;
  /// Records what a new prop rests on.
  void add(ObjectId prop);

 private:
  struct Stacked {
    Group supports;
    Group riders;
    /// False if it sits in a hollow of the heap, or if the ground holds it where it could not stand.
    bool may_topple = false;
  };

  [[nodiscard]] Stacked measure(ObjectId prop) const;
  [[nodiscard]] bool stands(const Group& load) const;

  const World& world_;
  ShapeCache& shapes_;
  const TumbleSettings& settings_;
  std::map<ObjectId, Stacked> props_;
};

}  // namespace jostle
