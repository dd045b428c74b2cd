// Bedding: props that are at rest sink straight down into the ground, each by a share of its own size.
#pragma once

#include "dressing/attempt.h"

namespace jostle {

/// Beds each group that rests on the ground by the share `bed` of its size, and lowers what rests on it. The
/// ground is what lies beneath a group and is not one of the groups. A group stops short at anything else,
/// and before it would be buried. One that is bedded already does not move. The `others` are no ground
/// either.
void bedIn(Transaction& transaction, std::span<const Group> groups, double bed, const Progress& progress,
           std::span<const ObjectId> others = {});

/// Returns the rising unit directions along which a part may have been bedded: up, as when it is dropped, and
/// its own axes, as when it is strewn.
std::vector<Vec3> bedAxesOf(const MeshInstance& part, Vec3 up);

/// How a call beds its groups.
struct Bedding {
  double bed = 0;
  /// The call's other props. They stand still, but they are no ground.
  std::span<const ObjectId> others{};
};

/// Returns the indices of the groups that are not yet held by the ground, as bedIn() would leave them.
std::vector<std::size_t> findUnbedded(const World& world, std::span<const Group> groups,
                                      const Bedding& bedding, const Progress& progress);

/// Brings the groups to rest by the attempt `land`, and beds them, as moveOrLeave() does with any attempt.
std::vector<std::size_t> landAndBed(Transaction& transaction, std::span<const Group> groups,
                                    const Attempt& land, const Bedding& bedding, const Progress& progress,
                                    Reasons<std::size_t>* reasons);

}  // namespace jostle
