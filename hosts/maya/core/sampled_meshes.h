// What a school takes from meshes that change with time: the artist's water on every frame, and one shape of
// each mesh that deforms. These are too large to save with a scene, so they are sampled again when it opens.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/mesh_cache.h"
#include "core/tracks.h"

namespace jostle::maya {

struct SampledWater {
  std::optional<WaterSurface> surface{};
  /// Why the mesh cannot be the water, if it cannot.
  std::string refusal{};
  /// Equal samples have the same fingerprint.
  std::uint64_t fingerprint = 0;
};

/// Gathers the water's points, frame by frame.
class WaterRecorder {
 public:
  /// `frames` is how many will be added.
  WaterRecorder(std::size_t frames, double fps) : frames_(frames), fps_(fps) {}

  [[nodiscard]] bool isEmpty() const { return times_.empty(); }
  void setTriangles(std::span<const Corners> triangles);
  /// Throws InputError if the number of points has changed. It also does if there would be too much to
  /// store, as soon as the water first moves.
  void add(double frame, std::span<const Vec3> points, const Matrix4& world);
  /// Water that never moved has one key. Throws InputError if it has no faces.
  [[nodiscard]] SampledWater finish() const;

 private:
  std::size_t frames_;
  double fps_;
  std::vector<double> times_;
  std::size_t points_ = 0;
  std::vector<double> coordinates_;
  std::vector<std::int64_t> indices_;
};

/// An obstacle or a shape that deforms, as it is on the school's start frame.
struct RestMesh {
  Mesh mesh;
  std::uint64_t fingerprint = 0;
  /// What the artist is told.
  std::string notice;
  friend bool operator==(const RestMesh&, const RestMesh&) = default;
};

using RestMeshes = std::map<TrackId, RestMesh>;

/// Returns a value that Tracks can sample and compare in place of a whole mesh.
Vec3 asSample(Fingerprint content);

}  // namespace jostle::maya
