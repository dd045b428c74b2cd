// A follower never has work done for it by a leader's edit. The edit only leaves a note in their link, which
// the follower reads at its next call, so a leader takes no lock but its own and those of its own leaders.
#include "school/school_state.h"

#include "base/check.h"
#include "school/input/input_checks.h"
#include "school/input/settings.h"

namespace jostle {
namespace {

/// The classic style has no ticks, so a follower reads it in steps of this many seconds.
constexpr double kClassicSlabSeconds = 1.0 / 24;
/// A follower looks ahead, so it may read a leader a little past the ten hours that a caller can.
constexpr double kLatestLeaderSeconds = school::kMaxSeconds + 600;

/// Takes all the locks, and never waits for one while it holds another. No order of taking them could rule
/// out a deadlock, since one school's progress callback may call another school.
std::vector<std::unique_lock<TurnLock>> lockTogether(std::span<TurnLock* const> mutexes) {
  // The lock would refuse this thread too, but its message does not speak of yielding.
  if (std::ranges::any_of(mutexes, [](const TurnLock* one) { return one->isMine() && !one->isOrphaned(); }))
    refuse("progress must not call the school that is at work, or one that is joined to it by yields_to");
  for (std::size_t awaited = 0;;) {
    std::vector<std::unique_lock<TurnLock>> locks;
    locks.emplace_back(*mutexes[awaited]);
    while (locks.size() < mutexes.size()) {
      awaited = (awaited + 1) % mutexes.size();
      if (!mutexes[awaited]->tryLock()) break;
      std::unique_lock lock(*mutexes[awaited], std::adopt_lock);
      locks.push_back(std::move(lock));
    }
    if (locks.size() == mutexes.size()) return locks;
  }
}

}  // namespace

School::State::State(const SchoolSettings& settings)
    : config(school::checkedConfig(settings)),
      workers(config.count, settings.threads),
      style(settings.style == SchoolStyle::kClassic ? school::classicStyle(config)
                                                    : school::naturalStyle(config, workers)),
      given{settings} {}

School::State::SchoolCall::SchoolCall(State& state) : scope_(state.workers) {
  std::vector<TurnLock*> mutexes;
  mutexes.reserve(state.lineage_.size());
  for (State* member : state.lineage_) mutexes.push_back(&member->mutex);
  locks_ = lockTogether(mutexes);
  for (State* member : state.lineage_) member->catchUpWithLeaders();
}

void School::State::follow(const std::shared_ptr<School>& leader) {
  if (std::ranges::find(leaders_, leader) != leaders_.end()) return;
  State& other = *leader->state_;
  const SchoolCall call(other);
  const auto link = std::make_shared<LeaderLink>(LeaderLink{&other, {}});
  leaders_.push_back(leader);
  links_.push_back(link);
  std::erase_if(other.followers_, [](const auto& follower) { return follower.expired(); });
  other.followers_.push_back(link);
  for (State* member : other.lineage_) {
    if (std::ranges::find(lineage_, member) == lineage_.end()) lineage_.insert(lineage_.end() - 1, member);
  }
  const bool has_ticks = other.config.settings.style == SchoolStyle::kNatural;
  config.leaders.all.push_back(std::make_shared<school::Leader>(
      school::TickClock{other.config.start_time, has_ticks ? other.config.tick : kClassicSlabSeconds},
      [this, &read = *link](double begin, double end, const Progress& progress) {
        return readLeader(read, begin, end, progress);
      }));
}

void School::State::forgetAfter(double time) {
  style->forgetAfter(time);
  for (const auto& follower : followers_) {
    if (const std::shared_ptr<LeaderLink> link = follower.lock())
      link->same_until = std::min(link->same_until, time);
  }
}

void School::State::catchUpWithLeaders() {
  for (std::size_t k = 0; k < links_.size(); ++k) {
    LeaderLink& link = *links_[k];
    const double time = std::exchange(link.same_until, kInfinity);
    if (time == kInfinity) continue;
    const school::Config& theirs = link.leader->config;
    school::Leader& leader = *config.leaders.all[k];
    if (link.bookmark && theirs.timeOf(link.bookmark->index) > time) link.bookmark = nullptr;
    // Until its start a leader waits in its first pose, so a change to that reaches all the way back.
    const double same = time < theirs.start_time ? -kInfinity : time;
    leader.forgetAfter(same);
    forgetAfter(same - config.leaders.look_ahead.seconds() - leader.slabSeconds() - 2 * config.tick);
  }
}

/// Samples the leader at both ends of one of its ticks. Its fish follow parabolas in between.
std::vector<school::MovingCapsule> School::State::readLeader(LeaderLink& link, double begin, double end,
                                                             const Progress& progress) const {
  State& other = *link.leader;
  if (begin > other.config.start_time + kLatestLeaderSeconds) {
    refuse("yields_to has a school whose start_time is ", other.config.start_time,
           ", but it may be at most ten hours before the time, which is ", begin);
  }
  const school::Workers::CallScope scope(other.workers);
  const double start_time = other.config.start_time;
  const auto frameAt = [&](double time) {
    SchoolFrame frame = school::blankFrame(other.config.count);
    other.style->sampleAhead(std::max(time, start_time), progress, school::arraysOf(frame), link.bookmark);
    return frame;
  };
  const SchoolFrame first = frameAt(begin);
  const SchoolFrame last = frameAt(std::nextafter(end, begin));

  const school::SchoolSpace& space = config.space;
  const Quat inward = conjugate(space.turn);
  const double seconds = end - begin;
  const double moving = begin < start_time ? 0 : seconds;

  std::vector<school::MovingCapsule> capsules;
  capsules.reserve(other.config.count);
  for (std::size_t id = 0; id < other.config.count; ++id) {
    const Vec3 start = space.pointIn(first.positions[id]);
    const Vec3 linear = inward * first.velocities[id] * (moving / space.unit);
    const double size = first.lengths[id] / space.unit;
    capsules.push_back({begin, seconds, start, linear, space.pointIn(last.positions[id]) - start - linear,
                        inward * first.orientations[id] * Vec3{1, 0, 0},
                        inward * last.orientations[id] * Vec3{1, 0, 0}, other.config.halfSpine(size),
                        other.config.bodyRadius(size)});
  }
  return capsules;
}

}  // namespace jostle
