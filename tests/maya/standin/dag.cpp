// Making and deleting nodes, their hierarchy, their names and the selection.
#include <fnmatch.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "standin/api.h"

namespace standin {
namespace {

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

/// DAG nodes may share a name if they have different parents, but a number that is added makes it unique.
std::string freeName(const std::string& wanted, Node* parent) {
  const auto taken = [](const std::string& name, Node* beneath) {
    return std::any_of(maya().nodes.begin(), maya().nodes.end(), [&](const auto& one) {
      return one->in_scene && one->name == name &&
             (beneath == nullptr || one->parents.empty() || one->parents[0] == beneath);
    });
  };
  if (!taken(wanted, parent)) return wanted;
  const std::string stem = wanted.substr(0, wanted.find_last_not_of("0123456789") + 1);
  int suffix = 1;
  while (taken(stem + std::to_string(suffix), nullptr)) ++suffix;
  return stem + std::to_string(suffix);
}

void setInScene(Node* node, bool in_scene) {
  node->in_scene = in_scene;
  record({[=] { setInScene(node, !in_scene); }, [=] { setInScene(node, in_scene); }});
  fire(in_scene ? "nodeAdded" : "nodeRemoved", {.node = node});
}

void insertChild(Node* parent, Node* child, std::ptrdiff_t place) {
  parent->children.insert(parent->children.begin() + place, child);
  child->parents.push_back(parent);
  record({[=] { removeChild(parent, child); }, [=] { insertChild(parent, child, place); }});
  if (!maya().file_busy) dirty(plug(child, "worldMatrix"));
  fire("childAdded", {.node = child, .path = pathsTo(child).empty() ? Path{} : pathsTo(child).back()});
}

bool fits(const Path& path, const Words& parts) {
  const std::size_t from = parts[0].empty() ? 1 : 0, count = parts.size() - from;
  if (from == 1 ? path.size() != count : path.size() < count) return false;
  return std::equal(parts.rbegin(), parts.rbegin() + count, path.rbegin(), [](const auto& part, Node* one) {
    return fnmatch(part.c_str(), one->name.c_str(), 0) == 0;
  });
}

}  // namespace

Node* createNode(const std::string& type, const std::string& name, Node* parent) {
  std::shared_ptr<NodeType>& found = maya().types[type];
  if (!found) found = builtInType(type);
  if (!found) refuse("the node type " + type);
  Node* made = maya().nodes.emplace_back(std::make_shared<Node>()).get();
  made->type = found;
  made->kinds = found->kinds;
  made->kinds.insert(MFn::kDependencyNode);
  if (parent == nullptr && made->is(MFn::kDagNode)) parent = maya().world;
  made->name = freeName(name, parent);
  if (found->create != nullptr) {
    made->user.reset(static_cast<MPxNode*>(found->create()));
    made->user->instance = made;
    made->user->postConstructor();
  }
  setInScene(made, true);
  if (parent != nullptr) addChild(parent, made);
  return made;
}

void deleteNode(Node* node) {
  fire("preRemoval", {.node = node});
  std::vector<Item> kept = maya().selection;
  const auto goes = [&](const Item& one) {
    return one.node == node || std::count(one.path.begin(), one.path.end(), node) > 0;
  };
  if (std::erase_if(kept, goes) > 0) select(kept);
  while (!node->destinations.empty()) disconnect(Plug(node->destinations.begin()->second));
  for (Node* child : std::vector(node->children)) {
    child->parents.size() > 1 ? removeChild(node, child) : deleteNode(child);
  }
  while (!node->sources.empty()) disconnect(Plug(node->sources.begin()->first));
  while (!node->parents.empty()) removeChild(node->parents.back(), node);
  setInScene(node, false);
}

void addChild(Node* parent, Node* child) { insertChild(parent, child, std::ssize(parent->children)); }

void removeChild(Node* parent, Node* child) {
  fire("childRemoved", {.node = child, .path = pathsTo(child).empty() ? Path{} : pathsTo(child).back()});
  const auto place =
      std::find(parent->children.begin(), parent->children.end(), child) - parent->children.begin();
  std::erase(parent->children, child);
  std::erase(child->parents, parent);
  record({[=] { insertChild(parent, child, place); }, [=] { removeChild(parent, child); }});
}

void destroy(Node* node) {
  node->user.reset();
  node->values = node->held = node->outputs.values = {};
  node->alive = node->in_scene = false;
}

std::vector<Path> pathsTo(Node* node) {
  if (node == maya().world) return {Path{}};
  std::vector<Path> paths;
  for (Node* parent : node->parents) {
    for (Path& path : pathsTo(parent)) paths.emplace_back(std::move(path)).push_back(node);
  }
  return paths;
}

std::vector<Path> pathsFrom(const Path& top) {
  std::vector<Path> paths{top};
  for (Node* child : (top.empty() ? maya().world : top.back())->children) {
    Path next = top;
    next.push_back(child);
    for (Path& path : pathsFrom(next)) paths.push_back(std::move(path));
  }
  return paths;
}

bool isValid(const Path& path) {
  Node* parent = maya().world;
  return std::all_of(path.begin(), path.end(), [&](Node* one) {
    return one->in_scene &&
           std::count(one->parents.begin(), one->parents.end(), std::exchange(parent, one)) > 0;
  });
}

std::string fullName(const Path& path) {
  std::string name;
  for (const Node* one : path) name += '|' + one->name;
  return name;
}

std::vector<Item> matching(const std::string& pattern) {
  const std::size_t dot = pattern.find('.');
  const Words parts = split(pattern.substr(0, dot), '|');
  std::vector<Item> found;
  if (parts.empty()) return found;
  for (const Path& path : pathsFrom({})) {
    if (!path.empty() && fits(path, parts)) found.push_back({path.back(), path});
  }
  for (const auto& one : maya().nodes) {
    if (one->in_scene && !one->is(MFn::kDagNode) && fits({one.get()}, parts)) found.push_back({one.get()});
  }
  if (dot == std::string::npos) return found;
  const std::string rest = pattern.substr(dot + 1);
  for (Item& one : found) {
    one.has_components = rest.starts_with("vtx[") || rest.starts_with("f[");
    if (!one.has_components) one.plug = plug(one.node, rest);
  }
  return found;
}

Item item(const std::string& name) {
  const std::vector<Item> found = matching(name);
  if (found.size() != 1)
    refuse("the name " + name + ", which " + std::to_string(found.size()) + " things have");
  return found[0];
}

Node* node(const std::string& name) { return item(name).node; }
Plug plug(const std::string& name) { return item(name).plug; }

Plug plug(Node* node, const std::string& attribute) {
  const std::size_t bracket = attribute.find('['), start = attribute.rfind('.') + 1;
  const Plug found{node, node->type->find(attribute.substr(start, attribute.find('[', start) - start)),
                   bracket == std::string::npos ? -1 : std::stoi(attribute.substr(bracket + 1))};
  if (found.attribute == nullptr) refuse("the attribute " + attribute + " of a " + node->type->name);
  return found;
}

void select(const std::vector<Item>& items) {
  const std::vector<Item> before = std::exchange(maya().selection, items);
  record({[=] { select(before); }, [=] { select(items); }});
  fire("activeList");
  fire("SelectionChanged");
}

}  // namespace standin
