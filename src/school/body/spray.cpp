// Droplets fly on parabolas, crowns rise and collapse, and rings spread and fade. Times and speeds scale with
// the size of the fish and with gravity as the Froude number says, so a splash looks alike at any scale.
//
// The plain numbers in the curves here were chosen by eye, from close-up renders.
#include "school/body/spray.h"

#include "base/random.h"
#include "base/safepoint.h"
#include "school/body/spray_meshes.h"
#include "school/state/clamp.h"

namespace jostle::school {
namespace {

/// The Froude number at which a fish ordinarily meets the water.
constexpr double kUsualFroude = 2.6;
/// The vigour of a splash grows with the fish's speed, and levels off toward this.
constexpr double kMostVigour = 2.5;
/// Each splash owns this many ids of each kind, which is room for the greatest amount. Its drips take the
/// later half of those for droplets. It is a prime, since USD takes several times as long to compress ids
/// whose steps are near multiples of a power of two.
constexpr int kIdsPerSplash = 1031;

// These times are in Froude times: the square root of the fish's length over gravity.
/// No ring lasts longer than this, and nor does a crown with its rebound.
constexpr double kRingTimes = 4.6;
constexpr double kCrownTimes = 1.9;
/// Droplets leave the crown for this long.
constexpr double kThrowTimes = 0.4;
/// A droplet swells to its full size in this.
constexpr double kSwellTimes = 0.2;
/// A fish that stays in the air for this long is dry.
constexpr double kDripTimes = 6;
/// Drips that fell later than this share of a flight would be lost in its splash.
constexpr double kDrippingShare = 0.8;
/// The air strips a drip from the fish, so it keeps at most this share of the fish's velocity.
constexpr double kMostDripCarry = 0.7;

/// On rough water, a droplet may fall this many lengths further than the troughs that are looked up for it.
constexpr double kDropletSlack = 0.5;
/// Water that is steeper than this, as rise over run, is the drop at the edge of a surface and no wave.
constexpr double kSteepestWave = 1.5;

/// Lengths are in those of the fish, for a splash of ordinary vigour.
struct SplashPattern {
  int droplets;
  int outer_arcs;
  int inner_arcs;
  double ring_radius;
  double crown_radius;
  double crown_height;
  double crown_lean;    // the slope of a round crown's axis, for a fish that is level
  double throw_height;  // how high the fastest droplet goes
  double spread;        // a droplet's speed outward, as a share of the fastest one's speed upward
  double carried;       // its speed along with the fish, as a share of the fish's level speed
};
/// A fish that enters throws water outward, and one that leaves drags water along with it.
constexpr SplashPattern kEntryPattern{17, 4, 2, 1.1, 0.36, 0.6, 0.7, 1.05, 0.42, 0.22};
constexpr SplashPattern kExitPattern{10, 4, 0, 0.8, 0.21, 0.7, 2.6, 0.95, 0.22, 0.55};
constexpr int kDrips = 6;

/// Returns the shortest turn from +Y to a direction of unit length.
Quat tiltTo(Vec3 unit) {
  const double twice_cosine = std::sqrt(std::max(0.0, 2 + 2 * unit.y));
  if (twice_cosine < 1e-4) return {1, 0, 0, 0};
  return {unit.z / twice_cosine, 0, -unit.x / twice_cosine, twice_cosine / 2};
}

/// A turn about +Y, and the direction that it gives +X.
struct Bearing {
  explicit Bearing(double angle = 0) : yaw(fromTurn({0, angle, 0})), ahead(yaw * Vec3{1, 0, 0}) {}
  Quat yaw;
  Vec3 ahead;
};

/// Returns the bearing at about this number of turns, which is not negative. Every piece needs one, and a
/// table is several times quicker than sines.
const Bearing& bearingAt(double turns) {
  constexpr std::size_t kBearings = 256;
  static const std::array<Bearing, kBearings> bearings = [] {
    std::array<Bearing, kBearings> all;
    for (std::size_t k = 0; k < kBearings; ++k)
      all[k] = Bearing(2 * kPi * static_cast<double>(k) / kBearings);
    return all;
  }();
  return bearings[static_cast<std::size_t>(turns * kBearings) % kBearings];
}

/// Returns the index of a variant's mesh, when a share of its life is spent.
std::int32_t shapeAt(int variant, double spent) {
  return variant * kSpraySteps + static_cast<int>(std::floor(spent * (kSpraySteps - 1) + 0.5));
}

/// Returns the time in which something that starts upward at `lift` falls to `drop` below its start.
double fallTime(const Config& config, double lift, double drop) {
  return (lift + std::sqrt(lift * lift + 2 * config.gravity * std::max(0.0, drop))) / config.gravity;
}

/// A straight part of a drip path.
struct DripLeg {
  DripLeg(const DripPath& path, std::size_t index) {
    const auto offset = [&](std::size_t k) {
      return Vec3{path.offsets[k][0], path.offsets[k][1], path.offsets[k][2]};
    };
    if (index > 0) {
      begins = kDripPathShares[index - 1] * path.seconds;
      start = offset(index - 1);
    }
    seconds = kDripPathShares[index] * path.seconds - begins;
    velocity = (offset(index) - start) / seconds;
  }

  double begins = 0;
  double seconds;
  Vec3 start;  // from the splash
  Vec3 velocity;
};

/// The measures of one splash, which hold for all its life.
struct SplashScales {
  SplashScales(const Config& config, const SurfaceCrossing& crossing)
      : pattern(crossing.splash.entering ? kEntryPattern : kExitPattern),
        size(crossing.size * config.settings.splash_size),
        froude_time(std::sqrt(crossing.size / config.gravity)) {
    const Splash& splash = crossing.splash;
    const double speed = length(splash.velocity);
    const double pace = speed * froude_time / (kUsualFroude * crossing.size);
    vigour = kMostVigour * pace / (kMostVigour - 1 + pace);
    flatness = speed > 0 ? 1 - std::abs(splash.velocity.y) / speed : 0;
    height = size * vigour * (1.2 - 0.65 * flatness);
    lift = std::sqrt(2 * config.gravity * pattern.throw_height * height);
    if (config.water.isFlat()) return;
    const Vec3 end =
        splash.position + level(splash.velocity) * (2 * lift / config.gravity + crossing.drip_path.seconds);
    floor = std::min({splash.position.y, config.water.bandAt(splash.position, splash.time).low,
                      config.water.bandAt(end, splash.time).low}) -
            kDropletSlack;
  }

  const SplashPattern& pattern;
  double size;
  double froude_time;
  double vigour;     // 1 for a fish that meets the water at an ordinary speed for its size
  double flatness;   // 0 for a fish that goes straight up or down, and 1 for one that is level
  double height;     // the unit of the pattern's heights
  double lift;       // the upward speed of the fastest droplet
  double floor = 0;  // no droplet is still in the air under this height
};

/// Works out what shows of one splash at one time.
class SplashAtTime {
 public:
  SplashAtTime(const Config& config, const SurfaceCrossing& crossing, double time)
      : config_(config),
        crossing_(crossing),
        splash_(crossing.splash),
        scales_(config, crossing),
        pattern_(scales_.pattern),
        time_(time),
        age_(time - splash_.time),
        first_id_((crossing.serial * std::int64_t{config.count} + splash_.fish) * kIdsPerSplash),
        seed_(Random(config.seedFor(Chance::kSpray), splash_.fish, crossing.serial).bits()),
        ahead_(level(splash_.velocity) == Vec3{} ? Vec3{1, 0, 0} : normalized(level(splash_.velocity))) {}

  void addCrowns(std::vector<Crown>& crowns) const {
    Random random(seed_, kCrownStream);
    const double life = kCrownTimes * scales_.froude_time * config_.settings.splash_life *
                        std::sqrt(scales_.vigour / kMostVigour + 0.6) * random.uniform(0.85, 1.1);
    const bool skims = scales_.flatness > random.uniform(0.5, 0.65);
    using enum CrownForm;
    const bool other = random.chance(0.5);
    const CrownForm entry = skims ? (other ? kOtherSkim : kSkim) : (other ? kOtherDive : kDive);
    const CrownForm exit = skims ? (other ? kOtherTakeOff : kTakeOff) : kBreach;
    const double radius = pattern_.crown_radius * scales_.size * std::sqrt(scales_.vigour);
    const Vec3 whole{radius, pattern_.crown_height * scales_.height, radius};
    addCrown(0, splash_.entering ? entry : exit, age_, life, whole, crowns);
    // The hole that a dive leaves closes, and shoots up a column (a Worthington jet).
    if (splash_.entering && !skims)
      addCrown(1, kBreach, age_ - 0.62 * life, 0.9 * life, {0.4 * whole.x, 0.75 * whole.y, 0.4 * whole.z},
               crowns);
  }

  void addRings(std::vector<Ring>& rings) const {
    const double whole_life = kRingTimes * scales_.froude_time * config_.settings.splash_life;
    if (age_ >= whole_life) return;
    const double widest = pattern_.ring_radius * scales_.size * (0.3 + 0.7 * scales_.vigour);
    Random random(seed_, kRingStream);
    const double first_turns = random.uniform();
    for (int k = 0; k < pattern_.outer_arcs + pattern_.inner_arcs; ++k) {
      // An arc that is gone makes its draws too, so that the others stay the same all their lives.
      const bool inner = k >= pattern_.outer_arcs;
      const double delay = random.uniform(0.15, 0.25);
      const double lasts = random.uniform(0.75, 1);
      const double turns = (k + random.uniform(0, 0.4)) / (inner ? pattern_.inner_arcs : pattern_.outer_arcs);
      const double reach = random.uniform(0.88, 1.1) * (inner ? 0.6 : 1);
      const auto variant = static_cast<int>(random.uniform(0, kRingVariants));
      // The inner ring starts as the crown falls back.
      const double age = age_ - (inner ? delay * whole_life : 0);
      const double spent = age / (whole_life * (inner ? 0.75 : lasts));
      if (spent <= 0 || spent >= 1) continue;
      // It spreads quickly at first, and slows as it fades. A shallow fish draws it out along its way.
      const Bearing& bearing = bearingAt(first_turns + turns);
      const double grown = spent / (spent + 0.14);
      const double radius = widest * reach * (0.6 * grown + 0.48 * spent);
      const double drawn_out = scales_.flatness * scales_.flatness * (0.9 + 0.5 * dot(bearing.ahead, ahead_));
      const Vec3 centre = onWater(splash_.position + ahead_ * (widest * drawn_out * grown));
      // The plane through the centre and these two points of the arc stays close to the water all along it.
      const Vec3 middle = bearing.ahead * (0.8 * radius);
      const Vec3 aside = cross({0, 0.6 * radius, 0}, bearing.ahead);
      const Quat turn = tiltTo(waterNormal(centre, middle - aside, middle + aside)) * bearing.yaw;
      rings.push_back({first_id_ + k, config_.space.pointOut(centre), radius * config_.space.unit, 1 - spent,
                       splash_.fish, age, config_.space.turn * turn, shapeAt(variant, spent)});
    }
  }

  void addThrownDroplets(std::vector<Droplet>& droplets) const {
    if (age_ >= kThrowTimes * scales_.froude_time + lifeOf(scales_.lift, splash_.position.y)) return;
    const int count = countOf(pattern_.droplets * scales_.vigour);
    const double girth = scales_.size * std::sqrt(scales_.vigour);
    for (int k = 0; k < count; ++k) {
      Random random(seed_, kDropletStream, k);
      // The first to leave are the fastest and the finest.
      const double late = random.uniform();
      const double kick = (1 - 0.5 * late) * random.uniform(0.75, 1);
      const double age = age_ - kThrowTimes * scales_.froude_time * late;
      const double life = lifeOf(scales_.lift * kick, splash_.position.y);
      if (age <= 0 || age >= life) continue;
      const Vec3 out = bearingAt(random.uniform()).ahead;
      const double outward = scales_.lift * pattern_.spread * random.uniform(0.3, 1);
      const double carried = pattern_.carried * kick * random.uniform(0.3, 1);
      const Vec3 launch = out * outward + level(splash_.velocity) * carried + Vec3{0, scales_.lift * kick, 0};
      const Vec3 start =
          splash_.position + (out * 0.5 + ahead_ * scales_.flatness) * (pattern_.crown_radius * girth);
      const double radius = girth * (0.009 + 0.016 * late * random.uniform());
      addDroplet({first_id_ + k, start, launch, radius, splash_.fish, age, life, false}, random, droplets);
    }
  }

  void addDrips(std::vector<Droplet>& droplets) const {
    if (crossing_.drip_path.seconds == 0) return;
    const int count = countOf(kDrips);
    for (int k = 0; k < count; ++k) {
      Random random(seed_, kDripStream, k);
      // The first legs are the shortest, so a fish drips less as it dries.
      const DripLeg leg(crossing_.drip_path, random.bits() % kDripPathShares.size());
      const double along = random.uniform(0, leg.seconds);
      const double age = age_ - leg.begins - along;
      if (age <= 0) continue;
      // It leaves the rear half of the body.
      const Vec3 start = splash_.position + leg.start + leg.velocity * along -
                         normalized(leg.velocity) * (crossing_.size * random.uniform(0, 0.4));
      const Vec3 launch = leg.velocity * (kMostDripCarry * random.uniform(0.5, 1));
      const double life = lifeOf(launch.y, start.y);
      if (age >= life) continue;
      const double radius = scales_.size * random.uniform(0.008, 0.016);
      addDroplet({first_id_ + kIdsPerSplash / 2 + k, start, launch, radius, splash_.fish, age, life, true},
                 random, droplets);
    }
  }

 private:
  /// Each droplet draws from a sequence of its own, so one that is gone costs little and changes no other.
  enum Stream : std::uint8_t { kCrownStream, kRingStream, kDropletStream, kDripStream, kCountStream };

  /// Rounds up or down by chance, so that a small amount thins all splashes evenly.
  [[nodiscard]] int countOf(double usual) const {
    return static_cast<int>(usual * config_.settings.splash_amount + Random(seed_, kCountStream).uniform());
  }

  [[nodiscard]] double lifeOf(double lift, double height) const {
    return fallTime(config_, lift, height - scales_.floor) * std::min(1.0, config_.settings.splash_life);
  }

  [[nodiscard]] Vec3 onWater(Vec3 point) const {
    return {point.x, config_.water.heightAt(point, time_), point.z};
  }

  /// Returns the normal of the plane through a point on the water and the water at two level offsets from it.
  /// The second offset is anticlockwise from the first.
  [[nodiscard]] Vec3 waterNormal(Vec3 centre, Vec3 first, Vec3 second) const {
    if (config_.water.isFlat()) return {0, 1, 0};
    const auto reaching = [&](Vec3 offset) {
      const Vec3 arm = onWater(centre + offset) - centre;
      return std::abs(arm.y) <= kSteepestWave * length(offset) ? arm : offset;
    };
    const Vec3 normal = cross(reaching(first), reaching(second));
    return normal.y > 0 ? normalized(normal) : Vec3{0, 1, 0};
  }

  /// `whole` is about the scale that it reaches.
  void addCrown(int k, CrownForm form, double age, double life, Vec3 whole,
                std::vector<Crown>& crowns) const {
    if (age <= 0 || age >= life) return;
    Random random(seed_, kCrownStream, k + 1);
    const bool round = form < CrownForm::kSkim;
    // It shoots up and sinks more slowly, and it widens all the while.
    const double spent = age / life;
    const double left = 1 - spent;
    const double standing = 2 * spent / (spent + 0.16) * left * (1 - 0.3 * spent);
    const double opened = 0.7 * spent / (spent + 0.04) + 0.6 * spent * (2 - spent);
    const Vec3 scale{whole.x * opened * random.uniform(0.88, 1.12) * (round ? 1 : 1 + 1.3 * scales_.flatness),
                     whole.y * standing * random.uniform(0.8, 1.2),
                     whole.z * opened * random.uniform(0.88, 1.12)};
    const double foot = pattern_.crown_radius * scales_.size;
    const Vec3 centre =
        onWater(splash_.position + ahead_ * (scales_.flatness * foot * opened * (round ? 0.8 : 1.5)));
    // A round crown leans by tilting, and a skimming one has its lean in its mesh.
    const double lean = round ? pattern_.crown_lean * scales_.flatness * left : 0;
    const Vec3 up =
        normalized(waterNormal(centre, ahead_ * foot, cross({0, foot, 0}, ahead_)) + ahead_ * lean);
    const Bearing bearing(portable::atan2(-ahead_.z, ahead_.x) +
                          random.uniform(-1, 1) * (round ? kPi : 0.15));
    const SchoolSpace& space = config_.space;
    crowns.push_back({first_id_ + k, splash_.fish, space.pointOut(centre),
                      space.turn * tiltTo(up) * bearing.yaw, scale * space.unit, age, left,
                      shapeAt(static_cast<int>(form), spent)});
  }

  /// Takes a droplet with the position, velocity and radius of its launch, and adds it as it is at its age.
  void addDroplet(Droplet drop, Random& random, std::vector<Droplet>& droplets) const {
    const Vec3 fall{0, -config_.gravity * drop.age, 0};
    const Vec3 place = drop.position + (drop.velocity + fall / 2) * drop.age;
    // A droplet ends where it meets the water, which is not at the height that it left on a wave or a slope.
    const double altitude = place.y - config_.water.heightAt(place, time_);
    if (altitude <= 0) return;
    const double swell_time = kSwellTimes * scales_.froude_time;
    const double swollen =
        std::min(std::min(drop.age, drop.life - drop.age) / swell_time, altitude / (3 * drop.radius));
    const Vec3 velocity = drop.velocity + fall;
    const SchoolSpace& space = config_.space;
    drop.position = space.pointOut(place);
    drop.velocity = space.vectorOut(velocity);
    drop.radius *= smoothStep(swollen) * space.unit;
    drop.orientation = space.turn * tiltTo(normalized(velocity)) * bearingAt(random.uniform()).yaw;
    droplets.push_back(drop);
  }

  const Config& config_;
  const SurfaceCrossing& crossing_;
  const Splash& splash_;
  SplashScales scales_;
  const SplashPattern& pattern_;
  double time_;
  double age_;
  std::int64_t first_id_;
  std::uint64_t seed_;
  Vec3 ahead_;  // the fish's heading
};

}  // namespace

double dripSeconds(const Config& config, const SurfaceCrossing& exit, double air_seconds) {
  return std::min(kDrippingShare * air_seconds, kDripTimes * std::sqrt(exit.size / config.gravity));
}

double sprayLife(const Config& config, const SurfaceCrossing& crossing) {
  const SplashScales scales(config, crossing);
  const double drop = crossing.splash.position.y - scales.floor;
  double life = std::max(kRingTimes * scales.froude_time * config.settings.splash_life,
                         kThrowTimes * scales.froude_time + fallTime(config, scales.lift, drop));
  if (crossing.drip_path.seconds == 0) return life;
  for (std::size_t k = 0; k < kDripPathShares.size(); ++k) {
    const DripLeg leg(crossing.drip_path, k);
    // The tail of a fish that is falling is above its centre.
    const double rising = std::max(0.0, leg.velocity.y);
    const double top = leg.start.y + std::max(rising * leg.seconds, crossing.size / 2.0);
    life = std::max(life, leg.begins + leg.seconds + fallTime(config, kMostDripCarry * rising, drop + top));
  }
  return life;
}

double longestSprayLife(const Config& config, double size, double height, double air_seconds) {
  constexpr double kFastestDive = 1e6;
  const SurfaceCrossing hardest{{0, 0, {}, {0, -kFastestDive, 0}, true}, 0, static_cast<float>(size)};
  return std::max(sprayLife(config, hardest),
                  air_seconds + fallTime(config, kPi * height / air_seconds, height));
}

Spray sprayOf(const Config& config, std::span<const SurfaceCrossing> crossings, double time) {
  Spray spray;
  const double amount = config.settings.splash_amount;
  if (amount == 0) return spray;
  // Growing these lists would take as long as filling them.
  spray.droplets.reserve(static_cast<std::size_t>(amount * kExitPattern.droplets) * crossings.size());
  spray.rings.reserve((kEntryPattern.outer_arcs + kEntryPattern.inner_arcs) * crossings.size());
  for (const SurfaceCrossing& crossing : crossings) {
    if (time <= crossing.splash.time) continue;
    safepoint();
    const SplashAtTime splash(config, crossing, time);
    splash.addCrowns(spray.crowns);
    splash.addRings(spray.rings);
    splash.addThrownDroplets(spray.droplets);
    splash.addDrips(spray.droplets);
  }
  return spray;
}

}  // namespace jostle::school
