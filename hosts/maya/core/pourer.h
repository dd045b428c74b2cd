// Pours instances of the selected objects: at one go, or dab by dab under a brush.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

class Pourer {
 public:
  /// Throws InputError unless every selected object is a transform with a mesh and free channels.
  Pourer(Host& host, std::span<const Path> selection, const Options& options,
         const std::optional<std::vector<Path>>& only = {});

  /// From the level disc at `centre`. Each call takes the next seed. Returns how many landed.
  std::size_t pour(Vec3 centre, std::int64_t count, const Progress& progress = {});
  /// Pours over the surface that the ray meets, unless the last dab was within a radius of there.
  std::size_t dab(Vec3 origin, Vec3 direction, double reach);

  /// Everything poured so far. Undo it to cancel.
  Edit& edit() { return edit_; }
  [[nodiscard]] std::uint64_t nextSeed() const { return options_.scatter.seed; }

 private:
  [[nodiscard]] std::optional<Vec3> surfaceAlong(Vec3 origin, Vec3 direction, double reach) const;

  Host& host_;
  Options options_;
  Workspace workspace_;
  std::vector<Mesh> props_;
  double prop_size_ = 0;
  std::optional<Vec3> last_dab_;
  Edit edit_;
};

}  // namespace jostle::maya
