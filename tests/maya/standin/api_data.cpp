// A plug-in's own types of data.
#define MNoVersionString
#define MNoPluginEntry
#include <maya/MFnPlugin.h>
#include <maya/MFnPluginData.h>
#include <maya/MPxData.h>

#include "standin/api.h"

using namespace standin;

namespace {

struct PluginData : Entity {
  PluginData(unsigned its_id, MPxData* made) : Entity({MFn::kPluginData}), id(its_id), user(made) {
    countCall("data made");
  }
  PluginData(const PluginData&) = delete;
  PluginData& operator=(const PluginData&) = delete;
  ~PluginData() override { countCall("data freed"); }

  unsigned id;
  std::unique_ptr<MPxData> user;
};

}  // namespace

MStatus MFnPlugin::registerData(const MString& name, const MTypeId& id, MCreatorFunction create,
                                MPxData::Type /*kind*/) {
  return statusOf(textOf(name) != maya().taken_name && maya().data_types.emplace(id.id(), create).second);
}

MStatus MFnPlugin::deregisterData(const MTypeId& id) {
  if (calls("data made") != calls("data freed")) refuse("to deregister a type of data that is still alive");
  return statusOf(maya().data_types.erase(id.id()) > 0);
}

MPxData::MPxData() = default;
MPxData::~MPxData() = default;

STANDIN_FUNCTION_SET(MFnPluginData, MFn::kPluginData)

MObject MFnPluginData::create(const MTypeId& id, MStatus* status) {
  if (!maya().data_types.contains(id.id())) refuse("data of a type that is not registered");
  auto* made = static_cast<MPxData*>(maya().data_types.at(id.id())());
  return adopt(*this, std::make_shared<PluginData>(id.id(), made), status);
}

MTypeId MFnPluginData::typeId(MStatus* status) const { return ok(status, as<PluginData>(*this).id); }

/// Maya copies data whenever it likes, so a reader is given a copy.
const MPxData* MFnPluginData::constData(MStatus* status) const {
  const PluginData& original = as<PluginData>(*this);
  const auto twin =
      std::make_shared<PluginData>(original.id, static_cast<MPxData*>(maya().data_types.at(original.id)()));
  twin->user->copy(*original.user);
  attached(*this).entity = twin;
  return ok(status, twin->user.get());
}

MPxData* MFnPluginData::data(MStatus* status) { return ok(status, as<PluginData>(*this).user.get()); }
