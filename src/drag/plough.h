// Ploughing: drives a convoy on, past whatever need not stop it. Members that meet rising ground step up and
// come down again afterward, and those that meet a wall at a slant slide along it.
#pragma once

#include "drag/convoy.h"

namespace jostle {

/// Within this cone round the contact's normal, a pushed object goes the way that it is pushed. With no
/// friction every round thing would roll off its pusher at once.
inline constexpr double kPushFriction = 0.6;

/// A contact whose normal is nearer to the vertical than this lifts or presses. Any other shoves level,
/// since props that were squeezed up would be left in the air.
inline constexpr double kSteep = 0.85;

/// A body that yields less than this share of the way it slid is being squeezed out sideways, and is jammed.
inline constexpr double kLeastYield = 0.1;

/// Returns the unit direction in which a contact drives the pushed body. `into` is the normal, pointing at
/// it, and `travel` is the way that the pusher goes.
Vec3 driven(Vec3 into, Vec3 travel, Vec3 up);

inline bool isLevel(Vec3 direction, Vec3 up) { return std::abs(dot(direction, up)) < 1e-6; }

struct PloughRequest {
  PushedBody* source = nullptr;  ///< Null for the lead.
  bool lead_rides = false;       ///< See Convoy::addLead.
  Vec3 direction;
  double length = 0;
  /// How far the lead comes down on this way. The members come down with it, and so follow a slope.
  double descent = 0;
};

struct PloughResult {
  enum class End {
    kMoved,
    kHeld,     ///< A chain of contacts leads to something fixed, and no link of it gives way.
    kHooked,   ///< A chain of contacts leads back to the lead, which would have to ride.
    kGivenUp,  ///< Links were still giving way when the tries ran out.
  };
  End end = End::kMoved;
  double distance = 0;
  std::size_t members = 0;
  /// The object at which the chain begins, if the lead is the source.
  std::optional<ObjectId> first_link;
};

/// Ploughs once. The lead must be placed in the world.
class Plough {
 public:
  Plough(PushedBodies& bodies, const PloughRequest& request, Budget& budget)
      : bodies_(bodies),
        request_(request),
        budget_(budget),
        up_(bodies.world().up()),
        began_(bodies.shifts()) {}

  Task<PloughResult> run();
  /// Returns the bodies that have moved, each with its offset from before.
  [[nodiscard]] const std::vector<std::pair<PushedBody*, Vec3>>& moved() const { return moved_; }

 private:
  Task<bool> stepUp(const Convoy& convoy, int round);
  [[nodiscard]] double liftOver(const Convoy& convoy, const Convoy::Hold& hold, int round) const;
  Task<bool> loosenChains(const Convoy& convoy);
  Task<bool> slide(const Convoy& convoy, std::size_t index, const Convoy::Hold& link);
  Task<bool> shiftEach(Vec3 direction, std::vector<std::pair<PushedBody*, double>> shifts, int tries,
                       const PushedBody* needed = nullptr);
  Task<bool> slipAside(const Convoy& convoy, double distance);
  Task<bool> stepDown(double further);
  void advance(Convoy& convoy, double distance, bool lifts);
  [[nodiscard]] static Vec3 normalOf(const Convoy& convoy, std::size_t member, const CastHit& hit);

  PushedBodies& bodies_;
  PloughRequest request_;
  Budget& budget_;
  Vec3 up_;
  std::vector<std::pair<PushedBody*, Vec3>> moved_;
  /// What PushedBodies::shifts was at the start, and when the convoy was last gathered. What the convoy knows
  /// of a body that has moved since then is stale.
  std::uint64_t began_;
  std::uint64_t gathered_ = 0;
};

}  // namespace jostle
