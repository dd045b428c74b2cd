// The basic poses for instancers, numbered as nearestPose numbers them, and the check on a caller's postures.
#include "school/body/posture.h"

#include "base/check.h"

namespace jostle {
namespace school {

Posture basicPosture(int index) {
  if (index < kBeatPoses) return {static_cast<float>(index) / kBeatPoses, 1};
  const int arch = 1 + (index - kBeatPoses) / kTwistPoses;
  const int twist = (index - kBeatPoses) % kTwistPoses - kTwistPoses / 2;
  return {0, 0, 0, static_cast<float>(arch) * kArchPoseStep, static_cast<float>(twist) * kTwistPoseStep};
}

void checkPostures(std::span<const Posture> postures) {
  constexpr float kMost = 1e4F;
  for (std::size_t k = 0; k < postures.size(); ++k) {
    const auto& [beat, effort, curl, arch, twist, air] = postures[k];
    for (const float number : {beat, effort, curl, arch, twist, air}) {
      if (!(std::abs(number) <= kMost))
        refuse(element("postures", k), " holds ", number, ", which is not a number within ", kMost, " of 0");
    }
    if (beat < 0) refuse(element("postures", k), " has a beat of ", beat, ", but a beat is never negative");
  }
}

}  // namespace school

Joints FishBody::pose(int index) {
  checkBetween(index, 0, kPoses - 1, "index");
  return school::jointsOf(school::anglesOf(school::basicPosture(index)));
}

}  // namespace jostle
