#include "core/school_inputs.h"

#include <set>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

FishOverride overrideOf(const OverrideInput& input, int index, const Tracks& tracks) {
  FishOverride changes;
  for (const auto& [name, value] : input.controls) {
    if (value >= 0) overrideControls().set(changes, name, value);
  }
  // Every override has a size, so the default must leave the fish its share of the school's size variation.
  if (changes.size == 1) changes.size.reset();
  if (input.target) changes.target = tracks.keysOr({TrackId::kFishTarget, index}, *input.target);
  if (input.leap) changes.leaps = {*input.leap};
  return changes;
}

/// An artist adds times in any order, and may add one twice.
std::vector<double> inOrderOnce(const std::vector<double>& times) {
  const std::set<double> distinct(times.begin(), times.end());
  return {distinct.begin(), distinct.end()};
}

void describeFish(const SchoolInputs& inputs, const Tracks& tracks, ShotDescription& shot) {
  // Of two overrides for one fish, the later wins.
  for (const auto& [index, one] : inputs.overrides) shot.overrides[one.fish] = overrideOf(one, index, tracks);
  for (const CueInput& cue : inputs.cues) shot.overrides[cue.fish].leaps.push_back(cue.time);
  for (auto& [fish, changes] : shot.overrides) changes.leaps = inOrderOnce(changes.leaps);

  std::map<std::pair<std::int64_t, double>, int> in_order;
  for (const auto& [index, mark] : inputs.marks) {
    const auto [other, is_new] = in_order.emplace(std::pair{mark.fish, mark.time}, index);
    if (is_new) continue;
    throw InputError("marks[" + std::to_string(other->second) + "] and marks[" + std::to_string(index) +
                     "] are both for fish " + std::to_string(mark.fish) +
                     " on the same frame; give one of them another frame or another fish");
  }
  for (const auto& [when, index] : in_order) {
    const MarkInput& mark = inputs.marks.at(index);
    Keys<Vec3>& marks = shot.overrides[mark.fish].marks;
    marks.times.push_back(mark.time);
    marks.values.push_back(valueAt(tracks.keysOr({TrackId::kMark, index}, mark.position), mark.time));
  }
}

void describeObstacles(const SchoolInputs& inputs, const Tracks& tracks, ShotDescription& shot) {
  for (const auto& [index, placed] : inputs.obstacles) {
    const auto& [mesh, current] = placed;
    Keys<Matrix4> matrices = tracks.matricesOr({TrackId::kObstacleMatrix, index}, current);
    if (matrices.times.size() == 1) {
      shot.obstacles.emplace_back(mesh, matrices.values.front());
    } else if (!mesh.triangles().empty()) {  // A deleted object leaves its element, and for a while its keys.
      shot.moving_obstacles.push_back({mesh, std::move(matrices)});
    }
  }
}

SchoolShape shapeOf(const SchoolInputs& inputs, const Tracks& tracks, double kind, double mesh, double time) {
  SchoolShape shape;
  // A key that is not stepped passes through the values between, and may overshoot.
  const auto last_kind = static_cast<double>(shapeControls().spec("shape").choices.size() - 1);
  shapeControls().set(shape, "shape", std::clamp(std::round(kind), 0.0, last_kind));
  if (shape.kind != ShapeKind::kMesh) return shape;
  const auto index = static_cast<int>(mesh);
  const auto found = inputs.shape_meshes.find(index);
  if (found == inputs.shape_meshes.end() || found->second.first.triangles().empty()) {
    throw InputError("its shape is Mesh, but it has no shape mesh number " + std::to_string(index) +
                     "; add a closed mesh under Shape, or choose another shape");
  }
  shape.mesh = found->second.first;
  shape.matrix = withOrigin(tracks.matrixAt({TrackId::kShapeMatrix, index}, found->second.second, time), {});
  return shape;
}

/// There is a key wherever the shape becomes another.
Keys<SchoolShape> shapesOf(const SchoolInputs& inputs, const Tracks& tracks) {
  const Keys<Vec3> kinds = tracks.keysOr({TrackId::kShape}, {inputs.controls.at("shape"), 0, 0});
  const Keys<Vec3> meshes =
      tracks.keysOr({TrackId::kShapeMeshIndex}, {inputs.controls.at("shape_mesh_index"), 0, 0});
  std::set<double> times{inputs.start_time};
  for (const Keys<Vec3>* keys : {&kinds, &meshes})
    times.insert(std::upper_bound(keys->times.begin(), keys->times.end(), inputs.start_time),
                 keys->times.end());
  Keys<SchoolShape> shapes;
  SchoolShape before;
  double mesh_before = 0;
  for (const double time : times) {
    const double mesh = std::round(valueAt(meshes, time).x);
    const SchoolShape shape = shapeOf(inputs, tracks, valueAt(kinds, time).x, mesh, time);
    if (shape.kind == before.kind && (!shape.mesh || mesh == mesh_before)) continue;
    mesh_before = mesh;
    shapes.times.push_back(time);
    shapes.values.push_back(before = shape);
  }
  return shapes;
}

}  // namespace

ShotDescription describe(const SchoolInputs& inputs) {
  if (!inputs.failure.empty()) throw InputError(inputs.failure);
  if (!inputs.water.refusal.empty()) throw InputError(inputs.water.refusal);
  const Tracks tracks = Tracks::decode(inputs.keys);
  ShotDescription shot;
  shot.in_body_lengths = shot.lenient = true;
  for (const ControlSpec& spec : schoolControls().specs()) {
    if ((spec.hosts & kMaya) != 0)
      schoolControls().set(shot.settings, spec.name, inputs.controls.at(spec.name));
  }
  shot.settings.start = inputs.start;
  shot.settings.start_time = inputs.start_time;
  shot.settings.up = upOf(inputs.controls);
  shot.swell_angle = inputs.controls.at("swell_angle");
  shot.keys = tracks.controlKeys();
  if (inputs.leader) shot.target = tracks.leaderOr(*inputs.leader);
  shot.path = inputs.path;
  shot.closed = inputs.closed;
  for (const auto& [index, one] : inputs.repellers) {
    shot.repellers.push_back({tracks.keysOr({TrackId::kRepeller, index}, one.position),
                              one.radius * shot.settings.length, one.startle});
  }
  describeObstacles(inputs, tracks, shot);
  describeFish(inputs, tracks, shot);
  shot.surface = inputs.water.surface;
  shot.shapes = shapesOf(inputs, tracks);
  shot.bursts = {inOrderOnce(inputs.bursts), inputs.controls.at("spread")};
  return shot;
}

double earliestTime(const SchoolInputs& inputs) {
  const ShotDescription shot = describe(inputs);
  double earliest = inputs.start_time;
  const auto take = [&](const std::vector<double>& times) {
    if (!times.empty()) earliest = std::min(earliest, times.front());
  };
  take(shot.bursts.times);
  for (const auto& [fish, changes] : shot.overrides) {
    take(changes.leaps);
    take(changes.marks.times);
  }
  return earliest;
}

std::vector<std::string> describeAbsentFish(const SchoolInputs& inputs) {
  const ShotDescription shot = describe(inputs);
  std::vector<std::string> sentences;
  for (const auto& [fish, changes] : shot.overrides) {
    if (fish >= 0 && fish < shot.settings.count) continue;
    sentences.push_back("The school has " + std::to_string(shot.settings.count) +
                        " fish, counted from 0, so the directions for fish " + std::to_string(fish) +
                        " do nothing.");
  }
  return sentences;
}

}  // namespace jostle::maya
