// Tolerances and limits. A "gap" is the distance at which a mover rests from an obstacle.
#pragma once

#include <cstddef>

#include "jostle/scene.h"

namespace jostle {

/// The gap as a share of the mover's size. At 1e-3 it shows on screen and jams in the creases of scans;
/// much smaller and the single-precision box tests can no longer tell resting from touching.
inline constexpr double kGapPerSize = 1e-4;

/// The least gap, as a share of the distance from the origin: some hundreds of double roundings.
inline constexpr double kGapPerDistance = 1e-13;

/// How far a position moves when it is stored as floats, as a share of its largest coordinate. The gap is
/// at least three times that, so that the half of it that is always kept outlasts the rounding.
inline constexpr double kFloatRounding = 0x1p-23;

/// A pair of triangles blocks a motion that would bring it nearer than this, in gaps. The band between
/// this and one gap is what lets a mover slide over a tessellated floor without meeting every edge.
inline constexpr double kStopGaps = 0.5;

/// The same for an object that the mover started in. A wider band would let repeated nudges sink it.
inline constexpr double kSunkStopGaps = 0.9;

/// A start nearer than this, in gaps, counts as touching or sunk. Below kStopGaps, so that where one
/// gesture ends the next can begin without any repair.
inline constexpr double kStartGaps = 0.4;

/// The highest seam that a slide rides over, in gaps.
inline constexpr double kSeamGaps = 10;

/// How far the pose that is shown may lie from the one that is collided, in gaps, so as to be exactly
/// flush. Must exceed the square root of 3, for corners, and stay well under the 5 that count as touching.
inline constexpr double kFlushGaps = 2.5;

/// A step shorter than this, in gaps, is not worth taking against a contact.
inline constexpr double kTinyGaps = 0.02;

/// Rounding of a single-precision test, as a share of the magnitudes that went into it.
inline constexpr float kFloatSlack = 5e-7F;

/// Coordinates, matrix entries and offsets beyond this are refused; their products must fit in a float.
inline constexpr double kMaxMagnitude = 1e15;

/// Scale factors lie between the inverse of this and this.
inline constexpr double kMaxFactor = 1e6;

/// Angles beyond this many radians are refused: their rounding would be a share of a gap.
inline constexpr double kMaxAngleTotal = 1e6;

/// A leaf of a mesh's tree keeps its first triangle in 28 bits.
inline constexpr std::size_t kMaxTriangles = Mesh::kMaxTriangles;
static_assert(kMaxTriangles < std::size_t{1} << 28U);

/// The scene index numbers its nodes, two an object, in 31 bits.
inline constexpr std::size_t kMaxObjects = Scene::kMaxObjects;
static_assert(kMaxObjects <= std::size_t{1} << 29U);

}  // namespace jostle
