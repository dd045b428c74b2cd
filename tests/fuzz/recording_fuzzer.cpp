// libFuzzer's way in to the reader of `.jostle` files, and through it to the solver. tools/fuzz.sh runs it.
#include <cstdlib>

#include "jostle/replay.h"
#include "replay/format.h"

namespace jostle {
namespace {

/// Enough to meet every kind of number, and little enough to try hundreds of files a second.
constexpr std::size_t kMostEvents = 8;
constexpr std::uint32_t kMostSteps = 100;

void tryRecording(std::span<const std::uint8_t> bytes) {
  Journal journal = decode(bytes);
  const std::vector<std::uint8_t> again = encode(journal);
  if (encode(decode(again)) != again) std::abort();

  journal.entries.resize(std::min(journal.entries.size(), kMostEvents));
  for (Journal::Entry& entry : journal.entries) {
    entry.status = Status::kUnfinished;
    entry.steps = kMostSteps;
  }
  replay(encode(journal));
}

}  // namespace
}  // namespace jostle

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    jostle::tryRecording({data, size});
  } catch (const jostle::InputError&) {  // the one right answer to a bad file
  }
  return 0;
}
