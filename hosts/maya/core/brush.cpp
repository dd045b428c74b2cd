#include "core/brush.h"

#include <utility>

#include "core/job.h"
#include "core/pourer.h"
#include "core/prop_index.h"
#include "jostle/props.h"

namespace jostle::maya {
namespace {

/// With no radius given, every mode but pouring takes this many times the size of a prop.
constexpr double kPropsToARadius = 3;
/// The radius when there is no prop to measure, in centimetres.
constexpr double kRadiusWithNoProp = 100;
/// The mouse goes this far to double or halve the radius.
constexpr double kPixelsToDoubleRadius = 100;
/// The most dabs that bridge the way between two mouse events.
constexpr double kMostDabsAnEvent = 16;

std::string brushJob(const Options& options) { return options.job.empty() ? kBrushJob : options.job; }

std::vector<ObjectId> idsInJob(const Workspace& workspace, const Path& job) {
  return job.empty() ? std::vector<ObjectId>() : workspace.idsUnder({&job, 1});
}

double radiusForProps(const Options& options, double size) {
  if (options.scatter.radius > 0) return options.scatter.radius;
  if (size == 0) return kRadiusWithNoProp;
  return options.brush == BrushMode::kPour ? size : kPropsToARadius * size;
}

bool laysProps(BrushMode mode) { return mode == BrushMode::kPour || mode == BrushMode::kStrew; }

/// It goes by the options' own mode, so that holding Ctrl does not change the disc.
double brushRadius(Host& host, std::span<const Path> selection, const Options& options,
                   const Workspace& workspace, std::span<const ObjectId> own) {
  if (options.scatter.radius > 0) return options.scatter.radius;
  const std::vector<Path> sources =
      laysProps(options.brush) ? brushSources(host, selection) : std::vector<Path>();
  if (!sources.empty()) return radiusForProps(options, Sources(host, sources).size);
  return radiusForProps(options, own.empty() ? 0 : sizeOf(merge(workspace.scene, own.first(1))));
}

std::optional<Disc> discOn(const std::optional<RayHit>& hit, double radius) {
  return hit ? std::optional(Disc{hit->point, hit->normal, radius}) : std::nullopt;
}

void takeNextSeed(Options& options, std::uint64_t seed) { options.scatter.seed = seed % 1'000'000'000; }

/// A stroke that strews or pours.
class Laying : public Stroke {
 public:
  Laying(Host& host, std::span<const Path> sources, Options& options,
         const std::optional<std::vector<Path>>& only)
      : host_(host),
        options_(options),
        radius_(radiusForProps(options, Sources(host, sources).size)),
        pourer_(host, sources, forPourer(), only) {}
  ~Laying() override {
    try {
      pourer_.edit().undo();
    } catch (const std::exception& error) {
      host_.warn(error.what());
    }
  }

  bool drag(const Pointer& pointer) override {
    if (std::exchange(last_, pointer.ray) == pointer.ray) return false;
    disc_ = discOn(pourer_.surfaceAlong(pointer.ray), radius_);
    pourer_.dab(pointer.ray);
    return true;
  }
  Edit release(History& /*history*/, const Progress& /*progress*/) override {
    takeNextSeed(options_, pourer_.nextSeed());
    return std::exchange(pourer_.edit(), {});
  }
  [[nodiscard]] std::optional<Disc> disc() const override { return disc_; }

 private:
  [[nodiscard]] Options forPourer() const {
    Options result = options_;
    result.job = brushJob(options_);
    result.instancer = false;
    result.scatter.radius = radius_;
    return result;
  }

  Host& host_;
  Options& options_;
  double radius_;
  Pourer pourer_;
  std::optional<Ray> last_;
  std::optional<Disc> disc_;
};

/// A stroke that erases or pushes aside.
class Sweeping : public Stroke {
 public:
  Sweeping(Host& host, std::span<const Path> selection, Options& options, bool erases,
           const std::optional<std::vector<Path>>& only)
      : host_(host),
        options_(options),
        erases_(erases),
        job_(findJob(host, brushJob(options))),
        workspace_(host, {}, options, false, only),
        props_(host, workspace_, job_),
        own_(idsInJob(workspace_, job_)),
        dab_(options.dab) {
    checkHasProps();
    dab_.radius = brushRadius(host, selection, options, workspace_, own_);
    dab_.seed = options.scatter.seed;
    dab_.settle = options.scatter.settle;
    dab_.settle.bed = 0;  // what falls was resting on another prop, and not bedded
    dab_.loose = [this](ObjectId id) {
      return props_.isFree(id) ? props_.of(id).ids : std::vector<ObjectId>();
    };
    dab_.own = [this](ObjectId id) {
      const bool is_own = std::binary_search(own_.begin(), own_.end(), id) &&
                          (!erases_ || host_.canRemove(props_.of(id).path));
      return is_own ? dab_.loose(id) : std::vector<ObjectId>();
    };
  }
  ~Sweeping() override {
    try {
      props_.restore();
      edit_.undo();
    } catch (const std::exception& error) {
      host_.warn(error.what());
    }
  }

  /// A quick stroke leaves no gaps, since dabs are made all along the way from the last event.
  bool drag(const Pointer& pointer) override {
    const Ray to = pointer.ray, from = last_.value_or(to);
    if (std::exchange(last_, to) == to) return false;
    const std::optional<Disc> before = std::exchange(disc_, discOn(groundAlong(to), dab_.radius));
    const double way = before && disc_ ? length(disc_->centre - before->centre) : 0;
    const int count = static_cast<int>(std::clamp(std::ceil(2 * way / dab_.radius), 1.0, kMostDabsAnEvent));
    for (int k = 1; k <= count; ++k) {
      const double share = static_cast<double>(k) / count;
      dab({lerp(from.origin, to.origin, share), lerp(from.direction, to.direction, share)});
    }
    return true;
  }
  Edit release(History& /*history*/, const Progress& /*progress*/) override {
    props_.commit(edit_);
    if (!stuck_.empty())
      host_.warn("there was no room to push aside " + namesOf(std::vector(stuck_.begin(), stuck_.end())));
    takeNextSeed(options_, dab_.seed + 1);
    return std::exchange(edit_, {});
  }
  [[nodiscard]] std::optional<Disc> disc() const override { return disc_; }

 private:
  void checkHasProps() const {
    const auto isPoint = [&](ObjectId id) { return isInstancersPoint(workspace_.pathOf(id)); };
    if (!std::all_of(own_.begin(), own_.end(), isPoint)) return;
    throw InputError("the brush's job \"" + brushJob(options_) + '"' +
                     (own_.empty() ? " has no props" : " is an instancer; turn it into objects to edit it"));
  }

  /// A ray that meets only the job's props, as on the skyline, counts those.
  [[nodiscard]] std::optional<RayHit> groundAlong(const Ray& ray) const {
    const std::optional<RayHit> ground = workspace_.surfaceAlong(ray, own_);
    return ground ? ground : workspace_.surfaceAlong(ray);
  }

  void dab(const Ray& ray) {
    const std::optional<RayHit> hit = groundAlong(ray);
    if (!hit) return;
    if (std::exchange(has_dabbed_, true)) dab_.heading = hit->point - dab_.centre;
    dab_.centre = hit->point;
    const DabResult result = erases_ ? erase(workspace_.scene, dab_) : pushAside(workspace_.scene, dab_);
    std::erase_if(own_, [&](ObjectId id) {
      return std::binary_search(result.removed.begin(), result.removed.end(), id);
    });
    props_.remove(result.removed, edit_);
    props_.show(result.moved);
    for (const ObjectId id : result.moved) stuck_.erase(props_.of(id).path);
    for (const ObjectId id : result.left) stuck_.insert(props_.of(id).path);
  }

  Host& host_;
  Options& options_;
  bool erases_;
  Path job_;
  Workspace workspace_;
  PropIndex props_;
  /// The shapes of the job's props that are left, in ascending order.
  std::vector<ObjectId> own_;
  Dab dab_;
  bool has_dabbed_ = false;
  /// The props that could not be pushed aside.
  std::set<Path> stuck_;
  std::optional<Ray> last_;
  std::optional<Disc> disc_;
  Edit edit_;
};

class Resizing : public Stroke {
 public:
  Resizing(Options& options, const Pointer& press, const Disc& disc)
      : options_(options), press_x_(press.x), start_(disc.radius), disc_(disc) {}

  bool drag(const Pointer& pointer) override {
    const double factor = 1 + std::abs(pointer.x - press_x_) / kPixelsToDoubleRadius;
    const double radius = pointer.x > press_x_ ? start_ * factor : start_ / factor;
    return std::exchange(disc_.radius, radius) != radius;
  }
  Edit release(History& /*history*/, const Progress& /*progress*/) override {
    if (disc_.radius != start_) options_.scatter.radius = disc_.radius;
    return {};
  }
  [[nodiscard]] std::optional<Disc> disc() const override { return disc_; }

 private:
  Options& options_;
  double press_x_, start_;
  Disc disc_;
};

}  // namespace

std::unique_ptr<Stroke> brushStroke(Host& host, std::span<const Path> selection, Options& options,
                                    const Pointer& press, const std::optional<std::vector<Path>>& only) {
  const BrushMode mode = press.control ? BrushMode::kErase : options.brush;
  std::unique_ptr<Stroke> stroke;
  if (laysProps(mode)) {
    stroke = std::make_unique<Laying>(host, brushSources(host, selection), options, only);
  } else {
    stroke = std::make_unique<Sweeping>(host, selection, options, mode == BrushMode::kErase, only);
  }
  stroke->drag(press);
  return stroke;
}

std::unique_ptr<Stroke> resizingStroke(Options& options, const Pointer& press, const Disc& disc) {
  return std::make_unique<Resizing>(options, press, disc);
}

/// A bad job or source is left for the press to name, since the mouse moves many times a second.
BrushCursor::BrushCursor(Host& host, std::span<const Path> selection, const Options& options,
                         const std::optional<std::vector<Path>>& only)
    : workspace_(host, {}, options, false, only), radius_(radiusForProps(options, 0)) {
  try {
    std::vector<ObjectId> own = idsInJob(workspace_, findJob(host, brushJob(options)));
    radius_ = brushRadius(host, selection, options, workspace_, own);
    if (options.brush != BrushMode::kPour) unseen_ = std::move(own);
  } catch (const InputError&) {
    return;
  }
}

std::optional<Disc> BrushCursor::discAlong(const Ray& ray) const {
  return discOn(workspace_.surfaceAlong(ray, unseen_), radius_);
}

}  // namespace jostle::maya
