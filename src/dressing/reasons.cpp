#include "jostle/reasons.h"

namespace jostle {

const char* describe(Reason reason) {
  switch (reason) {
    case Reason::kLocked:
      return "is locked";
    case Reason::kNoTriangles:
      return "has no faces";
    case Reason::kNothingBeneath:
      return "has nothing beneath it";
    case Reason::kFallsAway:
      return "would fall off the edge of the set";
    case Reason::kShutIn:
      return "is shut in, with no way clear";
    case Reason::kOnLocked:
      return "rests on something that floats and is locked";
    case Reason::kUnderLoad:
      return "carries something that was not chosen to move with it";
    case Reason::kNearTwin:
      return "is nearly a copy of what it overlaps, so one of the two should probably be deleted";
    case Reason::kLikeGround:
      return "looks like part of the ground, and nothing is marked as fixed";
    case Reason::kOutOfSteps:
      break;
  }
  return "was still moving when the steps ran out";
}

}  // namespace jostle
