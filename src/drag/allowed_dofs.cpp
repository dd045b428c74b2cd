#include "drag/allowed_dofs.h"

#include "base/check.h"

namespace jostle {
namespace {

/// Two directions with a smaller sine than this are parallel. It is loose because hosts' axes come from
/// floats.
constexpr double kParallel = 1e-5;

/// Adds the direction to a set at right angles, and returns true, unless the set already spans it.
bool extendBasis(std::vector<Vec3>& axes, Vec3 direction) {
  const Vec3 rest = outside(direction, axes);
  if (length(rest) < kParallel) return false;
  axes.push_back(normalized(rest));
  return true;
}

bool anyLocked(const std::array<bool, 3>& flags) { return flags[0] || flags[1] || flags[2]; }

}  // namespace

Vec3 outside(Vec3 offset, std::span<const Vec3> axes) {
  if (axes.size() == 3) return {};
  for (const Vec3 axis : axes) offset = across(offset, axis);
  return offset;
}

AllowedDofs::AllowedDofs(const GrabOptions& options) {
  const std::vector<Vec3>& within = options.within;
  if (within.size() > 2) refuse("within has ", within.size(), " directions, but takes one or two");
  for (std::size_t k = 0; k < within.size(); ++k) {
    if (!extendBasis(axes_, checkedDirection(within[k], element("within", k)))) {
      refuse("within[1] is parallel to within[0], so they give no plane");
    }
  }
  if (within.empty()) axes_ = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (std::size_t k = 0; k < options.locks.size(); ++k) add(options.locks[k], element("locks", k));

  // Take each barred direction out of the space that the axes span.
  for (const Vec3 normal : barred_) {
    const Vec3 lost = normal - outside(normal, axes_);
    if (length(lost) < kParallel) continue;
    std::vector<Vec3> kept{normalized(lost)};
    for (const Vec3 axis : axes_) extendBasis(kept, axis);
    axes_.assign(kept.begin() + 1, kept.end());
  }
}

void AllowedDofs::add(const Locks& locks, const std::string& name) {
  if (anyLocked(locks.translate)) {
    checkVector(locks.origin, name + " origin");
    Mat3 axes;
    for (int k = 0; k < 3; ++k)
      axes.column[k] = checkedDirection(locks.translate_axes[k], element(name + " translate_axes", k));
    if (std::abs(determinant(axes)) < 1e-9) refuse(name, " translate_axes lie in one plane");
    const Mat3 channels = transposed(inverse(axes));  // how much a shift changes each
    for (int k = 0; k < 3; ++k) {
      if (locks.translate[k]) extendBasis(barred_, normalized(channels.column[k]));
    }
    pinned_apart_ = pinned_apart_ || (pivot_ && *pivot_ != locks.origin);
    pivot_ = pivot_.value_or(locks.origin);
  }
  if (anyLocked(locks.rotate)) {
    std::vector<Vec3> free;
    for (int k = 0; k < 3; ++k) {
      const Vec3 axis = checkedDirection(locks.rotate_axes[k], element(name + " rotate_axes", k));
      const auto shared = [&](Vec3 other) { return length(cross(other, axis)) < kParallel; };
      if (!locks.rotate[k] && (!turn_axes_ || std::any_of(turn_axes_->begin(), turn_axes_->end(), shared)))
        free.push_back(axis);
    }
    turn_axes_ = free;
  }
  for (int k = 0; k < 3; ++k) fixed_scale_[k] = fixed_scale_[k] || locks.scale[k];
}

void AllowedDofs::checkOnePivot() const {
  if (pinned_apart_) refuse("locks hold two places still, so the selection cannot turn or scale as one");
}

std::pair<Vec3, double> AllowedDofs::allowedTurn(Vec3 axis, double angle) const {
  checkOnePivot();
  if (!turn_axes_) return {axis, angle};
  std::pair<Vec3, double> best{axis, 0};
  double nearest = 0.05;  // a handle at right angles to every free channel turns nothing
  for (const Vec3 free : *turn_axes_) {
    if (std::abs(dot(free, axis)) <= nearest) continue;
    nearest = std::abs(dot(free, axis));
    best = {free, dot(free, axis) < 0 ? -angle : angle};
  }
  return best;
}

Vec3 AllowedDofs::allowedScale(Vec3 factors) const {
  checkOnePivot();
  return {fixed_scale_[0] ? 1 : factors.x, fixed_scale_[1] ? 1 : factors.y, fixed_scale_[2] ? 1 : factors.z};
}

}  // namespace jostle
