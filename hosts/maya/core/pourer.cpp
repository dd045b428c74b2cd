#include "core/pourer.h"

#include "core/algebra.h"
#include "core/instancer.h"
#include "core/job.h"
#include "core/paths.h"
#include "core/reasons.h"

namespace jostle::maya {
namespace {

/// The share of a command's progress that is the engine's. The rest is Maya's, as it makes the instances.
constexpr double kEnginesShare = 0.6;

}  // namespace

Pourer::Pourer(Host& host, std::span<const Path> sources, const Options& options,
               const std::optional<std::vector<Path>>& only)
    : host_(host),
      options_(options),
      given_(sources.begin(), sources.end()),
      sources_(host, sources),
      job_(options.job.empty() ? Path() : findJob(host, options.job)),
      workspace_(host, {}, options, false, only) {
  if (options_.scatter.radius == 0) options_.scatter.radius = sources_.size;
  if (job_.empty()) return;
  if (Subtrees(sources).holds(job_))
    throw InputError(nameOf(job_) + " holds the new props, so it cannot be a source or a part of one");
  own_ = workspace_.idsUnder({&job_, 1});
}

std::size_t Pourer::pour(Vec3 centre, std::int64_t count, const Progress& progress) {
  ScatterOptions scatter_options = options_.scatter;
  scatter_options.count = count;
  scatter_options.centre = centre;
  ++options_.scatter.seed;
  // A small dab would otherwise take the first few props every time.
  std::vector<Mesh> props = sources_.meshes;
  std::rotate(props.begin(), props.begin() + static_cast<std::ptrdiff_t>(edit_.paths().size() % props.size()),
              props.end());
  Reasons<ObjectId> reasons;
  const std::vector<ObjectId> ids =
      scatter(workspace_.scene, props, scatter_options, stageOf(progress, 0, kEnginesShare), &reasons);
  deliver(ids, areSourcesInSight() && !options_.instancer ? "" : "poured#", progress);
  warnOfRestless(host_, reasons);
  return ids.size();
}

std::size_t Pourer::fill(std::span<const Path> container, const Progress& progress) {
  FillOptions fill_options;
  fill_options.seed = options_.scatter.seed++;
  fill_options.size_variation = options_.scatter.size_variation;
  fill_options.settle = options_.scatter.settle;
  Reasons<ObjectId> reasons;
  const std::vector<ObjectId> ids = jostle::fill(workspace_.scene, sources_.meshes, groundOf(container),
                                                 fill_options, stageOf(progress, 0, kEnginesShare), &reasons);
  deliver(ids, "filled#", progress);
  warnOfRestless(host_, reasons);
  return ids.size();
}

std::size_t Pourer::strew(std::span<const Path> surfaces, std::span<const double> weights,
                          const Progress& progress) {
  if (!weights.empty() && weights.size() != given_.size()) {
    throw InputError("there must be one weight for each source, but there are " +
                     std::to_string(weights.size()) + " for " + std::to_string(given_.size()));
  }
  const std::vector<ObjectId> on = groundOf(surfaces);
  StrewOptions strew_options = strewing(on);
  for (std::size_t k = 0; k < sources_.movers.size() && !weights.empty(); ++k) {
    const auto place = std::find(given_.begin(), given_.end(), sources_.movers[k].node().path);
    strew_options.weights[k] = weights[static_cast<std::size_t>(place - given_.begin())];
  }
  return deliver(jostle::strew(workspace_.scene, sources_.meshes, on, strew_options,
                               stageOf(progress, 0, kEnginesShare)),
                 "strewn#", progress);
}

StrewOptions Pourer::strewing(std::span<const ObjectId> on) {
  StrewOptions result = options_.strew;
  result.count = options_.scatter.count;
  result.seed = options_.scatter.seed++;
  result.size_variation = options_.scatter.size_variation;
  result.bed = options_.scatter.settle.bed;
  result.matrices.assign(sources_.meshes.size(),
                         kIdentity);  // they stand as in the scene, whichever way is up
  if (result.spacing > 0) result.spaced_from = own_;
  for (const Mover& source : sources_.movers) result.weights.push_back(host_.weightOf(source.node().path));
  if (options_.colour_set.empty()) return result;
  for (const ObjectId id : on) {
    if (!paint_.contains(id)) paint_[id] = host_.paintOf(workspace_.pathOf(id), options_.colour_set);
    if (!paint_[id].empty()) result.masks.push_back({id, paint_[id]});
  }
  if (result.masks.empty()) {
    throw InputError(nameOf(workspace_.pathOf(on[0])) + " has no color set called \"" + options_.colour_set +
                     '"');
  }
  return result;
}

std::size_t Pourer::dab(const Ray& ray) {
  const double radius = options_.scatter.radius;
  const bool pours = options_.brush == BrushMode::kPour;
  const std::optional<RayHit> hit = surfaceAlong(ray);
  if (!hit || (last_dab_ && length(hit->point - *last_dab_) < (pours ? radius : radius / 2))) return 0;
  std::size_t count = 0;
  if (pours) {
    count = pour(hit->point + host_.up() * sources_.size, options_.flow);
  } else {
    const std::span on(&hit->object, 1);
    StrewOptions strew_options = strewing(on);
    strew_options.count = options_.flow;
    strew_options.centre = hit->point;
    strew_options.radius = radius;
    count = deliver(jostle::strew(workspace_.scene, sources_.meshes, on, strew_options), "strewn#", {});
  }
  last_dab_ = surfaceAlong(ray).value_or(*hit).point;  // which may now be the top of the heap
  return count;
}

std::optional<RayHit> Pourer::surfaceAlong(const Ray& ray) const {
  return workspace_.surfaceAlong(ray,
                                 options_.brush == BrushMode::kPour ? std::span<const ObjectId>() : own_);
}

bool Pourer::areSourcesInSight() const {
  return std::all_of(given_.begin(), given_.end(), [&](const Path& path) { return host_.isVisible(path); });
}

/// A source or a job may be parented under the ground, and is no part of it.
std::vector<ObjectId> Pourer::groundOf(std::span<const Path> paths) const {
  std::vector<Path> props = given_;
  if (!job_.empty()) props.push_back(job_);
  const Subtrees left_out(props);
  std::vector<ObjectId> ids = workspace_.idsUnder(paths);
  std::erase_if(ids, [&](ObjectId id) { return left_out.holds(workspace_.pathOf(id)); });
  if (ids.empty())
    throw InputError("there is no visible mesh in " + namesOf(paths) +
                     " that is neither ignored nor a source");
  return ids;
}

/// `new_job` names the group to make if the options name none. If both are empty, no group is used.
std::size_t Pourer::deliver(std::span<const ObjectId> ids, const char* new_job, const Progress& progress) {
  if (ids.empty()) return 0;
  const std::vector<Mesh>& meshes = sources_.meshes;
  std::vector<std::vector<Matrix4>> motions(meshes.size());
  for (const ObjectId id : ids) {
    const auto k = static_cast<std::size_t>(
        std::find(meshes.begin(), meshes.end(), workspace_.scene.mesh(id)) - meshes.begin());
    motions.at(k).push_back(workspace_.scene.matrix(id) * translation(-sources_.movers[k].rotatePivot()));
  }
  try {
    const std::string name = options_.job.empty() ? new_job : options_.job;
    if (job_.empty() && !name.empty()) job_ = openJob(host_, name, edit_);
    if (options_.instancer) {
      instancer_ = addInstancer(host_, sources_.movers, motions, job_, edit_);
    } else {
      plantAll(host_, sources_.movers, motions, job_, edit_, stageOf(progress, kEnginesShare, 1));
    }
  } catch (...) {
    std::exchange(edit_, {}).undo();
    throw;
  }
  own_.insert(own_.end(), ids.begin(), ids.end());
  return ids.size();
}

std::vector<Path> Pourer::made() const {
  return instancer_.empty() ? edit_.paths() : std::vector{instancer_};
}

}  // namespace jostle::maya
