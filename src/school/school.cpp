// The public face of a school: checks input, takes the lock, and works out what each edit outdates.
#include "jostle/school.h"

#include <atomic>
#include <thread>
#include <tuple>

#include "base/check.h"
#include "school/body/spray.h"
#include "school/input_checks.h"
#include "school/motion_style.h"
#include "school/settings.h"
#include "school/spawn.h"
#include "school/steering/leap.h"

namespace jostle {

using namespace school;

/// The most fish times seconds in one call for splashes. At the usual rate of leaps, their list then takes
/// about a gigabyte.
constexpr double kMaxFishSeconds = 2e7;

struct School::State {
  State(const SchoolSettings& settings, const Scene* obstacles)
      : config(checkedConfig(settings)),
        style(settings.style == SchoolStyle::kClassic
                  ? classicStyle(config)
                  : naturalStyle(config, settings.threads, settings.cache_bytes)) {
    if (obstacles != nullptr && settings.avoid && settings.style == SchoolStyle::kNatural) {
      const Mat3 inward = toMat3(conjugate(config.space.turn)) * (1 / config.space.unit);
      config.obstacles = Obstacles(*obstacles, config.space.origin, inward);
    }
  }

  /// A lock that refuses, rather than hangs, when a progress callback calls back in.
  class Turn {
   public:
    explicit Turn(State& state) : state_(state) {
      if (state.holder == std::this_thread::get_id())
        refuse("progress must not call the school that is at work");
      state.mutex.lock();
      state.holder = std::this_thread::get_id();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    Turn(Turn&&) = delete;
    Turn& operator=(Turn&&) = delete;
    ~Turn() {
      state_.holder = std::thread::id();
      state_.mutex.unlock();
    }

   private:
    State& state_;
  };

  template <class Value>
  void replace(Keys<Value>& old, Keys<Value> keys) {
    style->forgetAfter(sameUntil(old, keys));
    old = std::move(keys);
  }

  Config config;
  std::unique_ptr<MotionStyle> style;
  Keys<Vec3> target;  // as given, in world space
  std::mutex mutex;
  std::atomic<std::thread::id> holder;
};

School::School(const SchoolSettings& settings, const Scene* obstacles)
    : state_(std::make_unique<State>(settings, obstacles)) {
  if (!state_->config.obstacles.empty()) spawn(state_->config);  // refuse now, not at the first frame
}

School::~School() = default;

void School::setTarget(const Keys<Vec3>& keys) {
  const State::Turn turn(*state_);
  state_->replace(state_->config.target, checkedKeys(state_->config, keys, ""));
  state_->target = keys;
}

Keys<Vec3> School::target() const {
  const State::Turn turn(*state_);
  return state_->target;
}

void School::feed(double time, Vec3 position) {
  const State::Turn turn(*state_);
  const Config& config = state_->config;
  checkedTime(config, time, "time");
  checkVector(position, "position");
  // The last tick before now keeps the value that it had, and so the past is unchanged.
  const double last_tick = config.timeOf(config.tickAt(std::nextafter(time, -kInfinity)));
  Keys<Vec3> keys = endedWith(state_->target, last_tick, time, position);
  state_->replace(state_->config.target, checkedKeys(config, keys, ""));
  state_->target = std::move(keys);
}

void School::setPath(std::span<const Vec3> points, bool closed) {
  const State::Turn turn(*state_);
  std::vector<Vec3> inward;
  for (const Vec3 point : points) {
    if (!inRange(point)) checkVector(point, element("points", inward.size()));
    inward.push_back(state_->config.space.pointIn(point));
  }
  GuidePath path(std::move(inward), closed);
  if (path != state_->config.path) state_->style->forgetAfter(-kInfinity);
  state_->config.path = std::move(path);
}

void School::setRepellers(std::span<const Repeller> repellers) {
  const State::Turn turn(*state_);
  Config& config = state_->config;
  std::vector<Repeller> inward;
  double same = repellers.size() == config.repellers.size() ? kInfinity : -kInfinity;
  for (std::size_t k = 0; k < repellers.size(); ++k) {
    const std::string name = element("repellers", k);
    const Repeller& given = repellers[k];
    checkBetween(given.radius, 0, kMaxMagnitude, name + " radius");
    if (given.position.times.empty()) refuse(name, " has no keys");
    inward.push_back(
        {checkedKeys(config, given.position, name + " "), given.radius / config.space.unit, given.startle});
    if (same == -kInfinity) continue;
    const Repeller& old = config.repellers[k];
    const bool alike = old.radius == inward[k].radius && old.startle == given.startle;
    same = alike ? std::min(same, sameUntil(old.position, inward[k].position)) : -kInfinity;
  }
  state_->style->forgetAfter(same);
  config.repellers = std::move(inward);
}

void School::setKeys(Control control, const Keys<double>& keys) {
  const State::Turn turn(*state_);
  checkBetween(static_cast<int>(control), 0, static_cast<int>(Control::kTwist), "control");
  state_->replace(state_->config.keyed[static_cast<std::size_t>(control)],
                  checkedKeys(state_->config, control, keys));
}

void School::setOverride(std::int64_t fish, const FishOverride& changes) {
  const State::Turn turn(*state_);
  Config& config = state_->config;
  if (fish < 0 || fish >= config.count)
    refuse("id is ", fish, ", but there are ", config.count, " fish, numbered from 0");
  FishOverride inward = checkedOverride(config, changes);
  const auto id = static_cast<std::uint32_t>(fish);
  const auto traits = [](const FishOverride& o) { return std::tie(o.speed, o.height, o.size, o.twist); };
  const FishOverride* old = config.overrideOf(id);
  const bool alike = old != nullptr && traits(*old) == traits(inward);
  state_->style->forgetAfter(
      alike ? std::min(sameUntil(old->target, inward.target), leapsSameUntil(config, *old, inward.leaps))
            : -kInfinity);
  config.overrides[id] = std::move(inward);
}

std::size_t School::count() const { return state_->config.count; }

SchoolFrame School::at(double time, const Progress& progress) {
  const std::size_t rows = count();
  SchoolFrame frame{std::vector<Vec3>(rows),   std::vector<Vec3>(rows),   std::vector<Quat>(rows),
                    std::vector<double>(rows), std::vector<Joints>(rows), std::vector<std::int32_t>(rows)};
  fill(time,
       {frame.positions, frame.velocities, frame.orientations, frame.lengths, frame.joints, frame.poses},
       progress);
  return frame;
}

void School::fill(double time, const SchoolArrays& arrays, const Progress& progress) {
  for (const std::size_t rows :
       {arrays.positions.size(), arrays.velocities.size(), arrays.orientations.size(), arrays.lengths.size(),
        arrays.joints.size(), arrays.poses.size()}) {
    if (rows != count())
      refuse("arrays has a column of ", rows, " entries, but there are ", count(), " fish");
  }
  const State::Turn turn(*state_);
  state_->style->sample(checkedTime(state_->config, time, "time"), progress, arrays);
}

std::vector<Splash> School::splashes(double begin, double end, const Progress& progress) {
  const State::Turn turn(*state_);
  begin = checkedTime(state_->config, begin, "begin");
  end = checkedTime(state_->config, end, "end");
  std::vector<Splash> found;
  if (end <= begin) return found;
  if ((end - begin) * state_->config.count > kMaxFishSeconds) {
    refuse("end is ", end - begin, " seconds after begin, but the limit for ", state_->config.count,
           " fish is ", kMaxFishSeconds / state_->config.count, ": ask for the splashes in parts");
  }
  const SchoolSpace& space = state_->config.space;
  for (const SurfaceCrossing& crossing : state_->style->crossings(begin, end, progress)) {
    const Splash& s = crossing.splash;
    found.push_back({s.time, s.fish, space.pointOut(s.position), space.vectorOut(s.velocity), s.entering});
  }
  std::sort(found.begin(), found.end(), [](const Splash& a, const Splash& b) {
    return std::tie(a.time, a.fish) < std::tie(b.time, b.fish);
  });
  return found;
}

Spray School::spray(double time, const Progress& progress) {
  const State::Turn turn(*state_);
  time = checkedTime(state_->config, time, "time");
  Spray spray;
  for (const SurfaceCrossing& crossing : state_->style->recentCrossings(time, progress))
    addSpray(state_->config, crossing, time, spray);
  return spray;
}

std::vector<Vec3> School::surface(std::span<const Vec3> points, double time) const {
  const Config& config = state_->config;
  checkNumber(time, "time");
  std::vector<Vec3> result;
  result.reserve(points.size());
  for (const Vec3 point : points) {
    if (!inRange(point)) checkVector(point, element("points", result.size()));
    Vec3 inward = config.space.pointIn(point);
    inward.y = config.water.heightAt(inward, std::max(time, config.start_time));
    result.push_back(config.space.pointOut(inward));
  }
  return result;
}

std::int64_t School::cachedBytes() const {
  const State::Turn turn(*state_);
  return state_->style->cachedBytes();
}

}  // namespace jostle
