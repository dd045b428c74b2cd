// What the code that places spray needs to know of its meshes.
#pragma once

#include <cstdint>

namespace jostle::school {

/// A ring or a crown passes through this many meshes. Its growth is in its scale, which is continuous, so the
/// meshes need only be fine enough for the details.
inline constexpr int kSpraySteps = 16;

/// A ring's mesh is an arc of radius 1 that reaches this many radians to each side of +X. A longer one could
/// not follow a wave.
inline constexpr double kHalfArc = 1.0;
inline constexpr int kRingVariants = 3;

/// The variants of the crown, in the order of its meshes. A fish heads along +X. The first three are round,
/// and may be spun about +Y.
enum class CrownForm : std::uint8_t {
  kDive,
  kOtherDive,
  kBreach,
  kSkim,
  kOtherSkim,
  kTakeOff,
  kOtherTakeOff
};

}  // namespace jostle::school
