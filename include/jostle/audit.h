// Auditing a set for props that float, cross, are doubled or are buried, and repairing them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jostle/reasons.h"
#include "jostle/scene.h"
#include "jostle/types.h"

namespace jostle {

enum class Fault {
  /// No chain of contacts joins it to anything fixed. A cabinet against a wall is joined.
  kFloating,
  /// It overlaps another by more than the tolerance. The smaller one that is not fixed is named.
  kCrossing,
  /// It is the later of two copies in one place.
  kTwin,
  /// It lies wholly in another's solid. A room, a bowl or a cupboard is no solid.
  kInside,
};

/// Returns "floating", "crossing", "twin" or "inside". Users' files store these names.
const char* nameOf(Fault fault);

struct Finding {
  /// The object at fault, or the first id of its group.
  ObjectId id = 0;
  Fault kind = Fault::kFloating;
  /// For floating, the drop to what is beneath, which is infinite if nothing is. For crossing, the depth. For
  /// inside, the distance to the way out. For a twin, 0.
  double amount = 0;
  /// What is beneath it, what it crosses, its original, or what it is in.
  std::optional<ObjectId> other;
};

/// A fault that the artist wants, such as a lamp that hangs in the air.
struct MeantFault {
  ObjectId id = 0;
  Fault kind = Fault::kFloating;
};

struct AuditOptions {
  /// Overlaps and gaps up to this distance are no fault.
  double tolerance = 0;
  /// A prop may also be bedded in what is beneath it by this share of its own size, as strewn rocks are.
  double bed = 0;
  /// These are never named or moved, and hold up what touches them. Without a list, the ground is
  /// guessed: it is the largest object that is no sky dome, with any terrain and water that meet.
  std::optional<std::vector<ObjectId>> fixed;
  /// Objects that are one prop, such as the shapes of an asset. They are never compared with each other.
  std::vector<std::vector<ObjectId>> groups;
  /// These are not reported. A prop that is meant to float holds up what touches it.
  std::vector<MeantFault> meant;
  /// These may be named, but a repair never moves or removes them.
  std::vector<ObjectId> locked;
};

/// Returns the faults in ascending order of id. A prop is named once, as the first of twin, inside, crossing
/// and floating that applies.
std::vector<Finding> audit(const Scene& scene, const AuditOptions& options = {},
                           const Progress& progress = {});

struct RepairResult {
  /// The findings that had to be left, by their indices. Those props have not moved, unless one that
  /// was mended carried them.
  Reasons<std::size_t> left;
  /// Every object that moved or was removed, in ascending order. What rests on a prop moves with it.
  std::vector<ObjectId> moved;
  std::vector<ObjectId> removed;
};

/// Makes the least change for each finding: a floater is dropped, a crossing is separated, a twin is removed,
/// and a buried prop is brought out and set down. Pass the options of the audit that made the findings. A
/// repair that fails or is cancelled changes nothing.
RepairResult repair(Scene& scene, std::span<const Finding> findings, const AuditOptions& options = {},
                    const Progress& progress = {});

}  // namespace jostle
