// What the commands that have nothing to undo share.
#pragma once

#include "plugin/commands.h"
#include "plugin/flags.h"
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
    return withArguments(syntax(), args, [&](const MArgParser& parser) {
      const auto result = kAnswer(parser);
      clearResult();  // of any commands that the work ran
      setResult(result);
    });
  }
};

}  // namespace jostle::maya
