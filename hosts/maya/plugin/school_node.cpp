#include "plugin/school_node.h"

#include <maya/MAngle.h>
#include <maya/MArrayDataHandle.h>
#include <maya/MDataBlock.h>
#include <maya/MDataHandle.h>
#include <maya/MDistance.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnArrayAttrsData.h>
#include <maya/MFnDoubleArrayData.h>
#include <maya/MFnMeshData.h>
#include <maya/MFnNurbsCurve.h>
#include <maya/MNodeCacheSetupInfo.h>
#include <maya/MPoint.h>
#include <maya/MTime.h>
#include <maya/MVectorArray.h>

#include <cmath>
#include <iostream>
#include <utility>

#include "plugin/attributes.h"
#include "plugin/fish_node.h"
#include "plugin/meshes.h"
#include "plugin/session.h"
#include "plugin/shared_data.h"

namespace jostle::maya {
namespace {

constexpr int kPointsForEachSpan = 12;

double secondsOf(const MDataHandle& handle) { return handle.asTime().as(MTime::kSeconds); }

double numberOf(const MDataHandle& handle, const ControlSpec& spec) {
  if (spec.kind == ControlKind::kSwitch) return handle.asBool() ? 1 : 0;
  if (spec.kind == ControlKind::kChoice) return handle.asShort();
  if (spec.kind == ControlKind::kWhole) return handle.asInt();
  if (spec.unit == ControlUnit::kDistance) return handle.asDistance().asCentimeters();
  if (spec.unit == ControlUnit::kAngle) return handle.asAngle().asRadians();
  return handle.asDouble();
}

void readPath(MDataHandle handle, SchoolInputs& inputs) {
  if (handle.data().isNull()) return;
  MObject data = handle.asNurbsCurveTransformed();  // whose own space is the world
  MStatus status;
  const MFnNurbsCurve curve(data, &status);
  double first = 0, last = 0;
  if (!status || curve.numSpans() == 0 || !curve.getKnotDomain(first, last)) return;
  inputs.closed = curve.form() != MFnNurbsCurve::kOpen;
  const int steps = kPointsForEachSpan * curve.numSpans();
  for (int k = 0; k < steps + (inputs.closed ? 0 : 1); ++k) {
    MPoint point;
    const double parameter = std::min(last, first + (last - first) * k / steps);
    check(curve.getPointAtParam(parameter, point), "read the path");
    inputs.path.push_back({point.x, point.y, point.z});
  }
}

void readTimedDirections(MDataBlock& data, SchoolInputs& inputs) {
  const SchoolAttributes& a = SchoolNode::attributes();
  forEachElement(data, a.cues, [&](int /*index*/, MDataHandle& one) {
    inputs.cues.push_back({one.child(a.cue_fish).asInt(), secondsOf(one.child(a.cue_frame))});
  });
  forEachElement(data, a.marks, [&](int index, MDataHandle& one) {
    inputs.marks[index] = {one.child(a.mark_fish).asInt(), secondsOf(one.child(a.mark_frame)),
                           originOf(one.child(a.mark_matrix).asMatrix())};
  });
  forEachElement(data, a.bursts, [&](int /*index*/, MDataHandle& one) {
    inputs.bursts.push_back(secondsOf(one.child(a.burst_frame)));
  });
}

std::vector<std::shared_ptr<const SchoolInputs>> readSpecies(MDataBlock& data) {
  const SchoolAttributes& a = SchoolNode::attributes();
  // Maya does not say that it keeps the elements in order.
  std::map<int, std::shared_ptr<const SchoolInputs>> by_index;
  forEachElement(data, a.yields_to, [&](int index, MDataHandle& one) {
    by_index[index] = SharedData::find<SchoolInputs>(one.child(a.yield_school).data());
  });
  std::vector<std::shared_ptr<const SchoolInputs>> others;
  for (const auto& [index, other] : by_index) {
    if (other) others.push_back(other);
  }
  return others;
}

/// An array whose elements are each a mesh and its matrix.
struct MeshList {
  TrackId::Kind kind;
  MObject array, mesh, matrix;
  PlacedMeshes SchoolInputs::*placed;
};

std::array<MeshList, 2> meshLists() {
  const SchoolAttributes& a = SchoolNode::attributes();
  return {
      {{TrackId::kObstacleMesh, a.obstacles, a.obstacle_mesh, a.obstacle_matrix, &SchoolInputs::obstacles},
       {TrackId::kShapeMesh, a.shape_meshes, a.shape_mesh, a.shape_matrix, &SchoolInputs::shape_meshes}}};
}

MObject instancerData(const InstanceArrays& arrays) {
  MFnArrayAttrsData data;
  MObject made = data.create();
  for (const auto& [name, vectors] : {std::pair{"position", &arrays.positions},
                                      {"rotation", &arrays.rotations},
                                      {"scale", &arrays.scales},
                                      {"velocity", &arrays.velocities}}) {
    if (vectors->size() != arrays.ids.size()) continue;
    MVectorArray array = data.vectorArray(name);  // which refers to the data's own
    for (const Vec3 vector : *vectors) array.append(toMaya(vector));
  }
  const auto addNumbers = [&](const std::string& name, const std::vector<double>& numbers) {
    MDoubleArray array = data.doubleArray(toMaya(name));
    for (const double number : numbers) array.append(number);
  };
  addNumbers("id", arrays.ids);
  addNumbers("objectIndex", arrays.shapes);
  for (const auto& [name, numbers] : arrays.values) addNumbers(name, numbers);
  return made;
}

MObject meshData(const SchoolMesh& mesh) {
  if (mesh.faces.counts.empty()) return MFnMeshData().create();
  MObject made = newMeshData(mesh.faces);
  if (!mesh.randoms.empty()) addGreys(made, kRandomName, mesh.randoms, mesh.faces);
  return made;
}

}  // namespace

SchoolNode& SchoolNode::named(const std::string& name) {
  SchoolNode* school = of(nodeNamed(name));
  if (school == nullptr) throw InputError('"' + name + "\" is not a jostleSchool node");
  return *school;
}

SchoolNode* SchoolNode::of(const MObject& node) {
  const MFnDependencyNode found(node);
  return found.typeId() == MTypeId(kSchoolId) ? static_cast<SchoolNode*>(found.userNode()) : nullptr;
}

SchoolNode::~SchoolNode() { session().schools.erase(this); }

void SchoolNode::postConstructor() {
  setExistWithoutInConnections(true);
  guarded([&] {
    session().schools.insert(this);
    // A file leaves out a value that is at its default, so the default is the motion of the schools that were
    // saved without one, and a new school must be given its own.
    if (!isFileBusy()) check(plug(attributes().motion).setInt(kSchoolMotion), "number a school's motion");
  });
}

void SchoolNode::getCacheSetup(const MEvaluationNode& node, MNodeCacheDisablingInfo& disabling,
                               MNodeCacheSetupInfo& setup, MObjectArray& monitored) const {
  MPxNode::getCacheSetup(node, disabling, setup, monitored);
  setup.setPreference(MNodeCacheSetupInfo::kWantToCacheByDefault, true);
}

void SchoolNode::warn(const std::string& text) const {
  MGlobal::displayWarning(name() + ": " + toMaya(text));
}

void SchoolNode::tellOfMotion() {
  if (std::exchange(told_of_motion_, true)) return;
  MPlug motion = plug(attributes().motion);
  const std::string notice = motionNotice(motion.asInt());
  if (notice.empty()) return;
  warn(notice);
  motion.setInt(kSchoolMotion);  // If that is locked, the notice only comes again at the next opening.
}

StampedMeshes SchoolNode::readMeshes(MDataBlock& data) {
  const auto rest = SharedData::valueIn<RestMeshes>(data.inputValue(attributes().rest_meshes).data());
  StampedMeshes read;
  Fingerprint sum;
  for (const MeshList& list : meshLists()) {
    forEachElement(data, list.array, [&](int index, MDataHandle& one) {
      const TrackId id{list.kind, index};
      sum.add(static_cast<double>(id.kind)).add(index);
      const MObject mesh = one.child(list.mesh).asMesh();
      // A mesh that has been deleted must not live on as its shape at rest.
      const auto resting = mesh.isNull() ? rest.end() : rest.find(id);
      if (resting == rest.end()) {
        read.meshes.emplace(id, readMeshData(mesh, mesh_cache_, &sum));
      } else {
        read.meshes.emplace(id, resting->second.mesh);
        sum.add<std::uint64_t>(std::array{resting->second.fingerprint});
      }
    });
  }
  read.stamp = static_cast<double>(sum.value() >> 11U);  // the 53 bits that a double holds
  latest_meshes_.keep(read);
  return read;
}

void SchoolNode::placeMeshes(MDataBlock& data, SchoolInputs& inputs) {
  // Another context may have read other meshes since the stamp was computed.
  std::map<TrackId, Mesh> known =
      latest_meshes_.find(data.inputValue(attributes().obstacle_stamp).asDouble());
  for (const MeshList& list : meshLists()) {
    std::map<int, Matrix4> matrices;
    forEachElement(data, list.array, [&](int index, MDataHandle& one) {
      matrices[index] = toMatrix4(one.child(list.matrix).asMatrix());
    });
    for (const auto& [index, matrix] : matrices) {
      if (!known.contains({list.kind, index})) known = readMeshes(data).meshes;
      (inputs.*list.placed).emplace(index, std::pair{known.at({list.kind, index}), matrix});
    }
  }
}

MStatus SchoolNode::computeStamp(MDataBlock& data) {
  double stamp = 0;
  try {
    stamp = readMeshes(data).stamp;
  } catch (const std::exception&) {
    stamp = -1;  // No meshes have this stamp, so each output reads them itself, and reports the failure.
  }
  data.outputValue(attributes().obstacle_stamp).set(stamp);
  return data.setClean(attributes().obstacle_stamp);
}

SchoolInputs SchoolNode::readInputs(MDataBlock& data) {
  const SchoolAttributes& a = attributes();
  SchoolInputs inputs;
  inputs.identity = reinterpret_cast<std::uintptr_t>(this);
  for (std::size_t k = 0; k < a.controls.size(); ++k) {
    const ControlSpec& spec = schoolAttributes()[k];
    inputs.controls[spec.name] = numberOf(data.inputValue(a.controls[k]), spec);
  }
  inputs.start = originOf(data.inputValue(a.start_matrix).asMatrix());
  inputs.start_time = secondsOf(data.inputValue(a.start_frame));
  const Vec3 leader = originOf(data.inputValue(a.leader_matrix).asMatrix());
  if (data.inputValue(a.use_leader).asBool()) inputs.leader = leader;
  readPath(data.inputValue(a.path), inputs);
  if (MObject keys = data.inputValue(a.keys).data(); !keys.isNull()) {
    const MDoubleArray stored = MFnDoubleArrayData(keys).array();
    inputs.keys.resize(stored.length());
    if (!inputs.keys.empty()) stored.get(inputs.keys.data());
  }
  placeMeshes(data, inputs);
  inputs.water = SharedData::valueIn<SampledWater>(data.inputValue(a.sampled_water).data());
  readTimedDirections(data, inputs);
  inputs.yields_to = readSpecies(data);
  forEachElement(data, a.repellers, [&](int index, MDataHandle& one) {
    inputs.repellers[index] = {originOf(one.child(a.repeller_matrix).asMatrix()),
                               one.child(a.repeller_radius).asDouble(),
                               one.child(a.repeller_startle).asBool()};
  });
  forEachElement(data, a.overrides, [&](int index, MDataHandle& one) {
    OverrideInput& fish = inputs.overrides[index];
    fish.fish = one.child(a.fish_id).asInt();
    for (std::size_t k = 0; k < a.fish_controls.size(); ++k) {
      const ControlSpec& spec = overrideAttributes()[k];
      fish.controls[spec.name] = numberOf(one.child(a.fish_controls[k]), spec);
    }
    if (one.child(a.fish_use_target).asBool()) fish.target = originOf(one.child(a.fish_target).asMatrix());
    if (one.child(a.fish_use_leap).asBool()) fish.leap = secondsOf(one.child(a.fish_leap));
  });
  return inputs;
}

MStatus SchoolNode::computeSchool(MDataBlock& data) {
  SchoolInputs inputs;
  try {
    inputs = readInputs(data);
  } catch (const std::exception& error) {
    inputs.identity = reinterpret_cast<std::uintptr_t>(this);
    inputs.failure = error.what();
  }
  try {
    data.outputValue(attributes().out_school).set(SharedData::holding(std::move(inputs)));
  } catch (const std::exception&) {
    return MS::kFailure;
  }
  return data.setClean(attributes().out_school);
}

MStatus SchoolNode::compute(const MPlug& plug, MDataBlock& data) {
  const SchoolAttributes& a = attributes();
  if (plug == a.obstacle_stamp) return computeStamp(data);
  if (plug == a.out_school) return computeSchool(data);
  for (const MObject& one : a.timedOutputs()) {
    if (plug == one) return computeDrawing(one, data);
  }
  return MS::kUnknownParameter;
}

MStatus SchoolNode::computeDrawing(const MObject& wanted, MDataBlock& data) {
  const SchoolAttributes& a = attributes();
  // A school that cannot be computed is shown empty.
  InstanceArrays arrays;
  std::array<InstanceArrays, kSprayKinds.size()> spray;
  SchoolMesh mesh;
  const bool is_spray = std::ranges::find(a.out_spray, wanted) != a.out_spray.end();
  try {
    const MTime time = data.inputValue(a.time).asTime();
    const double whole_frame =
        MTime(std::round(time.as(MTime::uiUnit())), MTime::uiUnit()).as(MTime::kSeconds);
    const double seconds = time.as(MTime::kSeconds);
    const SchoolInputs inputs = readInputs(data);
    const std::shared_ptr<const FishModel> model = modelIn(data.inputValue(a.model).data());
    simulation_.with(inputs, [&](School& school) {
      if (wanted == a.out_fish) {
        arrays = fishInstances(school, model->poses, seconds, whole_frame);
      } else if (wanted == a.out_mesh) {
        mesh = schoolMesh(school, *model, seconds);
      } else if (wanted == a.out_water) {
        mesh.faces = facesFrom(waterSurface(school, inputs.controls, inputs.start, seconds));
      } else if (inputs.controls.at("splashes") == 0) {
        return;
      } else if (is_spray) {
        spray = sprayInstances(school, seconds, whole_frame);
      } else {
        arrays = splashInstances(school, seconds);
      }
    });
    report(wanted, {});
  } catch (const std::exception& error) {
    report(wanted, error.what());
  }
  try {
    const auto set = [&](const MObject& attribute, const MObject& value) {
      data.outputValue(attribute).set(value);
      data.setClean(attribute);
    };
    if (is_spray) {
      for (std::size_t k = 0; k < spray.size(); ++k) set(a.out_spray[k], instancerData(spray[k]));
    } else {
      set(wanted, wanted == a.out_mesh || wanted == a.out_water ? meshData(mesh) : instancerData(arrays));
    }
  } catch (const std::exception&) {
    return MS::kFailure;
  }
  return MS::kSuccess;
}

void SchoolNode::report(const MObject& attribute, const std::string& error) {
  const std::lock_guard lock(error_mutex_);
  // One output may fail while the others do not, and their success must not hide that.
  if (error == error_ || (error.empty() && attribute != failed_output_)) return;
  failed_output_ = attribute;
  error_ = error;
  error_shown_ = error.empty();
  if (!error_shown_) std::cerr << "Error: jostleSchool: " << error << '\n';  // for a render's log
}

std::string SchoolNode::takeError() {
  const std::lock_guard lock(error_mutex_);
  return std::exchange(error_shown_, true) ? std::string() : error_;
}

SchoolInputs SchoolNode::currentInputs() {
  MDataBlock data = forceCache();
  return readInputs(data);
}

}  // namespace jostle::maya
