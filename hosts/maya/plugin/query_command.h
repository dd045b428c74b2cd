// What the commands that have nothing to undo share.
#pragma once

#include <maya/MArgDatabase.h>

#include "plugin/commands.h"
#include "plugin/support.h"

namespace jostle::maya {

/// Its result is the array that `kAnswer` returns for the command's arguments.
template <auto kAnswer>
class QueryCommand : public MPxCommand {
 public:
  static CommandSpec spec(const char* name, MSyntax (*its_syntax)()) {
    return {name, []() -> void* { return new QueryCommand; }, its_syntax};
  }

  MStatus doIt(const MArgList& args) override {
    MStatus status;
    const MArgDatabase parser(syntax(), args, &status);
    if (!status) return status;
    return guarded([&] {
      const auto result = kAnswer(parser);
      clearResult();  // of any commands that the work ran
      setResult(result);
    });
  }
};

}  // namespace jostle::maya
