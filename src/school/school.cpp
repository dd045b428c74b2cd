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
#include "base/long_loops.h"
#include "base/progress.h"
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

/// A school asks for each mesh on demand as it is given it. No worker then has to call the host, and the
/// school does not depend on the source.
void loadNow(const Mesh& mesh) { static_cast<void>(mesh.loaded()); }

std::vector<std::pair<Mesh, Matrix4>> placedMeshesOf(const Scene& scene) {
  const Scene::Stored stored = scene.stored();
  for (const Mesh& mesh : stored.meshes) {
    safepoint();
    loadNow(mesh);
  }
  std::vector<std::pair<Mesh, Matrix4>> placed;
  placed.reserve(stored.ids.size());
  longLoop(stored.ids.size(), [&](std::size_t k) {
    placed.emplace_back(stored.meshes[stored.mesh_indices[k]], stored.matrices[k]);
  });
  return placed;
}

}  // namespace

School::School(const SchoolSettings& settings, const Scene* obstacles,
               std::vector<std::shared_ptr<School>> yields_to, const Progress& given_progress)
    : state_(std::make_unique<State>(settings)) {
  const WatchedProgress progress(given_progress);
  for (std::size_t k = 0; k < yields_to.size(); ++k) {
    if (!yields_to[k]) refuse(element("yields_to", k), " is null");
  }
  SchoolInputs& given = state_->given;
  given.yields_to = std::move(yields_to);
  if (obstacles != nullptr) given.obstacles = placedMeshesOf(*obstacles);
  if (!settings.avoid || settings.style != SchoolStyle::kNatural) return;
  if (!given.obstacles.empty()) {
    const State::SchoolCall call(*state_);
    school::Config& config = state_->config;
    config.obstacles = school::Obstacles(given.obstacles, config.space.origin, config.space.inward());
    // A school that has no room is refused now, and not at its first frame.
    if (!config.obstacles.empty()) spawn(config);
  }
  for (const std::shared_ptr<School>& leader : given.yields_to) state_->follow(leader);
}

School::~School() {
  // A thread that a fork left behind may have been half way through changing it.
  if (state_->mutex.isOrphaned()) [[maybe_unused]]
    const State* leaked = state_.release();
}

void School::setTarget(const Keys<Vec3>& keys) {
  const State::SchoolCall call(*state_);
  state_->replace(state_->config.target, checkedKeys(state_->config, orHorizon(state_->config, keys), ""));
  state_->given.target = keys;
}

Keys<Vec3> School::target() const {
  const State::SchoolCall call(*state_);
  return state_->given.target;
}

void School::feed(double time, Vec3 position) {
  const State::SchoolCall call(*state_);
  const school::Config& config = state_->config;
  checkedTime(config, time, "time");
  checkVector(position, "position");
  // The last tick before now keeps the value that it had, and so the past is unchanged.
  const double before = std::nextafter(time, -kInfinity);
  const double kept_until =
      state_->given.target.times.empty() ? before : config.timeOf(config.tickAt(before));
  const bool has_past = time > config.start_time;
  Keys<Vec3> keys = endedWith(has_past ? orHorizon(config, state_->given.target) : state_->given.target,
                              kept_until, time, position);
  state_->replace(state_->config.target, checkedKeys(config, keys, ""));
  state_->given.target = std::move(keys);
}

void School::setPath(std::span<const Vec3> points, bool closed) {
  const State::SchoolCall call(*state_);
  school::GuidePath path(checkedPoints(state_->config, {points.begin(), points.end()}, ""), closed);
  if (path != state_->config.path) state_->forgetAfter(-kInfinity);
  state_->config.path = std::move(path);
  state_->given.path.assign(points.begin(), points.end());
  state_->given.closed = closed;
}

void School::setRepellers(std::span<const Repeller> repellers) {
  const State::SchoolCall call(*state_);
  school::Config& config = state_->config;
  std::vector<Repeller> inward = checkedRepellers(config, repellers);
  state_->forgetAfter(repellersSameUntil(config.repellers, inward));
  config.repellers = std::move(inward);
  state_->given.repellers.assign(repellers.begin(), repellers.end());
}

void School::setKeys(Control control, const Keys<double>& keys) {
  const State::SchoolCall call(*state_);
  checkBetween(static_cast<int>(control), 0, static_cast<int>(Control::kTwist), "control");
  state_->replace(state_->config.keyed[static_cast<std::size_t>(control)],
                  checkedKeys(state_->config, control, keys));
  state_->given.keys.erase(control);
  if (keys != Keys<double>{}) state_->given.keys[control] = keys;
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
  state_->given.overrides.erase(fish);
  if (changes != FishOverride{}) state_->given.overrides[fish] = changes;
}

void School::setMovingObstacles(std::span<const MovingObstacle> obstacles, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  for (const MovingObstacle& obstacle : obstacles) loadNow(obstacle.mesh);
  state_->forgetAfter(replaceMovingObstacles(state_->config, obstacles));
  state_->given.moving_obstacles.assign(obstacles.begin(), obstacles.end());
}

void School::setSurface(const std::optional<WaterSurface>& surface, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  state_->forgetAfter(replaceSurface(state_->config, surface));
  state_->given.surface = surface;
}

void School::setShapes(const Keys<SchoolShape>& shapes, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  state_->forgetAfter(replaceShapes(state_->config, shapes));
  state_->given.shapes = shapes;
}

void School::setBursts(const Bursts& bursts) {
  const State::SchoolCall call(*state_);
  checkBursts(state_->config, bursts);
  state_->forgetAfter(burstsSameUntil(state_->config, bursts));
  state_->given.bursts = state_->config.bursts = bursts;
}

const SchoolSettings& School::settings() const { return state_->given.settings; }

SchoolInputs School::inputs() const {
  const State::SchoolCall call(*state_);
  return state_->given;
}

std::size_t School::count() const { return state_->config.count; }

SchoolFrame School::at(double time, const Progress& progress) {
  SchoolFrame frame = school::blankFrame(count());
  fill(time, school::arraysOf(frame), progress);
  return frame;
}

void School::fill(double time, const SchoolArrays& arrays, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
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

std::vector<Splash> School::splashes(double begin, double end, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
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
  const std::vector<school::SurfaceCrossing> crossings = state_->style->crossings(begin, end, progress);
  found.reserve(crossings.size());
  Pacer pace;
  for (const school::SurfaceCrossing& crossing : crossings) {
    pace();
    const Splash& s = crossing.splash;
    if (state_->hidden.contains(s.fish)) continue;
    found.push_back({s.time, s.fish, space.pointOut(s.position), space.vectorOut(s.velocity), s.entering});
  }
  longSort(found, [](const Splash& a, const Splash& b) {
    return std::tie(a.time, a.fish) < std::tie(b.time, b.fish);
  });
  return found;
}

Spray School::spray(double time, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  time = checkedTime(state_->config, time, "time");
  std::vector<school::SurfaceCrossing> crossings = state_->style->recentCrossings(time, progress);
  std::erase_if(crossings,
                [&](const auto& crossing) { return state_->hidden.contains(crossing.splash.fish); });
  return sprayOf(state_->config, crossings, time);
}

std::vector<Miss> School::misses(double begin, double end, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  // These are not raised to the start, since a mark or a cue before the start is missed too.
  checkedTime(state_->config, begin, "begin");
  checkedTime(state_->config, end, "end");
  if (end <= begin) return {};
  std::vector<Miss> found = state_->style->misses(begin, end, progress);
  longSort(found, [](const Miss& a, const Miss& b) {
    return std::tie(a.time, a.fish, a.kind) < std::tie(b.time, b.fish, b.kind);
  });
  return found;
}

std::vector<Vec3> School::surface(std::span<const Vec3> points, double time,
                                  const Progress& given_progress) const {
  const WatchedProgress progress(given_progress);
  const State::SchoolCall call(*state_);
  const school::Config& config = state_->config;
  checkNumber(time, "time");
  std::vector<Vec3> result = checkedPoints(config, {points.begin(), points.end()}, "");
  forEachReporting(result.size(), progress, 0, 1, [&](std::size_t k) {
    safepoint();
    Vec3& point = result[k];
    point.y = config.water.heightAt(point, std::max(time, config.start_time));
    point = config.space.pointOut(point);
  });
  return result;
}

std::int64_t School::cachedBytes() const {
  const State::SchoolCall call(*state_);
  return state_->style->cachedBytes();
}

}  // namespace jostle
