#include "school/body/spray.h"

#include "base/random.h"

namespace jostle::school {
namespace {

constexpr int kMaxDroplets = 24;
constexpr int kRings = 2;
/// The fastest droplet rises at this share of the fish's vertical speed.
constexpr double kDropletLift = 0.75;
/// Two crossings within this share of a tick are a graze, which makes no splash.
constexpr double kBriefest = 1.0 / 4096;

double ringLife(const Config& config, const SurfaceCrossing& crossing) {
  return 4.5 * std::sqrt(crossing.size / config.gravity);
}

/// 1 for a fish that meets the water at an ordinary speed for its size.
double vigour(const Config& config, const SurfaceCrossing& crossing) {
  return std::clamp(length(crossing.splash.velocity) / (2.6 * std::sqrt(config.gravity * crossing.size)), 0.2,
                    2.0);
}

/// Where `height` changes sign, by false position (the Illinois form).
template <class Height>
double rootOf(const Height& height, double low, double high, double at_low, double at_high) {
  int last_moved = 0;
  for (int step = 0; step < 40 && std::abs(at_low) > 1e-11; ++step) {
    const double middle = low + (high - low) * at_low / (at_low - at_high);
    const double here = height(middle);
    if (std::abs(here) <= 1e-11) return middle;
    const int moved = (here > 0) == (at_low > 0) ? -1 : 1;
    (moved < 0 ? low : high) = middle;
    (moved < 0 ? at_low : at_high) = here;
    if (moved == last_moved) (moved < 0 ? at_high : at_low) /= 2;
    last_moved = moved;
  }
  return low;
}

}  // namespace

void findCrossings(const Config& config, const Tick& tick, Fish& fish, std::vector<SurfaceCrossing>& found) {
  const Trajectory trajectory = tick.trajectoryOf(fish);
  const double crest = config.water.crest();
  const double control = trajectory[0].position.y + trajectory[0].velocity().y * (config.tick / 2);
  if (std::min({trajectory[0].position.y, control, trajectory[1].position.y}) > crest ||
      std::max({trajectory[0].position.y, control, trajectory[1].position.y}) < -crest)
    return;

  const Segment segment(trajectory, 0, config.tick);
  const double start = config.timeOf(tick.index);
  const double end = config.timeOf(tick.index + 1);
  const auto height = [&](double share) {
    // The leg's last point is the next leg's first, to the bit, so no crossing falls between two legs.
    const Vec3 point = share == 1 ? trajectory[1].position : segment.position(share);
    return point.y - config.water.heightAt(point, share == 1 ? end : start + share * config.tick);
  };
  // Knowing how sharply the height can bend, a piece is halved until it surely holds one crossing or none.
  const double fastest = std::max(trajectory[0].speed, trajectory[1].speed);
  const double tick_sq = config.tick * config.tick;
  const double bend = 2 * std::abs(segment.square.y) +
                      tick_sq * config.water.mostBend(fastest, 2 * length(level(segment.square)) / tick_sq);
  double at_low = height(0);
  double low = 0;
  double span = 1;
  while (low < 1) {
    const double high = std::min(low + span, 1.0);
    const double at_high = height(high);
    const bool crosses = (at_low > 0) != (at_high > 0);
    const bool steady = std::abs(at_high - at_low) > bend * span * span;
    const bool distant = !crosses && std::min(std::abs(at_low), std::abs(at_high)) > bend * span * span / 8;
    if (!steady && !distant && span > kBriefest) {
      span /= 2;
      continue;
    }
    if (crosses) {
      const double share = rootOf(height, low, high, at_low, at_high);
      const double time = std::min(start + share * config.tick, std::nextafter(end, start));
      const Splash splash{time, fish.id, segment.position(share), segment.travel(share) / config.tick,
                          at_low > 0};
      found.push_back({splash, fish.splashes++, fish.size});
      found.back().gone = time + sprayLife(config, found.back());
    }
    low = high;
    at_low = at_high;
    span *= 2;
  }
}

double sprayLife(const Config& config, const SurfaceCrossing& crossing) {
  return std::max(ringLife(config, crossing),
                  2 * kDropletLift * std::abs(crossing.splash.velocity.y) / config.gravity);
}

void addSpray(const Config& config, const SurfaceCrossing& crossing, double time, Spray& spray) {
  const Splash& splash = crossing.splash;
  const double age = time - splash.time;
  if (age < 0) return;
  const SchoolSpace& space = config.space;
  const double power = vigour(config, crossing);
  const std::int64_t first_id = (crossing.serial * std::int64_t{config.count} + splash.fish) * kMaxDroplets;

  for (int k = 0; k < kRings; ++k) {
    const double spent = (age / ringLife(config, crossing) - 0.25 * k) / (1 - 0.25 * k);
    if (spent < 0 || spent >= 1) continue;
    const Vec3 centre{splash.position.x, config.water.heightAt(splash.position, time), splash.position.z};
    const double radius = crossing.size * (0.1 + (0.4 + 0.8 * power) * (1 - 0.4 * k) * spent * (2 - spent));
    spray.rings.push_back({first_id + k, space.pointOut(centre), radius * space.unit, 1 - spent});
  }

  // A fish that leaves drags water along with it; one that enters throws up a crown.
  Random random(config.seed + 1, splash.fish, crossing.serial);
  const double lift = std::abs(splash.velocity.y);
  const Vec3 forward = across(splash.velocity, {0, 1, 0});
  const int count = std::min(kMaxDroplets, static_cast<int>((splash.entering ? 15 : 10) * power) + 1);
  for (int k = 0; k < count; ++k) {
    const double angle = random.uniform(0, 2 * kPi);
    const double vigorous = random.uniform(0.3, 1);
    const double spread = random.uniform(0.4, 1) * lift * (splash.entering ? 0.3 : 0.13);
    const double radius = crossing.size * std::sqrt(power) * random.uniform(0.014, 0.04);
    const Vec3 launch =
        Vec3{std::cos(angle) * spread, kDropletLift * lift * vigorous, std::sin(angle) * spread} +
        forward * (vigorous * (splash.entering ? 0.2 : 0.55));
    if (age * config.gravity >= 2 * launch.y) continue;
    const Vec3 fall{0, -config.gravity * age, 0};
    spray.droplets.push_back({first_id + k, space.pointOut(splash.position + (launch + fall / 2) * age),
                              space.vectorOut(launch + fall), radius * space.unit});
  }
}

}  // namespace jostle::school
