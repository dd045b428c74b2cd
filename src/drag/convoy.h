// Many bodies that move along one direction at once.
//
// Along one line, pushing is a problem of shortest paths. A body starts to move when its pusher has closed
// the distance between them, and from then on the two keep their places against each other. So no tangle of
// loose bodies can jam, each is cast only once, and none goes further than it must.
#pragma once

#include <deque>

#include "drag/budget.h"
#include "drag/pushed_bodies.h"
#include "drag/task.h"

namespace jostle {

/// Whatever some sources would push, if they went straight ahead. It is found by Dijkstra's algorithm.
class Convoy {
 public:
  struct Member {
    PushedBody* body;    ///< Null for the lead.
    double start;        ///< How far the convoy has gone when this member starts to move.
    std::size_t pusher;  ///< The member that pushes it. A source has its own index.
    CastHit push;        ///< The pusher's hit on it.
  };

  /// A contact with something that the convoy cannot take along.
  struct Hold {
    std::size_t member;
    CastHit hit;
    double at;  ///< How far the convoy can go before this stops it.
  };

  /// The convoy is to go as far as `length` along a unit direction. The lead must be placed in the world.
  Convoy(PushedBodies& bodies, Vec3 direction, double length)
      : bodies_(bodies), direction_(direction), length_(length), reach_(length) {}

  /// Adds a source, which stands still until the convoy has gone as far as `start`.
  void add(PushedBody& body, double start = 0);
  /// Makes the lead a source. If it `rides`, it moves with the convoy. Otherwise it is to follow afterward,
  /// and is meanwhile an obstacle like any other.
  void addLead(bool rides);

  /// Finds the members and the holds, and moves nothing. Unless it is `thorough`, it looks no further than
  /// the nearest hold. Returns how far the convoy can go.
  Task<double> gather(Budget& budget, bool thorough);
  /// Gathers as far as the nearest hold, without taking steps of the budget.
  double gatherAtOnce();
  /// Moves the convoy by a distance that is no more than it can go. `about_to_move` hears of each body that
  /// will move, and of how far, and must not throw.
  void advance(double distance, const std::function<void(PushedBody&, double)>& about_to_move = {});

  [[nodiscard]] Vec3 direction() const { return direction_; }
  [[nodiscard]] double length() const { return length_; }
  [[nodiscard]] const std::deque<Member>& members() const { return members_; }
  /// Returns the holds, nearest first.
  [[nodiscard]] const std::deque<Hold>& holds() const { return holds_; }
  [[nodiscard]] Mover& moverOf(std::size_t member) const {
    return members_[member].body != nullptr ? members_[member].body->mover : bodies_.lead();
  }

 private:
  /// Work that cannot matter until the convoy has gone as far as `at`. A cast against a loose body waits its
  /// turn, since by then another member has often set that body moving.
  struct Job {
    enum class Kind {
      kStart,  ///< Find what is in a member's way.
      kCast,   ///< Cast one of its parts against a loose obstacle.
      kFit,    ///< Find a plane between the two, which may put that cast off.
    };
    double at;
    Kind kind;
    std::size_t member;
    double start;  ///< The member's. The job is void if that has changed.
    std::size_t part = 0;
    ObjectId obstacle = 0;
    auto operator<=>(const Job&) const = default;  // NOLINT(modernize-use-nullptr): the zero is no pointer
  };

  [[nodiscard]] const Member* memberOf(const PushedBody* body) const;
  bool reachBody(PushedBody& body, double start, std::size_t pusher, const CastHit& push);
  void followLinks(std::size_t first);
  void enqueue(const Job& job);
  std::optional<Job> nextBefore(double end);
  void run(const Job& job, double end);
  void startMember(const Job& job, double end);
  void meetLoose(Job job, double end);
  [[nodiscard]] double closingRun(const Job& job, double end) const;

  PushedBodies& bodies_;
  Vec3 direction_;
  double length_;
  double reach_;
  bool lead_rides_ = false;
  // These may grow so long that copying them to make room would overrun the budget.
  std::deque<Member> members_;
  std::deque<Hold> holds_;
  std::vector<Job> queue_;  // a heap, earliest first
};

/// Lowers bodies together, each until it rests on something or has gone as far as it may. Lowering them one
/// at a time would leave those in the air that are hooked under each other.
class Descent {
 public:
  /// The lead must be placed in the world.
  explicit Descent(PushedBodies& bodies) : bodies_(bodies) {}
  /// Makes a descent that changes only what is shown. See PushCast::asShown.
  Descent(PushedBodies& bodies, Vec3 lead_shift) : bodies_(bodies), lead_shift_(lead_shift) {}

  /// Lets a body come down by at most `most`. Add each body once, and all before the first cast.
  void add(PushedBody& body, double most);
  /// Casts one more body, and moves nothing.
  void castNext();
  [[nodiscard]] bool isCast() const { return cast_ == sinkers_.size(); }
  /// Casts the bodies that are left, and moves them all.
  void lower();

 private:
  struct Sinker {
    PushedBody* body;
    double drop;
    /// The sinkers that would land on this one, and how far each is above it.
    std::vector<std::pair<std::size_t, double>> above;
  };

  void limitDrops();

  PushedBodies& bodies_;
  std::optional<Vec3> lead_shift_;
  std::deque<Sinker> sinkers_;
  std::size_t cast_ = 0;
};

}  // namespace jostle
