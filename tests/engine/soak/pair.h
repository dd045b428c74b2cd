// Holds one mover and one other object to the promise, from the pose at which the two began.
#pragma once

#include "depth.h"
#include "recording.h"
#include "verdict.h"

namespace jostle::soak {

using BodyPtr = std::shared_ptr<const Body>;

/// The two bodies of a pair at one moment.
struct Stance {
  BodyPtr mover;
  BodyPtr other;

  friend bool operator==(const Stance&, const Stance&) = default;
};

class Pair {
 public:
  struct Terms {
    ObjectId mover = 0;
    ObjectId other = 0;
    /// The mover is grabbed, and not pushed.
    bool is_grabbed = false;
    /// The other may be pushed.
    bool is_loose = false;
    double sink = 0;
  };

  /// Why the two may pass through each other for now.
  enum class Twins { kNo, kCopies, kStacked, kParted };

  Pair(const Terms& terms, const Stance& start, Verdict& verdict);

  /// Judges the next pose that an event shows, and the leg to it. Returns whether the promise still holds.
  bool judgeStep(const Stance& next);
  /// Forgets the poses of the event that is over.
  void endEvent();
  void stackWithTwins();
  /// The two have parted, so from here on they start clear of each other.
  void part();

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Body& mover() const { return *now_.mover; }
  [[nodiscard]] const Body& other() const { return *now_.other; }
  [[nodiscard]] Twins twins() const { return twins_; }
  [[nodiscard]] bool passesThrough() const { return twins_ == Twins::kCopies || twins_ == Twins::kStacked; }
  /// The other is ground cover that was wholly inside the mover, and has not come out yet.
  [[nodiscard]] bool isEngulfing() const { return is_engulfing_; }
  /// A lift took the mover deeper into ground cover than it started.
  [[nodiscard]] bool wasLiftedDeeper() const { return lifted_depth_ > 0; }

  /// The ways out at the start. They are zero if it was clear.
  const WaysOut& waysOut();
  bool startedIn();
  /// The ways above come from rays, and are a little off. Returns the shortest to a small share of a gap, or
  /// nothing if that is another way altogether. It is slow.
  std::optional<Vec3> exactWayOut();
  /// The other is under a quarter of the mover's size, and started in it or wholly inside it.
  bool isGroundCover();
  /// The shift that stands for how deep the mover may be: its way out at the start, or its `sink` if deeper.
  Vec3 allowance();
  /// The mover crossed the other's surface and is now wholly behind it, within its allowance.
  [[nodiscard]] bool isBuried() const { return is_buried_; }
  /// Whether it is proved that the two overlap now.
  [[nodiscard]] bool overlaps() const;

 private:
  /// The check that an overlap of these two falls under.
  Check depthCheck();
  double mostDepth();
  Clearing clearingOf(const Body& mover, const Body& other, double margin, int steps);
  [[nodiscard]] bool isSmall() const;
  [[nodiscard]] bool engulfs() const;
  bool noteLift(const Stance& before);
  bool isBehindSurface();
  bool judgePose();
  bool judgeLeg(const Stance& before);
  bool isOpen(const Stance& from);
  bool isOpen(const Leg& leg, const Body& obstacle);
  bool fail(Check check, const std::string& what);

  Terms terms_;
  Stance start_;
  Stance now_;
  Verdict* verdict_;
  Twins twins_ = Twins::kNo;
  std::optional<WaysOut> ways_out_;
  std::optional<std::optional<Vec3>> exact_way_;  // the answer of exactWayOut(), once it has been asked
  /// The last shift that was found to clear the mover. It usually serves for the next pose too.
  Vec3 clearing_;
  bool meets_ = false;
  bool is_buried_ = false;
  bool is_engulfing_ = false;
  bool started_engulfing_ = false;
  double lifted_depth_ = 0;
  /// The largest gap that the mover has had.
  double gap_;
  /// The mover's and the other's matrix at each earlier pose of this event.
  std::vector<std::pair<Affine, Affine>> earlier_;
};

}  // namespace jostle::soak
