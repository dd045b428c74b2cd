// What every host tells an artist about a school.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "jostle/school.h"

namespace jostle {
namespace {

/// A sentence lists at most this many fish, and as many frames.
constexpr std::size_t kMostListed = 5;

struct MissWords {
  MissKind kind;
  const char* what;
  const char* advice;
};
constexpr std::array<MissWords, 3> kMissWords{
    {{MissKind::kObstacle, "could not get clear of a moving obstacle or another school",
      "Slow that down, speed the fish up, or hide them."},
     {MissKind::kMark, "missed a mark", "Move the mark nearer, later, lower or into deep, open water."},
     {MissKind::kLeap, "did not leap on time",
      "Allow more time before the leap, more room and depth for it, or a longer burst."}}};

/// Returns "3", "3 and 5", "3, 5 and 8" or "3, 5, 8, 9, 12 and 40 more".
std::string listed(const std::set<std::int64_t>& numbers) {
  std::string text;
  std::size_t shown = 0;
  for (const std::int64_t number : numbers) {
    if (shown == kMostListed) return text + " and " + std::to_string(numbers.size() - shown) + " more";
    if (shown++ > 0) text += shown == numbers.size() ? " and " : ", ";
    text += std::to_string(number);
  }
  return text;
}

}  // namespace

std::vector<std::string> describeMisses(std::span<const Miss> misses, double fps) {
  checkControl({.name = "fps", .limits = {1e-9, 1e9}}, fps);
  std::vector<std::string> sentences;
  for (const MissWords& words : kMissWords) {
    std::set<std::int64_t> fish;
    std::set<std::int64_t> frames;
    for (const Miss& miss : misses) {
      if (miss.kind != words.kind) continue;
      fish.insert(miss.fish);
      frames.insert(std::llround(miss.time * fps));
    }
    if (fish.empty()) continue;
    const std::string when = frames.size() > kMostListed
                                 ? " between frames " + listed({*frames.begin(), *frames.rbegin()})
                                 : (frames.size() == 1 ? " on frame " : " on frames ") + listed(frames);
    sentences.push_back("Fish " + listed(fish) + " " + words.what + when + ". " + words.advice);
  }
  return sentences;
}

std::string motionNotice(int stored_motion) {
  if (stored_motion == kSchoolMotion) return "";
  return std::string("This school was saved with ") +
         (stored_motion < kSchoolMotion ? "an earlier" : "a later") +
         " version of Jostle. All its settings are kept, but the fish may swim differently.";
}

}  // namespace jostle
