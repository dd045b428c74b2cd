// jostleEdit, the command that a tool's gesture becomes.
#pragma once

#include <maya/MPxToolCommand.h>
#include <maya/MSyntax.h>

#include <functional>

#include "core/edit.h"

namespace jostle::maya {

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

/// A stroke holds the channels as they were at its press, so it must be taken back before any other edit.
void interruptAnyStroke();
/// Does that, and then runs work that edits the scene.
MStatus afterAnyStroke(const std::function<void()>& work);

}  // namespace jostle::maya
