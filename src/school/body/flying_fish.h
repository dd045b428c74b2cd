// What the flying fish's mesh and its texture agree on: its outline, and where each piece lies in the
// picture.
#pragma once

#include "jostle/math.h"

namespace jostle::school {

/// A rectangle of the texture. On the body, `along` runs from the nose to the root of the tail and `over`
/// from the belly to the back. On a fin they run from its root to its edge, and from its first ray to its
/// last.
struct TexturePatch {
  double left, bottom, width, height;

  [[nodiscard]] std::array<double, 2> uv(double along, double over) const {
    return {left + width * along, bottom + height * over};
  }
};

/// The gaps between these keep their colours apart when the picture is scaled down.
inline constexpr TexturePatch kBodyPatch{0.02, 0.6, 0.96, 0.38};
inline constexpr TexturePatch kWingPatch{0.02, 0.02, 0.56, 0.52};
inline constexpr TexturePatch kFinPatch{0.64, 0.02, 0.34, 0.52};

inline constexpr double kFishNose = 0.5;
inline constexpr double kFishTailRoot = -0.35;

/// The body's cross-section is an ellipse.
struct BodySection {
  double x;
  double half_height;
  double half_width;
  double middle = 0;  ///< The height of its centre.
};

/// Returns the flying fish's cross-section at `along`, from 0 at the nose to 1 at the root of the tail.
BodySection flyingFishSection(double along);

/// Returns the broad shade at a place in the texture, without its fine marks, in linear RGB.
Vec3 flyingFishColour(double u, double v);

}  // namespace jostle::school
