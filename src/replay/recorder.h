// The recorder: watches a drag, and keeps its journal.
#pragma once

#include "replay/journal.h"

namespace jostle {

class Recorder : public DragObserver {
 public:
  void grabbed(SceneState& scene, std::span<const ObjectId> ids, const GrabOptions& options,
               const PushGroups& groups) override;
  void eventBegins(bool scene_was_edited) override;
  void met(ObjectId id) override;
  void eventEnded(const Event& event, const Snap& snap, const DragResult& result, std::uint32_t steps,
                  double seconds) override;

  /// Returns the journal so far. The scene must be locked.
  [[nodiscard]] const Journal& journal() const { return journal_; }

 private:
  void noteEdits();

  SceneState* scene_ = nullptr;
  const PushGroups* groups_ = nullptr;
  Journal journal_;
  /// The entry that the last edit went into, if there was one.
  std::optional<std::size_t> edited_entry_;
  /// True if the scene was edited before the event under way, whose entry will then take `pending_`.
  bool edit_is_pending_ = false;
  std::vector<Journal::Placing> pending_;
  /// The revision that the journal last had of each object that was met.
  std::map<ObjectId, std::uint64_t> noted_;
};

/// Returns the sum that a journal keeps of where the pushed objects are.
Vec3 sumOfPositions(const World& world, std::span<const ObjectId> ids);

}  // namespace jostle
