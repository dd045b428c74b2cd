// Clashes: the faults that lie between two props, which are twin, inside and crossing.
//
// Pairs of objects are tested first, which is quick and clears nearly all of them. The few that are left are
// then judged prop by prop, and measured.
#pragma once

#include "contact/solid.h"
#include "dressing/audit/audited_set.h"
#include "dressing/audit/joint_shape.h"
#include "dressing/near_objects.h"

namespace jostle {

/// How two objects meet.
struct Meeting {
  ObjectPair pair;
  bool touch = false;  ///< Each is near enough to hold the other.
  bool are_copies = false;
  bool cross = false;
  /// The smaller is behind the faces of the larger. If they cross, this is said of its middle, or
  /// failing that of its top.
  bool is_behind = false;
  bool is_top_only = false;
  bool is_in_room = false;  ///< The larger, whose faces it is behind, is a room.

  [[nodiscard]] bool isBuried() const { return is_behind && !is_in_room && !cross; }
  [[nodiscard]] bool isSuspect() const { return are_copies || cross || isBuried(); }
};

struct Clash {
  PropId prop = 0;  ///< The one that is named. It is never fixed.
  PropId other = 0;
  Fault kind = Fault::kCrossing;
  double amount = 0;
  ObjectId obstacle = 0;          ///< The member of `other` that it is deepest in.
  Vec3 way;                       ///< The least shift that mends it, or zero if none was found.
  bool is_sunk_in_solid = false;  ///< Its middle is in the obstacle's solid.
};

/// Returns how far an object extends along a unit direction.
double widthAlong(const MeshInstance& instance, Vec3 direction);
/// Returns true if an object is as flat as a floor, a shelf or a terrain.
bool isSlab(const MeshInstance& instance, Vec3 up);

class ClashFinder {
 public:
  explicit ClashFinder(const AuditedSet& set)
      : set_(set), rooms_(set.world(), Rooms::Question::kIsItBuried, set.backdrops()) {}

  /// Tests the pairs in parallel. Their meshes must be loaded.
  std::vector<Meeting> meet(std::span<const ObjectPair> pairs);
  /// Returns at most one clash for each pair of props, in ascending order of the named one. The worst of a
  /// prop's clashes is its first. The meetings must hold all the suspect ones of each such pair.
  [[nodiscard]] std::vector<Clash> judge(std::vector<Meeting> meetings, const Progress& progress = {}) const;

 private:
  const AuditedSet& set_;
  Rooms rooms_;
};

}  // namespace jostle
