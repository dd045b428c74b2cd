// Where Maya's own move, rotate and scale handles stand, and what their values ask for.
#pragma once

#include "core/host.h"
#include "core/options.h"

namespace jostle::maya {

/// The totals wanted since the grab. A tool sets only its own.
struct Wish {
  Vec3 offset{};
  /// The line or plane of a move, if it has one.
  std::vector<Vec3> within{};
  Vec3 axis{0, 1, 0};
  double angle = 0;
  Vec3 factors{1, 1, 1};
  bool through = false;
  friend bool operator==(const Wish&, const Wish&) = default;
};

/// The handle's axes, and its pivot as the origin. The selection must not be empty.
Matrix4 handleFrame(Host& host, std::span<const Path> selection, Tool tool, const Options& options);

/// The values are a point in the handle's own space, XYZ angles that start as the handle's own, or factors
/// that start at 1.
class HandleReader {
 public:
  HandleReader(Tool tool, const Matrix4& frame, Vec3 at_press, bool confine)
      : tool_(tool), axes_(frame), at_press_(at_press), confine_(confine) {}

  /// Nothing until the handle has moved, so that a click changes nothing.
  std::optional<Wish> read(Vec3 value);

 private:
  void readMove(Vec3 value);
  void readTurn(Vec3 value);

  Tool tool_;
  Matrix4 axes_;
  Vec3 at_press_;
  bool confine_;
  bool moved_ = false;
  std::array<bool, 3> used_{};
  Wish wish_;
};

}  // namespace jostle::maya
