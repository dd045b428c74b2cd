// What a director adds to a school: moving obstacles, a surface, shapes and bursts, and the report of what
// could not be kept. School takes and gives these.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jostle/controls.h"
#include "jostle/keys.h"
#include "jostle/mesh.h"

namespace jostle {

/// A rigid mesh that moves, such as a boat or a shark. Between keys it moves, turns and scales evenly.
struct MovingObstacle {
  Mesh mesh;
  Keys<Matrix4> matrices;
  friend bool operator==(const MovingObstacle&, const MovingObstacle&) = default;
};

struct KeyedMeshData;

/// An immutable mesh whose points are given once for each key. Copies share their data.
class KeyedMesh {
 public:
  /// The most keys times points. Each is stored in 12 bytes.
  static constexpr std::size_t kMaxKeyedPoints = 50'000'000;
  /// Throws InputError if a mesh of this size would be refused. A host asks before it samples one.
  static void checkSize(std::size_t keys, std::size_t points);

  /// `coordinates` has x, y and z for each point of the first key, then for each of the second, and so on.
  /// `indices` has three for each triangle.
  KeyedMesh(std::size_t keys, std::span<const double> coordinates, std::span<const std::int64_t> indices,
            const Progress& progress = {});

  /// The numbers that a mesh is kept as. Its points cannot be had back from them without rounding, so a file
  /// that must give the very same mesh holds these.
  struct Stored {
    std::size_t keys = 0;
    Vec3 origin;
    Vec3 low;  ///< This and `high` are the corners of the box round the offsets.
    Vec3 high;
    std::span<const std::array<float, 3>> offsets;  ///< From the origin, key by key.
    std::span<const Corners> triangles;
  };
  explicit KeyedMesh(const Stored& stored);
  [[nodiscard]] Stored stored() const;

  [[nodiscard]] std::size_t keys() const;
  /// The engine's private form.
  [[nodiscard]] const KeyedMeshData& data() const { return *data_; }

  /// True for copies of one mesh, not for meshes that merely look alike.
  friend bool operator==(const KeyedMesh&, const KeyedMesh&) = default;

 private:
  std::shared_ptr<const KeyedMeshData> data_;
};

/// The artist's own water, in the world. Its points move in straight lines between keys. Beyond its edge, the
/// school's water level holds.
struct WaterSurface {
  std::vector<double> times;  ///< One for each key of the mesh.
  KeyedMesh mesh;
  friend bool operator==(const WaterSurface&, const WaterSurface&) = default;
};

enum class ShapeKind { kSchool, kBall, kVortex, kMesh };

/// The shape that a school takes about its locator.
struct SchoolShape {
  ShapeKind kind = ShapeKind::kSchool;
  /// The closed mesh to fill, for ShapeKind::kMesh. Its origin lies at the locator.
  std::optional<Mesh> mesh{};
  Matrix4 matrix = kIdentity;  ///< Turns and scales the mesh. Its translation is left out.
  friend bool operator==(const SchoolShape&, const SchoolShape&) = default;
};

/// Every fish leaves the water in the `spread` seconds after each of these times.
struct Bursts {
  std::vector<double> times;
  double spread = 0.75;
  friend bool operator==(const Bursts&, const Bursts&) = default;
};

/// The defaults, limits and meanings of a shape's kind, and of the spread of bursts.
const ControlTable<SchoolShape>& shapeControls();
const ControlTable<Bursts>& burstControls();

enum class MissKind {
  kObstacle,  ///< A moving obstacle, or a fish of a school that this one yields to, touched the fish.
  kMark,      ///< The fish was not on its mark.
  kLeap,      ///< The fish did not leave the water on its cue, or in a burst.
};

/// Something that the school could not keep.
struct Miss {
  MissKind kind = MissKind::kObstacle;
  std::int64_t fish = 0;
  double time = 0;  ///< When the touch began, or the time of the mark, the cue or the burst.
  friend bool operator==(const Miss&, const Miss&) = default;
};

/// Returns a few sentences for an artist, which say what was missed, by which fish and on which frames, and
/// what would help. There are none if there are no misses.
std::vector<std::string> describeMisses(std::span<const Miss> misses, double fps);

}  // namespace jostle
