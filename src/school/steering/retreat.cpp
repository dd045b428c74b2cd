// Counts how long a fish has been held up, and steers it while it backs away.
#include "school/steering/retreat.h"

#include "base/random.h"

namespace jostle::school {
namespace {

/// A fish that swims slower than this share of the speed that it desires is held up. After the first of these
/// times it backs away for the second, at the last share of that speed.
constexpr double kHeldUpSpeed = 0.2;
constexpr double kPatienceSeconds = 0.7;
constexpr double kBackingSeconds = 0.6;
constexpr double kBackingSpeed = 0.4;
constexpr double kMaxBackingSpeed = 0.8;
/// A fish in a slot aims its tail at the middle, this many radians for each length that it is off it.
constexpr double kSlotAim = 0.3;
/// The sine of a backing fish's pitch is drawn from a range twice this wide. It leans nose down, so that the
/// fish rises off the bed.
constexpr double kBackingPitch = 0.15;

/// If a fish has obstacles on both sides, too near for it to turn round, returns the heading with which it
/// backs along between them.
std::optional<Vec3> headingOutOfSlot(const Config& config, const Fish& fish, const Knot& now) {
  const Vec3 left = leftOf(headingOf(now.nose()));
  for (const Vec3 point : {now.position, now.position + now.nose() * (0.45 * fish.size)}) {
    const auto to_left = config.obstacles.castRay(point, left, fish.size);
    const auto to_right = to_left ? config.obstacles.castRay(point, -left, fish.size) : to_left;
    if (!to_left || !to_right || to_left->distance + to_right->distance > 1.1 * fish.size) continue;
    const Vec3 along = headingOf(leftOf(to_left->normal - to_right->normal));
    return headingOf(along + left * (kSlotAim * (to_right->distance - to_left->distance) / (2 * fish.size)));
  }
  return {};
}

}  // namespace

void backOutIfStuck(const Config& config, std::int64_t index, Fish& fish, const Knot& now,
                    DesiredMotion& desired) {
  const double tick = config.tick;
  if (fish.held_up >= 0 && now.speed >= kHeldUpSpeed * desired.speed) {
    fish.held_up = static_cast<std::int16_t>(std::max(fish.held_up - 2, 0));
    return;
  }
  // A fish in a slot too narrow to turn in backs on, for as long as it can, until it is out.
  const std::optional<Vec3> slot = fish.held_up < 0 ? headingOutOfSlot(config, fish, now) : std::nullopt;
  if (slot && now.speed < 0) fish.held_up = static_cast<std::int16_t>(-2 * kBackingSeconds / tick);
  if (++fish.held_up * tick > kPatienceSeconds * (1 + 0.3 * fish.mood_trait)) {
    // Fish that lie side by side against a bank cannot turn until some have backed further than the rest.
    const double share = Random(config.seedFor(Chance::kRetreat), fish.id, index).uniform();
    fish.held_up = static_cast<std::int16_t>(-kBackingSeconds * (1 + 3 * share * share) / tick);
  }
  if (fish.held_up >= 0) return;
  // The draw is the same for the whole of one retreat.
  Random random(config.seedFor(Chance::kRetreat), fish.id, index - fish.held_up);
  const Vec3 way = random.direction();
  desired.heading = slot.value_or(headingOf(desired.heading + level(way) * 0.8));
  desired.slope = slot ? 0 : (way.y - 0.5) * kBackingPitch;
  desired.height = now.position.y;
  const double cruise = config.control(Control::kSpeed, config.timeOf(index));
  desired.speed = -std::min(kBackingSpeed * std::max(desired.speed, cruise), kMaxBackingSpeed * fish.size);
}

}  // namespace jostle::school
