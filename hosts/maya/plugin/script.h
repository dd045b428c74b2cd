// Edits that are made with Maya's own commands, which Maya undoes itself.
#pragma once

#include <maya/MDGModifier.h>

#include <functional>

#include "core/host.h"

namespace jostle::maya {

/// It may be run in parts, so that a later command can name what an earlier one made. Unless it is told
/// otherwise it leaves the selection as it was, though Maya's commands select what they make.
class Script : public Undoable {
 public:
  explicit Script(bool keeps_selection = true) : keeps_selection_(keeps_selection) {}

  // If either of these throws, the whole script has been taken back.
  void run(std::span<const std::string> commands);
  void run(const std::string& command) { run(std::span(&command, 1)); }
  /// Runs the operations that `add` gives to a modifier. `what` names them in an error.
  void modify(const std::string& what, const std::function<void(MDGModifier&)>& add);

  void undo() override;
  void redo() override;

 private:
  bool keeps_selection_;
  std::vector<std::unique_ptr<MDGModifier>> parts_;
};

/// Returns the names that a command gives.
std::vector<std::string> namesFrom(const std::string& query);

/// Returns the command that hides a node. Maya's `hide` would change what Show Last Hidden shows.
std::string hiding(const Path& path);

/// Takes new copies out of those of these sets, in any namespace, that they are in because their source is.
void leaveSets(Script& script, std::span<const Path> copies, std::initializer_list<std::string_view> sets);

/// Returns the command with each path added as a string.
std::string withPaths(std::string command, std::span<const Path> paths);

// Each of these returns the paths of what it made, since Maya may not give the names that were asked for. An
// empty parent is the world. If one throws, the whole script has been taken back.

/// Runs a command that adds this many children to a node.
std::vector<Path> addChildren(Script& script, const Path& parent, std::size_t count,
                              std::span<const std::string> commands);
/// The node goes in the root namespace, whichever is the current one.
Path addNode(Script& script, const std::string& type, const std::string& name, const Path& parent);
/// `command` is "instance" or "duplicate". Maya's own commands also give each copy its materials. No copy is
/// in the Fixed set or the source set.
std::vector<Path> addCopies(Script& script, const std::string& command, const Path& source,
                            std::size_t count);

/// Returns the paths of a node's children, or of the world's if the path is empty.
std::vector<Path> childrenOf(const Path& parent);

}  // namespace jostle::maya
