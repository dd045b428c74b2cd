#include "jostle/replay.h"

#include "base/check.h"
#include "base/long_loops.h"
#include "base/progress.h"
#include "drag/session.h"
#include "replay/format.h"
#include "replay/recorder.h"

namespace jostle {
namespace {

/// Ids must keep their order, so an object that an edit brings in later waits as a point out of reach.
constexpr Affine kWaiting{kZeroMat3, {kMaxMagnitude, kMaxMagnitude, kMaxMagnitude}};

void applyEdit(Scene& scene, std::span<const Journal::Placing> placings) {
  longLoop(placings.size(), [&](std::size_t k) {
    const auto& [id, matrix] = placings[k];
    matrix ? scene.setMatrix(id, toMatrix(*matrix)) : scene.remove(id);
  });
  ++scene.state()->edits;  // an edit of something far away also makes a gesture look again
}

Scene sceneOf(const Journal& journal, int threads) {
  Scene scene = Scene::fromStored({journal.up, journal.single_precision, threads});
  for (const auto& [id, mesh] : journal.meshes) scene.add(mesh, toMatrix(kWaiting));
  applyEdit(scene, journal.placings);
  return scene;
}

/// Returns about how far the furthest point of an instance is from where the recorded matrix puts it.
double deviation(const MeshInstance& instance, const Affine& recorded) {
  const Aabb box = instance.mesh->bounds.empty() ? Aabb{{-1, -1, -1}, {1, 1, 1}} : instance.mesh->bounds;
  const Affine change{instance.matrix.linear - recorded.linear,
                      instance.matrix.translation - recorded.translation};
  return length(change * box.centre()) + sizeUnder(box, change.linear) / 2;
}

}  // namespace

Replay replay(std::span<const std::uint8_t> recording, const Progress& given_progress, int threads) {
  const WatchedProgress progress(given_progress);
  const Journal journal = decode(recording);
  Replay result{sceneOf(journal, threads), journal.grabbed, {}, {}};
  const World& world = result.scene.state()->world;
  const auto session = DragSession::grab(result.scene, journal.grabbed, journal.options);
  for (const Journal::Entry& entry : journal.entries) {
    const std::size_t index = result.events.size();
    report(progress, shareOf(index, journal.entries.size()));
    if (entry.edited) applyEdit(result.scene, entry.placings);
    session->setSnap(entry.snap);
    const bool paused = entry.status == Status::kUnfinished;
    const auto began = Deadline::clock::now();
    const DragResult played =
        session->play(entry.event, paused ? std::min(entry.steps, Budget::kMaxSteps) : Budget::kMaxSteps);
    const std::chrono::duration<double> spent = Deadline::clock::now() - began;
    const double off = deviation(world.instance(journal.grabbed[0]), entry.matrix) +
                       length(sumOfPositions(world, played.pushed) - entry.pushed_sum);
    result.events.push_back(
        {entry.event.kind, entry.status, played.status, entry.seconds, spent.count(), off});
    if (!result.first_difference && (played.status != entry.status || off != 0))
      result.first_difference = index;
  }
  return result;
}

}  // namespace jostle
