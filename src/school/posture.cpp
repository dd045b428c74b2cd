// A wave one body long runs from nose to tail, with the envelope that Videler gives. Each of the four
// parts lies along the chord of its quarter.
#include "school/posture.h"

#include "base/check.h"

namespace jostle {
namespace school {
namespace {

constexpr int kBeatPoses = 16;
constexpr int kTwistPoses = 5;
constexpr std::array kArches{0.35, 0.7, 1.05};
constexpr double kTwistPoseStep = 0.5;
static_assert(kBeatPoses + kTwistPoses * kArches.size() == FishBody::kPoses);

/// For each part, its angle to the fish's heading at beat 0 and a quarter beat later.
const std::array<std::array<double, 2>, 4> kWave = [] {
  const auto sideways = [](double s, double beat) {
    return (0.02 - 0.08 * s + 0.16 * s * s) * std::sin(2 * kPi * (beat - s));
  };
  std::array<std::array<double, 2>, 4> wave{};
  for (int part = 0; part < 4; ++part) {
    for (int k = 0; k < 2; ++k)
      wave[part][k] = 4 * (sideways((part + 1) / 4.0, k / 4.0) - sideways(part / 4.0, k / 4.0));
  }
  return wave;
}();

}  // namespace

Joints jointsOf(const Posture& posture) {
  constexpr std::array kBend{0.26, 0.09, -0.1, -0.34};
  const auto angle = static_cast<float>(2 * kPi * posture.beat);
  const double cosine = std::cos(angle) * posture.effort;
  const double sine = std::sin(angle) * posture.effort;
  Joints parts;
  for (int k = 0; k < 4; ++k) {
    parts[k] = {1.7 * kBend[k] * posture.twist,
                kWave[k][0] * cosine + kWave[k][1] * sine + kBend[k] * posture.curl,
                -1.25 * kBend[k] * posture.arch};
  }
  return {parts[0] - parts[1], parts[1], parts[2] - parts[1], parts[3] - parts[2]};
}

int nearestPose(const Posture& posture) {
  const auto nearest = [](double value, int count) {
    return std::clamp(static_cast<int>(value + 0.5), 0, count - 1);
  };
  if (posture.arch < kArches[0] / 2) return static_cast<int>(posture.beat * kBeatPoses + 0.5) % kBeatPoses;
  return kBeatPoses + kTwistPoses * nearest(posture.arch / kArches[0] - 1, kArches.size()) +
         nearest(posture.twist / kTwistPoseStep + (kTwistPoses - 1) / 2.0, kTwistPoses);
}

double addFlight(Posture& posture, double progress, double flourish) {
  if (progress <= 0 || progress >= 1) return 0;
  const double hump = 4 * progress * (1 - progress);
  const double aloft = hump * hump;
  posture.effort *= 1 - 0.75 * hump;
  posture.curl += 0.9 * flourish * aloft * (1 - 2 * progress);
  posture.arch = std::min(1.3, 0.3 + 0.7 * std::abs(flourish)) * hump * std::min(1.0, 4 * std::abs(flourish));
  // The head leads the roll and the tail follows, so the body twists one way and then back.
  posture.twist = std::clamp(2.6 * flourish * hump * (1 - 2 * progress), -1.5, 1.5);
  return 1.1 * flourish * aloft;
}

}  // namespace school

Joints FishBody::pose(int index) {
  using namespace school;
  checkBetween(index, 0, kPoses - 1, "index");
  if (index < kBeatPoses) return jointsOf({1.0 * index / kBeatPoses, 1});
  const int aloft = index - kBeatPoses;
  return jointsOf({0, 0, 0, kArches[aloft / kTwistPoses],
                   (aloft % kTwistPoses - (kTwistPoses - 1) / 2.0) * kTwistPoseStep});
}

}  // namespace jostle
