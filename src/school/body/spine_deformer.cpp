#include "school/body/spine_deformer.h"

namespace jostle::school {

Quat jointTurn(JointAngles angles) {
  return fromTurn({0, angles.y, 0}) * fromTurn({0, 0, angles.z}) * fromTurn({angles.x, 0, 0});
}

PartBlend::PartBlend(double station) {
  const double place = std::clamp(4 * station + 1.5, 0.0, 3.0);
  const auto part = std::min<std::size_t>(static_cast<std::size_t>(place), 2);
  behind = kTailToHead[part];
  ahead = kTailToHead[part + 1];
  share = place - static_cast<double>(part);
}

SpineDeformer::SpineDeformer(const Joints& joints) {
  // Chain the joints into the orientation of each part.
  const Quat upper = jointTurn(joints[1]);
  const Quat lower = upper * jointTurn(joints[2]);
  const std::array parts{upper * jointTurn(joints[0]), upper, lower, lower * jointTurn(joints[3])};

  // Walk along the spine, and give each cross-section a frame that blends the two parts nearest it.
  for (int k = 0; k <= kPieces; ++k) {
    const PartBlend blend(1.0 * k / kPieces - 0.5);
    const Quat behind = parts[blend.behind];
    sections_[k].linear =
        toMat3(behind * fromTurn(toTurn(conjugate(behind) * parts[blend.ahead]) * blend.share));
    if (k == 0) continue;
    const Vec3 along = normalized(sections_[k - 1].linear.column[0] + sections_[k].linear.column[0]);
    sections_[k].translation = sections_[k - 1].translation + along / kPieces;
  }

  // The middle of the spine stays at the origin.
  const Vec3 middle = sections_[kPieces / 2].translation;
  for (Affine& section : sections_) section.translation -= middle;
}

}  // namespace jostle::school
