// Trading slots lowers the sum of the squared distances, so it tends to the optimal transport of the fish to
// the slots. No two ways then cross head on, whether the fish change shape or close up behind a shark.
#include "school/steering/shapes/formation.h"

#include <bit>
#include <numeric>

#include "base/random.h"
#include "base/safepoint.h"
#include "school/state/clamp.h"
#include "school/steering/shapes/shape_body.h"

namespace jostle::school {
namespace {

constexpr std::size_t kMostScouts = 96;
/// Fish take up a shape, or let go of one, in no less than this time.
constexpr double kGripSeconds = 1.5;
/// They keep this much of their grip when one shape follows another, however quickly the keys come.
constexpr double kGripBetweenShapes = 0.4;
/// A school that lets go of a shape spreads out at about this share of its speed.
constexpr double kSpreadingSpeed = 0.5;

/// Each round of trading offers every fish one partner. A new shape has many rounds at once.
constexpr int kTradeRounds = 2;
constexpr int kFirstTradeRounds = 200;
/// A trade must save this much of the squared distances, or neighbours would trade to and fro.
constexpr float kLeastTradeGain = 2;
constexpr std::size_t kSlotsPerTask = 1024;

/// A fish makes up the way to its slot in the longest of these: a time, the time in which it turns by this
/// many radians, and the time in which it swims this many lengths. With less it would weave.
constexpr double kPursuitSeconds = 1;
constexpr double kPursuitRadians = 3;
constexpr double kPursuitLengths = 4;
/// A fish that has its slot turns this urgently, and then lags behind its desired heading by about this time.
constexpr double kFormationUrgency = 0.3;
constexpr double kTurnLagSeconds = 0.3;
/// A slot gives way along its lane to a fish that is early or late, by this share of the fish's own effort.
constexpr double kSlotGive = 0.7;
/// It does so only within this many lengths, or fish on their way would draw all the slots to one side.
constexpr double kGiveLengths = 1.5;
/// Fish in a shape differ in speed by this share of the school's variation, so that they pass slowly.
constexpr double kShapeVariation = 0.6;

// These speeds are shares of the school's.
constexpr double kMostPursuitSpeed = 0.9;
constexpr double kLeastFormationSpeed = 0.08;
constexpr double kMostFormationSpeed = 1.25;
/// A fish climbs only by swimming, so it keeps this much speed for each length that it has to rise or sink.
constexpr double kSpeedPerRise = 0.1;
/// A fish that is far from its slot swims nearly straight there, and leaves out this share of the swirl.
constexpr double kStraightWay = 0.7;
/// A fish that is ahead of its slot gives up at most this share of the slot's speed, and does not turn back.
constexpr double kMostEasingOff = 0.5;

/// A fish that is further than the first distance above or below its slot climbs more steeply than it would
/// cruise, by up to the sine that follows.
constexpr double kSteepFromLengths = 2;
constexpr double kSteepSlope = 0.17;

/// Only a fish whose slot is within this many lengths of the surface leaps of its own accord. If all could,
/// the shape would drain away through its top.
constexpr double kLeapingDepth = 2.5;

/// A fish on a detour leaves its slot if it cannot see where that will be this much later. It then heeds the
/// plain school's heading with this weight, beside 1 for its route.
constexpr double kBarredSeconds = 1.5;
constexpr double kCutOffSpacing = 0.5;

std::array<float, 3> asFloats(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

}  // namespace

void handOutSlots(const Pattern& pattern, Tick& tick) {
  FormationState& state = tick.formation;
  state.slot_of_id.resize(pattern.slots.size());
  std::iota(state.slot_of_id.begin(), state.slot_of_id.end(), 0);
  state.laps.clear();
  for (const Slot& slot : pattern.slots) state.laps.push_back(slot.lap);
  state.scouts.resize(std::min(kMostScouts, tick.fish.size()));
  for (const Fish& fish : tick.fish) {
    if (fish.id >= state.scouts.size()) continue;
    Scout& scout = state.scouts[fish.id];
    scout.position = tick.knots[fish.first_knot].position;
    scout.to_slot = {};
    scout.height = scout.position.y;
  }
}

void Formation::prepare(const Tick& last, Tick& tick, Vec3 centre, Workers& workers) {
  FormationState& state = tick.formation = last.formation;
  const double time = config_.timeOf(tick.index);
  tick_ = &tick;
  state.keys = config_.shapes.keysBy(time);
  pattern_ = config_.shapes.patternAfter(state.keys);
  speed_ = config_.control(Control::kSpeed, time);
  if (pattern_ == nullptr) return letGo();
  active_ = true;
  pursuit_seconds_ = std::max({kPursuitSeconds, kPursuitRadians / config_.settings.turn_rate,
                               kPursuitLengths / std::max(speed_, 1e-9)});
  near_ = std::max(kPursuitLengths, speed_ * pursuit_seconds_ * kMostPursuitSpeed);

  held_urge_ = static_cast<float>(-0.01 - config_.control(Control::kLeapRate, time) * config_.tick);

  has_way_ = std::ranges::all_of(last.routes.entries, [](const auto& entry) { return entry.route->arrives; });

  const bool is_new = state.keys != last.formation.keys;
  if (is_new) takeUp(centre);
  state.grip = std::min(1.0, state.grip + config_.tick / kGripSeconds);
  if (tick.index > 0) moveShapeBody(config_, *pattern_, tick);
  moveSlots(workers);
  tradeSlots(is_new ? kFirstTradeRounds : kTradeRounds);
}

/// Puts a new shape where the school is. It moves to the locator from there.
void Formation::takeUp(Vec3 centre) {
  FormationState& state = tick_->formation;
  const bool was_plain = state.laps.empty();
  handOutSlots(*pattern_, *tick_);
  Vec3 origin = state.body.origin;
  if (was_plain) {
    Vec3 velocity;
    for (const Fish& fish : tick_->fish) velocity += level(tick_->knots[fish.first_knot].velocity());
    for (const Scout& scout : state.scouts)
      centre.y += scout.height / static_cast<double>(state.scouts.size());
    origin = centre - pattern_->bounds.centre();
    state.body = {.origin = origin, .velocity = velocity / config_.count};
  }
  state.body = newShapeBody(config_, *pattern_, *tick_, origin);
  state.grip = was_plain ? 0 : std::min(state.grip, kGripBetweenShapes);
}

/// A tall shape needs time to spread out before it flattens, or its fish would be crushed into one layer.
void Formation::letGo() {
  FormationState& state = tick_->formation;
  if (!state.laps.empty())
    state = {.keys = state.keys, .grip = 1, .body = {}, .scouts = {}, .slot_of_id = {}, .laps = {}};
  active_ = state.grip > 0;
  if (!active_) return;
  const double seconds = kGripSeconds + config_.radius() / 2 / std::max(kSpreadingSpeed * speed_, 1e-9);
  state.grip = std::max(0.0, state.grip - config_.tick / seconds);
}

/// Returns a fish's own speed as a share of the school's.
inline double Formation::paceOf(const Fish& fish) const {
  const FishOverride* own = config_.overrideOf(fish.id);
  if (own != nullptr && own->speed) return *own->speed / std::max(speed_, 1e-9);
  return 1 + kShapeVariation * config_.settings.variation * fish.speed_trait;
}

/// Finds where each fish's slot is now, and moves that slot on for the next tick.
void Formation::moveSlots(Workers& workers) {
  FormationState& state = tick_->formation;
  const ShapePose pose(config_, *pattern_, state.body, config_.timeOf(tick_->index));
  const std::size_t count = tick_->fish.size();
  const double lead = std::max(config_.tick, kTurnLagSeconds * std::min(1.0, 3 / config_.settings.turn_rate));
  const double give = kSlotGive * state.body.swirl * state.body.swirl / pursuit_seconds_;
  pairings_.resize(count);
  motions_.resize(count);
  slots_.resize(count);
  workers.forEachInBatches(count, kSlotsPerTask, [&](std::size_t row) {
    const Fish& fish = tick_->fish[row];
    const Vec3 position = tick_->knots[fish.first_knot].position;
    const std::uint32_t slot = slots_[row] = state.slot_of_id[fish.id];
    SlotMotion& motion = motions_[row] = pose.motionOf(pattern_->slots[slot], state.laps[slot], lead);
    motion.flow = motion.flow * paceOf(fish);
    const bool is_free = fish.leap_segments == 0 && config_.followsSchool(fish.id);
    pairings_[row] = {asFloats(position - state.body.origin), asFloats(motion.position - state.body.origin),
                      static_cast<std::uint32_t>(row), is_free};

    const Vec3 off = position - motion.position;
    const double speed = length(motion.flow);
    const double hold = is_free ? std::max(0.0, 1 - lengthSq(off) / (kGiveLengths * kGiveLengths)) : 0;
    const double pace = speed + hold * give * dot(off, motion.flow) / (speed + 1e-9);
    const double lap = state.laps[slot] + pace * config_.tick * motion.laps_per_length;
    state.laps[slot] = shareOfLap(lap);
  });
}

void Formation::tradeSlots(int rounds) {
  FormationState& state = tick_->formation;
  const auto count = static_cast<std::uint32_t>(pairings_.size());
  Random random = config_.randomFor(SchoolChance::kSlotTrades, tick_->index);
  for (int round = 0; round < rounds; ++round) {
    safepoint();
    // Rows that are near hold fish that are near, so strides of every order of size find every kind of trade.
    const int bits = 1 + random.below(static_cast<int>(std::bit_width(count)));
    const auto stride = static_cast<std::uint32_t>((1 << (bits - 1)) + random.below(1 << (bits - 1)));
    for (std::uint32_t row = 0; row + stride < count; ++row) {
      Pairing& a = pairings_[row];
      Pairing& b = pairings_[row + stride];
      float gain = 0;
      for (int axis = 0; axis < 3; ++axis)
        gain += (a.fish[axis] - b.fish[axis]) * (b.slot[axis] - a.slot[axis]);
      if (2 * gain < kLeastTradeGain || !a.may_trade || !b.may_trade) continue;
      std::swap(a.slot, b.slot);
      std::swap(a.first_row, b.first_row);
    }
  }
  for (std::uint32_t row = 0; row < count; ++row) {
    const std::uint32_t first_row = pairings_[row].first_row;
    if (first_row != row) state.slot_of_id[tick_->fish[row].id] = slots_[first_row];
  }
  // A scout that is in a leap, or has a target of its own, has nothing to tell.
  for (std::uint32_t id = 0; id < state.scouts.size(); ++id) {
    const std::uint32_t row = tick_->row_of_id[id];
    Scout& scout = state.scouts[id];
    scout.position = tick_->knots[tick_->fish[row].first_knot].position;
    scout.to_slot =
        pairings_[row].may_trade ? motions_[pairings_[row].first_row].position - scout.position : Vec3{};
  }
}

/// Returns the level velocity that takes a fish along with its slot, and toward it. Both vectors are level.
inline Vec3 Formation::pursuit(Vec3 to_slot, Vec3 flow) const {
  const double distance = length(to_slot);
  const Vec3 pull = to_slot * std::min(1 / pursuit_seconds_, kMostPursuitSpeed * speed_ / (distance + 1e-9));
  const double remote = fastClamp(distance / near_ - 1, 0, 1);
  const double against = -dot(pull, flow) / (lengthSq(flow) + 1e-18);
  const Vec3 swirl = flow - level(tick_->formation.body.velocity);
  return flow + pull + flow * ((1 - remote) * std::max(0.0, against - kMostEasingOff)) -
         swirl * (kStraightWay * remote);
}

/// Returns whether an obstacle keeps a fish from its slot, so that it must go by its route.
bool Formation::isCutOff(const Fish& fish, const Knot& now, Vec3 to_slot) const {
  const ShapeBody& body = tick_->formation.body;
  const auto isBarred = [&](Vec3 way) {
    return length(way) > std::max(1.0F, fish.free_radius) && config_.obstacles.castRay(now.position, way, 1);
  };
  const Vec3 to_middle = body.origin + pattern_->bounds.centre() - now.position;
  // A shape that goes round a corner or through a gap would drag some of its slots through the wall, and one
  // that lies on both sides of a wall would stay there.
  if (fish.route.leg == Leg::kDetour)
    return isBarred(to_slot + body.velocity * kBarredSeconds) || (has_way_ && isBarred(to_middle));
  // Other fish just swim round what is in their lane, unless they are well outside the shape.
  return length(to_slot) > near_ && length(level(to_middle)) > pattern_->radius() / std::sqrt(body.squash) &&
         isBarred(to_slot);
}

void Formation::steer(Fish& fish, const Knot& now, DesiredMotion& desired, Vec3 drive) const {
  FormationState& state = tick_->formation;
  if (pattern_ == nullptr) {
    // The pitch is limited, so it is the height within reach of that limit which is scaled.
    const double step = fastClamp(desired.height - now.position.y, -kSteepFromLengths, kSteepFromLengths);
    desired.height = now.position.y + step * (1 - state.grip * state.grip);
    return;
  }
  const SlotMotion& slot = motions_[pairings_[tick_->row_of_id[fish.id]].first_row];
  const Vec3 to_slot = slot.position - now.position;
  const bool is_cut_off = !config_.obstacles.empty() && isCutOff(fish, now, to_slot);
  // Each fish writes only to its own scout, so threads do not meet here.
  if (fish.id < state.scouts.size()) {
    Scout& scout = state.scouts[fish.id];
    scout.drive = drive;
    scout.height = desired.height;
    scout.slope = desired.slope;
    scout.leg = fish.route.leg;
    scout.is_cut_off = is_cut_off;
  }
  if (slot.position.y < desired.surface - kLeapingDepth && fish.fright == 0)
    fish.urge = std::min(fish.urge, held_urge_ - 0.25F * (1 + fish.mood_trait));
  if (is_cut_off) {
    // The plain school's spacing would scatter fish that are this close, and its depth would flatten them.
    desired.heading = headingOf(drive + desired.heading * kCutOffSpacing);
    if (!fish.route.holds_line) desired.height = slot.position.y;
    return;
  }

  const Vec3 flow = slot.flow + state.body.velocity;
  const Vec3 velocity = lerp(level(now.velocity()), pursuit(level(to_slot), level(flow)), state.grip);
  const double level_speed = length(velocity);
  const double rise = std::abs(to_slot.y);
  const double cruise = speed_ * paceOf(fish);
  const double least = fastClamp(kSpeedPerRise * rise, kLeastFormationSpeed, kMostPursuitSpeed) * cruise;
  const double speed =
      fastClamp(std::sqrt(level_speed * level_speed + flow.y * flow.y), least, kMostFormationSpeed * cruise);

  if (level_speed > 1e-9) desired.heading = velocity / level_speed;
  desired.speed = speed + (std::max(desired.speed, speed) - speed) * fish.fright;
  const double height = std::min(slot.position.y, desired.surface - kLeastCruiseDepth);
  desired.height = now.position.y + (height - now.position.y) * state.grip;
  const double steep = std::copysign(fastClamp(rise / kSteepFromLengths - 1, 0, 1) * kSteepSlope, to_slot.y);
  desired.slope = state.grip * (flow.y / (speed + 1e-9) + steep);
  desired.urgency = std::max(desired.urgency, kFormationUrgency * state.grip);
}

}  // namespace jostle::school
