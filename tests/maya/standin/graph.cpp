// The dependency graph: values, connections, dirtiness and time.
#include <algorithm>
#include <utility>

#include "standin/application.h"

namespace standin {
namespace {

thread_local TimedContext* current_context = nullptr;

/// The evaluation manager may send no messages while it plays.
bool is_silent = false;

void spread(const Plug& changed, std::set<Plug>& seen) {
  if (!seen.insert(changed).second) return;
  Node* node = changed.node;
  Attribute* attribute = changed.attribute;
  node->outputs.clean.erase(attribute);
  if (!is_silent) fire("dirty", {.node = node, .plug = changed});
  for (Attribute* affected : attribute->affects) spread({node, affected}, seen);
  if (attribute->parent != nullptr) spread({node, attribute->parent, changed.index}, seen);
  for (const auto& [source, destination] : node->destinations) {
    const bool same_element = changed.index < 0 || source.index == changed.index;
    if (source.attribute != attribute || !same_element) continue;
    destination.node->held.erase(destination);
    spread(destination, seen);
    for (const auto& child : destination.attribute->children)
      spread({destination.node, child.get(), destination.index}, seen);
  }
  if (attribute->name != "worldMatrix") return;
  if (!is_silent) fire("worldMatrix", {.node = node});
  for (Node* child : node->children) spread(plug(child, "worldMatrix"), seen);
}

void setElement(const Plug& at, bool exists) {
  Attribute* array = at.attribute->array();
  if (at.index < 0 || at.node->elements[array].contains(at.index) == exists) return;
  if (exists) {
    at.node->elements[array].insert(at.index);
  } else {
    at.node->elements[array].erase(at.index);
  }
  record({[=] { setElement(at, !exists); }, [=] { setElement(at, exists); }});
  dirty({at.node, array});
}

void setStored(const Plug& at, const std::optional<Value>& value) {
  std::map<Plug, Value>& values = sourceOf(at) ? at.node->held : at.node->values;
  const std::optional<Value> before = values.contains(at) ? std::optional(values[at]) : std::nullopt;
  values.erase(at);
  if (value) values[at] = *value;
  record({[=] { setStored(at, before); }, [=] { setStored(at, value); }});
  dirty(at);
}

void setLinked(const Plug& source, const Plug& destination, bool made) {
  destination.node->held.erase(destination);
  if (made) {
    destination.node->sources[destination] = source;
    source.node->destinations.emplace(source, destination);
  } else {
    destination.node->sources.erase(destination);
    std::erase_if(source.node->destinations, [&](const auto& link) { return link.second == destination; });
  }
  record({[=] { setLinked(source, destination, !made); }, [=] { setLinked(source, destination, made); }});
  dirty(destination);
  fire("connection", {.node = destination.node, .plug = source, .other = destination, .made = made});
}

void setCurveKeys(Node* curve, const std::map<double, double>& keys) {
  const std::map<double, double> before = std::exchange(curve->keys, keys);
  record({[=] { setCurveKeys(curve, before); }, [=] { setCurveKeys(curve, keys); }});
  dirty(plug(curve, "output"));
  fire("curveEdited", {.node = curve});
}

/// A child's connection takes the element only if it was the last, and the array says kDelete too.
bool losesElement(const Plug& broken) {
  Attribute* array = broken.attribute->array();
  if (array == nullptr || array->on_disconnect != MFnAttribute::kDelete) return false;
  return broken.attribute->on_disconnect == MFnAttribute::kDelete &&
         std::none_of(broken.node->sources.begin(), broken.node->sources.end(), [&](const auto& link) {
           return link.first.attribute->array() == array && link.first.index == broken.index;
         });
}

}  // namespace

std::string Plug::name() const {
  const std::string element = index < 0 ? "" : attribute->array()->name + '[' + std::to_string(index) + ']';
  if (index >= 0 && attribute->is_array) return node->name + '.' + element;
  return node->name + '.' + element + (index < 0 ? "" : ".") + attribute->name;
}

TimedContext::TimedContext(double seconds) : time(seconds), outer_(std::exchange(current_context, this)) {}
TimedContext::~TimedContext() { current_context = outer_; }

double contextTime() { return current_context != nullptr ? current_context->time : maya().time; }
Outputs& outputsOf(Node* node) {
  return current_context != nullptr ? current_context->outputs[node] : node->outputs;
}

std::optional<Plug> sourceOf(const Plug& plug) {
  if (const auto found = plug.node->sources.find(plug); found != plug.node->sources.end())
    return found->second;
  Attribute* parent = plug.attribute->parent;
  if (parent == nullptr) return std::nullopt;
  std::optional<Plug> whole = sourceOf({plug.node, parent, plug.index});
  if (!whole) return std::nullopt;
  std::size_t place = 0;
  while (parent->children[place].get() != plug.attribute) ++place;
  whole->attribute = whole->attribute->children.at(place).get();
  return whole;
}

bool isLocked(const Plug& plug) {
  return plug.node->locked.contains(plug) ||
         (plug.attribute->parent != nullptr && isLocked({plug.node, plug.attribute->parent, plug.index}));
}

Value read(const Plug& plug) {
  Node* node = plug.node;
  if (maya().file_busy) refuse("to read " + plug.name() + " while a file is being read");
  if (!node->alive) refuse("to read " + plug.name() + ", whose node has been freed");
  if (current_context == nullptr && node->held.contains(plug)) return node->held.at(plug);
  if (const std::optional<Plug> source = sourceOf(plug)) return read(*source);
  const std::map<Plug, Value>* values = &node->values;
  if (plug.attribute->is_output) {
    if (!node->user) return node->type->compute(plug);
    if (!outputsOf(node).clean.contains(plug.attribute)) computePlug(plug);
    values = &outputsOf(node).values;
  }
  const auto found = values->find(plug);
  return found != values->end() ? found->second : Value{plug.attribute->initial};
}

double number(Node* node, const std::string& attribute) { return read(plug(node, attribute)).number; }

bool write(const Plug& plug, const Value& value) {
  if (!plug.attribute->writable || !plug.attribute->children.empty()) refuse("to write " + plug.name());
  if (isLocked(plug)) return false;
  setElement(plug, true);
  setStored(plug, value);
  fire("attributeSet", {.node = plug.node, .plug = plug});
  return true;
}

void connect(const Plug& source, const Plug& destination) {
  if (!destination.attribute->writable) refuse("a connection to " + destination.name());
  if (!isLegalConnection(source, destination)) throw MelError("Connection not made.");
  if (destination.node->sources.contains(destination)) disconnect(destination);
  setElement(destination, true);
  setLinked(source, destination, true);
}

void disconnect(const Plug& destination) {
  const Plug source = destination.node->sources.at(destination);
  const bool resets = destination.attribute->on_disconnect == MFnAttribute::kReset;
  const bool keeps = !resets && !source.node->user && destination.attribute->children.empty();
  const std::optional<Value> last = keeps ? std::optional(read(destination)) : std::nullopt;
  setLinked(source, destination, false);
  setStored(destination, last);
  if (!losesElement(destination)) return;
  for (const auto& child : destination.attribute->array()->children)
    setStored({destination.node, child.get(), destination.index}, std::nullopt);
  setElement(destination, false);
}

void dirty(const Plug& plug) {
  std::set<Plug> seen;
  spread(plug, seen);
}

Node* curveOf(const Plug& plug) {
  const std::optional<Plug> source = sourceOf(plug);
  return source && source->node->is(MFn::kAnimCurve) ? source->node : nullptr;
}

void setKey(const Plug& keyed, double seconds, double value) {
  if (curveOf(keyed) == nullptr)
    connect(plug(createNode("animCurve", keyed.node->name + '_' + keyed.attribute->name), "output"), keyed);
  std::map<double, double> keys = curveOf(keyed)->keys;
  keys[seconds] = value;
  setCurveKeys(curveOf(keyed), keys);
}

void setTime(double seconds) {
  maya().time = seconds;
  is_silent = maya().playing && !maya().unknowns.dirty_messages_in_playback;
  std::set<Plug> seen;
  for (const auto& one : maya().nodes) {
    if (!one->in_scene) continue;
    if (one->is(MFn::kAnimCurve)) spread(plug(one.get(), "output"), seen);
    if (one->is(MFn::kTime)) spread(plug(one.get(), "outTime"), seen);
  }
  is_silent = false;
  fire("timeChange");
  fire("timeChanged");
}

}  // namespace standin
