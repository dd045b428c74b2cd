// Groups take turns, lowest first, each coming to rest while the others stand still; whatever was touching
// one that moved has another turn. That alone would leave a brick on the far end of an overhanging plank, so
// each group is then tried together with everything that it carries. The work grows with the number of
// groups, where stepping them all at once also takes longer the deeper the heap is.
#include "dressing/heap.h"

#include <utility>

#include "dressing/overlap.h"
#include "dressing/untangle.h"
#include "placement/gesture.h"

namespace jostle {
namespace {

/// A group that carries more than this is buried, and counts as held. The cost of a trial grows with the
/// cube.
constexpr std::size_t kMaxLoad = 11;

/// Steps in one turn: enough to roll down a hill. A load need only start to topple.
constexpr int kStepsAlone = 4000;
constexpr int kStepsLoaded = 24;

/// Every move lowers the heap, so it does end; this bounds how long that may take.
constexpr std::size_t kTurnsEach = 500;

}  // namespace

void carry(Edit& edit, const Group& group, const Affine& motion) {
  for (const ObjectId id : group) edit.place(id, motion * edit.world().body(id).matrix);
}

Heap::Heap(Edit& edit, Scales& scales, const Footing& footing, std::span<const Group> groups,
           std::function<void(std::size_t)> heard)
    : edit_(edit),
      world_(edit.world()),
      scales_(scales),
      footing_(footing),
      heard_(std::move(heard)),
      heartbeat_([this] { heard_(seen_); }),
      props_(groups.size()),
      turns_left_(kTurnsEach * (groups.size() + 10)) {
  for (std::size_t k = 0; k < groups.size(); ++k) {
    props_[k].ids = &groups[k];
    props_[k].loose =
        std::any_of(groups[k].begin(), groups[k].end(), [&](ObjectId id) { return world_.hasTriangles(id); });
    for (const ObjectId id : groups[k]) prop_of_[id] = k;
  }
}

void Heap::enqueue(std::size_t prop) {
  if (!props_[prop].loose || props_[prop].waiting) return;
  props_[prop].waiting = true;
  double height = kInfinity;
  for (const ObjectId id : *props_[prop].ids) {
    if (!world_.hasTriangles(id)) continue;
    const Body body = world_.body(id);
    height = std::min(height, body.lowest(world_.up(), gapOf(world_, body)));
  }
  queue_.emplace(height, prop);
}

void Heap::wakeAround(std::size_t prop) {
  enqueue(prop);
  for (const ObjectId id : *props_[prop].ids) {
    if (!world_.hasTriangles(id)) continue;
    const Body body = world_.body(id);
    const double gap = gapOf(world_, body);
    world_.index().overlapping(grown(body.bounds(), 100 * gap), [&](ObjectId other) {
      const auto found = prop_of_.find(other);
      if (found == prop_of_.end() || props_[found->second].waiting || !world_.hasTriangles(other)) return;
      if (isNear(body, world_.body(other), 20 * std::max(gap, gapOf(world_, world_.body(other)))))
        enqueue(found->second);
    });
  }
  for (const std::size_t rider : props_[prop].riders) enqueue(rider);
}

void Heap::move(std::span<const std::size_t> props, std::span<const Fallers::Faller> bodies) {
  for (const std::size_t prop : props) props_[prop].waiting = true;  // until it has its new height
  for (const std::size_t prop : props) wakeAround(prop);
  for (std::size_t k = 0; k < props.size(); ++k) {
    carry(edit_, *props_[props[k]].ids, bodies[k].moved);
    props_[props[k]].waiting = false;
    enqueue(props[k]);
  }
  for (const std::size_t prop : props) wakeAround(prop);
}

void Heap::setSupports(std::size_t prop, std::span<const ObjectId> ids) {
  Prop& self = props_[prop];
  for (const std::size_t support : self.supports) {
    std::erase(props_[support].riders, prop);
    props_[support].stale = true;
  }
  self.supports.clear();
  self.grounded = false;
  self.stale = true;
  for (const ObjectId id : ids) {
    const auto found = prop_of_.find(id);
    if (found == prop_of_.end() || !props_[found->second].loose) {
      self.grounded = true;
    } else if (std::find(self.supports.begin(), self.supports.end(), found->second) == self.supports.end()) {
      self.supports.push_back(found->second);
      std::vector<std::size_t>& riders = props_[found->second].riders;
      riders.insert(std::lower_bound(riders.begin(), riders.end(), prop), prop);
    }
  }
}

void Heap::takeTurn(std::size_t prop) {
  Fallers fallers(world_, scales_, {&props_[prop].ids, 1});
  if (fallers.isWedged()) return slideDown(prop);
  const Outcome outcome = tumble(fallers, world_.up(), footing_, kStepsAlone, heartbeat_);
  setSupports(prop, outcome.supports);
  if (outcome.kind == Outcome::kMoved) move({&prop, 1}, fallers.bodies());
  if (outcome.kind == Outcome::kLost) giveUp(prop);
}

/// What fits its place exactly, as a peg does a hole, can only go straight down. A drag knows how.
void Heap::slideDown(std::size_t prop) {
  const Group& ids = *props_[prop].ids;
  GrabOptions options;
  options.within = {world_.up()};
  Gesture drag(world_, ids, options);
  const Vec3 down = world_.up() * (-2 * dot(world_.index().bounds().extent(), abs(world_.up())));
  DragResult result;
  do {
    heartbeat_();
    result = drag.move(down, false);
  } while (result.status == Status::kUnfinished);
  setSupports(prop, result.touched);
  if (result.status == Status::kReached) return giveUp(prop);
  const Body body = world_.body(ids[0]);
  Fallers::Faller lowered;
  lowered.moved.translation = drag.matrixOf(body.matrix).translation - body.matrix.translation;
  if (-dot(lowered.moved.translation, world_.up()) > kStopGaps * gapOf(world_, body))
    move({&prop, 1}, {&lowered, 1});
}

/// Puts it back where it was, unless something else has fallen there, and leaves it.
void Heap::giveUp(std::size_t prop) {
  props_[prop].loose = false;
  wakeAround(prop);
  const Group& ids = *props_[prop].ids;
  std::vector<Affine> now;
  for (const ObjectId id : ids) {
    now.push_back(world_.body(id).matrix);
    edit_.place(id, edit_.original(id));
  }
  const std::vector<ObjectId> hit = overlappedBy(world_, ids);
  if (std::any_of(hit.begin(), hit.end(),
                  [&](ObjectId id) { return edit_.original(id) != world_.body(id).matrix; })) {
    for (std::size_t k = 0; k < ids.size(); ++k) edit_.place(ids[k], now[k]);
  }
  wakeAround(prop);
}

/// The prop and all that rests on it; nothing if that is too much.
std::vector<std::size_t> Heap::withLoad(std::size_t prop) const {
  std::vector<std::size_t> all{prop};
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (const std::size_t rider : props_[all[k]].riders) {
      if (std::find(all.begin(), all.end(), rider) != all.end()) continue;
      if (all.size() > kMaxLoad) return {};
      all.push_back(rider);
    }
  }
  return all;
}

/// True if anything moved.
bool Heap::tryLoads() {
  std::vector<std::size_t> due;
  for (std::size_t k = 0; k < props_.size(); ++k) {
    const std::vector<std::size_t> all = withLoad(k);
    if (std::any_of(all.begin(), all.end(), [&](std::size_t prop) { return props_[prop].stale; }))
      due.push_back(k);
  }
  for (Prop& prop : props_) prop.stale = false;
  bool moved = false;
  for (const std::size_t prop : due) {
    const std::vector<std::size_t> all = withLoad(prop);
    if (all.size() < 2 || !props_[prop].loose || turns_left_ == 0) continue;
    heartbeat_();
    --turns_left_;
    std::vector<const Group*> groups;
    groups.reserve(all.size());
    for (const std::size_t member : all) groups.push_back(props_[member].ids);
    Fallers fallers(world_, scales_, groups);
    if (fallers.isWedged() ||
        tumble(fallers, world_.up(), footing_, kStepsLoaded, heartbeat_).kind != Outcome::kMoved)
      continue;
    move(all, fallers.bodies());
    drain();
    moved = true;
  }
  return moved;
}

void Heap::drain() {
  for (; !queue_.empty() && turns_left_ > 0; --turns_left_) {
    const std::size_t prop = queue_.begin()->second;
    queue_.erase(queue_.begin());
    props_[prop].waiting = false;
    if (!std::exchange(props_[prop].seen, true)) ++seen_;
    heartbeat_();
    takeTurn(prop);
  }
}

std::vector<std::size_t> Heap::settle() {
  for (std::size_t k = 0; k < props_.size(); ++k) enqueue(k);
  drain();
  while (tryLoads()) {
  }
  std::vector<std::size_t> landed;
  std::vector<bool> reached(props_.size());
  for (std::size_t k = 0; k < props_.size(); ++k) {
    reached[k] = props_[k].loose && props_[k].grounded;
    if (reached[k]) landed.push_back(k);
  }
  for (std::size_t k = 0; k < landed.size(); ++k) {
    for (const std::size_t rider : props_[landed[k]].riders) {
      if (!reached[rider]) landed.push_back(rider);
      reached[rider] = true;
    }
  }
  std::sort(landed.begin(), landed.end());
  return landed;
}

}  // namespace jostle
