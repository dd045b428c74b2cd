// libFuzzer's way in to the engine's two readers: that of recordings, and through it the solver, and that of
// geometry files, and through it a school. campaign.py runs it on the seeds of each.
#include <cstdlib>

#include "jostle/replay.h"
#include "jostle/shot_files.h"
#include "kit/geometry_file.h"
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

/// No changed file would get past its checksum, so the input has none and is given the right one.
void tryGeometry(std::string file) {
  Checksum checksum;
  checksum.add(file);
  file += checksum.text();
  const ShotGeometry geometry =
      readGeometry({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});

  ShotDescription description;
  description.settings.count = 3;
  description.settings.threads = 1;
  description.obstacles = geometry.obstacles;
  description.moving_obstacles = geometry.moving_obstacles;
  description.surface = geometry.surface;
  if (!geometry.shapes.empty())
    description.shapes = {{0}, {{ShapeKind::kMesh, geometry.shapes[0].first, geometry.shapes[0].second}}};
  Shot shot;
  shot.update(description);
  shot.school()->at(0.4);
}

void tryFile(std::span<const std::uint8_t> bytes) {
  const std::string file(bytes.begin(), bytes.end());
  file.starts_with("\x89JOSTLE GEOMETRY") ? tryGeometry(file) : tryRecording(bytes);
}

}  // namespace
}  // namespace jostle

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    jostle::tryFile({data, size});
  } catch (const jostle::InputError&) {  // the one right answer to a bad file
  }
  return 0;
}
