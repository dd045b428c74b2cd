// Each number follows mostly from the fish's traits, and partly from chance.
#include "school/steering/leaps/leap_style.h"

namespace jostle::school {

namespace {

/// In a shorter flight than this, a full twist would look like a twitch.
constexpr double kFlourishSeconds = 0.6;
/// The height at which a glide ends varies by this many times the variation, up to the second share.
constexpr double kSkimVariation = 3;
constexpr double kMostSkimVariation = 0.6;
/// At a variation of 1, a glide bends by up to this many radians a second, and the second number in all.
constexpr double kVeerRate = 0.8;
constexpr double kWidestVeer = 1.6;

}  // namespace

LeapRequest drawLeap(const Config& config, const KeyedValues& controls, const Fish& fish, const Knot& now,
                     double time, Random& random) {
  const FishOverride* own = config.overrideOf(fish.id);
  const double variation = config.settings.variation;
  const auto varied = [&](double trait) { return 1 + variation * (0.7 * trait + random.uniform(-0.3, 0.3)); };
  const double height = controls.height * varied(fish.height_trait);
  const double pace = std::clamp<double>(now.speed, controls.speed * (1 - variation),
                                         controls.speed * (1 + variation + fish.fright / 2));
  LeapRequest request{.time = time, .height = height, .size = fish.size};
  request.speed = request.cruise = own != nullptr ? own->speed.value_or(pace) : pace;
  if (own != nullptr) request.height = own->height.value_or(height);
  if (config.air_speed > 0) request.speed = config.air_speed * varied(fish.speed_trait);
  if (config.settings.glide > 0) {
    request.glide = config.settings.glide * varied(fish.mood_trait);
    request.skim *= 1 + std::min(kMostSkimVariation, kSkimVariation * variation) * random.uniform(-1, 1);
    request.veer = variation * std::min(kVeerRate * request.glide, kWidestVeer) * random.uniform(-1, 1);
  }
  return request;
}

LeapReach reachOf(const Config& config, const LeapRequest& request) {
  const double speed = airSpeedOf(config, request);
  const double cruise = std::min(speed, request.cruise);
  const double climb = climbSeconds(config, request.height);
  const double rise = std::max(std::min(kUsualRiseSeconds, 2 * climb), sprintSeconds(config, cruise, speed));
  const double landing = std::max(std::min(kRecoverySeconds, climb), slowingSeconds(config, speed, cruise));
  const double flight = 2 * climb + request.glide;
  return {(speed + cruise) / 2 * rise, speed * flight + (speed + cruise) / 2 * landing,
          rise + flight + landing};
}

std::optional<LeapReach> scatteringReach(const Config& config, const KeyedValues& controls) {
  if (config.settings.glide == 0 && config.air_speed <= controls.speed) return {};
  const LeapReach reach = reachOf(config, {.speed = config.air_speed > 0 ? config.air_speed : controls.speed,
                                           .height = controls.height,
                                           .glide = config.settings.glide,
                                           .cruise = controls.speed});
  return reach.whole() > config.radius() ? std::optional(reach) : std::nullopt;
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
