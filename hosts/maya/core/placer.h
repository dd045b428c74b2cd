// The Place tool, from a press to its release: picking up, hopping, sliding, spinning and stamping.
#pragma once

#include "core/stroke.h"
#include "jostle/math.h"

namespace jostle::maya {

class Placer : public Stroke {
 public:
  /// A press becomes a drag once the mouse has gone this many pixels.
  static constexpr double kDragPixels = 4;

  /// The press. `options` is read at each event, so that align can be toggled in mid-drag.
  Placer(Host& host, std::vector<Path> selection, const Options& options, const Pointer& press,
         std::optional<std::vector<Path>> only = {});
  ~Placer() override;

  /// False if the press is for Maya's own selecting: it met no prop that can move, or Shift was held.
  [[nodiscard]] bool hasProp() const { return !props_.empty(); }
  bool drag(const Pointer& pointer) override;
  Edit release(History& history, const Progress& progress) override;
  [[nodiscard]] Gesture* gesture() override { return gesture_ ? &*gesture_ : nullptr; }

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
