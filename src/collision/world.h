#pragma once

#include <mutex>
#include <optional>

#include "base/turn_lock.h"
#include "collision/body.h"
#include "collision/object_index.h"

namespace jostle {

/// The objects of a scene, without checks or locks. A copy is a snapshot that shares the meshes.
class World {
 public:
  explicit World(Vec3 up, double rounding = 0) : up_(up), rounding_(rounding) {}

  void reserve(std::size_t more);
  ObjectId add(const Mesh& mesh, const Affine& matrix);
  void remove(ObjectId id);
  void place(ObjectId id, const Affine& matrix);

  [[nodiscard]] Vec3 up() const { return up_; }
  /// How far a stored position may be off, as a share of its largest coordinate.
  [[nodiscard]] double rounding() const { return rounding_; }
  /// One more than the highest id ever given out.
  [[nodiscard]] ObjectId idLimit() const { return static_cast<ObjectId>(objects_.size()); }
  [[nodiscard]] bool contains(ObjectId id) const { return id >= 0 && id < idLimit() && objects_[id].mesh; }
  /// There, and with a box. A mesh on demand is not asked for.
  [[nodiscard]] bool isSolid(ObjectId id) const { return contains(id) && !mesh(id).data().bounds.empty(); }
  /// The same, once a mesh on demand has been asked for.
  [[nodiscard]] bool hasTriangles(ObjectId id) const { return isSolid(id) && !mesh(id).triangles().empty(); }
  [[nodiscard]] const Mesh& mesh(ObjectId id) const { return *objects_[id].mesh; }
  [[nodiscard]] Body body(ObjectId id) const { return {&mesh(id).data(), objects_[id].matrix}; }

  /// Indexes the objects added since the last call. Putting that off lets a whole scene, added one
  /// object at a time, be indexed in bulk.
  void refresh();
  /// As of the last refresh, plus every removal and move since.
  [[nodiscard]] const ObjectIndex& index() const { return index_; }

 private:
  struct Object {
    std::optional<Mesh> mesh;
    Affine matrix;
  };

  Vec3 up_;
  double rounding_;
  std::vector<Object> objects_;
  ObjectIndex index_;
  ObjectId indexed_ = 0;
};

/// What a Scene shares with its drags.
struct SceneState {
  SceneState(Vec3 up, double rounding) : world(up, rounding) {}

  /// Throws InputError, calling the id by `name`, unless it is in the scene.
  void checkId(ObjectId id, std::string_view name) const;

  TurnLock mutex;
  World world;
  /// Counts the caller's edits, so that an open drag can tell when to look again.
  std::uint64_t edits = 0;
  bool dragging = false;
  /// What the open drag holds, ascending.
  std::vector<ObjectId> held;
};

}  // namespace jostle
