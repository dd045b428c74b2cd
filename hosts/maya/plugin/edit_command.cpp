#include "plugin/edit_command.h"

#include <maya/MArgList.h>

#include "core/text.h"
#include "plugin/flags.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"

namespace jostle::maya {
namespace {

/// The uses of a flag that takes a path and twelve numbers.
std::vector<std::pair<Path, Values>> valuesFlag(const MArgParser& parser, const char* flag) {
  std::vector<std::pair<Path, Values>> uses;
  forEachUse(parser, flag, [&](const MArgList& list) {
    uses.emplace_back(toString(list.asString(0)), valuesFromText(toString(list.asString(1))));
  });
  return uses;
}

std::vector<Path> pathsFlag(const MArgParser& parser, const char* flag) {
  std::vector<Path> paths;
  forEachUse(parser, flag, [&](const MArgList& list) { paths.push_back(toString(list.asString(0))); });
  return paths;
}

}  // namespace

void interruptAnyStroke() {
  if (session().tool != nullptr) session().tool->state().interrupt();
}

MStatus afterAnyStroke(const std::function<void()>& work) {
  return guarded([&] {
    interruptAnyStroke();
    work();
  });
}

EditCommand::EditCommand() { setCommandString(kEditCommand); }

MSyntax EditCommand::newSyntax() {
  MSyntax result;
  result.addFlag("-p", "-place", MSyntax::kString, MSyntax::kString);
  result.addFlag("-i", "-instance", MSyntax::kString, MSyntax::kString);
  result.addFlag("-dup", "-duplicate", MSyntax::kString, MSyntax::kString);
  result.addFlag("-d", "-delete", MSyntax::kString);
  result.addFlag("-job", "-jobGroup", MSyntax::kString);
  for (const char* flag : {"-p", "-i", "-dup", "-d"}) result.makeFlagMultiUse(flag);
  return result;
}

MStatus EditCommand::doIt(const MArgList& args) {
  return withArguments(syntax(), args, [&](const MArgParser& parser) {
    interruptAnyStroke();
    const std::string job = parser.isFlagSet("-job") ? toString(parser.flagArgumentString("-job", 0)) : "";
    edit_ = replayed(session().host, {valuesFlag(parser, "-p"), valuesFlag(parser, "-i"),
                                      valuesFlag(parser, "-dup"), pathsFlag(parser, "-d"), job});
  });
}

MStatus EditCommand::redoIt() {
  return afterAnyStroke([&] { edit_.redo(); });
}

MStatus EditCommand::undoIt() {
  return afterAnyStroke([&] { edit_.undo(); });
}

/// The whole line stands where the command's name would. Maya does not say how it quotes or rounds the
/// arguments that follow, and this way it has none to touch.
MStatus EditCommand::finalize() {
  MArgList line;
  const MStatus status = guarded([&] { line.addArg(toMaya(edit_.journal())); });
  return status ? doFinalize(line) : status;
}

}  // namespace jostle::maya
