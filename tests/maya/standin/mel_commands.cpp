// The MEL commands of the scene. Each knows only the flags that the plug-in or a test gives it.
#include <algorithm>

#include "standin/tools.h"

namespace standin {
namespace {

std::vector<Item> itemsNamed(const Words& names) {
  std::vector<Item> items;
  for (const std::string& name : names) {
    const std::vector<Item> found = matching(name);
    if (found.empty()) throw MelError("No object matches name: " + name);
    items.insert(items.end(), found.begin(), found.end());
  }
  return items;
}

std::string nameOfItem(const Item& one) { return one.path.empty() ? one.node->name : fullName(one.path); }

void requireFlag(Line& line, const std::string& name) {
  if (!line.flag(name)) refuse("a MEL command without " + name);
}

/// The copy has the source's values, locks and sets. An instance shares its children, and a duplicate copies
/// them.
Node* copyOf(Node* source, Node* parent, bool shares) {
  Node* copy = createNode(source->type->name, source->name, parent);
  copy->type = source->type;  // with any attributes that were added
  for (const auto& attribute : copy->type->attributes) {
    if (attribute->is_output || !attribute->children.empty()) continue;
    const Plug from{source, attribute.get()}, to{copy, attribute.get()};
    if (source->values.contains(from) || sourceOf(from)) copy->values[to] = read(from);
    if (isLocked(from)) copy->locked.insert(to);
  }
  for (Node* set : setsOf(source)) {
    std::vector<Item> members = set->members;
    members.push_back({copy, pathsTo(copy).at(0)});
    setMembers(set, members);
  }
  for (Node* child : source->children) {
    if (shares) {
      addChild(copy, child);
    } else {
      copyOf(child, copy, false);
    }
  }
  return copy;
}

Words copyEach(Line& line, bool shares) {
  std::vector<Item> made;
  Words names;
  for (const Item& source : itemsNamed(line.objects())) {
    Path path(source.path.begin(), source.path.end() - 1);
    path.push_back(copyOf(source.node, path.empty() ? nullptr : path.back(), shares));
    made.push_back({path.back(), path});
    names.push_back(path.back()->name);
  }
  select(made);
  return names;
}

const Mel kInstance("instance", [](Line& line) { return copyEach(line, true); });
const Mel kDuplicate("duplicate", [](Line& line) { return copyEach(line, false); });

const Mel kDelete("delete", [](Line& line) {
  for (const Item& one : itemsNamed(line.objects())) {
    if (one.node->in_scene) deleteNode(one.node);
  }
  return Words{};
});

const Mel kSelect("select", [](Line& line) {
  line.flag("-replace");
  std::vector<Item> items = line.flag("-add") ? maya().selection : std::vector<Item>{};
  if (!line.flag("-clear")) {
    for (const Item& one : itemsNamed(line.objects())) items.push_back(one);
  }
  select(items);
  return Words{};
});

/// It keys the values that the plugs have, all of which are read first.
const Mel kSetKeyframe("setKeyframe", [](Line& line) {
  std::vector<std::pair<Plug, double>> keys;
  for (const Item& one : itemsNamed(line.objects())) keys.emplace_back(one.plug, read(one.plug).number);
  for (const auto& [keyed, value] : keys) setKey(keyed, maya().time, value);
  return Words{toWord(static_cast<double>(keys.size()))};
});

const Mel kList("ls", [](Line& line) {
  Words names;
  if (const std::optional<std::string> type = line.value("-type")) {
    for (const auto& one : maya().nodes) {
      if (one->in_scene && one->type->name == *type) names.push_back(one->name);
    }
    return names;
  }
  if (line.value("-recursive") == "true") {
    const std::string name = line.objects().at(0);
    if (name.starts_with("*.")) {
      requireFlag(line, "-objectsOnly");
      requireFlag(line, "-long");
      for (const Item& one : matching("*")) {
        if (one.node->type->find(name.substr(2)) != nullptr) names.push_back(nameOfItem(one));
      }
      return names;
    }
    for (const std::string& pattern : {name, "*:" + name}) {
      for (const Item& one : matching(pattern)) names.push_back(nameOfItem(one));
    }
    return names;
  }
  requireFlag(line, "-selection");
  requireFlag(line, "-long");
  line.flag("-ufe");
  for (const Item& one : maya().selection) names.push_back(nameOfItem(one));
  return names;
});

const Mel kPluginInfo("pluginInfo", [](Line& line) {
  requireFlag(line, "-query");
  requireFlag(line, "-loaded");
  return Words{maya().other_plugins.contains(line.objects().at(0)) ? "1" : "0"};
});

const Mel kUndoInfo("undoInfo", [](Line& line) {
  if (line.flag("-query") && line.flag("-undoName")) return Words{tools().latest_undo_name};
  line.value("-chunkName");
  if (line.flag("-openChunk")) openChunk();
  if (line.flag("-closeChunk")) closeChunk();
  return Words{};
});

const Mel kGetPanel("getPanel", [](Line& line) {
  if (maya().batch) throw MelError("There are no panels in batch mode.");
  if (line.value("-typeOf")) return Words{"modelPanel"};
  requireFlag(line, "-withFocus");
  return Words{"modelPanel4"};
});

const Mel kIsolateSelect("isolateSelect", [](Line& line) {
  requireFlag(line, "-query");
  line.objects();
  if (line.flag("-viewObjects")) return Words{maya().isolated_set};
  requireFlag(line, "-state");
  return Words{maya().isolated_set.empty() ? "0" : "1"};
});

const Mel kWarning("warning", [](Line& line) {
  maya().warnings.push_back(line.objects().at(0));
  return Words{};
});

/// These two are the module's own scripts, which are tested with the Python.
const Mel kCreateUi("jostleCreateUI", [](Line& /*line*/) { return Words{}; });
const Mel kDeleteUi("jostleDeleteUI", [](Line& /*line*/) { return Words{}; });

}  // namespace
}  // namespace standin
