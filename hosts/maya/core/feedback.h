// What a gesture shows and says of how it is going.
#pragma once

#include "core/handle.h"
#include "core/workspace.h"
#include "jostle/seating.h"

namespace jostle::maya {

/// Where the brush acts.
struct Disc {
  Vec3 centre;
  Vec3 normal;
  double radius = 0;
};

struct Feedback {
  /// Empty unless the gesture fell short.
  std::string message;
  std::vector<Contact> contacts;
  /// The triangles of what stops the selection, as three corners each, in the world.
  std::vector<Vec3> tint;
  /// From a selection that is in the air to the ground.
  std::optional<PlumbLine> plumb;
  std::optional<Disc> disc{};
};

/// Of a larger blocker, only this many triangles round the contact are tinted, so that drawing stays quick.
inline constexpr std::size_t kMostTinted = 20'000;

/// Returns the triangles of the objects that the contacts lie on.
std::vector<Vec3> tintOf(const Scene& scene, std::span<const Contact> contacts);

/// Returns the two ends of each line that draws the disc's rim and its normal.
std::vector<Vec3> outlineOf(const Disc& disc);

/// Says how far a blocked event went, and what stopped it. `kind` is the call that the wish led to, and
/// `limit` names the channel whose limit stopped it, if one did.
std::string shortfallOf(EventKind kind, const Wish& wish, const DragResult& result,
                        std::span<const Path> touched, const LengthUnit& unit, const std::string& limit = {});

}  // namespace jostle::maya
