#include "core/controls.h"

#include "jostle/math.h"
#include "jostle/school.h"

namespace jostle::maya {
namespace {

constexpr double kMetresInACentimetre = 0.01;
constexpr double kFollowsTheSchool = -1;

std::vector<ControlSpec> asAttributes(std::span<const ControlSpec> controls) {
  std::vector<ControlSpec> attributes;
  for (ControlSpec spec : controls) {
    if ((spec.hosts & kMaya) == 0) continue;
    if (std::holds_alternative<std::monostate>(spec.initial)) {
      spec.initial = spec.limits.least = spec.slider.least = kFollowsTheSchool;
    } else if (spec.unit == ControlUnit::kDistance) {
      spec.initial = toNumber(spec.initial) / kMetresInACentimetre;
      spec.slider = {spec.slider.least / kMetresInACentimetre, spec.slider.most / kMetresInACentimetre};
    }
    attributes.push_back(std::move(spec));
  }
  return attributes;
}

}  // namespace

std::span<const ControlSpec> schoolAttributes() {
  static const std::vector<ControlSpec> attributes = [] {
    std::vector<ControlSpec> all = asAttributes(schoolControls().specs());
    all.push_back({.name = "swell_angle",
                   .label = "Swell Angle",
                   .group = "Water",
                   .unit = ControlUnit::kAngle,
                   .initial = 0.0,
                   .limits = {-2 * kPi, 2 * kPi},
                   .aliases = {"swellAngle", "swa"}});
    all.push_back({.name = "splashes",
                   .label = "Splashes",
                   .group = "Water",
                   .kind = ControlKind::kSwitch,
                   .initial = true,
                   .aliases = {"splashes", "spl"}});
    all.push_back({.name = "up_axis",
                   .label = "Up Axis",
                   .group = "Water",
                   .kind = ControlKind::kChoice,
                   .initial = 0.0,
                   .limits = {0, 1},
                   .choices = {{"y", "Y"}, {"z", "Z"}},
                   .aliases = {"upAxis", "upa"}});
    for (const auto table : {shapeControls().specs(), burstControls().specs()}) {
      for (ControlSpec& spec : asAttributes(table)) {
        spec.keyable = spec.kind == ControlKind::kChoice;  // The engine takes a list of shapes for its keys.
        all.push_back(std::move(spec));
      }
    }
    all.push_back({.name = "shape_mesh_index",
                   .label = "Shape Mesh Number",
                   .group = "Shape",
                   .kind = ControlKind::kWhole,
                   .initial = 0.0,
                   .limits = {0, 1e6},
                   .slider = {0, 10},
                   .keyable = true,
                   .aliases = {"shapeMeshIndex", "shi"}});
    return all;
  }();
  return attributes;
}

std::span<const ControlSpec> overrideAttributes() {
  static const std::vector<ControlSpec> attributes = asAttributes(overrideControls().specs());
  return attributes;
}

std::vector<std::string> attributeGroups() {
  std::vector<std::string> groups;
  for (const ControlSpec& spec : schoolAttributes()) {
    if (std::find(groups.begin(), groups.end(), spec.group) == groups.end()) groups.emplace_back(spec.group);
  }
  return groups;
}

std::vector<std::string> attributesIn(std::string_view group) {
  std::vector<std::string> names;
  for (const ControlSpec& spec : schoolAttributes()) {
    if (spec.group == group) names.emplace_back(spec.aliases.maya);
  }
  return names;
}

Controls defaultsOf(std::span<const ControlSpec> attributes) {
  Controls values;
  for (const ControlSpec& spec : attributes) values[spec.name] = toNumber(spec.initial);
  return values;
}

Vec3 upOf(const Controls& school) { return school.at("up_axis") == 0 ? Vec3{0, 1, 0} : Vec3{0, 0, 1}; }

}  // namespace jostle::maya
