// Each number follows mostly from the fish's traits, and partly from chance.
#include "school/steering/leap_style.h"

namespace jostle::school {

namespace {

/// In a shorter flight than this, a full twist would look like a twitch.
constexpr double kFlourishSeconds = 0.6;

}  // namespace

LeapRequest drawLeap(const Config& config, const KeyedValues& controls, const Fish& fish, const Knot& now,
                     double time, Random& random) {
  const FishOverride* own = config.overrideOf(fish.id);
  const double variation = config.settings.variation;
  const double height =
      controls.height * (1 + variation * (0.7 * fish.height_trait + random.uniform(-0.3, 0.3)));
  const double speed = std::clamp<double>(now.speed, controls.speed * (1 - variation),
                                          controls.speed * (1 + variation + fish.fright / 2));
  return {time, own != nullptr ? own->speed.value_or(speed) : speed,
          own != nullptr ? own->height.value_or(height) : height, 0, config.settings.glide};
}

LeapReach reachOf(const Config& config, const LeapRequest& request) {
  return {request.speed * kUsualRiseSeconds,
          request.speed * (2 * climbSeconds(config, request.height) + request.glide + kRecoverySeconds)};
}

float drawFlourish(const Config& config, const KeyedValues& controls, const Fish& leaper,
                   const LeapRequest& request, Random& random) {
  const FishOverride* own = config.overrideOf(leaper.id);
  const double twist = own != nullptr ? own->twist.value_or(controls.twist) : controls.twist;
  const double climb = climbSeconds(config, request.height);
  const double leisure = std::min(1.0, (leaper.landing - leaper.take_off) * config.tick / kFlourishSeconds);
  // A glider keeps its wings about level.
  const double unwinged = 2 * climb / (2 * climb + 3 * request.glide);
  const double flourish = twist * leisure * unwinged * random.uniform(0.5, 1);
  return static_cast<float>(random.chance(0.5) ? flourish : -flourish);
}

}  // namespace jostle::school
