// The placing soak, which docs/soak.md describes.
//
//   jostle_soak [EVENTS [FIRST_SEED [FOLDER]]]   plays random gestures, and saves faulty ones in FOLDER
//   jostle_soak FILE.soak                        judges one recording
#include <fstream>
#include <iostream>

#include "generator.h"
#include "shrink.h"
#include "tally.h"

namespace jostle::soak {
namespace {

constexpr int kGesturesPerSet = 6;

/// Shrinking a recording takes dozens of replays, so a run saves only this many for each kind of fault.
constexpr int kMostSaved = 3;

/// The file is named after every fault that it still shows, so that it can be pinned as it is.
void saveShrunk(const Recording& recording, Check check, const std::string& gesture,
                const std::filesystem::path& folder) {
  const Recording shrunk = shrink(recording, check);
  std::string name;
  for (const Fault& fault : judge(shrunk).faults)
    name.append(name.empty() ? "" : "+").append(nameOf(fault.check));
  const std::filesystem::path path = folder / (name + "." + gesture + ".soak");
  std::filesystem::create_directories(folder);
  save(shrunk, path);
  std::cout << "  saved as " << path.string() << std::endl;
}

void report(const std::string& gesture, const Fault& fault) {
  std::cout << caseName(fault.check, gesture) << ", event " << fault.event << ": " << fault.detail
            << std::endl;
}

ExitStatus runSoak(std::int64_t events, std::uint64_t first_seed, const std::filesystem::path& folder) {
  std::ifstream known(JOSTLE_SOAK_KNOWN);
  Tally tally{KnownFaults(known)};
  std::uint64_t seed = first_seed;
  for (; tally.events() < events; ++seed) {
    Generator generator(seed);
    for (int count = 0; count < kGesturesPerSet; ++count) {
      const Recording recording = generator.next();
      const std::string gesture = std::to_string(seed) + "-" + std::to_string(count);
      for (const Fault& fault : tally.add(gesture, judge(recording))) {
        report(gesture, fault);
        if (tally.unlisted(fault.check) > kMostSaved) continue;
        saveShrunk(recording, fault.check, gesture, folder);
      }
    }
  }
  std::cout << "Seeds " << first_seed << " to " << seed - 1 << ": ";
  tally.print(std::cout);
  const ExitStatus status = tally.status();
  std::cout << (status == ExitStatus::kClean   ? "\nThere are no faults but those that known.txt lists.\n"
                : status == ExitStatus::kWorse ? "\nFAILED: a fault is new, or more frequent than it was.\n"
                                               : "\nNOT CLEAN: there are faults, at their known rates.\n");
  return status;
}

/// A recording in a folder named "known" must show the faults that its name starts with, and no others.
/// Any other recording must show none.
ExitStatus judgeFile(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  std::set<std::string> expected;
  if (std::filesystem::absolute(path).parent_path().filename() == "known") expected = faultsNamedBy(name);
  bool is_as_expected = true;
  for (const Fault& fault : judge(load(path)).faults) {
    const bool is_known = expected.erase(std::string(nameOf(fault.check))) > 0;
    std::cout << (is_known ? "As expected: " : "FAILED: ") << nameOf(fault.check) << ", event " << fault.event
              << ": " << fault.detail << "\n";
    is_as_expected = is_as_expected && is_known;
  }
  for (const std::string& fault : expected) {
    std::cout << "FAILED: " << name << " no longer shows the fault \"" << fault
              << "\". If it is mended, move the file to the folder \"mended\".\n";
  }
  return is_as_expected && expected.empty() ? ExitStatus::kClean : ExitStatus::kWorse;
}

std::int64_t countIn(const std::string& word) {
  if (word.empty() || word.size() > 18 || word.find_first_not_of("0123456789") != std::string::npos)
    throw std::runtime_error("\"" + word + "\" is neither a whole number nor a .soak file");
  return std::stoll(word);
}

ExitStatus runCommand(const std::vector<std::string>& words) {
  if (words.size() == 1 && words[0].ends_with(".soak")) return judgeFile(words[0]);
  if (words.size() > 3) throw std::runtime_error("there are too many arguments");
  return runSoak(words.empty() ? 1000000 : std::max<std::int64_t>(1, countIn(words[0])),
                 words.size() > 1 ? countIn(words[1]) : 0, words.size() > 2 ? words[2] : JOSTLE_SOAK_FAULTS);
}

}  // namespace
}  // namespace jostle::soak

int main(int count, char** words) {
  try {
    return static_cast<int>(jostle::soak::runCommand({words + 1, words + count}));
  } catch (const std::exception& error) {
    std::cerr << "jostle_soak [EVENTS [FIRST_SEED [FOLDER]]] or jostle_soak FILE.soak: " << error.what()
              << "\n";
    return static_cast<int>(jostle::soak::ExitStatus::kBadInput);
  }
}
