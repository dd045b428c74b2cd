// Sums the swell, and joins it to the artist's mesh.
#include "school/state/water.h"

#include "school/state/surface_bands.h"

namespace jostle::school {
namespace {

/// A mesh is taken to pass its band by up to this share of the band's height, and this many lengths more.
constexpr double kBandShortfallShare = 0.1;
constexpr double kBandShortfall = 0.15;

WaterBand bandBetween(double low, double high) { return {low, (low + high) / 2, high}; }

}  // namespace

Water::Water(double height, double wavelength, Vec3 direction, double gravity) : crest_(height) {
  struct WaveRecipe {
    double height_share;  // these add up to 1
    double length_share;
    double angle;
  };
  const std::array<WaveRecipe, 3> recipes{{{0.6, 1, 0}, {0.27, 0.61, 0.55}, {0.13, 0.37, -0.8}}};
  const Vec3 side{-direction.z, 0, direction.x};
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const WaveRecipe& recipe = recipes[k];
    const double number = 2 * kPi / (wavelength * recipe.length_share);
    waves_[k] = {(direction * portable::cos(recipe.angle) + side * portable::sin(recipe.angle)) * number,
                 std::sqrt(gravity * number), height * recipe.height_share};
  }
}

const WaterSurface& Water::surface() const { return surface_->mesh().keys(); }

WaterBand Water::surfaceBandAt(Vec3 point, double time) const {
  const SurfaceRange range = surface_->at(point, time);
  // A river's edge may be far above the water beyond it, which must not draw down the fish beside the bank.
  if (range.empty() || (range.open && surface_->mesh().topAt(point, time) == -kInfinity)) return swellBand();
  return bandBetween(range.low, range.high);
}

WaterBand Water::surfaceBandOver(const Aabb& box, double time) const {
  const SurfaceRange range = surface_->over(box, time);
  return range.open ? bandBetween(std::min<double>(range.low, -crest_), std::max<double>(range.high, crest_))
                    : bandBetween(range.low, range.high);
}

WaterBand Water::surfaceBoundsOver(const Aabb& box, double time) const {
  const WaterBand band = surfaceBandOver(box, time);
  const double margin = kBandShortfall + kBandShortfallShare * (band.high - band.low);
  return bandBetween(band.low - margin, band.high + margin);
}

bool Water::hasEdgeOver(const Aabb& box, double time) const {
  if (!surface_) return false;
  const SurfaceRange range = surface_->over(box, time);
  return range.open && !range.empty();
}

double Water::roughHeightAt(Vec3 point, double time) const {
  const double top = surface_ ? surface_->mesh().topAt(point, time) : -kInfinity;
  if (top > -kInfinity) return top;
  if (crest_ == 0) return 0;
  double sum = 0;
  for (const Wave& wave : waves_)
    sum += wave.height * portable::sin(dot(wave.number, point) - wave.rate * time);
  return sum;
}

double Water::mostBend(double speed, double acceleration) const {
  if (crest_ == 0) return 0;
  double sum = 0;
  for (const Wave& wave : waves_) {
    const double rate = length(wave.number) * speed + wave.rate;
    sum += wave.height * (rate * rate + length(wave.number) * acceleration);
  }
  return sum;
}

}  // namespace jostle::school
