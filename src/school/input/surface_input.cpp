// Checks a surface, and compares it with the old one to find how much of the take an edit leaves unchanged.
#include "school/input/surface_input.h"

#include "base/check.h"
#include "school/input/input_checks.h"
#include "school/state/keys.h"
#include "school/state/surface_bands.h"
#include "school/steering/cues/agenda.h"

namespace jostle::school {
namespace {

/// The points of one key.
struct KeyPoints {
  std::span<const std::array<float, 3>> offsets;
  friend bool operator==(const KeyPoints& a, const KeyPoints& b) {
    return a.offsets.data() == b.offsets.data() || std::ranges::equal(a.offsets, b.offsets);
  }
};

Keys<KeyPoints> keyPointsOf(const WaterSurface& surface) {
  const KeyedMeshData& mesh = surface.mesh.data();
  Keys<KeyPoints> keys{surface.times, {}};
  for (std::size_t key = 0; key < mesh.keys; ++key)
    keys.values.push_back({std::span(mesh.offsets).subspan(key * mesh.points, mesh.points)});
  return keys;
}

/// Returns a time up to which two surfaces are sure to be the same, to the bit.
double surfacesSameUntil(const WaterSurface& a, const WaterSurface& b) {
  const KeyedMeshData& of_a = a.mesh.data();
  const KeyedMeshData& of_b = b.mesh.data();
  if (of_a.origin != of_b.origin || of_a.triangles != of_b.triangles) return -kInfinity;
  return sameUntil(keyPointsOf(a), keyPointsOf(b));
}

/// Returns the height of the highest leap that any fish could plan on this water.
double highestLeapOn(const Config& config, const Water& water) {
  constexpr auto kHeight = static_cast<std::size_t>(Control::kHeight);
  double highest = config.unkeyed[kHeight];
  for (const double height : config.keyed[kHeight].values) highest = std::max(highest, height);
  highest *= 1 + config.settings.variation;
  for (const auto& [id, own] : config.overrides) {
    highest = std::max(highest, own.height.value_or(0));
    for (std::size_t k = 0; k < own.marks.times.size(); ++k) {
      const Vec3 mark = own.marks.values[k];
      highest = std::max(highest, mark.y - water.heightAt(mark, own.marks.times[k]));
    }
  }
  return highest;
}

}  // namespace

double replaceSurface(Config& config, const std::optional<WaterSurface>& surface) {
  if (!surface) {
    const bool had_one = config.water.hasSurface();
    config.water.setSurface(nullptr);
    return had_one ? -kInfinity : kInfinity;
  }
  const KeyedMeshData& mesh = surface->mesh.data();
  checkKeyTimes(surface->times, mesh.keys, "surface ", "points");
  if (mesh.triangles.empty()) refuse("surface has no triangles");

  const double same =
      config.water.hasSurface() ? surfacesSameUntil(config.water.surface(), *surface) : -kInfinity;
  if (same == kInfinity) return same;
  const Affine inward{config.space.inward(), config.space.pointIn(mesh.origin)};
  Water water = config.water;
  water.setSurface(std::make_shared<const SurfaceBands>(*surface, inward));
  const double highest = std::max(highestLeapOn(config, config.water), highestLeapOn(config, water));
  config.water = std::move(water);
  // A leap's landing reads the band there and then.
  return same - longestNotice(config) - longestLeapSeconds(config, highest) - kBandLookAhead;
}

}  // namespace jostle::school
