// What the dressing calls share: checked groups, progress, and changes that are all kept or all undone.
#pragma once

#include <map>

#include "placement/ids.h"

namespace jostle {

/// Objects that move as one.
using Group = std::vector<ObjectId>;

/// Throws InputError if an id is not in the scene, or is in two groups.
std::vector<Group> checkedGroups(const SceneState& scene, std::span<const Group> groups);
/// A group for each distinct id.
std::vector<Group> checkedSingles(const SceneState& scene, std::span<const ObjectId> ids);
std::vector<ObjectId> idsOf(std::span<const Group> groups, std::span<const std::size_t> chosen);

/// Throws Cancelled if the listener says so.
inline void report(const Progress& progress, double share) {
  if (progress && !progress(share)) throw Cancelled();
}

/// The objects with triangles whose boxes meet this one, ascending.
std::vector<ObjectId> objectsIn(const World& world, const Aabb& box);

/// Changes a world, and undoes every change when it is destroyed before `keep`.
class Edit {
 public:
  explicit Edit(World& world) : world_(world), first_added_(world.idLimit()) { world.refresh(); }
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  Edit(Edit&&) = delete;
  Edit& operator=(Edit&&) = delete;
  ~Edit();

  [[nodiscard]] const World& world() const { return world_; }
  ObjectId add(const Mesh& mesh, const Affine& matrix);
  /// Only for an object that this edit added.
  void remove(ObjectId id) { world_.remove(id); }
  void place(ObjectId id, const Affine& matrix);
  /// Where the object was before this edit moved it.
  [[nodiscard]] Affine original(ObjectId id) const;
  void keep() { kept_ = true; }

 private:
  World& world_;
  ObjectId first_added_;
  std::map<ObjectId, Affine> originals_;
  bool kept_ = false;
};

}  // namespace jostle
