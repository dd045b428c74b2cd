// A scene of plain data behind the Host interface. Y is up.
#pragma once

#include <gmock/gmock.h>

#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "core/algebra.h"
#include "core/edit.h"
#include "core/mesh_cache.h"
#include "core/text.h"
#include "reference.h"
#include "support/oracle.h"

namespace jostle::maya {

inline Mesh cube() {
  std::vector<Vec3> points(8);
  for (unsigned k = 0; k < 8; ++k) points[k] = {(k & 1U) - 0.5, (k >> 1U & 1U) - 0.5, (k >> 2U) - 0.5};
  return {points,
          {{0, 2, 3},
           {0, 3, 1},
           {4, 5, 7},
           {4, 7, 6},
           {0, 1, 5},
           {0, 5, 4},
           {2, 6, 7},
           {2, 7, 3},
           {0, 4, 6},
           {0, 6, 2},
           {1, 3, 7},
           {1, 7, 5}}};
}

struct FakeNode {
  Channels channels;
  Matrix4 offset = kIdentity;
  bool inherits = true;
  bool has_cube = true;
  bool visible = true;
  bool editable = true;
  std::string asset;
  /// Only its locks, limits and aliases count.
  Node rules;
  /// Instances share it, and so share a mesh.
  std::size_t shape = 0;
  std::optional<Instancer> instancer;
};

class FakeHost : public Host {
 public:
  std::map<Path, FakeNode> nodes;
  std::map<std::string, std::vector<Path>> sets;
  std::vector<std::string> warnings;
  std::vector<std::string> messages;
  std::vector<Path> selection;
  LengthUnit unit;
  std::set<Path> pulled;
  std::vector<Copying> copyings;
  bool auto_key = false;
  std::vector<std::string> keyed;
  /// Writes to this are refused.
  Path unwritable;
  std::map<Path, std::string> meant;

  FakeNode& add(const Path& path, Vec3 position, Vec3 size = {1, 1, 1}) {
    FakeNode& node = nodes[path];
    node.shape = ++shapes_made_;
    node.channels.values = {position.x, position.y, position.z, 0, 0, 0, size.x, size.y, size.z, 0, 0, 0};
    return node;
  }
  /// Its top is at 0.
  void addFloor() { add("|floor", {0, -0.5, 0}, {200, 1, 200}); }
  Values& values(const Path& path) { return nodes.at(path).channels.values; }

  [[nodiscard]] Matrix4 parentOf(const Path& path) const {
    const FakeNode& node = nodes.at(path);
    const Path above = path.substr(0, path.rfind('|'));
    return reference::product({above.empty() || !node.inherits ? kIdentity : world(above), node.offset});
  }
  [[nodiscard]] Matrix4 world(const Path& path) const {
    return reference::product({parentOf(path), reference::local(nodes.at(path).channels)});
  }
  [[nodiscard]] std::map<Path, Values> state() const {
    std::map<Path, Values> all;
    for (const auto& [path, node] : nodes) all[path] = node.channels.values;
    return all;
  }
  /// By FCL, from the channels as they stand to the nearest other cube. Zero if they cross.
  [[nodiscard]] double gap(const Path& path, double shrunk_by = 0) const {
    testing::Oracle oracle;
    oracle.setMover(cube(), world(path) * scaling(Vec3{1, 1, 1} * (1 - shrunk_by)));
    for (const auto& [other, node] : nodes) {
      if (other != path && node.has_cube) oracle.addObstacle(cube(), world(other));
    }
    return oracle.distance();
  }
  /// A seat may leave no gap at all, which FCL would call crossing, so this looks from a hair inside the
  /// cube.
  [[nodiscard]] double seatGap(const Path& path) const { return gap(path, 1e-6); }

  [[nodiscard]] Vec3 up() const override { return {0, 1, 0}; }

  std::vector<Shape> shapes() override { return shapesAmong(nodes, {}); }

  std::shared_ptr<Object> open(const Path& path) override {
    if (!nodes.contains(path)) throw InputError("there is no " + path);
    Node node = nodes.at(path).rules;
    node.path = path;
    node.world = world(path);
    node.parent = parentOf(path);
    node.channels = nodes.at(path).channels;
    return std::make_shared<FakeObject>(*this, std::move(node));
  }

  bool follows(const Path& shape, const Path& ancestor) override {
    const Path above = shape.substr(0, shape.rfind('|'));
    return above == ancestor || (nodes.at(above).inherits && follows(above, ancestor));
  }

  Path assetOf(const Path& shape) override { return shape.substr(0, shape.rfind('|')); }
  bool isEditable(const Path& path) override {
    return nodes.at(nodes.contains(path) ? path : assetOf(path)).editable;
  }
  std::size_t countShapes(const Path& transform) override {
    std::size_t count = 0;
    for (const auto& entry : subtree(transform)) count += entry.second.has_cube ? 1 : 0;
    return count;
  }

  std::unique_ptr<Undoable> remove(std::span<const Path> paths) override {
    std::map<Path, FakeNode> gone;
    for (const Path& path : paths) {
      if (path == unwritable) throw InputError("it cannot be deleted");
      gone.merge(subtree(path));
    }
    return std::make_unique<Done>([this, gone] { erase(gone); },
                                  [this, gone] { nodes.insert(gone.begin(), gone.end()); });
  }
  std::unique_ptr<Undoable> select(std::span<const Path> paths) override {
    return std::make_unique<Done>([this, now = std::vector(paths.begin(), paths.end())] { selection = now; },
                                  [this, before = selection] { selection = before; });
  }

  [[nodiscard]] LengthUnit lengthUnit() const override { return unit; }
  void inform(const std::string& message) override { messages.push_back(message); }
  std::vector<Path> members(const std::string& set) override { return sets[set]; }
  void warn(const std::string& message) override { warnings.push_back(message); }

  std::unique_ptr<Undoable> autoKey(std::span<const std::string> plugs) override {
    if (!auto_key || plugs.empty()) return nullptr;
    return std::make_unique<Done>([this, keys = std::vector(plugs.begin(), plugs.end())] { keyed = keys; },
                                  [this] { keyed.clear(); });
  }

  Copies copy(const Path& source, std::size_t count, Copying how) override {
    copyings.push_back(how);
    std::vector<Path> paths(count);
    for (std::size_t k = 0; k < count; ++k) paths[k] = source + std::to_string(nodes.size() + k);
    std::map<Path, FakeNode> made;
    for (const Path& path : paths) {
      for (const auto& [part, node] : subtree(source)) made[path + part.substr(source.size())] = node;
    }
    return {inserting(made), paths};
  }

  [[nodiscard]] std::vector<Path> childrenOf(const Path& group) const {
    std::vector<Path> children;
    for (const auto& entry : subtree(group)) {
      if (entry.first.rfind('|') == group.size()) children.push_back(entry.first);
    }
    return children;
  }

  Path find(const std::string& name) override {
    const Path path = name.starts_with('|') ? name : '|' + name;
    return nodes.contains(path) ? path : Path();
  }
  bool isGroup(const Path& path) override { return !nodes.at(path).has_cube && !nodes.at(path).instancer; }
  bool isVisible(const Path& path) override { return isShownBeneath({}, path); }
  bool isShared(const Path& path) override { return !nodes.at(path).rules.aliases.empty(); }
  bool canRemove(const Path& path) override { return path != unwritable; }
  std::vector<Shape> shapesOf(const Path& transform) override {
    return shapesAmong(subtree(transform), transform);
  }
  double weightOf(const Path& /*source*/) override { return 1; }
  std::vector<double> paintOf(const Path& /*shape*/, const std::string& /*colour_set*/) override {
    return {};
  }

  Copies addGroup(const std::string& name, const Path& parent, bool is_visible) override {
    const Path path =
        name.ends_with('#') ? freePath(parent + '|' + name.substr(0, name.size() - 1)) : parent + '|' + name;
    FakeNode group;
    group.has_cube = false;
    group.visible = is_visible;
    return {inserting({{path, group}}), {path}};
  }
  Copies instanceInto(const Path& source, std::size_t count, const Path& group) override {
    std::vector<Path> paths;
    std::map<Path, FakeNode> made;
    while (paths.size() < count) {
      const Path& path = paths.emplace_back(freePath(group + source.substr(source.rfind('|'))));
      for (const auto& [part, node] : subtree(source)) made[path + part.substr(source.size())] = node;
      made[path].visible = true;
      nodes[path] = made[path];
    }
    return {inserting(made), paths};
  }
  /// Its points are no obstacle here.
  Copies addInstancer(const Path& group, std::span<const Path> prototypes,
                      const InstancerPoints& points) override {
    FakeNode holder, instancer;
    holder.has_cube = instancer.has_cube = false;
    Instancer& stored = instancer.instancer.emplace(
        Instancer{freePath(group + "|instancer"), freePath(group + "|points"), {}, points});
    for (const Path& prototype : prototypes) stored.sources.push_back(childrenOf(prototype).at(0));
    return {inserting({{stored.path, instancer}, {stored.holder, holder}}), {stored.path}};
  }
  std::vector<Instancer> instancersIn(const Path& transform) override {
    std::vector<Instancer> found;
    for (const auto& entry : subtree(transform)) {
      if (entry.second.instancer) found.push_back(*entry.second.instancer);
    }
    return found;
  }
  std::map<Path, std::string> meantTexts() override { return meant; }
  std::unique_ptr<Undoable> setMeantText(const Path& node, const std::string& text) override {
    return std::make_unique<Done>([this, node, text] { meant[node] = text; },
                                  [this, before = meant] { meant = before; });
  }

 private:
  std::size_t shapes_made_ = 0;

  std::unique_ptr<Undoable> inserting(const std::map<Path, FakeNode>& made) {
    return std::make_unique<Done>([this, made] { nodes.insert(made.begin(), made.end()); },
                                  [this, made] { erase(made); });
  }
  [[nodiscard]] Path freePath(const Path& stem) const {
    int number = 1;
    while (nodes.contains(stem + std::to_string(number))) ++number;
    return stem + std::to_string(number);
  }
  [[nodiscard]] bool isShownBeneath(const Path& top, const Path& path) const {
    return path == top || (nodes.at(path).visible && isShownBeneath(top, path.substr(0, path.rfind('|'))));
  }
  std::vector<Shape> shapesAmong(const std::map<Path, FakeNode>& some, const Path& top) {
    std::vector<Shape> shapes;
    std::map<std::size_t, Mesh> meshes;
    for (const auto& entry : some) {
      const auto source = [this, path = entry.first] {
        pulled.insert(path);
        return cube();
      };
      if (!entry.second.has_cube || !isShownBeneath(top, entry.first)) continue;
      const auto mesh =
          meshes.emplace(entry.second.shape, boxedMesh({-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}, source));
      shapes.push_back({entry.first + "|shape", world(entry.first), mesh.first->second, entry.second.asset});
    }
    return shapes;
  }
  [[nodiscard]] std::map<Path, FakeNode> subtree(const Path& root) const {
    std::map<Path, FakeNode> found;
    for (const auto& entry : nodes) {
      if (entry.first == root || entry.first.starts_with(root + '|')) found.insert(entry);
    }
    return found;
  }
  void erase(const std::map<Path, FakeNode>& some) {
    for (const auto& entry : some) nodes.erase(entry.first);
  }

  class FakeObject : public Object {
   public:
    FakeObject(FakeHost& host, Node node) : host_(host), node_(std::move(node)) {}
    [[nodiscard]] const Node& node() const override { return node_; }
    void write(const Values& values) override {
      if (node_.path == host_.unwritable) throw InputError("it cannot be written");
      host_.values(node_.path) = values;
    }
    void restore() override { host_.values(node_.path) = node_.channels->values; }

   private:
    FakeHost& host_;
    Node node_;
  };

  class Done : public Undoable {
   public:
    Done(std::function<void()> forward, std::function<void()> back)
        : forward_(std::move(forward)), back_(std::move(back)) {
      forward_();
    }
    void undo() override { back_(); }
    void redo() override { forward_(); }

   private:
    std::function<void()> forward_, back_;
  };
};

/// Clear of everything, and near enough to touch.
MATCHER(Touches, "") { return arg > 0 && arg < 2e-3; }

/// Does what a journal line says, as Maya's parser would hand it back.
inline Edit replayLine(Host& host, const std::string& line) {
  std::map<std::string, std::vector<std::pair<Path, Values>>> flags;
  std::vector<Path> deletions;
  std::string job;
  std::istringstream words(line.substr(line.find(' ')));
  for (std::string flag, path, numbers; words >> flag >> std::quoted(path);) {
    if (flag == "-delete") {
      deletions.push_back(path);
    } else if (flag == "-jobGroup") {
      job = path;
    } else {
      words >> std::quoted(numbers);
      flags[flag].emplace_back(path, valuesFromText(numbers));
    }
  }
  return replayed(host, {flags["-place"], flags["-instance"], flags["-duplicate"], deletions, job});
}

template <class Work>
std::string refusalOf(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace jostle::maya
