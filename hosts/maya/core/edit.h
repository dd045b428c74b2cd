// One undo step. It holds objects and absolute values, so redo never solves again and undo never looks at
// the selection.
#pragma once

#include "core/host.h"

namespace jostle::maya {

inline constexpr const char* kEditCommand = "jostleEdit";

struct Placement {
  std::shared_ptr<Object> object;
  Values values;
};

class Edit {
 public:
  /// Writes the values and auto-keys the channels that changed. If that throws, nothing has changed.
  void place(Host& host, std::span<const Placement> placements);
  /// Makes an instance of the source for each set of values. If that throws, nothing has changed.
  void pour(Host& host, const Path& source, std::span<const Values> values);

  void undo();
  void redo();

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  /// What it has moved or made.
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  /// A MEL command that does the same.
  [[nodiscard]] std::string journal() const { return kEditCommand + flags_; }

 private:
  void write(const Placement& placement);
  void undoDownTo(std::size_t steps);
  template <class Work>
  void atomically(const Work& work);

  std::vector<std::unique_ptr<Undoable>> steps_;
  std::vector<Path> paths_;
  std::string flags_;
};

/// Does what a journal line says: its -place flags, and then its -instance flags. If it throws, nothing has
/// changed.
Edit replayed(Host& host, std::span<const std::pair<Path, Values>> places,
              std::span<const std::pair<Path, Values>> instances);

}  // namespace jostle::maya
