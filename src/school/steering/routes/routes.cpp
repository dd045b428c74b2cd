// Fish cut the corners of a route by sight, each from its own place, so they do not swim it in single file.
#include "school/steering/routes/routes.h"

#include "base/safepoint.h"

namespace jostle::school {
namespace {

/// A fish looks for its way each time that it has swum this far, or waited this long.
constexpr double kLookStride = 3;
constexpr double kLongestLookSeconds = 1;
/// A goal that is further than this is replaced by one at this distance, in the same direction.
constexpr double kFurthestGoal = 4096;
/// A route serves a goal that is off its own by one length, or by this share of the fish's distance.
constexpr double kGoalSlack = 0.1;
/// A fish joins a route that passes within this distance, on top of the width of the school.
constexpr double kJoinDistance = 20;
constexpr std::size_t kMostRoutesTried = 3;
/// A route is dropped when no fish has used it for this long, or to keep within this number.
constexpr double kRouteLifeSeconds = 2.5;
constexpr std::size_t kMostRoutes = 24;
/// No search starts in a tick once those before it have gone through this many nodes. Each counts for at
/// least the second number.
constexpr int kTickSearchNodes = 4000;
constexpr int kLeastSearchNodes = 40;
/// A fish checks this far ahead that it can keep to its own depth.
constexpr double kDepthLook = 10;
/// A way round is slight if it is no longer than this many times the straight way, and this many lengths.
constexpr double kSlightDetourRatio = 1.2;
constexpr double kSlightDetourLengths = 2;
/// A fish passes a corner by at most this share of its distance from it.
constexpr double kWidestLane = 0.5;
/// A mill at the shore keeps out of water that is shallower than about this.
constexpr double kShoalDepth = 0.8;
constexpr std::size_t kSeekersPerTask = 64;

/// Returns whether a route leads near enough to the goal of a fish at `position`.
bool serves(const Route& route, Vec3 position, const Errand& errand) {
  const Vec3 goal = errand.goal.point;
  return length(route.goal - goal) <= std::max(1.0, kGoalSlack * length(goal - position));
}

/// Finds the way for one fish.
class WayFinder {
 public:
  WayFinder(const Config& config, Tick& tick, std::uint32_t row, const Errand& errand)
      : config_(config),
        book_(tick.routes),
        state_(tick.fish[row].route),
        position_(tick.knots[tick.fish[row].first_knot].position),
        lane_share_(0.55 + 0.45 * tick.fish[row].mood_trait),
        errand_(errand) {}

  /// Returns true, and sends the fish straight there, if it can see its goal.
  bool takeDirectWay() {
    const Vec3 goal = errand_.goal.point;
    if (!isInSight(config_, position_, goal)) return false;
    state_.makeFor(Leg::kDirect, goal);
    state_.holds_line = length(level(goal - position_)) > errand_.mill_radius && isOwnDepthBarred(goal);
    return true;
  }

  /// Puts the fish on a route from the entry `first` on, and returns the entry of that route.
  std::optional<std::size_t> joinRoute(std::size_t first) {
    // A fish takes up where it left off, if it can.
    if (state_.leg != Leg::kDirect) {
      if (const auto entry = joinNear(state_.waypoint(), first)) return entry;
    }
    return joinNear(position_, first);
  }

  /// Makes for the furthest point of a route that is in sight, from `point` on.
  void follow(const Route& route, std::size_t point) {
    const std::size_t last = route.points.size() - 1;
    for (std::size_t stride = 1; point < last; stride *= 2) {
      const std::size_t next = std::min(point + stride, last);
      if (canSee(route.points[next])) {
        point = next;
      } else if (stride > 2) {
        stride /= 4;
      } else if (next < last && canSee(route.points[next + 1])) {
        point = next + 1;  // one post should not hide the rest of the route
      } else {
        break;
      }
    }

    const Vec3 waypoint = route.points[point];
    const double left = length(level(waypoint - position_)) + route.remaining[point];
    const double straight = length(level(route.points[last] - position_));
    // A mill flows round a post or a small rock, and does not break up for it.
    const bool in_mill =
        straight < 2 * errand_.mill_radius && left < kSlightDetourRatio * straight + kSlightDetourLengths;
    if (!route.arrives && (point == last || in_mill)) {
      state_.makeFor(Leg::kDeadEnd, errand_.is_school ? route.mill : route.points[last]);
    } else {
      state_.makeFor(in_mill ? Leg::kDirect : Leg::kDetour,
                     point < last ? inOwnLane(route, point) : waypoint);
    }
    // The fish must also be at the right height by the time that it reaches a sill or an arch.
    const Vec3 after = route.points[std::min(point + 1, last)];
    state_.holds_line = !(in_mill && point == last) &&
                        (isOwnDepthBarred(waypoint) || isBarred(atOwnDepth(waypoint), atOwnDepth(after)));
    if (state_.holds_line && state_.leg == Leg::kDirect) state_.leg = Leg::kDetour;
  }

 private:
  std::optional<std::size_t> joinNear(Vec3 place, std::size_t first) {
    struct Approach {
      double distance_sq;
      std::size_t entry;
      std::size_t point;

      bool operator<(const Approach& other) const { return distance_sq < other.distance_sq; }
    };
    const double reach = kJoinDistance + 2 * errand_.mill_radius;
    std::vector<Approach> approaches;
    for (std::size_t entry = first; entry < book_.entries.size(); ++entry) {
      const Route& route = *book_.entries[entry].route;
      if (!serves(route, position_, errand_)) continue;
      Approach nearest{kInfinity, entry, 0};
      for (std::size_t point = 0; point < route.points.size(); ++point)
        nearest = std::min(nearest, {lengthSq(route.points[point] - place), entry, point});
      if (nearest.distance_sq < reach * reach) approaches.push_back(nearest);
    }
    std::stable_sort(approaches.begin(), approaches.end());
    approaches.resize(std::min(approaches.size(), kMostRoutesTried));
    for (const Approach& approach : approaches) {
      const Route& route = *book_.entries[approach.entry].route;
      if (!canSee(route.points[approach.point])) continue;
      follow(route, approach.point);
      return approach.entry;
    }
    return {};
  }

  /// The line of sight grazes whatever hides the rest of the route, and a whole school would crush together
  /// there. So where there is room, this moves a point of the route further out, by each fish's own amount.
  [[nodiscard]] Vec3 inOwnLane(const Route& route, std::size_t point) const {
    const Vec3 waypoint = route.points[point];
    const Vec3 hidden = route.points[std::min(point + 2, route.points.size() - 1)];
    const Vec3 way = level(waypoint - position_);
    const Vec3 left = leftOf(normalized(way));
    const double lane = lane_share_ * std::min(errand_.mill_radius, kWidestLane * length(way));
    const Vec3 wide = waypoint + left * (dot(hidden - waypoint, left) > 0 ? -lane : lane);
    return !isBarred(waypoint, wide) && isInSight(config_, position_, wide) ? wide : waypoint;
  }

  /// Returns the point over or under another at which the fish would like to swim.
  Vec3 atOwnDepth(Vec3 point) {
    if (!own_height_) {
      // The bed or a roof may keep it from the height that it would choose.
      const double rise = errand_.height - position_.y;
      const double way = rise < 0 ? -1 : 1;
      const double room = 2 * passageRadius(config_);
      const auto hit = config_.obstacles.castRay(position_, {0, way, 0}, way * rise + room);
      own_height_ = hit ? position_.y + way * std::max(0.0, hit->distance - room) : errand_.height;
    }
    return {point.x, *own_height_, point.z};
  }

  /// A route keeps to the usual depth, so a fish that is far from that looks at its own depth too.
  bool canSee(Vec3 point) {
    return isInSight(config_, position_, point) || (std::abs(point.y - errand_.height) > config_.depth &&
                                                    isInSight(config_, position_, atOwnDepth(point)));
  }

  [[nodiscard]] bool isBarred(Vec3 from, Vec3 to) const {
    return from != to && config_.obstacles.castRay(from, to - from, 1).has_value();
  }

  bool isOwnDepthBarred(Vec3 waypoint) {
    const Vec3 way = level(waypoint - position_);
    const Vec3 from = atOwnDepth(position_);
    return isBarred(from, from + way * (kDepthLook / std::max(length(way), kDepthLook)));
  }

  const Config& config_;
  const RouteBook& book_;
  RouteState& state_;
  Vec3 position_;
  double lane_share_;
  const Errand& errand_;
  std::optional<double> own_height_;
};

}  // namespace

void Routes::guide(const Steering& steering, const Tick& last, Tick& tick, Workers& workers) {
  if (config_.obstacles.empty()) return;
  tick.routes = last.routes;

  // Let each fish whose turn it is look for its goal, and then for a route that is known.
  pickSeekers(steering, last, tick);
  workers.forEachInBatches(seekers_.size(), kSeekersPerTask, [&](std::size_t k) {
    Seeker& seeker = seekers_[k];
    Fish& fish = tick.fish[seeker.row];
    const Vec3 position = tick.knots[fish.first_knot].position;
    seeker.errand = steering.errandOf(fish, position, kFurthestGoal);
    const Vec3 inward = level(steering.centre() - position);
    fish.route.sees_school = isVertical(inward) || !config_.obstacles.castRay(position, inward, 1);
    WayFinder finder(config_, tick, seeker.row, seeker.errand);
    if (!finder.takeDirectWay()) {
      seeker.entry = finder.joinRoute(0);
      seeker.is_lost = !seeker.entry;
    }
    fish.route.must_look = seeker.is_lost;
  });

  // Search for the rest.
  searchForLost(tick);

  // Keep the routes that are in use.
  std::vector<RouteBook::Entry>& entries = tick.routes.entries;
  for (const Seeker& seeker : seekers_) {
    if (seeker.entry) entries[*seeker.entry].last_used = tick.index;
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.last_used > b.last_used; });
  entries.resize(std::min(entries.size(), kMostRoutes));
  std::erase_if(entries, [&](const RouteBook::Entry& entry) {
    return config_.timeOf(tick.index) - config_.timeOf(entry.last_used) > kRouteLifeSeconds;
  });
}

void Routes::pickSeekers(const Steering& steering, const Tick& last, Tick& tick) {
  const double stride = steering.controls().speed * config_.tick;
  const auto period = static_cast<std::int64_t>(
      std::max(1.0, std::min(kLookStride / (stride + 1e-9), kLongestLookSeconds / config_.tick)));
  const bool has_jumped = length(tick.target - last.target) > std::max(kLookStride, 2 * stride);
  seekers_.clear();
  for (std::uint32_t row = 0; row < tick.fish.size(); ++row) {
    Fish& fish = tick.fish[row];
    RouteState& state = fish.route;
    if (fish.leap_segments > 0) {
      state.must_look = true;
      continue;
    }
    const bool is_at_waypoint =
        state.leg == Leg::kDetour &&
        length(level(state.waypoint() - tick.knots[fish.first_knot].position)) < std::max(1.0, 3 * stride);
    if (state.must_look || has_jumped || is_at_waypoint || (tick.index + fish.id) % period == 0)
      seekers_.emplace_back().row = row;
  }
}

/// It adds the nodes that it goes through to `effort`.
Route Routes::findRoute(const RouteBook& book, Vec3 start, const Errand& errand, int& effort) {
  Route route = search_.find(start, errand.goal);
  effort += std::max(search_.effort(), kLeastSearchNodes);
  if (route.arrives || route.points.empty()) return route;

  // Fish that cannot reach their goal gather where others already wait, and not each on its own side of it.
  const auto known =
      std::find_if(book.entries.begin(), book.entries.end(), [&](const RouteBook::Entry& entry) {
        return !entry.route->arrives && serves(*entry.route, start, errand);
      });
  if (known != book.entries.end()) {
    const Route& other = *known->route;
    Route joining = search_.find(start, {other.points.back(), Footing::kOtherWater});
    effort += search_.effort();
    if (joining.arrives)
      return {other.goal, false, std::move(joining.points), std::move(joining.remaining), other.mill};
  }
  // The end may be at the very edge of the water, from where one step back is not enough.
  const double radius = std::max(errand.mill_radius, 1.0);
  const Vec3 nearer = roomyCentre(config_, route.points.back(), radius);
  const Vec3 deeper = nearer - Vec3{0, kShoalDepth, 0};
  route.mill = roomyCentre(config_, isInSight(config_, nearer, deeper) ? deeper : nearer, radius);
  return route;
}

void Routes::searchForLost(Tick& tick) {
  std::vector<RouteBook::Entry>& entries = tick.routes.entries;
  const std::size_t known = entries.size();
  int effort = 0;
  for (Seeker& seeker : seekers_) {
    if (!seeker.is_lost) continue;
    safepoint();
    Fish& fish = tick.fish[seeker.row];
    WayFinder finder(config_, tick, seeker.row, seeker.errand);
    seeker.entry = finder.joinRoute(known);
    // A fish that has to wait for its search keeps its old waypoint, and looks again in the next tick.
    fish.route.must_look = !seeker.entry && effort >= kTickSearchNodes;
    if (seeker.entry || fish.route.must_look) continue;

    Route route = findRoute(tick.routes, tick.knots[fish.first_knot].position, seeker.errand, effort);
    if (route.points.empty()) {
      fish.route.leg = Leg::kDirect;
      fish.route.holds_line = false;
      continue;
    }
    finder.follow(route, 0);
    seeker.entry = entries.size();
    entries.push_back({std::make_shared<const Route>(std::move(route)), tick.index});
  }
}

}  // namespace jostle::school
