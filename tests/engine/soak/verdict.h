// What the judge checked, what it excused and what it found. docs/soak.md explains each name.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jostle::soak {

enum class Check {
  kHang,
  kPose,
  kLimits,
  kBystander,
  kContact,
  kOverlap,
  kTunnel,
  kDeeper,
  kRoom,
  kSink,
  kTwin,
  kThinAir,
  kFalseStop,
  kSunkStop,
  kLift,
  kLeave,
  kPause,
  kCancel,
  kReplay,
};

/// In the order of Check. A fault goes by the name of the check that found it.
inline constexpr auto kCheckNames = std::to_array<std::string_view>({
    "hang", "pose",     "limits",     "bystander", "contact", "overlap", "tunnel", "deeper", "room",   "sink",
    "twin", "thin-air", "false-stop", "sunk-stop", "lift",    "leave",   "pause",  "cancel", "replay",
});

enum class Excuse {
  kThrough,
  kImpatient,
  kFlush,
  kTwin,
  kStackOfTwins,
  kLiftingOut,
  kEngulfed,
  kFrontWay,
  kGoingBack,
  kUndecided,
  kDeepInRoom,
  kBuried,
  kTwoWaysOut,
  kShortPull,
  kSlack,
  kNoWayOpen,
};

/// In the order of Excuse.
inline constexpr auto kExcuseNames = std::to_array<std::string_view>({
    "through",
    "impatient",
    "flush",
    "unparted-twin",
    "stack-of-twins",
    "lifting-out",
    "engulfed",
    "front-way",
    "going-back",
    "undecided",
    "deep-in-room",
    "buried",
    "two-ways-out",
    "short-pull",
    "slack",
    "no-way-open",
});

inline std::string_view nameOf(Check check) { return kCheckNames[static_cast<std::size_t>(check)]; }

struct Fault {
  Check check;
  std::size_t event;
  std::string detail;
};

struct Verdict {
  std::int64_t events = 0;
  std::int64_t blocked = 0;
  std::int64_t pushing = 0;
  double slowest_seconds = 0;
  std::array<std::int64_t, kCheckNames.size()> checks{};
  std::array<std::int64_t, kExcuseNames.size()> excuses{};
  /// The first of each kind in a gesture.
  std::vector<Fault> faults;

  void ran(Check check) { ++checks[static_cast<std::size_t>(check)]; }
  void excuse(Excuse reason) { ++excuses[static_cast<std::size_t>(reason)]; }
  /// Blames the event that is being judged.
  void fail(Check check, const std::string& detail) {
    if (!has(check)) faults.push_back({check, static_cast<std::size_t>(events), detail});
  }
  void require(Check check, bool holds, const char* detail) {
    ran(check);
    if (!holds) fail(check, detail);
  }
  [[nodiscard]] bool has(Check check) const {
    for (const Fault& fault : faults) {
      if (fault.check == check) return true;
    }
    return false;
  }
};

}  // namespace jostle::soak
