#include "plugin/instancer_nodes.h"

#include <maya/MDagPathArray.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnDependencyNode.h>
#include <maya/MFnDoubleArrayData.h>
#include <maya/MFnVectorArrayData.h>
#include <maya/MIntArray.h>
#include <maya/MVectorArray.h>

#include <numeric>

#include "core/paths.h"
#include "core/text.h"
#include "plugin/script.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

constexpr int kInstancerVersion = 1;
constexpr const char* kVersionAttribute = "jostleVersion";

/// A value for each particle. Maya keeps its initial state in a second attribute, whose name ends in 0.
struct PerParticle {
  const char* name;
  const char* type;
  /// What the instancer takes it as.
  const char* use;
};
constexpr std::array<PerParticle, 4> kPerParticle{{{"rotationPP", "vectorArray", "rotation"},
                                                   {"scalePP", "vectorArray", "scale"},
                                                   {"shearPP", "vectorArray", "shear"},
                                                   {"prototypePP", "doubleArray", "objectIndex"}}};

std::vector<Vec3> vectorsIn(const MPlug& plug) {
  MObject data = plug.asMObject();
  if (data.isNull()) return {};
  const MVectorArray array = MFnVectorArrayData(data).array();
  std::vector<Vec3> vectors(array.length());
  for (unsigned k = 0; k < array.length(); ++k) vectors[k] = toVec3(array[k]);
  return vectors;
}

std::vector<double> numbersIn(const MPlug& plug) {
  MObject data = plug.asMObject();
  if (data.isNull()) return {};
  const MDoubleArray array = MFnDoubleArrayData(data).array();
  std::vector<double> numbers(array.length());
  for (unsigned k = 0; k < array.length(); ++k) numbers[k] = array[k];
  return numbers;
}

std::vector<std::string> particleSettings(const Path& shape, std::size_t count) {
  const auto set = [&](const std::string& attribute, const std::string& value) {
    return "setAttr " + literal(shape + '.' + attribute) + ' ' + value;
  };
  const auto add = [&](const std::string& name, const std::string& kind) {
    return "addAttr -longName " + literal(name) + ' ' + kind + ' ' + literal(shape);
  };
  std::vector<std::string> commands{add(kVersionAttribute, R"(-attributeType "long")"),
                                    set(kVersionAttribute, std::to_string(kInstancerVersion)),
                                    set("startFrame", "0"), set("currentTime", "0"),
                                    set("nextId", std::to_string(count))};
  std::string mapping = R"("position" "position" "id" "particleId")";
  for (const PerParticle& one : kPerParticle) {
    for (const char* end : {"", "0"})
      commands.push_back(add(one.name + std::string(end), "-dataType " + literal(one.type)));
    mapping += ' ' + literal(one.use) + ' ' + literal(one.name);
  }
  commands.push_back(
      set("instanceData[0].instanceAttributeMapping",
          R"(-type "stringArray" )" + std::to_string(4 + 2 * kPerParticle.size()) + ' ' + mapping));
  return commands;
}

void setInitialState(MDGModifier& modifier, const MObject& shape, const InstancerPoints& points) {
  const auto set = [&](const std::string& attribute, const auto& values) {
    MObject data = dataOf(values);
    check(modifier.newPlugValue(plugOf(shape, attribute + '0'), data), "store the points");
  };
  const std::size_t count = points.positions.size();
  std::vector<double> ids(count);
  std::iota(ids.begin(), ids.end(), 0.0);
  set("position", points.positions);
  set("particleId", ids);
  set("mass", std::vector(count, 1.0));
  for (const char* still : {"velocity", "acceleration"}) set(still, std::vector<Vec3>(count));
  for (const char* zero : {"age", "birthTime"}) set(zero, std::vector(count, 0.0));
  set(kPerParticle[0].name, points.rotations);
  set(kPerParticle[1].name, points.scales);
  set(kPerParticle[2].name, points.shears);
  set(kPerParticle[3].name, points.prototypes);
}

Path pathTo(const MObject& node) {
  MDagPathArray paths;
  MDagPath::getAllPathsTo(node, paths);
  if (paths.length() != 1)
    throw InputError("an instancer in an instanced group cannot be turned into objects");
  return toString(paths[0].fullPathName());
}

}  // namespace

Copies createInstancer(const Path& group, std::span<const Path> prototypes, const InstancerPoints& points) {
  auto script = std::make_unique<Script>();
  const Path holder = addNode(*script, "transform", "points#", group);
  const Path shape = addNode(*script, "particle", "pointsShape#", holder);
  const Path instancer = addNode(*script, "instancer", "instancer#", group);
  script->run(particleSettings(shape, points.positions.size()));
  script->modify("store the points",
                 [&](MDGModifier& modifier) { setInitialState(modifier, nodeNamed(shape), points); });
  std::vector<std::string> commands{
      hiding(holder), withPaths("connectAttr", std::array{shape + ".instanceData[0].instancePointData",
                                                          instancer + ".inputPoints"})};
  for (std::size_t k = 0; k < prototypes.size(); ++k) {
    commands.push_back(withPaths(
        "connectAttr",
        std::array{prototypes[k] + ".matrix", instancer + ".inputHierarchy[" + std::to_string(k) + ']'}));
  }
  script->run(commands);
  return {std::move(script), {instancer}};
}

std::optional<Instancer> readInstancer(const MDagPath& instancer) {
  const MPlug input = plugOf(instancer.node(), "inputPoints").source();
  if (input.isNull() || !MFnDependencyNode(input.node()).hasAttribute(kVersionAttribute)) return std::nullopt;
  const MObject shape = input.node();
  const Path path = toString(instancer.fullPathName());
  if (plugOf(shape, kVersionAttribute).asInt() > kInstancerVersion)
    throw InputError(nameOf(path) + " was made by a newer Jostle");

  const auto stored = [&](std::size_t k) {
    return plugOf(shape, kPerParticle.at(k).name + std::string("0"));
  };
  Instancer found{path,
                  Path(parentOf(pathTo(shape))),
                  {},
                  {vectorsIn(plugOf(shape, "position0")), vectorsIn(stored(0)), vectorsIn(stored(1)),
                   vectorsIn(stored(2)), numbersIn(stored(3))}};
  const MPlug hierarchies = plugOf(instancer.node(), "inputHierarchy");
  for (unsigned k = 0; hierarchies.elementByLogicalIndex(k).isDestination(); ++k) {
    const Path prototype = pathTo(hierarchies.elementByLogicalIndex(k).source().node());
    const std::vector<Path> children = childrenOf(prototype);
    if (children.size() != 1)
      throw InputError("the prototype " + nameOf(prototype) + " must hold one object, and nothing else");
    found.sources.push_back(children[0]);
  }
  return found;
}

}  // namespace jostle::maya
