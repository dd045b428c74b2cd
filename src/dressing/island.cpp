#include "dressing/island.h"

#include "base/safepoint.h"
#include "base/tolerances.h"
#include "contact/depenetration.h"
#include "contact/gap.h"
#include "jostle/math.h"

namespace jostle {
namespace {

/// A body's gap is at most this many times smaller than that of its largest part.
constexpr double kGapSpread = 100;
/// Against a speck, a body's gap shrinks by at most this factor.
constexpr double kSpeckGapSpread = 1000;

/// A cast halts at this many gaps, which is short of the one gap that the QP aims for.
constexpr double kHaltGaps = 0.75;
/// A pair that started flush has almost no band between resting and stopping, so that it cannot creep in.
constexpr double kFlushStopGaps = 0.995;
/// A start that is nearer than this many gaps, and has no short way out, is wedged.
constexpr double kWedgedGaps = 1e-3;

/// Stands for the id of a prop that has none yet.
constexpr ObjectId kNotInWorld = -1;

/// The broad phase is asked about a box that is wider than a step needs by this share of the body's radius.
/// Its answer then lasts for several steps.
constexpr double kRegionShare = 0.5;

/// An object of more than this many times a part's size, and this many triangles, is cast against by its OBB
/// tree. The part meets so little of it that splitting its hull down to there would cost more than it saved.
constexpr double kWideGroundSizes = 4;
constexpr std::size_t kMostGroundTriangles = 512;

Affine rigidMotion(const Twist& twist, Vec3 centre) {
  const Mat3 turn = toMat3(fromTurn(twist.turn));
  return {turn, (Mat3{} - turn) * centre + twist.shift};
}

Affine undone(const Affine& rigid) {
  return {transposed(rigid.linear), -transposedTimes(rigid.linear, rigid.translation)};
}

}  // namespace

Island::Island(const World& world, ShapeCache& shapes, std::span<const Group* const> groups)
    : world_(world), hulls_(shapes.hulls) {
  for (const Group* group : groups) {
    std::vector<std::pair<ObjectId, MeshInstance>> objects;
    for (const ObjectId id : *group) {
      if (world.hasTriangles(id)) objects.emplace_back(id, world.instance(id));
    }
    addBody(shapes.masses, objects);
  }
  allowFlushStarts();
}

Island::Island(const World& world, ShapeCache& shapes, const MeshInstance& prop)
    : world_(world), hulls_(shapes.hulls) {
  addBody(shapes.masses, std::array{std::pair{kNotInWorld, prop}});
  allowFlushStarts();
}

void Island::addBody(MassCache& masses, std::span<const std::pair<ObjectId, MeshInstance>> objects) {
  JOSTLE_ASSERT(!objects.empty());
  RigidBody& body = bodies_.emplace_back();
  const std::size_t first = parts_.size();
  for (const auto& [id, instance] : objects) {
    safepoint();
    part_of_[id] = parts_.size();
    parts_.push_back({id, static_cast<int>(bodies_.size()) - 1, instance, gapOf(world_, instance)});
    neighbourhoods_.emplace_back().own_ball = ballRound(*instance.mesh);
    body.mass.include(masses.weigh(instance));
    body.gap = std::min(body.gap, parts_.back().gap);
  }
  // All its parts share one gap, or the solver would aim nearer than a large part's sweep allows.
  for (const Member& part : std::span(parts_).subspan(first))
    body.gap = std::max(body.gap, part.gap / kGapSpread);
  for (Member& part : std::span(parts_).subspan(first)) {
    part.gap = body.gap;
    const double reach = length(part.instance.centre() - body.mass.centre) + part.instance.size() / 2;
    body.radius = std::max({body.radius, reach, part.gap});
  }
}

std::vector<MeshInstance> Island::instances() const {
  std::vector<MeshInstance> instances;
  instances.reserve(parts_.size());
  for (const Member& part : parts_) instances.push_back(part.instance);
  return instances;
}

std::vector<ObjectId> Island::ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(part_of_.size());
  for (const auto& entry : part_of_) ids.push_back(entry.first);
  return ids;
}

Island::Member Island::obstacle(ObjectId id) const {
  if (const auto found = part_of_.find(id); found != part_of_.end()) return parts_[found->second];
  return {id, kFixed, world_.instance(id), gapOf(world_, world_.instance(id))};
}

bool Island::Reach::meets(const Reach& other) const {
  if (!intersect(box, other.box)) return false;
  const Vec3 apart = other.ball.centre - ball.centre;
  const Vec3 closing = travel - other.travel;
  const double time = std::clamp(dot(apart, closing) / std::max(lengthSq(closing), 1e-300), 0.0, 1.0);
  const double radii = ball.radius + other.ball.radius;
  return lengthSq(apart - closing * time) <= radii * radii;
}

/// Notes that a part is about to be tested on its way to `end`, against whatever is within `margin` of it.
void Island::setReach(std::size_t part, const Affine& end, double margin) {
  const MeshInstance& start = parts_[part].instance;
  Neighbourhood& around = neighbourhoods_[part];
  around.reach.box = grown(merged(start.bounds(), MeshInstance{start.mesh, end}.bounds()), margin);
  around.reach.ball = transformed(around.own_ball, start.matrix);
  around.reach.ball.radius += margin;
  around.reach.travel = end * around.own_ball.centre - around.reach.ball.centre;
}

/// Makes sure that a part's neighbourhood covers its reach, and keeps what it knows of those who stay in it.
void Island::cover(std::size_t part) {
  const Aabb& reach = neighbourhoods_[part].reach.box;
  Aabb& region = neighbourhoods_[part].region;
  std::vector<Neighbour>& neighbours = neighbourhoods_[part].neighbours;
  if (min(region.low, reach.low) == region.low && max(region.high, reach.high) == region.high) return;
  const int body = parts_[part].body;
  region = grown(reach, region.empty() ? kWakeGaps * parts_[part].gap : kRegionShare * bodies_[body].radius);
  std::vector<Neighbour> found;
  auto known = neighbours.begin();
  world_.broadPhase().overlapping(region, [&](ObjectId id) {
    while (known != neighbours.end() && known->id < id) ++known;
    if (known != neighbours.end() && known->id == id) {
      found.push_back(std::move(*known));
    } else if (!part_of_.contains(id)) {
      found.push_back({id, {world_.instance(id).bounds()}, {}});
    }
  });
  neighbours = std::move(found);
}

HullFront Island::frontOf(const Member& part, const Member& other) const {
  safepoint();
  const bool is_ground = other.instance.size() > kWideGroundSizes * part.instance.size() &&
                         other.instance.mesh->loaded().triangles.size() > kMostGroundTriangles;
  const Hull* own = is_ground ? nullptr : hulls_.hullOf(*part.instance.mesh);
  return {own, own == nullptr ? nullptr : hulls_.hullOf(*other.instance.mesh)};
}

/// Visits what is fixed, and the parts of later bodies, within a part's reach.
template <class Visit>
void Island::forEachNear(std::size_t part, const Visit& visit) {
  safepoint();
  cover(part);
  Neighbourhood& around = neighbourhoods_[part];
  for (auto& [id, reach, met] : around.neighbours) {
    if (reach.ball.radius == kInfinity) {
      if (!intersect(around.reach.box, reach.box) || !world_.hasTriangles(id)) continue;
      reach.ball = transformed(ballRound(*world_.instance(id).mesh), world_.instance(id).matrix);
    }
    if (!around.reach.meets(reach)) continue;
    if (!met) met = std::make_unique<Met>(Met{obstacle(id), frontOf(parts_[part], obstacle(id))});
    visit(met->object, met->front);
  }
  if (bodies_.size() == 1) return;
  for (std::size_t k = part + 1; k < parts_.size(); ++k) {
    if (parts_[k].body == parts_[part].body || !around.reach.meets(neighbourhoods_[k].reach)) continue;
    auto front = around.fronts.find(k);
    if (front == around.fronts.end())
      front = around.fronts.emplace(k, frontOf(parts_[part], parts_[k])).first;
    visit(parts_[k], front->second);
  }
}

Vec3 Island::allowance(const Member& part, ObjectId obstacle) const {
  const auto found = allowances_.find({part.id, obstacle});
  return found == allowances_.end() ? Vec3{} : found->second;
}

/// Returns the rest and stop distances of a pair. The smaller gap counts, or a large body could not come near
/// enough to rest on a small one.
Gaps Island::gaps(const Member& part, const Member& other) const {
  const double gap = std::max(std::min(part.gap, other.gap), part.gap / kSpeckGapSpread);
  return allowances_.contains({part.id, other.id}) ? Gaps{gap, kFlushStopGaps * gap}
                                                   : Gaps{kHaltGaps * gap, kStopGaps * gap};
}

/// Gives an offset to each part that starts flush with an obstacle, or finds that the island is wedged.
void Island::allowFlushStarts() {
  for (std::size_t k = 0; k < parts_.size(); ++k) setReach(k, parts_[k].instance.matrix, parts_[k].gap);
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const Member& part = parts_[k];
    forEachNear(k, [&](const Member& other, HullFront& front) {
      const double gap = gaps(part, other).stop / kStopGaps;
      if (wedged_ || !front.isNear(part.instance, other.instance, kFlushStartGaps * gap)) return;
      if (const auto way = depenetrate(part.instance, other.instance, gap, world_.up(), kReachGaps * gap)) {
        allowances_[{part.id, other.id}] = *way;
      } else {
        wedged_ = isNear(part.instance, other.instance, kWedgedGaps * gap);
      }
    });
  }
}

BodyContact Island::contactOf(const ContactId& id, const Member& other, const ClosestPoints& closest) const {
  const Member& part = parts_[id.part];
  const Vec3 point = blend(part.instance.triangle(id.pair.mover), closest.weights);
  BodyContact contact;
  contact.id = id;
  contact.constraint.body = part.body;
  contact.constraint.other = other.body;
  contact.constraint.arm = point - bodies_[part.body].mass.centre;
  contact.constraint.normal = closest.normal;
  contact.distance = closest.distance;
  contact.gap = contact.wide_gap = bodies_[part.body].gap;
  contact.allowance = std::max(0.0, dot(allowance(part, other.id), closest.normal));
  if (other.body != kFixed) {
    contact.constraint.other_arm = point - bodies_[other.body].mass.centre;
    contact.gap = std::min(contact.gap, bodies_[other.body].gap);
    contact.wide_gap = std::max(contact.wide_gap, bodies_[other.body].gap);
  }
  return contact;
}

BodyContact Island::measure(const ContactId& id) const {
  const Member& part = parts_[id.part];
  const Member other = obstacle(id.obstacle);
  const ContactPoint point(id, {shifted(part.instance, allowance(part, other.id)), other.instance, id.pair});
  return contactOf(id, other, point.closest);
}

void Island::setMotions(std::span<const Twist> twists) {
  JOSTLE_ASSERT(twists.size() == bodies_.size());
  motions_.clear();
  for (std::size_t k = 0; k < bodies_.size(); ++k)
    motions_.push_back(rigidMotion(twists[k], bodies_[k].mass.centre));
}

void Island::findBlockers(std::span<const Twist> twists, double tolerance, std::vector<BodyContact>& found) {
  setMotions(twists);
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const Member& part = parts_[k];
    setReach(k, motions_[part.body] * part.instance.matrix, kTouchGaps * part.gap);
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const Member& part = parts_[k];
    const Affine moved = motions_[part.body] * part.instance.matrix;
    forEachNear(k, [&](const Member& other, HullFront& front) {
      // An obstacle that moves too is held still, and the part moves as seen from it.
      const Vec3 offset = allowance(part, other.id);
      const MeshInstance start = shifted(part.instance, offset);
      Affine end = shifted(moved, offset);
      if (other.body != kFixed) end = undone(motions_[other.body]) * end;
      hits_.clear();
      front.cast(start, end, other.instance, gaps(part, other), tolerance, hits_);
      for (const auto& [pair, impact] : hits_) {
        BodyContact contact = contactOf({k, other.id, pair}, other, impact.closest);
        const Vec3 normal = impact.closest.normal;
        const Vec3 chord = blend(velocityOf(motionTo(start, end), pair.mover), impact.closest.weights);
        contact.distance +=
            (1 - impact.time) * dot(chord, normal) - dot(contact.constraint.travel(twists), normal);
        contact.run_up = impact.time * length(across(chord, normal));
        found.push_back(contact);
      }
    });
  }
}

void Island::apply(std::span<const Twist> twists) {
  setMotions(twists);
  for (Member& part : parts_) part.instance.matrix = motions_[part.body] * part.instance.matrix;
  for (std::size_t k = 0; k < bodies_.size(); ++k) {
    bodies_[k].moved = motions_[k] * bodies_[k].moved;
    bodies_[k].mass.centre += twists[k].shift;
  }
  // An offset is dropped once its two objects have really parted.
  std::erase_if(allowances_, [&](const auto& entry) {
    const Member part = obstacle(entry.first.first);
    const Member other = obstacle(entry.first.second);
    return !isNear(part.instance, other.instance, kStopGaps * std::min(part.gap, other.gap));
  });
}

double Island::fall() {
  const Vec3 down = -world_.up();
  const Aabb all = merged(world_.broadPhase().bounds(), parts_[0].instance.bounds());
  const Vec3 travel = down * (2 * dot(all.extent(), abs(down)) + 4 * bodies_[0].radius);
  double limit = 1;
  for (const Member& part : parts_) {
    world_.broadPhase().cast(
        grown(part.instance.bounds(), kTouchGaps * part.gap), travel, limit, [&](ObjectId id) {
          if (part_of_.contains(id) || !world_.hasTriangles(id)) return;
          const Member other = obstacle(id);
          const Gaps least = gaps(part, other);
          castShape(sliding(shifted(part.instance, allowance(part, id)), travel), other.instance,
                    {std::max(least.rest, bodies_[part.body].gap), least.stop}, limit);
        });
  }
  if (limit == 1) return kInfinity;
  if (limit <= 0) return 0;
  apply(std::vector<Twist>(bodies_.size(), {travel * limit, {}}));
  return limit * length(travel);
}

}  // namespace jostle
