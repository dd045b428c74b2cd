#include "judge.h"

namespace jostle::testing {
namespace {

constexpr double kOverlap = 1e-4;
constexpr double kTouch = 5e-4;

Aabb tightBox(const Mesh& mesh, const Affine& matrix) {
  Aabb box;
  for (const Vec3 point : mesh.points()) box.include(matrix * point);
  return box;
}

/// FCL calls what is exactly flush a crossing, so a real one must outlast a small shift in any direction.
bool crossesDeeply(Oracle& oracle, Vec3 shift, double depth, const Mat3& axes) {
  if (!oracle.crosses(shift)) return false;
  Random random(1);
  for (int cell = 0; cell < 27; ++cell) {
    const std::array<int, 3> place{cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
    Vec3 way;
    for (int axis = 0; axis < 3; ++axis) way += normalized(axes.column[axis]) * place[axis];
    for (const Vec3 by : {way * depth, random.direction() * depth}) {
      // In a tight place the longer shift would meet the other side.
      if (!oracle.crosses(shift + by) || !oracle.crosses(shift + by / 8)) return false;
    }
  }
  return true;
}

}  // namespace

Judge::Judge(const Set& set, std::vector<ObjectId> grabbed, std::vector<ObjectId> ignored, double sink)
    : set_(set), grabbed_(std::move(grabbed)), ignored_(std::move(ignored)), sink_(sink) {
  restart();
}

void Judge::restart() {
  start_.clear();
  started_in_.clear();
  for (const auto& [id, surface] : set_.surfaces) {
    start_[id] = set_.matrix(id);
    largest_[id] = std::max(largest_[id], set_.body(id).size());
  }
}

bool Judge::isGrabbed(ObjectId id) const { return std::count(grabbed_.begin(), grabbed_.end(), id) > 0; }

std::vector<ObjectId> Judge::obstacles() const {
  std::vector<ObjectId> ids = set_.scene.ids();
  std::erase_if(ids, [&](ObjectId id) {
    return isGrabbed(id) || std::count(ignored_.begin(), ignored_.end(), id) > 0;
  });
  return ids;
}

double Judge::gapOf(ObjectId id) const { return kOverlap * set_.body(id).size(); }

double Judge::gap() const {
  double least = kInfinity;
  for (const ObjectId id : grabbed_) least = std::min(least, gapOf(id));
  return least;
}

Judge::Pair* Judge::pairOf(ObjectId mover, ObjectId obstacle, const Affine& at, const Affine& obstacle_at,
                           double reach) {
  const Mesh& mine = set_.surfaces.at(mover);
  const Mesh& theirs = set_.surfaces.at(obstacle);
  const Aabb a = tightBox(mine, at);
  const Aabb b = tightBox(theirs, obstacle_at);
  if (largest(max(a.low - b.high, b.low - a.high)) > reach) return nullptr;
  if (obstacle == 0 && largest(max(b.low - a.low, a.high - b.high)) < -reach) return nullptr;
  const auto [entry, is_new] = pairs_.try_emplace({mover, obstacle});
  Pair& pair = entry->second;
  if (is_new) {  // obstacles never turn
    pair.obstacle = obstacle_at;
    pair.oracle.addObstacle(theirs, toMatrix(obstacle_at));
  }
  if (pair.mover != at.linear) {
    pair.oracle.setMover(mine, toMatrix(at));
    pair.mover = at.linear;
    pair.origin = at.translation;
  }
  pair.shift = (at.translation - pair.origin) - (obstacle_at.translation - pair.obstacle.translation);
  return &pair;
}

Judge::Pair* Judge::pairNow(ObjectId mover, ObjectId obstacle, double reach) {
  return pairOf(mover, obstacle, set_.matrix(mover), set_.matrix(obstacle), reach);
}

bool Judge::areCopies(ObjectId a, ObjectId b) const {
  const Aabb one = tightBox(set_.surfaces.at(a), start_.at(a));
  const Aabb other = tightBox(set_.surfaces.at(b), start_.at(b));
  return largest(max(abs(one.low - other.low), abs(one.high - other.high))) < kTouch * length(one.extent());
}

bool Judge::startedIn(ObjectId mover, ObjectId obstacle) {
  const auto [entry, is_new] = started_in_.try_emplace({mover, obstacle}, false);
  if (!is_new) return entry->second;
  Pair* pair = pairOf(mover, obstacle, start_.at(mover), start_.at(obstacle), 0);
  const double depth =
      kOverlap * sizeUnder(set_.surfaces.at(mover).data().bounds, start_.at(mover).linear) / 8;
  entry->second =
      areCopies(mover, obstacle) ||
      (pair != nullptr && crossesDeeply(pair->oracle, pair->shift, depth, start_.at(mover).linear));
  // Duplicates that lie against each other pass through each other's originals too.
  const auto hasCopy = [&](ObjectId id, const std::vector<ObjectId>& among) {
    return std::any_of(among.begin(), among.end(), [&](ObjectId other) { return areCopies(id, other); });
  };
  if (isGrabbed(mover) && hasCopy(mover, obstacles()) && hasCopy(obstacle, grabbed_)) entry->second = true;
  return entry->second;
}

std::string Judge::leftRoom(ObjectId id) const {
  const Aabb room = tightBox(set_.surfaces.at(0), start_.at(0));
  const Aabb start = tightBox(set_.surfaces.at(id), start_.at(id));
  const double slack = kOverlap * largest_.at(id);
  const Vec3 below = room.low - start.low;
  const Vec3 above = start.high - room.high;
  // With a shallow start in the floor alone, "no deeper" has one plain meaning.
  if (std::max({below.x, below.z, largest(above)}) > slack / 8 ||
      below.y > 0.1 * start.extent().y + slack / 8)
    return {};
  const Aabb now = tightBox(set_.surfaces.at(id), set_.matrix(id));
  const double depth = std::max({0.0, below.y, isGrabbed(id) ? sink_ : 0});
  const double out = largest(max(room.low - Vec3{0, depth, 0} - now.low, now.high - room.high));
  return out <= slack ? ""
                      : "went " + std::to_string(out / slack) + " gaps into the room's shell: object " +
                            std::to_string(id);
}

std::string Judge::brokenPromise(std::span<const ObjectId> pushed) {
  std::vector<ObjectId> movers = grabbed_;
  movers.insert(movers.end(), pushed.begin(), pushed.end());
  const std::vector<ObjectId> others = obstacles();
  for (const ObjectId mover : movers) {
    largest_[mover] = std::max(largest_[mover], set_.body(mover).size());
    if (std::string fault = leftRoom(mover); !fault.empty()) return fault;
    if (sink_ > 0 && isGrabbed(mover)) continue;
    for (const ObjectId other : others) {
      Pair* pair = other == mover || other == 0 ? nullptr : pairNow(mover, other, 0);
      if (pair == nullptr ||
          !crossesDeeply(pair->oracle, pair->shift, gapOf(mover), set_.matrix(mover).linear))
        continue;
      if (!startedIn(mover, other))
        return "crossed: " + std::to_string(mover) + " and " + std::to_string(other);
    }
  }
  return {};
}

bool Judge::isBuried(std::span<const Contact> contacts) {
  for (const ObjectId mover : grabbed_) {
    const Affine matrix = set_.matrix(mover);
    for (const Contact& contact : contacts) {
      const auto isBehind = [&](Vec3 point) {
        return dot(set_.point(matrix * point) - contact.point, contact.normal) < 0;
      };
      const auto points = set_.surfaces.at(mover).points();
      // Having turned or shrunk, it may be wholly under a floor, and held by the wall above it.
      const bool has_changed = matrix.linear != start_.at(mover).linear;
      if ((has_changed || std::all_of(points.begin(), points.end(), isBehind)) &&
          startedIn(mover, contact.object))
        return true;
    }
  }
  return false;
}

std::string Judge::stopInThinAir() {
  for (const ObjectId mover : grabbed_) {
    const double touch = kTouch * std::max(set_.body(mover).size(), largest_.at(mover)) + sink_;
    for (const ObjectId other : obstacles()) {
      Pair* pair = pairNow(mover, other, touch);
      if (pair != nullptr &&
          (pair->oracle.crosses(pair->shift) || pair->oracle.distance(pair->shift) < touch))
        return {};
    }
  }
  return "blocked by thin air";
}

std::string Judge::falseStop(Vec3 pull, std::span<const Vec3> axes, Random& random) {
  double widest = 0;
  for (const ObjectId mover : grabbed_) widest = std::max(widest, gapOf(mover));
  if (length(pull) < 300 * widest || sink_ > 0) return {};  // a thin prop may be wholly under the floor
  std::vector<std::pair<Pair*, double>> near;
  for (const ObjectId mover : grabbed_) {
    for (const ObjectId other : obstacles()) {
      if (Pair* pair = pairNow(mover, other, 32 * widest)) near.emplace_back(pair, gapOf(mover));
    }
  }
  // A rest of a few gaps is still a touch, and using up that slack is no way forward.
  for (auto& [pair, gap] : near) {
    const double distance = pair->oracle.distance(pair->shift);
    if (distance < gap * kTouch / kOverlap) gap = std::max(gap, distance);
  }
  const auto isOpen = [&](Vec3 way) {
    for (int k = 120; k > 0; k -= k > 8 ? 4 : 1) {
      const Vec3 by = way * (k * widest / 4);
      for (const auto& [pair, gap] : near) {
        if (pair->oracle.crosses(pair->shift + by)) return false;
      }
      for (const auto& [pair, gap] : near) {
        if (!(pair->oracle.distance(pair->shift + by) > gap)) return false;
      }
    }
    return true;
  };
  for (int trial = 0; trial < 12; ++trial) {
    Vec3 aside;
    for (const Vec3 axis : axes) aside += axis * random.uniform(-1, 1);
    const Vec3 way =
        normalized(across(normalized(aside), normalized(pull)) + normalized(pull) * 0.03 * (trial + 1));
    if (length(pull - way * (30 * widest)) < length(pull) && isOpen(way))
      return "stopped with a way open, of slope " + std::to_string(dot(way, normalized(pull)));
  }
  return {};
}

}  // namespace jostle::testing
