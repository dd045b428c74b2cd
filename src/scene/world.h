// The objects of a scene and their broad phase, with no checks and no locks.
#pragma once

#include <map>
#include <optional>

#include "base/assert.h"
#include "collision/broad_phase.h"
#include "geometry/mesh_instance.h"

namespace jostle {

/// A copy of a World is a snapshot that shares the meshes.
class World {
 public:
  explicit World(Vec3 up, double rounding = 0) : up_(up), rounding_(rounding) {}

  void reserve(std::size_t more);
  ObjectId add(const Mesh& mesh, const Affine& matrix);
  void remove(ObjectId id);
  /// Brings back an object that was removed, where it was.
  void restore(ObjectId id, const Mesh& mesh);
  void place(ObjectId id, const Affine& matrix);
  /// Places an object for the caller, which gives it a new revision. What the engine moves keeps its own.
  void edit(ObjectId id, const Affine& matrix);

  /// A draft is a run of `place` calls that the scene's owner must not see half done, and that can be undone.
  void beginDraft() { before_draft_.emplace(); }
  void keepDraft() { before_draft_.reset(); }
  /// Undoes the draft, if there is one.
  void dropDraft();
  [[nodiscard]] Affine matrixBeforeDraft(ObjectId id) const;

  /// Revisions ascend as objects are added and edited. Returns the latest, or that of one object.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] std::uint64_t revision(ObjectId id) const { return objects_[id].revision; }

  [[nodiscard]] Vec3 up() const { return up_; }
  /// Returns how far a position may be off once the host has stored it, as a share of its largest coordinate.
  [[nodiscard]] double rounding() const { return rounding_; }
  /// Returns one more than the highest id that was ever given out.
  [[nodiscard]] ObjectId idLimit() const { return static_cast<ObjectId>(objects_.size()); }
  [[nodiscard]] bool contains(ObjectId id) const { return id >= 0 && id < idLimit() && objects_[id].mesh; }
  /// Returns true if the object is there and has a bounding box. This does not load a mesh on demand.
  [[nodiscard]] bool hasBounds(ObjectId id) const { return contains(id) && !mesh(id).data().bounds.empty(); }
  /// Returns true if the object is there and has triangles. This loads a mesh on demand.
  [[nodiscard]] bool hasTriangles(ObjectId id) const {
    return hasBounds(id) && !mesh(id).triangles().empty();
  }
  [[nodiscard]] const Mesh& mesh(ObjectId id) const {
    JOSTLE_ASSERT(contains(id));
    return *objects_[id].mesh;
  }
  [[nodiscard]] MeshInstance instance(ObjectId id) const { return {&mesh(id).data(), objects_[id].matrix}; }

  /// Puts the objects that were added since the last call into the broad phase. Putting that off lets a whole
  /// scene be indexed in bulk, even if it was added one object at a time. The broad phase is built afresh
  /// each time that the ids have doubled, since insertions leave it less tight.
  void refresh();
  /// Builds the broad phase afresh. That pays before millions of queries, since edits leave it less tight.
  void reindex();
  /// The world must have been refreshed since an object was last added. Moves and removals show at once.
  [[nodiscard]] const BroadPhase& broadPhase() const {
    JOSTLE_ASSERT(indexed_ == idLimit());
    return broad_phase_;
  }
  /// Returns the objects that have triangles and whose boxes meet this one, in ascending order.
  [[nodiscard]] std::vector<ObjectId> objectsIn(const Aabb& box) const;

 private:
  struct Object {
    std::optional<Mesh> mesh;  // nothing once the object is removed
    Affine matrix;
    std::uint64_t revision;
  };

  Vec3 up_;
  double rounding_;
  std::vector<Object> objects_;
  std::uint64_t revision_ = 0;
  std::optional<std::map<ObjectId, Affine>> before_draft_;  // of each object that the draft has moved
  BroadPhase broad_phase_;
  ObjectId indexed_ = 0;  // the ids below this are in the broad phase
  ObjectId rebuilt_ = 0;  // the ids below this went in when it was last built afresh
};

}  // namespace jostle
