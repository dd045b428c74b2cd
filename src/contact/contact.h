// The contact types that dragging and settling share. A contact is always one pair of triangles.
#pragma once

#include "collision/shape_cast.h"

namespace jostle {

/// Names a contact in a way that lasts while things move.
struct ContactId {
  std::size_t part = 0;  ///< The index of the moving object, among those of a selection or an island.
  ObjectId obstacle = 0;
  TrianglePair pair;
  friend bool operator==(const ContactId&, const ContactId&) = default;
};

/// A contact as it was measured at one pose.
struct ContactPoint {
  ContactPoint(const ContactId& contact, const PlacedPair& placed)
      : id(contact), triangles(placed), closest(closestPoints(placed.mover, placed.obstacle)) {}

  ContactId id;
  PlacedPair triangles;
  ClosestPoints closest;
};

/// The contact that a shape cast ran into.
struct CastHit {
  ContactId id;
  Impact impact;
  /// True if the step could not start, in which case none of it is known to be clear.
  bool at_once = false;
};

/// A contact that holds a mover back.
struct ActiveContact {
  ContactId id;
  ClosestPoints closest;
  Vec3 way_without;  ///< Where the mover would go if this one contact were not there.
};

}  // namespace jostle
