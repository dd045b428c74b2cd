#include "performance.h"

#include <ctime>

namespace jostle::soak {
namespace {

/// An event that needs more sweeps than this has hung.
constexpr std::uint32_t kMaxSweeps = 100000;
constexpr std::uint32_t kSweepsPerCall = 20000;

/// Ids only ascend, so any that the recording skips are used up first.
void addAs(Scene& scene, ObjectId id, const Mesh& mesh, const Matrix4& matrix) {
  for (ObjectId added = scene.add(mesh, matrix); added != id; added = scene.add(mesh, matrix)) {
    if (added > id) throw std::runtime_error("the recording uses id " + std::to_string(id) + " twice");
    scene.remove(added);
  }
}

Poses posesIn(const Scene& scene) {
  Poses poses;
  for (const ObjectId id : scene.ids()) poses[id] = toAffine(scene.matrix(id));
  return poses;
}

void apply(const Edit& edit, Scene& scene) {
  if (!edit.object) return scene.remove(edit.id);
  const Matrix4 matrix = edit.onto ? scene.matrix(*edit.onto) : toMatrix(edit.object->matrix);
  if (posesIn(scene).contains(edit.id)) return scene.setMatrix(edit.id, matrix);
  addAs(scene, edit.id, edit.object->mesh, matrix);
}

DragResult call(Drag& drag, const Event& event) {
  if (event.kind == EventKind::kMove) return drag.move(event.vector, event.through);
  if (event.kind == EventKind::kRotate) return drag.rotate(event.vector, event.angle, event.through);
  return drag.scale(event.vector, event.through);
}

Performance::Played play(Scene& scene, Drag& drag, const Event& event, std::uint32_t most_calls) {
  for (const Edit& edit : event.edits) apply(edit, scene);
  Performance::Played played;
  Poses poses = posesIn(scene);
  const std::clock_t began = std::clock();
  do {
    played.result = call(drag, event);
    Poses moved;
    for (auto& [id, pose] : poses) {
      const Affine now = toAffine(scene.matrix(id));
      if (now != pose) moved[id] = pose = now;
    }
    if (!moved.empty()) played.path.push_back(std::move(moved));
  } while (played.result.status == Status::kUnfinished && --most_calls > 0);
  played.seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  return played;
}

}  // namespace

Scene sceneOf(const Recording& recording) {
  Scene scene(recording.room.linear.column[1]);
  for (const auto& [id, object] : recording.objects) addAs(scene, id, object.mesh, toMatrix(object.matrix));
  return scene;
}

Performance perform(const Recording& recording) {
  Scene scene = sceneOf(recording);
  Drag drag(scene, recording.grabbed, recording.options);
  const std::uint32_t most_calls = kMaxSweeps / (recording.options.time_budget > 0 ? 1 : kSweepsPerCall);
  Performance performance;
  for (const Event& event : recording.events)
    performance.events.push_back(play(scene, drag, event, event.patience > 0 ? event.patience : most_calls));
  performance.ended = posesIn(scene);
  drag.cancel();
  performance.cancelled = posesIn(scene);
  performance.replays = !recording.options.record || !replay(drag.recording()).first_difference;
  return performance;
}

}  // namespace jostle::soak
