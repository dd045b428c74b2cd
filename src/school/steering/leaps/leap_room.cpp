// One ray finds the bed under the fish, and another finds the lid over the top of its leap.
#include "school/steering/leaps/leap_room.h"

#include "school/steering/leaps/leap_style.h"
#include "school/steering/leaps/leap_track.h"

namespace jostle::school {
namespace {

/// A leap has ample room if one this many times as high might fit.
constexpr double kAmpleRoom = 2;

}  // namespace

std::optional<double> roomToLeap(const Config& config, const Knot& now, const LeapRequest& request) {
  if (config.obstacles.empty()) return {};
  const double speed = airSpeedOf(config, request);
  const double body = config.bodyRadius(request.size);
  const double ample = kAmpleRoom * request.height;
  double room = ample;

  // A fish that lands falls on for about half a tick, and then pulls up as hard as it can. This is how deep
  // that takes it, as a quadratic in the square root of the leap's height.
  const double coast = std::sqrt(2 * config.gravity) * config.tick / 2;
  const double plunge = config.gravity / (kFastestPitchRate * speed);
  const double depth = config.water.bandAt(now.position, request.time).low - now.position.y;
  const double range = plunge * ample + coast * std::sqrt(ample) + body - depth;
  if (const auto bed = range > 0 ? config.obstacles.castRay(now.position, {0, -1, 0}, range) : std::nullopt) {
    const double water = std::max(0.0, depth + bed->distance - body);
    const double root = (std::sqrt(coast * coast + 4 * plunge * water) - coast) / (2 * plunge);
    room = root * root;
  }

  // A fish that pitches over at the top reaches higher than its back does, so it is given its whole width.
  const double to_apex = reachOf(config, request).rise + speed * climbSeconds(config, request.height);
  Vec3 under_apex = now.position + headingOf(now.nose()) * to_apex;
  under_apex.y = config.water.bandAt(under_apex, request.time).middle;
  if (const auto lid = config.obstacles.castRay(under_apex, {0, 1, 0}, request.height + 2 * body))
    room = std::min(room, lid->distance - 2 * body);
  return room < ample ? std::optional(room) : std::nullopt;
}

}  // namespace jostle::school
