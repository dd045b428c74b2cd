#include "plugin/school_layout.h"

#include "core/controls.h"
#include "plugin/query_command.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

MSyntax layoutSyntax() {
  MSyntax result;
  result.addFlag("-g", "-group", MSyntax::kString);
  result.addFlag("-o", "-override");
  return result;
}

MStringArray listLayout(const MArgParser& parser) {
  std::vector<std::string> names;
  if (parser.isFlagSet("-o")) {
    for (const ControlSpec& spec : overrideAttributes()) names.emplace_back(spec.aliases.maya);
  } else if (parser.isFlagSet("-g")) {
    names = attributesIn(toString(parser.flagArgumentString("-g", 0)));
  } else {
    names = attributeGroups();
  }
  return toMaya(names);
}

}  // namespace

CommandSpec layoutCommand() { return QueryCommand<listLayout>::spec("jostleLayout", layoutSyntax); }

}  // namespace jostle::maya
