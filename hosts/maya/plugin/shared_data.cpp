#include "plugin/shared_data.h"

#include <maya/MFnPluginData.h>

#include "plugin/support.h"

namespace jostle::maya {

void SharedData::copy(const MPxData& other) {
  if (other.typeId() == typeId()) content_ = static_cast<const SharedData&>(other).content_;
}

MTypeId SharedData::typeId() const { return {kSharedDataId}; }

MObject SharedData::wrap(std::any content) {
  MStatus status;
  MFnPluginData data;
  MObject made = data.create(MTypeId(kSharedDataId), &status);
  check(status, "make a school's data");
  auto* ours = static_cast<SharedData*>(data.data());
  if (ours == nullptr) throw InputError("could not fill a school's data");
  ours->content_ = std::move(content);
  return made;
}

std::any SharedData::unwrap(const MObject& data) {
  if (data.isNull()) return {};
  MStatus status;
  const MFnPluginData reader(data, &status);
  const MPxData* found = status ? reader.constData() : nullptr;
  if (found == nullptr || !(found->typeId() == MTypeId(kSharedDataId))) return {};
  return static_cast<const SharedData*>(found)->content_;
}

}  // namespace jostle::maya
