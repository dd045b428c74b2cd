#include "generator.h"

#include "../shapes.h"
#include "body.h"
#include "performance.h"

namespace jostle::soak {
namespace {

/// The room is this wide, with its floor at a height of 0 and walls of no thickness.
constexpr double kRoomWidth = 10;
constexpr std::size_t kMostObjects = 12;

Affine randomRoom(Random& random) {
  const double unit = random.chance(0.5) ? 1 : std::pow(10, random.uniform(-7, 7));
  const Mat3 turn = random.chance(0.5) ? Mat3{} : testing::randomTurn(random);
  const double distance = random.chance(0.7) ? 0 : std::pow(10, random.uniform(0, 6));
  return {turn * unit, random.direction() * (distance * unit)};
}

/// The same surface, with faces that are repeated, flipped, or collapsed to an edge or a point.
Mesh spoiled(const Mesh& mesh, Random& random) {
  std::vector<Corners> triangles;
  for (const Corners& c : mesh.triangles()) {
    triangles.push_back(c);
    const std::array<Corners, 4> extra{{c, {c[2], c[1], c[0]}, {c[0], c[1], c[1]}, {c[2], c[2], c[2]}}};
    if (random.chance(0.3)) triangles.push_back(extra[random.below(4)]);
  }
  return {{mesh.points().begin(), mesh.points().end()}, triangles};
}

template <class Item>
const Item& oneOf(const std::vector<Item>& items, Random& random) {
  return items[random.below(static_cast<int>(items.size()))];
}

/// Furnishes and edits the objects of a recording. Places are in the room's space.
class Set {
 public:
  Set(Recording recording, Random& random) : recording_(std::move(recording)), random_(random) {
    if (!recording_.objects.empty()) next_id_ = recording_.objects.rbegin()->first + 1;
  }

  [[nodiscard]] const Recording& recording() const { return recording_; }

  void furnish() {
    recording_.room = randomRoom(random_);
    // The room is mirrored, so that it faces inward.
    add(testing::box({kRoomWidth, kRoomWidth, -kRoomWidth}), {{}, kUp * (kRoomWidth / 2)});
    for (int count = 3 + random_.below(7); count > 0; --count) addProp();
    if (!random_.chance(0.6)) return;
    Scene scene = sceneOf(recording_);
    drop(scene, props());
    for (auto& [id, object] : recording_.objects) object.matrix = toAffine(scene.matrix(id));
  }

  /// Adds, duplicates, removes or moves a prop, but changes none that is `held`.
  std::optional<Edit> edit(const std::vector<ObjectId>& held) {
    const ObjectId id = oneOf(props(), random_);
    const int kind = random_.below(4);
    const bool has_room = recording_.objects.size() <= kMostObjects;
    if (kind == 0 && has_room) return addProp();
    Object& object = recording_.objects.at(id);
    if (kind == 1 && has_room) {
      recording_.objects[next_id_] = object;
      return Edit{next_id_++, object, id};
    }
    if (std::find(held.begin(), held.end(), id) != held.end()) return {};
    if (kind == 2 && props().size() > 3) {
      recording_.objects.erase(id);
      return Edit{id, {}, {}};
    }
    object.matrix.translation = recording_.room * (random_.inBall(2) + kUp * 4);
    return Edit{id, object, {}};
  }

  /// Leaves a small thing where the prop is lowest, as grass or a pebble would be.
  void addGroundCover(ObjectId under) {
    const Body prop = body(under);
    const auto is_lower = [](Vec3 a, Vec3 b) { return a.y < b.y; };
    const Vec3 lowest = *std::min_element(prop.points().begin(), prop.points().end(), is_lower);
    const double size = prop.size() * random_.uniform(0.02, 0.1);
    const Vec3 inward = across(prop.box().centre() - lowest, kUp) * random_.uniform();
    const Vec3 place = lowest + inward + random_.inBall(size / 2);
    const Mat3 linear = testing::randomTurn(random_) * size;
    if (size > 0.01) add(testing::randomProp(random_), {linear, place});
  }

  /// Lays four tiles under the prop, with a joint beside it. It is flush with them, or a little bedded.
  void layTiles(ObjectId under) {
    const Box box = body(under).box();
    const double size = body(under).size();
    const double depth = random_.chance(0.3) ? 0 : size * std::pow(10, random_.uniform(-4, -2));
    const double width = size * random_.uniform(0.7, 2);
    const Vec3 joint = across(box.high + random_.inBall(size / 8), kUp) + kUp * (box.low.y + depth);
    const Mesh tile = testing::tile(width, width / 10, random_.chance(0.5) ? 0 : width / 100);
    for (const Vec3 corner : {Vec3{-1, 0, -1}, Vec3{1, 0, -1}, Vec3{-1, 0, 1}, Vec3{1, 0, 1}})
      add(tile, {{}, joint + corner * (width / 2)});
  }

  /// Drops a few small props on this one, and returns them.
  std::vector<ObjectId> load(ObjectId furniture) {
    const Body prop = body(furniture);
    std::vector<ObjectId> ids;
    for (int count = 1 + random_.below(3); count > 0; --count) {
      const double size = prop.size() * random_.uniform(0.03, 0.15);
      const Vec3 over = across(prop.box().centre() + random_.inBall(prop.size() / 4), kUp);
      const Mesh mesh = testing::randomProp(random_);
      const double height = prop.box().high.y + 2 * size * count;
      if (size > 0.01 && height + 2 * size < kRoomWidth)
        ids.push_back(add(mesh, {Mat3{} * size, over + kUp * height}).id);
    }
    Scene scene = sceneOf(recording_);
    drop(scene, ids);
    for (const ObjectId id : ids) recording_.objects.at(id).matrix = toAffine(scene.matrix(id));
    return ids;
  }

  /// Lowers the prop into whatever it stands on.
  void bed(ObjectId id) {
    const double depth = body(id).size() * std::pow(10, random_.uniform(-3.5, -1));
    recording_.objects.at(id).matrix.translation -= recording_.room.linear * kUp * depth;
  }

  [[nodiscard]] std::vector<ObjectId> props() const {
    std::vector<ObjectId> ids;
    for (const auto& [id, object] : recording_.objects) {
      if (id != kRoomId) ids.push_back(id);
    }
    return ids;
  }

  [[nodiscard]] Body body(ObjectId id) const {
    const Object& object = recording_.objects.at(id);
    return {object.mesh, recording_.inRoom(object.matrix)};
  }

 private:
  Edit add(const Mesh& mesh, const Affine& matrix) {
    const Object object{random_.chance(0.3) ? spoiled(mesh, random_) : mesh, recording_.room * matrix};
    recording_.objects[next_id_] = object;
    return {next_id_++, object, {}};
  }

  Edit addProp() {
    if (random_.chance(0.25)) {  // kit pieces, exactly flush with the floor and each other
      const Vec3 place{random_.below(5) - 2.0, 0.5 + random_.below(2), random_.below(3) - 1.0};
      return add(testing::box(), {{}, place});
    }
    const Mesh mesh = testing::randomProp(random_);
    const double size = random_.chance(0.85) ? 1 : std::pow(10, random_.uniform(-2, 0.2));
    const Mat3 linear = testing::randomLinear(random_) * size;
    const Vec3 place{random_.uniform(-2, 2), random_.uniform(random_.chance(0.1) ? 0.2 : 2, 7),
                     random_.uniform(-2, 2)};
    return add(mesh, {linear, place});
  }

  Recording recording_;
  Random& random_;
  ObjectId next_id_ = kRoomId;
};

/// Chooses what one gesture grabs, its options and its events.
class Hand {
 public:
  Hand(Set& set, Random& random) : set_(set), random_(random) {}

  Recording gesture() {
    chooseObjects();
    if (random_.chance(0.05)) set_.bed(grabbed_[0]);
    for (int count = random_.chance(0.05) ? 1 + random_.below(6) : 0; count > 0; --count)
      set_.addGroundCover(grabbed_[0]);
    if (random_.chance(0.04)) set_.layTiles(grabbed_[0]);
    if (random_.chance(0.04)) {  // the load is either carried or in the way
      const std::vector<ObjectId> load = set_.load(grabbed_[0]);
      if (random_.chance(0.5)) {
        grabbed_.insert(grabbed_.end(), load.begin(), load.end());
        held_.insert(held_.end(), load.begin(), load.end());
      }
    }
    Recording recording = set_.recording();
    room_ = recording.room;
    chooseOptions();
    recording.grabbed = grabbed_;
    recording.options = options_;
    recording.events.clear();
    for (int count = 5 + random_.below(50); count > 0; --count) recording.events.push_back(chooseEvent());
    return recording;
  }

 private:
  void chooseObjects() {
    std::vector<ObjectId> rest = set_.props();
    const auto take = [&] {
      held_.push_back(oneOf(rest, random_));
      std::erase(rest, held_.back());
      return held_.back();
    };
    grabbed_ = {take()};
    if (random_.chance(0.15)) grabbed_.push_back(take());
    if (random_.chance(0.05)) options_.ignore = {take()};
    if (!random_.chance(0.25)) return;
    if (rest.size() >= 2 && random_.chance(0.3)) options_.push_groups = {{take(), take()}};
    while (!rest.empty() && random_.chance(0.85)) options_.push.push_back(take());
  }

  void chooseOptions() {
    const double unit = length(room_.linear.column[0]);
    const Body body = set_.body(grabbed_[0]);
    size_ = body.size();
    deforms_ = random_.chance(0.4);
    pivot_ = body.box().centre() + random_.inBall(random_.chance(0.3) ? size_ : 0);
    options_.pivot = room_ * pivot_;
    options_.record = random_.chance(0.1);
    options_.tilt = random_.chance(0.2);
    options_.give_way = random_.chance(0.7);
    if (random_.chance(0.05)) options_.sink = random_.uniform(0, 0.2) * size_ * unit;
    if (random_.chance(0.1)) options_.time_budget = kEverySweep;
    if (random_.chance(0.05)) options_.snap = {0.25 * unit, kPi / 12, 0.25};
    if (random_.chance(0.2)) {
      const Vec3 first = randomAxis();
      options_.within = {room_.linear * first};
      if (random_.chance(0.6)) options_.within.push_back(room_.linear * perpendicular(first));
    } else if (random_.chance(0.05)) {
      Locks& locks = options_.locks.emplace_back();
      locks.translate[random_.below(3)] = true;
      locks.origin = room_ * pivot_;
      locks.translate_axes = room_.linear.column;
    }
  }

  Vec3 randomAxis() { return random_.chance(0.5) ? random_.direction() : Mat3{}.column[random_.below(3)]; }

  void wander() {
    if (largest(abs(pivot_ + offset_)) > 1.5 * kRoomWidth) offset_ = {};
    if (random_.chance(0.1)) {  // onto the kit's grid, toward a neighbour, or back onto a twin
      const Vec3 other = set_.body(oneOf(set_.props(), random_)).box().centre();
      offset_ = other - pivot_ + (random_.chance(0.5) ? Vec3{} : Mat3{}.column[random_.below(3)]);
    } else {
      const double stride = random_.chance(0.05) ? 40 : size_ * std::pow(10, random_.uniform(-3, -0.2));
      offset_ += random_.inBall(stride) - kUp * (0.1 * stride);
    }
  }

  Event chooseEvent() {
    Event event;
    if (const auto edit = random_.chance(0.01) ? set_.edit(held_) : std::nullopt) event.edits = {*edit};
    if (!deforms_ || random_.chance(0.5)) {
      wander();
      event.vector = room_.linear * offset_;
    } else if (random_.chance(0.6)) {
      if (random_.chance(0.2)) axis_ = randomAxis();
      const double most = random_.chance(0.1) ? 7 : 0.2;
      event.kind = EventKind::kRotate;
      event.vector = room_.linear * axis_;
      event.angle = angle_ += random_.uniform(-most, most);
    } else {
      const double factor = random_.uniform(0.5, 2);
      event.kind = EventKind::kScale;
      event.vector = Vec3{factor, factor, factor} + random_.inBall(random_.chance(0.5) ? 0.3 : 0);
    }
    event.through = random_.chance(0.005);
    if (options_.time_budget > 0 && random_.chance(0.3)) event.patience = 1 + random_.below(20);
    return event;
  }

  Set& set_;
  Random& random_;
  Affine room_;
  std::vector<ObjectId> grabbed_;
  std::vector<ObjectId> held_;
  GrabOptions options_;
  Vec3 pivot_;
  double size_ = 0;
  bool deforms_ = false;

  Vec3 offset_;
  Vec3 axis_ = kUp;
  double angle_ = 0;
};

/// The set as the gesture leaves it. One that scales or passes through things is cancelled, so that props
/// neither dwindle nor leave the room.
Recording playedOut(Recording recording, bool cancels) {
  const Performance performance = perform(recording);
  for (const Event& event : recording.events) {
    cancels = cancels || event.through || event.kind == EventKind::kScale;
    for (const Edit& edit : event.edits) {
      if (edit.object) recording.objects[edit.id] = *edit.object;
      if (!edit.object) recording.objects.erase(edit.id);
    }
  }
  for (const auto& [id, matrix] : cancels ? performance.cancelled : performance.ended)
    recording.objects.at(id).matrix = matrix;
  return recording;
}

}  // namespace

Generator::Generator(std::uint64_t seed) : seed_(seed) {}

Recording Generator::next() {
  Random random(seed_, count_);
  Set set(count_ == 0 ? Recording{} : playedOut(last_, random.chance(0.2)), random);
  if (count_++ == 0) set.furnish();
  while (random.chance(0.4)) set.edit({});
  last_ = Hand(set, random).gesture();
  return last_;
}

}  // namespace jostle::soak
