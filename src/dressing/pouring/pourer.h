// The pourer, which scatter and fill share. Its caller chooses where each new prop starts.
#pragma once

#include "base/random.h"
#include "dressing/pouring/stacks.h"
#include "dressing/tumble.h"
#include "jostle/dressing.h"
#include "scene/transaction.h"

namespace jostle {

/// A prop is let go, from one place after another if need be, and joins the world only when it is kept. Until
/// one is kept, the const calls may run on several threads at once.
class Pourer {
 public:
  enum class Landing {
    kRests,
    /// It is upright, and is on props where it could not really stand.
    kPerched,
    /// It fell past everything.
    kLost,
  };

  struct Poured {
    Landing landing = Landing::kLost;
    MeshInstance prop;
  };

  Pourer(Transaction& transaction, const SettleOptions& options, std::uint64_t seed);

  Random& random() { return random_; }
  /// Returns the numbers below `kinds` in a shuffled order. Dealing such rounds gives the kinds even shares.
  std::vector<std::size_t> dealRound(std::size_t kinds);
  /// Returns a rotation that is drawn evenly from all of them, or for upright props from those about up.
  Mat3 randomTurn();

  /// Returns true if a prop could be let go where it is: it is clear of every surface, it is in no solid, and
  /// nothing is inside it. `blocker` is tested first, and is set to any object that the prop is too near.
  [[nodiscard]] bool isFree(const MeshInstance& prop, std::optional<ObjectId>& blocker) const;
  /// Returns true if a prop, which does not cross this object, is in its solid.
  [[nodiscard]] bool isInSolidOf(const MeshInstance& prop, ObjectId id) const;
  /// Returns the share of a straight path that a prop could travel before it came near a poured prop.
  [[nodiscard]] double shareClearOfHeap(const MeshInstance& prop, Vec3 travel) const;

  /// Must be called for a mesh before a prop of it is let go on another thread.
  void prepare(const Mesh& mesh) { shapes_.masses.weigh({&mesh.data(), {}}); }
  /// Lets a prop go from a place where it is free. While it is on the heap, it is drawn away from `source`,
  /// if there is one.
  [[nodiscard]] Poured letGo(const MeshInstance& start, std::optional<Vec3> source = {}) const;
  /// Adds a prop that rests to the heap, and beds it in if the ground is soft. Returns false, and does not,
  /// if it is upright and would topple what it stands on.
  bool keep(const Mesh& mesh, const Affine& matrix);

  /// Settles the heap as a whole, and returns the ids of its props in ascending order. It removes those that
  /// fall away, or that come to rest where they do not `belong`. `heard` is told the share that is done.
  std::vector<ObjectId> finish(const std::function<void(double)>& heard, Reasons<ObjectId>* reasons,
                               const std::function<bool(const MeshInstance&)>& belongs = {});

 private:
  [[nodiscard]] Poured knockOverIfOnEdge(MeshInstance prop, const TumbleSettings& settings) const;
  [[nodiscard]] bool isGroundFor(const MeshInstance& prop, ObjectId id,
                                 std::span<const ObjectId> own = {}) const;
  bool bed(const Group& prop);

  Transaction& transaction_;
  const World& world_;
  SettleOptions options_;
  Random random_;
  mutable ShapeCache shapes_;
  TumbleSettings settings_;
  Stacks stacks_{world_, shapes_, settings_};
  /// The props that have been kept are either held by the soft ground, or loose.
  std::vector<ObjectId> bedded_;
  std::vector<Group> loose_;
};

}  // namespace jostle
