// The Place tool, from a press to its release: picking up, hopping, sliding, spinning and stamping.
#pragma once

#include "core/gesture.h"
#include "jostle/math.h"

namespace jostle::maya {

/// One mouse event.
struct Pointer {
  Ray ray{};
  /// In pixels.
  double x = 0, y = 0;
  bool control = false;
  bool shift = false;
  bool middle_button = false;
  Snapping snapping{};
};

class Placer {
 public:
  /// A press becomes a drag once the mouse has gone this many pixels.
  static constexpr double kDragPixels = 4;
  /// Radians of spin for each pixel that the mouse goes to the right.
  static constexpr double kSpinPerPixel = kPi / 360;

  /// The press. `options` is read at each event, so that align can be toggled in mid-drag.
  Placer(Host& host, std::vector<Path> selection, const Options& options, const Pointer& press,
         std::optional<std::vector<Path>> only = {});
  Placer(const Placer&) = delete;
  Placer& operator=(const Placer&) = delete;
  Placer(Placer&&) = delete;
  Placer& operator=(Placer&&) = delete;
  /// Unless it was released, it takes everything back.
  ~Placer();

  /// False if the press is for Maya's own selecting: it met no prop that can move, or Shift was held.
  [[nodiscard]] bool hasProp() const { return !props_.empty(); }
  /// Call it again with the same event while the mouse is idle. Returns whether it did anything.
  bool drag(const Pointer& pointer);
  /// Returns all that the press led to, and tells `history` of it.
  Edit release(History& history, const Progress& progress = {});

  /// Null until the press has become a drag.
  [[nodiscard]] Gesture* gesture() { return gesture_ ? &*gesture_ : nullptr; }

 private:
  enum class Motion { kHop, kSpin, kSlide, kLift };

  /// A slide follows the cursor over the plane through `grip_` that has this normal, along these axes.
  struct Slide {
    Vec3 normal;
    std::vector<Vec3> axes;
    /// As it began: where the cursor met the plane, the drag's offset, and the lead object's pivot.
    std::optional<Vec3> start;
    Vec3 offset, pivot;
  };

  void pick();
  void begin();
  void takeBack();
  Edit click();
  [[nodiscard]] Motion motionOf(const Pointer& pointer) const;
  void anchor(Motion motion);
  [[nodiscard]] std::optional<Wish> slideTo(const Pointer& pointer) const;

  Host& host_;
  const Options& options_;
  std::optional<std::vector<Path>> only_;
  std::vector<Path> selection_;
  /// What the press has taken hold of, and the prop that it met.
  std::vector<Path> props_;
  Path picked_;
  bool stamping_;
  Pointer press_, last_;
  /// The selecting or the instancing that came before the gesture.
  Edit before_;
  std::optional<Gesture> gesture_;

  std::optional<Motion> motion_;
  /// The latest hop. It loses its ray once the prop has slid away from there.
  Wish seat_;
  bool seated_ = false;
  /// The point that the prop is held by, and the normal of the surface that it slides on.
  Vec3 grip_;
  std::optional<Vec3> surface_normal_;
  Slide slide_;
};

}  // namespace jostle::maya
