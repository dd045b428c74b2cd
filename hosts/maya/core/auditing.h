// Finding the faults of the scene's props, and mending them.
#pragma once

#include "core/edit.h"
#include "jostle/audit.h"

namespace jostle::maya {

/// A finding, with paths for its ids. Its amount is in centimetres, and `other` may be empty.
struct NamedFinding {
  Path prop;
  Fault kind;
  double amount;
  Path other;
  bool is_meant;
};

/// With `list_meant`, the faults that are marked as meant follow the others.
std::vector<NamedFinding> auditScene(Host& host, const Options& options, bool list_meant = false,
                                     const Progress& progress = {});

/// Returns five words for each: the prop, the kind, the amount in the artist's unit, the other, and "meant"
/// or nothing.
std::vector<std::string> toWords(std::span<const NamedFinding> findings, const LengthUnit& unit);

/// Mends the faults of the props at or beneath these paths, or without them every fault. Those that must be
/// left are named in warnings. Returns the props that were mended.
std::vector<Path> repairScene(Host& host, const std::optional<std::vector<Path>>& paths,
                              const Options& options, Edit& edit, const Progress& progress = {});

/// Returns each shape that crosses another, once. Of twins it returns only the copy.
std::vector<Path> offenders(Host& host, const Options& options, const Progress& progress = {});

}  // namespace jostle::maya
