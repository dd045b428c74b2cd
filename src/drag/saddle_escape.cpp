// A constrained move sees each contact as a plane. A few gaps aside, a contact that is near an edge has
// another plane, so the contacts are measured there, all round the pull. Only a nudge that then gains is
// worth a real cast.
#include "drag/saddle_escape.h"

#include <utility>

namespace jostle {
namespace {

/// Two corners that meet make fewer contacts than this within this many gaps, even with doubled faces.
constexpr std::size_t kMaxAround = 128;
constexpr double kAroundGaps = 2;

/// Returns how far a contact can slide before its closest features change.
double firmness(const ContactPoint& contact) {
  const ClosestPoints& closest = contact.closest;
  if (closest.isRound()) return 0;
  const Triangle& a = contact.triangles.mover;
  const Triangle& b = contact.triangles.obstacle;
  const Vec3 point = blend(a, closest.weights);
  const auto fromLine = [&](Vec3 on_it, Vec3 along) {
    return std::abs(dot(point - on_it, normalized(cross(closest.normal, along))));
  };
  if (closest.feature_a == kOnFace || closest.feature_b == kOnFace) {
    const Triangle& face = closest.feature_a == kOnFace ? a : b;
    return std::min({fromLine(face[0], edge(face, 0)), fromLine(face[1], edge(face, 1)),
                     fromLine(face[2], edge(face, 2))});
  }
  const int i = closest.feature_a;
  const int j = closest.feature_b;
  return std::min({fromLine(a[i], edge(b, j)), fromLine(a[(i + 1) % 3], edge(b, j)),
                   fromLine(b[j], edge(a, i)), fromLine(b[(j + 1) % 3], edge(a, i))});
}

}  // namespace

SaddleEscape::SaddleEscape(const Mover& mover, std::span<const ActiveContact> active, Vec3 pull,
                           std::span<const Vec3> axes)
    : mover_(mover), pull_(pull), axes_(axes) {
  // A plane has two ways aside, and a line has none.
  if (axes.size() >= 2) learn(active);
  const bool is_firm = std::all_of(known_.begin(), known_.end(), std::mem_fn(&Known::is_firm));
  for (int k = 0; k < kWays; ++k) is_spent_[k] = is_firm || (axes.size() == 2 && k % (kWays / 2) != 0);
}

void SaddleEscape::learn(std::span<const ActiveContact> active) {
  for (const ActiveContact& contact : active) learn(contact.id);
}

void SaddleEscape::learn(const ContactId& id) {
  if (std::any_of(known_.begin(), known_.end(), [&](const Known& known) { return known.contact.id == id; }))
    return;
  const ContactPoint contact = mover_.measure(id);
  if (contact.closest.distance <= 0) return;
  const double gap = mover_.restGap(id);
  known_.push_back({contact, std::min(gap, contact.closest.distance), firmness(contact) > kNudgeGaps * gap});
  gap_ = std::max(gap_, gap);
}

/// Learns the contacts round each one that is near an edge. Returns false if there are so many that the
/// surfaces must touch all over.
bool SaddleEscape::lookAround() {
  std::vector<ContactId> around;
  for (const Known& known : known_) {
    const ContactId& id = known.contact.id;
    const auto is_alike = [&](const ContactId& other) {
      return other.part == id.part && other.obstacle == id.obstacle;
    };
    if (known.is_firm || std::any_of(around.begin(), around.end(), is_alike)) continue;
    const std::vector<ContactId> more = mover_.contactsWithin(id.part, id.obstacle, kAroundGaps, kMaxAround);
    if (more.size() == kMaxAround) return false;
    around.insert(around.end(), more.begin(), more.end());
  }
  for (const ContactId& id : around) learn(id);
  return true;
}

/// Returns the unit directions at right angles to the pull.
std::array<Vec3, SaddleEscape::kWays> SaddleEscape::ways() const {
  static const auto circle = [] {
    std::array<Vec3, kWays> points;
    for (int k = 0; k < kWays; ++k)
      points[k] = {portable::cos(2 * kPi * k / kWays), portable::sin(2 * kPi * k / kWays), 0};
    return points;
  }();
  const Vec3 forward = normalized(pull_);
  // The first direction comes from the shapes, so that the world's axes make no difference.
  const Vec3 hinge =
      axes_.size() == 2 ? cross(axes_[0], axes_[1]) : edge(known_[0].contact.triangles.obstacle, 0);
  Vec3 side = normalized(cross(forward, hinge));
  if (side == Vec3{}) side = perpendicular(forward);
  std::array<Vec3, kWays> found;
  for (int k = 0; k < kWays; ++k) found[k] = side * circle[k].x + cross(forward, side) * circle[k].y;
  return found;
}

/// Returns the step nearest to `goal` that the known contacts allow, once the selection has been shifted
/// `by`.
std::optional<Vec3> SaddleEscape::allowed(Vec3 by, Vec3 goal) {
  spaces_.clear();
  for (const auto& [contact, gap, is_firm] : known_) {
    if (is_firm || by == Vec3{}) {
      const ClosestPoints& closest = contact.closest;
      spaces_.push_back({stepAlong(axes_, closest.normal), gap - closest.distance - dot(by, closest.normal)});
    } else {
      const ClosestPoints closest =
          closestPoints(shifted(contact.triangles.mover, by), contact.triangles.obstacle);
      spaces_.push_back({stepAlong(axes_, closest.normal), gap - closest.distance});
    }
  }
  const std::optional<Step> step = solveQp(stepAlong(axes_, goal), spaces_, qpTolerance(gap_, length(goal)));
  if (!step) return {};
  return translationOf(axes_, *step);
}

/// Returns the nudge that leaves the least of the pull, and marks those that gain nothing as spent.
std::optional<SaddleEscape::Nudge> SaddleEscape::best() {
  if (std::find(is_spent_.begin(), is_spent_.end(), false) == is_spent_.end()) return {};
  const std::array<Vec3, kWays> aside = ways();
  std::optional<Nudge> found;
  double least = length(pull_) - gap_;
  for (int k = 0; k < kWays; ++k) {
    if (is_spent_[k]) continue;
    const Vec3 by = allowed({}, aside[k] * (kNudgeGaps * gap_)).value_or(Vec3{});
    const double left =
        length(by) < gap_ ? kInfinity : length(pull_ - by - allowed(by, pull_ - by).value_or(Vec3{}));
    is_spent_[k] = left >= length(pull_) - gap_;
    if (left >= least) continue;
    least = left;
    found = {k, by};
  }
  return found;
}

std::optional<Vec3> SaddleEscape::nextNudge() {
  std::optional<Nudge> nudge = best();
  // Most edges are only where a surface goes on in another triangle, so look for that before the first nudge.
  if (nudge && !std::exchange(has_looked_, true)) nudge = lookAround() ? best() : std::nullopt;
  if (!nudge) return {};
  is_spent_[nudge->way] = true;
  return nudge->by;
}

}  // namespace jostle
