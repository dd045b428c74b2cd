// Each group may go down until it is deep enough in the ground, meets something that is no ground, or meets
// another group that has gone as far as it can. That is a shortest path problem, which is solved from the
// ground up. Every depth is measured from the pose in which the group just touches the ground, so the answer
// is the same however deep it starts.
//
// A drag's `sink` does not serve here: it is one depth for all, and lets a mover into whatever it comes down
// on.
#include "dressing/bedding.h"

#include <numeric>
#include <set>
#include <utility>

#include "base/hash_tables.h"
#include "collision/shape_cast.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "contact/way_through.h"
#include "dressing/footing.h"
#include "dressing/obstruction.h"

namespace jostle {
namespace {

/// A prop sinks by at most this share of how far it stands out of the ground, which is measured at the
/// corners of up to this many triangles.
constexpr double kMostBuried = 0.9;
constexpr std::size_t kHeightSamples = 64;

/// A surface whose normal rises by less than this, which is a slope of about 70 degrees, is a wall.
constexpr double kLeastGroundRise = 1.0 / 3;
/// A contact within this share of a prop's height from its lowest point is at its base.
constexpr double kBaseShare = 0.05;
/// What is under a prop's middle and this many times its size is ground, whatever may lie beneath it.
constexpr double kTerrainSizes = 4;

/// A move of fewer gaps than this is not made. What is left hovering by it still touches.
constexpr double kLeastBeddingGaps = 2;

/// A strewn prop is as deep as its bed to within this share.
constexpr double kStrewnSlack = 0.02;

/// Bedding can unsettle what rests on a prop, and that may then reach the ground and bed in too. This bounds
/// the rounds of landing and bedding.
constexpr int kMostBeddingRounds = 32;

/// The groups of a call, and which objects are props and so no ground.
class BeddedProps {
 public:
  BeddedProps(std::span<const Group> groups, std::span<const ObjectId> others) {
    for (const ObjectId id : others) group_of_[id] = {};
    for (std::size_t k = 0; k < groups.size(); ++k) {
      for (const ObjectId id : groups[k]) group_of_[id] = k;
    }
  }
  [[nodiscard]] bool contains(ObjectId id) const { return group_of_.contains(id); }
  /// Returns nothing for a prop that stands still.
  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const { return group_of_.at(id); }

 private:
  HashMap<ObjectId, std::optional<std::size_t>> group_of_;
};

/// One group and the ground beneath it.
class BedSite {
 public:
  /// Looks up to `reach` beneath the group, or as far as it might bed if that is further.
  BedSite(const World& world, const Group& group, const BeddedProps& props, double bed, double reach)
      : world_(world), up_(world.up()), group_(group), props_(props), parts_(instancesOf(world, group)) {
    size_ = wholeSizeOf(parts_);
    depth_ = bed * size_;
    for (const MeshInstance& part : parts_) gap_ = std::max(gap_, gapOf(world, part));
    riseClear();
    room_ = std::max(reach, depth_ + gap_);
    const std::vector<Obstruction> met = findObstructions(world, group, {up_ * sunk_, -up_, sunk_ + room_},
                                                          [&](ObjectId id) { return !props.contains(id); });
    meets_something_ = !met.empty();
    if (meets_something_) measure(met);
  }

  /// Returns how far the group may go down, if no prop is in its way.
  [[nodiscard]] double room() const { return room_; }
  [[nodiscard]] bool meetsSomething() const { return meets_something_; }
  [[nodiscard]] double leastMove() const { return kLeastBeddingGaps * gap_; }

  /// Returns the props that the group would meet on that way.
  [[nodiscard]] std::vector<Obstruction> propsBeneath() const {
    if (room_ < leastMove()) return {};
    return findObstructions(world_, group_, {{}, -up_, room_},
                            [&](ObjectId id) { return props_.contains(id); });
  }

  /// Returns true if the group is in nothing but the ground, as deep as it can go, and no deeper than it
  /// should.
  [[nodiscard]] bool isBedded(std::span<const ObjectId> holders) const {
    const double slack = 2 * leastMove();
    const auto is_ground = [&](ObjectId id) {
      return std::binary_search(ground_.begin(), ground_.end(), id);
    };
    if (!std::all_of(holders.begin(), holders.end(), is_ground) || sunk_ * rise_ > depth_ + slack)
      return false;
    const std::vector<Obstruction> met = propsBeneath();
    return room_ < slack ||
           std::any_of(met.begin(), met.end(), [&](const auto& one) { return one.room < slack; });
  }

 private:
  /// Finds how far the group must rise to be out of the ground.
  void riseClear() {
    const double most = depth_ / kLeastGroundRise + kReachGaps * gap_;
    for (bool has_risen = true; has_risen;) {
      has_risen = false;
      for (const MeshInstance& part : parts_) {
        for (const ObjectId id : world_.objectsIn(shifted(part, up_ * sunk_).bounds())) {
          const MeshInstance mover = shifted(part, up_ * sunk_);
          const MeshInstance other = world_.instance(id);
          if (props_.contains(id) || !overlap(world_, mover, other)) continue;
          const double gap = gapOf(world_, part);
          const auto rise = exactExit(mover, other, up_, {gap, kStopGaps * gap}, mover.size() + 2 * most);
          if (!rise || *rise < gap || sunk_ + *rise > most) continue;
          sunk_ += *rise;
          has_risen = true;
        }
      }
    }
  }

  /// Sorts what the risen group would meet into ground and obstacles, and finds the room that they leave it.
  void measure(std::span<const Obstruction> met) {
    double first = kInfinity;
    for (const Obstruction& one : met) first = std::min(first, one.room);
    double top = -kInfinity;
    for (const MeshInstance& part : parts_) {
      base_ = std::min(base_, part.lowest(up_, gap_) + sunk_ - first);
      top = std::max(top, -part.lowest(-up_, gap_) + sunk_ - first);
    }
    height_ = top - base_;

    const Obstruction* touch = nullptr;
    for (const Obstruction& one : met) {
      if (isGround(one, met)) {
        ground_.push_back(one.id);
        if (touch == nullptr || one.room < touch->room) touch = &one;
      } else {
        room_ = std::min(room_, one.room - sunk_);
      }
    }
    if (touch != nullptr) {
      rise_ = std::max(dot(touch->normal, up_), kLeastGroundRise);
      const double lowered = touch->room - sunk_;
      room_ = std::min(room_, lowered + gap_ + depthShortOfBurial(up_ * -lowered));
    }
    room_ = std::max(room_, 0.0);
  }

  /// Returns how much the surface of an object rises where a ray straight down meets it, if it does.
  [[nodiscard]] double riseBeneath(Vec3 point, const MeshInstance& object) const {
    const std::optional<TriangleHit> hit = castRay(object, {point, -up_});
    return hit ? std::abs(dot(object.normal(hit->triangle), up_)) : 0;
  }

  /// Tells the ground from a wall, and from a neighbour that stands on the ground.
  [[nodiscard]] bool isGround(const Obstruction& one, std::span<const Obstruction> met) const {
    if (one.is_wedged) return false;
    const MeshInstance object = world_.instance(one.id);
    const Vec3 middle = parts_[0].centre() + up_ * sunk_;
    if (object.size() > kTerrainSizes * size_ && riseBeneath(middle, object) > kLeastGroundRise) return true;

    // The contact may be with an edge, such as a tile's, so the surface just beyond it has a say too.
    const Vec3 beyond =
        one.point + (up_ * kSeamGaps - normalized(across(one.normal, up_)) * kReachGaps) * gap_;
    const std::optional<TriangleHit> face = castRay(object, {beyond, -up_, kWakeGaps * gap_});
    const double face_rise = face ? std::abs(dot(object.normal(face->triangle), up_)) : 0;
    if (std::max(dot(one.normal, up_), face_rise) < kLeastGroundRise) return false;

    const double height = dot(one.point, up_) - base_;
    if (height < kBaseShare * height_) return true;
    const Vec3 end = one.point - up_ * (height + size_);
    const std::vector<ObjectId> beneath = world_.objectsIn({min(one.point, end), max(one.point, end)});
    return std::none_of(beneath.begin(), beneath.end(), [&](ObjectId id) {
      if (id == one.id || props_.contains(id)) return false;
      const std::optional<TriangleHit> hit = castRay(world_.instance(id), {one.point, -up_, height + size_});
      const auto is_met = [&](const Obstruction& other) {
        return other.id == id && other.room < one.room + depth_;
      };
      return hit &&
             (hit->time < height + kBaseShare * height_ || std::any_of(met.begin(), met.end(), is_met));
    });
  }

  /// Returns the depth that is asked for, or less if that would bury a group that touches at this offset. On
  /// a slope a slab stands out of the ground by far less than its height.
  [[nodiscard]] double depthShortOfBurial(Vec3 offset) const {
    const double depth = std::min(depth_, kMostBuried * height_);
    double highest = 0;
    for (const MeshInstance& part : parts_) {
      const std::size_t count = part.mesh->tree().size();
      const std::size_t samples = std::min(count, kHeightSamples);
      for (std::size_t k = 0; k < samples; ++k) {
        for (const Vec3 corner : part.triangle(static_cast<std::uint32_t>(k * count / samples))) {
          Ray ray{corner + offset, -up_};
          for (const ObjectId id : ground_) {
            if (const auto hit = castRay(world_.instance(id), ray)) ray.limit = hit->time;
          }
          if (ray.limit < kInfinity) highest = std::max(highest, ray.limit);
          if (kMostBuried * highest >= depth) return depth;
        }
      }
    }
    return highest > 0 ? kMostBuried * highest : depth;  // none of its corners need be over a narrow ground
  }

  const World& world_;
  Vec3 up_;
  const Group& group_;
  const BeddedProps& props_;
  std::vector<MeshInstance> parts_;
  double size_ = 0;
  double depth_ = 0;
  double gap_ = 0;
  double sunk_ = 0;  // how far it is below the pose in which it just touches
  double room_ = 0;
  double base_ = kInfinity;  // the height of its lowest point, where it first meets something
  double height_ = 0;
  double rise_ = 1;               // of the normal where it meets the ground
  bool meets_something_ = false;  // that is no prop
  std::vector<ObjectId> ground_;
};

/// Returns true if a group lies in a terrain by its bed along one of its own axes, as a strewn one does. On a
/// slope it is then deeper than that straight down, and on a cliff the terrain would be taken for a wall.
bool isBeddedAlongAxis(const World& world, const Group& group, std::span<const ObjectId> holders,
                       const BeddedProps& props, double bed) {
  const std::vector<MeshInstance> parts = instancesOf(world, group);
  const double size = wholeSizeOf(parts);
  const auto isTerrain = [&](ObjectId id) {
    return !props.contains(id) && world.instance(id).size() > kTerrainSizes * size;
  };
  if (!std::all_of(holders.begin(), holders.end(), isTerrain)) return false;
  const auto isSunk = [&](Vec3 lift) {
    return std::any_of(parts.begin(), parts.end(), [&](const MeshInstance& part) {
      return std::any_of(holders.begin(), holders.end(), [&](ObjectId id) {
        return isNear(shifted(part, lift), world.instance(id), kStartGaps * gapOf(world, part));
      });
    });
  };
  const std::vector<Vec3> axes = bedAxesOf(parts[0], world.up());
  return std::any_of(axes.begin() + 1, axes.end(), [&](Vec3 axis) {
    const Vec3 lift = axis * (bed * size);
    return isSunk(lift * (1 - kStrewnSlack)) && !isSunk(lift * (1 + kStrewnSlack));
  });
}

/// Beds the `chosen` groups, and returns true if any moved.
bool bedChosen(Transaction& transaction, std::span<const Group> groups, std::span<const std::size_t> chosen,
               const Bedding& bedding, const Progress& progress) {
  const World& world = transaction.world();
  const BeddedProps props(groups, bedding.others);
  // No group goes further than the largest beds.
  double reach = 0;
  for (const std::size_t k : chosen)
    reach = std::max(reach, bedding.bed * wholeSizeOf(instancesOf(world, groups[k])));

  struct Sinker {
    double drop = 0;
    double least = 0;
    bool is_borne = true;  // by something that does not sink, or through other groups by such a thing
    std::vector<std::pair<std::size_t, double>> above;  // each group that would meet it, and how soon
  };
  std::vector<Sinker> sinkers(groups.size());
  std::set<std::pair<double, std::size_t>> queue;
  const auto limit = [&](std::size_t k, double drop) {
    if (drop >= sinkers[k].drop) return;
    queue.erase({sinkers[k].drop, k});
    sinkers[k].drop = drop < sinkers[k].least ? 0 : drop;
    queue.emplace(sinkers[k].drop, k);
  };
  for (std::size_t n = 0; n < chosen.size(); ++n) {
    report(progress, shareOf(n, chosen.size()));
    const std::size_t k = chosen[n];
    if (instancesOf(world, groups[k]).empty()) continue;
    const BedSite site(world, groups[k], props, bedding.bed, reach);
    sinkers[k].least = site.leastMove();
    sinkers[k].drop = kInfinity;
    sinkers[k].is_borne = site.meetsSomething();
    limit(k, site.room());
    for (const Obstruction& met : site.propsBeneath()) {
      const std::optional<std::size_t> lower = props.groupOf(met.id);
      if (!lower) {
        sinkers[k].is_borne = true;
        limit(k, met.room);
      } else {
        sinkers[*lower].above.emplace_back(k, met.room);
        queue.emplace(sinkers[*lower].drop, *lower);
      }
    }
  }
  // What hangs in the air has no bed to sink into, and stays.
  std::vector<std::size_t> borne;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    if (sinkers[k].is_borne) borne.push_back(k);
  }
  for (std::size_t n = 0; n < borne.size(); ++n) {
    for (const auto& [upper, room] : sinkers[borne[n]].above) {
      if (!std::exchange(sinkers[upper].is_borne, true)) borne.push_back(upper);
    }
  }
  for (const std::size_t k : chosen) {
    if (!sinkers[k].is_borne) limit(k, 0);
  }
  while (!queue.empty()) {
    safepoint();
    const Sinker& lower = sinkers[queue.extract(queue.begin()).value().second];
    for (const auto& [upper, room] : lower.above) limit(upper, lower.drop + room);
  }

  bool moved = false;
  for (const std::size_t k : chosen) {
    safepoint();
    if (sinkers[k].drop == 0) continue;
    moved = true;
    for (const ObjectId id : groups[k])
      transaction.place(id, shifted(world.instance(id).matrix, world.up() * -sinkers[k].drop));
  }
  return moved;
}

}  // namespace

std::vector<Vec3> bedAxesOf(const MeshInstance& part, Vec3 up) {
  std::vector<Vec3> axes{up};
  const auto& [x, y, z] = part.matrix.linear.column;
  for (const Vec3 axis : {normalized(y), normalized(z), normalized(x)}) {
    if (std::abs(dot(axis, up)) >= kWallCosine) axes.push_back(dot(axis, up) > 0 ? axis : -axis);
  }
  return axes;
}

void bedIn(Transaction& transaction, std::span<const Group> groups, double bed, const Progress& progress,
           std::span<const ObjectId> others) {
  if (bed == 0) return;
  std::vector<std::size_t> all(groups.size());
  std::iota(all.begin(), all.end(), 0);
  bedChosen(transaction, groups, all, {bed, others}, progress);
}

std::vector<std::size_t> findUnbedded(const World& world, std::span<const Group> groups,
                                      const Bedding& bedding, const Progress& progress) {
  const BeddedProps props(groups, bedding.others);
  std::vector<std::size_t> unbedded;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    report(progress, shareOf(k, groups.size()));
    const std::vector<ObjectId> holders = bedding.bed > 0 ? overlappedBy(world, groups[k]) : Group{};
    if (holders.empty() || !(isBeddedAlongAxis(world, groups[k], holders, props, bedding.bed) ||
                             BedSite(world, groups[k], props, bedding.bed, 0).isBedded(holders)))
      unbedded.push_back(k);
  }
  return unbedded;
}

std::vector<std::size_t> landAndBed(Transaction& transaction, std::span<const Group> groups,
                                    const Attempt& land, const Bedding& bedding, const Progress& progress,
                                    Reasons<std::size_t>* reasons) {
  if (bedding.bed == 0) return moveOrLeave(transaction, groups, land, progress, reasons);
  // A group that is left drops out of later attempts, but does not become ground.
  std::vector<ObjectId> props(bedding.others.begin(), bedding.others.end());
  for (const Group& group : groups) props.insert(props.end(), group.begin(), group.end());
  const Bedding among{bedding.bed, props};

  // The ground holds what is bedded in it. The rest land, and land again once their supports have sunk.
  const Attempt both = [&](std::span<const Group> some, const Progress& heard) {
    Reasons<std::size_t> found;
    std::vector<std::size_t> landed(some.size());
    std::iota(landed.begin(), landed.end(), 0);
    const auto is_left = [&](std::size_t k) { return isLeft(found, k); };
    for (int round = 0;; ++round) {
      const Progress part = roundOf(heard, round);
      std::vector<std::size_t> loose = findUnbedded(transaction.world(), some, among, partOf(part, 0, 0.1));
      std::erase_if(loose, is_left);
      std::erase_if(found, [](const auto& entry) { return entry.second == Reason::kOutOfSteps; });
      found.merge(attemptOn(some, loose, land, partOf(part, 0.1, 0.8)));
      std::erase_if(landed, is_left);
      if (!bedChosen(transaction, some, landed, among, partOf(part, 0.8, 1))) return found;
      if (round == kMostBeddingRounds) return found;
    }
  };
  return moveOrLeave(transaction, groups, both, progress, reasons);
}

}  // namespace jostle
