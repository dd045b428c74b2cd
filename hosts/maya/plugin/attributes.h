// Makes, reads and writes the kinds of attribute that several of our nodes have.
#pragma once

#include <maya/MArrayDataHandle.h>
#include <maya/MDataBlock.h>
#include <maya/MDataHandle.h>
#include <maya/MFnData.h>
#include <maya/MObject.h>

#include <functional>
#include <vector>

namespace jostle::maya {

MObject choice(const char* name, const char* brief, short usual, std::initializer_list<const char*> fields);
MObject matrix(const char* name, const char* brief);
MObject frame(const char* name, const char* brief);
/// It is forgotten when its source goes, and never saved.
MObject geometry(const char* name, const char* brief, MFnData::Type type);
MObject list(const char* name, const char* brief, const std::vector<MObject>& children);
/// It holds SharedData.
MObject shared(const char* name, const char* brief);
MObject output(const char* name, const char* brief, MFnData::Type type = MFnData::kDynArrayAttrs);
/// An array of meshes, for `setMeshes`.
MObject meshOutputs(const char* name, const char* brief);

/// Fills the array with the mesh data that `make` returns for each index, and marks it clean.
void setMeshes(MDataBlock& data, const MObject& attribute, std::size_t count,
               const std::function<MObject(std::size_t)>& make);

/// Calls `visit` with the logical index and the handle of each element. Maya promises no order.
template <class Visit>
void forEachElement(MDataBlock& data, const MObject& attribute, const Visit& visit) {
  MArrayDataHandle array = data.inputArrayValue(attribute);
  for (unsigned k = 0; k < array.elementCount(); ++k) {
    array.jumpToArrayElement(k);
    MDataHandle element = array.inputValue();
    visit(static_cast<int>(array.elementIndex()), element);
  }
}

}  // namespace jostle::maya
