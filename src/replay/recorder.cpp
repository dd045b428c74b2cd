#include "replay/recorder.h"

#include <utility>

#include "base/safepoint.h"

namespace jostle {

Vec3 sumOfPositions(const World& world, std::span<const ObjectId> ids) {
  Vec3 sum;
  for (const ObjectId id : ids) sum += world.instance(id).matrix.translation;
  return sum;
}

void Recorder::grabbed(SceneState& scene, std::span<const ObjectId> ids, const GrabOptions& options,
                       const PushGroups& groups) {
  scene_ = &scene;
  groups_ = &groups;
  journal_ = {scene.world.up(), scene.world.rounding() > 0, {ids.begin(), ids.end()}, options, {}, {}, {}};
  for (const ObjectId id : ids) met(id);
  for (const ObjectId id : options.load) met(id);
}

void Recorder::eventBegins(bool scene_was_edited) {
  if (scene_was_edited) noteEdits();
}

void Recorder::met(ObjectId id) {
  if (noted_.contains(id)) return;
  safepoint();
  const World& world = scene_->world;
  const auto group = groups_->groupOf(id);
  const std::span<const ObjectId> members = group ? groups_->members(*group) : std::span(&id, 1);
  // Meshes on demand are loaded now, since a host may be unable to supply one when the recording is saved.
  for (const ObjectId member : members) static_cast<void>(world.mesh(member).triangles());
  // What the drag holds has not changed since the grab, and anything else has not changed since the last
  // edit.
  std::vector<Journal::Placing>& placings = group              ? journal_.placings
                                            : edit_is_pending_ ? pending_
                                            : edited_entry_    ? journal_.entries[*edited_entry_].placings
                                                               : journal_.placings;
  for (const ObjectId member : members) {
    noted_.emplace(member, world.revision(member));
    journal_.meshes.emplace(member, world.mesh(member));
    placings.push_back({member, world.instance(member).matrix});
  }
}

void Recorder::eventEnded(const Event& event, const Snap& snap, const DragResult& result, std::uint32_t steps,
                          double seconds) {
  const World& world = scene_->world;
  if (edit_is_pending_) edited_entry_ = journal_.entries.size();
  journal_.entries.push_back(
      {event, snap, std::exchange(edit_is_pending_, false), std::exchange(pending_, {}), steps, seconds,
       result.status, world.instance(journal_.grabbed[0]).matrix, sumOfPositions(world, result.pushed)});
}

/// Notes each object that was met earlier and has since been moved or removed. What the drag holds cannot be.
void Recorder::noteEdits() {
  edit_is_pending_ = true;
  const World& world = scene_->world;
  for (auto next = noted_.begin(); next != noted_.end();) {
    const auto entry = next++;
    auto& [id, revision] = *entry;
    if (!world.contains(id)) {
      pending_.push_back({id, {}});
      noted_.erase(entry);
    } else if (revision != world.revision(id)) {
      revision = world.revision(id);
      pending_.push_back({id, world.instance(id).matrix});
    }
  }
}

}  // namespace jostle
