// Where Maya's own move, rotate and scale handles stand, and what their values ask for.
#pragma once

#include "core/host.h"
#include "core/options.h"

namespace jostle::maya {

/// From the eye through the cursor.
struct Ray {
  Vec3 origin;
  Vec3 direction;
  friend bool operator==(const Ray&, const Ray&) = default;
};

/// Maya's own snapping, as its buttons or the X, V and J keys have it now.
struct Snapping {
  /// The distance between grid lines, or 0 while snapping to them is off.
  double grid = 0;
  bool points = false;
  /// The step of a move, a turn or a scaling, or 0 while Step Snap is off. For the Place tool, that of a
  /// spin.
  double step = 0;
  friend bool operator==(const Snapping&, const Snapping&) = default;
};

/// The totals wanted since the grab. A tool sets only its own.
struct Wish {
  Vec3 offset{};
  /// The line or plane of a move, if it has one.
  std::vector<Vec3> within{};
  Vec3 axis{0, 1, 0};
  double angle = 0;
  Vec3 factors{1, 1, 1};
  bool through = false;
  /// The Place tool seats the selection under this ray, spun by `angle`. Without one it slides to `offset`,
  /// or, if it is `spinning`, turns where it stands.
  std::optional<Ray> ray{};
  bool align = false;
  bool spinning = false;
  Snapping snapping{};
  friend bool operator==(const Wish&, const Wish&) = default;
};

/// Returns the offset that takes `pivot` to the grid lines nearest to `pivot + offset`. It changes only the
/// world axes that lie in the line or plane `within`, or all three if that is empty. Its directions are of
/// unit length and square to each other.
Vec3 offsetToGrid(Vec3 pivot, Vec3 offset, double step, std::span<const Vec3> within);

/// The shortest turn that gives a rotation, as its axis times its angle.
Vec3 turnOf(const Matrix4& m);

/// The object that the handle stands at. The selection must not be empty.
Path leadOf(std::span<const Path> selection);

/// The handle's axes, and its pivot as the origin. The selection must not be empty.
Matrix4 handleFrame(Host& host, std::span<const Path> selection, Tool tool, const Options& options);

/// The value of a handle that has not been dragged.
Vec3 restValue(Tool tool, const Matrix4& frame);

/// The values are a point in the handle's own space, XYZ angles or factors. They count from `at_press`.
class HandleReader {
 public:
  HandleReader(Tool tool, const Matrix4& frame, Vec3 at_press, bool confine)
      : tool_(tool), axes_(frame), at_press_(at_press), confine_(confine) {}

  /// Nothing until the handle has moved, so that a click changes nothing. A move takes the pivot to Maya's
  /// grid if it is snapping, whichever space the handle itself snaps in.
  std::optional<Wish> read(Vec3 value, const Snapping& snapping = {});

 private:
  void readMove(Vec3 value, double grid);
  void readTurn(Vec3 value);
  [[nodiscard]] Vec3 turnSincePress(Vec3 angles) const;

  Tool tool_;
  Matrix4 axes_;
  Vec3 at_press_;
  bool confine_;
  bool moved_ = false;
  std::array<bool, 3> used_{};
  Wish wish_;
};

}  // namespace jostle::maya
