// Makes new props by pouring, strewing or filling: at one go, or dab by dab under a brush.
#pragma once

#include "core/sources.h"
#include "core/workspace.h"

namespace jostle::maya {

/// Each call that makes props takes the next seed, and returns how many it made. One that throws has taken
/// back all that the earlier ones did.
class Pourer {
 public:
  /// The props go in the options' job. Without one they get a new group, except that poured props stay beside
  /// their sources if those are in sight.
  Pourer(Host& host, std::span<const Path> sources, const Options& options,
         const std::optional<std::vector<Path>>& only = {});

  /// Pours from the level disc at `centre`.
  std::size_t pour(Vec3 centre, std::int64_t count, const Progress& progress = {});
  /// `weights` are in the order that the sources were given. Without them, each source's own weight counts.
  std::size_t strew(std::span<const Path> surfaces, std::span<const double> weights = {},
                    const Progress& progress = {});
  std::size_t fill(std::span<const Path> container, const Progress& progress = {});

  /// Returns what the ray meets within the length of its direction. A strewing brush sees through its job.
  [[nodiscard]] std::optional<RayHit> surfaceAlong(const Ray& ray) const;
  /// Pours or strews, as the options' brush says, where the ray meets a surface. It does nothing too near
  /// the last dab.
  std::size_t dab(const Ray& ray);

  /// Everything made so far. Undo it to cancel.
  Edit& edit() { return edit_; }
  /// The new props, or the instancer that shows them.
  [[nodiscard]] std::vector<Path> made() const;
  [[nodiscard]] std::uint64_t nextSeed() const { return options_.scatter.seed; }

 private:
  [[nodiscard]] bool areSourcesInSight() const;
  [[nodiscard]] std::vector<ObjectId> groundOf(std::span<const Path> paths) const;
  StrewOptions strewing(std::span<const ObjectId> on);
  std::size_t deliver(std::span<const ObjectId> ids, const char* new_job, const Progress& progress);

  Host& host_;
  Options options_;
  std::vector<Path> given_;
  Sources sources_;
  Path job_;
  Workspace workspace_;
  /// The shapes of the job's props, old and new.
  std::vector<ObjectId> own_;
  /// What has been read of the colour set. A surface that lacks it has no shares.
  std::map<ObjectId, std::vector<double>> paint_;
  std::optional<Vec3> last_dab_;
  Path instancer_;
  Edit edit_;
};

}  // namespace jostle::maya
