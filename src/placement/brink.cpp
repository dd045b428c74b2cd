// The descent sees each contact as a plane. A few gaps aside, a pair that is near its edge has another plane,
// so the pairs are measured there, all round the pull. Only a nudge that then gains is worth a real sweep.
#include "placement/brink.h"

namespace jostle {
namespace {

/// Past an edge that is flush, and the gap that is kept round it.
constexpr double kNudgeGaps = 3;

}  // namespace

Brinks::Brinks(const Collider& collider, Vec3 pull, std::span<const Vec3> axes)
    : collider_(collider), pull_(pull), axes_(axes) {
  // A plane has two ways aside, and a line none.
  for (int k = 0; k < kWays; ++k)
    is_spent_[k] = axes.size() < 2 || (axes.size() == 2 && k % (kWays / 2) != 0);
}

void Brinks::learn(std::span<const Hold> holds) {
  for (const Hold& hold : holds) {
    const auto same = [&](const Known& known) { return known.pair.touch == hold.touch; };
    if (std::any_of(known_.begin(), known_.end(), same)) continue;
    const Near pair = collider_.measure(hold.touch);
    if (pair.apart.distance <= 0) continue;
    const double gap = collider_.gapOf(hold.touch);
    known_.push_back({pair, std::min(gap, pair.apart.distance)});
    gap_ = std::max(gap_, gap);
  }
}

Vec3 Brinks::way(int k) const {
  const Vec3 forward = normalized(pull_);
  // From the shapes, so that the world's axes make no difference.
  const Vec3 hinge = axes_.size() == 2 ? cross(axes_[0], axes_[1]) : edge(known_[0].pair.placed.obstacle, 0);
  Vec3 side = normalized(cross(forward, hinge));
  if (side == Vec3{}) side = perpendicular(forward);
  const double angle = 2 * kPi * k / kWays;
  return side * std::cos(angle) + cross(forward, side) * std::sin(angle);
}

std::optional<Vec3> Brinks::allowed(Vec3 by, Vec3 goal) {
  const auto toStep = [&](Vec3 v) {
    Step step{};
    for (std::size_t k = 0; k < axes_.size(); ++k) step[k] = dot(v, axes_[k]);
    return step;
  };
  spaces_.clear();
  for (const auto& [pair, gap] : known_) {
    const Separation apart =
        by == Vec3{} ? pair.apart : separation(shifted(pair.placed.mover, by), pair.placed.obstacle);
    spaces_.push_back({toStep(apart.normal), gap - apart.distance});
  }
  const std::optional<Step> step = project(toStep(goal), spaces_, 1e-5 * gap_ + 1e-14 * length(goal));
  if (!step) return {};
  Vec3 sum;
  for (std::size_t k = 0; k < axes_.size(); ++k) sum += axes_[k] * (*step)[k];
  return sum;
}

std::optional<Vec3> Brinks::next() {
  std::optional<std::pair<int, Vec3>> best;
  double least = length(pull_) - gap_;
  for (int k = 0; k < kWays && !known_.empty(); ++k) {
    if (is_spent_[k]) continue;
    const Vec3 nudge = allowed({}, way(k) * (kNudgeGaps * gap_)).value_or(Vec3{});
    if (length(nudge) < gap_) continue;
    const double left = length(pull_ - nudge - allowed(nudge, pull_ - nudge).value_or(Vec3{}));
    if (left >= least) continue;
    least = left;
    best = {k, nudge};
  }
  if (!best) return {};
  is_spent_[best->first] = true;
  return best->second;
}

}  // namespace jostle
