// Turns the way that a fish is moving into the angles of its joints, by a travelling wave along the body.
//
// All of this is inline and free of branches, so that compilers turn a loop over fish into vector code.
#pragma once

#include <cmath>
#include <numbers>

#include "jostle/fish_body.h"
#include "school/state/clamp.h"

namespace jostle::school {

// The basic poses are one beat of the tail, followed by each pairing of an arch with a twist.
inline constexpr int kBeatPoses = 16;
inline constexpr int kTwistPoses = 5;
inline constexpr int kArchPoses = 3;
inline constexpr float kTwistPoseStep = 0.5F;
inline constexpr float kArchPoseStep = 0.35F;
static_assert(kBeatPoses + kTwistPoses * kArchPoses == FishBody::kPoses);

Posture basicPosture(int index);
void checkPostures(std::span<const Posture> postures);

/// Returns how fully an artist's own swim cycle plays. It is never exaggerated.
inline float cycleShare(const Posture& posture) { return std::clamp(posture.effort, 0.0F, 1.0F); }

/// Returns the sine of an angle in turns, to within 0.0002. The angle must not be negative.
inline float sineOfTurns(float turns) {
  const float x = 1 - 2 * (turns - static_cast<float>(static_cast<int>(turns)));
  const float hump = x * (1 - std::abs(x));
  return hump * (std::numbers::pi_v<float> + std::abs(hump) * (3.1416F + 1.168F * std::abs(hump)));
}

/// The angles of Joints in single precision: about X, Y and Z for each part against its parent.
using FlatJoints = std::array<float, 12>;

inline FlatJoints anglesOf(const Posture& posture) {
  // A wave one body long runs from nose to tail, of amplitude 0.02 - 0.08 s + 0.16 s^2 (after Videler).
  // These are its offsets at the ends of the four parts, at beat 0 and a quarter beat later. Each part lies
  // along its chord.
  constexpr std::array kAtBeat{0.0F, -0.01F, 0.0F, 0.05F, 0.0F};
  constexpr std::array kAtQuarter{0.02F, 0.0F, -0.02F, 0.0F, 0.1F};

  const float cosine = 4 * sineOfTurns(posture.beat + 0.25F) * posture.effort;
  const float sine = 4 * sineOfTurns(posture.beat) * posture.effort;
  const auto sway = [&](int k) {
    return (kAtBeat[k + 1] - kAtBeat[k]) * cosine + (kAtQuarter[k + 1] - kAtQuarter[k]) * sine;
  };
  // In a steady bend each part turns by this much. Its joint turns by the difference from its parent.
  constexpr std::array kBend{0.26F, 0.09F, -0.1F, -0.34F};
  constexpr std::array kOwn{kBend[0] - kBend[1], kBend[1], kBend[2] - kBend[1], kBend[3] - kBend[2]};
  const float twist = 1.7F * posture.twist;
  const float arch = -1.25F * posture.arch;
  return {kOwn[0] * twist, kOwn[0] * posture.curl + sway(0) - sway(1), kOwn[0] * arch,
          kOwn[1] * twist, kOwn[1] * posture.curl + sway(1),           kOwn[1] * arch,
          kOwn[2] * twist, kOwn[2] * posture.curl + sway(2) - sway(1), kOwn[2] * arch,
          kOwn[3] * twist, kOwn[3] * posture.curl + sway(3) - sway(2), kOwn[3] * arch};
}

inline Joints jointsOf(const FlatJoints& a) {
  return {{{a[0], a[1], a[2]}, {a[3], a[4], a[5]}, {a[6], a[7], a[8]}, {a[9], a[10], a[11]}}};
}

/// Returns the index of the nearest of the basic poses.
inline int nearestPose(const Posture& posture) {
  const auto nearest = [](float value, float most) {
    return static_cast<int>(fastClamp(value + 0.5F, 0, most));
  };
  const int arch = nearest(posture.arch / kArchPoseStep, kArchPoses);
  const int twist = nearest(posture.twist / kTwistPoseStep + (kTwistPoses - 1) / 2.0F, kTwistPoses - 1);
  const int beat = nearest(posture.beat * kBeatPoses, 1e6F) & (kBeatPoses - 1);
  return arch == 0 ? beat : kBeatPoses + kTwistPoses * (arch - 1) + twist;
}

/// Where a fish is in its time out of the water.
struct Flight {
  float progress = 0;  ///< From 0 as it leaves the water to 1 as it lands.
  float seconds = 0;   ///< How long that takes.
  float flourish = 0;  ///< How much it twists. The sign gives the side.
  float gliding = 0;   ///< From 0 for a leap to 1 for a glide.
};

/// Wings open in this many seconds after a fish leaves the water, and fold in as many before it lands.
inline constexpr float kWingSeconds = 0.16F;
/// A glider has gone straight and still this many seconds into its flight.
inline constexpr float kStraighteningSeconds = 0.25F;

/// Adds what a fish does in the air, and returns its roll in radians. Before and after the flight it adds
/// nothing.
inline float addFlight(Posture& posture, const Flight& flight) {
  const float share = fastClamp(flight.progress, 0, 1);
  const float hump = 4 * share * (1 - share);
  const float aloft = hump * hump;
  const float flourish = flight.flourish;
  const float vigour = std::abs(flourish);
  const float from_water = (0.5F - std::abs(share - 0.5F)) * flight.seconds;
  const auto after = [&](float seconds) { return smoothStep(from_water * (1 / seconds)); };
  const float supple = 1 - flight.gliding * after(kStraighteningSeconds);
  posture.air = after(kWingSeconds);
  // Toward the top of the flight the tail beats less, and the body curls and arches.
  posture.effort *= supple * (1 - 0.75F * hump);
  posture.curl = supple * (posture.curl + 0.9F * flourish * aloft * (1 - 2 * share));
  posture.arch =
      supple * (posture.arch + fastClamp(0.3F + 0.7F * vigour, 0, 1.3F) * hump * fastClamp(4 * vigour, 0, 1));
  // The head leads the roll and the tail follows, so the body twists one way and then back.
  posture.twist = supple * fastClamp(2.6F * flourish * hump * (1 - 2 * share), -1.5F, 1.5F);
  return 1.1F * flourish * aloft;
}

}  // namespace jostle::school
