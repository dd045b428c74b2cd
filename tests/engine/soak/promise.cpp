#include "promise.h"

#include <set>

#include "support/oracle.h"

namespace jostle::soak {
namespace {

bool isAmong(ObjectId id, const std::vector<ObjectId>& ids) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

bool areTouching(const Body& a, const Body& b) {
  const double touch = kTouchShare * a.size();
  if (a.box().apartFrom(b.box()) > touch) return false;
  if (meets(a, b)) return true;
  testing::Oracle oracle;
  oracle.setMover(a.surface(), toMatrix(a.matrix()));
  oracle.addObstacle(b.surface(), toMatrix(b.matrix()));
  return oracle.distance() < touch;
}

}  // namespace

Promise::Promise(const Recording& recording, Verdict& verdict)
    : recording_(recording),
      verdict_(verdict),
      sink_(recording.options.sink / length(recording.room.linear.column[0])) {
  std::vector<ObjectId> ids;
  for (const auto& [id, object] : recording.objects) {
    bodies_[id] = std::make_shared<Body>(object.mesh, recording_.inRoom(object.matrix));
    ids.push_back(id);
  }
  startPairs(ids);
}

bool Promise::isGrabbed(ObjectId id) const { return isAmong(id, recording_.grabbed); }

std::optional<std::size_t> Promise::groupOf(ObjectId id) const {
  if (isGrabbed(id)) return 0;
  const GrabOptions& options = recording_.options;
  for (std::size_t k = 0; k < options.push_groups.size(); ++k) {
    if (isAmong(id, options.push_groups[k])) return 1 + k;
  }
  if (isAmong(id, options.push)) return 1 + options.push_groups.size() + static_cast<std::size_t>(id);
  return {};
}

void Promise::startPairs(std::span<const ObjectId> ids) {
  const std::vector<ObjectId>& ignored = recording_.options.ignore;
  for (const ObjectId id : ids) {
    starts_[id] = bodies_.at(id);
    for (const auto& entry : bodies_) {
      // The mover is the one that is grabbed, or else one that can be pushed.
      const auto rank = [&](ObjectId of) { return groupOf(of).value_or(SIZE_MAX); };
      if (rank(id) == rank(entry.first) || isAmong(id, ignored) || isAmong(entry.first, ignored)) continue;
      const ObjectId mover = rank(id) < rank(entry.first) ? id : entry.first;
      const ObjectId other = mover == id ? entry.first : id;
      const Pair::Terms terms{mover, other, isGrabbed(mover), groupOf(other).has_value(),
                              isGrabbed(mover) ? sink_ : 0};
      pairs_.insert_or_assign({mover, other}, Pair(terms, {bodies_.at(mover), bodies_.at(other)}, verdict_));
    }
  }
  stackTwins();
}

/// Duplicates that move as one and lie against each other pass through all of their originals.
void Promise::stackTwins() {
  for (const auto& [mine, my_pair] : pairs_) {
    for (const auto& [theirs, their_pair] : pairs_) {
      if (my_pair.twins() != Pair::Twins::kCopies || their_pair.twins() != Pair::Twins::kCopies ||
          groupOf(mine.first) != groupOf(theirs.first))
        continue;
      pairs_.at({mine.first, theirs.second}).stackWithTwins();
    }
  }
}

/// A group has left its twins once none of its objects touches one.
void Promise::partTwins() {
  std::set<std::optional<std::size_t>> caught;
  for (const auto& [ids, pair] : pairs_) {
    if (pair.passesThrough() && areTouching(pair.mover(), pair.other())) caught.insert(groupOf(ids.first));
  }
  for (auto& [ids, pair] : pairs_) {
    if (pair.passesThrough() && !caught.contains(groupOf(ids.first))) pair.part();
  }
}

void Promise::edit(const Edit& edit) {
  if (!edit.object) {
    bodies_.erase(edit.id);
    std::erase_if(pairs_, [&](const auto& entry) { return entry.first.second == edit.id; });
    return;
  }
  const Affine matrix = edit.onto ? body(*edit.onto).matrix() : recording_.inRoom(edit.object->matrix);
  bodies_[edit.id] = std::make_shared<Body>(edit.object->mesh, matrix);
  startPairs({&edit.id, 1});
}

void Promise::place(const Poses& poses) {
  for (const auto& [id, matrix] : poses)
    bodies_[id] = std::make_shared<Body>(body(id).placedAt(recording_.inRoom(matrix)));
}

void Promise::passThrough(const std::vector<Poses>& path) {
  for (const Poses& poses : path) place(poses);
  startPairs(recording_.grabbed);
}

bool Promise::judgePath(const std::vector<Poses>& path) {
  for (const Poses& poses : path) {
    place(poses);
    for (const auto& [id, matrix] : poses) {
      if (!judgeRoom(id)) return false;
    }
    for (auto& [ids, pair] : pairs_) {
      if (!pair.judgeStep({bodies_.at(ids.first), bodies_.at(ids.second)})) return false;
    }
  }
  for (auto& [ids, pair] : pairs_) pair.endEvent();
  partTwins();
  return true;
}

/// The room's walls are planes, so this also measures a prop that is wholly behind one and crosses nothing.
bool Promise::judgeRoom(ObjectId id) {
  if (!bodies_.contains(kRoomId)) return true;
  const Box room = body(kRoomId).box();
  const Box start = starts_.at(id)->box();
  const double gap = gaps_[id] = std::max({gaps_[id], starts_.at(id)->gap(), body(id).gap()});
  const Vec3 below = room.low - start.low;
  // Only for a shallow start in the floor alone has "no deeper" one plain meaning.
  if (std::max({below.x, below.z, largest(start.high - room.high)}) > gap / 8 ||
      below.y > 0.1 * (start.high.y - start.low.y) + gap / 8) {
    verdict_.excuse(Excuse::kDeepInRoom);
    return true;
  }
  verdict_.ran(Check::kRoom);
  const Box now = body(id).box();
  const double depth = std::max({0.0, below.y, isGrabbed(id) ? sink_ : 0});
  const double out = largest(max(room.low - kUp * depth - now.low, now.high - room.high));
  if (out <= gap) return true;
  verdict_.fail(Check::kRoom,
                std::to_string(id) + " went " + std::to_string(std::lround(out / gap)) + " gaps too far out");
  return false;
}

std::vector<Pair*> Promise::selectionPairs() {
  std::vector<Pair*> found;
  for (auto& [ids, pair] : pairs_) {
    if (pair.terms().is_grabbed && !(pair.passesThrough() && pair.overlaps())) found.push_back(&pair);
  }
  return found;
}

}  // namespace jostle::soak
