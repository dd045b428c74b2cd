// Strings, statuses, arrays and the small mathematical types.
#include <maya/MBoundingBox.h>
#include <maya/MColor.h>
#include <maya/MColorArray.h>
#include <maya/MDagPathArray.h>
#include <maya/MDoubleArray.h>
#include <maya/MFloatArray.h>
#include <maya/MFloatVectorArray.h>
#include <maya/MIntArray.h>
#include <maya/MObjectArray.h>
#include <maya/MPlugArray.h>
#include <maya/MPointArray.h>
#include <maya/MTimeArray.h>
#include <maya/MTypeId.h>
#include <maya/MUintArray.h>
#include <maya/MVectorArray.h>

#include <algorithm>
#include <ostream>

#include "standin/api.h"

using namespace standin;

MStatus::MStatus(MStatusCode code)
    : fStatusCode(code), fInternalStatusCode(0xff), fStatus(code == kSuccess) {}
MString MStatus::errorString() const { return fStatus ? "Success" : "Unexpected failure"; }

// Every string is held as UTF-8.
MString::MString() : api_data(new Tapi_data) {}
MString::MString(const char* text) : MString() { setUTF8(text); }
MString::MString(const MString& other) : MString(other.asChar()) {}
MString::~MString() { delete api_data; }
MString& MString::operator=(const MString& other) {
  if (this != &other) setUTF8(other.asChar());
  return *this;
}
MString& MString::operator=(const char* text) {
  setUTF8(text);
  return *this;
}
MStatus MString::setUTF8(const char* text) {
  api_data->stringValue = text == nullptr ? "" : text;
  return MS::kSuccess;
}
const char* MString::asChar() const { return api_data->stringValue.c_str(); }
const char* MString::asUTF8() const { return asChar(); }
unsigned MString::length() const { return static_cast<unsigned>(api_data->stringValue.size()); }
MString MString::operator+(const char* text) const { return (api_data->stringValue + text).c_str(); }
MString MString::operator+(const MString& other) const { return *this + other.asChar(); }
MString& MString::operator+=(const char* text) { return *this = *this + text; }
MString& MString::operator+=(const MString& other) { return *this += other.asChar(); }
MString& MString::operator+=(int value) { return *this += std::to_string(value).c_str(); }
bool MString::operator==(const char* text) const { return api_data->stringValue == text; }
bool MString::operator==(const MString& other) const { return *this == other.asChar(); }
bool MString::operator!=(const char* text) const { return !(*this == text); }
OPENMAYA_MAJOR_NAMESPACE_OPEN
MString operator+(const char* text, const MString& other) { return MString(text) + other; }
std::ostream& operator<<(std::ostream& out, const MVector& v) {
  return out << v.x << ' ' << v.y << ' ' << v.z;
}
OPENMAYA_NAMESPACE_CLOSE

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

/// `Passed` is how `append` takes an element, and `Read` is how a constant array gives one.
#define STANDIN_ELEMENTS(Array, member, Element, Passed, Read)                             \
  unsigned Array::length() const {                                                         \
    return static_cast<unsigned>(stateAt<std::vector<Element>>(member).size());            \
  }                                                                                        \
  MStatus Array::append(Passed element) {                                                  \
    stateAt<std::vector<Element>>(member).push_back(element);                              \
    return MS::kSuccess;                                                                   \
  }                                                                                        \
  Element& Array::operator[](unsigned index) { return elementAt<Element>(member, index); } \
  Read Array::operator[](unsigned index) const { return elementAt<Element>(member, index); }

/// An array that is made from a pointer refers to those elements, and so does a copy of it.
#define STANDIN_ARRAY(Array, Element, Passed, Read)                                                 \
  STANDIN_ELEMENTS(Array, arr, Element, Passed, Read)                                               \
  Array::Array() : arr(new std::vector<Element>), own(true) {}                                      \
  Array::Array(void* elements) : arr(elements), own(false) {}                                       \
  Array::Array(const Array& other)                                                                  \
      : arr(other.own ? new std::vector(elementsOf<Element>(other)) : other.arr), own(other.own) {} \
  Array::~Array() {                                                                                 \
    if (own) delete &elementsOf<Element>(*this);                                                    \
  }                                                                                                 \
  Array& Array::operator=(const Array& other) {                                                     \
    if (this != &other) elementsOf<Element>(*this) = elementsOf<Element>(other);                    \
    return *this;                                                                                   \
  }

#define STANDIN_NUMBERS(Array, Number)                                                                  \
  STANDIN_ARRAY(Array, Number, Number, Number)                                                          \
  Array::Array(unsigned count, Number value) : arr(new std::vector<Number>(count, value)), own(true) {} \
  Array::Array(const Number from[], unsigned count)                                                     \
      : arr(new std::vector<Number>(from, from + count)), own(true) {}                                  \
  MStatus Array::get(Number to[]) const {                                                               \
    std::copy_n(elementsOf<Number>(*this).begin(), length(), to);                                       \
    return MS::kSuccess;                                                                                \
  }

// NOLINTEND(bugprone-macro-parentheses)

namespace {

template <class Element>
Element& elementAt(const void* elements, unsigned index) {
  auto& all = stateAt<std::vector<Element>>(elements);
  if (index >= all.size()) refuse("an index past the end of an array");
  return all[index];
}

}  // namespace

STANDIN_NUMBERS(MIntArray, int)
STANDIN_NUMBERS(MUintArray, unsigned)
STANDIN_NUMBERS(MFloatArray, float)
STANDIN_NUMBERS(MDoubleArray, double)
STANDIN_ARRAY(MStringArray, MString, const MString&, MString)
STANDIN_ARRAY(MPointArray, MPoint, const MPoint&, const MPoint&)
STANDIN_ARRAY(MVectorArray, MVector, const MVector&, const MVector&)
STANDIN_ARRAY(MFloatVectorArray, MFloatVector, const MFloatVector&, const MFloatVector&)
STANDIN_ARRAY(MColorArray, MColor, const MColor&, const MColor&)
STANDIN_ARRAY(MDagPathArray, MDagPath, const MDagPath&, const MDagPath&)
STANDIN_ARRAY(MPlugArray, MPlug, const MPlug&, const MPlug&)
STANDIN_OWNS(MObjectArray, fArray, std::vector<MObject>)
STANDIN_ELEMENTS(MObjectArray, fArray, MObject, const MObject&, const MObject&)
STANDIN_OWNS(MTimeArray, fArray, std::vector<MTime>)
STANDIN_ELEMENTS(MTimeArray, fArray, MTime, const MTime&, const MTime&)

MStatus MPointArray::append(double x, double y, double z, double w) { return append(MPoint(x, y, z, w)); }

MStringArray standin::wrap(const Words& words) {
  MStringArray array;
  for (const std::string& word : words) array.append(word.c_str());
  return array;
}

MTypeId::MTypeId(unsigned value) : fId(value) {}
MTypeId::MTypeId(const MTypeId& other) : fId(other.fId) {}
MTypeId::~MTypeId() = default;
unsigned MTypeId::id(MStatus* status) const { return ok(status, fId); }
bool MTypeId::operator==(const MTypeId& other) const { return fId == other.fId; }
bool MTypeId::operator!=(const MTypeId& other) const { return fId != other.fId; }

MColor::~MColor() = default;

MPoint& MPoint::cartesianize() { return *this = MPoint(x / w, y / w, z / w); }

MBoundingBox::MBoundingBox(const MPoint& low, const MPoint& high)
    : data{low.x, low.y, low.z, high.x, high.y, high.z} {}
MBoundingBox::~MBoundingBox() = default;
MPoint MBoundingBox::min() const { return {data[0], data[1], data[2]}; }
MPoint MBoundingBox::max() const { return {data[3], data[4], data[5]}; }

MMatrix::MMatrix() : matrix{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}} {}
MMatrix::MMatrix(const MMatrix&) = default;
MMatrix::~MMatrix() = default;
MMatrix& MMatrix::operator=(const MMatrix&) = default;

MMatrix MMatrix::operator*(const MMatrix& right) const {
  MMatrix result;
  for (unsigned k = 0; k < 16; ++k) {
    const double* row = matrix[k / 4];
    result.matrix[k / 4][k % 4] = row[0] * right.matrix[0][k % 4] + row[1] * right.matrix[1][k % 4] +
                                  row[2] * right.matrix[2][k % 4] + row[3] * right.matrix[3][k % 4];
  }
  return result;
}

/// By Gauss and Jordan's elimination.
MMatrix MMatrix::inverse() const {
  MMatrix left = *this, right;
  for (unsigned k = 0; k < 4; ++k) {
    unsigned best = k;
    for (unsigned row = k; row < 4; ++row)
      best = std::abs(left(row, k)) > std::abs(left(best, k)) ? row : best;
    std::swap(left.matrix[k], left.matrix[best]);
    std::swap(right.matrix[k], right.matrix[best]);
    if (left(k, k) == 0) refuse("to invert a singular matrix");
    for (unsigned row = 0; row < 4; ++row) {
      const double factor = (left(row, k) - (row == k ? 1 : 0)) / left(k, k);
      for (unsigned column = 0; column < 4; ++column) {
        left(row, column) -= factor * left(k, column);
        right(row, column) -= factor * right(k, column);
      }
    }
  }
  return right;
}

MPoint MPoint::operator*(const MMatrix& m) const {
  const auto part = [&](unsigned k) { return x * m(0, k) + y * m(1, k) + z * m(2, k) + w * m(3, k); };
  return {part(0), part(1), part(2), part(3)};
}

MVector MVector::operator*(const MMatrix& m) const {
  const MPoint turned = MPoint(x, y, z, 0) * m;
  return {turned.x, turned.y, turned.z};
}
