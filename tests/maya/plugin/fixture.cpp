#include "fixture.h"

#include <maya/MPoint.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace standin {
namespace {

/// A deadlock must end the run, and not hang it. No test comes near this.
constexpr unsigned kSecondsBeforeGivingUp = 600;

struct Switch {
  const char* name;
  bool Unknowns::*field;
  bool of_tools;
};

constexpr std::array<Switch, 14> kSwitches{{
    {"handle_value_lags", &Unknowns::handle_value_lags, true},
    {"handle_value_needs_plug", &Unknowns::handle_value_needs_plug, true},
    {"handle_adds_undo", &Unknowns::handle_adds_undo, true},
    {"handle_keeps_value", &Unknowns::handle_keeps_value, true},
    {"middle_button_reaches_context", &Unknowns::middle_button_reaches_context, true},
    {"context_hears_handle_drag", &Unknowns::context_hears_handle_drag, true},
    {"timer_runs_in_drag", &Unknowns::timer_runs_in_drag, true},
    {"feedback_drawn_in_drag", &Unknowns::feedback_drawn_in_drag, true},
    {"prims_change_active_list", &Unknowns::prims_change_active_list, true},
    {"exclusive_matrix_has_offset", &Unknowns::exclusive_matrix_has_offset, false},
    {"api_write_auto_keys", &Unknowns::api_write_auto_keys, false},
    {"progress_bar_redraws", &Unknowns::progress_bar_redraws, false},
    {"maya_deletes_ui_first", &Unknowns::maya_deletes_ui_first, false},
    {"dirty_messages_in_playback", &Unknowns::dirty_messages_in_playback, false},
}};
static_assert(sizeof(Unknowns) == kSwitches.size(), "Each unknown needs a switch.");

testing::internal::ParamGenerator<std::string> flips(bool tools, bool scene) {
  Words names{"none"};
  for (const Switch& one : kSwitches) {
    if (one.of_tools ? tools : scene) names.emplace_back(one.name);
  }
  return testing::ValuesIn(names);
}

MATCHER_P2(isWithin, tolerance, wanted, "") { return (arg - wanted).length() <= tolerance; }

}  // namespace

std::string pluginFile() {
  const char* other = std::getenv("JOSTLE_MAYA_PLUGIN");
  return other != nullptr ? other : JOSTLE_PLUGIN;
}

void InMaya::SetUp() {
  alarm(kSecondsBeforeGivingUp);
  restart(unknowns());
  ASSERT_TRUE(loadPlugin(pluginFile())) << testing::PrintToString(maya().errors);
}

void InMaya::TearDown() {
  if (maya().library != nullptr) {
    EXPECT_TRUE(unloadPlugin());
  }
  EXPECT_THAT(maya().errors, IsEmpty());
  EXPECT_EQ(calls("failed compute"), 0);
  alarm(0);
}

Unknowns flipped(const std::string& name) {
  Unknowns unknowns;
  if (name == "none") return unknowns;
  for (const Switch& one : kSwitches) {
    if (name != one.name) continue;
    unknowns.*one.field = !(unknowns.*one.field);
    return unknowns;
  }
  refuse("the unknown " + name);
}

testing::internal::ParamGenerator<std::string> toolUnknowns() { return flips(true, false); }
testing::internal::ParamGenerator<std::string> sceneUnknowns() { return flips(false, true); }
testing::internal::ParamGenerator<std::string> allUnknowns() { return flips(true, true); }

std::string errorOf(const std::string& line) {
  try {
    run(line);
  } catch (const MelError& error) {
    maya().errors.clear();
    return error.what();
  }
  ADD_FAILURE() << line << " did not fail";
  return "";
}

Polygons boxOf(const MVector& size) {
  Polygons box{.counts = {4, 4, 4, 4, 4, 4},
               .corners = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6}};
  for (unsigned k = 0; k < 24; ++k)
    box.points.push_back(static_cast<float>(size[k % 3] * ((k / 3 >> k % 3 & 1U) - 0.5)));
  return box;
}

Node* addMesh(const std::string& name, const Polygons& polygons, const MVector& at, Node* parent) {
  Node* transform = createNode("transform", name, parent);
  write(plug(createNode("mesh", name + "Shape", transform), "inMesh"),
        {0, std::make_shared<MeshData>(polygons)});
  for (unsigned k = 0; k < 3; ++k) write(plug(transform, std::string("translate") + "XYZ"[k]), {at[k]});
  return transform;
}

Node* addCube(const std::string& name, const MVector& at, Node* parent) {
  return addMesh(name, boxOf({1, 1, 1}), at, parent);
}

Node* addFloor() {
  return addMesh("floor", {{-20, 0, -20, -20, 0, 20, 20, 0, 20, 20, 0, -20}, {4}, {0, 1, 2, 3}});
}

Node* addSet(const std::string& name, const Words& members) {
  Node* made = createNode("objectSet", name);
  for (const std::string& member : members) made->members.push_back(item(member));
  return made;
}

double get(const std::string& name) { return read(plug(name)).number; }
void set(const std::string& name, double value) { ASSERT_TRUE(write(plug(name), {value})) << name; }
MVector get3(const std::string& name) { return {get(name + 'X'), get(name + 'Y'), get(name + 'Z')}; }

void set3(const std::string& name, const MVector& value) {
  const Plug whole = plug(name);
  for (unsigned k = 0; k < 3; ++k) write({whole.node, whole.attribute->children.at(k).get()}, {value[k]});
}

void link(const std::string& source, const std::string& destination) {
  connect(plug(source), plug(destination));
}

void key(const std::string& name, double frame, double value) {
  setKey(plug(name), MTime(frame, MTime::uiUnit()).as(MTime::kSeconds), value);
}

void goToFrame(double frame) { setTime(MTime(frame, MTime::uiUnit()).as(MTime::kSeconds)); }

std::vector<MVector> worldPoints(const std::string& name) {
  const Item found = item(name);
  const MMatrix world = worldMatrix(found.path);
  const Value mesh = read(plug(found.node->children.at(0), "outMesh"));
  const std::vector<float>& floats = dynamic_cast<MeshData&>(*mesh.data).points;
  std::vector<MVector> points;
  for (std::size_t k = 0; k < floats.size(); k += 3) {
    const MPoint point = MPoint(floats[k], floats[k + 1], floats[k + 2]) * world;
    points.emplace_back(point.x, point.y, point.z);
  }
  return points;
}

double lowest(const std::string& name) {
  double least = HUGE_VAL;
  for (const MVector& point : worldPoints(name)) least = std::min(least, maya().z_up ? point.z : point.y);
  return least;
}

bool exists(const std::string& name) { return !matching(name).empty(); }

std::string snapshot() {
  std::string text;
  for (const Path& path : pathsFrom({})) {
    if (path.empty() || path.front()->is(MFn::kManipulator3D)) continue;
    text += fullName(path);
    for (const char* channel : {"translate", "rotate", "scale", "shear"}) {
      if (!path.back()->is(MFn::kTransform)) break;
      for (const auto& part : plug(path.back(), channel).attribute->children)
        text += ' ' + toWord(read({path.back(), part.get()}).number);
    }
    text += '\n';
  }
  for (const auto& one : maya().nodes) {
    if (!one->in_scene || one->is(MFn::kManipulator3D)) continue;
    if (!one->is(MFn::kDagNode)) text += one->name + '\n';
    for (const auto& [to, from] : one->sources) text += from.name() + " -> " + to.name() + '\n';
    for (const auto& [time, value] : one->keys) text += "  " + toWord(time) + ' ' + toWord(value) + '\n';
  }
  return text;
}

testing::Matcher<double> restsOn(double level) { return testing::DoubleNear(level + 1e-3, 1.1e-3); }

testing::Matcher<MVector> isNear(const MVector& wanted, double tolerance) {
  return isWithin(tolerance, wanted);
}

}  // namespace standin
