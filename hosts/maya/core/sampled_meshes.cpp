#include "core/sampled_meshes.h"

#include "core/algebra.h"
#include "core/text.h"

namespace jostle::maya {

void WaterRecorder::setTriangles(std::span<const Corners> triangles) {
  indices_.clear();
  for (const Corners& corners : triangles) indices_.insert(indices_.end(), corners.begin(), corners.end());
}

void WaterRecorder::add(double frame, std::span<const Vec3> points, const Matrix4& world) {
  if (isEmpty()) points_ = points.size();
  if (points.size() != points_) {
    throw InputError("it has " + std::to_string(points_) + " points on the start frame, but " +
                     std::to_string(points.size()) + " on frame " + toText(std::array{frame}) +
                     "; the number must not change");
  }
  std::vector<double> now;
  now.reserve(3 * points_);
  for (const Vec3 point : points) {
    const Vec3 placed = mapPoint(world, point);
    now.insert(now.end(), {placed.x, placed.y, placed.z});
  }
  if (times_.size() == 1) {
    if (now == coordinates_) {  // The first key is held, so it serves until the water first moves.
      times_.front() = frame / fps_;
      --frames_;
      return;
    }
    KeyedMesh::checkSize(frames_, points_);
    coordinates_.reserve(frames_ * now.size());
  }
  times_.push_back(frame / fps_);
  coordinates_.insert(coordinates_.end(), now.begin(), now.end());
}

SampledWater WaterRecorder::finish() const {
  if (indices_.empty()) throw InputError("it has no faces");
  // The time of a single key means nothing, and must not follow the length of the animation.
  const std::vector<double> times = times_.size() == 1 ? std::vector{0.0} : times_;
  return {WaterSurface{times, KeyedMesh(times.size(), coordinates_, indices_)},
          {},
          Fingerprint().add<double>(times).add<double>(coordinates_).add<std::int64_t>(indices_).value()};
}

Vec3 asSample(Fingerprint content) {
  // Samples are compared to nine digits, so each coordinate takes a third of the bits.
  constexpr unsigned kBits = 21;
  const auto third = [&](unsigned k) {
    return static_cast<double>(content.value() >> (k * kBits) & ((1U << kBits) - 1));
  };
  return {third(0), third(1), third(2)};
}

}  // namespace jostle::maya
