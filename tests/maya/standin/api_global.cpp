// The application's own classes: MGlobal, the timeline, files and the progress bar.
#include <maya/MAnimControl.h>
#include <maya/MComputation.h>
#include <maya/MFileIO.h>
#include <maya/MGlobal.h>

#include <mutex>

#include "standin/api.h"

using namespace standin;

namespace {

/// A line that is not undoable still makes its edits.
std::optional<Words> tryMel(const MString& source, bool undoable) {
  try {
    const Recording none(nullptr);
    return undoable ? run(textOf(source)) : execute(textOf(source));
  } catch (const MelError& error) {
    maya().errors.emplace_back(error.what());
    return std::nullopt;
  }
}

/// It fails unless the result is one word.
template <class Take>
MStatus askMel(const MString& source, bool undoable, const Take& take) {
  const std::optional<Words> result = tryMel(source, undoable);
  if (!result || result->size() != 1) return MS::kFailure;
  take(result->front());
  return MS::kSuccess;
}

MStatus onIdle(std::function<void()> task) {
  static std::mutex adding;
  const std::lock_guard lock(adding);
  maya().idle_tasks.push_back(std::move(task));
  return MS::kSuccess;
}

void display(Words& list, const MString& message) {
  requireMainThread("the message " + textOf(message));
  list.push_back(textOf(message));
}

template <class Kind>
Kind optionVar(const MString& name, bool* exists) {
  const auto found = maya().option_vars.find(textOf(name));
  const Kind* value = found == maya().option_vars.end() ? nullptr : std::get_if<Kind>(&found->second);
  if (exists != nullptr) *exists = value != nullptr;
  return value != nullptr ? *value : Kind{};
}

template <class Kind>
bool setOptionVar(const MString& name, const Kind& value) {
  maya().option_vars[textOf(name)] = value;
  return true;
}

}  // namespace

MStatus MGlobal::executeCommand(const MString& source, bool /*echo*/, bool undoable) {
  return statusOf(tryMel(source, undoable).has_value());
}
MStatus MGlobal::executeCommand(const MString& source, MString& result, bool /*echo*/, bool undoable) {
  return askMel(source, undoable, [&](const std::string& word) { result = word.c_str(); });
}
MStatus MGlobal::executeCommand(const MString& source, int& result, bool /*echo*/, bool undoable) {
  return askMel(source, undoable, [&](const std::string& word) { result = std::stoi(word); });
}
MStatus MGlobal::executeCommand(const MString& source, double& result, bool /*echo*/, bool undoable) {
  return askMel(source, undoable, [&](const std::string& word) { result = std::stod(word); });
}
MStatus MGlobal::executeCommand(const MString& source, MStringArray& result, bool /*echo*/, bool undoable) {
  const std::optional<Words> words = tryMel(source, undoable);
  if (words) result = wrap(*words);
  return statusOf(words.has_value());
}
MStatus MGlobal::executeCommandOnIdle(const MString& source, bool /*echo*/) {
  return onIdle([=] { tryMel(source, true); });
}

MStatus MGlobal::executePythonCommand(const MString& source, MString& result, bool /*echo*/,
                                      bool /*undoable*/) {
  requireMainThread("Python");
  if (!maya().python) refuse("the Python " + textOf(source));
  try {
    result = maya().python(textOf(source)).c_str();
    return MS::kSuccess;
  } catch (const MelError& error) {
    maya().errors.emplace_back(error.what());
    return MS::kFailure;
  }
}
MStatus MGlobal::executePythonCommand(const MString& source, bool echo, bool undoable) {
  MString ignored;
  return executePythonCommand(source, ignored, echo, undoable);
}
MStatus MGlobal::executePythonCommandOnIdle(const MString& source, bool /*echo*/) {
  return onIdle([=] { executePythonCommand(source); });
}

void MGlobal::displayError(const MString& message) { display(maya().errors, message); }
void MGlobal::displayWarning(const MString& message) { display(maya().warnings, message); }
void MGlobal::displayInfo(const MString& message) { display(maya().infos, message); }

MGlobal::MMayaState MGlobal::mayaState(MStatus* status) {
  return ok(status, maya().batch ? kBatch : kInteractive);
}
MVector MGlobal::upAxis(MStatus* status) {
  return ok(status, maya().z_up ? MVector(0, 0, 1) : MVector(0, 1, 0));
}

MStatus MGlobal::getActiveSelectionList(MSelectionList& list, bool /*ordered*/) {
  itemsIn(list) = maya().selection;
  return MS::kSuccess;
}
MStatus MGlobal::setActiveSelectionList(const MSelectionList& list, ListAdjustment how) {
  if (how != kReplaceList) refuse("a change to the selection that does not replace it");
  const Recording none(nullptr);
  standin::select(itemsIn(list));
  return MS::kSuccess;
}

bool MGlobal::optionVarExists(const MString& name) { return maya().option_vars.contains(textOf(name)); }
int MGlobal::optionVarIntValue(const MString& name, bool* exists) { return optionVar<int>(name, exists); }
double MGlobal::optionVarDoubleValue(const MString& name, bool* exists) {
  return optionVar<double>(name, exists);
}
MString MGlobal::optionVarStringValue(const MString& name, bool* exists) {
  return optionVar<std::string>(name, exists).c_str();
}
bool MGlobal::setOptionVarValue(const MString& name, int value) { return setOptionVar(name, value); }
bool MGlobal::setOptionVarValue(const MString& name, double value) { return setOptionVar(name, value); }
bool MGlobal::setOptionVarValue(const MString& name, MString value) {
  return setOptionVar(name, textOf(value));
}

MTime MAnimControl::currentTime() { return {maya().time, MTime::kSeconds}; }
MTime MAnimControl::animationEndTime() { return {maya().end_time, MTime::kSeconds}; }
bool MAnimControl::autoKeyMode() { return maya().auto_key; }
MStatus MAnimControl::setAutoKeyMode(bool mode) {
  maya().auto_key = mode;
  return MS::kSuccess;
}
bool MAnimControl::isPlaying() { return maya().playing; }
bool MAnimControl::isScrubbing() { return maya().scrubbing; }
double MAnimControl::playbackBy() { return 1; }

bool MFileIO::isReadingFile() { return maya().file_busy; }
bool MFileIO::isOpeningFile() { return maya().file_busy; }
bool MFileIO::isNewingFile() { return maya().file_busy; }

// `useProgressBar` says whether the computation has begun.
MComputation::MComputation() : f_data(nullptr), useProgressBar(false) {}
MComputation::~MComputation() {
  if (useProgressBar) refuse("a computation that never ends");
}
void MComputation::beginComputation(bool /*bar*/, bool /*interruptible*/, bool /*cursor*/) {
  requireMainThread("a progress bar");
  if (useProgressBar) refuse("a computation that begins twice");
  useProgressBar = true;
  ++maya().progress_bars;
}
void MComputation::endComputation() {
  if (!useProgressBar) refuse("the end of a computation that has not begun");
  useProgressBar = false;
  --maya().progress_bars;
}
MStatus MComputation::setProgressRange(int least, int most) {
  if (least != 0 || most != 100) refuse("a progress bar that does not run from 0 to 100");
  return MS::kSuccess;
}
MStatus MComputation::setProgress(int amount) {
  requireMainThread("a progress bar");
  maya().progress.push_back(amount);
  if (maya().unknowns.progress_bar_redraws && !maya().batch) redraw();
  return MS::kSuccess;
}
bool MComputation::isInterruptRequested() { return maya().interrupts && maya().interrupts(); }
