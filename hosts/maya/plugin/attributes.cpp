#include "plugin/attributes.h"

#include <maya/MArrayDataBuilder.h>
#include <maya/MFnCompoundAttribute.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>
#include <maya/MTypeId.h>

#include "plugin/support.h"

namespace jostle::maya {

MObject choice(const char* name, const char* brief, short usual, std::initializer_list<const char*> fields) {
  MFnEnumAttribute attribute;
  MObject made = attribute.create(name, brief, usual);
  short index = 0;
  for (const char* field : fields) attribute.addField(field, index++);
  attribute.setChannelBox(true);
  return made;
}

MObject matrix(const char* name, const char* brief) { return MFnMatrixAttribute().create(name, brief); }

MObject frame(const char* name, const char* brief) {
  return MFnUnitAttribute().create(name, brief, MFnUnitAttribute::kTime, 0.0);
}

MObject geometry(const char* name, const char* brief, MFnData::Type type) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, type);
  attribute.setStorable(false);
  attribute.setDisconnectBehavior(MFnAttribute::kReset);
  return made;
}

MObject list(const char* name, const char* brief, const std::vector<MObject>& children) {
  MFnCompoundAttribute attribute;
  MObject made = attribute.create(name, brief);
  for (const MObject& child : children) attribute.addChild(child);
  attribute.setArray(true);
  return made;
}

MObject shared(const char* name, const char* brief) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, MTypeId(kSharedDataId));
  attribute.setStorable(false);
  attribute.setHidden(true);
  return made;
}

MObject output(const char* name, const char* brief, MFnData::Type type) {
  MFnTypedAttribute attribute;
  MObject made = attribute.create(name, brief, type);
  attribute.setStorable(false);
  attribute.setWritable(false);
  return made;
}

MObject meshOutputs(const char* name, const char* brief) {
  MObject made = output(name, brief, MFnData::kMesh);
  MFnAttribute attribute(made);
  attribute.setArray(true);
  attribute.setUsesArrayDataBuilder(true);
  return made;
}

void setMeshes(MDataBlock& data, const MObject& attribute, std::size_t count,
               const std::function<MObject(std::size_t)>& make) {
  MArrayDataHandle meshes = data.outputArrayValue(attribute);
  MArrayDataBuilder builder(&data, attribute, static_cast<unsigned>(count));
  for (std::size_t k = 0; k < count; ++k) builder.addElement(static_cast<unsigned>(k)).set(make(k));
  meshes.set(builder);
  meshes.setAllClean();
  data.setClean(attribute);
}

}  // namespace jostle::maya
