// The tolerances that depend on each other, and the engine's limits. A constant that only tunes one algorithm
// stays in that algorithm's file.
//
// A "gap" is the distance at which a mover rests from an obstacle; contact/gap.h has its formula. Most
// distances here are counted in gaps, and together they form a ladder whose order is asserted below.
#pragma once

#include <cstddef>
#include <numbers>

#include "jostle/scene.h"

namespace jostle {

// The gap

/// The gap as a share of the mover's size. At 1e-3 it shows on screen and jams in the creases of scans. If it
/// is much smaller, the single-precision box tests can no longer tell resting from touching.
inline constexpr double kGapPerSize = 1e-4;

/// The least gap as a share of the distance from the origin, which is some hundreds of double roundings.
inline constexpr double kGapPerDistance = 1e-13;

/// How far a position moves when a host stores it as floats, as a share of its largest coordinate.
inline constexpr double kFloatRounding = 0x1p-23;

/// The gap is at least this many times a host's rounding.
inline constexpr double kRoundingsPerGap = 3;

/// The rounding of a single-precision test, as a share of the magnitudes that went into it.
inline constexpr float kFloatSlack = 5e-7F;

// The ladder of gaps, from the nearest to the furthest

/// What is this near to done is only rounding.
inline constexpr double kDoneGaps = 1e-4;

/// A step shorter than this is not worth taking against a contact.
inline constexpr double kTinyGaps = 0.02;

/// A settling body that starts nearer than this to an obstacle is flush with it, and gets an offset.
inline constexpr double kFlushStartGaps = 0.1;

/// A drag that starts nearer than this to an obstacle touches it or is sunk in it, and is shifted clear.
inline constexpr double kStartGaps = 0.4;

/// A pair of triangles blocks a motion that would bring it nearer than this. The band between this and one
/// gap lets a mover slide over a tessellated floor without meeting every edge.
inline constexpr double kStopGaps = 0.5;

/// The stop distance against an object that the mover started in. A wider band would let repeated nudges sink
/// the mover.
inline constexpr double kSunkStopGaps = 0.9;

/// Depenetration ends when the mover is this far from every triangle.
inline constexpr double kClearGaps = 0.95;

/// One thing overlaps another when it reaches into it by more than this. The manual promises it.
inline constexpr double kOverlapGaps = 1;

/// The most that a selection is lifted along a locked channel, where the lift is hidden from the user.
inline constexpr double kMostHiddenGaps = 1.45;

/// The highest seam that a fall slips past. It is enough for an edge that is exactly flush, and no more.
inline constexpr double kFallSeamGaps = 1.5;

/// A way out that is no longer than this comes from touching, and not from being wedged.
inline constexpr double kShortWayGaps = 1.8;

/// Contacts nearer than this bear a settling body's weight.
inline constexpr double kRestGaps = 2;

/// How far the pose that is shown may lie from the one that is collided, so as to be exactly flush.
inline constexpr double kFlushGaps = 2.5;

/// A body that has settled is found at rest again by the contacts within this distance.
inline constexpr double kStillGaps = 3;

/// How far a selection that is balanced on an edge is nudged aside.
inline constexpr double kNudgeGaps = 3;

/// Contacts within this distance are cached from step to step, and are reported to the user.
inline constexpr double kNearGaps = 3.5;

/// A mover's box is grown by this for the broad phase. A start that only touches is cleared within it.
inline constexpr double kReachGaps = 4;

/// How far a seam may take a selection off its line or plane.
inline constexpr double kStrayGaps = 4.5;

/// Two things touch when they are nearer than this. The manual promises it.
inline constexpr double kTouchGaps = 5;

/// The highest seam that a slide rides over.
inline constexpr double kSeamGaps = 10;

/// The shortest step of a settling body.
inline constexpr double kShortStepGaps = 16;

/// When a settling body moves, those within this distance of it have another turn.
inline constexpr double kWakeGaps = 20;

static_assert(kStopGaps * kRoundingsPerGap > 1, "The distance that is always kept must outlast rounding.");
static_assert(kTinyGaps < kFlushStartGaps && kFlushStartGaps < kStartGaps && kStartGaps < kStopGaps,
              "Where one gesture or settle ends, the next must be able to begin without being shifted.");
static_assert(kStopGaps < kSunkStopGaps && kSunkStopGaps < kClearGaps && kClearGaps < 1,
              "A mover that has been depenetrated must be free to slide.");
static_assert(kMostHiddenGaps - kStopGaps < kOverlapGaps, "Hiding a lift must not make an overlap.");
static_assert(kShortWayGaps > std::numbers::sqrt3 && kFlushGaps > std::numbers::sqrt3,
              "In a corner of three faces, a mover rests the root of three gaps from the flush pose.");
static_assert(kFallSeamGaps > 1 && kFallSeamGaps < kSeamGaps && kNudgeGaps > kFlushGaps,
              "Passing a flush edge means passing the gap round it too.");
static_assert(kRestGaps < kStillGaps,
              "A second settle must find a body at rest after a host has rounded it.");
static_assert(kFlushGaps < kNearGaps && kNearGaps < kReachGaps,
              "A flush pose is checked against the cached contacts, which the broad phase must find.");
static_assert(kNearGaps < kTouchGaps && kStillGaps < kTouchGaps && kStrayGaps < kTouchGaps,
              "Whatever the engine reports as resting must touch, as the manual defines it.");
static_assert(kShortStepGaps < kWakeGaps, "Whatever a body's shortest step can meet must wake it.");

// Limits

/// Coordinates, matrix entries and offsets beyond this are refused, since their products must fit in a float.
inline constexpr double kMaxMagnitude = 1e15;

/// Scale factors lie between the inverse of this and this.
inline constexpr double kMaxFactor = 1e6;

/// Angles beyond this many radians are refused, since their rounding would be a share of a gap.
inline constexpr double kMaxAngleTotal = 1e6;

/// The deepest that a prop may be bedded, as a share of its size. That is enough to bury most shapes.
inline constexpr double kMaxBed = 0.5;

/// A surface whose normal has a smaller cosine than this with up, at a slope of 84 degrees, is a wall.
/// Nothing is strewn on it, and an audit excuses nothing that is bedded in it.
inline constexpr double kWallCosine = 0.1;

/// The most threads that a scene or a school may be given.
inline constexpr int kMaxThreads = 1024;

inline constexpr std::size_t kMaxTriangles = Mesh::kMaxTriangles;
static_assert(kMaxTriangles < std::size_t{1} << 28U, "A leaf of a tree keeps its first triangle in 28 bits.");

inline constexpr std::size_t kMaxObjects = Scene::kMaxObjects;
static_assert(kMaxObjects <= std::size_t{1} << 29U,
              "The broad phase numbers two nodes an object in 31 bits.");

}  // namespace jostle
