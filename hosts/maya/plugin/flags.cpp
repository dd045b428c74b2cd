#include "plugin/flags.h"

#include <maya/MAngle.h>
#include <maya/MDistance.h>

#include "plugin/support.h"

namespace jostle::maya {
namespace {

constexpr int kPreferencesVersion = 1;
constexpr const char* kVersionVariable = "jostle_version";

bool takes(Use use, const Option& option) { return use == kForAll || (option.uses & use) != 0; }

MString variableOf(const Option& option) { return MString("jostle_") + option.name; }

bool arePreferencesNewer() { return MGlobal::optionVarIntValue(kVersionVariable) > kPreferencesVersion; }

double numberFlag(const MArgParser& parser, const char* flag, Option::Kind kind, unsigned index = 0) {
  MStatus status;
  double number = 0;
  if (kind == Option::kSwitch) number = parser.flagArgumentBool(flag, index, &status) ? 1 : 0;
  if (kind == Option::kWhole) number = parser.flagArgumentInt(flag, index, &status);
  if (kind == Option::kNumber) number = parser.flagArgumentDouble(flag, index, &status);
  if (kind == Option::kDistance) number = parser.flagArgumentMDistance(flag, index, &status).asCentimeters();
  if (kind == Option::kAngle) number = parser.flagArgumentMAngle(flag, index, &status).asRadians();
  check(status, std::string("read the flag ") + flag);
  return number;
}

std::optional<Vec3> tripleFlag(const MArgParser& parser, const char* flag, Option::Kind kind) {
  if (!parser.isFlagSet(flag)) return std::nullopt;
  return Vec3{numberFlag(parser, flag, kind, 0), numberFlag(parser, flag, kind, 1),
              numberFlag(parser, flag, kind, 2)};
}

}  // namespace

MString flagOf(const Option& option) { return MString("-") + option.brief; }

void addFlags(MSyntax& syntax, Use use) {
  constexpr std::array kTypes{MSyntax::kBoolean,  MSyntax::kLong,  MSyntax::kDouble,
                              MSyntax::kDistance, MSyntax::kAngle, MSyntax::kString};
  for (const Option& option : allOptions()) {
    if (!takes(use, option)) continue;
    syntax.addFlag(flagOf(option).asChar(), (MString("-") + option.name).asChar(), kTypes[option.kind]);
  }
}

void readFlags(const MArgParser& parser, Use use, Options& options) {
  Options read = options;
  for (const Option& option : allOptions()) {
    const MString flag = flagOf(option);
    if (!takes(use, option) || !parser.isFlagSet(flag.asChar())) continue;
    if (option.kind == Option::kText) {
      option.text(read) = toString(parser.flagArgumentString(flag.asChar(), 0));
    } else {
      option.setNumber(read, numberFlag(parser, flag.asChar(), option.kind));
    }
  }
  options = read;
}

std::optional<Vec3> pointFlag(const MArgParser& parser, const char* flag) {
  return tripleFlag(parser, flag, Option::kDistance);
}

std::optional<Vec3> vectorFlag(const MArgParser& parser, const char* flag) {
  return tripleFlag(parser, flag, Option::kNumber);
}

Options loadPreferences() {
  Options options;
  if (arePreferencesNewer()) {
    MGlobal::displayWarning("Jostle: the tool settings were saved by a newer Jostle, so they are left alone");
    return options;
  }
  for (const Option& option : allOptions()) {
    if (!MGlobal::optionVarExists(variableOf(option))) continue;
    if (option.kind == Option::kText) {
      option.text(options) = toString(MGlobal::optionVarStringValue(variableOf(option)));
    } else {
      guarded([&] { option.setNumber(options, MGlobal::optionVarDoubleValue(variableOf(option))); });
    }
  }
  return options;
}

void savePreferences(const Options& options) {
  if (arePreferencesNewer()) return;
  MGlobal::setOptionVarValue(kVersionVariable, kPreferencesVersion);
  Options copy = options;
  for (const Option& option : allOptions()) {
    if (option.kind == Option::kText) {
      MGlobal::setOptionVarValue(variableOf(option), toMaya(option.text(copy)));
    } else {
      MGlobal::setOptionVarValue(variableOf(option), option.number(options));
    }
  }
}

}  // namespace jostle::maya
