// The placing and dressing commands. Each is one undo step.
#pragma once

#include <maya/MPxCommand.h>
#include <maya/MSyntax.h>

#include <span>

namespace jostle::maya {

struct CommandSpec {
  const char* name;
  void* (*create)();
  MSyntax (*syntax)();
};

std::span<const CommandSpec> placingCommands();
std::span<const CommandSpec> dressingCommands();

}  // namespace jostle::maya
