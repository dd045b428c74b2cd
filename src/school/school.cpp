// The public face of a school. It checks input, takes the lock, and works out what each edit outdates.
//
// The school's folders are layers. From the bottom up they are:
//   state/      the config, and the data of a tick
//   avoidance/  the reservation table, which keeps bodies apart
//   steering/   where each fish would like to go, and its swims; routes, leaps, shapes, traffic and cues
//   body/       what shows: postures, frames, meshes and spray
//   input/      checks on what a caller gives, which carry it into school space
//   start/      where the fish start
// A folder uses only those listed before it. The files here use them all, to run ticks on a timeline.
#include "jostle/school.h"

#include <tuple>

#include "base/check.h"
#include "school/body/spray.h"
#include "school/input/input_checks.h"
#include "school/input/moving_input.h"
#include "school/input/settings.h"
#include "school/input/shape_input.h"
#include "school/input/surface_input.h"
#include "school/school_state.h"
#include "school/start/spawn.h"
#include "school/steering/cues/agenda.h"

namespace jostle {
namespace {

/// The most fish times seconds in one call for splashes. At the usual rate of leaps, their list then takes
/// about a gigabyte.
constexpr double kMaxFishSeconds = 2e7;

/// Returns the keys of a locator, or if there are none, the one key that stands for no locator.
Keys<Vec3> orHorizon(const school::Config& config, const Keys<Vec3>& keys) {
  return keys == Keys<Vec3>{} ? Keys<Vec3>{{config.start_time}, {horizonOf(config)}} : keys;
}

/// Returns a time up to which two lists of repellers are sure to have the same effect.
double repellersSameUntil(const std::vector<Repeller>& a, const std::vector<Repeller>& b) {
  if (a.size() != b.size()) return -kInfinity;
  double same = kInfinity;
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (a[k].radius != b[k].radius || a[k].startle != b[k].startle) return -kInfinity;
    same = std::min(same, school::sameUntil(a[k].position, b[k].position));
  }
  return same;
}

/// Returns a time up to which a fish is sure to move the same under a new override.
double overrideSameUntil(const school::Config& config, const FishOverride& old, const FishOverride& now) {
  const auto unkeyed = [](const FishOverride& o) { return std::tie(o.speed, o.height, o.size, o.twist); };
  if (unkeyed(old) != unkeyed(now)) return -kInfinity;
  return std::min(school::sameUntil(old.target, now.target), school::cuesSameUntil(config, old, now));
}

}  // namespace

School::School(const SchoolSettings& settings, const Scene* obstacles,
               std::vector<std::shared_ptr<School>> yields_to)
    : state_(std::make_unique<State>(settings)) {
  for (std::size_t k = 0; k < yields_to.size(); ++k) {
    if (!yields_to[k]) refuse(element("yields_to", k), " is null");
  }
  if (!settings.avoid || settings.style != SchoolStyle::kNatural) return;
  if (obstacles != nullptr) {
    const State::SchoolCall call(*state_);
    school::Config& config = state_->config;
    config.obstacles = school::Obstacles(*obstacles, config.space.origin, config.space.inward());
    // A school that has no room is refused now, and not at its first frame.
    if (!config.obstacles.empty()) spawn(config);
  }
  for (const std::shared_ptr<School>& leader : yields_to) state_->follow(leader);
}

School::~School() = default;

void School::setTarget(const Keys<Vec3>& keys) {
  const State::SchoolCall call(*state_);
  state_->replace(state_->config.target, checkedKeys(state_->config, orHorizon(state_->config, keys), ""));
  state_->target = keys;
}

Keys<Vec3> School::target() const {
  const State::SchoolCall call(*state_);
  return state_->target;
}

void School::feed(double time, Vec3 position) {
  const State::SchoolCall call(*state_);
  const school::Config& config = state_->config;
  checkedTime(config, time, "time");
  checkVector(position, "position");
  // The last tick before now keeps the value that it had, and so the past is unchanged.
  const double before = std::nextafter(time, -kInfinity);
  const double kept_until = state_->target.times.empty() ? before : config.timeOf(config.tickAt(before));
  const bool has_past = time > config.start_time;
  Keys<Vec3> keys =
      endedWith(has_past ? orHorizon(config, state_->target) : state_->target, kept_until, time, position);
  state_->replace(state_->config.target, checkedKeys(config, keys, ""));
  state_->target = std::move(keys);
}

void School::setPath(std::span<const Vec3> points, bool closed) {
  const State::SchoolCall call(*state_);
  school::GuidePath path(checkedPoints(state_->config, {points.begin(), points.end()}, ""), closed);
  if (path != state_->config.path) state_->forgetAfter(-kInfinity);
  state_->config.path = std::move(path);
}

void School::setRepellers(std::span<const Repeller> repellers) {
  const State::SchoolCall call(*state_);
  school::Config& config = state_->config;
  std::vector<Repeller> inward = checkedRepellers(config, repellers);
  state_->forgetAfter(repellersSameUntil(config.repellers, inward));
  config.repellers = std::move(inward);
}

void School::setKeys(Control control, const Keys<double>& keys) {
  const State::SchoolCall call(*state_);
  checkBetween(static_cast<int>(control), 0, static_cast<int>(Control::kTwist), "control");
  state_->replace(state_->config.keyed[static_cast<std::size_t>(control)],
                  checkedKeys(state_->config, control, keys));
}

void School::setOverride(std::int64_t fish, const FishOverride& changes) {
  const State::SchoolCall call(*state_);
  school::Config& config = state_->config;
  if (fish < 0 || fish >= config.count)
    refuse("id is ", fish, ", but there are ", config.count, " fish, numbered from 0");
  FishOverride inward = checkedOverride(config, changes);
  const auto id = static_cast<std::uint32_t>(fish);
  // Hiding a fish only filters the results, so it outdates nothing.
  state_->hidden.erase(fish);
  if (std::exchange(inward.hidden, false)) state_->hidden.insert(fish);
  const FishOverride* old = config.overrideOf(id);
  state_->forgetAfter(overrideSameUntil(config, old != nullptr ? *old : FishOverride{}, inward));
  config.overrides.erase(id);
  if (inward != FishOverride{}) config.overrides[id] = std::move(inward);
}

void School::setMovingObstacles(std::span<const MovingObstacle> obstacles) {
  const State::SchoolCall call(*state_);
  state_->forgetAfter(replaceMovingObstacles(state_->config, obstacles));
}

void School::setSurface(const std::optional<WaterSurface>& surface) {
  const State::SchoolCall call(*state_);
  state_->forgetAfter(replaceSurface(state_->config, surface));
}

void School::setShapes(const Keys<SchoolShape>& shapes) {
  const State::SchoolCall call(*state_);
  state_->forgetAfter(replaceShapes(state_->config, shapes));
}

void School::setBursts(const Bursts& bursts) {
  const State::SchoolCall call(*state_);
  checkBursts(state_->config, bursts);
  state_->forgetAfter(burstsSameUntil(state_->config, bursts));
  state_->config.bursts = bursts;
}

std::size_t School::count() const { return state_->config.count; }

SchoolFrame School::at(double time, const Progress& progress) {
  SchoolFrame frame = school::blankFrame(count());
  fill(time, school::arraysOf(frame), progress);
  return frame;
}

void School::fill(double time, const SchoolArrays& arrays, const Progress& progress) {
  for (const std::size_t rows :
       {arrays.positions.size(), arrays.velocities.size(), arrays.orientations.size(), arrays.lengths.size(),
        arrays.joints.size(), arrays.poses.size(), arrays.visible.empty() ? count() : arrays.visible.size(),
        arrays.postures.empty() ? count() : arrays.postures.size()}) {
    if (rows != count())
      refuse("arrays has a column of ", rows, " entries, but there are ", count(), " fish");
  }
  const State::SchoolCall call(*state_);
  state_->style->sample(checkedTime(state_->config, time, "time"), progress, arrays);
  if (arrays.visible.empty()) return;
  std::fill(arrays.visible.begin(), arrays.visible.end(), 1);
  for (const std::int64_t fish : state_->hidden) arrays.visible[fish] = 0;
}

std::vector<Posture> School::postures(double time, const Progress& progress) {
  std::vector<Posture> result(count());
  SchoolFrame frame = school::blankFrame(count());
  SchoolArrays arrays = school::arraysOf(frame);
  arrays.postures = result;
  fill(time, arrays, progress);
  return result;
}

std::vector<double> School::randoms() const {
  std::vector<double> result(count());
  for (std::size_t id = 0; id < result.size(); ++id)
    result[id] = Random(state_->config.seedFor(school::Chance::kShading), id).uniform();
  return result;
}

std::vector<Splash> School::splashes(double begin, double end, const Progress& progress) {
  const State::SchoolCall call(*state_);
  begin = checkedTime(state_->config, begin, "begin");
  end = checkedTime(state_->config, end, "end");
  std::vector<Splash> found;
  if (end <= begin) return found;
  if ((end - begin) * state_->config.count > kMaxFishSeconds) {
    refuse("end is ", end - begin, " seconds after begin, but the limit for ", state_->config.count,
           " fish is ", kMaxFishSeconds / state_->config.count, ": ask for the splashes in parts");
  }
  const school::SchoolSpace& space = state_->config.space;
  for (const school::SurfaceCrossing& crossing : state_->style->crossings(begin, end, progress)) {
    const Splash& s = crossing.splash;
    if (state_->hidden.contains(s.fish)) continue;
    found.push_back({s.time, s.fish, space.pointOut(s.position), space.vectorOut(s.velocity), s.entering});
  }
  std::stable_sort(found.begin(), found.end(), [](const Splash& a, const Splash& b) {
    return std::tie(a.time, a.fish) < std::tie(b.time, b.fish);
  });
  return found;
}

Spray School::spray(double time, const Progress& progress) {
  const State::SchoolCall call(*state_);
  time = checkedTime(state_->config, time, "time");
  std::vector<school::SurfaceCrossing> crossings = state_->style->recentCrossings(time, progress);
  std::erase_if(crossings,
                [&](const auto& crossing) { return state_->hidden.contains(crossing.splash.fish); });
  return sprayOf(state_->config, crossings, time);
}

std::vector<Miss> School::misses(double begin, double end, const Progress& progress) {
  const State::SchoolCall call(*state_);
  // These are not raised to the start, since a mark or a cue before the start is missed too.
  checkedTime(state_->config, begin, "begin");
  checkedTime(state_->config, end, "end");
  if (end <= begin) return {};
  std::vector<Miss> found = state_->style->misses(begin, end, progress);
  std::stable_sort(found.begin(), found.end(), [](const Miss& a, const Miss& b) {
    return std::tie(a.time, a.fish, a.kind) < std::tie(b.time, b.fish, b.kind);
  });
  return found;
}

std::vector<Vec3> School::surface(std::span<const Vec3> points, double time) const {
  const State::SchoolCall call(*state_);
  const school::Config& config = state_->config;
  checkNumber(time, "time");
  std::vector<Vec3> result = checkedPoints(config, {points.begin(), points.end()}, "");
  for (Vec3& point : result) {
    point.y = config.water.heightAt(point, std::max(time, config.start_time));
    point = config.space.pointOut(point);
  }
  return result;
}

std::int64_t School::cachedBytes() const {
  const State::SchoolCall call(*state_);
  return state_->style->cachedBytes();
}

}  // namespace jostle
