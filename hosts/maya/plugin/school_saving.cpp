#include "plugin/school_saving.h"

#include <maya/MArgList.h>

#include "jostle/shot_files.h"
#include "plugin/query_command.h"
#include "plugin/school_keys.h"
#include "plugin/school_species.h"

namespace jostle::maya {
namespace {

/// The engine is given Maya's internal unit, whatever unit the scene shows.
constexpr double kMetresPerCentimetre = 0.01;

std::filesystem::path fileNamed(const MString& name) {
  const std::string text = toString(name);
  return std::u8string(text.begin(), text.end());
}

SchoolToSave schoolToSave(SchoolNode& node, const Shot& shot, const MArgParser& parser) {
  SchoolToSave school{toString(node.name()), &shot};
  school.settings["splashes"] = node.currentInputs().controls.at("splashes") != 0;
  for (unsigned k = 0; k < parser.numberOfFlagUses("-fi"); ++k) {
    MArgList pair;
    check(parser.getFlagArgumentList("-fi", k, pair), "read the flag -fish");
    if (&SchoolNode::named(toString(pair.asString(0))) != &node) continue;
    school.files["fish"] = fileNamed(pair.asString(1));
    school.settings["fish_forward"] = Vec3{1, 0, 0};
  }
  return school;
}

MSyntax savingSyntax() {
  MSyntax result;
  result.addFlag("-fl", "-file", MSyntax::kString);
  result.addFlag("-f", "-first", MSyntax::kLong);
  result.addFlag("-l", "-last", MSyntax::kLong);
  result.addFlag("-fi", "-fish", MSyntax::kString, MSyntax::kString);
  result.makeFlagMultiUse("-fi");
  result.addArg(MSyntax::kString);
  return result;
}

MStringArray saveShot(const MArgParser& parser) {
  if (!parser.isFlagSet("-fl") || !parser.isFlagSet("-f") || !parser.isFlagSet("-l"))
    throw InputError("it needs -file, -first and -last");
  const BakeSettings bake{parser.flagArgumentInt("-f", 0), parser.flagArgumentInt("-l", 0), framesASecond(),
                          kMetresPerCentimetre};
  SchoolNode& node = SchoolNode::named(toString(parser.commandArgumentString(0)));
  refreshKeys(node, Resample::kAll);
  std::vector<std::string> written;
  Simulation().withShots(node.currentInputs(), [&](const Simulation::Shots& shots) {
    // The named school yields to the others, so it comes last in their order, but must be saved first.
    std::vector<SchoolToSave> schools;
    for (SchoolNode* one : inYieldingOrder(node)) {
      const Shot& shot = shots.at(reinterpret_cast<std::uintptr_t>(one));
      schools.insert(schools.begin(), schoolToSave(*one, shot, parser));
    }
    for (const auto& file : saveSettings(fileNamed(parser.flagArgumentString("-fl", 0)), schools, bake)) {
      const std::u8string name = file.generic_u8string();
      written.emplace_back(name.begin(), name.end());
    }
  });
  return toMaya(written);
}

}  // namespace

CommandSpec saveSettingsCommand() { return QueryCommand<saveShot>::spec("jostleSaveSettings", savingSyntax); }

}  // namespace jostle::maya
