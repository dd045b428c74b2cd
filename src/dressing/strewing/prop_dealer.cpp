#include "dressing/strewing/prop_dealer.h"

#include "contact/gap.h"
#include "drag/seater.h"

namespace jostle {
namespace {

/// Stepping by this spreads any run of numbers evenly between 0 and 1, so the weights hold for any count.
constexpr double kGoldenShare = std::numbers::phi - 1;

/// Props are likely to find room until the squares round them cover this share of the ground.
constexpr double kLikelyCover = 0.7;

/// Returns about the area of a square round the prop, seen from above.
double squareOf(const DealtProp& prop) {
  const Stance& stance = prop.kind->stance;
  return (stance.size * stance.size - stance.height * stance.height) * prop.scale * prop.scale / 2;
}

}  // namespace

PropDealer::PropDealer(std::span<const Mesh> meshes, const StrewOptions& options, Vec3 up, double ground_area)
    : size_variation_(options.size_variation), random_(options.seed, 2), share_(random_.uniform()) {
  const Mat3 y_up = toMat3(standingOn(up, {0, 1, 0}, 0));
  const double spaced = std::max(options.spacing * options.spacing, kLeastGap);
  double total = 0;
  for (std::size_t k = 0; k < meshes.size(); ++k) {
    const double weight = options.weights.empty() ? 1 : options.weights[k];
    if (weight == 0) continue;
    const Mat3 linear = options.matrices.empty() ? y_up : toAffine(options.matrices[k]).linear;
    const MeshInstance standing{&meshes[k].data(), {linear, {}}};
    const Stance stance = stanceOf({&standing, 1}, up);
    total += weight;
    kinds_.push_back({meshes[k], linear, stance, total});
    least_footprint_ =
        std::min(least_footprint_, std::max(2 * stance.foot_radius * stance.foot_radius, spaced));
  }

  for (double room = kLikelyCover * ground_area; room > 0 && std::ssize(sorted_) < options.count;)
    room -= std::max(squareOf(sorted_.emplace_back(draw())), spaced);
  std::stable_sort(sorted_.begin(), sorted_.end(),
                   [](const DealtProp& a, const DealtProp& b) { return squareOf(a) < squareOf(b); });
}

DealtProp PropDealer::draw() {
  share_ += share_ < 1 - kGoldenShare ? kGoldenShare : kGoldenShare - 1;
  const auto kind = std::partition_point(kinds_.begin(), kinds_.end() - 1, [&](const PropKind& one) {
    return one.total_weight <= share_ * kinds_.back().total_weight;
  });
  return {&*kind, 1 + size_variation_ * random_.uniform(-1, 1)};
}

bool PropDealer::shouldWaitFor(const DealtProp& prop) const {
  return !sorted_.empty() && 2 * squareOf(sorted_.back()) < squareOf(prop);
}

DealtProp PropDealer::next() {
  if (sorted_.empty()) return draw();
  const DealtProp prop = sorted_.back();
  sorted_.pop_back();
  return prop;
}

}  // namespace jostle
