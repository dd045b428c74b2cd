// Picks poses by farthest-point sampling (Gonzalez, 1985) from postures such as the animation makes, and
// finds the nearest with a k-d tree.
#include "jostle/pose_set.h"

#include "base/check.h"
#include "base/progress.h"
#include "base/random.h"
#include "school/body/posture.h"

namespace jostle {
namespace {

/// Poses are picked from this many postures.
constexpr int kPoseCandidates = 20000;
/// The usual set holds about this many points in all, within these numbers of poses.
constexpr std::size_t kUsualPosePoints = 2000000;
constexpr std::size_t kFewestUsualPoses = 128;
constexpr std::size_t kMostUsualPoses = 1024;
/// Wings open in this many steps. They open within a few frames, so finer ones would not show.
constexpr float kWingSteps = 3;

/// A branch with no more poses than this is searched whole, which is quicker than choosing within it.
constexpr std::size_t kPosesInLeaf = 32;

/// The error in a posture counts for less if it is rare, or if the body is changing fast.
struct PoseCandidate {
  Posture posture;
  float importance = 1;
};

PoseCandidate drawPoseCandidate(Random& random) {
  const auto draw = [&](double low, double high) { return static_cast<float>(random.uniform(low, high)); };
  PoseCandidate candidate{{draw(0, 1), draw(0.25, 1.4), draw(-1, 1)}};
  Posture& posture = candidate.posture;
  // A fish that pulls up is seldom turning hard.
  if (random.chance(0.7)) {
    posture.curl *= draw(0, 1);
    posture.arch = -draw(0, 0.7);
    candidate.importance = 0.6F;
  } else {
    // A gentle stroke moves the tail little from frame to frame, so a step between poses shows sooner.
    candidate.importance = 1 / (0.2F + 0.8F * std::min(1.0F, posture.effort + std::abs(posture.curl) / 2));
  }
  if (random.chance(0.4)) return candidate;

  // In the air, the bend that it left the water with dies away.
  const bool glides = random.chance(0.2);
  const bool is_showy = random.chance(0.2);
  const school::Flight flight{.progress = draw(0, 1),
                              .seconds = draw(0.5, 1.5),
                              .flourish = draw(-1, 1) * (is_showy ? 2.5F : 1),
                              .gliding = glides ? 1.0F : 0};
  const float left = std::max(0.0F, 1 - 4 * flight.progress);
  posture.curl *= left;
  posture.arch *= left;
  school::addFlight(posture, flight);
  posture.air = std::round(posture.air * kWingSteps) / kWingSteps;
  candidate.importance = (is_showy ? 0.4F : 1) * (posture.air < 1 ? 0.4F : 1);
  return candidate;
}

template <class Outline>
float outlineDistanceSq(const Outline& a, const Outline& b) {
  float sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

}  // namespace

struct PoseSet::Found {
  float distance_sq = std::numeric_limits<float>::infinity();
  std::int32_t pose = 0;
};

int PoseSet::usualCount(std::size_t points) {
  const std::size_t affordable = kUsualPosePoints / std::max<std::size_t>(points, 1);
  return static_cast<int>(std::clamp(affordable, kFewestUsualPoses, kMostUsualPoses));
}

PoseSet::PoseSet(std::int64_t count, bool has_air_shape, bool has_cycle, const Progress& given_progress)
    : has_air_shape_(has_air_shape), has_cycle_(has_cycle) {
  const WatchedProgress progress(given_progress);
  checkBetween(count, FishBody::kPoses, kMaxPoses, "the number of poses");
  Random random(1);
  std::vector<PoseCandidate> candidates;
  std::vector<Outline> outlines;
  for (int k = 0; k < kPoseCandidates; ++k) {
    candidates.push_back(drawPoseCandidate(random));
    outlines.push_back(outlineOf(candidates.back().posture));
  }

  // The basic poses and a straight glide come first. Each later pose is the posture that is worst served.
  std::vector<float> errors(candidates.size(), std::numeric_limits<float>::infinity());
  Posture next{.air = 1};
  for (int pose = 0; pose < count; ++pose) {
    report(progress, shareOf(pose, count));
    postures_.push_back(pose < FishBody::kPoses ? school::basicPosture(pose) : next);
    const Outline outline = outlineOf(postures_.back());
    tree_.push_back({outline, pose, 0});
    std::size_t worst = 0;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      const float importance = candidates[k].importance;
      errors[k] = std::min(errors[k], importance * importance * outlineDistanceSq(outlines[k], outline));
      if (errors[k] > errors[worst]) worst = k;
    }
    if (pose >= FishBody::kPoses) next = candidates[worst].posture;
  }
  build(tree_);
  for (std::size_t axis = 0; axis < columns_.size(); ++axis) {
    for (const Node& node : tree_) columns_[axis].push_back(node.outline[axis]);
    columns_[axis].resize(tree_.size() + kPosesInLeaf, std::numeric_limits<float>::infinity());
  }
}

PoseSet::Outline PoseSet::outlineOf(const Posture& posture) const {
  // Each factor is about how far a unit of its number moves the part of the fish that it moves most.
  const float rise = 0.14F * posture.arch;
  const float wings = has_air_shape_ ? 0.4F * posture.air : 0;
  const float roll = (0.08F + 0.35F * wings) * posture.twist;
  if (has_cycle_) {
    const float stroke = 0.1F * school::cycleShare(posture);
    return {stroke * school::sineOfTurns(posture.beat),
            stroke * school::sineOfTurns(posture.beat + 0.25F),
            0.11F * posture.curl,
            rise,
            roll,
            wings};
  }
  // A stroke and a curl may bend the body alike, so these are the sideways offsets of the nose, hips and
  // tail.
  const Joints joints = school::jointsOf(school::anglesOf(posture));
  const double lower = joints[1].y + joints[2].y;
  return {static_cast<float>((2 * joints[1].y + joints[0].y) / 4),
          static_cast<float>(lower / 4),
          static_cast<float>((2 * lower + joints[3].y) / 4),
          rise,
          roll,
          wings};
}

void PoseSet::build(std::span<Node> nodes) {
  if (nodes.size() <= kPosesInLeaf) return;
  const auto along = [](std::size_t axis) {
    return [axis](const Node& a, const Node& b) {
      return std::pair(a.outline[axis], a.pose) < std::pair(b.outline[axis], b.pose);
    };
  };
  Outline extents{};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const auto [low, high] = std::minmax_element(nodes.begin(), nodes.end(), along(axis));
    extents[axis] = high->outline[axis] - low->outline[axis];
  }
  const auto widest =
      static_cast<std::size_t>(std::max_element(extents.begin(), extents.end()) - extents.begin());
  std::stable_sort(nodes.begin(), nodes.end(), along(widest));
  const std::size_t middle = nodes.size() / 2;
  nodes[middle].axis = widest;
  build(nodes.first(middle));
  build(nodes.subspan(middle + 1));
}

void PoseSet::search(std::span<const Node> nodes, const Outline& outline, Found& found) const {
  while (nodes.size() > kPosesInLeaf) {
    const std::size_t middle = nodes.size() / 2;
    const Node& node = nodes[middle];
    const float distance_sq = outlineDistanceSq(node.outline, outline);
    if (distance_sq < found.distance_sq) found = {distance_sq, node.pose};
    const float offset = outline[node.axis] - node.outline[node.axis];
    search(offset < 0 ? nodes.first(middle) : nodes.subspan(middle + 1), outline, found);
    if (offset * offset >= found.distance_sq) return;
    nodes = offset < 0 ? nodes.subspan(middle + 1) : nodes.first(middle);
  }
  // A fixed count lets the compiler use vectors. Any poses past the end of the branch do no harm.
  const auto first = static_cast<std::size_t>(nodes.data() - tree_.data());
  std::array<float, kPosesInLeaf> distances_sq{};
  for (std::size_t axis = 0; axis < outline.size(); ++axis) {
    const float* column = columns_[axis].data() + first;
    for (std::size_t k = 0; k < kPosesInLeaf; ++k)
      distances_sq[k] += (column[k] - outline[axis]) * (column[k] - outline[axis]);
  }
  float least = found.distance_sq;
  std::size_t best = kPosesInLeaf;
  for (std::size_t k = 0; k < kPosesInLeaf; ++k) {
    best = distances_sq[k] < least ? k : best;
    least = std::min(least, distances_sq[k]);
  }
  if (best < kPosesInLeaf) found = {least, tree_[first + best].pose};
}

std::vector<std::int32_t> PoseSet::nearest(std::span<const Posture> postures,
                                           const Progress& given_progress) const {
  const WatchedProgress progress(given_progress);
  school::checkPostures(postures);
  std::vector<std::int32_t> poses;
  poses.reserve(postures.size());
  forEachReporting(postures.size(), progress, 0, 1, [&](std::size_t k) {
    const Posture& posture = postures[k];
    Found found;
    if (postures_.size() == FishBody::kPoses) {
      found.pose = school::nearestPose(posture);
    } else {
      search(tree_, outlineOf(posture), found);
    }
    poses.push_back(found.pose);
  });
  return poses;
}

}  // namespace jostle
