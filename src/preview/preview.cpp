// The picture has one soft key light, a sky that is occluded within a short reach, and a hazy horizon. The
// samples of a pixel follow Roberts' low-discrepancy sequence, which leaves far less grain than random ones.
#include "jostle/preview.h"

#include "base/check.h"
#include "base/long_loops.h"
#include "scene/query.h"
#include "scene/scene_state.h"

namespace jostle {
namespace {

constexpr Vec3 kGrey{0.84, 0.82, 0.78};
constexpr Vec3 kHorizon{0.86, 0.89, 0.93};
constexpr Vec3 kZenith{0.36, 0.55, 0.86};
constexpr Vec3 kSkyLight{0.5, 0.55, 0.63};
constexpr Vec3 kKeyLight{0.78, 0.7, 0.58};
constexpr double kVisibleStep = 0.025;

Vec3 tinted(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
Vec3 linear(Vec3 c) { return {portable::pow(c.x, 2.2), portable::pow(c.y, 2.2), portable::pow(c.z, 2.2)}; }
double fraction(double value) { return value - std::floor(value); }

template <int Exponent>
double power(double value) {
  if constexpr (Exponent == 0) {
    return 1;
  } else {
    return power<Exponent / 2>(value * value) * (Exponent % 2 == 1 ? value : 1);
  }
}

/// Returns a term of Van der Corput's sequence. However many are taken, they spread evenly from 0 to 1.
double bitsReversed(int index) {
  double value = 0;
  for (int step = 2; index != 0; index /= 2, step *= 2) value += static_cast<double>(index % 2) / step;
  return value;
}

Vec3 onDisc(Vec3 axis, double u, double v) {
  const Vec3 side = perpendicular(axis);
  return (side * portable::cos(2 * kPi * v) + cross(axis, side) * portable::sin(2 * kPi * v)) * std::sqrt(u);
}

class Renderer {
 public:
  Renderer(const World& world, const PreviewSettings& settings)
      : world_(world),
        wide_(world.broadPhase(), settings.target),
        settings_(settings),
        water_(&settings.water, 1),
        albedos_(longTable(world.slotCount(), [grey = linear(kGrey)](std::size_t) { return grey; })),
        range_(length(settings.target - settings.eye)),
        pitch_(2 * portable::tan(settings.field_of_view / 2) / settings.height),
        forward_((settings.target - settings.eye) / range_) {
    const Vec3 side = cross(forward_, world.up());
    right_ = length(side) > 1e-6 ? normalized(side) : perpendicular(forward_);
    light_ = normalized(world.up() * 1.3 - right_ * 0.9 - across(forward_, world.up()) * 0.45);
    Pacer pace;
    for (const auto& [id, colour] : settings.colours) {
      pace();
      if (world.contains(id)) albedos_[world.slotOf(id)] = linear(colour);
    }
  }

  /// Returns the sum of some of a pixel's samples.
  [[nodiscard]] Vec3 pixel(int x, int y, int first, int last) const {
    const double dither_u = 0.7548776662 * x + 0.5698402910 * y;
    const double dither_v = 52.9829189 * fraction(0.06711056 * x + 0.00583715 * y);
    Vec3 sum;
    for (int k = first; k < last; ++k) {
      const double across_by = x + fraction(0.5 + 0.7548776662 * k) - settings_.width / 2.0;
      const double down_by = y + fraction(0.5 + 0.5698402910 * k) - settings_.height / 2.0;
      const Vec3 ray =
          normalized(forward_ + (right_ * across_by + cross(forward_, right_) * down_by) * pitch_);
      sum += trace(ray, fraction(dither_u + bitsReversed(k)), fraction(dither_v + 0.6180339887 * k));
    }
    return sum;
  }

 private:
  [[nodiscard]] Vec3 sky(Vec3 ray) const {
    return lerp(kHorizon, kZenith, std::clamp(1.6 * dot(ray, world_.up()), 0.0, 1.0));
  }

  [[nodiscard]] Vec3 albedo(ObjectId id) const { return albedos_[world_.slotOf(id)]; }

  [[nodiscard]] bool isOpen(Vec3 from, Vec3 ray, double reach) const {
    return !castRay(world_, {from, ray, reach, true}, water_, &wide_);
  }

  [[nodiscard]] Vec3 trace(Vec3 ray, double u, double v) const {
    const auto hit = castRay(world_, {settings_.eye, ray}, {}, &wide_);
    if (!hit) return sky(ray);
    const Vec3 point = settings_.eye + ray * hit->time;
    const Vec3 colour =
        hit->object == settings_.water ? water(*hit, point, ray, u, v) : solid(*hit, point, ray, u, v);
    const double haze = std::max(0.0, hit->time / range_ - 1.3) / 3;
    return lerp(kHorizon, colour, portable::exp(-haze * haze));
  }

  [[nodiscard]] Vec3 solid(const WorldHit& hit, Vec3 point, Vec3 ray, double u, double v) const {
    const Vec3 normal = hit.normal;
    const Vec3 from = point + normal * (1e-6 * range_);
    const Vec3 to_light = normalized(light_ + onDisc(light_, u, v) * 0.09);
    const double lit =
        dot(normal, to_light) > 0 && isOpen(from, to_light, kInfinity) ? dot(normal, to_light) : 0;
    const bool open = isOpen(from, onDisc(normal, u, v) + normal * std::sqrt(1 - u), range_ / 12);
    const double ambient = (open ? 1 : 0.45) * (0.8 + 0.2 * dot(normal, world_.up()));
    const double gloss = power<48>(std::max(0.0, dot(normal, normalized(to_light - ray))));
    return tinted(albedo(hit.object), kSkyLight * ambient + kKeyLight * lit) +
           kKeyLight * (0.12 * lit * gloss);
  }

  [[nodiscard]] Vec3 water(const WorldHit& hit, Vec3 point, Vec3 ray, double u, double v) const {
    const Vec3 normal = hit.normal;
    const double skip = 1e-6 * range_;
    Vec3 below = albedo(hit.object) * (isOpen(point + normal * skip, light_, kInfinity) ? 1 : 0.7);
    const auto seen = castRay(world_, {point + ray * skip, ray, 4 * settings_.clarity}, water_, &wide_);
    if (seen) {
      const Vec3 colour = solid(*seen, point + ray * (skip + seen->time), ray, u, v);
      below = lerp(below, tinted(colour, {0.45, 0.8, 0.9}),
                   0.85 * portable::exp(-seen->time / settings_.clarity));
    }
    const Vec3 mirrored = ray - normal * (2 * dot(ray, normal));
    const auto above = castRay(world_, {point + normal * skip, mirrored}, water_, &wide_);
    const Vec3 reflected = above ? albedo(above->object) * 0.5 : sky(mirrored);
    return lerp(below, reflected, 0.03 + 0.97 * power<5>(1 + dot(ray, normal)));
  }

  const World& world_;
  WideBvh wide_;
  const PreviewSettings& settings_;
  std::span<const ObjectId> water_;  // what the rays that see through the water leave out
  std::vector<Vec3> albedos_;
  double range_;
  double pitch_;
  Vec3 forward_;
  Vec3 right_;
  Vec3 light_;
};

/// Returns true if a pixel looks the same as all its neighbours.
bool isEven(const std::vector<Vec3>& picture, const PreviewSettings& settings, int x, int y) {
  const auto colour = [&](int column, int row) {
    return picture[std::clamp(row, 0, settings.height - 1) * settings.width +
                   std::clamp(column, 0, settings.width - 1)];
  };
  for (int k = 0; k < 9; ++k) {
    if (largest(abs(colour(x + k % 3 - 1, y + k / 3 - 1) - colour(x, y))) > kVisibleStep) return false;
  }
  return true;
}

/// The first samples of a picture take about this share of its time.
constexpr double kRoughShare = 0.5;
/// Progress is reported between bands of this many rows. That is enough to keep many threads busy.
constexpr int kBandRows = 128;

/// Calls `shade` with the column, row and number of each pixel, as the work between two shares of the whole.
template <class Shade>
void forEachPixel(const PreviewSettings& settings, const Progress& progress, double from, double to,
                  const Shade& shade) {
  for (int top = 0; top < settings.height; top += kBandRows) {
    report(progress, from + (to - from) * shareOf(top, settings.height));
    parallelFor(std::min(kBandRows, settings.height - top), [&](std::size_t row) {
      const int y = top + static_cast<int>(row);
      for (int x = 0; x < settings.width; ++x) {
        safepoint();
        shade(x, y, (top + row) * settings.width + x);
      }
    });
  }
}

void check(const PreviewSettings& settings) {
  checkVector(settings.eye, "eye");
  checkVector(settings.target, "target");
  if (settings.eye == settings.target) refuse("eye and target are the same point");
  checkBetween(settings.field_of_view, 1e-4, 3, "field_of_view");
  checkBetween(settings.width, 1, 8192, "width");
  checkBetween(settings.height, 1, 8192, "height");
  checkBetween(settings.samples, 1, 1024, "samples");
  checkBetween(settings.clarity, 1 / kMaxMagnitude, kMaxMagnitude, "clarity");
  Pacer pace;
  for (const auto& [id, colour] : settings.colours) {
    pace();
    for (int k = 0; k < 3; ++k) {
      const double value = at(colour, k);
      if (!(value >= 0 && value <= 1)) checkBetween(value, 0, 1, element(element("colours", id), k));
    }
  }
}

}  // namespace

std::vector<std::uint8_t> renderPreview(const Scene& scene, const PreviewSettings& settings,
                                        const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  check(settings);
  SceneState& state = *scene.state();
  const SceneCall call(state);
  state.world.reindex();
  // Meshes on demand are loaded here, since a host can only answer on its own thread.
  forEachReporting(state.world.slotCount(), progress, 0, 0, [&](std::size_t slot) {
    static_cast<void>(state.world.hasTriangles(state.world.idAt(slot)));
  });
  const Renderer renderer(state.world, settings);
  // A quarter of the samples come first. The rest go only where those differ from a neighbour's.
  const int early = (settings.samples + 3) / 4;
  std::vector<Vec3> rough = longTable(static_cast<std::size_t>(settings.width) * settings.height,
                                      [](std::size_t) { return Vec3{}; });
  forEachPixel(settings, progress, 0, kRoughShare, [&](int x, int y, std::size_t pixel) {
    rough[pixel] = renderer.pixel(x, y, 0, early) / early;
  });
  std::vector<std::uint8_t> bytes = longTable(3 * rough.size(), [](std::size_t) { return std::uint8_t{0}; });
  forEachPixel(settings, progress, kRoughShare, 1, [&](int x, int y, std::size_t pixel) {
    Vec3 colour = rough[pixel];
    if (!isEven(rough, settings, x, y))
      colour = (colour * early + renderer.pixel(x, y, early, settings.samples)) / settings.samples;
    for (int k = 0; k < 3; ++k) {
      const double shown = portable::pow(std::clamp(at(colour, k), 0.0, 1.0), 1 / 2.2);
      bytes[3 * pixel + k] = static_cast<std::uint8_t>(std::lround(255 * shown));
    }
  });
  report(progress, 1);
  return bytes;
}

}  // namespace jostle
