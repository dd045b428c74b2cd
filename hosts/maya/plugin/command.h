// What the placing and dressing commands share. A command's `Work` gives its options, its own flags and
// `run`.
#pragma once

#include <maya/MArgList.h>

#include "plugin/commands.h"
#include "plugin/edit_command.h"
#include "plugin/flags.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"

namespace jostle::maya {

/// One call of a command. It starts from the default options, so a script never depends on the tools'.
struct Call {
  const MArgParser& parser;
  MayaHost& host;
  Options options;
  Progress progress;
  Edit& edit;

  [[nodiscard]] std::vector<Path> objects() const {
    MStringArray names;
    parser.getObjects(names);
    return host.named(names);
  }
  [[nodiscard]] bool isOn(const char* flag) const {
    return parser.isFlagSet(flag) && parser.flagArgumentBool(flag, 0);
  }
};

using Result = std::vector<std::string>;

template <class Value>
Value needed(const std::optional<Value>& value, const std::string& flag) {
  if (!value) throw InputError("the flag " + flag + " is missing");
  return *value;
}

inline void addTriple(MSyntax& syntax, const char* brief, const char* name, MSyntax::MArgType type) {
  syntax.addFlag(brief, name, type, type, type);
}

template <class Work>
class Command : public MPxCommand {
 public:
  static CommandSpec spec(const char* name) {
    return {name, []() -> void* { return new Command; }, newSyntax};
  }

  MStatus doIt(const MArgList& args) override {
    return withArguments(syntax(), args, [&](const MArgParser& parser) {
      if (Work::kUse != kForTools) interruptAnyStroke();
      ProgressBar bar;
      Call call{parser, session().host, {}, bar.listener(), edit_};
      readFlags(parser, Work::kUse, call.options);
      const MStringArray result = toMaya(Work::run(call));
      clearResult();  // of the commands that the work ran
      setResult(result);
    });
  }
  MStatus redoIt() override {
    return afterAnyStroke([&] { edit_.redo(); });
  }
  MStatus undoIt() override {
    return afterAnyStroke([&] { edit_.undo(); });
  }
  [[nodiscard]] bool isUndoable() const override { return !edit_.empty(); }

 private:
  static MSyntax newSyntax() {
    MSyntax result;
    result.setObjectType(MSyntax::kStringObjects);
    addFlags(result, Work::kUse);
    Work::addOwnFlags(result);
    return result;
  }

  Edit edit_;
};

}  // namespace jostle::maya
