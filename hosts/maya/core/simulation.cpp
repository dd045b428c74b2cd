#include "core/simulation.h"

#include "core/tracks.h"

namespace jostle::maya {
namespace {

Keys<Vec3> keysOf(const ControlSpec& spec, const SchoolInputs& inputs, const Tracks& tracks) {
  return tracks.keysOr({TrackId::kControl, static_cast<int>(*spec.keyed)},
                       {inputs.controls.*spec.member, 0, 0});
}

bool isOfSchool(const OverrideInput& one, const Controls& controls) {
  return one.fish >= 0 && static_cast<double>(one.fish) < controls.count;
}

SchoolInputs foundationOf(const SchoolInputs& inputs, const Tracks& tracks) {
  SchoolInputs fixed;
  fixed.controls = inputs.controls;
  fixed.controls.splashes = 1;
  // The engine takes its tick from the speed that it is made with, so that must not depend on the frame.
  for (const ControlSpec& spec : allControls()) {
    if (spec.keyed)
      fixed.controls.*spec.member =
          std::clamp(keysOf(spec, inputs, tracks).values[0].x, spec.least, spec.most);
  }
  fixed.start = inputs.start;
  fixed.start_time = inputs.start_time;
  fixed.obstacles = inputs.obstacles;
  for (const auto& [index, one] : inputs.overrides) {
    if (isOfSchool(one, inputs.controls)) fixed.overrides[index].fish = one.fish;  // one cannot be taken back
  }
  return fixed;
}

void direct(School& school, const SchoolInputs& inputs, const Tracks& tracks) {
  const Controls& controls = inputs.controls;
  school.setTarget(inputs.leader ? tracks.leaderOr(*inputs.leader) : Keys<Vec3>{});
  school.setPath(inputs.path, inputs.closed);
  for (const ControlSpec& spec : allControls()) {
    if (!spec.keyed) continue;
    const Keys<Vec3> sampled = keysOf(spec, inputs, tracks);
    Keys<double> keys;
    for (std::size_t k = 0; sampled.times.size() > 1 && k < sampled.times.size(); ++k) {
      keys.times.push_back(sampled.times[k]);
      // A curve may overshoot the attribute's range between its keys.
      keys.values.push_back(std::clamp(sampled.values[k].x, spec.least, spec.most) *
                            unitOf(*spec.keyed, controls));
    }
    school.setKeys(*spec.keyed, keys);
  }
  std::vector<Repeller> repellers;
  for (const auto& [index, one] : inputs.repellers) {
    repellers.push_back({tracks.keysOr({TrackId::kRepeller, index}, one.position), one.radius, one.startle});
  }
  school.setRepellers(repellers);

  std::map<std::int64_t, FishOverride> overrides;  // of two for one fish, the later wins
  for (const auto& [index, one] : inputs.overrides) {
    if (!isOfSchool(one, controls)) continue;
    FishOverride& changes = overrides[one.fish] = {};
    changes.size = one.size;
    if (one.speed >= 0) changes.speed = one.speed * controls.length;
    if (one.height >= 0) changes.height = one.height * controls.length;
    if (one.twist >= 0) changes.twist = one.twist;
    if (one.target) changes.target = tracks.keysOr({TrackId::kFishTarget, index}, *one.target);
    if (one.leap) changes.leaps = {*one.leap};
  }
  for (const auto& [fish, changes] : overrides) school.setOverride(fish, changes);
}

}  // namespace

void Simulation::with(const SchoolInputs& inputs, const std::function<void(School&)>& use) {
  const std::lock_guard lock(mutex_);
  if (inputs != seen_) update(inputs);
  use(*school_);
}

void Simulation::update(const SchoolInputs& inputs) {
  seen_.reset();
  const Tracks tracks = Tracks::decode(inputs.keys);
  SchoolInputs foundation = foundationOf(inputs, tracks);
  if (!school_ || foundation != made_from_) {
    school_.reset();
    Scene obstacles(upOf(inputs.controls));
    for (const auto& [mesh, matrix] : inputs.obstacles) obstacles.add(mesh, matrix);
    school_ = std::make_unique<School>(settingsOf(foundation.controls, inputs.start, inputs.start_time),
                                       &obstacles);
    made_from_ = std::move(foundation);
  }
  direct(*school_, inputs, tracks);
  seen_ = inputs;
}

void Simulation::clear() {
  const std::lock_guard lock(mutex_);
  school_.reset();
  seen_.reset();
  made_from_ = {};
}

}  // namespace jostle::maya
