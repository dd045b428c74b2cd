#include "drag/blockers.h"

namespace jostle {
namespace {

/// A contact opposes a way if the cosine between that and its normal is below the negative of this.
constexpr double kLeastOpposition = 0.1;

}  // namespace

std::vector<ObjectId> blockersAmong(std::span<const Contact> contacts, const Grip& grip, const Pose& now,
                                    const Pose& wanted) {
  Pose grown = now;
  grown.scale = wanted.scale;
  const Mat3 growth = grip.completed(grown).linear * inverse(now.linear) - Mat3{};
  std::vector<std::pair<double, ObjectId>> ranked;
  for (const Contact& contact : contacts) {
    const Vec3 arm = contact.point - grip.pivot - now.offset;
    const Vec3 way = wanted.offset - now.offset + cross(now.turn_left, arm) + growth * arm;
    ranked.emplace_back(dot(normalized(way), contact.normal), contact.object);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<ObjectId> blockers;
  for (const auto& [cosine, id] : ranked) {
    if (cosine > -kLeastOpposition && !blockers.empty()) break;
    if (std::find(blockers.begin(), blockers.end(), id) == blockers.end()) blockers.push_back(id);
  }
  return blockers;
}

}  // namespace jostle
