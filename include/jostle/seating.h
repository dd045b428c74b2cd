// What stands on what: finding a prop's load, and setting props down in rows, on others and in others'
// places.
//
// The calls that change the scene are transactions: one that fails or is cancelled changes nothing.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "jostle/scene.h"
#include "jostle/types.h"

namespace jostle {

/// Returns the objects that move as one with an object, itself included, or none if it must never move. It
/// must not call the scene. Without one, each object is a loose prop of its own.
using PropOf = std::function<std::vector<ObjectId>(ObjectId)>;

/// Returns the objects that would fall without these, stacks and contents too, in ascending order. One that
/// something else would hold up alone is left out. The cost follows what is found, and not the scene's size.
std::vector<ObjectId> restingOn(const Scene& scene, std::span<const ObjectId> ids, const PropOf& prop_of = {},
                                const Progress& progress = {});

/// The way straight down from something that is in the air.
struct PlumbLine {
  Vec3 top;   ///< The middle of its base.
  Vec3 foot;  ///< Where the line meets the ground.
  ObjectId ground = 0;
};

/// Returns nothing if the objects rest on something, or if nothing is beneath the middle of their base. It
/// may be called while a Drag is open.
std::optional<PlumbLine> plumbLine(const Scene& scene, std::span<const ObjectId> ids,
                                   std::span<const ObjectId> ignore = {});

/// The most copies that one call of repeat() may ask for.
inline constexpr std::size_t kMaxRepeats = 100000;

/// Adds up to `count` copies of the objects to make a row or a stack, and returns each copy's ids. Each is
/// one `step` on from the one before, where `step` is a motion in world space. If the objects rest on
/// something, so does each copy, which may rise or fall by half a step to do so. It stops where room or
/// ground runs out.
std::vector<std::vector<ObjectId>> repeat(Scene& scene, std::span<const ObjectId> ids, const Matrix4& step,
                                          std::size_t count, const Progress& progress = {});

struct SwapResult {
  /// The indices of the groups that were swapped, and of those for which there was no room, ascending.
  std::vector<std::size_t> done;
  std::vector<std::size_t> left;
  /// The other objects that moved, since they rested on one that was swapped, in ascending order.
  std::vector<ObjectId> moved;
};

/// Seats each group of `news` where the same group of `olds` stands, and removes the old one. The new ones
/// must be in the scene already, turned and scaled as they are wanted, but anywhere. What rested on an old
/// one is seated again. Where there is no room, the old one stays and the new one is removed.
SwapResult swapProps(Scene& scene, std::span<const std::vector<ObjectId>> olds,
                     std::span<const std::vector<ObjectId>> news, const PropOf& prop_of = {},
                     const Progress& progress = {});

/// Seats the objects, as one, on top of the objects in `on`: over the middle of those, or else at the nearest
/// spot with room. Returns false if there is none. `align` and `spin` are as for Drag::place, and the objects
/// in `load` come along.
bool placeOn(Scene& scene, std::span<const ObjectId> ids, std::span<const ObjectId> on, bool align = false,
             double spin = 0, std::span<const ObjectId> load = {}, const Progress& progress = {});

}  // namespace jostle
