#include "plugin/commands.h"

#include <maya/MAngle.h>
#include <maya/MDistance.h>

#include "core/actions.h"
#include "core/algebra.h"
#include "core/auditing.h"
#include "core/copies.h"
#include "core/gesture.h"
#include "core/text.h"
#include "plugin/command.h"

namespace jostle::maya {
namespace {

template <Tool kTool>
struct Dragging {
  static constexpr auto kUse = static_cast<Use>(kTool == Tool::kPlace ? kForDrags | kForPlacing : kForDrags);

  static void addOwnFlags(MSyntax& syntax) {
    if (kTool == Tool::kPlace) {
      addTriple(syntax, "-o", "-origin", MSyntax::kDistance);
      addTriple(syntax, "-d", "-direction", MSyntax::kDouble);
      syntax.addFlag("-sp", "-spin", MSyntax::kAngle);
      return;
    }
    syntax.addFlag("-th", "-through", MSyntax::kBoolean);
    addTriple(syntax, "-p", "-pivot", MSyntax::kDistance);
    if (kTool == Tool::kMove) {
      addTriple(syntax, "-o", "-offset", MSyntax::kDistance);
      addTriple(syntax, "-w", "-within", MSyntax::kDouble);
      syntax.makeFlagMultiUse("-w");
    } else if (kTool == Tool::kRotate) {
      addTriple(syntax, "-ax", "-axis", MSyntax::kDouble);
      syntax.addFlag("-a", "-angle", MSyntax::kAngle);
    } else {
      addTriple(syntax, "-f", "-factors", MSyntax::kDouble);
    }
  }

  static Wish wishOf(const Call& call) {
    const MArgParser& parser = call.parser;
    Wish wish;
    if (kTool == Tool::kPlace) {
      wish.ray = {needed(pointFlag(parser, "-o"), "-origin"), needed(vectorFlag(parser, "-d"), "-direction")};
      wish.angle = parser.isFlagSet("-sp") ? parser.flagArgumentMAngle("-sp", 0).asRadians() : 0;
      wish.align = call.options.align;
      return wish;
    }
    wish.through = call.isOn("-th");
    if (kTool == Tool::kMove) {
      wish.offset = needed(pointFlag(parser, "-o"), "-offset");
      forEachUse(parser, "-w", [&](const MArgList& list) {
        wish.within.push_back({list.asDouble(0), list.asDouble(1), list.asDouble(2)});
      });
    } else if (kTool == Tool::kRotate) {
      if (!parser.isFlagSet("-a")) throw InputError("the flag -angle is missing");
      wish.axis = vectorFlag(parser, "-ax").value_or(call.host.up());
      wish.angle = parser.flagArgumentMAngle("-a", 0).asRadians();
    } else {
      wish.factors = needed(vectorFlag(parser, "-f"), "-factors");
    }
    return wish;
  }

  /// The status, and then the shapes that stopped it.
  static Result run(Call& call) {
    constexpr std::array kStatusNames{"reached", "blocked", "unfinished"};
    const std::vector<Path> objects = call.objects();
    std::optional<Vec3> pivot;
    if (kTool != Tool::kPlace) {
      pivot = pointFlag(call.parser, "-p");
      if (pivot) call.options.each_pivot = false;
      if (!pivot) pivot = column(handleFrame(call.host, objects, kTool, call.options), 3);
    }
    call.options.budget_ms = 0;
    Gesture gesture(call.host, objects, kTool, call.options, pivot);
    gesture.play(wishOf(call));
    if (!gesture.refusal().empty()) throw InputError(gesture.refusal());
    call.edit = gesture.finish(call.progress);
    if (!call.edit.empty()) session().history.noteMove(gesture.stride());
    Result result = gesture.touched();
    result.insert(result.begin(), kStatusNames.at(static_cast<std::size_t>(gesture.result().status)));
    return result;
  }
};

template <Action kAction>
struct Acting {
  static constexpr Use kUse = kAction == Action::kSettle ? kForSettling
                              : kAction == Action::kDrop ? kForDropping
                                                         : kForLooking;
  static void addOwnFlags(MSyntax& /*syntax*/) {}
  static Result run(Call& call) {
    Workspace workspace(call.host, call.objects(), call.options);
    Result helped = perform(kAction, call.host, workspace, call.options, call.progress);
    call.edit = workspace.commit(call.host);
    return helped;
  }
};

struct Repeating {
  static constexpr Use kUse = kForLooking;
  static void addOwnFlags(MSyntax& syntax) {
    syntax.addFlag("-n", "-count", MSyntax::kLong);
    addTriple(syntax, "-o", "-offset", MSyntax::kDistance);
  }
  static Result run(Call& call) {
    const int count = call.parser.isFlagSet("-n") ? call.parser.flagArgumentInt("-n", 0) : 1;
    const std::optional<Vec3> offset = pointFlag(call.parser, "-o");
    MStringArray names;
    call.parser.getObjects(names);
    if (!offset && names.length() > 0) throw InputError("objects that are named need the flag -offset");
    History& history = session().history;
    call.edit = offset ? repeatBy(call.host, call.objects(), translation(*offset), count, call.options,
                                  history, call.progress)
                       : repeatLatest(call.host, count, call.options, history, call.progress);
    return call.edit.paths();
  }
};

struct Swapping {
  static constexpr Use kUse = kForLooking;
  static void addOwnFlags(MSyntax& /*syntax*/) {}
  static Result run(Call& call) {
    Result made;
    call.edit = swapForLead(call.host, call.objects(), call.options, made, call.progress);
    return made;
  }
};

/// It does what the current tool's handle would, so unlike the others it takes the tools' options.
struct Typing {
  static constexpr Use kUse = kForTools;
  static constexpr std::array kFlags{"-x", "-y", "-z"};

  static void addOwnFlags(MSyntax& syntax) {
    syntax.setObjectType(MSyntax::kNone);
    syntax.addFlag("-x", "-valueX", MSyntax::kDouble);
    syntax.addFlag("-y", "-valueY", MSyntax::kDouble);
    syntax.addFlag("-z", "-valueZ", MSyntax::kDouble);
    syntax.addFlag("-a", "-absolute", MSyntax::kBoolean);
  }
  static Result run(Call& call) {
    ToolContext* context = session().tool;
    if (context == nullptr || !hasHandle(context->state().tool()))
      throw InputError("choose Jostle's Move, Rotate or Scale tool first");
    context->state().interrupt();
    const Tool tool = context->state().tool();
    const double unit = tool == Tool::kMove     ? MDistance::uiToInternal(1)
                        : tool == Tool::kRotate ? MAngle(1, MAngle::uiUnit()).asRadians()
                                                : 1;
    Typed typed{.absolute = call.isOn("-a")};
    for (std::size_t k = 0; k < kFlags.size(); ++k) {
      if (call.parser.isFlagSet(kFlags[k]))
        typed.values[k] = unit * call.parser.flagArgumentDouble(kFlags[k], 0);
    }
    call.edit = applyTyped(call.host, call.host.selected(), tool, session().options, typed, session().history,
                           call.host.isolated(), call.progress);
    return call.edit.paths();
  }
};

struct FindingLoad {
  static constexpr Use kUse = kForLooking;
  static void addOwnFlags(MSyntax& /*syntax*/) {}
  static Result run(Call& call) { return propsRestingOn(call.host, call.objects(), call.options); }
};

struct FindingOverlaps {
  static constexpr Use kUse = kForLooking;
  static void addOwnFlags(MSyntax& syntax) {
    syntax.setObjectType(MSyntax::kNone);
    syntax.addFlag("-o", "-offenders", MSyntax::kBoolean);
  }
  static Result run(Call& call) {
    return (call.isOn("-o") ? offenders : overlapping)(call.host, call.options, call.progress);
  }
};

struct ListingOptions {
  static constexpr Use kUse = kForTools;
  static void addOwnFlags(MSyntax& syntax) { syntax.setObjectType(MSyntax::kNone); }
  static Result run(Call& /*call*/) { return describeOptions(); }
};

}  // namespace

std::span<const CommandSpec> placingCommands() {
  static const std::array kCommands{
      Command<Dragging<Tool::kPlace>>::spec("jostlePlace"),
      Command<Dragging<Tool::kMove>>::spec("jostleMove"),
      Command<Dragging<Tool::kRotate>>::spec("jostleRotate"),
      Command<Dragging<Tool::kScale>>::spec("jostleScale"),
      Command<Acting<Action::kDrop>>::spec("jostleDrop"),
      Command<Acting<Action::kSettle>>::spec("jostleSettle"),
      Command<Acting<Action::kSeparate>>::spec("jostleSeparate"),
      Command<Repeating>::spec("jostleRepeat"),
      Command<Swapping>::spec("jostleSwap"),
      Command<Typing>::spec("jostleType"),
      Command<FindingLoad>::spec("jostleRestingOn"),
      Command<FindingOverlaps>::spec("jostleOverlaps"),
      Command<ListingOptions>::spec("jostleOptions"),
  };
  return kCommands;
}

}  // namespace jostle::maya
