// Penetration depth and continuous collision by brute force, which FCL does not offer for triangle soups.
//
// The shifts of a mover at which one of its faces meets one of an obstacle's form a convex polytope, their
// Minkowski difference, and the separating axes are its facets. Everything here is a question about the union
// of those polytopes. Faces that merely touch count as meeting, so coplanar overlaps are seen too.
#pragma once

#include <optional>

#include "body.h"

namespace jostle::soak {

bool meets(const Body& mover, const Body& obstacle, Vec3 shift = {});

/// The first shift along a unit direction at which the mover is clear, if it is no longer than `reach`.
std::optional<Vec3> exitAlong(const Body& mover, const Body& obstacle, Vec3 direction, double reach);

/// Shifts that take a mover clear. They come from a search, so shorter ones may exist.
struct WaysOut {
  Vec3 shortest;
  /// The shortest that does not lead out through the back of the obstacle's surface.
  Vec3 front;
};
/// With `is_solid`, a way that leaves the obstacle inside the mover is not on the front.
WaysOut findWaysOut(const Body& mover, const Body& obstacle, bool is_solid = false);

struct Clearing {
  std::optional<Vec3> shift;
  /// With no shift: it is proved that there is none. Otherwise the search ran out of steps.
  bool is_proved = false;
};

/// Looks for a shift that takes the mover clear, within `region` and no longer than `radius`. It cuts the
/// polytopes out of that space one by one, until it finds a clear point or nothing is left.
Clearing findClearing(const Body& mover, const Body& obstacle, const Box& region, double radius, int steps);

/// A motion of one mesh in which each point goes in a straight line.
struct Leg {
  const Body* from;
  const Body* to;
  Vec3 from_shift{};
  Vec3 to_shift{};

  [[nodiscard]] Leg shiftedBy(Vec3 by) const { return {from, to, from_shift + by, to_shift + by}; }
  [[nodiscard]] Body at(double time) const;
};

/// A straight slide of a body, between two shifts.
inline Leg slideOf(const Body& body, Vec3 from, Vec3 to) { return {&body, &body, from, to}; }

/// The times, from 0 to 1, between which the two boxes meet. The first is the greater if they never do.
std::pair<double, double> timesNear(const Leg& leg, const Body& obstacle);

/// A face of the mover and a face of the obstacle.
using Leaves = std::pair<std::size_t, std::size_t>;

/// Whether the one sweeps so far into the other that no shift of `margin` would avoid it. This is continuous,
/// so it also sees one flat face pass through another, where no single pose has any depth.
/// With a negative margin, it is whether no separating axis keeps them that far apart.
bool facesSweepInto(const Leg& leg, const Body& obstacle, Leaves leaves, double margin);

/// Some pair of faces for which that is so.
std::optional<Leaves> sweepsInto(const Leg& leg, const Body& obstacle, double margin);

}  // namespace jostle::soak
