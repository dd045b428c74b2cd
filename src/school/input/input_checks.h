// Checks what a caller gives to a school after it is made: keys, points, repellers, overrides and times. Each
// function throws InputError, naming the bad element, or returns its input in school space.
#pragma once

#include <string>

#include "school/state/config.h"

namespace jostle::school {

/// The latest time that may be asked for, in seconds after the start.
inline constexpr double kMaxSeconds = 36000;

/// Checks that the times ascend, and that there is one for each of the `keys` entries of `values`.
void checkKeyTimes(std::span<const double> times, std::size_t keys, const std::string& owner,
                   std::string_view values);
Keys<double> checkedKeys(const Config& config, Control which, Keys<double> keys);
/// The messages of these two put `owner` before the name of the bad element.
std::vector<Vec3> checkedPoints(const Config& config, std::vector<Vec3> points, const std::string& owner);
Keys<Vec3> checkedKeys(const Config& config, Keys<Vec3> keys, const std::string& owner);
std::vector<Repeller> checkedRepellers(const Config& config, std::span<const Repeller> repellers);
/// The leaps come back sorted.
FishOverride checkedOverride(const Config& config, FishOverride changes);
void checkBursts(const Config& config, const Bursts& bursts);
/// A time before the start comes back as the start.
double checkedTime(const Config& config, double time, std::string_view name);

}  // namespace jostle::school
