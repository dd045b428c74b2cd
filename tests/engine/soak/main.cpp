// The placing soak: jostle_soak [EVENTS [FIRST_SEED [FOLDER]]]
//
// Plays random gestures on random sets until there have been EVENTS events. Each seed is one set, so
// "1 SEED" repeats a fault. With a FOLDER, each faulty gesture is saved there for `jostle replay`.
#include <fstream>
#include <iostream>

#include "trial.h"

namespace jostle::testing {
namespace {

constexpr int kGesturesPerSet = 6;

int soak(std::int64_t events, std::uint64_t first_seed, const std::string& folder) {
  std::int64_t played = 0;
  std::int64_t blocked = 0;
  std::int64_t pushing = 0;
  int faults = 0;
  std::pair<double, std::uint64_t> slowest;
  std::uint64_t seed = first_seed;
  for (; played < events; ++seed) {
    Random setting(seed);
    Set set(setting);
    for (int gesture = 0; gesture < kGesturesPerSet; ++gesture) {
      Random random(seed, 1, gesture);
      while (random.chance(0.4)) set.edit(random, {});
      const Verdict verdict = tryGesture(set, random);
      played += verdict.events;
      blocked += verdict.blocked;
      pushing += verdict.pushing;
      slowest = std::max(slowest, {verdict.slowest_seconds, seed});
      if (verdict.fault.empty()) continue;
      ++faults;
      const std::string name = std::to_string(seed) + "-" + std::to_string(gesture);
      std::cout << "seed " << name << ", event " << verdict.events - 1 << ": " << verdict.fault << std::endl;
      if (folder.empty()) continue;
      std::ofstream file(std::string(folder).append("/").append(name).append(".jostle"), std::ios::binary);
      std::copy(verdict.recording.begin(), verdict.recording.end(), std::ostreambuf_iterator(file));
    }
  }
  std::cout << played << " events (" << blocked << " blocked, " << pushing << " pushing) on seeds "
            << first_seed << " to " << seed - 1 << ": " << faults << " faults. The slowest took "
            << 1000 * slowest.first << " ms, on seed " << slowest.second << ".\n";
  return faults == 0 ? 0 : 1;
}

}  // namespace
}  // namespace jostle::testing

int main(int count, char** words) {
  try {
    return jostle::testing::soak(count > 1 ? std::stoll(words[1]) : 1000000,
                                 count > 2 ? std::stoull(words[2]) : 0, count > 3 ? words[3] : "");
  } catch (const std::exception& error) {
    std::cerr << "jostle_soak [EVENTS [FIRST_SEED [FOLDER]]]: " << error.what() << "\n";
    return 2;
  }
}
