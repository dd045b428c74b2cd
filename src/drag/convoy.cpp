#include "drag/convoy.h"

#include <queue>

#include "drag/push_cast.h"

namespace jostle {
namespace {

/// A link holds for a direction whose cosine with its own is above this.
constexpr double kSameHeading = 0.999;
constexpr std::size_t kMaxLinks = 16;

}  // namespace

const Convoy::Member* Convoy::memberOf(const PushedBody* body) const {
  const bool is_member = body != nullptr && body->slot < members_.size() && members_[body->slot].body == body;
  return is_member ? &members_[body->slot] : nullptr;
}

void Convoy::add(PushedBody& body, double start) {
  safepoint();
  reachBody(body, start, memberOf(&body) != nullptr ? body.slot : members_.size(), {});
}

void Convoy::addLead(bool rides) {
  JOSTLE_ASSERT(members_.empty());
  lead_rides_ = rides;
  members_.push_back({nullptr, 0, 0, {}});
  enqueue({0, Job::Kind::kStart, 0, 0});
}

/// Notes that a body must move from `start` on, unless it is known to start sooner. Returns true if that is
/// news.
bool Convoy::reachBody(PushedBody& body, double start, std::size_t pusher, const CastHit& push) {
  if (const Member* known = memberOf(&body)) {
    if (start >= known->start) return false;
    members_[body.slot] = {&body, start, pusher, push};
  } else {
    body.slot = members_.size();
    members_.push_back({&body, start, pusher, push});
  }
  enqueue({start, Job::Kind::kStart, body.slot, start});
  return true;
}

/// Takes along whatever a member pushed in earlier convoys, if the two still lie as they did. Most of a heap
/// then starts together, and its bodies need not be cast against each other again.
void Convoy::followLinks(std::size_t first) {
  for (std::vector<std::size_t> open{first}; !open.empty();) {
    safepoint();
    const std::size_t index = open.back();
    open.pop_back();
    PushedBody& body = *members_[index].body;
    std::erase_if(body.links, [&](const PushedBody::Link& link) {
      const Vec3 apart = link.body->mover.pose().offset - body.mover.pose().offset;
      return jostle::length(apart - link.apart) > kTinyGaps * body.selection.gap();
    });
    for (const PushedBody::Link& link : body.links) {
      if (dot(link.direction, direction_) > kSameHeading &&
          reachBody(*link.body, members_[index].start, index, link.hit))
        open.push_back(link.body->slot);
    }
  }
}

void Convoy::enqueue(const Job& job) {
  queue_.push_back(job);
  std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
}

/// Takes the earliest job off the queue, if it comes before `end`.
std::optional<Convoy::Job> Convoy::nextBefore(double end) {
  while (!queue_.empty() && queue_.front().at < end) {
    safepoint();
    const Job job = queue_.front();
    std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
    queue_.pop_back();
    if (job.start == members_[job.member].start) return job;
  }
  return {};
}

double Convoy::gatherAtOnce() {
  while (const auto job = nextBefore(reach_)) run(*job, reach_);
  return reach_;
}

Task<double> Convoy::gather(Budget& budget, bool thorough) {
  const double& end = thorough ? length_ : reach_;
  while (const auto job = nextBefore(end)) {
    if (job->kind == Job::Kind::kStart) co_await budget.step();
    run(*job, end);
  }
  std::stable_sort(holds_.begin(), holds_.end(), [](const Hold& a, const Hold& b) {
    safepoint();
    return a.at < b.at;
  });
  co_return reach_;
}

/// Looks at a member's way from its start until the convoy has gone as far as `end`.
void Convoy::run(const Job& job, double end) {
  job.kind == Job::Kind::kStart ? startMember(job, end) : meetLoose(job, end);
}

/// Returns how far a member closes on a loose obstacle, which is only until that starts too.
double Convoy::closingRun(const Job& job, double end) const {
  const Member* other = memberOf(bodies_.find(job.obstacle));
  return (other != nullptr ? std::min(other->start, end) : end) - job.start;
}

/// Casts a member against the fixed things in its way, and queues the loose ones.
void Convoy::startMember(const Job& job, double end) {
  PushedBody* const body = members_[job.member].body;
  if (body != nullptr) bodies_.prepare(*body);
  Mover& mover = moverOf(job.member);
  const double run = end - job.start;
  forEachInWay(mover, direction_ * run, 1.0, [&](std::size_t part, ObjectId id) {
    Job meeting{job.start, Job::Kind::kFit, job.member, job.start, part, id};
    const bool is_loose = bodies_.mayPush(id);
    const double closing = is_loose ? closingRun(meeting, end) : run;
    if (closing <= 0 || (!is_loose && (lead_rides_ ? bodies_.isLead(id) : body == nullptr))) return;
    if (!mover.selection().collidesWith(mover.selection().parts()[part], id)) return;
    PushCast cast(bodies_, mover, part, id, direction_);
    if (is_loose) {
      const double clear = cast.knownClear();
      meeting.at += clear;
      if (clear < closing) enqueue(meeting);
    } else if (const auto met = cast.cast(run, 1)) {
      holds_.push_back({job.member, met->hit, job.start + met->share * run});
      reach_ = std::min(reach_, holds_.back().at);
    }
  });
}

/// Finds when a member sets a loose obstacle moving, if nothing has done so sooner.
void Convoy::meetLoose(Job job, double end) {
  const double closing = closingRun(job, end);
  if (job.at - job.start >= closing) return;
  PushCast cast(bodies_, moverOf(job.member), job.part, job.obstacle, direction_);
  if (job.kind == Job::Kind::kFit) {
    const double clear = cast.findClear(closing);
    job.at = job.start + clear;
    job.kind = Job::Kind::kCast;
    if (clear < closing) enqueue(job);
    return;
  }
  const double run = end - job.start;
  const auto met = cast.cast(run, closing / run);
  if (!met) return;
  PushedBody& other = bodies_.of(job.obstacle);
  const double apart = met->share * run;
  if (!reachBody(other, job.start + apart, job.member, met->hit)) return;
  followLinks(other.slot);
  if (PushedBody* const body = members_[job.member].body) {
    if (body->links.size() == kMaxLinks) body->links.erase(body->links.begin());
    body->links.push_back({&other, met->hit, direction_,
                           other.mover.pose().offset - body->mover.pose().offset - direction_ * apart});
  }
}

void Convoy::advance(double distance, const std::function<void(PushedBody&, double)>& about_to_move) {
  JOSTLE_ASSERT(distance <= reach_);
  const Pose lead_pose = shifted(bodies_.lead().pose(), direction_ * distance);
  const auto moves = [&](const Member& member) { return member.body != nullptr && member.start < distance; };
  changeAll(members_, [&](const Member& member) {
    if (moves(member)) {
      if (about_to_move) about_to_move(*member.body, distance - member.start);
      bodies_.shift(*member.body, direction_ * (distance - member.start));
    } else if (member.body == nullptr && lead_rides_) {
      bodies_.lead().moveTo(lead_pose);
      bodies_.place(bodies_.lead());
    }
  });
  for (const Member& member : members_) {
    safepoint();
    if (moves(member)) member.body->selection.releaseParted(member.body->mover.pose());
  }
}

void Descent::add(PushedBody& body, double most) {
  JOSTLE_ASSERT(cast_ == 0 && most > 0);
  body.slot = sinkers_.size();
  sinkers_.push_back({&body, most, {}});
}

void Descent::castNext() {
  const std::size_t index = cast_++;
  Sinker& sinker = sinkers_[index];
  PushedBody& body = *sinker.body;
  const Vec3 down = -bodies_.world().up();
  const double most = sinker.drop;
  double limit = 1;
  bodies_.prepare(body);
  forEachInWay(body.mover, down * most, limit, [&](std::size_t part, ObjectId id) {
    if (limit <= 0 || !body.selection.collidesWith(body.selection.parts()[part], id)) return;
    PushCast cast(bodies_, body.mover, part, id, down);
    if (lead_shift_) cast.asShown(*lead_shift_);
    const auto met = cast.cast(most, limit);
    if (!met) return;
    if (met->share == 0 && !bodies_.mayPush(id) && !bodies_.isLead(id))
      body.grounded_at = body.mover.pose().offset;
    const PushedBody* below = bodies_.find(id);
    const bool sinks =
        below != nullptr && below->slot < sinkers_.size() && sinkers_[below->slot].body == below;
    const double gives = sinks ? sinkers_[below->slot].drop : 0;
    if (sinks && gives > 0) sinkers_[below->slot].above.emplace_back(index, met->share * most);
    sinker.drop = std::min(sinker.drop, met->share * most + gives);
    limit = sinker.drop / most;
  });
}

/// Shortens each drop to what the sinkers beneath it allow, by Dijkstra's algorithm.
void Descent::limitDrops() {
  using Entry = std::pair<double, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (std::size_t k = 0; k < sinkers_.size(); ++k) {
    safepoint();
    if (!sinkers_[k].above.empty()) queue.emplace(sinkers_[k].drop, k);
  }
  while (!queue.empty()) {
    // The body with the shortest drop is sure of it, and limits the drops of those above it.
    safepoint();
    const auto [drop, index] = queue.top();
    queue.pop();
    if (drop > sinkers_[index].drop) continue;
    for (const auto& [upper, room] : sinkers_[index].above) {
      if (drop + room >= sinkers_[upper].drop) continue;
      sinkers_[upper].drop = drop + room;
      queue.emplace(drop + room, upper);
    }
  }
}

void Descent::lower() {
  while (!isCast()) castNext();
  limitDrops();
  changeAll(sinkers_, [&](const Sinker& sinker) {
    if (sinker.drop == 0) return;
    PushedBody& body = *sinker.body;
    if (lead_shift_) {
      bodies_.show(body, bodies_.world().up() * -sinker.drop);
    } else {
      bodies_.shift(body, bodies_.world().up() * -sinker.drop);
      body.lifted = std::min(body.lifted, std::max(0.0, body.height()));
    }
  });
}

}  // namespace jostle
