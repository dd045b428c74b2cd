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
  flags.addFlag("-rfr", "-refresh");
  flags.addFlag("-rsz", "-resizing", MSyntax::kBoolean);
  return flags.addFlag("-m", "-mode", MSyntax::kString);
}

MStatus ContextCommand::doEditFlags() {
  return guarded([&] {
    const MArgParser flags = parser();
    if (context_ != nullptr && flags.isFlagSet("-rsz"))
      context_->state().setResizing(flags.flagArgumentBool("-rsz", 0));
    const bool has_options = readFlags(flags, kForAll, session().options);
    if (session().tool != nullptr) session().tool->state().sceneChanged();  // which is all that -refresh asks
    if (!has_options && !flags.isFlagSet("-m")) return;
    savePreferences(session().options);
    if (context_ == nullptr) return;
    if (flags.isFlagSet("-m")) {
      const std::string mode = toString(flags.flagArgumentString("-m", 0));
      const auto index = std::find(kToolNames.begin(), kToolNames.end(), mode) - kToolNames.begin();
      if (index == std::ssize(kToolNames))
        throw InputError("mode must be place, move, rotate, scale or pour");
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
      setResult(MString(kToolNames.at(static_cast<std::size_t>(context_->state().tool()))));
    }
    for (const Option& option : allOptions()) {
      if (!flags.isFlagSet(flagOf(option).asChar())) continue;
      const ControlValue value = option.get(options);
      if (const auto* text = std::get_if<std::string>(&value)) {
        setResult(toMaya(*text));
      } else if (const auto* on = std::get_if<bool>(&value)) {
        setResult(*on);
      } else if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        setResult(static_cast<int>(*whole));
      } else if (option.spec.unit == ControlUnit::kDistance) {
        setResult(MDistance::internalToUI(toNumber(value)));
      } else if (option.spec.unit == ControlUnit::kAngle) {
        setResult(MAngle::internalToUI(toNumber(value)));
      } else {
        setResult(toNumber(value));
      }
    }
  });
}

}  // namespace jostle::maya
