#include "core/simulation.h"

#include "core/tracks.h"

namespace jostle::maya {
namespace {

FishOverride overrideOf(const OverrideInput& input, int index, const Tracks& tracks) {
  FishOverride changes;
  for (const auto& [name, value] : input.controls) {
    if (value >= 0) overrideControls().set(changes, name, value);
  }
  if (input.target) changes.target = tracks.keysOr({TrackId::kFishTarget, index}, *input.target);
  if (input.leap) changes.leaps = {*input.leap};
  return changes;
}

}  // namespace

ShotDescription describe(const SchoolInputs& inputs) {
  const Tracks tracks = Tracks::decode(inputs.keys);
  ShotDescription shot;
  shot.in_body_lengths = shot.lenient = true;
  for (const ControlSpec& spec : schoolControls().specs()) {
    if ((spec.hosts & kMaya) != 0)
      schoolControls().set(shot.settings, spec.name, inputs.controls.at(spec.name));
  }
  shot.settings.start = inputs.start;
  shot.settings.start_time = inputs.start_time;
  shot.settings.up = upOf(inputs.controls);
  shot.swell_angle = inputs.controls.at("swell_angle");
  shot.keys = tracks.controlKeys();
  if (inputs.leader) shot.target = tracks.leaderOr(*inputs.leader);
  shot.path = inputs.path;
  shot.closed = inputs.closed;
  shot.obstacles = inputs.obstacles;
  for (const auto& [index, one] : inputs.repellers) {
    shot.repellers.push_back({tracks.keysOr({TrackId::kRepeller, index}, one.position),
                              one.radius * shot.settings.length, one.startle});
  }
  // Of two overrides for one fish, the later wins.
  for (const auto& [index, one] : inputs.overrides) shot.overrides[one.fish] = overrideOf(one, index, tracks);
  return shot;
}

void LatestObstacles::keep(const StampedObstacles& read) {
  const std::lock_guard lock(mutex_);
  latest_ = read;
}

std::optional<Obstacles> LatestObstacles::find(double stamp) {
  const std::lock_guard lock(mutex_);
  if (!latest_ || latest_->stamp != stamp) return std::nullopt;
  return latest_->obstacles;
}

void Simulation::with(const SchoolInputs& inputs, const std::function<void(School&)>& use) {
  const ShotDescription description = describe(inputs);
  const std::lock_guard lock(mutex_);
  shot_.update(description);
  use(*shot_.school());
}

void Simulation::clear() {
  const std::lock_guard lock(mutex_);
  shot_.clear();
}

}  // namespace jostle::maya
