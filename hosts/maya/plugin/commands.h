// The placing commands. Each is one undo step.
#pragma once

#include <maya/MPxToolCommand.h>
#include <maya/MSyntax.h>

#include "core/edit.h"

namespace jostle::maya {

struct CommandSpec {
  const char* name;
  void* (*create)();
  MSyntax (*syntax)();
};

std::span<const CommandSpec> placingCommands();

/// The tools' command. It takes a finished gesture into the undo queue, and replays its journal line.
class EditCommand : public MPxToolCommand {
 public:
  EditCommand();
  static void* create() { return new EditCommand; }
  static MSyntax newSyntax();

  /// The edit has been applied already.
  void adopt(Edit edit) { edit_ = std::move(edit); }

  MStatus doIt(const MArgList& args) override;
  MStatus redoIt() override;
  MStatus undoIt() override;
  MStatus cancel() override { return undoIt(); }
  MStatus finalize() override;
  [[nodiscard]] bool isUndoable() const override { return true; }

 private:
  Edit edit_;
};

}  // namespace jostle::maya
