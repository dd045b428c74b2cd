#include "dressing/island.h"

#include "base/tolerances.h"
#include "contact/depenetration.h"
#include "contact/overlap.h"
#include "jostle/math.h"

namespace jostle {
namespace {

Affine motionOf(const Twist& twist, Vec3 centre) {
  const Mat3 turn = toMat3(fromTurn(twist.turn));
  return {turn, (Mat3{} - turn) * centre + twist.shift};
}

Affine undone(const Affine& rigid) {
  return {transposed(rigid.linear), -transposedTimes(rigid.linear, rigid.translation)};
}

bool meet(const Aabb& a, const Aabb& b) { return largest(max(a.low - b.high, b.low - a.high)) <= 0; }

}  // namespace

Island::Island(const World& world, MassCache& masses, std::span<const Group* const> groups) : world_(world) {
  for (const Group* group : groups) {
    RigidBody& body = bodies_.emplace_back();
    const std::size_t first = parts_.size();
    for (const ObjectId id : *group) {
      if (!world.hasTriangles(id)) continue;
      const MeshInstance placed = world.instance(id);
      part_of_[id] = parts_.size();
      parts_.push_back({id, static_cast<int>(bodies_.size()) - 1, placed, gapOf(world, placed)});
      body.mass.include(masses.weigh(placed));
      body.gap = std::min(body.gap, parts_.back().gap);
    }
    // One gap for all its parts, or the solver would aim nearer than a large part's sweep allows.
    for (const Part& part : std::span(parts_).subspan(first)) body.gap = std::max(body.gap, part.gap / 100);
    for (Part& part : std::span(parts_).subspan(first)) {
      part.gap = body.gap;
      const double reach = length(part.placed.centre() - body.mass.centre) + part.placed.size() / 2;
      body.radius = std::max({body.radius, reach, part.gap});
    }
  }
  allowFlushStarts();
}

Island::Obstacle Island::obstacle(ObjectId id) const {
  if (const auto found = part_of_.find(id); found != part_of_.end()) {
    const Part& part = parts_[found->second];
    return {id, part.body, part.placed, part.gap};
  }
  return {id, kFixed, world_.instance(id), gapOf(world_, world_.instance(id))};
}

/// Visits what is fixed, and the parts of later bodies, within the part's entry of `reaches`.
template <class Visit>
void Island::forEachNear(const Part& part, std::span<const Aabb> reaches, const Visit& visit) const {
  const Aabb& reach = reaches[&part - parts_.data()];
  for (const ObjectId id : world_.objectsIn(reach)) {
    if (!part_of_.contains(id)) visit(obstacle(id));
  }
  if (bodies_.size() == 1) return;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (parts_[k].body > part.body && meet(reach, reaches[k])) visit(obstacle(parts_[k].id));
  }
}

Vec3 Island::allowance(const Part& part, ObjectId obstacle) const {
  const auto found = allowances_.find({part.id, obstacle});
  return found == allowances_.end() ? Vec3{} : found->second;
}

/// What a small thing rests on may not come as near as its own gap would let it, so the smaller gap counts.
Gaps Island::gaps(const Part& part, const Obstacle& other) const {
  const double gap = std::max(std::min(part.gap, other.gap), part.gap / 1000);
  return allowances_.contains({part.id, other.id}) ? Gaps{gap, 0.995 * gap}
                                                   : Gaps{0.75 * gap, kStopGaps * gap};
}

void Island::allowFlushStarts() {
  std::vector<Aabb> reaches;
  reaches.reserve(parts_.size());
  for (const Part& part : parts_) reaches.push_back(grown(part.placed.bounds(), part.gap));
  for (const Part& part : parts_) {
    forEachNear(part, reaches, [&](const Obstacle& other) {
      const double gap = gaps(part, other).stop / kStopGaps;
      if (wedged_ || !isNear(part.placed, other.placed, kFlushStartGaps * gap)) return;
      if (const auto way = depenetrate(part.placed, other.placed, gap, world_.up(), 4 * gap)) {
        allowances_[{part.id, other.id}] = *way;
      } else {
        wedged_ = isNear(part.placed, other.placed, 1e-3 * gap);
      }
    });
  }
}

BodyContact Island::nearness(const IslandContactId& encounter, const Obstacle& other,
                             const ClosestPoints& found) const {
  const Part& part = parts_[encounter.part];
  const Vec3 point = blend(part.placed.triangle(encounter.pair.mover), found.weights);
  BodyContact near;
  near.encounter = encounter;
  near.support.body = part.body;
  near.support.other = other.body;
  near.support.arm = point - bodies_[part.body].mass.centre;
  near.support.normal = found.normal;
  near.distance = found.distance;
  near.gap = near.wide_gap = bodies_[part.body].gap;
  near.allowance = std::max(0.0, dot(allowance(part, other.id), found.normal));
  if (other.body != kFixed) {
    near.support.other_arm = point - bodies_[other.body].mass.centre;
    near.gap = std::min(near.gap, bodies_[other.body].gap);
    near.wide_gap = std::max(near.wide_gap, bodies_[other.body].gap);
  }
  return near;
}

BodyContact Island::measure(const IslandContactId& encounter) const {
  const Part& part = parts_[encounter.part];
  const Obstacle other = obstacle(encounter.obstacle);
  const PlacedPair placed(shifted(part.placed, allowance(part, other.id)), other.placed, encounter.pair);
  return nearness(encounter, other, closestPoints(placed.mover, placed.obstacle));
}

void Island::findBlockers(std::span<const Twist> twists, std::vector<BodyContact>& found) const {
  std::vector<Affine> motions;
  motions.reserve(bodies_.size());
  for (std::size_t k = 0; k < bodies_.size(); ++k)
    motions.push_back(motionOf(twists[k], bodies_[k].mass.centre));
  std::vector<Aabb> reaches;
  reaches.reserve(parts_.size());
  for (const Part& part : parts_) {
    const MeshInstance end{part.placed.mesh, motions[part.body] * part.placed.matrix};
    reaches.push_back(grown(merged(part.placed.bounds(), end.bounds()), 5 * part.gap));
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const Part& part = parts_[k];
    forEachNear(part, reaches, [&](const Obstacle& other) {
      // An obstacle that moves too is held still, and the part moves as seen from it.
      const Vec3 offset = allowance(part, other.id);
      const Affine start = shifted(part.placed.matrix, offset);
      Affine end = shifted(motions[part.body] * part.placed.matrix, offset);
      if (other.body != kFixed) end = undone(motions[other.body]) * end;
      const Motion motion{{part.placed.mesh, start},
                          {end.linear - start.linear, end.translation - start.translation}};
      double limit = 1;
      const auto hit = castShape(motion, other.placed, gaps(part, other), limit);
      if (!hit) return;
      const Impact& impact = hit->impact;
      BodyContact near = nearness({k, other.id, hit->pair}, other, impact.closest);
      const Vec3 normal = impact.closest.normal;
      const Vec3 chord = blend(velocityOf(motion, hit->pair.mover), impact.closest.weights);
      near.distance += (1 - impact.time) * dot(chord, normal) - dot(near.support.travel(twists), normal);
      near.run_up = impact.time * length(across(chord, normal));
      found.push_back(near);
    });
  }
}

void Island::apply(std::span<const Twist> twists) {
  for (Part& part : parts_)
    part.placed.matrix = motionOf(twists[part.body], bodies_[part.body].mass.centre) * part.placed.matrix;
  for (std::size_t k = 0; k < bodies_.size(); ++k) {
    bodies_[k].moved = motionOf(twists[k], bodies_[k].mass.centre) * bodies_[k].moved;
    bodies_[k].mass.centre += twists[k].shift;
  }
  std::erase_if(allowances_, [&](const auto& entry) {
    const Obstacle part = obstacle(entry.first.first);
    const Obstacle other = obstacle(entry.first.second);
    return !isNear(part.placed, other.placed, kStopGaps * std::min(part.gap, other.gap));
  });
}

double Island::fall() {
  const Vec3 down = -world_.up();
  const Aabb all = world_.broadPhase().bounds();
  const Vec3 travel = down * (2 * dot(all.extent(), abs(down)) + 4 * bodies_[0].radius);
  double limit = 1;
  for (const Part& part : parts_) {
    world_.broadPhase().cast(grown(part.placed.bounds(), 5 * part.gap), travel, limit, [&](ObjectId id) {
      if (part_of_.contains(id) || !world_.hasTriangles(id)) return;
      const Obstacle other = obstacle(id);
      const Gaps least = gaps(part, other);
      castShape(sliding(shifted(part.placed, allowance(part, id)), travel), other.placed,
                {std::max(least.rest, bodies_[part.body].gap), least.stop}, limit);
    });
  }
  if (limit == 1) return kInfinity;
  if (limit <= 0) return 0;
  apply(std::vector<Twist>(bodies_.size(), {travel * limit, {}}));
  return limit * length(travel);
}

}  // namespace jostle
