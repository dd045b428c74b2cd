#include "dressing/audit/near_twin.h"

#include "contact/gap.h"
#include "contact/overlap.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// The surface of a near twin is within this share of its size of the other's. Along each axis it is off by
/// no more than the second share of its width, which tells it from a plate that is sunk in a stack.
constexpr double kMostNearTwinOffset = 0.05;
constexpr double kMostNearTwinShift = 0.15;
constexpr std::size_t kNearTwinSamples = 256;

}  // namespace

bool isNearTwin(const AuditedSet& set, const Clash& clash) {
  // A copy may have other things parented to it than its original has, so the main parts are compared.
  const World& world = set.world();
  const auto mainPartOf = [&](PropId prop) {
    const std::vector<MeshInstance> parts = instancesOf(world, set.partsOf(prop));
    return *std::max_element(parts.begin(), parts.end(), [](const MeshInstance& a, const MeshInstance& b) {
      return a.size() < b.size();
    });
  };
  const MeshInstance a = mainPartOf(clash.prop);
  const MeshInstance b = mainPartOf(clash.other);
  const auto isInLine = [&](Vec3 column) {
    const Vec3 axis = normalized(column);
    return std::abs(dot(a.centre() - b.centre(), axis)) <=
           kMostNearTwinShift * widthAlong(a, axis) + kTouchGaps * gapOf(world, a);
  };
  const auto& [x, y, z] = a.matrix.linear.column;
  return isInLine(x) && isInLine(y) && isInLine(z) &&
         areTwins(a, b, kMostNearTwinOffset * a.size(), kNearTwinSamples);
}

}  // namespace jostle
