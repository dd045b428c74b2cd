#include "plugin/flags.h"

#include <maya/MAngle.h>
#include <maya/MArgDatabase.h>
#include <maya/MDistance.h>

#include "plugin/support.h"

namespace jostle::maya {
namespace {

constexpr int kPreferencesVersion = 1;
constexpr const char* kVersionVariable = "jostle_version";

bool takes(Use use, const Option& option) { return use == kForAll || (option.uses & use) != 0; }

MString variableOf(const Option& option) { return MString("jostle_") + option.spec.name; }

bool arePreferencesNewer() { return MGlobal::optionVarIntValue(kVersionVariable) > kPreferencesVersion; }

MSyntax::MArgType typeOf(const ControlSpec& spec) {
  if (spec.kind == ControlKind::kSwitch) return MSyntax::kBoolean;
  if (spec.kind == ControlKind::kWhole) return MSyntax::kLong;
  if (spec.kind == ControlKind::kText) return MSyntax::kString;
  if (spec.unit == ControlUnit::kDistance) return MSyntax::kDistance;
  return spec.unit == ControlUnit::kAngle ? MSyntax::kAngle : MSyntax::kDouble;
}

double numberFlag(const MArgParser& parser, const char* flag, MSyntax::MArgType type, unsigned index = 0) {
  MStatus status;
  double number = 0;
  if (type == MSyntax::kBoolean) number = parser.flagArgumentBool(flag, index, &status) ? 1 : 0;
  if (type == MSyntax::kLong) number = parser.flagArgumentInt(flag, index, &status);
  if (type == MSyntax::kDouble) number = parser.flagArgumentDouble(flag, index, &status);
  if (type == MSyntax::kDistance) number = parser.flagArgumentMDistance(flag, index, &status).asCentimeters();
  if (type == MSyntax::kAngle) number = parser.flagArgumentMAngle(flag, index, &status).asRadians();
  check(status, std::string("read the flag ") + flag);
  return number;
}

std::optional<Vec3> tripleFlag(const MArgParser& parser, const char* flag, MSyntax::MArgType type) {
  if (!parser.isFlagSet(flag)) return std::nullopt;
  return Vec3{numberFlag(parser, flag, type, 0), numberFlag(parser, flag, type, 1),
              numberFlag(parser, flag, type, 2)};
}

}  // namespace

MString flagOf(const Option& option) { return MString("-") + option.spec.aliases.maya_short; }

void addFlags(MSyntax& syntax, Use use) {
  for (const Option& option : allOptions()) {
    if (!takes(use, option)) continue;
    syntax.addFlag(flagOf(option).asChar(), (MString("-") + option.spec.name).asChar(), typeOf(option.spec));
  }
}

MStatus withArguments(const MSyntax& syntax, const MArgList& args,
                      const std::function<void(const MArgParser&)>& work) {
  MStatus status;
  const MArgDatabase parser(syntax, args, &status);
  return status ? guarded([&] { work(parser); }) : status;
}

bool readFlags(const MArgParser& parser, Use use, Options& options) {
  bool any = false;
  Options read = options;
  for (const Option& option : allOptions()) {
    const MString flag = flagOf(option);
    if (!takes(use, option) || !parser.isFlagSet(flag.asChar())) continue;
    any = true;
    if (option.spec.kind == ControlKind::kText) {
      option.set(read, toString(parser.flagArgumentString(flag.asChar(), 0)));
    } else {
      option.set(read, numberFlag(parser, flag.asChar(), typeOf(option.spec)));
    }
  }
  options = read;
  return any;
}

std::optional<Vec3> pointFlag(const MArgParser& parser, const char* flag) {
  return tripleFlag(parser, flag, MSyntax::kDistance);
}

std::optional<Vec3> vectorFlag(const MArgParser& parser, const char* flag) {
  return tripleFlag(parser, flag, MSyntax::kDouble);
}

void forEachUse(const MArgParser& parser, const char* flag,
                const std::function<void(const MArgList&)>& read) {
  for (unsigned k = 0; k < parser.numberOfFlagUses(flag); ++k) {
    MArgList list;
    check(parser.getFlagArgumentList(flag, k, list), std::string("read the flag ") + flag);
    read(list);
  }
}

Options loadPreferences() {
  Options options;
  if (arePreferencesNewer()) {
    MGlobal::displayWarning("Jostle: the tool settings were saved by a newer Jostle, so they are left alone");
    return options;
  }
  for (const Option& option : allOptions()) {
    if (!MGlobal::optionVarExists(variableOf(option))) continue;
    if (option.spec.kind == ControlKind::kText) {
      guarded([&] { option.set(options, toString(MGlobal::optionVarStringValue(variableOf(option)))); });
    } else {
      guarded([&] { option.set(options, MGlobal::optionVarDoubleValue(variableOf(option))); });
    }
  }
  return options;
}

void savePreferences(const Options& options) {
  if (arePreferencesNewer()) return;
  MGlobal::setOptionVarValue(kVersionVariable, kPreferencesVersion);
  for (const Option& option : allOptions()) {
    if (option.spec.kind == ControlKind::kText) {
      MGlobal::setOptionVarValue(variableOf(option), toMaya(std::get<std::string>(option.get(options))));
    } else {
      MGlobal::setOptionVarValue(variableOf(option), toNumber(option.get(options)));
    }
  }
}

}  // namespace jostle::maya
