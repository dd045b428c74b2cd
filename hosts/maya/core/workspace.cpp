#include "core/workspace.h"

#include <set>

#include "core/algebra.h"
#include "core/load.h"
#include "core/paths.h"
#include "jostle/props.h"

namespace jostle::maya {
namespace {

/// Adds the selection, and returns the other paths through its transforms.
std::vector<Path> holdSelection(Host& host, std::span<const Path> selection, std::vector<Held>& held) {
  std::set<Path> aliases;
  for (const Path& path : outermost(std::vector(selection.rbegin(), selection.rend()))) {
    if (aliases.contains(path)) continue;
    held.push_back({Mover(host.open(path)), {}});
    const std::vector<Path>& others = held.back().mover.node().aliases;
    aliases.insert(others.begin(), others.end());
    if (!others.empty()) {
      host.warn(nameOf(path) +
                " is inside an instanced group; its other instances follow it without colliding");
    }
  }
  return {aliases.begin(), aliases.end()};
}

/// A member that could not go wherever it is shoved stays a fixed obstacle.
void holdPushed(Host& host, const std::string& set, const FixedSet& fixed, std::vector<Held>& held) {
  std::vector<Path> all = rootsOf(held);
  const Subtrees selection(all);
  const std::vector<Path> members = outermost(host.members(set));
  const Subtrees pushed(members);
  std::set<std::size_t> holding_selection;
  for (const Path& root : all) {
    if (const auto member = pushed.find(root)) holding_selection.insert(*member);
  }
  for (std::size_t k = 0; k < members.size(); ++k) {
    if (holding_selection.contains(k) || selection.holds(members[k]) || fixed.holds(members[k])) continue;
    try {
      Mover mover(host.open(members[k]));
      if (mover.isFree(kTranslateX) && mover.node().aliases.empty()) held.push_back({std::move(mover), {}});
    } catch (const InputError& error) {
      host.warn(error.what());
    }
  }
}

}  // namespace

Workspace::Workspace(Host& host, std::span<const Path> selection, const Options& options, bool pushing,
                     const std::optional<std::vector<Path>>& only)
    : fixed(host), scene(host.up(), std::any_of(selection.begin(), selection.end(), isPrim)) {
  std::vector<Path> left_out = holdSelection(host, selection, held);
  selected = held.size();
  if (pushing) holdPushed(host, options.push_set, fixed, held);
  for (Path& member : host.members(options.ignore_set)) left_out.push_back(std::move(member));

  const Mesh nothing({}, {});
  for (Held& one : held) one.ids.push_back(scene.add(nothing, one.mover.frame()));
  paths.resize(held.size());

  const Subtrees moving(rootsOf(held)), ignored(left_out), isolated(only.value_or(std::vector<Path>{}));
  for (Shape& shape : host.shapes()) {
    std::optional<std::size_t> owner = moving.find(shape.path);
    if (owner && !host.follows(shape.path, held[*owner].mover.node().path)) owner.reset();
    const bool is_selected = owner && *owner < selected;
    if (!is_selected && (ignored.holds(shape.path) || (only && !isolated.holds(shape.path)))) continue;
    try {
      const ObjectId id = scene.add(shape.mesh, shape.world);
      if (owner) held[*owner].ids.push_back(id);
      if (!shape.asset.empty()) assets[shape.asset].push_back(id);
      paths.push_back(std::move(shape.path));
    } catch (const InputError& error) {
      host.warn(nameOf(shape.path) + " is left out: " + error.what());
    }
  }
}

void Workspace::carry(Host& host, Tool tool) {
  std::vector<Held> load = findLoad(host, *this, tool);
  const Subtrees loaded(rootsOf(load));
  std::set<ObjectId> taken;
  for (Held& one : load) {
    taken.insert(one.ids.begin(), one.ids.end());
    one.ids.insert(one.ids.begin(), scene.add(Mesh({}, {}), one.mover.frame()));
    paths.emplace_back();
  }
  const auto isTaken = [&](const Held& one) {
    return loaded.holds(one.mover.node().path) ||
           std::any_of(one.ids.begin(), one.ids.end(), [&](ObjectId id) { return taken.contains(id); });
  };
  const auto pushed = static_cast<std::ptrdiff_t>(selected);
  held.erase(std::remove_if(held.begin() + pushed, held.end(), isTaken), held.end());
  held.insert(held.begin() + pushed, load.begin(), load.end());
  carried = load.size();
}

void Workspace::show() {
  std::vector<Values> before, after;
  for (const Held& one : held) {
    before.push_back(one.mover.shown());
    after.push_back(one.mover.solve(scene.matrix(one.ids[0])));
  }
  std::size_t done = 0;
  try {
    for (; done < held.size(); ++done) held[done].mover.show(after[done]);
  } catch (...) {
    while (done-- > 0) held[done].mover.show(before[done]);
    throw;
  }
}

void Workspace::restore() {
  for (std::size_t k = held.size(); k-- > 0;) held[k].mover.show(held[k].mover.start());
}

Edit Workspace::commit(Host& host) {
  std::vector<Placement> placements;
  for (const Held& one : held) {
    if (one.mover.shown() != one.mover.start()) placements.push_back({one.mover.object(), one.mover.shown()});
  }
  Edit edit;
  edit.place(host, placements);
  return edit;
}

std::vector<ObjectId> Workspace::selectedIds() const { return idsOf(std::span(held).first(selected)); }

std::vector<ObjectId> Workspace::movingIds() const {
  return idsOf(std::span(held).first(selected + carried));
}

std::optional<Vec3> Workspace::centre() const {
  const Mesh mesh = merge(scene, selectedIds());
  if (mesh.points().empty()) return std::nullopt;
  const auto bounds = boundsOf(mesh.points());
  return (bounds.first + bounds.second) * 0.5;
}

std::vector<ObjectId> Workspace::idsUnder(std::span<const Path> roots) const {
  const Subtrees chosen(roots);
  std::vector<ObjectId> ids;
  for (std::size_t id = 0; id < paths.size(); ++id) {
    if (chosen.holds(paths[id])) ids.push_back(static_cast<ObjectId>(id));
  }
  return ids;
}

std::optional<RayHit> Workspace::surfaceAlong(const Ray& ray, std::span<const ObjectId> ignore) const {
  const std::optional<RayHit> hit = cast(scene, ray.origin, ray.direction, ignore);
  return hit && hit->distance <= length(ray.direction) ? hit : std::nullopt;
}

std::vector<ObjectId> idsOf(std::span<const Held> held) {
  std::vector<ObjectId> ids;
  for (const Held& one : held) ids.insert(ids.end(), one.ids.begin(), one.ids.end());
  return ids;
}

std::vector<Path> rootsOf(std::span<const Held> held) {
  std::vector<Path> roots;
  roots.reserve(held.size());
  for (const Held& one : held) roots.push_back(one.mover.node().path);
  return roots;
}

std::pair<Vec3, Vec3> boundsOf(std::span<const Vec3> points) {
  Vec3 low = points[0], high = points[0];
  for (const Vec3 point : points) {
    low = min(low, point);
    high = max(high, point);
  }
  return {low, high};
}

}  // namespace jostle::maya
