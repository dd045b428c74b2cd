#include "core/middle_button.h"

#include <algorithm>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// Going this many pixels to the right doubles the size.
constexpr double kPixelsToDouble = 200;

std::optional<Vec3> pointDragged(const Matrix4& frame, HandlePart part, const Pointer& press,
                                 const Pointer& now) {
  const auto count = std::count(part.begin(), part.end(), true);
  const auto axis = [&](bool used) {
    return column(frame, static_cast<int>(std::find(part.begin(), part.end(), used) - part.begin()));
  };
  const Vec3 view = normalized(press.ray.direction), pivot = column(frame, 3);
  const Vec3 normal = count == 1 ? normalized(across(view, axis(true))) : count == 2 ? axis(false) : view;
  const std::optional<Vec3> from = pointOnPlane(press.ray, pivot, normal);
  const std::optional<Vec3> to = pointOnPlane(now.ray, pivot, normal);
  if (!from || !to) return std::nullopt;
  Vec3 point;
  for (int k = 0; k < 3; ++k) at(point, k) = count == 0 || part[k] ? dot(*to - *from, column(frame, k)) : 0;
  return point;
}

}  // namespace

HandlePart partUsed(Tool tool, const Matrix4& frame, const Wish& wish) {
  const Vec3 along = tool == Tool::kMove ? wish.offset : wish.axis;
  HandlePart part{};
  for (int k = 0; k < 3; ++k) {
    part[k] = tool == Tool::kScale ? at(wish.factors, k) != 1
                                   : std::abs(dot(along, column(frame, k))) > 1e-6 * length(along);
  }
  const auto count = std::count(part.begin(), part.end(), true);
  return count > (tool == Tool::kRotate ? 1 : 2) ? HandlePart{} : part;
}

std::optional<Vec3> valueDragged(Tool tool, const Matrix4& frame, HandlePart part, const Pointer& press,
                                 const Pointer& now) {
  if (tool == Tool::kMove) return pointDragged(frame, part, press, now);
  const double pixels = now.x - press.x;
  if (pixels == 0) return restValue(tool, frame);
  Vec3 factors{1, 1, 1}, axis = -normalized(press.ray.direction);
  const double growth = 1 + std::abs(pixels) / kPixelsToDouble;
  for (int k = 0; k < 3; ++k) {
    if (part[k] || part == HandlePart{}) at(factors, k) = pixels > 0 ? growth : 1 / growth;
    if (part[k]) axis = column(frame, k);
  }
  return tool == Tool::kScale ? factors : toEuler(rotation(axis, pixels * kTurnPerPixel) * frame);
}

}  // namespace jostle::maya
