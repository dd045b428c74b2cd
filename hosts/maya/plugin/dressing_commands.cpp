// The commands that make props, turn them into instancers and back, and audit them.
#include "core/auditing.h"
#include "core/instancer.h"
#include "core/meant.h"
#include "core/paths.h"
#include "core/pourer.h"
#include "plugin/command.h"

namespace jostle::maya {
namespace {

void addList(MSyntax& syntax, const char* brief, const char* name, MSyntax::MArgType type) {
  syntax.addFlag(brief, name, type);
  syntax.makeFlagMultiUse(brief);
}

std::vector<Path> objectsFlag(const Call& call, const char* brief, const std::string& name) {
  MStringArray names;
  forEachUse(call.parser, brief, [&](const MArgList& list) { names.append(list.asString(0)); });
  if (names.length() == 0) throw InputError("the flag " + name + " is missing");
  return call.host.named(names);
}

/// The command's objects, among which may be the prims and points that an audit names.
std::vector<Path> propsNamed(const Call& call) {
  MStringArray names, nodes;
  call.parser.getObjects(names);
  std::vector<Path> props;
  for (const std::string& name : toStrings(names)) {
    if (name == nodeOf(name)) {
      nodes.append(toMaya(name));
    } else {
      props.push_back(toString(pathNamed(nodeOf(name)).fullPathName()) + name.substr(nodeOf(name).size()));
    }
  }
  if (props.empty() || nodes.length() > 0) {
    for (Path& path : call.host.named(nodes)) props.push_back(std::move(path));
  }
  return props;
}

Result handOver(Call& call, Pourer& pourer) {
  Result made = pourer.made();
  call.edit = std::move(pourer.edit());
  return made;
}

struct Scattering {
  static constexpr Use kUse = kForPouring;
  static void addOwnFlags(MSyntax& syntax) { addTriple(syntax, "-c", "-center", MSyntax::kDistance); }
  static Result run(Call& call) {
    const Vec3 centre = needed(pointFlag(call.parser, "-c"), "-center");
    Pourer pourer(call.host, call.objects(), call.options);
    const std::int64_t count = call.options.scatter.count;
    const std::size_t lost = static_cast<std::size_t>(count) - pourer.pour(centre, count, call.progress);
    if (lost > 0) call.host.warn(std::to_string(lost) + " props found nothing to land on, and were left out");
    return handOver(call, pourer);
  }
};

struct Strewing {
  static constexpr Use kUse = kForStrewing;
  static void addOwnFlags(MSyntax& syntax) {
    addList(syntax, "-on", "-surface", MSyntax::kString);
    addList(syntax, "-w", "-weight", MSyntax::kDouble);
  }
  static Result run(Call& call) {
    std::vector<double> weights;
    forEachUse(call.parser, "-w", [&](const MArgList& list) { weights.push_back(list.asDouble(0)); });
    const std::vector<Path> surfaces = objectsFlag(call, "-on", "-surface");
    Pourer pourer(call.host, call.objects(), call.options);
    const std::size_t made = pourer.strew(surfaces, weights, call.progress);
    if (const auto count = static_cast<std::size_t>(call.options.scatter.count); made < count)
      call.host.warn("there was room for " + std::to_string(made) + " of " + std::to_string(count) +
                     " props");
    return handOver(call, pourer);
  }
};

struct Filling {
  static constexpr Use kUse = kForFilling;
  static void addOwnFlags(MSyntax& syntax) { addList(syntax, "-c", "-container", MSyntax::kString); }
  static Result run(Call& call) {
    const std::vector<Path> container = objectsFlag(call, "-c", "-container");
    Pourer pourer(call.host, call.objects(), call.options);
    pourer.fill(container, call.progress);
    return handOver(call, pourer);
  }
};

/// It runs work that fills an edit and gives a result. If the work throws, the edit is taken back.
template <class Work>
Result editing(Call& call, const Work& work) {
  Result result;
  call.edit = wholeOrNone([&](Edit& edit) { result = work(edit); });
  return result;
}

struct MakingInstancer {
  static constexpr Use kUse = kForNoOption;
  static void addOwnFlags(MSyntax& /*syntax*/) {}
  static Result run(Call& call) {
    return editing(call, [&](Edit& edit) {
      return Result{toInstancer(call.host, call.objects(), edit, call.progress)};
    });
  }
};

struct MakingObjects {
  static constexpr Use kUse = kForNoOption;
  static void addOwnFlags(MSyntax& /*syntax*/) {}
  static Result run(Call& call) {
    return editing(call,
                   [&](Edit& edit) { return toObjects(call.host, call.objects(), edit, call.progress); });
  }
};

struct Auditing {
  static constexpr Use kUse = kForAuditing;
  static void addOwnFlags(MSyntax& syntax) {
    syntax.setObjectType(MSyntax::kNone);
    syntax.addFlag("-lm", "-listMeant", MSyntax::kBoolean);
  }
  static Result run(Call& call) {
    return toWords(auditScene(call.host, call.options, call.isOn("-lm"), call.progress),
                   call.host.lengthUnit());
  }
};

struct Repairing {
  static constexpr Use kUse = kForAuditing;
  static void addOwnFlags(MSyntax& syntax) { syntax.addFlag("-all", "-everything", MSyntax::kBoolean); }
  static Result run(Call& call) {
    const auto props = call.isOn("-all") ? std::nullopt : std::optional(propsNamed(call));
    return editing(
        call, [&](Edit& edit) { return repairScene(call.host, props, call.options, edit, call.progress); });
  }
};

struct Marking {
  static constexpr Use kUse = kForNoOption;
  static void addOwnFlags(MSyntax& syntax) {
    syntax.addFlag("-k", "-kind", MSyntax::kString);
    syntax.addFlag("-rm", "-remove", MSyntax::kBoolean);
  }
  static Result run(Call& call) {
    if (!call.parser.isFlagSet("-k")) throw InputError("the flag -kind is missing");
    const Fault kind = faultNamed(toString(call.parser.flagArgumentString("-k", 0)));
    return editing(call, [&](Edit& edit) {
      Result props = propsNamed(call);
      markAsMeant(call.host, props, kind, !call.isOn("-rm"), edit);
      return props;
    });
  }
};

}  // namespace

std::span<const CommandSpec> dressingCommands() {
  static const std::array kCommands{
      Command<Scattering>::spec("jostleScatter"),
      Command<Strewing>::spec("jostleStrew"),
      Command<Filling>::spec("jostleFill"),
      Command<MakingInstancer>::spec("jostleToInstancer"),
      Command<MakingObjects>::spec("jostleToObjects"),
      Command<Auditing>::spec("jostleAudit"),
      Command<Repairing>::spec("jostleRepair"),
      Command<Marking>::spec("jostleMeant"),
  };
  return kCommands;
}

}  // namespace jostle::maya
