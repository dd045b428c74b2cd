// Tells a solid, which nothing may be inside, from a room whose walls happen to face outward.
#pragma once

#include <map>
#include <optional>

#include "scene/world.h"

namespace jostle {

/// Returns the object in whose solid an instance lies, if there is one. The instance need not be in the
/// world, and must not cross the surface that is round it. The objects in `ignore`, which must ascend, are
/// left out.
std::optional<ObjectId> findSolidAround(const World& world, const MeshInstance& instance,
                                        std::span<const ObjectId> ignore = {});

/// Returns true if `inner` is behind the faces of `outer` on every side, which makes `outer` a solid or a
/// room that faces outward. The two may be flush, or cross by up to `slack`.
bool isBehindFaces(const MeshInstance& inner, const MeshInstance& outer, Vec3 up, double slack);

/// Decides which objects are rooms, and remembers what it has found in each.
class Rooms {
 public:
  /// An empty room and a solid block may have the same triangles, so the answer depends on who asks.
  enum class Question {
    kMayItGoThere,  ///< The inner prop is new, and says nothing about what is round it.
    kIsItBuried,    ///< The inner prop is part of the set, and may be the furniture that shows a room.
  };

  /// The objects in `ignore` must ascend, and must outlive this.
  Rooms(const World& world, Question question, std::span<const ObjectId> ignore = {})
      : world_(world), question_(question), ignore_(ignore) {}

  /// Returns true if an object, which has `inner` behind its faces, is a room and not a solid.
  bool isRoom(ObjectId id, const MeshInstance& inner);

 private:
  struct Signs {
    bool is_furnished = false;
    bool is_grounded = false;  // it stands on something
    bool is_laden = false;     // something stands on it
  };

  const Signs& signsOf(ObjectId id);
  [[nodiscard]] bool holdsGround(ObjectId id, const MeshInstance& inner, bool has_walls) const;

  const World& world_;
  Question question_;
  std::span<const ObjectId> ignore_;
  std::map<ObjectId, Signs> signs_;
};

}  // namespace jostle
