// Conversions, errors, callbacks and progress: what every part of the plug-in needs of Maya's types.
#pragma once

#include <maya/MComputation.h>
#include <maya/MDagPath.h>
#include <maya/MDoubleArray.h>
#include <maya/MGlobal.h>
#include <maya/MMatrix.h>
#include <maya/MMessage.h>
#include <maya/MPlug.h>
#include <maya/MStatus.h>
#include <maya/MString.h>
#include <maya/MStringArray.h>
#include <maya/MVector.h>

#include <span>
#include <string>
#include <vector>

#include "jostle/types.h"

namespace jostle::maya {

/// From the range that Autodesk leaves to each site. Binary scenes store these ids, so they never change.
enum TypeId : unsigned {
  kSchoolId = 0x74a50,
  kFishId,
  kLabelsId,
  kFirstHandleId,
  kSharedDataId = 0x74a56,
  kSprayId
};

inline std::string toString(const MString& text) { return text.asUTF8(); }
std::vector<std::string> toStrings(const MStringArray& texts);
MString toMaya(const std::string& text);
MStringArray toMaya(std::span<const std::string> texts);
MDoubleArray toMayaNumbers(std::span<const double> numbers);
inline MVector toMaya(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 toVec3(const MVector& v) { return {v.x, v.y, v.z}; }
Matrix4 toMatrix4(const MMatrix& matrix);
inline Vec3 originOf(const MMatrix& matrix) { return {matrix(3, 0), matrix(3, 1), matrix(3, 2)}; }
MMatrix matrixOf(const MPlug& plug);
/// Each returns the data object that an array attribute takes.
MObject dataOf(const std::vector<double>& numbers);
MObject dataOf(const std::vector<Vec3>& vectors);

double framesASecond();

/// Throws InputError, saying that `what` failed, unless the status is a success.
void check(const MStatus& status, const std::string& what);

/// Each throws InputError unless the name means exactly one node.
MObject nodeNamed(const std::string& name);
MDagPath pathNamed(const std::string& name);
MPlug plugOf(const MObject& node, const std::string& attribute);

/// Every entry from Maya runs its work through this, so that no exception reaches Maya.
template <class Work>
MStatus guarded(const Work& work) noexcept {
  try {
    work();
    return MS::kSuccess;
  } catch (const Cancelled&) {
    MGlobal::displayWarning("Jostle: cancelled; nothing has changed");
  } catch (const std::exception& error) {
    MString message;
    message.setUTF8(error.what());
    MGlobal::displayError(MString("Jostle: ") + message);
  } catch (...) {
    MGlobal::displayError("Jostle: an unknown error");
  }
  return MS::kFailure;
}

/// Removes its callbacks when it goes, since one that outlives the plug-in is fatal.
class Callbacks {
 public:
  Callbacks() = default;
  Callbacks(const Callbacks&) = delete;
  Callbacks& operator=(const Callbacks&) = delete;
  Callbacks(Callbacks&&) = delete;
  Callbacks& operator=(Callbacks&&) = delete;
  ~Callbacks() { clear(); }

  /// Maya gives 0 for a callback that it could not add.
  void add(MCallbackId id);
  void clear();

 private:
  std::vector<MCallbackId> ids_;
};

/// Maya's progress bar, and its Escape key. The bar appears only once work reports to it.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;
  ~ProgressBar();

  Progress listener();

 private:
  MComputation computation_;
  bool begun_ = false;
};

/// While this holds, not even a plug may be read.
bool isFileBusy();

}  // namespace jostle::maya
