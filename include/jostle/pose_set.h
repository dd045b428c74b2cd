// Poses for an instancer: a fixed list of postures that covers what fish do, and the nearest of them to each.
#pragma once

#include <span>
#include <vector>

#include "jostle/fish_body.h"

namespace jostle {

/// The same arguments give the same poses on every system. The first FishBody::kPoses are the basic ones, and
/// a larger set begins with all of a smaller one.
class PoseSet {
 public:
  static constexpr int kMaxPoses = 4096;
  /// Returns as many poses as are worth their memory for a mesh of this many points.
  static int usualCount(std::size_t points);

  /// `count` is from FishBody::kPoses to kMaxPoses. A fish with no air shape needs no poses for its wings,
  /// and one with its own swim cycle needs more for the phases of its beat.
  PoseSet(std::int64_t count, bool has_air_shape, bool has_cycle, const Progress& progress = {});
  PoseSet(std::int64_t count, const FishBody& body, const Progress& progress = {})
      : PoseSet(count, !body.shapes().air.empty(), !body.shapes().cycle.empty(), progress) {}

  /// Give each to FishBody::shape.
  [[nodiscard]] std::span<const Posture> postures() const { return postures_; }
  /// Returns the index of the pose that looks most like each posture. In a set of only the basic poses, that
  /// is the one in SchoolFrame::poses.
  [[nodiscard]] std::vector<std::int32_t> nearest(std::span<const Posture> postures,
                                                  const Progress& progress = {}) const;

 private:
  /// A posture as distances in lengths of a fish, so that two which are near each other look alike.
  using Outline = std::array<float, 6>;
  /// A node of a k-d tree, whose root is in the middle of its range.
  struct Node {
    Outline outline;
    std::int32_t pose;
    std::size_t axis;
  };
  struct Found;

  [[nodiscard]] Outline outlineOf(const Posture& posture) const;
  static void build(std::span<Node> nodes);
  void search(std::span<const Node> nodes, const Outline& outline, Found& found) const;

  bool has_air_shape_;
  bool has_cycle_;
  std::vector<Posture> postures_;
  std::vector<Node> tree_;
  std::array<std::vector<float>, 6> columns_;  ///< The outlines of the tree, axis by axis.
};

}  // namespace jostle
