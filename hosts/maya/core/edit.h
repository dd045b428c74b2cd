// One undo step. It holds objects and absolute values, so redo never solves again and undo never looks at
// the selection.
#pragma once

#include <functional>

#include "core/mover.h"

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
  /// Makes a copy of the source for each set of values. If that throws, nothing has changed.
  void pour(Host& host, const Path& source, std::span<const Values> values, Copying how = Copying::kInstance);
  /// Makes instances in a group, or beside the source if that is empty. `values` is given one of them as it
  /// was made, and each index. If that throws, nothing has changed.
  void pourInto(Host& host, const Path& source, const Path& group, std::size_t count,
                const std::function<Values(const Mover&, std::size_t)>& values);
  /// Takes over something that the host has done, and returns its first path. The journal leaves it out.
  Path adopt(Copies done);
  /// Deletes the transforms. If that throws, nothing has changed.
  void remove(Host& host, std::span<const Path> paths);
  /// Selects them. The journal leaves this out, since a replay may give new instances other names.
  void select(Host& host, std::span<const Path> paths);
  /// Takes over an edit that was made after this one. A copy that it moves is journalled where it ends.
  void append(Edit later);

  void undo();
  void redo();

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  /// What it has moved or made.
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  /// A MEL command that does the same.
  [[nodiscard]] std::string journal() const;

 private:
  /// One flag of the journal line. `subject` is what it moves, makes or deletes.
  struct Entry {
    std::string flag;
    std::string argument;
    Path subject;
    std::optional<Values> values{};
  };

  void write(const Placement& placement);
  void writeCopies(Host& host, const Path& source, const char* flag, Copies made,
                   const std::function<Values(const Mover&, std::size_t)>& values);
  void undoDownTo(std::size_t steps);
  template <class Work>
  void atomically(const Work& work);

  std::vector<std::unique_ptr<Undoable>> steps_;
  std::vector<Path> paths_;
  std::vector<Entry> entries_;
  /// The group that its instances went in, if they went in one.
  Path job_;
};

/// The flags of a journal line.
struct JournalLine {
  std::vector<std::pair<Path, Values>> places{}, instances{}, duplicates{};
  std::vector<Path> deletions{};
  /// The group for the instances, which is made if it is missing.
  std::string job{};
};

/// Does what the line says, in the order of its members. If it throws, nothing has changed.
Edit replayed(Host& host, const JournalLine& line);

/// Returns the edit that `work` makes. If that throws, what it has done is taken back.
template <class Work>
Edit wholeOrNone(const Work& work) {
  Edit edit;
  try {
    work(edit);
  } catch (...) {
    edit.undo();
    throw;
  }
  return edit;
}

}  // namespace jostle::maya
