// The list that the fake of Maya's commands reads must be what the plug-in registers.
#include <fstream>
#include <iterator>

#include "fixture.h"

namespace standin {
namespace {

void listFlags(const std::string& command, const Syntax& syntax, std::set<std::string>& lines) {
  const std::map<MSyntax::MArgType, const char*> words{
      {MSyntax::kBoolean, " bool"},      {MSyntax::kLong, " long"},   {MSyntax::kDouble, " double"},
      {MSyntax::kDistance, " distance"}, {MSyntax::kAngle, " angle"}, {MSyntax::kString, " string"}};
  lines.insert("command " + command);
  for (const Flag& flag : syntax.flags) {
    std::string line = "flag " + command + ' ' + flag.name + ' ' + flag.brief;
    for (const MSyntax::MArgType type : flag.types) line += words.at(type);
    lines.insert(flag.multi ? line + " multi" : line);
  }
}

std::string registeredSurface() {
  std::set<std::string> lines;
  for (const auto& [name, command] : maya().commands) listFlags(name, command.syntax, lines);
  for (const auto& [name, command] : maya().context_commands) listFlags(name, syntaxOf(command), lines);
  const std::shared_ptr<NodeType> inherited = builtInType("transform");
  for (const auto& [name, type] : maya().types) {
    for (const auto& attribute : type->attributes) {
      const bool is_mayas =
          type->kinds.contains(MFn::kDagNode) && inherited->find(attribute->name) != nullptr;
      if (type->create != nullptr && !is_mayas)
        lines.insert("attribute " + name + ' ' + attribute->name + ' ' + attribute->brief);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

using Surface = InMaya;

TEST_F(Surface, TheListIsWhatThePluginRegisters) {
  std::ifstream file(JOSTLE_SURFACE);
  const std::string listed(std::istreambuf_iterator<char>(file), {}), registered = registeredSurface();
  if (listed == registered) return;
  const std::string right = JOSTLE_BUILD "/plugin_surface.txt";
  std::ofstream(right) << registered;
  ADD_FAILURE() << JOSTLE_SURFACE << " is not what the plug-in registers. The right text is in " << right;
}

/// Binary scenes store them.
TEST_F(Surface, TheTypeIdsNeverChange) {
  EXPECT_EQ(maya().types.at("jostleSchool")->id, 0x74a50);
  EXPECT_EQ(maya().types.at("jostleFish")->id, 0x74a51);
  EXPECT_EQ(maya().types.at("jostleLabels")->id, 0x74a52);
  EXPECT_EQ(maya().types.at("jostleSpray")->id, 0x74a57);
}

}  // namespace
}  // namespace standin
