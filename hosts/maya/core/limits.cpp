#include "core/limits.h"

#include "core/algebra.h"
#include "core/paths.h"

namespace jostle::maya {
namespace {

/// A turn is followed in steps of this many radians, since Euler angles depend on the way that was taken.
constexpr double kWalkStep = 0.05;
constexpr double kMostWalkSteps = 4000;
constexpr int kHalvings = 50;

/// Gives the world motion for a share of the wish.
using MotionAt = std::function<Matrix4(double)>;

std::string atItsLimit(const Node& node, int channel) {
  return std::string(kChannelNames[channel]) + " of " + nameOf(node.path) + " is at its limit";
}

/// Returns the first of three channels that is past a limit. One that started past it may stay there.
std::optional<int> passedLimit(const Mover& mover, const Values& values, int first) {
  const Node& node = mover.node();
  for (int k = first; k < first + 3; ++k) {
    const double start = mover.start()[k];
    if (!mover.isFixed(k) && (values[k] > std::max(start, node.most[k].value_or(values[k])) ||
                              values[k] < std::min(start, node.least[k].value_or(values[k]))))
      return k;
  }
  return std::nullopt;
}

/// Lowers `share` to where one of the three channels from `first` meets a limit, and then gives the reason.
void cutShort(const Mover& mover, int first, const MotionAt& motion, int steps, double& share,
              std::string& reason) {
  Vec3 angles = three(mover.start(), kRotateX);
  const auto valuesAt = [&](double part) {
    return mover.freeValues(withOrigin(motion(part) * mover.frame(), column(mover.frame(), 3)), angles);
  };
  for (int step = 1; step <= steps; ++step) {
    double inside = share * (step - 1) / steps, outside = share * step / steps;
    const Values values = valuesAt(outside);
    const std::optional<int> channel = passedLimit(mover, values, first);
    if (!channel) {
      angles = three(values, kRotateX);
      continue;
    }
    for (int k = 0; k < kHalvings; ++k) {
      const double middle = (inside + outside) / 2;
      (passedLimit(mover, valuesAt(middle), first) ? outside : inside) = middle;
    }
    share = inside;
    reason = atItsLimit(mover.node(), passedLimit(mover, valuesAt(outside), first).value_or(*channel));
    return;
  }
}

/// With a rotate channel locked, the engine turns about the nearest free one instead of the axis asked for.
Vec3 axisTurnedAbout(const Mover& mover, Vec3 axis) {
  const std::optional<Locks> locks = mover.locks({});
  if (!locks || locks->rotate == std::array{false, false, false}) return normalized(axis);
  Vec3 nearest;
  for (int k = 0; k < 3; ++k) {
    const Vec3 free = normalized(locks->rotate_axes[k]);
    if (!locks->rotate[k] && std::abs(dot(free, axis)) > dot(nearest, axis))
      nearest = dot(free, axis) < 0 ? -free : free;
  }
  return nearest;
}

}  // namespace

Limited withinLimits(std::span<const Held* const> held, EventKind kind, const Wish& wish) {
  Limited result{wish, {}};
  const Vec3 ones{1, 1, 1};
  double share = 1;
  for (const Held* one : held) {
    const Mover& mover = one->mover;
    if (kind == EventKind::kMove) {
      const Vec3 before = result.wish.offset;
      result.wish.offset = mover.withinLimits(before);
      if (result.wish.offset != before)
        result.reason = nameOf(mover.node().path) + " is at a translate limit";
    } else if (kind != EventKind::kScale && mover.isLimited(kRotateX)) {
      result.wish.align = false;
      const Vec3 axis = axisTurnedAbout(mover, wish.axis);
      const auto steps = static_cast<int>(std::min(1 + std::abs(wish.angle) / kWalkStep, kMostWalkSteps));
      const auto turn = [&](double part) { return rotation(axis, wish.angle * part); };
      cutShort(mover, kRotateX, turn, steps, share, result.reason);
    } else if (kind == EventKind::kScale && mover.isLimited(kScaleX)) {
      const Matrix4 axes = orientation(held[0]->mover.frame());
      const auto growth = [&](double part) {
        return axes * scaling(ones + (wish.factors - ones) * part) * inverse(axes);
      };
      cutShort(mover, kScaleX, growth, 1, share, result.reason);
    }
  }
  if (share == 1) return result;
  result.wish.angle *= share;
  result.wish.factors = ones + (wish.factors - ones) * share;
  return result;
}

}  // namespace jostle::maya
