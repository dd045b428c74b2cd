// Paints the flying fish: a deep blue back over silver flanks, with scales, an eye, a gill cover and rayed
// fins.
#include "base/random.h"
#include "jostle/fish_body.h"
#include "school/body/flying_fish.h"
#include "school/state/clamp.h"

namespace jostle {
namespace school {
namespace {

// The paint is mixed as the square roots of linear colours, which are close to sRGB.
constexpr Vec3 kBackPaint{0.05, 0.13, 0.32};
constexpr Vec3 kStripePaint{0.13, 0.45, 0.72};
constexpr Vec3 kFlankPaint{0.74, 0.82, 0.88};
constexpr Vec3 kBellyPaint{0.94, 0.94, 0.92};
constexpr Vec3 kInkPaint{0.02, 0.03, 0.06};
constexpr Vec3 kIrisPaint{0.85, 0.83, 0.68};
constexpr Vec3 kMembranePaint{0.25, 0.38, 0.6};
constexpr Vec3 kPaleMembranePaint{0.72, 0.8, 0.88};

/// Returns the brightness of overlapping scales. `along` and `over` count their rows.
double scaleShade(double along, double over) {
  // Each scale is a disc that covers the root of those behind it, so the first to hold a place is on top.
  for (int row = static_cast<int>(along) - 1;; ++row) {
    const double shifted = over + 0.5 * (row & 1);
    const double file = std::floor(shifted);
    const double reach = length(Vec3{(along - row) * 0.6, shifted - file - 0.5, 0}) / 0.68;
    if (reach >= 1) continue;
    Random random(static_cast<std::uint64_t>(row), static_cast<std::uint64_t>(file));
    return random.uniform(0.95, 1.05) * (0.94 + 0.1 * reach - 0.22 * smoothRamp(reach, 0.78, 1));
  }
}

Vec3 bodyPaint(double along, double over, bool fine) {
  Vec3 paint = lerp(kBellyPaint, kFlankPaint, smoothRamp(over, 0.15, 0.42));
  paint = lerp(paint, kStripePaint, smoothRamp(over, 0.48, 0.6));
  paint = lerp(paint, kBackPaint, smoothRamp(over, 0.58, 0.76));
  if (!fine) return paint;

  // The face is drawn as it is seen from the side.
  const BodySection section = flyingFishSection(along);
  const double x = section.x;
  const double y = section.middle - section.half_height * portable::cos(kPi * over);
  const double gill = x - (0.305 + 9 * (y + 0.005) * (y + 0.005));
  paint = paint * (1 + (scaleShade(2 + 62 * along, 15 * over) - 1) * smoothRamp(gill, 0, -0.01));
  paint = lerp(paint, kInkPaint, 0.5 * smoothRamp(std::abs(gill), 0.004, 0) * smoothRamp(over, 0.8, 0.65));
  const double mouth = std::abs(y - 0.005 + 0.45 * (kFishNose - x));
  paint = lerp(paint, kInkPaint, 0.8 * smoothRamp(mouth, 0.003, 0.001) * smoothRamp(x, 0.462, 0.472));
  const double eye = length(Vec3{x - 0.425, y - 0.01, 0});
  paint = lerp(paint, kBackPaint, smoothRamp(eye, 0.0275, 0.025));
  paint = lerp(paint, kIrisPaint, smoothRamp(eye, 0.024, 0.022));
  return lerp(paint, kInkPaint, smoothRamp(eye, 0.0165, 0.015));
}

/// Darkens a membrane along each of its rays.
Vec3 withRays(Vec3 paint, double over, int rays, bool fine) {
  const double off_ray = std::abs(over * rays - std::round(over * rays));
  return lerp(paint, kBackPaint, fine ? 0.75 * smoothRamp(off_ray, 0.2, 0.04) : 0.2);
}

/// A wing is dusky, with a pale band across it and a clear edge.
Vec3 wingPaint(double along, double over, bool fine) {
  Vec3 paint = lerp(kBackPaint, kMembranePaint, smoothRamp(along, 0, 0.3));
  const double band = smoothRamp(std::abs(along - 0.5 - 0.1 * over), 0.17, 0.04) * smoothRamp(over, 0, 0.35);
  paint = lerp(paint, kPaleMembranePaint, std::max(0.85 * band, smoothRamp(along, 0.88, 1)));
  return withRays(paint, over, 14, fine);
}

Vec3 finPaint(double along, double over, bool fine) {
  return withRays(lerp(kBackPaint, lerp(kMembranePaint, kPaleMembranePaint, 0.4), along), over, 16, fine);
}

/// A place between the patches takes the paint of the nearest edge.
Vec3 paintAt(double u, double v, bool fine) {
  const auto painted = [&](const TexturePatch& patch, auto paint) {
    return paint(std::clamp((u - patch.left) / patch.width, 0.0, 1.0),
                 std::clamp((v - patch.bottom) / patch.height, 0.0, 1.0), fine);
  };
  if (2 * v > kWingPatch.bottom + kWingPatch.height + kBodyPatch.bottom)
    return painted(kBodyPatch, bodyPaint);
  if (2 * u > kWingPatch.left + kWingPatch.width + kFinPatch.left) return painted(kFinPatch, finPaint);
  return painted(kWingPatch, wingPaint);
}

}  // namespace

Vec3 flyingFishColour(double u, double v) {
  const Vec3 paint = paintAt(u, v, false);
  return {paint.x * paint.x, paint.y * paint.y, paint.z * paint.z};
}

}  // namespace school

std::vector<std::uint8_t> FlyingFish::texture() {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(std::size_t{3} * kTextureSize * kTextureSize);
  for (int row = kTextureSize - 1; row >= 0; --row) {
    for (int column = 0; column < kTextureSize; ++column) {
      const Vec3 paint = school::paintAt((column + 0.5) / kTextureSize, (row + 0.5) / kTextureSize, true);
      for (const double channel : {paint.x, paint.y, paint.z})
        bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * std::min(channel, 1.0))));
    }
  }
  return bytes;
}

}  // namespace jostle
