// The pourer, which scatter and fill share. Its caller chooses where each new prop starts.
#pragma once

#include "base/random.h"
#include "dressing/pouring/stacks.h"
#include "dressing/tumble.h"
#include "jostle/dressing.h"
#include "scene/transaction.h"

namespace jostle {

/// One prop at a time is in hand. It may be let go from one place after another, and is then kept or
/// discarded.
class Pourer {
 public:
  enum class Landing {
    kRests,
    /// It is upright, and is on props where it could not really stand, or that it would topple.
    kPerched,
    /// It fell past everything.
    kLost,
  };

  /// `heartbeat` is called now and then, and may throw.
  Pourer(Transaction& transaction, const SettleOptions& options, std::uint64_t seed,
         std::function<void()> heartbeat);

  Random& random() { return random_; }
  /// Returns the numbers below `kinds` in a shuffled order. Dealing such rounds gives the kinds even shares.
  std::vector<std::size_t> dealRound(std::size_t kinds);
  /// Returns a rotation that is drawn evenly from all of them, or for upright props from those about up.
  Mat3 randomTurn();

  /// Returns true for the props that have been kept.
  [[nodiscard]] bool isPoured(ObjectId id) const { return id >= settings_.first_poured && id != in_hand_; }
  /// Returns true if a prop could be let go where it is: it is clear of every surface, it is in no solid, and
  /// nothing is inside it.
  [[nodiscard]] bool isFree(const MeshInstance& prop) const;
  /// Returns true if a prop, which does not cross this object, is in its solid.
  [[nodiscard]] bool isInSolidOf(const MeshInstance& prop, ObjectId id) const;
  /// Returns the share of a straight path that a prop could travel before it came near a poured prop.
  [[nodiscard]] double shareClearOfHeap(const MeshInstance& prop, Vec3 travel) const;

  /// Lets the prop in hand go from a place where it is free. While it is on the heap, it is
  /// drawn away from `source`, if there is one.
  Landing letGo(const Mesh& mesh, const Affine& start, std::optional<Vec3> source = {});
  /// Returns the prop in hand, once it has been let go.
  [[nodiscard]] MeshInstance inHand() const { return world_.instance(in_hand_); }
  /// Adds the prop in hand to the heap, and beds it in if the ground is soft.
  void keep();
  void discard();

  /// Settles the heap as a whole, and returns the ids of its props in ascending order. It removes those that
  /// fall away, or that come to rest where they do not `belong`. `heard` is told the share that is done.
  std::vector<ObjectId> finish(const std::function<void(double)>& heard, Reasons<ObjectId>* reasons,
                               const std::function<bool(const MeshInstance&)>& belongs = {});

 private:
  static constexpr ObjectId kNoProp = -1;

  [[nodiscard]] std::vector<ObjectId> heldIds() const;
  bool knockOverIfOnEdge();
  [[nodiscard]] bool isGroundFor(ObjectId prop, ObjectId id) const;
  bool bed(const Group& prop);

  Transaction& transaction_;
  const World& world_;
  SettleOptions options_;
  std::function<void()> heartbeat_;
  Random random_;
  MassCache masses_;
  TumbleSettings settings_;
  Stacks stacks_{world_, masses_, settings_};
  ObjectId in_hand_ = kNoProp;
  /// The props that have been kept are either held by the soft ground, or loose.
  std::vector<ObjectId> bedded_;
  std::vector<Group> loose_;
};

}  // namespace jostle
