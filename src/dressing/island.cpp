#include "dressing/island.h"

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

Affine rigidMotion(const Twist& twist, Vec3 centre) {
  const Mat3 turn = toMat3(fromTurn(twist.turn));
  return {turn, (Mat3{} - turn) * centre + twist.shift};
}

Affine undone(const Affine& rigid) {
  return {transposed(rigid.linear), -transposedTimes(rigid.linear, rigid.translation)};
}

}  // namespace

Island::Island(const World& world, MassCache& masses, std::span<const Group* const> groups) : world_(world) {
  for (const Group* group : groups) {
    RigidBody& body = bodies_.emplace_back();
    const std::size_t first = parts_.size();
    for (const ObjectId id : *group) {
      if (!world.hasTriangles(id)) continue;
      const MeshInstance instance = world.instance(id);
      part_of_[id] = parts_.size();
      parts_.push_back({id, static_cast<int>(bodies_.size()) - 1, instance, gapOf(world, instance)});
      body.mass.include(masses.weigh(instance));
      body.gap = std::min(body.gap, parts_.back().gap);
    }
    JOSTLE_ASSERT(parts_.size() > first);
    // All its parts share one gap, or the solver would aim nearer than a large part's sweep allows.
    for (const Member& part : std::span(parts_).subspan(first))
      body.gap = std::max(body.gap, part.gap / kGapSpread);
    for (Member& part : std::span(parts_).subspan(first)) {
      part.gap = body.gap;
      const double reach = length(part.instance.centre() - body.mass.centre) + part.instance.size() / 2;
      body.radius = std::max({body.radius, reach, part.gap});
    }
  }
  allowFlushStarts();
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

/// Visits what is fixed, and the parts of later bodies, within the part's entry of `reaches`.
template <class Visit>
void Island::forEachNear(const Member& part, std::span<const Aabb> reaches, const Visit& visit) const {
  const Aabb& reach = reaches[&part - parts_.data()];
  for (const ObjectId id : world_.objectsIn(reach)) {
    if (!part_of_.contains(id)) visit(obstacle(id));
  }
  if (bodies_.size() == 1) return;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (parts_[k].body > part.body && intersect(reach, reaches[k])) visit(obstacle(parts_[k].id));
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
  std::vector<Aabb> reaches;
  reaches.reserve(parts_.size());
  for (const Member& part : parts_) reaches.push_back(grown(part.instance.bounds(), part.gap));
  for (const Member& part : parts_) {
    forEachNear(part, reaches, [&](const Member& other) {
      const double gap = gaps(part, other).stop / kStopGaps;
      if (wedged_ || !isNear(part.instance, other.instance, kFlushStartGaps * gap)) return;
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

void Island::findBlockers(std::span<const Twist> twists, std::vector<BodyContact>& found) const {
  JOSTLE_ASSERT(twists.size() == bodies_.size());
  std::vector<Affine> motions;
  motions.reserve(bodies_.size());
  for (std::size_t k = 0; k < bodies_.size(); ++k)
    motions.push_back(rigidMotion(twists[k], bodies_[k].mass.centre));
  std::vector<Aabb> reaches;
  reaches.reserve(parts_.size());
  for (const Member& part : parts_) {
    const MeshInstance end{part.instance.mesh, motions[part.body] * part.instance.matrix};
    reaches.push_back(grown(merged(part.instance.bounds(), end.bounds()), kTouchGaps * part.gap));
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const Member& part = parts_[k];
    forEachNear(part, reaches, [&](const Member& other) {
      // An obstacle that moves too is held still, and the part moves as seen from it.
      const Vec3 offset = allowance(part, other.id);
      const Affine start = shifted(part.instance.matrix, offset);
      Affine end = shifted(motions[part.body] * part.instance.matrix, offset);
      if (other.body != kFixed) end = undone(motions[other.body]) * end;
      const Motion motion{{part.instance.mesh, start},
                          {end.linear - start.linear, end.translation - start.translation}};
      double limit = 1;
      const auto hit = castShape(motion, other.instance, gaps(part, other), limit);
      if (!hit) return;
      const Impact& impact = hit->impact;
      BodyContact contact = contactOf({k, other.id, hit->pair}, other, impact.closest);
      const Vec3 normal = impact.closest.normal;
      const Vec3 chord = blend(velocityOf(motion, hit->pair.mover), impact.closest.weights);
      contact.distance +=
          (1 - impact.time) * dot(chord, normal) - dot(contact.constraint.travel(twists), normal);
      contact.run_up = impact.time * length(across(chord, normal));
      found.push_back(contact);
    });
  }
}

void Island::apply(std::span<const Twist> twists) {
  JOSTLE_ASSERT(twists.size() == bodies_.size());
  for (Member& part : parts_)
    part.instance.matrix =
        rigidMotion(twists[part.body], bodies_[part.body].mass.centre) * part.instance.matrix;
  for (std::size_t k = 0; k < bodies_.size(); ++k) {
    bodies_[k].moved = rigidMotion(twists[k], bodies_[k].mass.centre) * bodies_[k].moved;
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
  const Aabb all = world_.broadPhase().bounds();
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
