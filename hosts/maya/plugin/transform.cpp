#include "plugin/transform.h"

#include <maya/MAnimControl.h>
#include <maya/MDagPathArray.h>
#include <maya/MObjectHandle.h>

#include "core/algebra.h"
#include "core/paths.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

/// Plugs give centimetres and radians, whatever the scene's units are.
Vec3 vectorOf(const MObject& node, const std::string& attribute) {
  const MPlug plug = plugOf(node, attribute);
  return {plug.child(0).asDouble(), plug.child(1).asDouble(), plug.child(2).asDouble()};
}

Channels channelsOf(const MObject& node) {
  Channels channels;
  for (int k = 0; k < 12; ++k) channels.values[k] = plugOf(node, kChannelNames[k]).asDouble();
  channels.order = static_cast<RotateOrder>(plugOf(node, "rotateOrder").asInt());
  channels.rotate_axis = vectorOf(node, "rotateAxis");
  channels.rotate_pivot = vectorOf(node, "rotatePivot");
  channels.rotate_pivot_translate = vectorOf(node, "rotatePivotTranslate");
  channels.scale_pivot = vectorOf(node, "scalePivot");
  channels.scale_pivot_translate = vectorOf(node, "scalePivotTranslate");
  if (node.hasFn(MFn::kJoint)) {
    const bool compensates = plugOf(node, "segmentScaleCompensate").asBool();
    channels.joint = {vectorOf(node, "jointOrient"),
                      compensates ? vectorOf(node, "inverseScale") : Vec3{1, 1, 1}};
  }
  return channels;
}

std::optional<double> limitOf(const MObject& node, const std::string& side, int channel) {
  constexpr std::array kKinds{"Trans", "Rot", "Scale"};
  const std::string name = side + kKinds.at(channel / 3) + "XYZ"[channel % 3] + "Limit";
  if (!plugOf(node, name + "Enable").asBool()) return std::nullopt;
  return plugOf(node, name).asDouble();
}

Node nodeOf(const MDagPath& path) {
  const MObject object = path.node();
  Node node;
  node.path = toString(path.fullPathName());
  if (!object.hasFn(MFn::kTransform)) throw InputError(nameOf(node.path) + " has no transform");
  node.world = toMatrix4(path.inclusiveMatrix());
  node.channels = channelsOf(object);
  node.parent = toMatrix4(matrixOf(plugOf(object, "offsetParentMatrix")));
  if (path.length() > 1 && plugOf(object, "inheritsTransform").asBool()) {
    MDagPath parent(path);
    parent.pop();
    node.parent = toMatrix4(parent.inclusiveMatrix()) * node.parent;
  }
  for (int k = 0; k < 12; ++k) {
    node.locked[k] = plugOf(object, kChannelNames[k]).isFreeToChange() != MPlug::kFreeToChange;
    if (k >= kShearXY) continue;
    node.least[k] = limitOf(object, "min", k);
    node.most[k] = limitOf(object, "max", k);
  }
  MDagPathArray all;
  if (path.isInstanced()) MDagPath::getAllPathsTo(object, all);
  for (unsigned k = 0; k < all.length(); ++k) {
    if (!(all[k] == path)) node.aliases.push_back(toString(all[k].fullPathName()));
  }
  return node;
}

/// Maya does not say whether a write through the API sets an auto key. Such a key would be in no undo step.
class AutoKeyPaused {
 public:
  AutoKeyPaused() : was_on_(MAnimControl::autoKeyMode()) {
    if (was_on_) MAnimControl::setAutoKeyMode(false);
  }
  AutoKeyPaused(const AutoKeyPaused&) = delete;
  AutoKeyPaused& operator=(const AutoKeyPaused&) = delete;
  AutoKeyPaused(AutoKeyPaused&&) = delete;
  AutoKeyPaused& operator=(AutoKeyPaused&&) = delete;
  ~AutoKeyPaused() {
    if (was_on_) MAnimControl::setAutoKeyMode(true);
  }

 private:
  bool was_on_;
};

class Transform : public Object {
 public:
  explicit Transform(const MDagPath& path) : handle_(path.node()), node_(nodeOf(path)) {}

  [[nodiscard]] const Node& node() const override { return node_; }

  /// A channel that Jostle has never changed is never written.
  void write(const Values& values) override {
    const AutoKeyPaused paused;
    for (int k = 0; k < 12 && handle_.isValid(); ++k) {
      written_[k] = written_[k] || values[k] != node_.channels->values[k];
      if (!written_[k]) continue;
      const MStatus status = plugOf(handle_.object(), kChannelNames[k]).setDouble(values[k]);
      if (!status) check(status, std::string("set ") + kChannelNames[k] + " of " + nameOf(node_.path));
    }
  }

  void restore() override { write(node_.channels->values); }

 private:
  MObjectHandle handle_;
  Node node_;
  std::array<bool, 12> written_{};
};

}  // namespace

MDagPath transformOf(MDagPath path) {
  if (!path.node().hasFn(MFn::kTransform) && path.length() > 1) path.pop();
  return path;
}

std::shared_ptr<Object> openTransform(const MDagPath& path) {
  return std::make_shared<Transform>(transformOf(path));
}

}  // namespace jostle::maya
