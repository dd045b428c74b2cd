// The water is felt with rays from each knot, so the band is relaxed against planes and never against a mesh.
#include "school/steering/cues/band_course.h"

#include "school/steering/cues/detour.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {
namespace {

/// A hero gains or loses its cruising speed in no less than this time, and counts as no slower than this.
constexpr double kHeroSurgeSeconds = 0.35;
constexpr double kLeastSurgeSpeed = 3;
/// A late launch comes at most this share of a tick after the fish has passed the troughs.
constexpr double kLatestLaunch = 0.6;
/// The swim goes on for this long after its last waypoint, to level out.
constexpr double kFollowThroughSeconds = 0.3;

// These distances are in lengths.
constexpr double kLaunchCover = 0.03;  // the least water over a fish that is on the parabola of its leap
constexpr double kRunUpDepth = 1.5;
constexpr double kBedSearch = 3;
constexpr double kWallSearch = 5;
constexpr double kBandWallRoom = 0.6;  // from the fish's centre
constexpr double kCornerReached = 1;

}  // namespace

BandCourse::BandCourse(const Config& of_school, const BandRequest& asked, const Knot& first)
    : config(of_school),
      request(asked),
      tick(config.tick),
      start(first),
      last(request.waypoints.back()),
      top_speed(kSprint * request.cruise),
      most_surge(std::max({request.cruise, request.air_speed.value_or(0), kLeastSurgeSpeed}) /
                 kHeroSurgeSeconds) {}

bool BandCourse::countSegments() {
  double ticks = std::ceil((last.time + kFollowThroughSeconds) / tick);
  if (leaps()) {
    const double drop = std::max(0.0, last.point.y - troughAt(last.point)) + kLaunchCover;
    ticks = std::floor((last.time - std::sqrt(2 * drop / config.gravity)) / tick +
                       (request.launches_late ? kLatestLaunch : 0));
    ticks = std::min(ticks, std::floor(last.time / tick));
    coast = last.time - ticks * tick;
    launch_climb = config.gravity * coast;
    launch_height = last.point.y - launch_climb * coast / 2;
  }
  if (ticks < 1 || request.waypoints.front().time <= 0) return false;
  segments = static_cast<std::size_t>(ticks);
  return swum().empty() || swum().back().time <= timeAt(segments);
}

bool BandCourse::isInReach() const {
  const double fastest = std::max({top_speed, request.air_speed.value_or(0), double{start.speed}});
  Waypoint from{0, start.position};
  for (const Waypoint& to : request.waypoints) {
    const double way = length(level(to.point - from.point));
    if (way > fastest * (to.time - from.time) + kWaypointSlack) return false;
    from = to;
  }
  return true;
}

double BandCourse::wantedHeight(double time) const {
  Waypoint from{0, start.position};
  from.point.y = std::min(from.point.y, troughAt(from.point) - kLeastCruiseDepth);
  for (Waypoint to : request.waypoints) {
    if (leaps() && to.time == last.time) to = {timeAt(segments), {0, troughAt(to.point) - kRunUpDepth, 0}};
    if (time < to.time)
      return from.point.y + (to.point.y - from.point.y) * (time - from.time) / (to.time - from.time);
    from = to;
  }
  return from.point.y;
}

/// An early fish takes the arc of a circle that is as long as the time allows.
std::vector<Vec3> BandCourse::firstGuess() const {
  Vec3 velocity = start.velocity();
  std::vector<Vec3> points{start.position - velocity * (tick / 2), start.position + velocity * (tick / 2)};
  Vec3 heading = headingOf(start.nose());
  double speed = length(level(velocity));
  double side = request.side;
  auto next = request.waypoints.begin();
  std::span<const Vec3> corners = request.corners;
  for (std::size_t k = 1; k <= segments; ++k) {
    const double time = timeAt(k) - tick / 2;
    while (next != request.waypoints.end() && next->time < time + tick) ++next;
    if (next != request.waypoints.end()) {
      const auto isReached = [&](Vec3 corner) {
        return length(level(corner - points.back())) < kCornerReached + speed * tick;
      };
      while (!corners.empty() && (next != request.waypoints.begin() || isReached(corners.front())))
        corners = corners.subspan(1);
      const Vec3 way = level((corners.empty() ? next->point : corners.front()) - points.back());
      const double needed = lengthBy(points.back(), corners, next->point) / (next->time - time);
      const double wanted =
          std::clamp(needed, (corners.empty() ? kUsualLoiter : kSlowestLoiter) * request.cruise, top_speed);
      const double bearing = yawBetween(heading, way);
      if (side == 0) side = bearing > 0 ? -1 : 1;
      // This is near the angle between an arc and a chord that is shorter by the share `spare`.
      const double spare = std::max(0.0, 1 - needed / wanted);
      double turn = bearing + side * std::sqrt(spare) * (2.45 + 0.69 * spare);
      if (std::abs(turn) > 1.5 * kPi) turn -= std::copysign(2 * kPi, turn);
      const double sharpest = kTurnHeadroom * config.sharpestTurn();
      heading = yawed(heading, std::clamp(turn, -sharpest, sharpest));
      speed += std::clamp(wanted - speed, -most_surge * tick, most_surge * tick);
    }
    speed = std::max(speed, 0.1 * request.cruise);
    points.push_back(level(points.back() + heading * (speed * tick)) + Vec3{0, wantedHeight(time + tick), 0});
  }
  points.push_back(points.back());  // no blend gives this one a share
  return points;
}

std::vector<BandCourse::Room> BandCourse::soundWater(std::span<const Vec3> places) const {
  std::vector<Room> rooms(segments + 1);
  for (std::size_t k = 1; k <= segments; ++k) {
    const Vec3 place = places[k];
    const double trough = troughAt(place);
    Room& room = rooms[k];
    room.ceiling = trough - kBandHeadroom;
    room.wanted = std::min(wantedHeight(timeAt(k)), trough - kLeastCruiseDepth);
    if (!config.obstacles.empty()) {
      const double top = request.goes_over ? trough : std::min(trough, std::max(place.y, room.wanted));
      const auto bed = config.obstacles.castRay({place.x, top, place.z}, {0, -1, 0},
                                                std::max(0.0, top - place.y) + kBedSearch);
      if (bed) room.floor = std::min(top - bed->distance + kBandHeadroom * request.size, room.ceiling);
    }
    // The room gives way to where the fish has to be.
    const auto admit = [&](double time, double height) {
      if (std::abs(timeAt(k) - time) > kFollowThroughSeconds + tick) return;
      room.ceiling = std::max(room.ceiling, height);
      room.floor = std::min(room.floor, height);
    };
    admit(0, start.position.y + std::max(0.0, start.velocity().y * tick));
    if (leaps())
      admit(timeAt(segments), k == segments ? launch_height : std::min(launch_height, trough - kLaunchCover));
    for (const Waypoint& waypoint : swum()) admit(waypoint.time, waypoint.point.y);
  }
  return rooms;
}

std::vector<BandCourse::Wall> BandCourse::feelForWalls(std::span<const Vec3> places) const {
  std::vector<Wall> walls;
  std::optional<Wall> crossed;
  for (std::size_t k = 1; k <= segments; ++k) {
    const Vec3 place = places[k];
    const Vec3 before = places[k - 1];
    const auto wallAlong = [&](Vec3 from, Vec3 way) -> std::optional<Wall> {
      const auto hit = config.obstacles.castRay(from, way, 1);
      if (!hit) return {};
      const double face = dot(hit->normal, from + way * hit->distance);
      // The room gives way to the start and to a waypoint that are nearer.
      double room = kBandWallRoom * request.size;
      const auto admit = [&](const Waypoint& near) {
        if (std::abs(timeAt(k) - near.time) < kFollowThroughSeconds + tick)
          room = std::clamp(dot(hit->normal, near.point) - face, 0.0, room);
      };
      admit({0, start.position});
      for (const Waypoint& waypoint : swum()) admit(waypoint);
      return Wall{k, hit->normal, face + room};
    };
    // Once the swim has gone through a wall, that holds until it comes out on the same side.
    if (crossed && dot(crossed->normal, place) >= crossed->offset) crossed.reset();
    if (!crossed && place != before) crossed = wallAlong(before, place - before);
    if (crossed) {
      walls.push_back({k, crossed->normal, crossed->offset});
    } else {
      const Vec3 aside = leftOf(headingOf(place - before)) * kWallSearch;
      for (const Vec3 way : {aside, -aside}) {
        if (const auto wall = wallAlong(place, way)) walls.push_back(*wall);
      }
    }
  }
  return walls;
}

}  // namespace jostle::school
