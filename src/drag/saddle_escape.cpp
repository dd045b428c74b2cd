// The descent sees each contact as a plane. A few gaps aside, a pair that is near its edge has another plane,
// so the pairs are measured there, all round the pull. Only a nudge that then gains is worth a real sweep.
#include "drag/saddle_escape.h"

#include <utility>

namespace jostle {
namespace {

/// Two corners that meet make fewer pairs than this within this many gaps, doubled faces and all.
constexpr std::size_t kMaxAround = 128;
constexpr double kAroundGaps = 2;

/// How far the pair can slide before its nearest features change.
double firmness(const ContactPoint& pair) {
  const ClosestPoints& apart = pair.apart;
  if (apart.isRound()) return 0;
  const Triangle& a = pair.placed.mover;
  const Triangle& b = pair.placed.obstacle;
  const Vec3 point = blend(a, apart.weights);
  const auto fromLine = [&](Vec3 on_it, Vec3 along) {
    return std::abs(dot(point - on_it, normalized(cross(apart.normal, along))));
  };
  if (apart.feature_a == kOnFace || apart.feature_b == kOnFace) {
    const Triangle& face = apart.feature_a == kOnFace ? a : b;
    return std::min({fromLine(face[0], edge(face, 0)), fromLine(face[1], edge(face, 1)),
                     fromLine(face[2], edge(face, 2))});
  }
  const int i = apart.feature_a;
  const int j = apart.feature_b;
  return std::min({fromLine(a[i], edge(b, j)), fromLine(a[(i + 1) % 3], edge(b, j)),
                   fromLine(b[j], edge(a, i)), fromLine(b[(j + 1) % 3], edge(a, i))});
}

}  // namespace

SaddleEscape::SaddleEscape(const Mover& mover, std::span<const ActiveContact> holds, Vec3 pull,
                           std::span<const Vec3> axes)
    : mover_(mover), pull_(pull), axes_(axes) {
  learn(holds);
  const bool is_firm = std::all_of(known_.begin(), known_.end(), std::mem_fn(&Known::is_firm));
  // A plane has two ways aside, and a line none.
  for (int k = 0; k < kWays; ++k)
    is_spent_[k] = is_firm || axes.size() < 2 || (axes.size() == 2 && k % (kWays / 2) != 0);
}

void SaddleEscape::learn(std::span<const ActiveContact> holds) {
  for (const ActiveContact& hold : holds) learn(hold.touch);
}

void SaddleEscape::learn(const ContactId& touch) {
  if (std::any_of(known_.begin(), known_.end(),
                  [&](const Known& known) { return known.pair.touch == touch; }))
    return;
  const ContactPoint pair = mover_.measure(touch);
  if (pair.apart.distance <= 0) return;
  const double gap = mover_.gapOf(touch);
  known_.push_back({pair, std::min(gap, pair.apart.distance), firmness(pair) > kNudgeGaps * gap});
  gap_ = std::max(gap_, gap);
}

bool SaddleEscape::lookAround() {
  std::vector<ContactId> around;
  for (const Known& known : known_) {
    const ContactId& touch = known.pair.touch;
    const auto is_alike = [&](const ContactId& other) {
      return other.part == touch.part && other.obstacle == touch.obstacle;
    };
    if (known.is_firm || std::any_of(around.begin(), around.end(), is_alike)) continue;
    const std::vector<ContactId> more =
        mover_.touchesWith(*touch.part, touch.obstacle, kAroundGaps, kMaxAround);
    if (more.size() == kMaxAround) return false;
    around.insert(around.end(), more.begin(), more.end());
  }
  for (const ContactId& touch : around) learn(touch);
  return true;
}

Vec3 SaddleEscape::way(int k) const {
  const Vec3 forward = normalized(pull_);
  // From the shapes, so that the world's axes make no difference.
  const Vec3 hinge = axes_.size() == 2 ? cross(axes_[0], axes_[1]) : edge(known_[0].pair.placed.obstacle, 0);
  Vec3 side = normalized(cross(forward, hinge));
  if (side == Vec3{}) side = perpendicular(forward);
  const double angle = 2 * kPi * k / kWays;
  return side * std::cos(angle) + cross(forward, side) * std::sin(angle);
}

std::optional<Vec3> SaddleEscape::allowed(Vec3 by, Vec3 goal) {
  const auto toStep = [&](Vec3 v) {
    Step step{};
    for (std::size_t k = 0; k < axes_.size(); ++k) step[k] = dot(v, axes_[k]);
    return step;
  };
  spaces_.clear();
  for (const auto& [pair, gap, is_firm] : known_) {
    if (is_firm || by == Vec3{}) {
      spaces_.push_back({toStep(pair.apart.normal), gap - pair.apart.distance - dot(by, pair.apart.normal)});
    } else {
      const ClosestPoints apart = closestPoints(shifted(pair.placed.mover, by), pair.placed.obstacle);
      spaces_.push_back({toStep(apart.normal), gap - apart.distance});
    }
  }
  const std::optional<Step> step = solveQp(toStep(goal), spaces_, 1e-5 * gap_ + 1e-14 * length(goal));
  if (!step) return {};
  Vec3 sum;
  for (std::size_t k = 0; k < axes_.size(); ++k) sum += axes_[k] * (*step)[k];
  return sum;
}

std::optional<SaddleEscape::Nudge> SaddleEscape::best() {
  std::optional<Nudge> found;
  double least = length(pull_) - gap_;
  for (int k = 0; k < kWays; ++k) {
    if (is_spent_[k]) continue;
    const Vec3 by = allowed({}, way(k) * (kNudgeGaps * gap_)).value_or(Vec3{});
    const double left =
        length(by) < gap_ ? kInfinity : length(pull_ - by - allowed(by, pull_ - by).value_or(Vec3{}));
    is_spent_[k] = left >= length(pull_) - gap_;
    if (left >= least) continue;
    least = left;
    found = {k, by};
  }
  return found;
}

std::optional<Vec3> SaddleEscape::next() {
  std::optional<Nudge> nudge = best();
  // Most edges are only where a surface goes on in another triangle.
  if (nudge && !std::exchange(has_looked_, true)) nudge = lookAround() ? best() : std::nullopt;
  if (!nudge) return {};
  is_spent_[nudge->way] = true;
  return nudge->by;
}

}  // namespace jostle
