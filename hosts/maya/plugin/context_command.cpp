#include <maya/MAngle.h>
#include <maya/MDistance.h>
#include <maya/MToolsInfo.h>

#include "plugin/flags.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"

namespace jostle::maya {

MPxContext* ContextCommand::makeObj() { return context_ = new ToolContext; }

MStatus ContextCommand::appendSyntax() {
  MSyntax flags = syntax();  // which refers to the command's own
  addFlags(flags, kForAll);
  return flags.addFlag("-m", "-mode", MSyntax::kString);
}

MStatus ContextCommand::doEditFlags() {
  return guarded([&] {
    const MArgParser flags = parser();
    readFlags(flags, kForAll, session().options);
    savePreferences(session().options);
    if (session().tool != nullptr) session().tool->invalidate();
    if (context_ == nullptr) return;
    if (flags.isFlagSet("-m")) {
      const std::string mode = toString(flags.flagArgumentString("-m", 0));
      const auto index = std::find(kToolNames.begin(), kToolNames.end(), mode) - kToolNames.begin();
      if (index == std::ssize(kToolNames)) throw InputError("mode must be move, rotate, scale or pour");
      context_->setTool(static_cast<Tool>(index));
    }
    MToolsInfo::setDirtyFlag(*context_);
  });
}

MStatus ContextCommand::doQueryFlags() {
  return guarded([&] {
    const MArgParser flags = parser();
    Options& options = session().options;
    if (context_ != nullptr && flags.isFlagSet("-m")) {
      setResult(MString(kToolNames.at(static_cast<std::size_t>(context_->tool()))));
    }
    for (const Option& option : allOptions()) {
      if (!flags.isFlagSet(flagOf(option).asChar())) continue;
      if (option.kind == Option::kText) {
        setResult(toMaya(option.text(options)));
        continue;
      }
      const double number = option.number(options);
      if (option.kind == Option::kSwitch) setResult(number != 0);
      if (option.kind == Option::kWhole) setResult(static_cast<int>(number));
      if (option.kind == Option::kNumber) setResult(number);
      if (option.kind == Option::kDistance) setResult(MDistance::internalToUI(number));
      if (option.kind == Option::kAngle) setResult(MAngle::internalToUI(number));
    }
  });
}

}  // namespace jostle::maya
