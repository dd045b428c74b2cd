#include "plugin/bake.h"

#include <maya/MDGModifier.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnAnimCurve.h>
#include <maya/MTime.h>
#include <maya/MTimeArray.h>

#include <cmath>

#include "core/algebra.h"
#include "core/channels.h"
#include "core/spray_pieces.h"
#include "plugin/fish_node.h"
#include "plugin/flags.h"
#include "plugin/school_keys.h"
#include "plugin/school_queries.h"

namespace jostle::maya {
namespace {

constexpr double kMostBakedFrames = 1e6;
constexpr double kKeysInAFrame = 1e4;

/// One call of a command that bakes.
struct BakeCall {
  const MArgParser& parser;
  SchoolNode& node;
  SchoolInputs inputs;
  double first;
  std::vector<double> seconds;
  std::vector<MObject> targets;

  void needTargets(std::size_t count) const {
    if (targets.size() != count) throw InputError("this school needs " + std::to_string(count) + " targets");
  }
};

class KeyingCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-f", "-first", MSyntax::kDouble);
    result.addFlag("-l", "-last", MSyntax::kDouble);
    result.setObjectType(MSyntax::kStringObjects, 1);
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    const MStatus status =
        withArguments(syntax(), args, [&](const MArgParser& parser) { run(callOf(parser)); });
    if (!status) modifier_.undoIt();
    return status;
  }
  MStatus redoIt() override { return modifier_.doIt(); }
  MStatus undoIt() override { return modifier_.undoIt(); }
  [[nodiscard]] bool isUndoable() const override { return true; }

 protected:
  using Tangent = MFnAnimCurve::TangentType;

  virtual void run(const BakeCall& call) = 0;
  MDGModifier& modifier() { return modifier_; }

  void setOrder(const MObject& node, RotateOrder order) {
    modifier_.newPlugValueInt(plugOf(node, "rotateOrder"), static_cast<int>(order));
  }

  /// The curve is new, so undoing the modifier that made it takes its keys too.
  void key(const MPlug& plug, std::span<const double> seconds, std::span<const double> values,
           Tangent tangent) {
    const std::string what = "key " + toString(plug.name());
    if (plug.isDestination()) throw InputError("could not " + what + ": it is connected already");
    MStatus status;
    MFnAnimCurve curve;
    curve.create(plug, &modifier_, &status);
    check(status, what);
    const double fps = framesASecond();
    MTimeArray times;
    MDoubleArray numbers;
    for (std::size_t k = 0; k < values.size(); ++k) {
      // Only a smooth curve would change its shape without the keys in the middle of a hold.
      const bool is_held =
          k > 0 && k + 1 < values.size() && values[k - 1] == values[k] && values[k + 1] == values[k];
      if (is_held && tangent != MFnAnimCurve::kTangentSmooth) continue;
      // Without the rounding, a key could land a hair off its frame.
      times.append(MTime(std::round(seconds[k] * fps * kKeysInAFrame) / kKeysInAFrame, MTime::uiUnit()));
      numbers.append(values[k]);
    }
    const Tangent inward = tangent == MFnAnimCurve::kTangentStep ? MFnAnimCurve::kTangentLinear : tangent;
    check(curve.addKeys(&times, &numbers, inward, tangent), what);
  }

  void key(const MObject& node, int first_channel, std::span<const double> seconds,
           std::span<const Vec3> values, Tangent tangent = MFnAnimCurve::kTangentSmooth) {
    for (int k = 0; k < 3; ++k) {
      std::vector<double> numbers;
      for (const Vec3 value : values) numbers.push_back(at(value, k));
      key(plugOf(node, kChannelNames[first_channel + k]), seconds, numbers, tangent);
    }
  }

 private:
  static BakeCall callOf(const MArgParser& parser) {
    if (!parser.isFlagSet("-f") || !parser.isFlagSet("-l")) throw InputError("give both -first and -last");
    const double first = parser.flagArgumentDouble("-f", 0),
                 span = parser.flagArgumentDouble("-l", 0) - first;
    if (!(span >= 0 && span <= kMostBakedFrames))
      throw InputError("-last must be up to a million frames after -first");
    MStringArray names;
    parser.getObjects(names);
    SchoolNode& node = SchoolNode::named(toString(names[0]));
    refreshKeys(node, Resample::kAll);
    BakeCall call{parser, node, node.currentInputs(), first, {}, {}};
    for (int k = 0; k <= static_cast<int>(span); ++k)
      call.seconds.push_back(MTime(first + k, MTime::uiUnit()).as(MTime::kSeconds));
    for (unsigned k = 1; k < names.length(); ++k) call.targets.push_back(nodeNamed(toString(names[k])));
    return call;
  }

  MDGModifier modifier_;
};

class BakeCommand : public KeyingCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result = KeyingCommand::newSyntax();
    result.addFlag("-sk", "-skeleton");
    result.addFlag("-bs", "-blendShape");
    return result;
  }

 private:
  void run(const BakeCall& call) override {
    const bool skeleton = call.parser.isFlagSet("-sk"), morphs = call.parser.isFlagSet("-bs");
    const auto model = modelIn(call.node.plug(SchoolNode::attributes().model).asMObject());
    std::vector<BakedFish> school;
    std::vector<std::string> shortfalls;
    ProgressBar bar;
    // The progress bar may redraw, which computes the node, so the node's own simulation must stay free.
    Simulation().with(call.inputs, [&](School& engine) {
      call.needTargets(engine.count() * ((skeleton ? 5 : 1) + (morphs ? 1 : 0)));
      school = bake(engine, call.seconds, skeleton || morphs ? &model->body : nullptr, bar.listener());
      const double last = call.first + static_cast<double>(call.seconds.size() - 1);
      shortfalls = shortfallsOf(call.node, call.inputs, engine, call.first, last, bar.listener());
    });

    auto next = call.targets.begin();
    for (const BakedFish& fish : school) {
      keyRoot(*next++, call.seconds, fish);
      for (std::size_t part = 0; skeleton && part < fish.joints.size(); ++part) {
        key(*next, kRotateX, call.seconds, fish.joints[part]);
        setOrder(*next++, RotateOrder::kXzy);
      }
      if (!morphs) continue;
      const MPlug weights = plugOf(*next++, "weight");
      for (unsigned k = 0; k < fish.weights.size(); ++k)
        key(weights.elementByLogicalIndex(k), call.seconds, fish.weights[k], MFnAnimCurve::kTangentLinear);
    }
    check(modifier().doIt(), "connect the baked curves");
    for (const std::string& sentence : shortfalls) call.node.warn(sentence);
    clearResult();
    setResult(toMaya(shortfalls));
  }

  void keyRoot(const MObject& root, std::span<const double> seconds, const BakedFish& fish) {
    key(root, kTranslateX, seconds, fish.positions);
    key(root, kRotateX, seconds, fish.rotations);
    setOrder(root, RotateOrder::kXyz);
    if (fish.hidden) modifier().newPlugValueBool(plugOf(root, "visibility"), false);
    for (int k = 0; k < 3; ++k)
      modifier().newPlugValueDouble(plugOf(root, kChannelNames[kScaleX + k]), fish.length);
    if (MFnDependencyNode(root).hasAttribute(kRandomName))
      modifier().newPlugValueDouble(plugOf(root, kRandomName), fish.random);
  }
};

class BakeSprayCommand : public KeyingCommand {
  void run(const BakeCall& call) override {
    BakedSpray spray;
    ProgressBar bar;
    const bool is_on = call.inputs.controls.at("splashes") != 0;
    Simulation().with(call.inputs, [&](School& engine) {
      const std::span<const double> seconds = is_on ? call.seconds : std::span<const double>();
      spray = bakeSpray(engine, seconds, 1 / framesASecond(), {}, bar.listener());
    });
    std::vector<double> counts;
    std::size_t total = 0;
    for (const std::vector<PooledObject>& pool : spray.pools) {
      counts.push_back(static_cast<double>(pool.size()));
      total += pool.size();
    }
    if (!call.targets.empty()) {
      call.needTargets(total);
      keyPools(call, spray);
    }
    clearResult();
    setResult(toMayaNumbers(counts));
  }

  void keyPools(const BakeCall& call, const BakedSpray& spray) {
    constexpr Tangent kLinear = MFnAnimCurve::kTangentLinear;
    auto next = call.targets.begin();
    for (const std::vector<PooledObject>& pool : spray.pools) {
      for (const PooledObject& object : pool) {
        const MObject& target = *next++;
        key(target, kTranslateX, object.times, object.positions, kLinear);
        key(target, kRotateX, object.times, object.rotations, kLinear);
        key(target, kScaleX, object.times, object.scales, kLinear);
        key(plugOf(target, "age"), object.times, object.ages, kLinear);
        key(plugOf(target, "visibility"), object.times, object.visible, MFnAnimCurve::kTangentStep);
        setOrder(target, RotateOrder::kXyz);
      }
    }
    check(modifier().doIt(), "connect the baked curves");
    if (spray.share == 1) return;
    call.node.warn("there is too much spray to bake, so as little as " +
                   std::to_string(std::max(1L, std::lround(100 * spray.share))) +
                   "% of it was kept; lower Splash Amount, or bake fewer frames");
  }
};

}  // namespace

CommandSpec bakeCommand() {
  return {"jostleBake", []() -> void* { return new BakeCommand; }, BakeCommand::newSyntax};
}

CommandSpec bakeSprayCommand() {
  return {"jostleBakeSpray", []() -> void* { return new BakeSprayCommand; }, KeyingCommand::newSyntax};
}

}  // namespace jostle::maya
