// Why a call that dresses a set could not do all that it was asked.
#pragma once

#include <map>

namespace jostle {

enum class Reason {
  kLocked,
  kNoTriangles,
  kNothingBeneath,
  /// It has something beneath it, but would roll or slide off the edge of the world.
  kFallsAway,
  /// It overlaps something, and there is no way clear.
  kShutIn,
  /// It overlaps something, and cannot come clear without a load that the call may not move.
  kUnderLoad,
  /// It floats, and rests on a locked prop that floats too.
  kOnLocked,
  /// The prop has moved and crosses nothing, but it was still moving when the call ran out of steps. This is
  /// the only reason that is given for a prop which is in the call's result.
  kOutOfSteps,
  /// It is nearly a copy of what it overlaps, in nearly the same place. Only the artist knows which to keep.
  kNearTwin,
  /// Nothing was said to be fixed, and it looks like part of the ground.
  kLikeGround,
};

/// The reason for each prop that was left. The key is its id, or the index of its group in a call on groups.
template <class Key>
using Reasons = std::map<Key, Reason>;

/// Returns the reason as words that can follow a prop's name, such as "has nothing beneath it".
const char* describe(Reason reason);

}  // namespace jostle
