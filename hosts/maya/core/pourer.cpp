#include "core/pourer.h"

#include "core/algebra.h"
#include "core/paths.h"
#include "jostle/props.h"
#include "jostle/query.h"

namespace jostle::maya {

Pourer::Pourer(Host& host, std::span<const Path> selection, const Options& options,
               const std::optional<std::vector<Path>>& only)
    : host_(host), options_(options), workspace_(host, selection, options, false, only) {
  if (selection.empty()) throw InputError("select the props to pour");
  for (const Held& one : workspace_.held) {
    one.mover.checkCanBeInstanced("poured");
    props_.push_back(merge(workspace_.scene, one.ids, translation(one.mover.rotatePivot())));
    if (props_.back().triangles().empty())
      throw InputError(nameOf(one.mover.node().path) + " has no visible mesh");
    const auto bounds = boundsOf(props_.back().points());
    prop_size_ = std::max(prop_size_, length(bounds.second - bounds.first));
  }
  if (options_.scatter.radius == 0) options_.scatter.radius = prop_size_;
}

std::size_t Pourer::pour(Vec3 centre, std::int64_t count, const Progress& progress) {
  ScatterOptions scatter_options = options_.scatter;
  scatter_options.count = count;
  scatter_options.centre = centre;
  ++options_.scatter.seed;
  // A small dab would otherwise take the first few props every time.
  std::vector<Mesh> props = props_;
  std::rotate(props.begin(), props.begin() + static_cast<std::ptrdiff_t>(edit_.paths().size() % props.size()),
              props.end());
  Scene& scene = workspace_.scene;
  const std::vector<ObjectId> ids = scatter(scene, props, scatter_options, progress);

  std::vector<std::vector<Values>> values(props_.size());
  for (const ObjectId id : ids) {
    const auto k =
        static_cast<std::size_t>(std::find(props_.begin(), props_.end(), scene.mesh(id)) - props_.begin());
    const Mover& source = workspace_.held.at(k).mover;
    values[k].push_back(source.solve(scene.matrix(id) * withOrigin(source.frame(), {})));
  }
  try {
    for (std::size_t k = 0; k < values.size(); ++k)
      edit_.pour(host_, workspace_.held[k].mover.node().path, values[k]);
  } catch (...) {
    edit_.undo();
    edit_ = {};
    throw;
  }
  return ids.size();
}

std::size_t Pourer::dab(Vec3 origin, Vec3 direction, double reach) {
  const std::optional<Vec3> surface = surfaceAlong(origin, direction, reach);
  if (!surface || (last_dab_ && length(*surface - *last_dab_) < options_.scatter.radius)) return 0;
  const std::size_t poured = pour(*surface + host_.up() * prop_size_, options_.flow);
  last_dab_ = surfaceAlong(origin, direction, reach);  // which may now be the top of the heap
  return poured;
}

/// The engine's ray meets just what the props will, USD prims included.
std::optional<Vec3> Pourer::surfaceAlong(Vec3 origin, Vec3 direction, double reach) const {
  const std::optional<RayHit> hit = cast(workspace_.scene, origin, direction);
  return hit && hit->distance <= reach ? std::optional(hit->point) : std::nullopt;
}

}  // namespace jostle::maya
