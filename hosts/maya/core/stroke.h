// What a tool does with the mouse, from a press to its release.
#pragma once

#include "core/gesture.h"
#include "jostle/math.h"

namespace jostle::maya {

/// The mouse and the keys.
struct Pointer {
  /// Its direction reaches from the near clipping plane to the far one.
  Ray ray{};
  /// In pixels.
  double x = 0, y = 0;
  bool control = false;
  bool shift = false;
  bool middle_button = false;
  Snapping snapping{};
};

/// Unless it was released, it takes everything back when it goes.
class Stroke {
 public:
  Stroke() = default;
  Stroke(const Stroke&) = delete;
  Stroke& operator=(const Stroke&) = delete;
  Stroke(Stroke&&) = delete;
  Stroke& operator=(Stroke&&) = delete;
  virtual ~Stroke() = default;

  /// Call it again with the same event while the mouse is idle. Returns whether it did anything.
  virtual bool drag(const Pointer& pointer) = 0;
  /// Returns all that the press led to, and tells `history` of it.
  virtual Edit release(History& history, const Progress& progress) = 0;
  /// Null until the press has become a drag, and for a stroke that moves nothing.
  [[nodiscard]] virtual Gesture* gesture() { return nullptr; }
  /// Of a stroke of the brush, while the mouse is over something.
  [[nodiscard]] virtual std::optional<Disc> disc() const { return std::nullopt; }
};

/// Where a ray meets the plane through `point`. Nothing if the plane is behind the eye, or edge-on to it.
std::optional<Vec3> pointOnPlane(const Ray& ray, Vec3 point, Vec3 normal);

/// A plane that is seen at a smaller sine than this is edge-on, and a pixel would send the prop far away.
inline constexpr double kEdgeOn = 0.05;

/// Radians of turn for each pixel that the mouse goes to the right.
inline constexpr double kTurnPerPixel = kPi / 360;

}  // namespace jostle::maya
