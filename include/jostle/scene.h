#pragma once

#include <memory>
#include <span>
#include <vector>

#include "jostle/mesh.h"
#include "jostle/types.h"

namespace jostle {

struct SceneState;

/// Meshes placed by affine matrices, which may mirror, shear or flatten.
///
/// Calls from several threads take turns, and one from a callback of the same scene is refused.
/// While a Drag is open, the objects it holds cannot be moved or
/// removed; any other edit is seen by its next event.
class Scene {
 public:
  /// How many ids a scene gives out.
  static constexpr std::size_t kMaxObjects = std::size_t{1} << 29U;

  /// `up` is any vector of non-zero length. Set `single_precision` if the results will be stored as floats:
  /// far from the origin the gap then widens, so that they stay clear once rounded. No call on the scene uses
  /// more than `threads` threads, counting the caller's, and 0 means one for each core.
  explicit Scene(Vec3 up = {0, 1, 0}, bool single_precision = false, int threads = 0);

  /// All that a scene holds. One that is made from this gives the same results, to the bit.
  struct Stored {
    Vec3 up{0, 1, 0};  ///< Of unit length.
    bool single_precision = false;
    int threads = 0;
    ObjectId next_id = 0;
    std::vector<Mesh> meshes{};  ///< Each is listed once.
    /// The rest have an entry for each object, by ascending id.
    std::vector<ObjectId> ids{};
    std::vector<std::int64_t> mesh_indices{};
    std::vector<Matrix4> matrices{};
  };
  [[nodiscard]] Stored stored(const Progress& progress = {}) const;
  static Scene fromStored(const Stored& stored, const Progress& progress = {});

  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  Scene(Scene&&) = default;
  Scene& operator=(Scene&&) = default;
  ~Scene() = default;

  ObjectId add(const Mesh& mesh, const Matrix4& matrix = kIdentity);
  /// Adds all of the instances, or none if a matrix is bad.
  std::vector<ObjectId> addMany(const Mesh& mesh, std::span<const Matrix4> matrices,
                                const Progress& progress = {});
  /// The same with a mesh for each matrix, or one for them all.
  std::vector<ObjectId> addEach(std::span<const Mesh> meshes, std::span<const Matrix4> matrices,
                                const Progress& progress = {});
  void remove(ObjectId id);
  void setMatrix(ObjectId id, const Matrix4& matrix);

  [[nodiscard]] Matrix4 matrix(ObjectId id) const;
  [[nodiscard]] Mesh mesh(ObjectId id) const;
  /// Every object, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  /// Of unit length.
  [[nodiscard]] Vec3 up() const;

  /// The engine's private form.
  [[nodiscard]] const std::shared_ptr<SceneState>& state() const { return state_; }

 private:
  std::shared_ptr<SceneState> state_;
};

}  // namespace jostle
