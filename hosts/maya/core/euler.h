// Euler angles in Maya's six orders.
#pragma once

#include "jostle/types.h"

namespace jostle::maya {

/// The first letter is applied first. Numbered as the rotateOrder attribute and MEulerRotation are.
enum class RotateOrder { kXyz, kYzx, kZxy, kXzy, kYxz, kZyx };

/// The axes in the order that they are applied.
std::array<int, 3> axesOf(RotateOrder order);

Matrix4 fromEuler(Vec3 angles, RotateOrder order = RotateOrder::kXyz);

/// Of all the angles that give this rotation, the nearest to `previous`.
Vec3 toEuler(const Matrix4& turn, RotateOrder order = RotateOrder::kXyz, Vec3 previous = {});

}  // namespace jostle::maya
