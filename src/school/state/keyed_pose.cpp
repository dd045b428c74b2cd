// A matrix's rotation is found by Gram-Schmidt, and whatever that leaves over is its stretch. So every key is
// met exactly, even one that is mirrored, sheared or flat.
#include "school/state/keyed_pose.h"

#include <optional>

namespace jostle::school {
namespace {

/// Two axes of a matrix count as parallel if the sine between them is less than this.
constexpr double kParallelAxes = 1e-9;

/// Returns the rotation that follows the first two axes of a matrix that span a plane, if any do.
std::optional<Mat3> rotationWithin(const Mat3& linear) {
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3 first = normalized(linear.column[k]);
    const Vec3 third = cross(first, normalized(linear.column[(k + 1) % 3]));
    if (length(third) < kParallelAxes) continue;
    Mat3 rotation;
    rotation.column[k] = first;
    rotation.column[(k + 2) % 3] = normalized(third);
    rotation.column[(k + 1) % 3] = cross(normalized(third), first);
    return rotation;
  }
  return {};
}

double traceOf(const Mat3& m) { return m.column[0].x + m.column[1].y + m.column[2].z; }

/// Returns the axis times the angle of a rotation. Each row below is the quaternion times one of its own
/// parts, and the row of the largest part is the best conditioned (Shepperd's method).
Vec3 turnOfRotation(const Mat3& rotation) {
  const auto& [a, b, c] = rotation.column;
  const double trace = traceOf(rotation);
  const std::array<Quat, 4> rows{{{1 + 2 * a.x - trace, a.y + b.x, a.z + c.x, b.z - c.y},
                                  {a.y + b.x, 1 + 2 * b.y - trace, b.z + c.y, c.x - a.z},
                                  {a.z + c.x, b.z + c.y, 1 + 2 * c.z - trace, a.y - b.x},
                                  {b.z - c.y, c.x - a.z, a.y - b.x, 1 + trace}}};
  const Vec3 parts{a.x, b.y, c.z};
  return toTurn(normalized(rows[trace >= largest(parts) ? 3 : largestAxis(parts)]));
}

/// Of a rotation and its half turns about its own axes, returns the one that is nearest to `other`.
Mat3 flippedToward(const Mat3& rotation, const Mat3& other) {
  Mat3 best = rotation;
  for (const Vec3 signs : {Vec3{1, -1, -1}, Vec3{-1, 1, -1}, Vec3{-1, -1, 1}}) {
    const Mat3 flipped = rotation * diagonal(signs);
    if (traceOf(transposed(other) * flipped) > traceOf(transposed(other) * best)) best = flipped;
  }
  return best;
}

/// Returns the furthest that a matrix can put a point whose coordinates are no larger than those of `reach`.
double reachUnder(const Mat3& linear, Vec3 reach) {
  const auto& [a, b, c] = linear.column;
  return length(abs(a) * reach.x + abs(b) * reach.y + abs(c) * reach.z);
}

}  // namespace

PoseLeg::PoseLeg(double begin, double end, const Affine& from, const Affine& to)
    : begin_(begin), end_(end), holds_(from == to), travel_(to.translation - from.translation) {
  const std::optional<Mat3> given = rotationWithin(to.linear);
  const Mat3 first = rotationWithin(from.linear).value_or(given.value_or(Mat3{}));
  Mat3 last = given.value_or(first);
  // A mesh that is mirrored on the way passes through flat, along whichever axis spares it a half turn.
  if ((determinant(from.linear) < 0) != (determinant(to.linear) < 0)) last = flippedToward(last, first);
  first_ = {transposed(first) * from.linear, first, from.translation};
  growth_ = transposed(last) * to.linear - first_.stretch;
  if (last != first) turn_ = turnOfRotation(last * transposed(first));
}

StretchedPose PoseLeg::at(double share) const {
  return {first_.stretch + growth_ * share,
          turn_ == Vec3{} ? first_.rotation : toMat3(fromTurn(turn_ * share)) * first_.rotation,
          originAt(share)};
}

double PoseLeg::swing(Vec3 reach, double radius) const {
  const double grown_by = reachUnder(growth_, reach);
  return length(turn_) * std::min(reachUnder(first_.stretch, reach) + grown_by, radius) + grown_by;
}

KeyedPose::KeyedPose(const Keys<Affine>& keys) {
  // A hold is one leg however many keys it was given, so that an edit within it changes no bit before that.
  const std::vector<Affine>& values = keys.values;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const bool arrives = k > 0 && values[k] != values[k - 1];
    const bool leaves = k + 1 < values.size() && values[k] != values[k + 1];
    if (!arrives && !leaves) continue;
    keys_.times.push_back(keys.times[k]);
    keys_.values.push_back(values[k]);
  }
  if (keys_.times.empty()) keys_ = {{keys.times[0]}, {values[0]}};

  const std::size_t count = keys_.times.size();
  legs_.emplace_back(-kInfinity, count == 1 ? kInfinity : keys_.times[0], values[0], values[0]);
  if (count == 1) return;
  for (std::size_t k = 1; k < count; ++k)
    legs_.emplace_back(keys_.times[k - 1], keys_.times[k], keys_.values[k - 1], keys_.values[k]);
  legs_.emplace_back(keys_.times.back(), kInfinity, values.back(), values.back());
}

const PoseLeg& KeyedPose::legAt(double time) const {
  return *std::partition_point(legs_.begin(), legs_.end(),
                               [&](const PoseLeg& leg) { return leg.end() <= time; });
}

}  // namespace jostle::school
