#include <maya/MAngle.h>
#include <maya/MDistance.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnNumericAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>
#include <maya/MTime.h>

#include <cmath>

#include "plugin/attributes.h"
#include "plugin/school_node.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

/// The motion of a school that was saved before motions had numbers.
constexpr int kUnnumberedMotion = 1;

SchoolAttributes& stored() {
  static SchoolAttributes attributes;
  return attributes;
}

/// `Unit` is what the attribute takes its bounds as. An end that is infinite is left open.
template <class Unit, class Function>
void setRange(Function& attribute, const ControlSpec& spec) {
  if (std::isfinite(spec.limits.least)) attribute.setMin(Unit(spec.limits.least));
  if (std::isfinite(spec.limits.most)) attribute.setMax(Unit(spec.limits.most));
  if (std::isfinite(spec.slider.least)) attribute.setSoftMin(Unit(spec.slider.least));
  if (std::isfinite(spec.slider.most)) attribute.setSoftMax(Unit(spec.slider.most));
}

MObject control(const ControlSpec& spec) {
  const char* name = spec.aliases.maya;
  const char* brief = spec.aliases.maya_short;
  const double initial = toNumber(spec.initial);
  MFnNumericAttribute number;
  MFnUnitAttribute unit;
  MObject made;
  if (spec.kind == ControlKind::kChoice) {
    MFnEnumAttribute listed;
    made = listed.create(name, brief, static_cast<short>(initial));
    short index = 0;
    for (const ControlChoice& one : spec.choices) listed.addField(one.label, index++);
  } else if (spec.kind == ControlKind::kSwitch) {
    made = number.create(name, brief, MFnNumericData::kBoolean, initial);
  } else if (spec.unit == ControlUnit::kDistance) {
    made = unit.create(name, brief, MDistance(initial));
    setRange<MDistance>(unit, spec);
  } else if (spec.unit == ControlUnit::kAngle) {
    made = unit.create(name, brief, MAngle(initial));
    setRange<MAngle>(unit, spec);
  } else {
    const bool whole = spec.kind == ControlKind::kWhole;
    made = number.create(name, brief, whole ? MFnNumericData::kInt : MFnNumericData::kDouble, initial);
    setRange<double>(number, spec);
  }
  MFnAttribute attribute(made);
  if (*spec.label != '\0') attribute.setNiceNameOverride(spec.label);
  attribute.setKeyable(spec.keyable);
  attribute.setChannelBox(!spec.keyable);
  return made;
}

MObject onOrOff(const char* name, const char* brief, bool initial) {
  return control({.kind = ControlKind::kSwitch, .initial = initial, .aliases = {name, brief}});
}

MObject fromZero(const char* name, const char* brief, ControlKind kind, double initial) {
  return control(
      {.kind = kind, .initial = initial, .limits = {0, 1e6}, .slider = {0, 20}, .aliases = {name, brief}});
}

/// An element goes with the object that is connected to it. Maya wants that of the array and of each child.
MObject linkedList(const char* name, const char* brief, const std::vector<MObject>& children) {
  MObject made = list(name, brief, children);
  MFnAttribute(made).setDisconnectBehavior(MFnAttribute::kDelete);
  for (const MObject& child : children) MFnAttribute(child).setDisconnectBehavior(MFnAttribute::kDelete);
  return made;
}

MObject hiddenOutput(const char* name, const char* brief) {
  MFnNumericAttribute attribute;
  MObject made = attribute.create(name, brief, MFnNumericData::kDouble);
  attribute.setStorable(false);
  attribute.setWritable(false);
  attribute.setHidden(true);
  return made;
}

}  // namespace

const SchoolAttributes& SchoolNode::attributes() { return stored(); }

MStatus SchoolNode::initialize() {
  return guarded([] {
    SchoolAttributes& a = stored() = {};
    for (const ControlSpec& spec : schoolAttributes()) a.controls.push_back(control(spec));
    for (const ControlSpec& spec : overrideAttributes()) a.fish_controls.push_back(control(spec));
    std::vector<MObject> inputs{
        a.time = frame("time", "tim"),
        a.start_frame = frame("startFrame", "stf"),
        a.start_matrix = matrix("startMatrix", "stm"),
        a.use_leader = onOrOff("useLeader", "uld", true),
        a.leader_matrix = matrix("leaderMatrix", "ldm"),
        a.path = geometry("pathCurve", "pcv", MFnData::kNurbsCurve),
        a.keys = MFnTypedAttribute().create("sampledKeys", "smk", MFnData::kDoubleArray),
    };
    MFnAttribute(a.keys).setHidden(true);
    inputs.insert(inputs.end(), a.controls.begin(), a.controls.end());

    const std::vector<MObject> of_obstacle{
        a.obstacle_mesh = geometry("obstacleMesh", "obm", MFnData::kMesh),
        a.obstacle_matrix = matrix("obstacleMatrix", "obx"),
    };
    const std::vector<MObject> of_repeller{
        a.repeller_matrix = matrix("repellerMatrix", "rpm"),
        a.repeller_radius = fromZero("repellerRadius", "rpr", ControlKind::kNumber, 5),
        a.repeller_startle = onOrOff("repellerStartle", "rps", true),
    };
    std::vector<MObject> of_override{
        a.fish_id = fromZero("fishId", "fid", ControlKind::kWhole, 0),
        a.fish_use_target = onOrOff("fishUseTarget", "fut", false),
        a.fish_target = matrix("fishTargetMatrix", "ftm"),
        a.fish_use_leap = onOrOff("fishUseLeap", "ful", false),
        a.fish_leap = frame("fishLeapFrame", "flf"),
    };
    // Scenes store these two under older words, which the artist need not see.
    MFnAttribute(a.use_leader).setNiceNameOverride("Use Locator");
    MFnAttribute(a.fish_use_target).setNiceNameOverride("Use Own Locator");
    of_override.insert(of_override.begin() + 1, a.fish_controls.begin(), a.fish_controls.end());
    const std::vector<MObject> of_cue{
        a.cue_fish = fromZero("cueFish", "cuf", ControlKind::kWhole, 0),
        a.cue_frame = frame("cueFrame", "cfr"),
    };
    const std::vector<MObject> of_mark{
        a.mark_fish = fromZero("markFish", "mkf", ControlKind::kWhole, 0),
        a.mark_frame = frame("markFrame", "mfr"),
        a.mark_matrix = matrix("markMatrix", "mkx"),
    };
    const std::vector<MObject> of_shape{
        a.shape_mesh = geometry("shapeMesh", "shm", MFnData::kMesh),
        a.shape_matrix = matrix("shapeMatrix", "shx"),
    };
    a.burst_frame = frame("burstFrame", "brf");
    a.yield_school = shared("yieldSchool", "yls");
    inputs.insert(inputs.end(), {
                                    a.obstacles = list("obstacles", "obs", of_obstacle),
                                    a.repellers = linkedList("repellers", "rpl", of_repeller),
                                    a.overrides = list("overrides", "ovr", of_override),
                                    a.cues = list("cues", "cus", of_cue),
                                    a.marks = linkedList("marks", "mks", of_mark),
                                    a.bursts = list("bursts", "brs", {a.burst_frame}),
                                    a.shape_meshes = list("shapeMeshes", "shs", of_shape),
                                    a.yields_to = linkedList("yieldsTo", "ylt", {a.yield_school}),
                                    a.sampled_water = shared("sampledWater", "smw"),
                                    a.rest_meshes = shared("restMeshes", "rms"),
                                    a.obstacle_stamp = hiddenOutput("obstacleStamp", "osm"),
                                });

    const std::vector<MObject> others{
        a.show_ids = onOrOff("showIds", "sid", false),
        a.water_mesh = geometry("waterMesh", "wme", MFnData::kMesh),
        a.water_matrix = matrix("waterMatrix", "wmx"),
        a.motion = MFnNumericAttribute().create("motion", "mot", MFnNumericData::kInt, kUnnumberedMotion),
        a.out_fish = output("outFish", "ofs"),
        a.out_splashes = output("outSplashes", "osp"),
        a.out_water = output("outWater", "owt", MFnData::kMesh),
        a.model = shared("inModel", "imd"),
        a.out_mesh = output("outMesh", "ome", MFnData::kMesh),
        a.out_spray[0] = output("outDroplets", "odr"),
        a.out_spray[1] = output("outRings", "org"),
        a.out_spray[2] = output("outCrowns", "ocr"),
        a.out_school = shared("outSchool", "osc"),
    };
    MFnAttribute(a.model).setDisconnectBehavior(MFnAttribute::kReset);
    MFnAttribute(a.motion).setHidden(true);
    MFnAttribute(a.out_school).setWritable(false);
    for (const auto& some : {others, inputs}) {
      for (const MObject& one : some) check(addAttribute(one), "add " + toString(MFnAttribute(one).name()));
    }
    for (const MObject& one : {a.obstacle_mesh, a.shape_mesh, a.rest_meshes})
      check(attributeAffects(one, a.obstacle_stamp), "link a mesh to the stamp");
    for (const auto& children : {of_obstacle, of_repeller, of_override, of_cue, of_mark, of_shape})
      inputs.insert(inputs.end(), children.begin(), children.end());
    inputs.insert(inputs.end(), {a.burst_frame, a.yield_school});
    for (const MObject& one : {a.out_fish, a.out_mesh})
      check(attributeAffects(a.model, one), "link the fish's model");
    for (const MObject& one : inputs) {
      for (const MObject& result : a.timedOutputs())
        check(attributeAffects(one, result), "link an input to an output");
      if (one != a.time) check(attributeAffects(one, a.out_school), "link an input to the school");
    }
  });
}

}  // namespace jostle::maya
