// What a School holds, and how the schools that yield to one another share their locks and their edits.
#pragma once

#include <set>

#include "jostle/turn_lock.h"
#include "school/motion_style.h"

namespace jostle {

struct School::State {
  explicit State(const SchoolSettings& settings);

  /// Held for the length of a public call. It locks the school and all that it yields to, however indirectly,
  /// catches up with their edits, and keeps all work to the school's threads.
  class SchoolCall {
   public:
    explicit SchoolCall(State& state);

   private:
    std::vector<std::unique_lock<TurnLock>> locks_;
    school::Workers::CallScope scope_;
  };

  /// Makes this school, which no other thread knows of yet, yield to another.
  void follow(const std::shared_ptr<School>& leader);

  /// Drops whatever was worked out for later times than this, here and in the schools that follow.
  void forgetAfter(double time);

  /// Replaces some keys of the config, and drops what was worked out from the part of them that changes.
  template <class Value>
  void replace(Keys<Value>& old, Keys<Value> keys) {
    forgetAfter(school::sameUntil(old, keys));
    old = std::move(keys);
  }

  school::Config config;
  school::Workers workers;
  std::unique_ptr<school::MotionStyle> style;
  SchoolInputs given;  // in world space
  std::set<std::int64_t> hidden;
  TurnLock mutex{"school"};

 private:
  /// Joins a follower to one leader. The leader's lock guards it.
  struct LeaderLink {
    State* leader;
    school::Bookmark bookmark;
    /// The leader has been edited after this time, and the follower has yet to hear of it.
    double same_until = kInfinity;
  };

  void catchUpWithLeaders();
  std::vector<school::MovingCapsule> readLeader(LeaderLink& link, double begin, double end,
                                                const Progress& progress) const;

  std::vector<std::shared_ptr<School>> leaders_;
  std::vector<std::shared_ptr<LeaderLink>> links_;    // one for each of config.leaders
  std::vector<std::weak_ptr<LeaderLink>> followers_;  // a follower may be destroyed at any time
  /// This school and all that it yields to. Each comes after its own leaders.
  std::vector<State*> lineage_{this};
};

}  // namespace jostle
