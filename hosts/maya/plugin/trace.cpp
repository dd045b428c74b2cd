#include "plugin/trace.h"

#include <utility>

#include "core/text.h"
#include "plugin/flags.h"
#include "plugin/session.h"

namespace jostle::maya {
namespace {

/// A log that nobody stops must not fill the memory.
constexpr std::size_t kMostTraceLines = 100'000;

class TraceCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-r", "-record", MSyntax::kBoolean);
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    return withArguments(syntax(), args, [&](const MArgParser& parser) {
      if (parser.isFlagSet("-r")) {
        session().is_tracing = parser.flagArgumentBool("-r", 0);
      } else {
        setResult(toMaya(std::exchange(session().trace, {})));
      }
    });
  }
};

}  // namespace

void trace(const char* word, std::optional<Vec3> numbers) {
  std::vector<std::string>& lines = session().trace;
  if (!session().is_tracing || lines.size() == kMostTraceLines) return;
  lines.emplace_back(word);
  if (numbers) lines.back() += ' ' + toText(std::array{numbers->x, numbers->y, numbers->z});
}

CommandSpec traceCommand() {
  return {"jostleTrace", []() -> void* { return new TraceCommand; }, TraceCommand::newSyntax};
}

}  // namespace jostle::maya
