// The checks on the meshes that a call makes new props from.
#pragma once

#include <span>
#include <string_view>

#include "scene/world.h"

namespace jostle {

/// Throws InputError unless there are meshes, each has triangles, `matrices` has none or one for each, and
/// the size variation is less than 1. `verb` says what the call does with them, such as "pour".
void checkPropKinds(std::span<const Mesh> meshes, std::span<const Matrix4> matrices, double size_variation,
                    std::string_view verb);

/// Throws InputError if the world cannot give out this many more ids.
void checkIdsLeft(const World& world, std::int64_t count);

}  // namespace jostle
