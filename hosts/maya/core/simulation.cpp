#include "core/simulation.h"

namespace jostle::maya {

void LatestMeshes::keep(const StampedMeshes& read) {
  const std::lock_guard lock(mutex_);
  latest_ = read;
}

std::map<TrackId, Mesh> LatestMeshes::find(double stamp) {
  const std::lock_guard lock(mutex_);
  if (latest_.stamp != stamp) return {};
  return latest_.meshes;
}

void Simulation::with(const SchoolInputs& inputs, const std::function<void(School&)>& use) {
  withShots(inputs, [&](const Shots& shots) { use(*shots.at(inputs.identity).school()); });
}

void Simulation::withShots(const SchoolInputs& inputs, const std::function<void(const Shots&)>& use) {
  const std::lock_guard lock(mutex_);
  Schools done;
  update(inputs, done);
  std::erase_if(shots_, [&](const auto& shot) { return !done.contains(shot.first); });
  use(shots_);
}

std::shared_ptr<School> Simulation::update(const SchoolInputs& inputs, Schools& done) {
  if (const auto found = done.find(inputs.identity); found != done.end()) return found->second;
  ShotDescription description = describe(inputs);
  std::vector<std::shared_ptr<School>>& leaders = description.yields_to;
  for (const std::shared_ptr<const SchoolInputs>& other : inputs.yields_to) {
    try {
      const std::shared_ptr<School> leader = update(*other, done);
      if (std::find(leaders.begin(), leaders.end(), leader) == leaders.end()) leaders.push_back(leader);
    } catch (const InputError& error) {
      throw InputError(std::string("it yields to a school that cannot be computed: ") + error.what());
    }
  }
  Shot& shot = shots_[inputs.identity];
  shot.update(description);
  return done[inputs.identity] = shot.school();
}

void Simulation::clear() {
  const std::lock_guard lock(mutex_);
  shots_.clear();
}

}  // namespace jostle::maya
