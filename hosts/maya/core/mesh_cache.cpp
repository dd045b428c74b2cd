#include "core/mesh_cache.h"

#include <cstring>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// One-to-one in each argument, so that a change to a single word always shows.
std::uint64_t mixed(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 32U)) * 0xd6e8feb86659fd93U;
  return state ^ (state >> 29U);
}

}  // namespace

void Fingerprint::addBytes(std::span<const std::byte> bytes) {
  std::array<std::uint64_t, 4> lanes{1, 2, 3, 4};  // independent, so that the processor overlaps them
  const auto absorb = [&](const std::byte* from, std::size_t count) {
    std::array<std::uint64_t, 4> words{};
    std::memcpy(words.data(), from, count);
    for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k] = mixed(lanes[k], words[k]);
  };
  std::size_t done = 0;
  for (; done + sizeof lanes <= bytes.size(); done += sizeof lanes) absorb(&bytes[done], sizeof lanes);
  if (done < bytes.size()) absorb(&bytes[done], bytes.size() - done);
  state_ = mixed(state_, bytes.size());
  for (const std::uint64_t lane : lanes) state_ = mixed(state_, lane);
}

Mesh MeshCache::get(Fingerprint content, const std::function<Mesh()>& read) {
  std::unique_lock lock(mutex_);
  if (const auto found = entries_.find(content.value()); found != entries_.end()) {
    found->second.used = ++clock_;
    return found->second.mesh;
  }
  lock.unlock();  // reading may make Maya evaluate a node that uses this cache
  Mesh mesh = read();
  lock.lock();
  if (entries_.emplace(content.value(), Entry{mesh, ++clock_}).second) triangles_ += mesh.triangles().size();
  while (triangles_ > most_triangles_ && entries_.size() > 1) {
    const auto oldest = std::min_element(entries_.begin(), entries_.end(), [](const auto& a, const auto& b) {
      return a.second.used < b.second.used;
    });
    triangles_ -= oldest->second.mesh.triangles().size();
    entries_.erase(oldest);
  }
  return mesh;
}

void MeshCache::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  triangles_ = 0;
}

Mesh boxedMesh(Vec3 low, Vec3 high, std::function<Mesh()> source) {
  const Vec3 margin = Vec3{1, 1, 1} * (2e-7 * (length(low) + length(high)));
  return Mesh::onDemand(low - margin, high + margin, std::move(source));
}

Mesh meshFrom(std::span<const float> coordinates, std::span<const int> indices) {
  std::vector<Vec3> points(coordinates.size() / 3);
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k] = {coordinates[3 * k], coordinates[3 * k + 1], coordinates[3 * k + 2]};
  }
  std::vector<Corners> triangles(indices.size() / 3);
  for (std::size_t k = 0; k < 3 * triangles.size(); ++k) {
    triangles[k / 3][k % 3] = static_cast<std::uint32_t>(indices[k]);
  }
  return {std::move(points), std::move(triangles)};
}

}  // namespace jostle::maya
