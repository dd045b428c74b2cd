// Droplets fly on parabolas, and rings spread and fade. Times and speeds scale with the size of the fish and
// with gravity as the Froude number says, so a splash looks alike at any scale.
#include "school/body/spray.h"

#include "base/random.h"

namespace jostle::school {
namespace {

/// Each splash owns this many ids, for its droplets and for its rings.
constexpr int kMaxDroplets = 24;
constexpr int kRings = 2;
static_assert(kRings <= kMaxDroplets);
/// Each ring starts this share of the splash's life after the one before it.
constexpr double kRingDelay = 0.25;
/// The fastest droplet rises at this share of the fish's vertical speed.
constexpr double kDropletLift = 0.75;
/// On rough water, a droplet may fall this many lengths further than the troughs that are looked up for it.
constexpr double kDropletSlack = 0.5;
/// The Froude number at which a fish ordinarily meets the water.
constexpr double kUsualFroude = 2.6;

struct DropletPattern {
  int count;       // in a splash of ordinary vigour
  double spread;   // the speed outward, as a share of the fish's vertical speed
  double carried;  // the speed along with the fish, as a share of its level speed
};
/// A fish that enters throws up a crown, and one that leaves drags water along with it.
constexpr DropletPattern kEntryDroplets{15, 0.3, 0.2};
constexpr DropletPattern kExitDroplets{10, 0.13, 0.55};

double ringLife(const Config& config, const SurfaceCrossing& crossing) {
  return 4.5 * std::sqrt(crossing.size / config.gravity);
}

/// Returns the time in which the fastest droplet falls to the lowest water that it could reach.
double dropletLife(const Config& config, const Splash& splash) {
  const double lift = kDropletLift * std::abs(splash.velocity.y);
  const double level_flight = 2 * lift / config.gravity;
  if (config.water.isFlat()) return level_flight;
  const Vec3 end = splash.position + level(splash.velocity) * (kExitDroplets.carried * level_flight);
  const double trough = std::min(config.water.bandAt(splash.position, splash.time).low,
                                 config.water.bandAt(end, splash.time).low);
  const double drop = std::max(0.0, splash.position.y - trough) + kDropletSlack;
  return (lift + std::sqrt(lift * lift + 2 * config.gravity * drop)) / config.gravity;
}

/// Returns 1 for a fish that meets the water at an ordinary speed for its size.
double vigourOf(const Config& config, const SurfaceCrossing& crossing) {
  const double usual_speed = kUsualFroude * std::sqrt(config.gravity * crossing.size);
  return std::clamp(length(crossing.splash.velocity) / usual_speed, 0.2, 2.0);
}

std::int64_t firstSprayId(const Config& config, const SurfaceCrossing& crossing) {
  return (crossing.serial * std::int64_t{config.count} + crossing.splash.fish) * kMaxDroplets;
}

void addRings(const Config& config, const SurfaceCrossing& crossing, double time, std::vector<Ring>& rings) {
  const Splash& splash = crossing.splash;
  const double vigour = vigourOf(config, crossing);
  for (int k = 0; k < kRings; ++k) {
    const double spent =
        ((time - splash.time) / ringLife(config, crossing) - kRingDelay * k) / (1 - kRingDelay * k);
    if (spent < 0 || spent >= 1) continue;
    // A ring spreads quickly at first and comes to rest as it fades. Later rings stay smaller.
    const Vec3 centre{splash.position.x, config.water.heightAt(splash.position, time), splash.position.z};
    const double radius = crossing.size * (0.1 + (0.4 + 0.8 * vigour) * (1 - 0.4 * k) * spent * (2 - spent));
    rings.push_back({firstSprayId(config, crossing) + k, config.space.pointOut(centre),
                     radius * config.space.unit, 1 - spent, splash.fish});
  }
}

void addDroplets(const Config& config, const SurfaceCrossing& crossing, double time,
                 std::vector<Droplet>& droplets) {
  const Splash& splash = crossing.splash;
  const SchoolSpace& space = config.space;
  const DropletPattern& pattern = splash.entering ? kEntryDroplets : kExitDroplets;
  const double age = time - splash.time;
  if (age >= dropletLife(config, splash)) return;
  const double vigour = vigourOf(config, crossing);
  const double lift = std::abs(splash.velocity.y);
  const Vec3 forward = across(splash.velocity, {0, 1, 0});
  const std::int64_t first_id = firstSprayId(config, crossing);
  const int count = std::min(kMaxDroplets, static_cast<int>(pattern.count * vigour) + 1);
  Random random(config.seedFor(Chance::kSpray), splash.fish, crossing.serial);
  for (int k = 0; k < count; ++k) {
    // Droplets that have landed make their draws too, so that the others stay the same all their lives.
    const double angle = random.uniform(0, 2 * kPi);
    const double kick = random.uniform(0.3, 1);
    const double spread = random.uniform(0.4, 1) * lift * pattern.spread;
    const double radius = crossing.size * std::sqrt(vigour) * random.uniform(0.014, 0.04);
    const Vec3 launch =
        Vec3{portable::cos(angle) * spread, kDropletLift * lift * kick, portable::sin(angle) * spread} +
        forward * (kick * pattern.carried);
    const Vec3 fall{0, -config.gravity * age, 0};
    const Vec3 place = splash.position + (launch + fall / 2) * age;
    // A droplet ends where it meets the water, which is not at the height that it left on a wave or a slope.
    if (age > 0 && place.y < config.water.heightAt(place, time)) continue;
    droplets.push_back({first_id + k, space.pointOut(place), space.vectorOut(launch + fall),
                        radius * space.unit, splash.fish});
  }
}

}  // namespace

double sprayLife(const Config& config, const SurfaceCrossing& crossing) {
  return std::max(ringLife(config, crossing), dropletLife(config, crossing.splash));
}

void addSpray(const Config& config, const SurfaceCrossing& crossing, double time, Spray& spray) {
  if (time < crossing.splash.time) return;
  addRings(config, crossing, time, spray.rings);
  addDroplets(config, crossing, time, spray.droplets);
}

}  // namespace jostle::school
