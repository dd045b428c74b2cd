// Finds where the fish of a school start, by a flood fill and jittered sampling.
//
// The cells of a lattice are flooded outward from the start point through open water, so every fish could
// have swum to its place. Each fish sits at random within a cell, where it cannot touch the fish in the next.
#pragma once

#include <optional>
#include <vector>

#include "school/state/config.h"

namespace jostle::school {

class StartPlaces {
 public:
  /// Places fish that all face along `heading`. Throws InputError if there is not room for all of them.
  StartPlaces(const Config& config, Vec3 heading);

  [[nodiscard]] Vec3 of(std::uint32_t id) const { return places_[id]; }

 private:
  struct SpawnLayout {
    Vec3 cell;      // the size of a cell along the heading, up, and across
    double band;    // how far above and below the start a cell may be
    double filled;  // the share of the cells that get a fish
    bool roomy;     // each fish has room to turn round in any direction
    bool compact;   // it is given up if it would string the school out
  };
  using SpawnCell = std::array<int, 3>;

  void findLargeFish();
  /// Returns whether a fish could swim straight from one point to another, and has room to start there.
  [[nodiscard]] bool canReach(const SpawnLayout& layout, Vec3 from, Vec3 to, double size) const;
  [[nodiscard]] std::array<SpawnLayout, 5> layouts() const;
  [[nodiscard]] std::size_t cellsNeeded(const SpawnLayout& layout) const;
  static Vec3 offsetOf(const SpawnCell& cell, const SpawnLayout& layout);
  [[nodiscard]] Vec3 centreOf(const SpawnCell& cell, const SpawnLayout& layout) const;
  [[nodiscard]] std::vector<Vec3> flood(const SpawnLayout& layout, std::size_t most) const;
  std::optional<std::uint32_t> placeLargeFish(const SpawnLayout& layout, std::vector<Vec3>& free);
  void placeOtherFish(const SpawnLayout& layout, std::vector<Vec3>& free);

  const Config& config_;
  Mat3 axes_;  // along the heading, up, and across
  Vec3 origin_;
  bool shuns_ground_ = false;  // it is false only if the start itself has no water but under a sheet
  /// The sizes and ids of the fish that are too large for a cell, largest first.
  std::vector<std::pair<double, std::uint32_t>> large_;
  double usual_size_ = 1;  // the largest size among the other fish
  std::vector<Vec3> places_;
};

}  // namespace jostle::school
