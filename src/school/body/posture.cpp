// The ready-made poses for instancers, numbered as nearestPose numbers them.
#include "school/body/posture.h"

#include "base/check.h"

namespace jostle {

Joints FishBody::pose(int index) {
  using namespace school;
  checkBetween(index, 0, kPoses - 1, "index");
  if (index < kBeatPoses) return jointsOf(anglesOf({static_cast<float>(index) / kBeatPoses, 1}));
  const int arch = 1 + (index - kBeatPoses) / kTwistPoses;
  const int twist = (index - kBeatPoses) % kTwistPoses - kTwistPoses / 2;
  return jointsOf(anglesOf(
      {0, 0, 0, static_cast<float>(arch) * kArchPoseStep, static_cast<float>(twist) * kTwistPoseStep}));
}

}  // namespace jostle
