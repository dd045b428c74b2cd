// Turns a description into the engine's own units, and then into a new school or into edits of the old one.
#include "jostle/shot.h"

#include "jostle/math.h"

namespace jostle {
namespace {

/// Converts the numbers of a description to seconds and the scene's units, and clamps them if it is lenient.
class ShotUnits {
 public:
  explicit ShotUnits(const ShotDescription& given)
      : fps_(given.fps), lenient_(given.lenient), in_body_lengths_(given.in_body_lengths) {
    checkControl({.name = "fps", .limits = {1e-9, 1e9}}, fps_);
    const ControlSpec& spec = schoolControls().spec("length");
    length_ = number(spec, given.settings.length);
    checkControl(spec, length_);
  }

  [[nodiscard]] double number(const ControlSpec& spec, double value) const {
    const double unit = spec.unit == ControlUnit::kBodyLengths ? length_ : 1;
    if (in_body_lengths_) value *= unit;
    return lenient_ ? std::clamp(value, spec.limits.least * unit, spec.limits.most * unit) : value;
  }

  template <class Settings>
  void convert(const ControlTable<Settings>& table, Settings& settings) const {
    for (const ControlSpec& spec : table.specs()) {
      const ControlValue value = table.get(settings, spec.name);
      if (const auto* given = std::get_if<double>(&value))
        table.set(settings, spec.name, number(spec, *given));
    }
  }

  void convert(std::vector<double>& frames) const {
    for (double& frame : frames) frame /= fps_;
  }

 private:
  double fps_;
  bool lenient_;
  bool in_body_lengths_;
  double length_ = 1;
};

Vec3 swellDirection(Vec3 up, double angle) {
  checkControl({.name = "swell_angle"}, angle);
  constexpr Vec3 kEast{1, 0, 0};
  return kEast * portable::cos(angle) + cross(normalized(up), kEast) * portable::sin(angle);
}

bool standsStill(const Keys<Matrix4>& keys) {
  const std::vector<Matrix4>& matrices = keys.values;
  return !matrices.empty() && matrices.size() == keys.times.size() &&
         std::equal(matrices.begin() + 1, matrices.end(), matrices.begin());
}

/// Returns the description in the engine's own terms, so that two which mean the same are equal.
ShotDescription resolve(const ShotDescription& given) {
  const ShotUnits units(given);
  ShotDescription shot = given;
  shot.settings.start_time /= given.fps;
  units.convert(schoolControls(), shot.settings);
  if (given.swell_angle)
    shot.settings.swell_direction = swellDirection(given.settings.up, *given.swell_angle);

  std::erase_if(shot.keys, [](const auto& entry) { return entry.second == Keys<double>{}; });
  for (auto& [control, keys] : shot.keys) {
    const ControlSpec& spec = specOf(control);
    units.convert(keys.times);
    for (double& value : keys.values) value = units.number(spec, value);
    // A school takes its tick from the speed that it is made with, so that must not depend on the frame.
    if (!keys.values.empty()) schoolControls().set(shot.settings, spec.name, keys.values.front());
  }

  units.convert(shot.target.times);
  if (given.take != Keys<Vec3>{}) shot.target = std::exchange(shot.take, {});
  for (Repeller& repeller : shot.repellers) units.convert(repeller.position.times);

  std::erase_if(shot.overrides, [&](const auto& entry) {
    return given.lenient && (entry.first < 0 || entry.first >= given.settings.count);
  });
  for (auto& [fish, changes] : shot.overrides) {
    units.convert(overrideControls(), changes);
    units.convert(changes.target.times);
    units.convert(changes.leaps);
    units.convert(changes.marks.times);
  }

  shot.moving_obstacles.clear();
  for (MovingObstacle obstacle : given.moving_obstacles) {
    units.convert(obstacle.matrices.times);
    if (standsStill(obstacle.matrices)) {
      shot.obstacles.emplace_back(obstacle.mesh, obstacle.matrices.values.front());
    } else {
      shot.moving_obstacles.push_back(std::move(obstacle));
    }
  }
  if (shot.surface) units.convert(shot.surface->times);
  units.convert(shot.shapes.times);
  units.convert(shot.bursts.times);
  units.convert(burstControls(), shot.bursts);

  shot.swell_angle.reset();
  shot.fps = 1;
  shot.in_body_lengths = shot.lenient = false;
  return shot;
}

/// Whether edits can take a school from one description to the other, and back.
bool canEditBetween(const ShotDescription& a, const ShotDescription& b) {
  return a.settings == b.settings && a.obstacles == b.obstacles && a.yields_to == b.yields_to;
}

std::shared_ptr<School> newSchool(const ShotDescription& shot) {
  Scene obstacles(shot.settings.up);
  for (std::size_t k = 0; k < shot.obstacles.size(); ++k) {
    try {
      obstacles.add(shot.obstacles[k].first, shot.obstacles[k].second);
    } catch (const InputError& error) {
      throw InputError("obstacles[" + std::to_string(k) + "] " + error.what());
    }
  }
  return std::make_shared<School>(shot.settings, &obstacles, shot.yields_to);
}

/// Gives a school all that can be edited. The school itself finds what has changed since `before`.
void direct(School& school, const ShotDescription& shot, const ShotDescription& before) {
  school.setTarget(shot.target);
  school.setPath(shot.path, shot.closed);
  school.setRepellers(shot.repellers);
  for (const auto& [control, keys] : before.keys) {
    if (!shot.keys.contains(control)) school.setKeys(control, {});
  }
  for (const auto& [control, keys] : shot.keys) school.setKeys(control, keys);
  for (const auto& [fish, changes] : before.overrides) {
    if (!shot.overrides.contains(fish) && fish >= 0 && fish < shot.settings.count)
      school.setOverride(fish, {});
  }
  for (const auto& [fish, changes] : shot.overrides) school.setOverride(fish, changes);
  school.setMovingObstacles(shot.moving_obstacles);
  school.setSurface(shot.surface);
  school.setShapes(shot.shapes);
  school.setBursts(shot.bursts);
}

}  // namespace

Shot::Shot(std::shared_ptr<School> school) : school_(std::move(school)) {
  if (!school_) throw InputError("school is null");
  SchoolInputs given = school_->inputs();
  resolved_.settings = given.settings;
  resolved_.keys = std::move(given.keys);
  resolved_.target = std::move(given.target);
  resolved_.path = std::move(given.path);
  resolved_.closed = given.closed;
  resolved_.repellers = std::move(given.repellers);
  resolved_.overrides = std::move(given.overrides);
  resolved_.obstacles = std::move(given.obstacles);
  resolved_.moving_obstacles = std::move(given.moving_obstacles);
  resolved_.surface = std::move(given.surface);
  resolved_.shapes = std::move(given.shapes);
  resolved_.bursts = std::move(given.bursts);
  resolved_.yields_to = std::move(given.yields_to);
}

bool Shot::update(const ShotDescription& description, const Progress& progress) {
  bool has_changed = false;
  withProgress(progress, [&](const Progress& /*watched*/) { has_changed = follow(resolve(description)); });
  return has_changed;
}

bool Shot::follow(ShotDescription wanted) {
  const std::lock_guard lock(mutex_);
  if (school_ && wanted == resolved_) return false;
  if (school_ && canEditBetween(resolved_, wanted)) {
    try {
      direct(*school_, wanted, resolved_);
    } catch (...) {
      const Progress never_cancels = [](double /*share*/) { return true; };
      withProgress(never_cancels, [&](const Progress& /*watched*/) { direct(*school_, resolved_, wanted); });
      throw;
    }
  } else {
    std::shared_ptr<School> school = newSchool(wanted);
    direct(*school, wanted, {});
    school_ = std::move(school);
  }
  resolved_ = std::move(wanted);
  return true;
}

std::shared_ptr<School> Shot::school() const {
  const std::lock_guard lock(mutex_);
  if (!school_) throw InputError("the shot has no school until it is given a description");
  return school_;
}

ShotDescription Shot::description() const {
  const std::lock_guard lock(mutex_);
  if (!school_) throw InputError("the shot has not been given a description");
  return resolved_;
}

void Shot::clear() {
  const std::lock_guard lock(mutex_);
  school_.reset();
  resolved_ = {};
}

}  // namespace jostle
