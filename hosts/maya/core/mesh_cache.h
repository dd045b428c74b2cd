// Meshes that have been read, with their trees, kept from one gesture to the next.
//
// They are filed by a fingerprint of their content, not by node. Maya sends no dirty messages while its
// evaluation manager runs, so a cache that waited for one could go stale; this one cannot, needs no callback,
// and lets duplicates share a tree.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <unordered_map>

#include "jostle/mesh.h"

namespace jostle::maya {

class Fingerprint {
 public:
  template <class Number>
  Fingerprint& add(std::span<const Number> numbers) {
    addBytes(std::as_bytes(numbers));
    return *this;
  }
  Fingerprint& add(double number) { return add(std::span<const double>(&number, 1)); }
  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  void addBytes(std::span<const std::byte> bytes);

  std::uint64_t state_ = 1;
};

class MeshCache {
 public:
  static constexpr std::size_t kUsualTriangles = 20'000'000;

  explicit MeshCache(std::size_t most_triangles = kUsualTriangles) : most_triangles_(most_triangles) {}

  /// Calls `read` only if the content is new. When full, it forgets what has gone unused the longest.
  Mesh get(Fingerprint content, const std::function<Mesh()>& read);
  void clear();

 private:
  struct Entry {
    Mesh mesh;
    std::uint64_t used;
  };

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::size_t most_triangles_;
  std::size_t triangles_ = 0;
  std::uint64_t clock_ = 0;
};

/// A mesh that is only a box until something comes near. The box is widened by the rounding of floats.
Mesh boxedMesh(Vec3 low, Vec3 high, std::function<Mesh()> source);

/// From Maya's arrays: x, y, z for each point, and three indices for each triangle.
Mesh meshFrom(std::span<const float> coordinates, std::span<const int> indices);

}  // namespace jostle::maya
