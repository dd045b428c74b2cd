#include "plugin/school_sources.h"

#include <maya/MAnimControl.h>
#include <maya/MDGContext.h>
#include <maya/MDGContextGuard.h>
#include <maya/MIntArray.h>
#include <maya/MSelectionList.h>
#include <maya/MTime.h>

#include "core/algebra.h"
#include "plugin/meshes.h"
#include "plugin/school_upstream.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

class Sampling {
 public:
  Sampling() { ++count(); }
  Sampling(const Sampling&) = delete;
  Sampling& operator=(const Sampling&) = delete;
  Sampling(Sampling&&) = delete;
  Sampling& operator=(Sampling&&) = delete;
  ~Sampling() { --count(); }

  static int& count() {
    static int running = 0;
    return running;
  }
};

bool holdsNumber(TrackId id) {
  return id.kind == TrackId::kControl || id.kind == TrackId::kShape || id.kind == TrackId::kShapeMeshIndex;
}

bool holdsMatrix(TrackId id) {
  return id.kind == TrackId::kObstacleMatrix || id.kind == TrackId::kShapeMatrix ||
         id.kind == TrackId::kWaterMatrix;
}

bool holdsMesh(TrackId id) {
  return id.kind == TrackId::kObstacleMesh || id.kind == TrackId::kShapeMesh ||
         id.kind == TrackId::kWaterMesh;
}

/// A set may have thousands of rocks, so a mesh or its matrix is read on each frame only if it may change.
bool needsEachFrame(const SchoolSources::Source& source) {
  return !(holdsMesh(source.id) || holdsMatrix(source.id)) || mayChangeWithTime(source.plug);
}

double lastRendered() {
  MSelectionList list;
  MPlug end;
  const bool found = list.add("defaultRenderGlobals.endFrame") && list.getPlug(0, end);
  return found ? end.asMTime().as(MTime::uiUnit()) : 0;
}

}  // namespace

bool isSampling() { return Sampling::count() > 0; }

SchoolSources::SchoolSources(SchoolNode& school, SampledPart part) : school_(school), part_(part) {
  const SchoolAttributes& a = SchoolNode::attributes();
  if (part == SampledPart::kKeys) {
    addKeyed();
  } else if (part == SampledPart::kRest) {
    addEach(TrackId::kObstacleMesh, a.obstacles, a.obstacle_mesh);
    addEach(TrackId::kShapeMesh, a.shape_meshes, a.shape_mesh);
  } else {
    add({TrackId::kWaterMesh}, school.plug(a.water_mesh));
    if (!sources_.empty()) add({TrackId::kWaterMatrix}, school.plug(a.water_matrix));
  }
}

void SchoolSources::addKeyed() {
  const SchoolAttributes& a = SchoolNode::attributes();
  add({TrackId::kLeader}, school_.plug(a.leader_matrix));
  int control = 0;  // the engine's keyable controls stand in the order of jostle::Control
  for (std::size_t k = 0; k < a.controls.size(); ++k) {
    const ControlSpec& spec = schoolAttributes()[k];
    if (!spec.keyable) continue;
    const std::string_view name = spec.name;
    add(name == "shape"              ? TrackId{TrackId::kShape}
        : name == "shape_mesh_index" ? TrackId{TrackId::kShapeMeshIndex}
                                     : TrackId{TrackId::kControl, control++},
        school_.plug(a.controls[k]));
  }
  addEach(TrackId::kRepeller, a.repellers, a.repeller_matrix);
  addEach(TrackId::kFishTarget, a.overrides, a.fish_target);
  addEach(TrackId::kMark, a.marks, a.mark_matrix);
  addEach(TrackId::kObstacleMatrix, a.obstacles, a.obstacle_matrix);
  addEach(TrackId::kShapeMatrix, a.shape_meshes, a.shape_matrix);
}

void SchoolSources::add(TrackId id, const MPlug& plug) {
  if (plug.isDestination()) sources_.push_back({id, plug});
}

void SchoolSources::addEach(TrackId::Kind kind, const MObject& array, MObject child) {
  MPlug whole = school_.plug(array);
  MIntArray indices;
  whole.getExistingArrayAttributeIndices(indices);
  for (unsigned k = 0; k < indices.length(); ++k)
    add({kind, indices[k]}, whole.elementByLogicalIndex(static_cast<unsigned>(indices[k])).child(child));
}

std::vector<Vec3> SchoolSources::read(const Source& source) const {
  if (holdsNumber(source.id)) return {{source.plug.asDouble(), 0, 0}};
  if (holdsMesh(source.id)) {
    // The node reads a rigid mesh itself, so there is nothing to compare it with.
    const bool is_rigid = part_ == SampledPart::kRest && !school_.watch().may_deform.contains(source.id);
    return {is_rigid ? Vec3{} : asSample(fingerprintOfPoints(source.plug.asMObject()))};
  }
  const Matrix4 matrix = toMatrix4(matrixOf(source.plug));
  if (!holdsMatrix(source.id)) return {column(matrix, 3)};
  return {column(matrix, 0), column(matrix, 1), column(matrix, 2), column(matrix, 3)};
}

Observation SchoolSources::observe() const {
  Observation seen;
  seen.fps = framesASecond();
  seen.first = school_.plug(SchoolNode::attributes().start_frame).asMTime().as(MTime::uiUnit());
  seen.last = std::max(MAnimControl::animationEndTime().as(MTime::uiUnit()), lastRendered());
  seen.time = MAnimControl::currentTime().as(MTime::kSeconds);
  for (const Source& source : sources_) {
    seen.sources.push_back(tagOf(source.plug.source().node()));
    int column = 0;
    for (const Vec3 value : read(source)) {
      seen.ids.push_back(holdsMatrix(source.id) ? source.id.ofColumn(column++) : source.id);
      seen.values.push_back(value);
    }
  }
  return seen;
}

Observation SchoolSources::observeAt(const MTime& time) const {
  const MDGContext context(time);
  const MDGContextGuard guard(context);
  Observation seen = observe();
  seen.time = time.as(MTime::kSeconds);
  return seen;
}

bool SchoolSources::dependOnAny(const std::set<unsigned>& tags) const {
  if (sources_.empty()) return false;
  // The school's time counts too, since a warp of the scene's time is connected to that node.
  std::vector<MPlug> roots{school_.plug(SchoolNode::attributes().time)};
  for (const Source& source : sources_) roots.push_back(source.plug);
  return isAnyUpstream(tags, roots);
}

void SchoolSources::sampleInto(Tracks& tracks, const std::function<void(double)>& on_frame) const {
  const Sampling running;
  std::vector<bool> changes;
  std::set<TrackId> changing;
  for (const Source& source : sources_) {
    changes.push_back(needsEachFrame(source));
    if (changes.back()) changing.insert(source.id);
  }
  if (part_ == SampledPart::kRest) school_.watch().may_deform = changing;
  const Observation seen = observe();
  const auto read_at = [&](double frame) {
    std::vector<Vec3> values = seen.values;
    if (changing.empty() && (frame != seen.first || !on_frame)) return values;
    const MDGContext context(MTime(frame, MTime::uiUnit()));
    const MDGContextGuard guard(context);
    auto next = values.begin();
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      if (changes[k]) std::ranges::copy(read(sources_[k]), next);
      next += holdsMatrix(sources_[k].id) ? TrackId::kColumns : 1;
    }
    if (on_frame) on_frame(frame);
    return values;
  };
  ProgressBar bar;
  tracks.sample(seen.ids, seen.first, seen.last, seen.fps, read_at,
                changing.empty() ? Progress() : bar.listener());
}

}  // namespace jostle::maya
