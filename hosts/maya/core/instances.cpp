#include "core/instances.h"

#include <string>

#include "core/algebra.h"
#include "core/euler.h"

namespace jostle::maya {
namespace {

void add(InstanceArrays& arrays, Vec3 position, Vec3 radians, double size, std::int64_t id, double shape) {
  arrays.positions.push_back(position);
  arrays.rotations.push_back(radians * (180 / kPi));
  arrays.scales.push_back({size, size, size});
  arrays.ids.push_back(static_cast<double>(id));
  arrays.shapes.push_back(shape);
}

}  // namespace

InstanceArrays fishInstances(School& school, double time, double whole_frame) {
  const SchoolFrame now = school.at(time);
  const std::optional<SchoolFrame> whole =
      time == whole_frame ? std::nullopt : std::optional(school.at(whole_frame));
  InstanceArrays arrays;
  for (std::size_t k = 0; k < now.positions.size(); ++k) {
    if (now.visible[k] == 0) continue;
    const Vec3 near_by = whole ? toEuler(rotation(whole->orientations[k])) : Vec3{};
    add(arrays, now.positions[k], toEuler(rotation(now.orientations[k]), RotateOrder::kXyz, near_by),
        now.lengths[k], static_cast<std::int64_t>(k), (whole ? *whole : now).poses[k]);
  }
  return arrays;
}

InstanceArrays splashInstances(School& school, double time) {
  constexpr std::int64_t kRoom = std::int64_t{1} << 30U;  // renderers keep ids in 32 bits
  const Spray spray = school.spray(time);
  InstanceArrays arrays;
  for (const Droplet& drop : spray.droplets) add(arrays, drop.position, {}, drop.radius, drop.id % kRoom, 0);
  for (const Ring& ring : spray.rings) {
    add(arrays, ring.position, {}, ring.radius, kRoom + ring.id % kRoom,
        1 + std::round(ring.strength * (kRingShapes - 1)));
  }
  return arrays;
}

Mesh waterSurface(const School& school, const Controls& controls, Vec3 middle, double time) {
  constexpr std::uint32_t kCells = 100, kRow = kCells + 1;
  const Vec3 along = kAxes[0] * controls.at("length"), across = cross(upOf(controls), along);
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (std::uint32_t row = 0; row < kRow; ++row) {
    for (std::uint32_t place = 0; place < kRow; ++place) {
      const std::uint32_t k = row * kRow + place;
      points.push_back(middle + along * (place - kCells / 2.0) + across * (row - kCells / 2.0));
      if (row == kCells || place == kCells) continue;
      triangles.insert(triangles.end(), {{k, k + 1, k + kRow + 1}, {k, k + kRow + 1, k + kRow}});
    }
  }
  return {school.surface(points, time), std::move(triangles)};
}

std::vector<BakedFish> bake(School& school, std::span<const double> times, bool with_joints,
                            const Progress& progress) {
  std::vector<BakedFish> baked;
  for (std::size_t step = 0; step < times.size(); ++step) {
    if (progress && !progress(static_cast<double>(step) / static_cast<double>(times.size())))
      throw Cancelled();
    const SchoolFrame frame = school.at(times[step]);
    baked.resize(frame.positions.size());
    if (baked.size() * times.size() > kMostBakedPoses) {
      throw InputError(std::to_string(baked.size()) + " fish over " + std::to_string(times.size()) +
                       " frames is too much to bake; the limit is " + std::to_string(kMostBakedPoses) +
                       " in all");
    }
    for (std::size_t k = 0; k < baked.size(); ++k) {
      BakedFish& fish = baked[k];
      fish.length = frame.lengths[k];
      fish.hidden = frame.visible[k] == 0;
      fish.positions.push_back(frame.positions[k]);
      fish.rotations.push_back(toEuler(rotation(frame.orientations[k]), RotateOrder::kXyz,
                                       step > 0 ? fish.rotations.back() : Vec3{}));
      for (std::size_t part = 0; with_joints && part < fish.joints.size(); ++part) {
        fish.joints[part].push_back(frame.joints[k][part]);
      }
    }
  }
  return baked;
}

}  // namespace jostle::maya
