// The objects of a scene and their broad phase, with no checks and no locks.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "base/assert.h"
#include "collision/broad_phase.h"
#include "geometry/mesh_instance.h"
#include "scene/id_slots.h"

namespace jostle {

/// A copy of a World is a snapshot that shares the meshes.
class World {
 public:
  explicit World(Vec3 up, double rounding = 0) : up_(up), rounding_(rounding) {}

  void reserve(std::size_t more);
  ObjectId add(const Mesh& mesh, const Affine& matrix);
  /// Lets go of the object's mesh at once. The rest of its memory waits for `compact`.
  void remove(ObjectId id);
  /// Brings back an object that was removed since the last `compact`, where it was.
  void restore(ObjectId id, const Mesh& mesh);
  /// Undoes the adding of the objects from this id on, which must have come since the last `compact`.
  void truncate(ObjectId id_limit);
  /// Gives the objects these ascending ids, all below the limit. The world must never have been refreshed.
  void renumber(std::vector<ObjectId> ids, ObjectId id_limit) { slots_ = {std::move(ids), id_limit}; }
  /// Frees what removed objects hold, if they outnumber the others. Call it between public calls: like `add`,
  /// it ends every reference to an object, and the world must then be refreshed.
  void compact();

  void place(ObjectId id, const Affine& matrix);
  /// Only stores the matrix. The broad phase goes on finding the object where it was, until the next refresh.
  void placeLater(ObjectId id, const Affine& matrix);
  /// Places an object for the caller, as `placeLater` does, and gives it a new revision. What the engine
  /// moves keeps its own.
  void edit(ObjectId id, const Affine& matrix);

  /// A draft is a run of `place` calls that the scene's owner must not see half done, and that can be undone.
  void beginDraft() { is_drafting_ = true; }
  void keepDraft();
  /// Undoes the draft, if there is one, as `placeLater` would.
  void dropDraft();
  [[nodiscard]] bool hasDraftMovedAny() const { return !draft_.empty(); }
  [[nodiscard]] Affine matrixBeforeDraft(ObjectId id) const;

  /// Returns the ids that have been placed or removed since the last call. None are noted until the first.
  std::set<ObjectId> takeChanged();
  void setFrame(Vec3 up, double rounding) {
    up_ = up;
    rounding_ = rounding;
  }

  /// Revisions ascend as objects are added and edited. Returns the latest, or that of one object.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] std::uint64_t revision(ObjectId id) const { return objects_[slotOf(id)].revision; }

  [[nodiscard]] Vec3 up() const { return up_; }
  /// Returns how far a position may be off once the host has stored it, as a share of its largest coordinate.
  [[nodiscard]] double rounding() const { return rounding_; }
  /// Returns one more than the highest id that was ever given out.
  [[nodiscard]] ObjectId idLimit() const { return slots_.idLimit(); }
  /// Returns the ids of the objects that are there, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  /// Slots are dense where ids need not be, so an array with an item for each object should go by them. An
  /// object keeps its slot, even once it is removed, until the next `compact`.
  [[nodiscard]] std::size_t slotCount() const { return objects_.size(); }
  [[nodiscard]] ObjectId idAt(std::size_t slot) const { return slots_.idAt(slot); }
  [[nodiscard]] bool hasSlot(ObjectId id) const { return slots_.find(id) != IdSlots::kNone; }
  [[nodiscard]] std::size_t slotOf(ObjectId id) const {
    JOSTLE_ASSERT(hasSlot(id));
    return slots_.find(id);
  }

  [[nodiscard]] bool contains(ObjectId id) const {
    const std::size_t slot = slots_.find(id);
    return slot != IdSlots::kNone && objects_[slot].mesh;
  }
  /// Returns true if the object is there and has a bounding box. This does not load a mesh on demand.
  [[nodiscard]] bool hasBounds(ObjectId id) const { return contains(id) && !mesh(id).data().bounds.empty(); }
  /// Returns true if the object is there and has triangles. This loads a mesh on demand.
  [[nodiscard]] bool hasTriangles(ObjectId id) const {
    return hasBounds(id) && !mesh(id).triangles().empty();
  }
  [[nodiscard]] const Mesh& mesh(ObjectId id) const {
    JOSTLE_ASSERT(contains(id));
    return *objects_[slotOf(id)].mesh;
  }
  [[nodiscard]] MeshInstance instance(ObjectId id) const {
    return {&mesh(id).data(), objects_[slotOf(id)].matrix};
  }

  /// Brings the broad phase up to date. Putting that off lets a whole scene be indexed in bulk, even if it
  /// was added one object at a time. If this is abandoned at a safepoint, the next call goes on from there.
  void refresh();
  /// Builds the broad phase afresh. That pays before millions of queries, since edits leave it less tight.
  void reindex();
  /// The world must have been refreshed since an object was last added. `place` and `remove` show at once.
  [[nodiscard]] const BroadPhase& broadPhase() const {
    JOSTLE_ASSERT(indexed_ == objects_.size() && !builder_);
    return broad_phase_;
  }
  /// Returns the objects that have triangles and whose boxes meet this one, in ascending order.
  [[nodiscard]] std::vector<ObjectId> objectsIn(const Aabb& box) const;

 private:
  struct Object {
    std::optional<Mesh> mesh;  // nothing once the object is removed
    Affine matrix;
    std::uint64_t revision;
    std::uint32_t drafted = 0;  // its index in the draft, if that entry has its id
    bool is_stale = false;
  };

  [[nodiscard]] bool isDrafted(ObjectId id) const;
  void store(ObjectId id, const Affine& matrix);
  /// Returns what the broad phase should hold for a slot.
  [[nodiscard]] std::optional<BroadPhase::Entry> entryAt(std::size_t slot) const;
  void index(std::size_t slot);
  void indexNow(std::size_t slot);
  void indexLater(std::size_t slot);
  void dropBroadPhase();
  /// Does a little of a refresh, and returns true if there may be more.
  bool refreshSome();

  Vec3 up_;
  double rounding_;
  IdSlots slots_;
  std::vector<Object> objects_;  // by slot
  std::size_t removed_ = 0;
  std::uint64_t revision_ = 0;
  bool is_drafting_ = false;
  std::deque<std::pair<ObjectId, Affine>> draft_;  // where each object that it has moved was before
  std::optional<std::set<ObjectId>> changed_;

  BroadPhase broad_phase_;
  std::optional<BroadPhase::Builder> builder_;  // while the broad phase is being built afresh
  std::size_t built_ = 0;                       // the slots below this go in, or went in, in bulk
  std::size_t indexed_ = 0;                     // the slots below this are in the builder or the broad phase
  std::vector<std::uint32_t> stale_;            // those of them that have changed since
};

}  // namespace jostle
