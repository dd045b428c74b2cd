#include <maya/MAngle.h>
#include <maya/MDistance.h>
#include <maya/MFnCompoundAttribute.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnNumericAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>
#include <maya/MTime.h>

#include "plugin/school_node.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

SchoolAttributes& stored() {
  static SchoolAttributes attributes;
  return attributes;
}

template <class Function, class Unit>
void setRange(Function& attribute, Unit least, Unit most, Unit usual_most) {
  attribute.setMin(least);
  attribute.setMax(most);
  attribute.setSoftMax(usual_most);
}

MObject control(const ControlSpec& spec, double usual) {
  MFnNumericAttribute number;
  MFnUnitAttribute unit;
  MObject made;
  if (spec.kind == ControlSpec::kChoice) {
    MFnEnumAttribute choice;
    made = choice.create(spec.name, spec.brief, static_cast<short>(usual));
    choice.addField(spec.choices[0], 0);
    choice.addField(spec.choices[1], 1);
  } else if (spec.kind == ControlSpec::kSwitch) {
    made = number.create(spec.name, spec.brief, MFnNumericData::kBoolean, usual);
  } else if (spec.kind == ControlSpec::kDistance) {
    made = unit.create(spec.name, spec.brief, MDistance(usual));
    if (spec.least > 0)
      setRange(unit, MDistance(spec.least), MDistance(spec.most), MDistance(spec.usual_most));
  } else if (spec.kind == ControlSpec::kAngle) {
    made = unit.create(spec.name, spec.brief, MAngle(usual));
    setRange(unit, MAngle(spec.least), MAngle(spec.most), MAngle(spec.usual_most));
  } else {
    const bool whole = spec.kind == ControlSpec::kWhole;
    made =
        number.create(spec.name, spec.brief, whole ? MFnNumericData::kInt : MFnNumericData::kDouble, usual);
    setRange(number, spec.least, spec.most, spec.usual_most);
  }
  MFnAttribute attribute(made);
  attribute.setKeyable(spec.keyed.has_value());
  attribute.setChannelBox(!spec.keyed);
  return made;
}

MObject plain(const char* name, const char* brief, ControlSpec::Kind kind, double usual, double least = 0,
              double most = 1) {
  return control({name, brief, kind, nullptr, least, most, std::min(most, 20.0)}, usual);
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

MObject list(const char* name, const char* brief, std::initializer_list<MObject> children) {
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

}  // namespace

const SchoolAttributes& SchoolNode::attributes() { return stored(); }

MStatus SchoolNode::initialize() {
  return guarded([] {
    using S = ControlSpec;
    SchoolAttributes& a = stored() = {};
    for (const ControlSpec& spec : allControls())
      a.controls.push_back(control(spec, Controls{}.*spec.member));
    std::vector<MObject> inputs{
        a.time = frame("time", "tim"),
        a.start_frame = frame("startFrame", "stf"),
        a.start_matrix = matrix("startMatrix", "stm"),
        a.use_leader = plain("useLeader", "uld", S::kSwitch, 1),
        a.leader_matrix = matrix("leaderMatrix", "ldm"),
        a.path = geometry("pathCurve", "pcv", MFnData::kNurbsCurve),
        a.keys = MFnTypedAttribute().create("sampledKeys", "smk", MFnData::kDoubleArray),
    };
    MFnAttribute(a.keys).setHidden(true);
    inputs.insert(inputs.end(), a.controls.begin(), a.controls.end());

    const std::vector<MObject> children{
        a.obstacle_mesh = geometry("obstacleMesh", "obm", MFnData::kMesh),
        a.obstacle_matrix = matrix("obstacleMatrix", "obx"),
        a.repeller_matrix = matrix("repellerMatrix", "rpm"),
        a.repeller_radius = plain("repellerRadius", "rpr", S::kNumber, 5, 0, 1e6),
        a.repeller_startle = plain("repellerStartle", "rps", S::kSwitch, 1),
        a.fish_id = plain("fishId", "fid", S::kWhole, 0, 0, 1e6),
        a.fish_size = plain("fishSize", "fsz", S::kNumber, 1, 0.1, 10),
        a.fish_speed = plain("fishSpeed", "fsp", S::kNumber, -1, -1, 200),
        a.fish_height = plain("fishLeapHeight", "flh", S::kNumber, -1, -1, 1000),
        a.fish_twist = plain("fishTwist", "ftw", S::kNumber, -1, -1, 3),
        a.fish_use_target = plain("fishUseTarget", "fut", S::kSwitch, 0),
        a.fish_target = matrix("fishTargetMatrix", "ftm"),
        a.fish_use_leap = plain("fishUseLeap", "ful", S::kSwitch, 0),
        a.fish_leap = frame("fishLeapFrame", "flf"),
    };
    a.obstacles = list("obstacles", "obs", {a.obstacle_mesh, a.obstacle_matrix});
    a.repellers = list("repellers", "rpl", {a.repeller_matrix, a.repeller_radius, a.repeller_startle});
    a.overrides = list("overrides", "ovr",
                       {a.fish_id, a.fish_size, a.fish_speed, a.fish_height, a.fish_twist, a.fish_use_target,
                        a.fish_target, a.fish_use_leap, a.fish_leap});
    inputs.insert(inputs.end(), {a.obstacles, a.repellers, a.overrides});

    a.show_ids = plain("showIds", "sid", S::kSwitch, 0);
    a.out_fish = output("outFish", "ofs");
    a.out_splashes = output("outSplashes", "osp");
    a.out_water = output("outWater", "owt", MFnData::kMesh);
    for (const MObject& one : {a.show_ids, a.out_fish, a.out_splashes, a.out_water})
      check(addAttribute(one), "add an output");
    for (const MObject& one : inputs) check(addAttribute(one), "add " + toString(MFnAttribute(one).name()));
    inputs.insert(inputs.end(), children.begin(), children.end());
    for (const MObject& one : inputs) {
      check(attributeAffects(one, a.out_fish), "link an input to the fish");
      check(attributeAffects(one, a.out_splashes), "link an input to the splashes");
      check(attributeAffects(one, a.out_water), "link an input to the water");
    }
  });
}

}  // namespace jostle::maya
