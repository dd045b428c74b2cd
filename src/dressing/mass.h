// Where an object's weight is, for any triangle soup.
#pragma once

#include <unordered_map>

#include "collision/body.h"

namespace jostle {

struct Mass {
  double amount = 0;
  Vec3 centre;

  void include(const Mass& other) {
    if (other.amount <= 0) return;
    amount += other.amount;
    centre = lerp(centre, other.centre, other.amount / amount);
  }
};

/// Weighs each mesh once. Everything has the same density, and a sheet has a little thickness.
class Scales {
 public:
  /// Never weightless.
  Mass weigh(const Body& body);

 private:
  struct Weighed {
    Mass volume;
    Mass area;
  };
  static Weighed measure(const MeshData& mesh);

  std::unordered_map<const MeshData*, Weighed> known_;
};

}  // namespace jostle
