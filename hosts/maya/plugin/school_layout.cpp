#include "plugin/school_layout.h"

#include <maya/MArgDatabase.h>

#include "core/controls.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

class LayoutCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-g", "-group", MSyntax::kString);
    result.addFlag("-o", "-override");
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    MStatus status;
    const MArgDatabase parser(syntax(), args, &status);
    if (!status) return status;
    return guarded([&] {
      std::vector<std::string> names;
      if (parser.isFlagSet("-o")) {
        for (const ControlSpec& spec : overrideAttributes()) names.emplace_back(spec.aliases.maya);
      } else if (parser.isFlagSet("-g")) {
        names = attributesIn(toString(parser.flagArgumentString("-g", 0)));
      } else {
        names = attributeGroups();
      }
      setResult(toMaya(names));
    });
  }
};

}  // namespace

CommandSpec layoutCommand() {
  return {"jostleLayout", []() -> void* { return new LayoutCommand; }, LayoutCommand::newSyntax};
}

}  // namespace jostle::maya
