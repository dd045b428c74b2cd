// The table of callbacks, and Maya's classes that add to it.
#include <maya/MAnimMessage.h>
#include <maya/MDGMessage.h>
#include <maya/MDagMessage.h>
#include <maya/MEventMessage.h>
#include <maya/MModelMessage.h>
#include <maya/MNodeMessage.h>
#include <maya/MObjectArray.h>
#include <maya/MSceneMessage.h>
#include <maya/MTimerMessage.h>

#include "standin/api.h"

using namespace standin;

namespace {

MCallbackId listenPlainly(const std::string& event, MMessage::MBasicFunction call, void* data,
                          MStatus* status) {
  return listen({event, [=](const Message& /*message*/) { call(data); }}, status);
}

MCallbackId listenForNode(const std::string& event, Node* only, MMessage::MNodeFunction call, void* data,
                          MStatus* status) {
  const auto tell = [=](const Message& message) {
    MObject object = wrap(message.node);
    call(object, data);
  };
  return listen({event, tell, only}, status);
}

void requireAnyType(const MString& type) {
  if (type != "dependNode") refuse("a callback for only the nodes of type " + textOf(type));
}

}  // namespace

MCallbackId standin::listen(Listener listener, MStatus* status) {
  static MCallbackId last = 0;
  requireMainThread("a new callback");
  maya().listeners[++last] = std::move(listener);
  return ok(status, last);
}

void standin::fire(const std::string& event, const Message& message) {
  std::vector<MCallbackId> ids;
  for (const auto& [id, listener] : maya().listeners) {
    if (listener.event == event && (listener.node == nullptr || listener.node == message.node))
      ids.push_back(id);
  }
  const Recording none(nullptr);
  for (const MCallbackId id : ids) {
    if (!maya().listeners.contains(id)) continue;
    const auto call = maya().listeners[id].call;  // a copy, since the callback may remove itself
    call(message);
  }
}

MStatus MMessage::removeCallback(MCallbackId id) {
  if (maya().listeners.erase(id) == 0) refuse("to remove a callback that does not exist");
  return MS::kSuccess;
}

MCallbackId MTimerMessage::addTimerCallback(float period, MElapsedTimeFunction call, void* data,
                                            MStatus* status) {
  return listen({"timer", [=](const Message& /*message*/) { call(period, 0, data); }}, status);
}

MCallbackId MEventMessage::addEventCallback(const MString& event, MBasicFunction call, void* data,
                                            MStatus* status) {
  return listenPlainly(textOf(event), call, data, status);
}

MCallbackId MModelMessage::addCallback(Message /*message*/, MBasicFunction call, void* data,
                                       MStatus* status) {
  return listenPlainly("activeList", call, data, status);
}

MCallbackId MSceneMessage::addCallback(Message message, MBasicFunction call, void* data, MStatus* status) {
  const std::map<Message, const char*> events{{kBeforeNew, "beforeNew"},
                                              {kAfterNew, "afterNew"},
                                              {kBeforeOpen, "beforeOpen"},
                                              {kAfterOpen, "afterOpen"},
                                              {kAfterImport, "afterImport"},
                                              {kAfterCreateReference, "afterCreateReference"},
                                              {kAfterLoadReference, "afterLoadReference"},
                                              {kBeforeSave, "beforeSave"},
                                              {kBeforeExport, "beforeExport"},
                                              {kMayaExiting, "mayaExiting"}};
  if (!events.contains(message)) refuse("the scene message " + std::to_string(message));
  return listenPlainly(events.at(message), call, data, status);
}

MCallbackId MDGMessage::addTimeChangeCallback(MTimeFunction call, void* data, MStatus* status) {
  const auto tell = [=](const Message& /*message*/) {
    MTime time(maya().time, MTime::kSeconds);
    call(time, data);
  };
  return listen({"timeChange", tell}, status);
}

MCallbackId MDGMessage::addConnectionCallback(MPlugFunction call, void* data, MStatus* status) {
  const auto tell = [=](const Message& message) {
    MPlug source = wrap(message.plug), destination = wrap(message.other);
    call(source, destination, message.made, data);
  };
  return listen({"connection", tell}, status);
}

MCallbackId MDGMessage::addNodeAddedCallback(MNodeFunction call, const MString& type, void* data,
                                             MStatus* status) {
  requireAnyType(type);
  return listenForNode("nodeAdded", nullptr, call, data, status);
}

MCallbackId MDGMessage::addNodeRemovedCallback(MNodeFunction call, const MString& type, void* data,
                                               MStatus* status) {
  requireAnyType(type);
  return listenForNode("nodeRemoved", nullptr, call, data, status);
}

MCallbackId MAnimMessage::addAnimCurveEditedCallback(MObjArray call, void* data, MStatus* status) {
  const auto tell = [=](const Message& message) {
    MObjectArray curves;
    curves.append(wrap(message.node));
    call(curves, data);
  };
  return listen({"curveEdited", tell}, status);
}

MCallbackId MNodeMessage::addNodePreRemovalCallback(MObject& object, MNodeFunction call, void* data,
                                                    MStatus* status) {
  return listenForNode("preRemoval", &as<Node>(object), call, data, status);
}

MCallbackId MNodeMessage::addNodeDirtyPlugCallback(MObject& object, MNodePlugFunction call, void* data,
                                                   MStatus* status) {
  const auto tell = [=](const Message& message) {
    MObject owner = wrap(message.node);
    MPlug changed = wrap(message.plug);
    call(owner, changed, data);
  };
  return listen({"dirty", tell, &as<Node>(object)}, status);
}

MCallbackId MNodeMessage::addAttributeChangedCallback(MObject& object, MAttr2PlugFunction call, void* data,
                                                      MStatus* status) {
  const auto tell = [=](const Message& message) {
    MPlug changed = wrap(message.plug), other;
    if (!maya().playing && !maya().scrubbing) call(kAttributeSet, changed, other, data);
  };
  return listen({"attributeSet", tell, &as<Node>(object)}, status);
}

MCallbackId MDagMessage::addParentAddedCallback(MParentChildFunction call, void* data, MStatus* status) {
  const auto tell = [=](const Message& message) {
    if (message.path.empty()) return;
    MDagPath child = wrap(message.path), parent = wrap(Path(message.path.begin(), message.path.end() - 1));
    call(child, parent, data);
  };
  return listen({"childAdded", tell}, status);
}

MCallbackId MDagMessage::addWorldMatrixModifiedCallback(MDagPath& path, MWorldMatrixModifiedFunction call,
                                                        void* data, MStatus* status) {
  const auto tell = [=](const Message& message) {
    MObject owner = wrap(message.node);
    MatrixModifiedFlags flags = kAll;
    call(owner, flags, data);
  };
  return listen({"worldMatrix", tell, &as<Node>(path.node())}, status);
}
