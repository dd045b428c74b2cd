// One soft key light, a sky that is occluded within a short reach, and a hazy horizon. The samples of a
// pixel follow Roberts' low-discrepancy sequence, which leaves far less grain than random ones.
#include "jostle/preview.h"

#include "base/check.h"
#include "base/thread_pool.h"
#include "collision/probe.h"

namespace jostle {
namespace {

constexpr Vec3 kGrey{0.84, 0.82, 0.78};
constexpr Vec3 kHorizon{0.86, 0.89, 0.93};
constexpr Vec3 kZenith{0.36, 0.55, 0.86};
constexpr Vec3 kSkyLight{0.5, 0.55, 0.63};
constexpr Vec3 kKeyLight{0.78, 0.7, 0.58};

Vec3 tinted(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
double fraction(double value) { return value - std::floor(value); }

Vec3 onDisc(Vec3 axis, double u, double v) {
  const Vec3 side = perpendicular(axis);
  return (side * std::cos(2 * kPi * v) + cross(axis, side) * std::sin(2 * kPi * v)) * std::sqrt(u);
}

class Renderer {
 public:
  Renderer(const World& world, const PreviewSettings& settings)
      : world_(world),
        settings_(settings),
        range_(length(settings.target - settings.eye)),
        forward_((settings.target - settings.eye) / range_) {
    const Vec3 side = cross(forward_, world.up());
    right_ = length(side) > 1e-6 ? normalized(side) : perpendicular(forward_);
    light_ = normalized(world.up() * 1.3 - right_ * 0.9 - across(forward_, world.up()) * 0.45);
  }

  [[nodiscard]] Vec3 pixel(int x, int y) const {
    const double pitch = 2 * std::tan(settings_.field_of_view / 2) / settings_.height;
    const double dither_u = 0.7548776662 * x + 0.5698402910 * y;
    const double dither_v = 52.9829189 * fraction(0.06711056 * x + 0.00583715 * y);
    Vec3 sum;
    for (int k = 0; k < settings_.samples; ++k) {
      const double across_by = x + fraction(0.5 + 0.7548776662 * k) - settings_.width / 2.0;
      const double down_by = y + fraction(0.5 + 0.5698402910 * k) - settings_.height / 2.0;
      const Vec3 ray =
          normalized(forward_ + (right_ * across_by + cross(forward_, right_) * down_by) * pitch);
      sum += trace(ray, (k + fraction(dither_u)) / settings_.samples, fraction(dither_v + 0.6180339887 * k));
    }
    return sum / settings_.samples;
  }

 private:
  [[nodiscard]] Vec3 sky(Vec3 ray) const {
    return lerp(kHorizon, kZenith, std::clamp(1.6 * dot(ray, world_.up()), 0.0, 1.0));
  }

  [[nodiscard]] Vec3 albedo(ObjectId id) const {
    const auto found = settings_.colours.find(id);
    const Vec3 c = found == settings_.colours.end() ? kGrey : found->second;
    return {std::pow(c.x, 2.2), std::pow(c.y, 2.2), std::pow(c.z, 2.2)};
  }

  [[nodiscard]] Vec3 facing(const RayHit& hit, Vec3 ray) const {
    const Vec3 normal = world_.body(hit.object).normal(hit.triangle);
    return dot(normal, ray) > 0 ? -normal : normal;
  }

  [[nodiscard]] bool isOpen(Vec3 from, Vec3 ray, double reach) const {
    const auto hit = castRay(world_, from, ray, reach);
    return !hit || hit->object == settings_.water;
  }

  [[nodiscard]] Vec3 trace(Vec3 ray, double u, double v) const {
    const auto hit = castRay(world_, settings_.eye, ray, kInfinity);
    if (!hit) return sky(ray);
    const Vec3 point = settings_.eye + ray * hit->time;
    const Vec3 colour =
        hit->object == settings_.water ? water(*hit, point, ray, u, v) : solid(*hit, point, ray, u, v);
    return lerp(kHorizon, colour, std::exp(-std::pow(std::max(0.0, hit->time / range_ - 1.3) / 3, 2)));
  }

  [[nodiscard]] Vec3 solid(const RayHit& hit, Vec3 point, Vec3 ray, double u, double v) const {
    const Vec3 normal = facing(hit, ray);
    const Vec3 from = point + normal * (1e-6 * range_);
    const Vec3 to_light = normalized(light_ + onDisc(light_, u, v) * 0.09);
    const double lit =
        dot(normal, to_light) > 0 && isOpen(from, to_light, kInfinity) ? dot(normal, to_light) : 0;
    const bool open = isOpen(from, onDisc(normal, u, v) + normal * std::sqrt(1 - u), range_ / 12);
    const double ambient = (open ? 1 : 0.45) * (0.8 + 0.2 * dot(normal, world_.up()));
    const double gloss = std::pow(std::max(0.0, dot(normal, normalized(to_light - ray))), 48);
    return tinted(albedo(hit.object), kSkyLight * ambient + kKeyLight * lit) +
           kKeyLight * (0.12 * lit * gloss);
  }

  [[nodiscard]] Vec3 water(const RayHit& hit, Vec3 point, Vec3 ray, double u, double v) const {
    const Vec3 normal = facing(hit, ray);
    const double skip = 1e-6 * range_;
    Vec3 below = albedo(hit.object) * (isOpen(point + normal * skip, light_, kInfinity) ? 1 : 0.7);
    const auto seen = castRay(world_, point + ray * skip, ray, 4 * settings_.clarity);
    if (seen && seen->object != settings_.water) {
      const Vec3 colour = solid(*seen, point + ray * (skip + seen->time), ray, u, v);
      below = lerp(below, tinted(colour, {0.45, 0.8, 0.9}), 0.85 * std::exp(-seen->time / settings_.clarity));
    }
    const Vec3 mirrored = ray - normal * (2 * dot(ray, normal));
    const auto above = castRay(world_, point + normal * skip, mirrored, kInfinity);
    const Vec3 reflected =
        above && above->object != settings_.water ? albedo(above->object) * 0.5 : sky(mirrored);
    return lerp(below, reflected, 0.03 + 0.97 * std::pow(1 + dot(ray, normal), 5));
  }

  const World& world_;
  const PreviewSettings& settings_;
  double range_;
  Vec3 forward_;
  Vec3 right_;
  Vec3 light_;
};

void check(const PreviewSettings& settings) {
  checkVector(settings.eye, "eye");
  checkVector(settings.target, "target");
  if (settings.eye == settings.target) refuse("eye and target are the same point");
  checkBetween(settings.field_of_view, 1e-4, 3, "field_of_view");
  checkBetween(settings.width, 1, 8192, "width");
  checkBetween(settings.height, 1, 8192, "height");
  checkBetween(settings.samples, 1, 1024, "samples");
  checkBetween(settings.clarity, 1 / kMaxMagnitude, kMaxMagnitude, "clarity");
  for (const auto& [id, colour] : settings.colours) {
    for (int k = 0; k < 3; ++k) checkBetween(at(colour, k), 0, 1, element(element("colours", id), k));
  }
}

}  // namespace

std::vector<std::uint8_t> renderPreview(const Scene& scene, const PreviewSettings& settings) {
  check(settings);
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  state.world.refresh();
  for (ObjectId id = 0; id < state.world.idLimit(); ++id) {
    static_cast<void>(state.world.hasTriangles(id));  // a mesh on demand is asked for on this thread
  }
  const Renderer renderer(state.world, settings);
  std::vector<std::uint8_t> bytes(std::size_t{3} * settings.width * settings.height);
  ThreadPool().forEach(settings.height, [&](std::size_t y) {
    for (int x = 0; x < settings.width; ++x) {
      const Vec3 colour = renderer.pixel(x, static_cast<int>(y));
      for (int k = 0; k < 3; ++k) {
        const double shown = std::pow(std::clamp(at(colour, k), 0.0, 1.0), 1 / 2.2);
        bytes[3 * (y * settings.width + x) + k] = static_cast<std::uint8_t>(std::lround(255 * shown));
      }
    }
  });
  return bytes;
}

}  // namespace jostle
