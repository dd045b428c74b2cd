// One body moves at a time, along its own completed sweeps, so the promise holds for each as it does for
// the selection. A blocked pusher sends the blocker a stride ahead, which may send the next one ahead in
// turn, and then follows. What turns out to have gone too far slides back until it touches again.
#include "drag/pushing.h"

#include "base/check.h"
#include "drag/move_and_slide.h"

namespace jostle {
namespace {

/// Within this cone round the contact's normal, a pushed object goes the way that it is pushed. With no
/// friction every round thing would roll off its pusher at once.
constexpr double kFriction = 0.6;

/// A contact whose normal is nearer to the vertical than this lifts or presses. Any other shoves level,
/// since nothing would bring a prop down again that had been squeezed up into the air.
constexpr double kSteep = 0.85;

/// As shares of the smaller of the two: how far one shove goes, and how far the contact may slip during
/// it, which is how stale its normal can get.
constexpr double kStride = 0.25;
constexpr double kSlip = 0.03;
/// A speck counts as this share of its pusher, or sweeping it along would never end.
constexpr double kLeastSize = 0.02;

/// The slope at which a body that was shoved up over something comes down again.
constexpr double kDescent = 0.4;

/// A body that yields less than this share of the way it slid is being squeezed out sideways: jammed.
constexpr double kLeastYield = 0.1;

/// For one body, while the lead stands still. Bounds the work in a tight pack.
constexpr int kMaxShoves = 48;
/// A body in a wedge gives a little each time, for thousands of times. It counts as jammed after this many
/// shoves in one event that gained a poor share of what they asked, or kept next to none of it.
constexpr int kMaxPoorShoves = 24;
constexpr double kPoorShare = 0.25;
constexpr double kLeastKept = 0.01;
/// Likewise after this many that fell short at all: a speck caught in a crease would nudge it across a scene.
constexpr int kMaxShortShoves = 2000;
constexpr double kFullShare = 0.9;
constexpr int kCloseUpPasses = 3;

/// The unit direction in which a contact drives the pushed body. `into` is the normal, pointing at it.
Vec3 driven(Vec3 into, Vec3 travel, Vec3 up) {
  const double rise = dot(into, up);
  if (rise < -kSteep) return -up;
  if (rise <= kSteep) {
    into = normalized(across(into, up));
    travel = across(travel, up);
  }
  const double press = dot(travel, into);
  if (press <= 0) return into;
  const Vec3 sideways = across(travel, into);
  return normalized(into * press + normalized(sideways) * std::min(length(sideways), kFriction * press));
}

}  // namespace

PushGroups::PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed) {
  if (options.push.empty() && options.push_groups.empty()) return;
  std::vector<ObjectId> left_out = options.ignore;
  left_out.insert(left_out.end(), grabbed.begin(), grabbed.end());
  std::sort(left_out.begin(), left_out.end());
  const auto add = [&](std::vector<ObjectId> group) {
    std::sort(group.begin(), group.end());
    group.erase(std::unique(group.begin(), group.end()), group.end());
    starts_.push_back(members_.size());
    for (const ObjectId id : group) {
      if (std::binary_search(left_out.begin(), left_out.end(), id)) continue;
      members_.push_back(id);
      group_of_.emplace_back(id, starts_.size() - 1);
    }
  };
  for (const std::vector<ObjectId>& group : options.push_groups) add(group);
  for (const ObjectId id : options.push) add({id});
  starts_.push_back(members_.size());

  std::sort(group_of_.begin(), group_of_.end());
  const auto repeats = [&](const auto& first, const auto& second) {
    if (first.first == second.first && second.second < options.push_groups.size()) {
      refuse(element("push_groups", second.second), " has ", first.first, ", which is also in ",
             element("push_groups", first.second));
    }
    return first.first == second.first;
  };
  group_of_.erase(std::unique(group_of_.begin(), group_of_.end(), repeats), group_of_.end());
}

std::vector<ObjectId> PushGroups::ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(group_of_.size());
  for (const auto& [id, group] : group_of_) ids.push_back(id);
  return ids;
}

std::optional<std::size_t> PushGroups::groupOf(ObjectId id) const {
  const auto found = std::lower_bound(group_of_.begin(), group_of_.end(), std::pair(id, std::size_t{0}));
  if (found == group_of_.end() || found->first != id) return {};
  return found->second;
}

std::span<const ObjectId> PushGroups::members(std::size_t group) const {
  return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
}

/// One group, from when it is first met.
class Pushed {
 public:
  Pushed(const World& world, std::span<const ObjectId> members, const GrabOptions& options)
      : ids(members), selection(world, ids, options, {}), mover(selection) {
    for (const ObjectId id : ids) grabbed.push_back(world.instance(id).matrix);
  }

  void placeIn(World& world, const Pose& pose) const {
    for (std::size_t k = 0; k < ids.size(); ++k)
      world.place(ids[k], selection.grip().carry(grabbed[k], pose));
  }

  [[nodiscard]] bool isJammed(Vec3 direction) const {
    // Shoved back the way it came, it is caught between two sides of its pusher.
    return busy || dot(direction, last_direction) < -0.5 || shoves >= kMaxShoves ||
           poor_shoves >= kMaxPoorShoves || short_shoves >= kMaxShortShoves ||
           std::any_of(jammed.begin(), jammed.end(),
                       [&](Vec3 other) { return dot(other, direction) > 0.98; });
  }

  std::span<const ObjectId> ids;
  std::vector<Affine> grabbed;
  Selection selection;
  Mover mover;
  /// Its place among those that have been surveyed.
  std::optional<std::size_t> rank;
  double senior_reach = 0;
  bool reported = false;
  /// How much of its height it was given by a pusher, and not by the ground.
  double lifted = 0;
  /// It is waiting for something that it pushes, so a ring of bodies cannot push it in turn.
  bool busy = false;
  /// In this event.
  int poor_shoves = 0;
  int short_shoves = 0;
  /// Since the lead last moved.
  int shoves = 0;
  Vec3 last_direction;
  std::vector<Vec3> jammed;
};

Pushing::Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore)
    : world_(world), lead_(lead), groups_(groups), ignore_(std::move(ignore)) {}

Pushing::~Pushing() = default;

void Pushing::beginEvent() {
  forgetTries();
  for (Pushed* pushed : surveyed_) pushed->poor_shoves = pushed->short_shoves = 0;
}

void Pushing::forgetTries() {
  for (Pushed* pushed : std::exchange(tried_, {})) {
    pushed->placeIn(world_, pushed->mover.pose());  // an abandoned event may have left it in mid-shove
    lead_.obstaclesMoved();
    pushed->busy = false;
    pushed->shoves = 0;
    pushed->last_direction = {};
    pushed->jammed.clear();
  }
}

void Pushing::resurvey() {
  beginEvent();
  shoves_.clear();
  for (Pushed* pushed : std::exchange(surveyed_, {})) pushed->rank.reset();
}

Pushed& Pushing::pushedOf(std::size_t group) {
  if (!met_.contains(group)) {
    GrabOptions options;
    options.ignore = ignore_;
    auto pushed = std::make_unique<Pushed>(world_, groups_.members(group), options);
    pushed->selection.reportTo(lead_.selection().witness());
    pushed->selection.deferTo([this, junior = pushed.get()](ObjectId id) { return seniorOf(id, *junior); });
    met_.emplace(group, std::move(pushed));
  }
  return *met_[group];
}

void Pushing::place(Mover& mover) {
  for (const Part& part : mover.selection().parts())
    world_.place(part.id, mover.selection().grip().carry(part.shape.grabbed, mover.pose()));
}

std::optional<Senior> Pushing::seniorOf(ObjectId id, const Pushed& junior) {
  const Mover* owner = &lead_;
  if (const auto group = groups_.groupOf(id)) {
    const auto found = met_.find(*group);
    if (found == met_.end() || !found->second->rank || found->second->rank >= junior.rank) return {};
    owner = &found->second->mover;
  }
  const Part* part = owner->selection().partOf(id);
  if (part == nullptr) return {};
  return Senior{&owner->selection(), part, &owner->pose()};
}

void Pushing::survey(Pushed& pushed) {
  pushed.senior_reach = 0;
  for (const Pushed* senior : surveyed_) {
    for (const ObjectId id : pushed.ids)
      pushed.senior_reach = std::max(pushed.senior_reach, senior->selection.reachAgainst(id));
  }
  pushed.rank = surveyed_.size();
  pushed.mover.forgetTouches();
  try {
    pushed.selection.survey(pushed.mover.pose());
  } catch (...) {  // a mesh on demand failed
    pushed.rank.reset();
    throw;
  }
  surveyed_.push_back(&pushed);
}

void Pushing::lookAgain(Pushed& pushed) {
  double reach = pushed.senior_reach;
  for (const ObjectId id : pushed.ids) reach = std::max(reach, lead_.selection().reachAgainst(id));
  pushed.selection.setSeniorReach(reach);
  pushed.mover.obstaclesMoved();
}

double Pushing::freeRun(Pushed& pushed, Vec3 direction) {
  const Pose& pose = pushed.mover.pose();
  double limit = length(pose.offset);  // so that the strides double, and any jump takes few
  for (const Part& part : pushed.selection.parts()) {
    world_.broadPhase().cast(pushed.selection.reach(part, pose), direction, limit, [&](ObjectId id) {
      if (!pushed.selection.meets(part, id) || lead_.selection().partOf(id) != nullptr) return;
      const auto group = groups_.groupOf(id);
      const auto other = group ? met_.find(*group) : met_.end();
      if (other == met_.end() || other->second->mover.pose().offset == Vec3{}) limit = -1;
    });
  }
  return limit;
}

Task<double> Pushing::shove(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget) {
  const CastHit block = pusher.earliest(met, to);
  Pushed& pushed = pushedOf(groups_.groupOf(block.touch.obstacle).value_or(0));
  const ClosestPoints& found = block.impact.closest;
  const Vec3 into = -found.normal;
  const Vec3 travel = pusher.travelOf(block, to);
  const Vec3 direction = driven(into, travel, world_.up());
  const double closing = dot(travel, into);
  const double leverage = dot(direction, into);
  if (closing <= 0 || leverage < kLeastYield || pushed.isJammed(direction)) co_return 0;

  const double gap = pusher.gapOf(block.touch);
  const double own = block.touch.part->gap;
  const double size = std::clamp(pushed.selection.gap(), kLeastSize * own, own) / kGapPerSize;
  const double slip = length(travel - direction * (closing / leverage));
  const double stride = std::min(std::max(kStride * size, freeRun(pushed, direction)) / length(travel),
                                 kSlip * size / std::max(slip, 1e-300));
  const double share = std::min(1.0, block.impact.time + stride);
  const double depth = closing * (share - block.impact.time) + gap - found.distance;

  if (pushed.shoves++ == 0) tried_.push_back(&pushed);
  place(pusher);
  if (!pushed.rank) survey(pushed);
  lookAgain(pushed);
  pushed.selection.releaseTwins(pushed.mover.pose());
  pushed.selection.beginEvent(pushed.mover.pose());
  const std::size_t first = shoves_.size();
  const std::uint64_t moves = moves_;
  shoves_.push_back({&pushed, pushed.mover.save()});

  const Vec3 start = pushed.mover.pose().offset;
  const Vec3 up = world_.up();
  const bool level = std::abs(dot(direction, up)) < 1e-6;
  const double climbed = level ? std::max(0.0, dot(start, up) - pushed.lifted) : 0;
  const Vec3 way = direction * (depth / leverage) - up * std::min(climbed, kDescent * depth);
  const Pose wanted = shifted(pushed.mover.pose(), way);
  const AllowedDofs free{GrabOptions{}};
  const SlideRequest request{pushed.mover, wanted, free, kSeamGaps, {budget, this}};
  pushed.busy = true;
  co_await moveAndSlide(request);
  pushed.busy = false;

  const Vec3 moved = pushed.mover.pose().offset - start;
  if (dot(moved, into) < kFullShare * depth) ++pushed.short_shoves;
  if (dot(moved, into) > std::max(std::min(depth, gap) / 2, kLeastYield * length(moved))) {
    ++moves_;
    pushed.last_direction = direction;
    if (dot(moved, into) < kPoorShare * depth) ++pushed.poor_shoves;
    if (!level) pushed.lifted += dot(moved, up);
    pushed.placeIn(world_, pushed.mover.pose());
    pusher.obstaclesMoved();
    co_return share;
  }
  for (; shoves_.size() > first; shoves_.pop_back()) {
    const Shove& last = shoves_.back();
    last.pushed->mover.restore(last.before);
    last.pushed->placeIn(world_, last.before.pose);
  }
  moves_ = moves;
  pushed.jammed.push_back(direction);
  co_return 0;
}

bool Pushing::closeUp(Mover& pusher, std::span<const Contact> rests) {
  if (&pusher != &lead_) return false;
  forgetTries();
  if (shoves_.empty()) return false;
  std::vector<std::pair<Pushed*, Pose>> starts;
  for (const Shove& shove : std::exchange(shoves_, {})) {
    if (shove.pushed->shoves++ == 0) starts.emplace_back(shove.pushed, shove.before.pose);
  }
  for (const auto& [pushed, start] : starts) pushed->shoves = 0;
  for (const Contact& contact : rests) {
    std::erase_if(
        starts, [&](const auto& entry) { return entry.first->selection.partOf(contact.object) != nullptr; });
  }

  place(lead_);
  const std::uint64_t before = moves_;
  for (int pass = 0; pass < kCloseUpPasses; ++pass) {
    const std::uint64_t moves = moves_;
    for (const auto& [pushed, start] : starts) {
      Mover& mover = pushed->mover;
      if (mover.pose().offset == start.offset) continue;
      lookAgain(*pushed);
      const auto block = mover.sweepTo(start);
      if (block && block->at_once) continue;
      const Vec3 back = start.offset - mover.pose().offset;
      mover.moveTo(block ? shifted(mover.pose(), back * block->impact.halt) : start);
      if (length(mover.pose().offset - start.offset) < kLeastKept * length(back)) ++pushed->poor_shoves;
      pushed->placeIn(world_, mover.pose());
      ++moves_;
    }
    if (moves == moves_) break;
  }
  lead_.obstaclesMoved();
  return before != moves_;
}

const std::vector<ObjectId>& Pushing::pushed() {
  for (Pushed* pushed : tried_) pushed->placeIn(world_, pushed->mover.pose());
  const std::size_t known = pushed_.size();
  for (auto& [group, pushed] : met_) {
    if (pushed->reported || pushed->mover.pose().offset == Vec3{}) continue;
    pushed->reported = true;
    pushed_.insert(pushed_.end(), pushed->ids.begin(), pushed->ids.end());
  }
  if (pushed_.size() > known) std::sort(pushed_.begin(), pushed_.end());
  return pushed_;
}

void Pushing::undo() {
  for (const auto& [group, pushed] : met_) pushed->placeIn(world_, {});
}

}  // namespace jostle
