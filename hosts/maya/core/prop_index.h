// The whole scene as props, for work that does not start from a selection: the audit, and the brush's erasing
// and pushing. A prop is opened only when it is asked about, so the cost follows what the work touches.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

/// Each group in this set is one prop, whose parts may cross each other.
inline constexpr const char* kWholeSet = "jostleWhole";

struct Prop {
  Path path;
  /// Its shapes, in ascending order.
  std::vector<ObjectId> ids;
};

/// A prop is a child of the job, a member of the whole set, a USD asset, an instancer's point, a group whose
/// parts are instanced, or else a mesh's transform with all that is beneath it.
class PropIndex {
 public:
  /// The workspace must have no selection.
  PropIndex(Host& host, const Workspace& workspace, const Path& job = {});

  [[nodiscard]] const std::vector<Prop>& all() const { return props_; }
  [[nodiscard]] const Prop& of(ObjectId id) const { return props_[indexOf(id)]; }
  /// Says whether the prop of this shape may go anywhere. It does not call the engine's scene.
  bool isFree(ObjectId id);

  /// Writes the engine's poses of these shapes' props, which must be free, to the host.
  void show(std::span<const ObjectId> moved);
  /// Deletes these shapes' props. Undoing that brings them back where they started.
  void remove(std::span<const ObjectId> removed, Edit& edit);
  /// Adds what is shown to the edit.
  void commit(Edit& edit);
  /// Puts back what is shown and not committed.
  void restore();

 private:
  [[nodiscard]] std::size_t indexOf(ObjectId id) const { return owners_[static_cast<std::size_t>(id)]; }

  Host& host_;
  const Workspace& workspace_;
  std::vector<Prop> props_;
  /// By id, the index of its prop.
  std::vector<std::size_t> owners_;
  /// By prop, where its first shape started.
  std::vector<Matrix4> starts_;
  /// Those that have been asked about. One that is not free has no mover.
  std::map<std::size_t, std::optional<Mover>> movers_;
};

}  // namespace jostle::maya
