// Sets up school space, chooses the length of a tick, and reads the config at a given time.
#include "school/state/config.h"

#include "base/random.h"
#include "school/state/heading.h"

namespace jostle::school {
namespace {

constexpr double kShortestTick = 1.0 / 120;
constexpr double kLongestTick = 1.0 / 6;
/// A slow fish leaps faster than it swims, or it would flip over at the top. So no leap needs a shorter tick.
constexpr double kShortestLeapTick = 0.09;

/// Returns the least turn that takes Y to `up`.
Quat turnTo(Vec3 up) {
  return up.y < -1 + 1e-12 ? Quat{1, 0, 0, 0} : normalized(Quat{up.z, 0, -up.x, 1 + up.y});
}

}  // namespace

SchoolSpace::SchoolSpace(Vec3 up, Vec3 start, double water_level, double length)
    : turn(turnTo(up)), origin(across(start, up) + up * water_level), unit(length) {
  // The world's +X stays the school's +X, as far as it is level.
  const Vec3 east = conjugate(turn) * Vec3{1, 0, 0};
  if (!isVertical(east)) turn = turn * fromTurn({0, portable::atan2(-east.z, east.x), 0});
}

Vec3 SchoolSpace::headingIn(Vec3 direction) const { return headingOf(conjugate(turn) * direction); }

double tickSeconds(double speed, double gravity, double turn_rate) {
  // A fish reserves the water for three ticks, so the longer they are, the sooner and more gently it gives
  // way. But it may turn, or pitch over in a leap, by only about half a radian in each.
  const double for_leaps = std::max(0.5 * speed / gravity, kShortestLeapTick);
  return std::clamp(std::min(for_leaps, 0.55 / turn_rate), kShortestTick, kLongestTick);
}

double Config::control(Control which, double time) const {
  const auto k = static_cast<std::size_t>(which);
  return keyed[k].times.empty() ? unkeyed[k] : valueAt(keyed[k], time);
}

double Config::sizeOf(std::uint32_t fish) const {
  const FishOverride* own = overrideOf(fish);
  if (own != nullptr && own->size) return *own->size;
  return 1 + settings.size_variation * Random(seedFor(Chance::kSize), fish).uniform(-1, 1);
}

}  // namespace jostle::school
