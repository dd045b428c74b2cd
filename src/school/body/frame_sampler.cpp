// Each block of fish is gathered from the tick once. For each frame it is interpolated, and then written out.
#include "school/body/frame_sampler.h"

#include "school/body/animation.h"
#include "school/body/posture.h"
#include "school/state/prefetch.h"

namespace jostle::school {
namespace {

using SampleBlock = FrameSampler::SampleBlock;
using FishLanes = FrameSampler::FishLanes;
constexpr std::size_t kBlockFish = FrameSampler::kBlockFish;
/// Each task samples this many blocks.
constexpr std::size_t kTaskBlocks = 16;

/// A fish rolls into its sharpest turn by this many radians.
constexpr float kBank = 0.5F;

/// Copies the fish from `first_id` on into a block. Any lanes past the last fish repeat that fish.
void gatherBlock(const Config& config, const Tick& tick, std::size_t first_id, SampleBlock& block) {
  const auto rowOf = [&](std::size_t id) { return tick.row_of_id[std::min(id, tick.fish.size() - 1)]; };
  for (std::size_t k = 0; k < kBlockFish; ++k) {
    prefetch(tick.fish.data(), rowOf(first_id + k + 32));
    prefetch(tick.knots.data(), tick.fish[rowOf(first_id + k + 16)].first_knot, 2);
    const Fish& fish = tick.fish[rowOf(first_id + k)];
    const Trajectory trajectory = tick.trajectoryOf(fish);
    block.start[k] = config.space.pointOut(trajectory[0].position);
    for (std::size_t end = 0; end < 2; ++end) {
      block.nose_x[end][k] = trajectory[end].facing[0];
      block.nose_y[end][k] = trajectory[end].facing[1];
      block.nose_z[end][k] = trajectory[end].facing[2];
      block.speed[end][k] = trajectory[end].speed;
      // This is the progress of the flight. A swimmer's last flight is over, so its progress is past 1.
      block.flight[end][k] = (static_cast<float>(end) - fish.take_off) / (fish.landing - fish.take_off);
    }
    block.beat[0][k] = fish.beat_phase;
    block.beat[1][k] = fish.beat_phase + fish.beat_rate * static_cast<float>(config.tick);
    block.effort[0][k] = fish.effort.from;
    block.effort[1][k] = fish.effort.to;
    block.curl[0][k] = fish.curl.from;
    block.curl[1][k] = fish.curl.to;
    block.hollow[0][k] = fish.hollow.from;
    block.hollow[1][k] = fish.hollow.to;
    block.half_yaw_cosine[k] = fish.half_yaw[0];
    block.half_yaw_sine[k] = fish.half_yaw[1];
    block.air_seconds[k] = (fish.landing - fish.take_off) * static_cast<float>(config.tick);
    block.flourish[k] = fish.flourish;
    block.size[k] = fish.size;
  }
}

using FloatVec = std::array<float, 3>;
using FloatQuat = std::array<float, 4>;

FloatQuat quatProduct(const FloatQuat& a, const FloatQuat& b) {
  return {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
          a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
          a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
          a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
}

/// Returns the quaternion of a yaw, a pitch and a roll, not scaled to unit length. Half-angle identities
/// stand in for trigonometry.
FloatQuat orientationOf(const FloatVec& nose, std::array<float, 2> half_yaw, float roll) {
  const float level_sq = nose[0] * nose[0] + nose[2] * nose[2];
  const float rise = nose[1];
  const float run = std::sqrt(level_sq + rise * rise) + std::sqrt(level_sq);
  const float t = roll / 4 * (1 + roll * roll * (1.0F / 48));  // about tan(roll / 4)
  const FloatQuat aim{half_yaw[1] * rise, half_yaw[1] * run, half_yaw[0] * rise, half_yaw[0] * run};
  const float sine = 2 * t;
  const float cosine = 1 - t * t;
  return {aim[3] * sine + aim[0] * cosine, aim[1] * cosine + aim[2] * sine, aim[2] * cosine - aim[1] * sine,
          aim[3] * cosine - aim[0] * sine};
}

/// A block of fish at one time, in the axes and units of the world.
struct SampledFish {
  std::array<FishLanes, 3> offset,
      velocity;  // the offset is from the fish's position at the start of the tick
  std::array<FishLanes, 4> orientation;
  std::array<FishLanes, 12> angles;
  std::array<FishLanes, 6> posture;
  std::array<std::int32_t, kBlockFish> pose;
};

SampledFish interpolateBlock(const Config& config, const SampleBlock& block, float share) {
  const auto floats = [](Vec3 v) {
    return FloatVec{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
  };
  const SchoolSpace& space = config.space;
  const FloatVec x = floats(space.vectorOut({1, 0, 0}));
  const FloatVec y = floats(space.vectorOut({0, 1, 0}));
  const FloatVec z = floats(space.vectorOut({0, 0, 1}));
  const FloatQuat turn{static_cast<float>(space.turn.x), static_cast<float>(space.turn.y),
                       static_cast<float>(space.turn.z), static_cast<float>(space.turn.w)};
  const float half_time = share * static_cast<float>(config.tick) / 2;
  const float gliding = std::min(1.0F, static_cast<float>(config.settings.glide) / kStraighteningSeconds);

  SampledFish sampled;
  for (std::size_t k = 0; k < kBlockFish; ++k) {
    const auto now = [&](const std::array<FishLanes, 2>& ends) {
      return ends[0][k] + (ends[1][k] - ends[0][k]) * share;
    };
    const auto velocityAt = [&](std::size_t end, std::size_t axis) {
      return (x[axis] * block.nose_x[end][k] + y[axis] * block.nose_y[end][k] +
              z[axis] * block.nose_z[end][k]) *
             block.speed[end][k];
    };
    // The acceleration is constant, so the fish has moved at the mean of its first and present velocities.
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float first = velocityAt(0, axis);
      const float velocity = first + (velocityAt(1, axis) - first) * share;
      sampled.velocity[axis][k] = velocity;
      sampled.offset[axis][k] = (first + velocity) * half_time;
    }

    // Bend the body.
    Posture posture{now(block.beat), now(block.effort), now(block.curl), -now(block.hollow)};
    const float bank = -kBank * posture.curl;
    const float roll =
        bank + addFlight(posture, {now(block.flight), block.air_seconds[k], block.flourish[k], gliding});
    const std::array numbers{posture.beat, posture.effort, posture.curl,
                             posture.arch, posture.twist,  posture.air};
    for (std::size_t number = 0; number < numbers.size(); ++number)
      sampled.posture[number][k] = numbers[number];
    const FlatJoints angles = anglesOf(posture);
    for (std::size_t angle = 0; angle < angles.size(); ++angle) sampled.angles[angle][k] = angles[angle];
    sampled.pose[k] = nearestPose(posture);

    // Point it along its nose.
    const FloatVec nose{now(block.nose_x), now(block.nose_y), now(block.nose_z)};
    const FloatQuat q = quatProduct(
        turn, orientationOf(nose, halfYaw(nose[0], nose[2], block.half_yaw_cosine[k], block.half_yaw_sine[k]),
                            roll));
    const float scale = 1 / std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (std::size_t part = 0; part < 4; ++part) sampled.orientation[part][k] = q[part] * scale;
  }
  return sampled;
}

void writeBlock(const Config& config, const SampleBlock& block, const SampledFish& sampled,
                std::size_t first_id, const SchoolArrays& frame) {
  const std::size_t count = std::min(kBlockFish, config.count - first_id);
  for (std::size_t k = 0; k < count; ++k) {
    const auto vector = [&](const FishLanes* parts) { return Vec3{parts[0][k], parts[1][k], parts[2][k]}; };
    const std::size_t id = first_id + k;
    const auto& q = sampled.orientation;
    prefetch(reinterpret_cast<const char*>(&block), 2 * sizeof(SampleBlock) + 128 * k, 128);
    prefetch(frame.positions.data(), id + 2 * kBlockFish);
    prefetch(frame.velocities.data(), id + 2 * kBlockFish);
    prefetch(frame.orientations.data(), id + 2 * kBlockFish);
    prefetch(frame.joints.data(), id + 2 * kBlockFish);
    frame.positions[id] = block.start[k] + vector(sampled.offset.data());
    frame.velocities[id] = vector(sampled.velocity.data());
    frame.orientations[id] = {q[0][k], q[1][k], q[2][k], q[3][k]};
    frame.lengths[id] = block.size[k] * config.space.unit;
    for (std::size_t part = 0; part < 4; ++part) frame.joints[id][part] = vector(&sampled.angles[3 * part]);
    frame.poses[id] = sampled.pose[k];
  }
  if (frame.postures.empty()) return;
  const auto& [beat, effort, curl, arch, twist, air] = sampled.posture;
  for (std::size_t k = 0; k < count; ++k)
    frame.postures[first_id + k] = {beat[k], effort[k], curl[k], arch[k], twist[k], air[k]};
}

}  // namespace

void FrameSampler::sample(const Config& config, const Tick& tick, double share, Workers& workers,
                          const SchoolArrays& frame) {
  JOSTLE_ASSERT(share >= 0 && share < 1.001);  // late times round coarsely
  JOSTLE_ASSERT(frame.positions.size() == tick.fish.size());
  // The blocks count as empty until all are filled, in case this throws.
  const bool gathered = std::exchange(gathered_tick_, -1) == tick.index;
  blocks_.resize((tick.fish.size() + kBlockFish - 1) / kBlockFish);
  workers.forEach((blocks_.size() + kTaskBlocks - 1) / kTaskBlocks, [&](std::size_t task) {
    for (std::size_t k = task * kTaskBlocks; k < std::min(blocks_.size(), (task + 1) * kTaskBlocks); ++k) {
      if (!gathered) gatherBlock(config, tick, k * kBlockFish, blocks_[k]);
      writeBlock(config, blocks_[k], interpolateBlock(config, blocks_[k], static_cast<float>(share)),
                 k * kBlockFish, frame);
    }
  });
  gathered_tick_ = tick.index;
}

}  // namespace jostle::school
