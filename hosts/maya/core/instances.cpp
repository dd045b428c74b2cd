#include "core/instances.h"

#include <string>

#include "core/algebra.h"
#include "core/euler.h"

namespace jostle::maya {
namespace {

/// Renderers keep ids in 32 bits, and this leaves room for two kinds of piece in one instancer.
constexpr std::int64_t kRoomForIds = std::int64_t{1} << 30U;

void addSkinPose(BakedFish& fish, const SkinPose& pose) {
  for (std::size_t part = 0; part < fish.joints.size(); ++part) {
    std::vector<Vec3>& keys = fish.joints[part];
    keys.push_back(
        toEuler(rotation(pose.turns[part]), RotateOrder::kXzy, keys.empty() ? Vec3{} : keys.back()));
  }
  fish.weights.resize(pose.weights.size());
  for (std::size_t k = 0; k < pose.weights.size(); ++k) fish.weights[k].push_back(pose.weights[k]);
}

}  // namespace

void InstanceArrays::add(Vec3 position, Vec3 radians, Vec3 scale, std::int64_t id, double shape) {
  positions.push_back(position);
  rotations.push_back(radians * (180 / kPi));
  scales.push_back(scale);
  ids.push_back(static_cast<double>(id % (2 * kRoomForIds)));
  shapes.push_back(shape);
}

InstanceArrays fishInstances(School& school, const PoseSet& poses, double time, double whole_frame) {
  const SchoolFrame now = school.at(time);
  const std::optional<SchoolFrame> whole =
      time == whole_frame ? std::nullopt : std::optional(school.at(whole_frame));
  const std::vector<std::int32_t> nearest = poses.nearest(school.postures(whole_frame));
  const std::vector<double> randoms = school.randoms();
  InstanceArrays arrays;
  std::vector<double>& shown_randoms = arrays.values[kRandomName];
  for (std::size_t k = 0; k < now.positions.size(); ++k) {
    if (now.visible[k] == 0) continue;
    const Vec3 near_by = whole ? toEuler(rotation(whole->orientations[k])) : Vec3{};
    arrays.add(now.positions[k], toEuler(rotation(now.orientations[k]), RotateOrder::kXyz, near_by),
               Vec3{1, 1, 1} * now.lengths[k], static_cast<std::int64_t>(k), nearest[k]);
    arrays.velocities.push_back(now.velocities[k]);
    shown_randoms.push_back(randoms[k]);
  }
  return arrays;
}

InstanceArrays splashInstances(School& school, double time) {
  const Spray spray = school.spray(time);
  InstanceArrays arrays;
  for (const Droplet& drop : spray.droplets)
    arrays.add(drop.position, {}, Vec3{1, 1, 1} * drop.radius, drop.id % kRoomForIds, 0);
  for (const Ring& ring : spray.rings) {
    arrays.add(ring.position, {}, Vec3{1, 1, 1} * ring.radius, kRoomForIds + ring.id % kRoomForIds,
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

std::vector<BakedFish> bake(School& school, std::span<const double> times, const FishBody* body,
                            const Progress& progress) {
  std::vector<BakedFish> baked;
  const std::vector<double> randoms = school.randoms();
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
    const std::vector<Posture> postures =
        body != nullptr ? school.postures(times[step]) : std::vector<Posture>();
    for (std::size_t k = 0; k < baked.size(); ++k) {
      BakedFish& fish = baked[k];
      fish.length = frame.lengths[k];
      fish.random = randoms[k];
      fish.hidden = frame.visible[k] == 0;
      fish.positions.push_back(frame.positions[k]);
      fish.rotations.push_back(toEuler(rotation(frame.orientations[k]), RotateOrder::kXyz,
                                       step > 0 ? fish.rotations.back() : Vec3{}));
      if (body != nullptr) addSkinPose(fish, body->skinPose(postures[k]));
    }
  }
  return baked;
}

}  // namespace jostle::maya
