#include "plugin/support.h"

#include <maya/MDoubleArray.h>
#include <maya/MFileIO.h>
#include <maya/MFnDependencyNode.h>
#include <maya/MFnDoubleArrayData.h>
#include <maya/MFnMatrixData.h>
#include <maya/MFnVectorArrayData.h>
#include <maya/MSelectionList.h>
#include <maya/MTime.h>
#include <maya/MVectorArray.h>

namespace jostle::maya {
namespace {

MSelectionList listNamed(const std::string& name) {
  MSelectionList list;
  if (name.empty() || !list.add(toMaya(name))) throw InputError("there is no node called \"" + name + '"');
  if (list.length() != 1) throw InputError("more than one node is called \"" + name + '"');
  return list;
}

}  // namespace

MObject dataOf(const std::vector<double>& numbers) {
  return MFnDoubleArrayData().create(toMayaNumbers(numbers));
}

MObject dataOf(const std::vector<Vec3>& vectors) {
  MVectorArray array;
  for (const Vec3 vector : vectors) array.append(toMaya(vector));
  return MFnVectorArrayData().create(array);
}

std::vector<std::string> toStrings(const MStringArray& texts) {
  std::vector<std::string> result(texts.length());
  // Comparing Maya's iterators is ambiguous in C++20, and not every compiler lets that pass.
  for (unsigned k = 0; k < texts.length(); ++k) result[k] = toString(texts[k]);
  return result;
}

MString toMaya(const std::string& text) {
  MString result;
  result.setUTF8(text.c_str());
  return result;
}

MStringArray toMaya(std::span<const std::string> texts) {
  MStringArray result;
  for (const std::string& text : texts) result.append(toMaya(text));
  return result;
}

MDoubleArray toMayaNumbers(std::span<const double> numbers) {
  MDoubleArray array;
  for (const double number : numbers) array.append(number);
  return array;
}

Matrix4 toMatrix4(const MMatrix& matrix) {
  Matrix4 result = kIdentity;
  for (unsigned k = 0; k < 12; ++k) result[k % 3][k / 3] = matrix(k / 3, k % 3);
  return result;
}

MMatrix matrixOf(const MPlug& plug) {
  MObject data = plug.asMObject();
  MStatus status;
  const MFnMatrixData matrix(data, &status);
  return status ? matrix.matrix() : MMatrix();
}

double framesASecond() { return MTime(1.0, MTime::kSeconds).as(MTime::uiUnit()); }

void check(const MStatus& status, const std::string& what) {
  if (!status) throw InputError("could not " + what + ": " + toString(status.errorString()));
}

MObject nodeNamed(const std::string& name) {
  MObject node;
  check(listNamed(name).getDependNode(0, node), "find \"" + name + '"');
  return node;
}

MDagPath pathNamed(const std::string& name) {
  MDagPath path;
  if (!listNamed(name).getDagPath(0, path)) throw InputError('"' + name + "\" is not an object in the scene");
  return path;
}

MPlug plugOf(const MObject& node, const std::string& attribute) {
  MStatus status;
  MPlug plug = MFnDependencyNode(node).findPlug(attribute.c_str(), false, &status);
  if (!status) check(status, "find the attribute " + attribute);
  return plug;
}

void Callbacks::add(MCallbackId id) {
  if (id != 0) ids_.push_back(id);
}

void Callbacks::clear() {
  for (const MCallbackId id : ids_) MMessage::removeCallback(id);
  ids_.clear();
}

ProgressBar::~ProgressBar() {
  if (begun_) computation_.endComputation();
}

Progress ProgressBar::listener() {
  return [this](double share) {
    if (!begun_) {
      computation_.beginComputation(true);
      computation_.setProgressRange(0, 100);
      begun_ = true;
    }
    computation_.setProgress(static_cast<int>(100 * share));
    return !computation_.isInterruptRequested();
  };
}

bool isFileBusy() { return MFileIO::isReadingFile() || MFileIO::isOpeningFile() || MFileIO::isNewingFile(); }

}  // namespace jostle::maya
