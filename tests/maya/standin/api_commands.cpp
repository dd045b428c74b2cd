// A plug-in's commands, and as much of its tools as registering them takes.
#include <maya/MDoubleArray.h>
#include <maya/MPxCommand.h>
#include <maya/MPxContextCommand.h>
#include <maya/MPxManipContainer.h>
#include <maya/MPxToolCommand.h>

#include "standin/api.h"

using namespace standin;

Words standin::runCommand(Command& command, const std::vector<Word>& arguments) {
  const std::shared_ptr<MPxCommand> made(static_cast<MPxCommand*>(command.create()));
  made->instance = &command;
  maya().result.clear();
  const std::size_t errors = maya().errors.size();
  const MStatus status = [&] {
    const Recording none(nullptr);
    return made->doIt(wrap(arguments));
  }();
  if (!status) throw MelError(maya().errors.size() > errors ? maya().errors.back() : "The command failed.");
  if (made->isUndoable()) record({[=] { made->undoIt(); }, [=] { made->redoIt(); }});
  return maya().result;
}

MPxCommand::MPxCommand() : instance(nullptr) {}
MPxCommand::~MPxCommand() = default;
bool MPxCommand::isUndoable() const { return false; }
MSyntax MPxCommand::syntax() const { return wrap(stateAt<Command>(instance).syntax); }
MString MPxCommand::commandString() const { return command; }
MStatus MPxCommand::setCommandString(const MString& name) {
  command = name;
  return MS::kSuccess;
}
void MPxCommand::clearResult() { maya().result.clear(); }
void MPxCommand::setResult(const MDoubleArray& numbers) {
  maya().result.clear();
  for (const double number : elementsOf<double>(numbers)) maya().result.push_back(toWord(number));
}
void MPxCommand::setResult(const MStringArray& words) {
  clearResult();
  for (unsigned k = 0; k < words.length(); ++k) maya().result.push_back(textOf(words[k]));
}

MPxToolCommand::MPxToolCommand() = default;
MPxToolCommand::~MPxToolCommand() = default;

Syntax standin::syntaxOf(const ContextCommand& command) {
  Syntax syntax;
  syntax.takes_objects = syntax.edits = syntax.queries = true;
  const std::unique_ptr<MPxContextCommand> made(static_cast<MPxContextCommand*>(command.create()));
  made->instance = &syntax;
  if (!made->appendSyntax()) refuse("a context command whose appendSyntax fails");
  return syntax;
}

MPxContextCommand::MPxContextCommand() : instance(nullptr) {}
MPxContextCommand::~MPxContextCommand() = default;
MSyntax MPxContextCommand::syntax(MStatus* status) const {
  report(status, true);
  return wrap(stateAt<Syntax>(instance));
}

MStatus MPxManipContainer::initialize() { return MS::kSuccess; }
