#include "plugin/school_samples.h"

#include <maya/MDoubleArray.h>
#include <maya/MFnDoubleArrayData.h>

#include "plugin/meshes.h"
#include "plugin/shared_data.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

std::vector<double> storedKeys(const SchoolNode& school) {
  MObject data = school.plug(SchoolNode::attributes().keys).asMObject();
  if (data.isNull()) return {};
  const MDoubleArray array = MFnDoubleArrayData(data).array();
  std::vector<double> stored(array.length());
  if (!stored.empty()) array.get(stored.data());
  return stored;
}

std::string quotedSource(const MPlug& plug) {
  return '"' + toString(MFnDependencyNode(plug.source().node()).name()) + '"';
}

void sampleKeys(SchoolNode& school) {
  const std::vector<double> stored = storedKeys(school);
  Tracks tracks;
  try {
    tracks = Tracks::decode(stored);
  } catch (const InputError&) {
    if (stored[0] > Tracks::kVersion) throw;
  }
  SchoolSources(school, SampledPart::kKeys).sampleInto(tracks);
  storeKeys(school, tracks);
}

SampledWater recordWater(SchoolNode& school) {
  const SchoolAttributes& a = SchoolNode::attributes();
  const SchoolSources sources(school, SampledPart::kWater);
  Tracks& tracks = school.watch().water_tracks;
  if (sources.all().empty()) {
    tracks = {};
    return {};
  }
  const MPlug mesh = school.plug(a.water_mesh);
  try {
    const Observation seen = sources.observe();
    WaterRecorder recorder(framesToSample(seen.first, seen.last).size(), seen.fps);
    sources.sampleInto(tracks, [&](double frame) {
      const MObject data = mesh.asMObject();
      if (recorder.isEmpty()) recorder.setTriangles(triangulateData(data).triangles());
      recorder.add(frame, pointsOfData(data), toMatrix4(matrixOf(school.plug(a.water_matrix))));
    });
    return recorder.finish();
  } catch (const InputError& error) {
    return {.refusal = quotedSource(mesh) + " cannot be the water: " + error.what()};
  }
}

void sampleWater(SchoolNode& school) {
  const SampledWater water = recordWater(school);
  MPlug plug = school.plug(SchoolNode::attributes().sampled_water);
  // The engine knows a surface by its identity, so an equal one would make it swim the whole take again.
  const auto old = SharedData::valueIn<SampledWater>(plug.asMObject());
  if (water.fingerprint == old.fingerprint && water.refusal == old.refusal) return;
  check(plug.setMObject(SharedData::holding(water)), "store a school's water");
}

void sampleRest(SchoolNode& school) {
  const SchoolSources sources(school, SampledPart::kRest);
  SchoolWatch& watch = school.watch();
  RestMeshes rest;
  bool is_start = true;
  sources.sampleInto(watch.rest_tracks, [&](double /*frame*/) {
    if (!std::exchange(is_start, false)) return;
    for (const auto& [id, plug] : sources.all()) {
      if (!watch.may_deform.contains(id)) continue;
      Fingerprint content;
      const Mesh mesh = readMeshData(plug.asMObject(), school.meshCache(), &content);
      rest.emplace(id, RestMesh{mesh, content.value(),
                                quotedSource(plug) + " deforms, so the school takes it at rest, as it is on "
                                                     "the start frame, and follows only its transform."});
    }
  });
  std::erase_if(rest, [&](const auto& one) { return !watch.rest_tracks.moves(one.first); });

  MPlug plug = school.plug(SchoolNode::attributes().rest_meshes);
  const auto old = SharedData::valueIn<RestMeshes>(plug.asMObject());
  if (rest == old) return;
  check(plug.setMObject(SharedData::holding(rest)), "store a school's meshes");
  for (const auto& [id, one] : rest) {
    if (!old.contains(id)) school.warn(one.notice);
  }
}

}  // namespace

Tracks tracksOf(SchoolNode& school, SampledPart part) {
  if (part == SampledPart::kKeys) return Tracks::decode(storedKeys(school));
  return part == SampledPart::kWater ? school.watch().water_tracks : school.watch().rest_tracks;
}

void storeKeys(const SchoolNode& school, const Tracks& tracks) {
  const std::vector<double> stored = tracks.encode();
  if (stored == storedKeys(school)) return;
  check(school.plug(SchoolNode::attributes().keys).setMObject(dataOf(stored)), "store a school's keys");
}

void samplePart(SchoolNode& school, SampledPart part) {
  if (part == SampledPart::kKeys) sampleKeys(school);
  if (part == SampledPart::kWater) sampleWater(school);
  if (part == SampledPart::kRest) sampleRest(school);
}

}  // namespace jostle::maya
