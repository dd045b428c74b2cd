// Droplets fly on parabolas, crowns rise and collapse, and rings spread and fade. Times and speeds scale with
// the size of the fish and with gravity as the Froude number says, so a splash looks alike at any scale.
#include "school/body/spray.h"

#include "base/random.h"
#include "school/body/spray_meshes.h"

namespace jostle::school {
namespace {

/// The Froude number at which a fish ordinarily meets the water.
constexpr double kUsualFroude = 2.6;
/// The vigour of a splash grows with the fish's speed, and levels off toward this.
constexpr double kMostVigour = 2.5;
/// Each splash owns this many ids of each kind. Its drips take the later half of those for droplets.
constexpr int kIdsPerSplash = 1024;

// These times are in Froude times: the square root of the fish's length over gravity.
constexpr double kRingTimes = 4.6;
constexpr double kCrownTimes = 1.9;
/// Droplets leave the crown for this long.
constexpr double kThrowTimes = 0.45;
/// A droplet swells to its full size in this.
constexpr double kSwellTimes = 0.2;

/// On rough water, a droplet may fall this many lengths further than the troughs that are looked up for it.
constexpr double kDropletSlack = 0.5;
/// Water that is steeper than this, as rise over run, is the drop at the edge of a surface and no wave.
constexpr double kSteepestWave = 1.5;

/// Lengths are in those of the fish, for a splash of ordinary vigour.
struct SplashPattern {
  int droplets;
  int outer_arcs;
  int inner_arcs;
  double crown_radius;
  double crown_height;
  double throw_height;  // how high the fastest droplet goes
  double spread;        // a droplet's speed outward, as a share of the fastest one's speed upward
  double carried;       // its speed along with the fish, as a share of the fish's level speed
};
/// A fish that enters throws water outward, and one that leaves drags water along with it.
constexpr SplashPattern kEntryPattern{17, 4, 2, 0.33, 0.5, 1.0, 0.42, 0.22};
constexpr SplashPattern kExitPattern{10, 3, 1, 0.2, 0.55, 0.9, 0.2, 0.5};
constexpr int kDrips = 6;

/// Returns a smooth step from 0 to 1, as `share` goes from 0 to 1.
double easedIn(double share) { return share >= 1 ? 1 : share * share * (3 - 2 * share); }

/// Returns the shortest turn from +Y to a direction of unit length that does not point straight down.
Quat tiltTo(Vec3 unit) { return normalized(Quat{unit.z, 0, -unit.x, 1 + unit.y}); }

Quat yawBy(double angle) { return {0, portable::sin(angle / 2), 0, portable::cos(angle / 2)}; }

/// Returns the index of a variant's mesh, when a share of its life is spent.
std::int32_t shapeAt(int variant, double spent) {
  return variant * kSpraySteps + static_cast<int>(spent * (kSpraySteps - 1) + 0.5);
}

/// The measures of one splash, which hold for all its life.
struct SplashScales {
  SplashScales(const Config& config, const SurfaceCrossing& crossing)
      : pattern(crossing.splash.entering ? kEntryPattern : kExitPattern),
        size(crossing.size * config.settings.splash_size),
        froude_time(std::sqrt(crossing.size / config.gravity)) {
    const double speed = length(crossing.splash.velocity);
    const double usual = speed * froude_time / (kUsualFroude * crossing.size);
    vigour = kMostVigour * usual / (kMostVigour - 1 + usual);
    steepness = speed > 0 ? std::abs(crossing.splash.velocity.y) / speed : 1;
    height = size * vigour * (0.55 + 0.65 * steepness);
    lift = std::sqrt(2 * config.gravity * pattern.throw_height * height);
  }

  const SplashPattern& pattern;
  double size;
  double froude_time;
  double vigour;     // 1 for a fish that meets the water at an ordinary speed for its size
  double steepness;  // 1 for a fish that goes straight up or down, and 0 for one that skims
  double height;     // the unit of the pattern's heights
  double lift;       // the upward speed of the fastest droplet
};

/// Returns the time in which something that starts upward at `lift` falls to `drop` below its start.
double fallTime(const Config& config, double lift, double drop) {
  return (lift + std::sqrt(lift * lift + 2 * config.gravity * std::max(0.0, drop))) / config.gravity;
}

/// Returns a height under which no droplet of a splash is still in the air.
double sprayFloor(const Config& config, const Splash& splash, const SplashScales& scales) {
  if (config.water.isFlat()) return 0;
  const double flight = 2 * std::max(scales.lift, std::abs(splash.velocity.y)) / config.gravity;
  const Vec3 end = splash.position + level(splash.velocity) * flight;
  return std::min({splash.position.y, config.water.bandAt(splash.position, splash.time).low,
                   config.water.bandAt(end, splash.time).low}) -
         kDropletSlack;
}

/// Works out what shows of one splash at one time.
class SplashAtTime {
 public:
  SplashAtTime(const Config& config, const SurfaceCrossing& crossing, double time)
      : config_(config),
        crossing_(crossing),
        splash_(crossing.splash),
        scales_(config, crossing),
        time_(time),
        age_(time - splash_.time),
        first_id_((crossing.serial * std::int64_t{config.count} + splash_.fish) * kIdsPerSplash),
        seed_(Random(config.seedFor(Chance::kSpray), splash_.fish, crossing.serial).bits()),
        heading_(portable::atan2(-splash_.velocity.z, splash_.velocity.x)),
        floor_(sprayFloor(config, splash_, scales_)) {}

  void addCrown(std::vector<Crown>& crowns) const {
    Random random(seed_, kCrownStream);
    const double life = kCrownTimes * scales_.froude_time * config_.settings.splash_life *
                        std::sqrt(scales_.vigour / kMostVigour + 0.6) * random.uniform(0.85, 1.1);
    const double spent = age_ / life;
    if (spent >= 1) return;
    const bool skims = scales_.steepness < random.uniform(0.35, 0.5);
    const CrownForm dive = random.chance(0.5) ? CrownForm::kDive : CrownForm::kOtherDive;
    const CrownForm form = splash_.entering ? (skims ? CrownForm::kSkim : dive)
                                            : (skims ? CrownForm::kTakeOff : CrownForm::kBreach);
    // It shoots up and sinks more slowly, and it widens all the while.
    const double left = 1 - spent;
    const double standing = 6.75 * spent * left * left;
    const double opened = 0.55 * easedIn(8 * spent) + 0.75 * spent * (2 - spent);
    const double radius = scales_.pattern.crown_radius * scales_.size * std::sqrt(scales_.vigour) * opened;
    const double flatness = 1 - scales_.steepness;
    const Vec3 scale{radius * random.uniform(0.88, 1.12) * (skims ? 1 + 1.4 * flatness : 1),
                     scales_.pattern.crown_height * scales_.height * random.uniform(0.8, 1.2) *
                         (0.7 * standing + 1.2 * spent * left),
                     radius * random.uniform(0.88, 1.12)};

    const Vec3 ahead = yawBy(heading_) * Vec3{1, 0, 0};
    const Vec3 centre = onWater(splash_.position + ahead * (flatness * radius * (skims ? 1.2 : 0.6)));
    // A round crown leans by tilting, and a skimming one has its lean in its mesh.
    const double lean = skims ? 0 : (splash_.entering ? 0.6 : 1.5) * flatness * left;
    const double foot = scales_.pattern.crown_radius * scales_.size;
    const Vec3 up = normalized(waterNormal(centre, ahead * foot, cross({0, foot, 0}, ahead)) + ahead * lean);
    const double spin = random.uniform(-1, 1) * (skims ? 0.15 : kPi);
    crowns.push_back({first_id_ / kIdsPerSplash, splash_.fish, config_.space.pointOut(centre),
                      config_.space.turn * tiltTo(up) * yawBy(heading_ + spin), scale * config_.space.unit,
                      age_, left, shapeAt(static_cast<int>(form), spent)});
  }

  void addRings(std::vector<Ring>& rings) const {
    const SplashPattern& pattern = scales_.pattern;
    const double whole_life = kRingTimes * scales_.froude_time * config_.settings.splash_life;
    if (age_ >= whole_life) return;
    const Vec3 centre = onWater(splash_.position);
    const double widest = scales_.size * (0.3 + 0.7 * scales_.vigour) * (splash_.entering ? 1 : 0.75);
    const double first_angle = Random(seed_, kRingStream).uniform(0, 2 * kPi);
    for (int k = 0; k < pattern.outer_arcs + pattern.inner_arcs; ++k) {
      Random random(seed_, kRingStream, k + 1);
      // The inner ring starts as the crown falls back.
      const bool inner = k >= pattern.outer_arcs;
      const double born = inner ? whole_life * random.uniform(0.15, 0.25) : 0;
      const double spent = (age_ - born) / (whole_life * random.uniform(0.75, inner ? 0.75 : 1));
      if (spent < 0 || spent >= 1) continue;
      const double angle = first_angle + 2 * kPi * (k + random.uniform(-0.2, 0.2)) /
                                             (inner ? pattern.inner_arcs : pattern.outer_arcs);
      // It spreads quickly at first, and slows as it fades.
      const double radius = widest * random.uniform(0.88, 1.1) * (inner ? 0.6 : 1) *
                            (0.7 * spent / (spent + 0.25) + 0.44 * spent);
      const Quat yaw = yawBy(angle);
      // The plane through the centre and these two points of the arc stays close to the water all along it.
      const Vec3 normal =
          waterNormal(centre, yaw * Vec3{0.8, 0, 0.6} * radius, yaw * Vec3{0.8, 0, -0.6} * radius);
      rings.push_back({first_id_ + k, config_.space.pointOut(centre), radius * config_.space.unit, 1 - spent,
                       splash_.fish, age_ - born, config_.space.turn * tiltTo(normal) * yaw,
                       shapeAt(random.below(kRingVariants), spent)});
    }
  }

  void addThrownDroplets(std::vector<Droplet>& droplets) const {
    const SplashPattern& pattern = scales_.pattern;
    const int count = countOf(pattern.droplets * scales_.vigour);
    for (int k = 0; k < count; ++k) {
      Random random(seed_, kDropletStream, k);
      // The first to leave are the fastest and the finest.
      const double late = random.uniform();
      const double kick = (1 - 0.55 * late) * random.uniform(0.75, 1);
      const double born = kThrowTimes * scales_.froude_time * late;
      const double life = lifeOf(scales_.lift * kick, splash_.position.y);
      if (age_ <= born || age_ >= born + life) continue;
      const Vec3 out = yawBy(random.uniform(0, 2 * kPi)) * Vec3{1, 0, 0};
      const Vec3 launch = out * (scales_.lift * pattern.spread * random.uniform(0.3, 1)) +
                          level(splash_.velocity) * (pattern.carried * kick * random.uniform(0.3, 1)) +
                          Vec3{0, scales_.lift * kick, 0};
      const Vec3 start = splash_.position + level(out) * (0.5 * pattern.crown_radius * scales_.size);
      const double radius =
          scales_.size * std::sqrt(scales_.vigour) * (0.009 + 0.016 * late * random.uniform());
      addDroplet({first_id_ + k, start, launch, radius, splash_.fish, age_ - born, life, false}, random,
                 droplets);
    }
  }

  void addDrips(std::vector<Droplet>& droplets) const {
    if (splash_.entering || splash_.velocity.y <= 0) return;
    const int count = countOf(kDrips);
    for (int k = 0; k < count; ++k) {
      Random random(seed_, kDripStream, k);
      const double born = random.uniform(0.2, 1) * splash_.velocity.y / config_.gravity;
      if (age_ <= born) continue;
      const Vec3 velocity = splash_.velocity - Vec3{0, config_.gravity * born, 0};
      const Vec3 centre = splash_.position + (splash_.velocity + velocity) * (born / 2);
      const Vec3 start = centre - normalized(velocity) * (crossing_.size * random.uniform(0, 0.45));
      const Vec3 launch = velocity * random.uniform(0.35, 0.75);
      const double life = lifeOf(launch.y, start.y);
      if (age_ >= born + life) continue;
      const double radius = scales_.size * random.uniform(0.007, 0.015);
      addDroplet(
          {first_id_ + kIdsPerSplash / 2 + k, start, launch, radius, splash_.fish, age_ - born, life, true},
          random, droplets);
    }
  }

 private:
  /// Each piece draws from a sequence of its own, so one that is gone costs little and changes no other.
  enum Stream : std::uint8_t { kCrownStream, kRingStream, kDropletStream, kDripStream, kCountStream };

  /// Rounds up or down by chance, so that a small amount thins all splashes evenly.
  [[nodiscard]] int countOf(double usual) const {
    return static_cast<int>(usual * config_.settings.splash_amount + Random(seed_, kCountStream).uniform());
  }

  [[nodiscard]] double lifeOf(double lift, double height) const {
    return fallTime(config_, lift, height - floor_) * std::min(1.0, config_.settings.splash_life);
  }

  [[nodiscard]] Vec3 onWater(Vec3 point) const {
    return {point.x, config_.water.heightAt(point, time_), point.z};
  }

  /// Returns the normal of the plane through a point on the water and the water at two level offsets from it.
  /// The second offset is anticlockwise from the first.
  [[nodiscard]] Vec3 waterNormal(Vec3 centre, Vec3 first, Vec3 second) const {
    const auto reaching = [&](Vec3 offset) {
      const Vec3 arm = onWater(centre + offset) - centre;
      return std::abs(arm.y) <= kSteepestWave * length(offset) ? arm : offset;
    };
    const Vec3 normal = config_.water.isFlat() ? Vec3{} : cross(reaching(first), reaching(second));
    return normal.y > 0 ? normalized(normal) : Vec3{0, 1, 0};
  }

  /// Takes a droplet with the position, velocity and radius of its launch, and adds it as it is at its age.
  void addDroplet(Droplet drop, Random& random, std::vector<Droplet>& droplets) const {
    const Vec3 fall{0, -config_.gravity * drop.age, 0};
    const Vec3 place = drop.position + (drop.velocity + fall / 2) * drop.age;
    // A droplet ends where it meets the water, which is not at the height that it left on a wave or a slope.
    const double altitude = place.y - config_.water.heightAt(place, time_);
    if (altitude <= 0) return;
    const double swell_time = kSwellTimes * scales_.froude_time;
    const double radius = drop.radius * easedIn(drop.age / swell_time) *
                          easedIn((drop.life - drop.age) / swell_time) *
                          easedIn(altitude / (3 * drop.radius));
    const Vec3 velocity = drop.velocity + fall;
    const SchoolSpace& space = config_.space;
    drop.position = space.pointOut(place);
    drop.velocity = space.vectorOut(velocity);
    drop.radius = radius * space.unit;
    const Quat spin = normalized(Quat{0, random.uniform(-1, 1), 0, random.uniform(0.001, 1)});
    const Vec3 way = normalized(velocity);
    drop.orientation = space.turn * (way.y > -1 ? tiltTo(way) : Quat{1, 0, 0, 0}) * spin;
    droplets.push_back(drop);
  }

  const Config& config_;
  const SurfaceCrossing& crossing_;
  const Splash& splash_;
  SplashScales scales_;
  double time_;
  double age_;
  std::int64_t first_id_;
  std::uint64_t seed_;
  double heading_;  // the fish's yaw
  double floor_;
};

}  // namespace

double sprayLife(const Config& config, const SurfaceCrossing& crossing) {
  const Splash& splash = crossing.splash;
  const SplashScales scales(config, crossing);
  const double drop = splash.position.y - sprayFloor(config, splash, scales);
  return std::max({kRingTimes * scales.froude_time * config.settings.splash_life,
                   kThrowTimes * scales.froude_time + fallTime(config, scales.lift, drop),
                   fallTime(config, splash.velocity.y, drop)});
}

void addSpray(const Config& config, const SurfaceCrossing& crossing, double time, Spray& spray) {
  if (time <= crossing.splash.time || config.settings.splash_amount == 0) return;
  const SplashAtTime splash(config, crossing, time);
  splash.addCrown(spray.crowns);
  splash.addRings(spray.rings);
  splash.addThrownDroplets(spray.droplets);
  splash.addDrips(spray.droplets);
}

}  // namespace jostle::school
