#include "core/load.h"

#include <set>

#include "core/paths.h"
#include "jostle/seating.h"

namespace jostle::maya {
namespace {

class LoadFinder {
 public:
  LoadFinder(Host& host, const Workspace& workspace, Tool tool)
      : host_(host),
        workspace_(workspace),
        tool_(tool),
        carriers_(workspace.selectedIds()),
        selection_(rootsOf(std::span(workspace.held).first(workspace.selected))) {
    for (const Path& root : rootsOf(std::span(workspace.held).first(workspace.selected))) {
      for (std::string_view path = root; !path.empty(); path = parentOf(path)) holders_.emplace(path);
    }
    for (std::size_t id = 0; id < workspace.paths.size(); ++id) {
      const std::string_view shape = workspace.paths[id];
      if (shape.empty()) continue;
      by_path_.emplace(shape, static_cast<ObjectId>(id));
      wholes_.emplace(isPrim(shape) ? shape : parentOf(shape));
    }
  }

  std::vector<Held> find() {
    found_ = ask();
    std::set<Path> tried;
    for (;;) {
      std::set<Path> props;
      for (const ObjectId id : found_) props.insert(propOf(id));
      bool grew = false;
      for (const Path& prop : props) {
        const Path parent(parentOf(prop));
        if (!isPrim(prop) && !parent.empty() && tried.insert(parent).second) grew = tryGroup(parent) || grew;
      }
      if (grew) {
        found_ = ask();
        continue;
      }
      std::vector<Held> load;
      for (const Path& prop : props) {
        if (std::optional<Mover> mover = openIfFree(host_, workspace_, prop, shapesOf(prop), tool_)) {
          load.push_back({*std::move(mover), shapesOf(prop)});
        } else {
          fixed_.insert(prop);
        }
      }
      if (load.size() == props.size()) return load;
      found_ = ask();
    }
  }

 private:
  [[nodiscard]] const Path& pathOf(ObjectId id) const { return workspace_.pathOf(id); }

  /// Returns the path of the prop that a shape is part of, or an empty one if it must stay.
  Path propOf(ObjectId id) {
    const Path& shape = pathOf(id);
    if (shape.empty() || selection_.holds(shape)) return {};
    if (!assets_.contains(id)) assets_[id] = host_.assetOf(shape);
    Path prop = assets_[id];
    if (holders_.contains(prop)) return {};
    for (Path above(parentOf(prop)); !above.empty() && !holders_.contains(above);
         above = Path(parentOf(above))) {
      if (wholes_.contains(above) && host_.follows(shape, above)) prop = above;
    }
    return fixed_.contains(prop) ? Path() : prop;
  }

  [[nodiscard]] std::vector<ObjectId> shapesOf(const Path& prop) const {
    const Subtrees subtree(std::span(&prop, 1));
    std::vector<ObjectId> ids;
    for (auto one = by_path_.lower_bound(prop); one != by_path_.end() && one->first.starts_with(prop);
         ++one) {
      if (subtree.holds(one->first) && host_.follows(Path(one->first), prop)) ids.push_back(one->second);
    }
    return ids;
  }

  std::set<ObjectId> ask() {
    const std::vector<ObjectId> ids = restingOn(workspace_.scene, carriers_, [this](ObjectId id) {
      const Path prop = propOf(id);
      return prop.empty() ? std::vector<ObjectId>{} : shapesOf(prop);
    });
    return {ids.begin(), ids.end()};
  }

  /// Makes a group one prop if each of its shapes is in the load or hangs above it, and none is out of sight.
  bool tryGroup(const Path& group) {
    if (holders_.contains(group) || wholes_.contains(group)) return false;
    const std::vector<ObjectId> members = shapesOf(group);
    const auto comesAlong = [&](ObjectId id) {
      if (found_.contains(id)) return true;
      const std::optional<PlumbLine> line = plumbLine(workspace_.scene, {&id, 1}, members);
      return line && (found_.contains(line->ground) || selection_.holds(pathOf(line->ground)));
    };
    if (!std::all_of(members.begin(), members.end(), comesAlong) ||
        members.size() != host_.countShapes(group))
      return false;
    wholes_.insert(group);
    return true;
  }

  Host& host_;
  const Workspace& workspace_;
  Tool tool_;
  std::vector<ObjectId> carriers_;
  Subtrees selection_;
  /// The selection and its ancestors, none of which can be carried by it.
  std::set<Path> holders_;
  std::map<std::string_view, ObjectId> by_path_;
  std::map<ObjectId, Path> assets_;
  /// The transforms that are carried whole or not at all.
  std::set<Path> wholes_;
  std::set<Path> fixed_;
  std::set<ObjectId> found_;
};

}  // namespace

std::optional<Mover> openIfFree(Host& host, const Workspace& workspace, const Path& prop,
                                std::span<const ObjectId> shapes, Tool tool) {
  const auto isEditable = [&](ObjectId id) { return isPrim(prop) || host.isEditable(workspace.pathOf(id)); };
  if (workspace.fixed.holds(prop) || !host.isEditable(prop) ||
      !std::all_of(shapes.begin(), shapes.end(), isEditable))
    return std::nullopt;
  try {
    Mover mover(host.open(prop));
    const bool is_free = mover.isFree(kTranslateX) && mover.isFree(kRotateX) &&
                         (tool != Tool::kScale || mover.isFree(kScaleX));
    return is_free && mover.node().aliases.empty() ? std::optional(std::move(mover)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // no channels could place it, so it stays as a locked one does
  }
}

std::vector<Held> findLoad(Host& host, const Workspace& workspace, Tool tool) {
  return LoadFinder(host, workspace, tool).find();
}

}  // namespace jostle::maya
