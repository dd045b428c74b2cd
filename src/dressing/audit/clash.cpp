#include "dressing/audit/clash.h"

#include <tuple>

#include "base/progress.h"
#include "contact/allowance.h"
#include "contact/depenetration.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "contact/way_out.h"
#include "contact/way_through.h"
#include "dressing/bedding.h"
#include "dressing/footing.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// Sizes that differ by less than this share are the same, whatever a host's rounding has done to them.
constexpr double kSamePropSize = 1e-5;

/// A twin is removed, so it is compared with its original more closely than an overlap needs.
constexpr std::size_t kCopySamples = 16384;
/// However wide the tolerance, a twin is off its original by no more than this share of its size.
constexpr double kMostTwinOffset = 0.01;

/// A slab is no higher than this share of its size.
constexpr double kMostSlabHeight = 0.2;

/// An object is ground to a prop if it is fixed, is a larger slab, or is this many times the prop's size.
/// A prop beds into the ground in any upward direction, but into another prop only from above.
constexpr double kGroundSizes = 3;
constexpr double kLeastRiseFromProp = 0.7;
/// A bed may be deeper than was asked by this factor.
constexpr double kBedSlack = 1.01;

bool areCopies(const MeshInstance& a, const MeshInstance& b, double distance) {
  const Aabb box = a.bounds();
  if (!intersect(box, {b.centre(), b.centre()}) && length(a.centre() - b.centre()) > distance) return false;
  if (a.mesh == b.mesh) {
    const Affine change{a.matrix.linear + b.matrix.linear * -1, a.matrix.translation - b.matrix.translation};
    const Aabb moves = transformed(a.mesh->bounds, change);
    if (length(max(abs(moves.low), abs(moves.high))) < distance) return true;
  }
  // No turn of a mesh more than doubles the size of its box.
  return std::max(a.size(), b.size()) < 2 * std::min(a.size(), b.size()) &&
         areTwins(a, b, distance, kCopySamples);
}

bool isSheet(const MeshInstance& instance, double gap) {
  const Vec3 normal = instance.normal(0);
  if (normal == Vec3{}) return false;
  // Two more triangles rule out most meshes, before the whole is measured.
  const auto count = static_cast<std::uint32_t>(instance.mesh->tree().size());
  for (const std::uint32_t k : {count / 2, count - 1}) {
    if (length(cross(instance.normal(k), normal)) > 0.01) return false;
  }
  return -instance.lowest(normal, gap) - instance.lowest(-normal, gap) < kTouchGaps * gap;
}

/// Returns the way from the middle of an instance straight up to the height of its top.
Vec3 toTopOf(const MeshInstance& instance, Vec3 up) {
  return up * (-instance.lowest(-up, kGapPerSize * instance.size()) - dot(instance.centre(), up));
}

bool isGroundTo(const AuditedSet& set, ObjectId id, PropId prop) {
  const MeshInstance object = set.world().instance(id);
  return set.isFixed(set.propOf(id)) || object.size() > kGroundSizes * set.size(prop) ||
         (object.size() > set.size(prop) && isSlab(object, set.world().up()));
}

double deepestBed(const AuditedSet& set, PropId prop, double gap) {
  return kBedSlack * set.bedOf(prop) + set.tolerance() + kRestGaps * gap;
}

/// Returns true if lifting a part by its bed takes it clear of the ground. It may have been bedded straight
/// down, or along one of its own axes. This spares a hillside of rocks the search for their ways out.
bool liftsClear(const AuditedSet& set, ObjectId id, ObjectId ground_id) {
  const PropId prop = set.propOf(id);
  if (set.bedOf(prop) == 0 || set.isFixed(prop) || !isGroundTo(set, ground_id, prop)) return false;
  const World& world = set.world();
  const MeshInstance part = world.instance(id);
  const MeshInstance ground = world.instance(ground_id);
  const double gap = gapOf(world, part);
  for (const Vec3 axis : bedAxesOf(part, world.up())) {
    const MeshInstance lifted = shifted(part, axis * deepestBed(set, prop, gap));
    if (isNear(lifted, ground, kStartGaps * gap)) continue;
    // It must have come out on top, which leaves the ground just beneath it and not beside it or round it.
    double limit = 1;
    const Vec3 back = part.matrix.translation - lifted.matrix.translation;
    const auto hit =
        castShape(sliding(lifted, back), ground, {kStartGaps * gap, kFlushStartGaps * gap}, limit, 1);
    // On a rough slope it may graze a cliff first, so what its middle comes down on has a say too.
    const auto comesDownOnGround = [&] {
      const std::optional<TriangleHit> under = castRay(ground, {lifted.centre(), -axis, part.size()});
      const Vec3 normal = under ? ground.normal(under->triangle) : Vec3{};
      return dot(dot(normal, axis) > 0 ? normal : -normal, world.up()) > kWallCosine;
    };
    if (!hit || dot(hit->impact.closest.normal, world.up()) > 0 || comesDownOnGround())
      return !isBehindFaces(lifted, ground, world.up(), gap);
  }
  return false;
}

/// Returns true if a shift of no more than `allowed` parts the two, up or along an axis. That is how most
/// things rest or meet flush, and it is far quicker to try than the overlap test.
bool partsEasily(const MeshInstance& small, const MeshInstance& large, Vec3 up, double allowed, double gap) {
  const auto& [x, y, z] = small.matrix.linear.column;
  const auto away = [&](Vec3 axis) {
    return normalized(dot(axis, small.centre() - large.centre()) < 0 ? -axis : axis);
  };
  for (const Vec3 way : {up, away(x), away(z), away(y)}) {
    if (!isNear(shifted(small, way * allowed), large, kFlushStartGaps * gap)) return true;
  }
  return false;
}

/// Fills in all but `is_in_room`. It reads only the two objects.
Meeting meetObjects(const AuditedSet& set, ObjectPair pair) {
  const World& world = set.world();
  const MeshInstance small = world.instance(pair.small);
  const MeshInstance large = world.instance(pair.large);
  const double gap = gapOf(world, small);
  const double allowed = std::max(set.tolerance(), kOverlapGaps * gap);
  Meeting meeting{pair};
  meeting.touch = isNear(small, large, std::max(set.tolerance(), kTouchGaps * gap));
  meeting.are_copies = meeting.touch && areCopies(small, large, kOverlapGaps * gap);
  if (set.isWater(pair.small) || set.isWater(pair.large)) return meeting;
  if (meeting.touch) {
    if (meeting.are_copies || liftsClear(set, pair.small, pair.large) ||
        liftsClear(set, pair.large, pair.small))
      return meeting;
    const bool are_sheets = isSheet(small, gap) && isSheet(large, gap);
    if ((are_sheets || !partsEasily(small, large, world.up(), allowed, gap)) &&
        overlap(world, small, large)) {
      // Coins in a stack may each lie within the tolerance of the next, but those do not overlap.
      const double offset = std::min(set.tolerance(), kMostTwinOffset * small.size());
      meeting.are_copies = offset > gap && areCopies(small, large, offset);
      if (meeting.are_copies) return meeting;
      meeting.cross = set.tolerance() <= gap || overlap(world, small, large, set.tolerance());
    }
  }
  const auto is_behind = [&](Vec3 point) {
    return encloses(large, point + perpendicular(world.up()) * gap, world.up(), Underside::kMayBeOpen);
  };
  if (!meeting.cross) {
    meeting.is_behind = isBehindFaces(small, large, world.up(), kRestGaps * allowed);
  } else if (is_behind(small.centre())) {
    // A panel that is sunk flush in a wall is inside it, and a cabinet may hang in a room that faces outward.
    meeting.is_behind = true;
    const auto way = depenetrate(small, large, gap / 4, world.up(), allowed + gap);
    meeting.cross = !way || !isBehindFaces(shifted(small, *way), large, world.up(), gap / 8);
  } else {
    // A prop that is sunk deep in the floor of such a room still belongs in it.
    meeting.is_behind = meeting.is_top_only = is_behind(small.centre() + toTopOf(small, world.up()));
  }
  return meeting;
}

/// Judges the suspect meetings between two props. Their meshes must be loaded.
class PairJudge {
 public:
  PairJudge(const AuditedSet& set, std::span<const Meeting> meetings)
      : set_(set),
        world_(set.world()),
        meetings_(meetings),
        first_(std::min(set.propOf(meetings[0].pair.small), set.propOf(meetings[0].pair.large))),
        second_(std::max(set.propOf(meetings[0].pair.small), set.propOf(meetings[0].pair.large))) {}

  [[nodiscard]] std::optional<Clash> run() const {
    const auto is_copied = [](const Meeting& meeting, ObjectId id) {
      return meeting.are_copies && (meeting.pair.small == id || meeting.pair.large == id);
    };
    if (isAll(first_, is_copied) && isAll(second_, is_copied)) {
      const PropId twin = set_.precedes(first_, second_) ? second_ : first_;
      return Clash{twin, otherThan(twin), Fault::kTwin, 0, otherThan(twin), {}};
    }
    const auto is_buried = [](const Meeting& meeting, ObjectId id) {
      return meeting.isBuried() && meeting.pair.small == id;
    };
    for (const PropId prop : {second_, first_}) {
      if (isAll(prop, is_buried)) return set_.isFixed(prop) ? std::nullopt : deepest(prop, Fault::kInside);
    }
    const bool first_is_smaller = set_.size(first_) < (1 - kSamePropSize) * set_.size(second_);
    const bool names_first = set_.isFixed(second_) || (first_is_smaller && !set_.isFixed(first_));
    return deepest(names_first ? first_ : second_, Fault::kCrossing);
  }

 private:
  [[nodiscard]] PropId otherThan(PropId prop) const { return prop == first_ ? second_ : first_; }

  /// Returns true if each part of the prop has a meeting that passes the test.
  template <class Test>
  [[nodiscard]] bool isAll(PropId prop, const Test& test) const {
    const std::vector<ObjectId> parts = set_.partsOf(prop);
    return std::all_of(parts.begin(), parts.end(), [&](ObjectId id) {
      return std::any_of(meetings_.begin(), meetings_.end(),
                         [&](const Meeting& meeting) { return test(meeting, id); });
    });
  }

  /// What a prop's meetings say of one member of the other prop.
  struct Obstacle {
    bool is_solid_round = false;
    bool is_room_round = false;
  };

  [[nodiscard]] std::optional<Clash> deepest(PropId prop, Fault kind) const {
    std::map<ObjectId, Obstacle> obstacles;
    for (const Meeting& meeting : meetings_) {
      const bool is_small = set_.propOf(meeting.pair.small) == prop;
      Obstacle& obstacle = obstacles[is_small ? meeting.pair.large : meeting.pair.small];
      if (!is_small || !meeting.is_behind) continue;
      obstacle.is_room_round |= meeting.is_in_room;
      obstacle.is_solid_round |= !meeting.is_in_room && !meeting.is_top_only;
    }
    const JointShape shape(world_, set_.partsOf(prop));
    std::optional<Clash> worst;
    for (const auto& [id, obstacle] : obstacles) {
      const std::optional<Clash> clash = measure({prop, otherThan(prop), kind, 0, id, {}}, shape, obstacle);
      if (clash && (!worst || clash->amount > worst->amount)) worst = clash;
    }
    return worst;
  }

  /// Finds the way out and the amount. Returns nothing if those show that there is no fault.
  [[nodiscard]] std::optional<Clash> measure(Clash clash, const JointShape& shape, Obstacle obstacle) const {
    const MeshInstance& mover = shape.instance();
    const MeshInstance other = world_.instance(clash.obstacle);
    const double gap = shape.gap();
    const Vec3 up = world_.up();
    std::optional<Vec3> way;
    if (obstacle.is_room_round) {
      way = wayIntoRoom(mover, other, gap, up);
      if (!way && isExactFit(mover, other, std::max(gap, set_.tolerance()))) return {};
    } else if (obstacle.is_solid_round) {
      clash.is_sunk_in_solid = true;
      way = wayOutOfSolid(mover, other, gap, up);
      // That does not lead down, but a lamp may be sunk in a ceiling. It must have somewhere to go.
      if (clash.kind == Fault::kCrossing && dot(facingOf(mover, other, gap), up) < -kLeastRiseFromProp) {
        const std::optional<Vec3> down = wayAlongTo(Side::kInFront, mover, other, -up, gap, up);
        if (down && (!way || length(*down) < length(*way))) way = down;
      }
    }
    if (!way && clash.kind == Fault::kCrossing) way = findWayOutQuickly(mover, other, gap, up);
    if (!way) {
      clash.amount = mover.size();
      return clash;
    }
    clash.way = *way;
    clash.amount = std::max(length(*way) - gap, 0.0);
    if (clash.kind == Fault::kInside) return clash;

    // Sheets that lap in one plane have no depth, but they flicker.
    if (clash.amount <= std::max(set_.tolerance(), kOverlapGaps * gap)) {
      const bool flickers = set_.tolerance() == 0 && isSheet(mover, gap) && isSheet(other, gap);
      return flickers ? std::optional(clash) : std::nullopt;
    }
    const double rise = dot(normalized(*way), up);
    if (rise > (isGroundTo(set_, clash.obstacle, clash.prop) ? kWallCosine : kLeastRiseFromProp)) {
      if (set_.bedOf(clash.prop) > 0 && clash.amount <= deepestBed(set_, clash.prop, gap)) return {};
      clash.way -= normalized(*way) * set_.bedOf(clash.prop);
    }
    const bool is_bed_of_other = rise < -kLeastRiseFromProp && !set_.isFixed(clash.other) &&
                                 set_.bedOf(clash.other) > 0 &&
                                 clash.amount <= deepestBed(set_, clash.other, gap);
    return is_bed_of_other ? std::nullopt : std::optional(clash);
  }

  const AuditedSet& set_;
  const World& world_;
  std::span<const Meeting> meetings_;
  PropId first_;
  PropId second_;
};

/// The shortest way out of one tile may lead down through the floor, or along it into the next tile. A prop
/// that is sunk in a floor gets the way up instead. This reads the objects round about.
void keepAboveFloor(const AuditedSet& set, Clash& clash) {
  const World& world = set.world();
  const Vec3 up = world.up();
  const double rise = dot(normalized(clash.way), up);
  if (clash.way == Vec3{} || clash.amount == 0 || rise > kLeastRiseFromProp) return;
  const MeshInstance floor = world.instance(clash.obstacle);
  const bool leads_down = rise < -kWallCosine;
  if (!leads_down && !isSlab(floor, up)) return;

  std::vector<ObjectId> ignore = set.partsOf(clash.prop);
  const JointShape shape(world, ignore);
  const MeshInstance& mover = shape.instance();
  Ray down{mover.centre() + toTopOf(mover, up), -up,
           dot(toTopOf(mover, up) - toTopOf(mover, -up), up) - kRestGaps * shape.gap()};
  if (clash.is_sunk_in_solid && !leads_down) {
    const std::optional<TriangleHit> top = castRay(floor, {mover.centre(), up});
    const double more = top ? std::max(top->time + shape.gap() - length(toTopOf(mover, up)), 0.0) : 0;
    down = {down.origin + up * more, -up, down.limit + more};
  }
  const std::optional<TriangleHit> surface = castRay(floor, down);
  if (!surface || dot(floor.normal(surface->triangle), up) < kLeastRiseFromProp) return;
  if (!leads_down) {
    ignore.push_back(clash.obstacle);
    std::sort(ignore.begin(), ignore.end());
    const auto next = castRay(world, {down.origin + clash.way, -up, down.limit}, ignore);
    if (!next || !isSlab(world.instance(next->object), up)) return;
  }
  if (const auto way = wayAlongTo(Side::kInFront, mover, floor, up, shape.gap(), up)) {
    clash.amount = length(*way) - shape.gap();
    const bool may_bed = clash.kind == Fault::kCrossing && set.bedOf(clash.prop) < clash.amount;
    clash.way = *way - up * (may_bed ? set.bedOf(clash.prop) : 0);
  }
}

/// Returns the place of a kind in the order of twin, inside and crossing.
int precedenceOf(Fault kind) { return kind == Fault::kTwin ? 0 : kind == Fault::kInside ? 1 : 2; }

}  // namespace

double widthAlong(const MeshInstance& instance, Vec3 direction) {
  return length(toTopOf(instance, direction) - toTopOf(instance, -direction));
}

bool isSlab(const MeshInstance& instance, Vec3 up) {
  return widthAlong(instance, up) < kMostSlabHeight * instance.size();
}

std::vector<Meeting> ClashFinder::meet(std::span<const ObjectPair> pairs) {
  std::vector<Meeting> meetings(pairs.size());
  parallelFor(pairs.size(), [&](std::size_t k) { meetings[k] = meetObjects(set_, pairs[k]); });
  for (Meeting& meeting : meetings) {
    if (!meeting.is_behind) continue;
    safepoint();
    const MeshInstance inner = set_.world().instance(meeting.pair.small);
    const Vec3 rise = meeting.is_top_only ? toTopOf(inner, set_.world().up()) : Vec3{};
    meeting.is_in_room = rooms_.isRoom(meeting.pair.large, shifted(inner, rise));
  }
  return meetings;
}

std::vector<Clash> ClashFinder::judge(std::vector<Meeting> meetings, const Progress& progress) const {
  std::erase_if(meetings, [](const Meeting& meeting) { return !meeting.isSuspect(); });
  const auto propsOf = [&](const Meeting& meeting) -> std::pair<PropId, PropId> {
    return std::minmax({set_.propOf(meeting.pair.small), set_.propOf(meeting.pair.large)});
  };
  std::stable_sort(meetings.begin(), meetings.end(),
                   [&](const Meeting& a, const Meeting& b) { return propsOf(a) < propsOf(b); });
  std::vector<std::span<const Meeting>> cases;
  HashSet<PropId> loaded;
  for (std::size_t from = 0, to = 0; from < meetings.size(); from = to) {
    safepoint();
    const auto props = propsOf(meetings[from]);
    while (to < meetings.size() && propsOf(meetings[to]) == props) ++to;
    cases.emplace_back(&meetings[from], to - from);
    // Meshes on demand are asked for here, since a host can only answer on its own thread.
    for (const PropId prop : {props.first, props.second}) {
      if (loaded.insert(prop).second) std::ignore = set_.partsOf(prop);
    }
  }

  std::vector<Clash> clashes;
  const std::size_t batch = batchSizeFor(cases.size());
  for (std::size_t from = 0; from < cases.size(); from += batch) {
    report(progress, shareOf(from, cases.size()));
    std::vector<std::optional<Clash>> verdicts(std::min(batch, cases.size() - from));
    parallelFor(verdicts.size(),
                [&](std::size_t k) { verdicts[k] = PairJudge(set_, cases[from + k]).run(); });
    for (const std::optional<Clash>& verdict : verdicts) {
      if (verdict) keepAboveFloor(set_, clashes.emplace_back(*verdict));
    }
  }
  // Of several originals, a fixed one comes first, and then the earliest.
  const auto rank = [&](const Clash& clash) {
    return std::tuple(clash.prop, precedenceOf(clash.kind), -clash.amount, !set_.isFixed(clash.other),
                      clash.other);
  };
  std::stable_sort(clashes.begin(), clashes.end(),
                   [&](const Clash& a, const Clash& b) { return rank(a) < rank(b); });
  return clashes;
}

}  // namespace jostle
