#include <maya/MAngle.h>
#include <maya/MDistance.h>
#include <maya/MFnCompoundAttribute.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnNumericAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>
#include <maya/MTime.h>

#include <cmath>

#include "plugin/school_node.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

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
    MFnEnumAttribute choice;
    made = choice.create(name, brief, static_cast<short>(initial));
    short index = 0;
    for (const ControlChoice& one : spec.choices) choice.addField(one.label, index++);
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

MObject matrix(const char* name, const char* brief) { return MFnMatrixAttribute().create(name, brief); }

MObject frame(const char* name, const char* brief) {
  return MFnUnitAttribute().create(name, brief, MFnUnitAttribute::kTime, 0.0);
}

/// It is forgotten when its source goes, and never saved.
MObject geometry(const char* name, const char* brief, MFnData::Type type) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, type);
  attribute.setStorable(false);
  attribute.setDisconnectBehavior(MFnAttribute::kReset);
  return made;
}

MObject list(const char* name, const char* brief, const std::vector<MObject>& children) {
  MFnCompoundAttribute attribute;
  MObject made = attribute.create(name, brief);
  for (const MObject& child : children) attribute.addChild(child);
  attribute.setArray(true);
  return made;
}

MObject output(const char* name, const char* brief, MFnData::Type type = MFnData::kDynArrayAttrs) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, type);
  attribute.setStorable(false);
  attribute.setWritable(false);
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
    of_override.insert(of_override.begin() + 1, a.fish_controls.begin(), a.fish_controls.end());
    a.obstacles = list("obstacles", "obs", of_obstacle);
    a.repellers = list("repellers", "rpl", of_repeller);
    // A repeller goes with its object. For that, Maya wants this of the array and of each child.
    MFnAttribute(a.repellers).setDisconnectBehavior(MFnAttribute::kDelete);
    for (const MObject& child : of_repeller) MFnAttribute(child).setDisconnectBehavior(MFnAttribute::kDelete);
    a.overrides = list("overrides", "ovr", of_override);
    inputs.insert(inputs.end(), {a.obstacles, a.repellers, a.overrides});
    inputs.push_back(a.obstacle_stamp = hiddenOutput("obstacleStamp", "osm"));

    a.show_ids = onOrOff("showIds", "sid", false);
    a.out_fish = output("outFish", "ofs");
    a.out_splashes = output("outSplashes", "osp");
    a.out_water = output("outWater", "owt", MFnData::kMesh);
    for (const MObject& one : {a.show_ids, a.out_fish, a.out_splashes, a.out_water})
      check(addAttribute(one), "add an output");
    for (const MObject& one : inputs) check(addAttribute(one), "add " + toString(MFnAttribute(one).name()));
    for (const MObject& one : {a.obstacles, a.obstacle_mesh, a.obstacle_matrix})
      check(attributeAffects(one, a.obstacle_stamp), "link an obstacle to the stamp");
    for (const auto& children : {of_obstacle, of_repeller, of_override})
      inputs.insert(inputs.end(), children.begin(), children.end());
    for (const MObject& one : inputs) {
      check(attributeAffects(one, a.out_fish), "link an input to the fish");
      check(attributeAffects(one, a.out_splashes), "link an input to the splashes");
      check(attributeAffects(one, a.out_water), "link an input to the water");
    }
  });
}

}  // namespace jostle::maya
