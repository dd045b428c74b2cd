#include "core/instancer.h"

#include "core/algebra.h"
#include "core/fixed.h"
#include "core/job.h"

namespace jostle::maya {
namespace {

constexpr double kDegree = kPi / 180;

Matrix4 inverseOfWorld(const Node& node) {
  if (isFlat(node.world)) throw InputError(nameOf(node.path) + " is scaled flat, so it cannot be instanced");
  return inverse(node.world);
}

void addPoint(InstancerPoints& points, const Matrix4& matrix, std::size_t prototype) {
  const Values values = valuesFor({}, matrix, {});
  points.positions.push_back(three(values, kTranslateX));
  points.rotations.push_back(three(values, kRotateX) / kDegree);
  points.scales.push_back(three(values, kScaleX));
  points.shears.push_back(three(values, kShearXY));
  points.prototypes.push_back(static_cast<double>(prototype));
}

Matrix4 pointMatrix(const InstancerPoints& points, std::size_t k) {
  return localMatrix({toValues(
      fromColumns(points.positions[k], points.rotations[k] * kDegree, points.scales[k], points.shears[k]))});
}

/// A prop's shapes, with their matrices in its own space.
using Parts = std::vector<Shape>;

bool areAlike(const Parts& a, const Parts& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Shape& one, const Shape& other) {
    bool alike = one.mesh == other.mesh;
    for (int k = 0; k < 4; ++k) {
      const Vec3 wanted = column(one.world, k);
      alike = alike && length(column(other.world, k) - wanted) <= 1e-7 * (1 + length(wanted));
    }
    return alike;
  });
}

/// Returns the visible shapes of each prop. A job's props are its children, and others are the roots.
std::map<Path, Parts> partsByProp(Host& host, std::span<const Path> roots, const Path& job) {
  const Subtrees chosen(roots);
  std::map<Path, Parts> props;
  for (Shape& shape : host.shapes()) {
    const std::optional<std::size_t> root = chosen.find(shape.path);
    if (!root) continue;
    const Path prop = job.empty() ? roots[*root] : Path(childToward(job, shape.path));
    if (isPrim(shape.path) || isInstancersPoint(shape.path))
      throw InputError(nameOf(prop) +
                       " is or holds an instancer or a USD prim, so it cannot go in an instancer");
    if (!host.follows(shape.path, prop))
      throw InputError("a part of " + nameOf(prop) + " does not follow it, so it cannot go in an instancer");
    props[prop].push_back(std::move(shape));
  }
  return props;
}

void checkReplaceable(Host& host, const FixedSet& fixed, const Path& path) {
  fixed.checkLacks(path);
  if (!host.isEditable(path) || !host.canRemove(path))
    throw InputError(nameOf(path) + " is locked or referenced, so it cannot be replaced");
}

void checkWhole(const Instancer& instancer) {
  const InstancerPoints& points = instancer.points;
  const std::size_t count = points.positions.size();
  const auto isPrototype = [&](double index) {
    return index >= 0 && index < static_cast<double>(instancer.sources.size());
  };
  if (points.rotations.size() != count || points.scales.size() != count || points.shears.size() != count ||
      points.prototypes.size() != count ||
      !std::all_of(points.prototypes.begin(), points.prototypes.end(), isPrototype))
    throw InputError(nameOf(instancer.path) + " has lost a prototype or a part of its points");
}

}  // namespace

Path addInstancer(Host& host, std::span<const Mover> sources, std::span<const std::vector<Matrix4>> motions,
                  const Path& job, Edit& edit) {
  const Node group = host.open(job)->node();
  const Matrix4 into_group = inverseOfWorld(group);
  std::vector<Path> prototypes;
  InstancerPoints points;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (motions[k].empty()) continue;
    const Node& source = sources[k].node();
    const Matrix4 frame = group.world * inverseOfWorld(source) * sources[k].frame();
    for (const Matrix4& motion : motions[k])
      addPoint(points, into_group * motion * source.world, prototypes.size());
    prototypes.push_back(edit.adopt(host.addGroup("prototype#", job, false)));
    plant(host, source.path, {&frame, 1}, prototypes.back(), edit);
  }
  return edit.adopt(host.addInstancer(job, prototypes, points));
}

Path toInstancer(Host& host, std::span<const Path> objects, Edit& edit, const Progress& progress) {
  const std::vector<Path> roots = outermost(objects);
  Path job = roots.size() == 1 && !isPrim(roots[0]) && host.isGroup(roots[0]) ? roots[0] : Path();
  std::map<Path, Parts> props = partsByProp(host, roots, job);
  if (props.empty()) throw InputError("there is no visible mesh in " + namesOf(roots));

  const FixedSet fixed(host);
  std::vector<Mover> sources;
  std::vector<std::vector<Matrix4>> motions;
  std::vector<const Parts*> kinds;
  std::map<const MeshData*, std::vector<std::size_t>> kinds_by_mesh;
  std::vector<Path> gone;
  for (auto& prop : props) {
    if (progress && !progress(static_cast<double>(gone.size()) / static_cast<double>(props.size())))
      throw Cancelled();
    checkReplaceable(host, fixed, prop.first);
    const Mover mover(host.open(prop.first));
    mover.checkCanBeInstanced("put in an instancer");
    Parts& parts = prop.second;
    for (Shape& part : parts) part.world = inverseOfWorld(mover.node()) * part.world;
    std::vector<std::size_t>& near = kinds_by_mesh[&parts[0].mesh.data()];
    auto kind =
        std::find_if(near.begin(), near.end(), [&](std::size_t k) { return areAlike(*kinds[k], parts); });
    if (kind == near.end()) {
      kind = near.insert(near.end(), kinds.size());
      kinds.push_back(&parts);
      sources.push_back(mover);
      motions.emplace_back();
    }
    motions[*kind].push_back(mover.node().world * inverse(sources[*kind].node().world));
    gone.push_back(prop.first);
  }

  if (job.empty()) job = openJob(host, "instanced#", edit);
  Path instancer = addInstancer(host, sources, motions, job, edit);
  edit.select(host, {&job, 1});  // before the props go, so that undo selects them again
  edit.remove(host, gone);
  return instancer;
}

std::vector<Path> toObjects(Host& host, std::span<const Path> paths, Edit& edit, const Progress& progress) {
  const FixedSet fixed(host);
  std::vector<Path> gone;
  for (const Path& root : outermost(paths)) {
    for (const Instancer& instancer : isPrim(root) ? std::vector<Instancer>() : host.instancersIn(root)) {
      checkReplaceable(host, fixed, instancer.path);
      checkWhole(instancer);
      std::vector<Mover> sources;
      std::vector<Matrix4> out_of_prototype;
      for (const Path& source : instancer.sources) {
        sources.emplace_back(host.open(source));
        gone.emplace_back(parentOf(source));
        out_of_prototype.push_back(inverseOfWorld(host.open(gone.back())->node()));
      }
      const Matrix4 world = host.open(instancer.path)->node().world;
      std::vector<std::vector<Matrix4>> motions(sources.size());
      for (std::size_t point = 0; point < instancer.points.positions.size(); ++point) {
        const auto k = static_cast<std::size_t>(instancer.points.prototypes[point]);
        motions[k].push_back(world * pointMatrix(instancer.points, point) * out_of_prototype[k]);
      }
      const Path group(parentOf(instancer.path));
      plantAll(host, sources, motions, group.empty() ? openJob(host, "props#", edit) : group, edit, progress);
      gone.insert(gone.end(), {instancer.path, instancer.holder});
    }
  }
  if (gone.empty()) throw InputError("there is no instancer of Jostle's in " + namesOf(paths));
  edit.remove(host, outermost(gone));
  return edit.paths();
}

}  // namespace jostle::maya
