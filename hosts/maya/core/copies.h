// Instances that are seated as they are made: stamps, repeats and swaps.
#pragma once

#include "core/workspace.h"

namespace jostle::maya {

/// Some objects, in Maya's order, and where the lead one came from.
struct Stride {
  std::vector<Path> paths;
  /// The lead's frame before it was moved, or that of the one that it is a copy of.
  Matrix4 from = kIdentity;
  /// What they were stamped from, if they were.
  std::vector<Path> sources{};
};

/// The latest strides, so that one can be repeated. A stride ends wherever its objects are now, so a later
/// nudge with any tool counts.
class History {
 public:
  /// Another move of the same objects only lengthens their stride.
  void noteMove(Stride stride);
  /// A stamp's stride starts at the stamp before it, or else at its source.
  void noteStamp(Host& host, Stride stride);
  /// Of new copies, which start a stride whatever they are called.
  void noteCopies(Stride stride) { add(std::move(stride)); }
  /// Returns the latest whose objects have not been deleted or undone.
  [[nodiscard]] std::optional<Stride> latest(Host& host) const;
  void clear() { strides_.clear(); }

 private:
  void add(Stride stride);

  std::vector<Stride> strides_;
};

/// Adds an instance of each object to the edit, in the object's own place, and returns their paths.
std::vector<Path> instanceInPlace(Host& host, std::span<const Path> objects, Edit& edit);

/// Does the same with duplicates, of the outermost objects alone.
std::vector<Path> duplicateInPlace(Host& host, std::span<const Path> objects, Edit& edit);

inline constexpr std::int64_t kMostRepeats = 10'000;

/// Makes up to `count` instances of the objects, each one world `step` on from the one before. It warns if
/// room or support runs out.
Edit repeatBy(Host& host, std::span<const Path> objects, const Matrix4& step, std::int64_t count,
              const Options& options, History& history, const Progress& progress = {});

/// Does the same for the history's latest stride.
Edit repeatLatest(Host& host, std::int64_t count, const Options& options, History& history,
                  const Progress& progress = {});

/// Replaces each object but the last with an instance of the last, which is turned as that object was and
/// seated where it stood. What rested on it is seated again. One that leaves no room stays, and is named in a
/// warning. Returns the edit, and puts the new instances in `made`.
Edit swapForLead(Host& host, std::span<const Path> objects, const Options& options, std::vector<Path>& made,
                 const Progress& progress = {});

}  // namespace jostle::maya
