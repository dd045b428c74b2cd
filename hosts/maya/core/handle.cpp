#include "core/handle.h"

#include "core/algebra.h"
#include "core/paths.h"
#include "core/workspace.h"

namespace jostle::maya {
namespace {

/// Handles work from the mouse in single precision, so their directions are only this true.
constexpr double kNoise = 1e-5;

/// A handle that is dragged through its middle asks for a mirror, which no sweep can reach.
constexpr double kLeastFactor = 1e-3, kMostFactor = 1e6;

}  // namespace

Vec3 turnOf(const Matrix4& m) {
  const Vec3 skew = Vec3{m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]} * 0.5;
  const double cosine = (m[0][0] + m[1][1] + m[2][2] - 1) / 2;
  const double angle = portable::atan2(length(skew), cosine);
  if (cosine > 0) return normalized(skew) * angle;
  int k = 0;  // toward a half turn the skew part vanishes, and the symmetric part holds the axis
  for (int other = 1; other < 3; ++other) k = m[other][other] > m[k][k] ? other : k;
  const Vec3 axis = normalized(column(m, k) + Vec3{m[k][0], m[k][1], m[k][2]} - kAxes[k] * (2 * cosine));
  return axis * (dot(axis, skew) < 0 ? -angle : angle);
}

Vec3 offsetToGrid(Vec3 pivot, Vec3 offset, double step, std::span<const Vec3> within) {
  for (int k = 0; step > 0 && k < 3; ++k) {
    double share = within.empty() ? 1 : 0;
    for (const Vec3 direction : within) share += at(direction, k) * at(direction, k);
    if (share > 1 - kNoise) at(offset, k) = std::round(at(pivot + offset, k) / step) * step - at(pivot, k);
  }
  return offset;
}

Path leadOf(std::span<const Path> selection) {
  return outermost(std::vector(selection.rbegin(), selection.rend())).front();
}

Vec3 restValue(Tool tool, const Matrix4& frame) {
  return tool == Tool::kMove ? Vec3{} : tool == Tool::kRotate ? toEuler(frame) : Vec3{1, 1, 1};
}

Matrix4 handleFrame(Host& host, std::span<const Path> selection, Tool tool, const Options& options) {
  const Mover lead(host.open(leadOf(selection)));
  Vec3 pivot = lead.pivotFor(tool);
  if (options.center_pivot) pivot = Workspace(host, selection, options).centre().value_or(pivot);
  return withOrigin(tool == Tool::kScale || options.object_axes ? orientation(lead.frame()) : kIdentity,
                    pivot);
}

std::optional<Wish> HandleReader::read(Vec3 value, const Snapping& snapping) {
  // Angles come back in single precision, so they may differ from those given before they have been dragged.
  moved_ = moved_ || (tool_ == Tool::kRotate ? length(turnSincePress(value)) > kNoise : value != at_press_);
  if (!moved_) return std::nullopt;
  // The grid and points outrank the step, as they do in Maya's own Move tool.
  wish_.snapping.step = tool_ == Tool::kMove && (snapping.grid > 0 || snapping.points) ? 0 : snapping.step;
  if (tool_ == Tool::kMove) readMove(value, snapping.points ? 0 : snapping.grid);
  if (tool_ == Tool::kRotate) readTurn(value);
  for (int k = 0; tool_ == Tool::kScale && k < 3; ++k) {
    const double factor =
        std::clamp(at(value, k) / (at(at_press_, k) != 0 ? at(at_press_, k) : 1), kLeastFactor, kMostFactor);
    at(wish_.factors, k) = std::abs(factor - 1) < kNoise * kNoise ? 1 : factor;
  }
  return wish_;
}

/// Maya does not say which arrow or square is held, so that is read from the axes that have moved.
void HandleReader::readMove(Vec3 value, double grid) {
  const Vec3 local = value - at_press_;
  const double noise = kNoise * length(local) + 2e-7 * length(column(axes_, 3));
  wish_.offset = {};
  wish_.within.clear();
  for (int k = 0; k < 3; ++k) {
    used_[k] = used_[k] || std::abs(at(local, k)) > noise;
    if (!used_[k]) continue;
    wish_.offset = wish_.offset + column(axes_, k) * at(local, k);
    wish_.within.push_back(column(axes_, k));
  }
  if (!wish_.within.empty()) wish_.offset = offsetToGrid(column(axes_, 3), wish_.offset, grid, wish_.within);
  if (!confine_ || wish_.within.size() == 3) wish_.within.clear();
}

Vec3 HandleReader::turnSincePress(Vec3 angles) const {
  return turnOf(fromEuler(angles) * inverse(fromEuler(at_press_)));
}

/// Angles pop at gimbal lock and wrap at a half turn, so they are read as one axis and a running angle.
void HandleReader::readTurn(Vec3 value) {
  const Vec3 turn = turnSincePress(value);
  const auto isAlong = [&](Vec3 axis) { return length(cross(turn, axis)) <= kNoise * (length(turn) + 0.1); };
  if (isAlong(wish_.axis)) {
    wish_.angle = unwrapped(dot(turn, wish_.axis), wish_.angle);
    return;
  }
  wish_.axis = normalized(turn);
  for (int k = 0; k < 3; ++k) {
    if (isAlong(column(axes_, k))) wish_.axis = column(axes_, k);
  }
  wish_.angle = dot(turn, wish_.axis);
}

}  // namespace jostle::maya
