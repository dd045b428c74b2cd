#include "core/mover.h"

#include "core/algebra.h"
#include "core/paths.h"

namespace jostle::maya {
namespace {

/// How far a locked or limited channel may be from what the engine wants, before that is a refusal. As an
/// angle or a share of a length, it is a hundredth of the gap that the engine leaves.
constexpr double kSlack = 1e-6;

/// A channel that starts past a limit may stay there.
double limited(const Node& node, int channel, double value) {
  const double start = node.channels ? node.channels->values[channel] : value;
  value = std::min(value, std::max(start, node.most[channel].value_or(value)));
  return std::max(value, std::min(start, node.least[channel].value_or(value)));
}

bool isNear(const Matrix4& a, const Matrix4& b) {
  for (int k = 0; k < 4; ++k) {
    if (length(column(a, k) - column(b, k)) > 1e-9 * length(column(b, k)) + (k == 3 ? 1e-9 : 0)) return false;
  }
  return true;
}

}  // namespace

Mover::Mover(std::shared_ptr<Object> object) : object_(std::move(object)) {
  const Node& n = node();
  if (!n.channels) {
    frame_ = n.world;
    shown_ = start_ = toValues(frame_);
    return;
  }
  // The world matrix is what Maya shows, so it has the last word on what the parent amounts to.
  const Matrix4 local = localMatrix(*n.channels);
  parent_ = isFlat(local) || isNear(n.parent * local, n.world) ? n.parent : n.world * inverse(local);
  frame_ = parent_ * localFrame(*n.channels);
  if (isFlat(frame_)) throw InputError(nameOf(n.path) + " has a parent that is scaled flat");
  shown_ = start_ = n.channels->values;
}

Vec3 Mover::rotatePivot() const { return node().channels ? column(frame_, 3) : node().pivot; }

Vec3 Mover::scalePivot() const {
  const std::optional<Channels>& channels = node().channels;
  if (!channels || channels->joint) return rotatePivot();
  return mapPoint(parent_ * localMatrix(*channels), channels->scale_pivot);
}

bool Mover::isFixed(int channel) const {
  const Node& n = node();
  return n.locked[channel] || (n.least[channel] && n.least[channel] == n.most[channel]) ||
         (channel >= kShearXY && n.channels->joint);
}

std::optional<Locks> Mover::locks(Vec3 pivot) const {
  if (!node().channels) return std::nullopt;
  const std::array<Vec3, 3> gimbal = gimbalAxes(*node().channels);
  Locks locks;
  locks.origin = pivot;
  bool any = false;
  for (int k = 0; k < 3; ++k) {
    locks.translate[k] = isFixed(kTranslateX + k);
    locks.rotate[k] = isFixed(kRotateX + k);
    locks.scale[k] = isFixed(kScaleX + k);
    locks.translate_axes[k] = column(parent_, k);
    locks.rotate_axes[k] = mapVector(parent_, gimbal[k]);
    any = any || locks.translate[k] || locks.rotate[k] || locks.scale[k];
  }
  return any ? std::optional(locks) : std::nullopt;
}

bool Mover::isFree(int first_channel) const {
  for (int k = first_channel; k < first_channel + 3; ++k) {
    if (node().locked[k] || node().least[k] || node().most[k]) return false;
  }
  return true;
}

bool Mover::isLimited(int first_channel) const {
  for (int k = first_channel; k < first_channel + 3; ++k) {
    if (node().least[k] || node().most[k]) return true;
  }
  return false;
}

void Mover::checkCanBeCopied(const std::string& verb) const {
  const std::string name = nameOf(node().path);
  if (!node().channels) throw InputError(name + " is a USD prim; only Maya's own objects can be " + verb);
  if (!node().aliases.empty())
    throw InputError(name + " is inside an instanced group, so it cannot be " + verb);
}

void Mover::checkCanBeInstanced(const std::string& verb) const {
  checkCanBeCopied(verb);
  if (locks({}))
    throw InputError(nameOf(node().path) + " has locked or connected channels, so it cannot be " + verb);
}

Vec3 Mover::withinLimits(Vec3 offset) const {
  const Vec3 local = mapVector(inverse(parent_), offset);
  Vec3 excess;
  for (int k = 0; k < 3; ++k) {
    const double wanted = start_[k] + at(local, k);
    at(excess, k) = wanted - limited(node(), k, wanted);
  }
  return offset - mapVector(parent_, excess);
}

void Mover::expectTurn(Vec3 axis, double angle) {
  expected_angles_.reset();
  if (!node().channels) return;
  const std::array<Vec3, 3> gimbal = gimbalAxes(*node().channels);
  for (int k = 0; k < 3; ++k) {
    const double along = dot(normalized(mapVector(parent_, gimbal[k])), normalized(axis));
    if (std::abs(along) < 1 - 1e-12 || isFixed(kRotateX + k)) continue;
    expected_angles_ =
        three(start_, kRotateX) + kAxes[k] * (along * determinant(parent_) < 0 ? -angle : angle);
  }
}

double Mover::noiseAt(const Matrix4& frame) const {
  const Matrix4 inward = inverse(withOrigin(parent_, {}));
  const double reach = length(column(inward, 0)) + length(column(inward, 1)) + length(column(inward, 2));
  return 1e-15 * reach * (length(column(frame, 3)) + length(column(frame_, 3)));
}

Values Mover::freeValues(const Matrix4& frame, Vec3 previous) const {
  // Differences, not positions, go through the parent, so that a far origin costs no digits.
  const Channels& channels = *node().channels;
  const Matrix4 inward = inverse(withOrigin(parent_, {}));
  const Vec3 moved = mapVector(inward, column(frame, 3) - column(frame_, 3));
  const Matrix4 local = withOrigin(inward * frame, column(localFrame(channels), 3) + moved);
  return valuesFor(channels, local, previous, noiseAt(frame));
}

Values Mover::solve(const Matrix4& frame) const {
  const Node& n = node();
  if (!n.channels) return toValues(frame);
  if (frame == frame_) return start_;
  const Vec3 moved = mapVector(inverse(parent_), column(frame, 3) - column(frame_, 3));
  const double noise = noiseAt(frame);
  Values values = freeValues(frame, three(shown_, kRotateX));
  if (expected_angles_) {
    const Values expected = freeValues(frame, *expected_angles_);
    const Vec3 change = three(expected, kRotateX) - three(start_, kRotateX);
    if (cross(change, *expected_angles_ - three(start_, kRotateX)) == Vec3{}) values = expected;
  }

  for (int k = 0; k < 12; ++k) {
    const double wanted = values[k];
    values[k] = isFixed(k) ? start_[k] : limited(n, k, wanted);
    const bool is_scale = k >= kScaleX && k < kShearXY;
    const double slack = k < kRotateX ? 1e-9 * length(moved) + 100 * noise + 1e-12
                                      : kSlack * (is_scale ? std::abs(wanted) : 1);
    if (std::abs(values[k] - wanted) <= slack) continue;
    if (k >= kShearXY) throw InputError("that would shear " + nameOf(n.path) + ", which cannot be sheared");
    throw InputError(std::string(kChannelNames[k]) + " of " + nameOf(n.path) +
                     (isFixed(k) ? " is locked or connected" : " is at its limit"));
  }
  return values;
}

void Mover::show(const Values& values) {
  if (values == shown_) return;
  if (values == (node().channels ? node().channels->values : start_)) {
    object_->restore();
  } else {
    object_->write(values);
  }
  shown_ = values;
}

void Mover::keepOtherEdits(const Node& now) {
  for (int k = 0; node().channels && now.channels && k < 12; ++k) {
    if (now.channels->values[k] != shown_[k]) shown_[k] = start_[k] = now.channels->values[k];
  }
}

}  // namespace jostle::maya
