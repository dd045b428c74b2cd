// The function sets that make attributes. What only bears on how one is shown is accepted and forgotten.
#include <maya/MFnCompoundAttribute.h>
#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnNumericAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>

#include "standin/api.h"

using namespace standin;

namespace {

MObject newAttribute(MFnBase& set, const MString& name, const MString& brief, Attribute::Type type,
                     double initial, MStatus* status) {
  if (name.length() == 0 || brief.length() == 0) refuse("an attribute that lacks a name");
  const auto made = std::make_shared<Attribute>(textOf(name), textOf(brief), type, initial);
  made->kinds.insert(set.type());
  return adopt(set, made, status);
}

template <class Field>
MStatus assign(const MFnBase& set, Field Attribute::*field, Field value) {
  as<Attribute>(set).*field = value;
  return MS::kSuccess;
}

MStatus accepted(const MFnBase& set) { return statusOf(as<Attribute>(set).is(MFn::kAttribute)); }

}  // namespace

STANDIN_FUNCTION_SET(MFnAttribute, MFn::kAttribute)
MString MFnAttribute::name(MStatus* status) const { return ok(status, as<Attribute>(*this).name.c_str()); }
MStatus MFnAttribute::setArray(bool on) { return assign(*this, &Attribute::is_array, on); }
MStatus MFnAttribute::setHidden(bool on) { return assign(*this, &Attribute::hidden, on); }
MStatus MFnAttribute::setKeyable(bool on) { return assign(*this, &Attribute::keyable, on); }
MStatus MFnAttribute::setStorable(bool on) { return assign(*this, &Attribute::storable, on); }
MStatus MFnAttribute::setWritable(bool on) { return assign(*this, &Attribute::writable, on); }
MStatus MFnAttribute::setUsesArrayDataBuilder(bool on) { return assign(*this, &Attribute::builds, on); }
MStatus MFnAttribute::setDisconnectBehavior(DisconnectBehavior behavior) {
  return assign(*this, &Attribute::on_disconnect, behavior);
}
MStatus MFnAttribute::setChannelBox(bool /*on*/) { return accepted(*this); }
MStatus MFnAttribute::setNiceNameOverride(const MString& /*label*/) { return accepted(*this); }

STANDIN_FUNCTION_SET(MFnCompoundAttribute, MFn::kCompoundAttribute)
MObject MFnCompoundAttribute::create(const MString& full, const MString& brief, MStatus* status) {
  return newAttribute(*this, full, brief, Attribute::kCompound, 0, status);
}
MStatus MFnCompoundAttribute::addChild(const MObject& object) {
  auto& added = as<Attribute>(object);
  if (added.parent != nullptr || added.is_array) refuse("the child attribute " + added.name);
  added.parent = &as<Attribute>(*this);
  added.parent->children.push_back(std::static_pointer_cast<Attribute>(added.shared_from_this()));
  return MS::kSuccess;
}

STANDIN_FUNCTION_SET(MFnEnumAttribute, MFn::kEnumAttribute)
MObject MFnEnumAttribute::create(const MString& full, const MString& brief, short initial, MStatus* status) {
  return newAttribute(*this, full, brief, Attribute::kEnum, initial, status);
}
MStatus MFnEnumAttribute::addField(const MString& /*label*/, short index) {
  return assign<double>(*this, &Attribute::most, index);
}

STANDIN_FUNCTION_SET(MFnMatrixAttribute, MFn::kMatrixAttribute)
MObject MFnMatrixAttribute::create(const MString& full, const MString& brief, Type kind, MStatus* status) {
  if (kind != kDouble) refuse("a matrix attribute of floats");
  return newAttribute(*this, full, brief, Attribute::kMatrix, 0, status);
}

STANDIN_FUNCTION_SET(MFnTypedAttribute, MFn::kTypedAttribute)
MObject MFnTypedAttribute::create(const MString& full, const MString& brief, MFnData::Type kind,
                                  MObject initial, MStatus* status) {
  if (!initial.isNull()) refuse("a typed attribute with a default");
  MObject made = newAttribute(*this, full, brief, Attribute::kTyped, 0, status);
  assign(*this, &Attribute::data_type, kind);
  return made;
}

MObject MFnTypedAttribute::create(const MString& full, const MString& brief, const MTypeId& id,
                                  MObject initial, MStatus* status) {
  if (!maya().data_types.contains(id.id())) refuse("an attribute whose type of data is not registered");
  return create(full, brief, MFnData::kPlugin, initial, status);
}

STANDIN_FUNCTION_SET(MFnNumericAttribute, MFn::kNumericAttribute)
MObject MFnNumericAttribute::create(const MString& full, const MString& brief, MFnNumericData::Type kind,
                                    double initial, MStatus* status) {
  const std::map<MFnNumericData::Type, Attribute::Type> types{{MFnNumericData::kBoolean, Attribute::kBool},
                                                              {MFnNumericData::kInt, Attribute::kInt},
                                                              {MFnNumericData::kDouble, Attribute::kDouble}};
  if (!types.contains(kind)) refuse("the numeric type of " + textOf(full));
  return newAttribute(*this, full, brief, types.at(kind), initial, status);
}
MStatus MFnNumericAttribute::setMin(double value) { return assign(*this, &Attribute::least, value); }
MStatus MFnNumericAttribute::setMax(double value) { return assign(*this, &Attribute::most, value); }
MStatus MFnNumericAttribute::setSoftMin(double /*value*/) { return accepted(*this); }
MStatus MFnNumericAttribute::setSoftMax(double /*value*/) { return accepted(*this); }

STANDIN_FUNCTION_SET(MFnUnitAttribute, MFn::kUnitAttribute)
MObject MFnUnitAttribute::create(const MString& full, const MString& brief, const MAngle& initial,
                                 MStatus* status) {
  return newAttribute(*this, full, brief, Attribute::kAngle, initial.asRadians(), status);
}
MObject MFnUnitAttribute::create(const MString& full, const MString& brief, const MDistance& initial,
                                 MStatus* status) {
  return newAttribute(*this, full, brief, Attribute::kDistance, initial.asCentimeters(), status);
}
MObject MFnUnitAttribute::create(const MString& full, const MString& brief, Type kind, double initial,
                                 MStatus* status) {
  if (kind != kTime || initial != 0) refuse("the unit attribute " + textOf(full));
  return newAttribute(*this, full, brief, Attribute::kTime, 0, status);
}
MStatus MFnUnitAttribute::setMin(const MAngle& value) {
  return assign(*this, &Attribute::least, value.asRadians());
}
MStatus MFnUnitAttribute::setMax(const MAngle& value) {
  return assign(*this, &Attribute::most, value.asRadians());
}
MStatus MFnUnitAttribute::setMin(const MDistance& value) {
  return assign(*this, &Attribute::least, value.asCentimeters());
}
MStatus MFnUnitAttribute::setMax(const MDistance& value) {
  return assign(*this, &Attribute::most, value.asCentimeters());
}
MStatus MFnUnitAttribute::setSoftMin(const MAngle& /*value*/) { return accepted(*this); }
MStatus MFnUnitAttribute::setSoftMax(const MAngle& /*value*/) { return accepted(*this); }
MStatus MFnUnitAttribute::setSoftMin(const MDistance& /*value*/) { return accepted(*this); }
MStatus MFnUnitAttribute::setSoftMax(const MDistance& /*value*/) { return accepted(*this); }
