// The leaves are halved along their longest spread, from the top down. A large run is halved at the median of
// a sample, in one pass that can stop anywhere. The leaves themselves are moved, so that no other large array
// has to be filled and freed.
#include "base/select.h"
#include "collision/broad_phase.h"

namespace jostle {
namespace {

/// A run of up to this many leaves is built in one step.
constexpr std::int32_t kSmallRun = 1024;

/// One step puts this many leaves on their side of a pivot.
constexpr std::int32_t kLeavesPerStep = 16384;

/// The median of this many leaves halves a run to within about a twentieth.
constexpr std::int32_t kPivotSamples = 128;

}  // namespace

struct BroadPhase::Builder::Centre {
  std::array<double, 3> point;
  std::int32_t leaf;
};

BroadPhase::Builder::Builder(std::size_t room) {
  tree_.nodes_.reserve(2 * room);
  tree_.slots_.reserve(room);
}

void BroadPhase::Builder::add(std::size_t slot, const Entry& entry) {
  JOSTLE_ASSERT(runs_.empty() && slot >= tree_.slots_.size());
  tree_.slots_.resize(slot + 1);
  tree_.nodes_.push_back(leafFor(slot, entry));
}

bool BroadPhase::Builder::step() {
  if (tree_.nodes_.empty() || tree_.root_ != kNone) return false;
  if (runs_.empty()) runs_.push_back({0, static_cast<std::int32_t>(tree_.nodes_.size())});
  Run& run = runs_.back();
  const bool is_small = run.end - run.first <= kSmallRun;
  if (!is_small && run.sorted < run.end) {
    partition(run);
  } else if (!is_small && run.halves[1] == kNone) {
    runs_.push_back(run.halves[0] == kNone ? Run{run.first, run.middle} : Run{run.middle, run.end});
  } else {
    const std::int32_t top = is_small ? buildSmall(run) : join(run.halves[0], run.halves[1]);
    runs_.pop_back();
    (runs_.empty() ? tree_.root_ : runs_.back().halves[runs_.back().halves[0] == kNone ? 0 : 1]) = top;
  }
  return tree_.root_ == kNone;
}

BroadPhase::Builder::Key BroadPhase::Builder::keyOf(std::int32_t leaf, int axis) const {
  const Node& node = tree_.nodes_[leaf];
  return {at(node.box.low, axis) + at(node.box.high, axis), node.child[0]};
}

void BroadPhase::Builder::choosePivot(Run& run) const {
  const std::int32_t stride = (run.end - run.first) / kPivotSamples;
  std::array<std::int32_t, kPivotSamples> samples;
  Aabb spread;
  Picker picker;
  for (std::int32_t k = 0; k < kPivotSamples; ++k) {
    samples[k] = run.first + k * stride + static_cast<std::int32_t>(picker.below(stride));
    spread.include(tree_.nodes_[samples[k]].box.centre());
  }
  run.axis = largestAxis(spread.extent());
  std::array<Key, kPivotSamples> keys;
  for (std::int32_t k = 0; k < kPivotSamples; ++k) keys[k] = keyOf(samples[k], run.axis);
  moveLeastToFront(std::span<Key>(keys), kPivotSamples / 2, std::identity());
  run.pivot = *std::min_element(keys.begin() + kPivotSamples / 2, keys.end());
}

void BroadPhase::Builder::partition(Run& run) {
  if (run.sorted == run.first) choosePivot(run);
  const std::int32_t end = std::min(run.end, run.sorted + kLeavesPerStep);
  std::int32_t middle = run.middle;
  for (std::int32_t leaf = run.sorted; leaf < end; ++leaf) {
    if (keyOf(leaf, run.axis) < run.pivot) std::swap(tree_.nodes_[leaf], tree_.nodes_[middle++]);
  }
  run.middle = middle;
  run.sorted = end;
}

std::int32_t BroadPhase::Builder::buildSmall(const Run& run) {
  std::vector<Centre> centres;
  centres.reserve(run.end - run.first);
  for (std::int32_t leaf = run.first; leaf < run.end; ++leaf) {
    const Node& node = tree_.nodes_[leaf];
    const auto [x, y, z] = node.box.centre();
    centres.push_back({{x, y, z}, leaf});
    tree_.slots_[node.child[1]].leaf = leaf;
  }
  return buildOver(centres);
}

std::int32_t BroadPhase::Builder::buildOver(std::span<Centre> leaves) {
  if (leaves.size() == 1) return leaves[0].leaf;
  const std::size_t half = leaves.size() / 2;
  if (leaves.size() > 2) {
    Aabb spread;
    for (const auto& [point, leaf] : leaves) spread.include({point[0], point[1], point[2]});
    const int axis = largestAxis(spread.extent());
    moveLeastToFront(leaves, half, [axis](const Centre& centre) { return centre.point[axis]; });
  }
  const std::int32_t first = buildOver(leaves.first(half));
  return join(first, buildOver(leaves.subspan(half)));
}

std::int32_t BroadPhase::Builder::join(std::int32_t first, std::int32_t second) {
  const std::int32_t parent = tree_.allocate();
  tree_.adopt(parent, first, second);
  return parent;
}

}  // namespace jostle
