#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jostle/types.h"

namespace jostle {

struct MeshData;

/// Three indices into a mesh's points, counter-clockwise seen from outside.
using Corners = std::array<std::uint32_t, 3>;

/// An immutable triangle soup: open, self-crossing, degenerate and empty ones are all fine.
///
/// Copies share their data and one bounding tree, which is built only where something comes near.
/// A mesh may be used from any thread and in any number of scenes.
class Mesh {
 public:
  static constexpr std::size_t kMaxTriangles = (std::size_t{1} << 28U) - 1;
  static constexpr std::size_t kMaxPoints = 3 * kMaxTriangles;

  Mesh(std::vector<Vec3> points, std::vector<Corners> triangles, const Progress& progress = {});

  /// From flat arrays: x, y, z for each point and three indices for each triangle.
  static Mesh fromArrays(std::span<const double> coordinates, std::span<const std::int64_t> indices,
                         const Progress& progress = {});
  /// This one is a template so that `{}` for the indices is not ambiguous.
  template <class = void>
  static Mesh fromArrays(std::span<const double> coordinates, std::span<const std::int32_t> indices,
                         const Progress& progress = {});

  /// A mesh that is only a box, from `low` to `high`, until something comes near it or asks for its
  /// triangles. `source` then runs once, on the thread that made the call, and must not use that call's
  /// scene. It may give an empty mesh, but none that reaches outside the box. If it throws, so does the
  /// call, and it is asked again next time.
  static Mesh onDemand(Vec3 low, Vec3 high, std::function<Mesh()> source);

  /// What a mesh on demand was made from.
  struct Demand {
    Vec3 low;
    Vec3 high;
    std::function<Mesh()> source;
  };
  /// Returns nothing unless this is a mesh on demand.
  [[nodiscard]] std::optional<Demand> demand() const;
  /// Returns the mesh that the source gives, or this one if it is not on demand.
  [[nodiscard]] Mesh loaded() const;

  [[nodiscard]] std::span<const Vec3> points() const;
  [[nodiscard]] std::span<const Corners> triangles() const;

  /// The engine's private form.
  [[nodiscard]] const MeshData& data() const { return *data_; }

  /// True for copies of one mesh, not for meshes that merely look alike.
  friend bool operator==(const Mesh&, const Mesh&) = default;

 private:
  explicit Mesh(std::shared_ptr<const MeshData> data) : data_(std::move(data)) {}

  std::shared_ptr<const MeshData> data_;
};

}  // namespace jostle
