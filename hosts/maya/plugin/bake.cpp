#include "plugin/bake.h"

#include <maya/MArgDatabase.h>
#include <maya/MDGModifier.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnAnimCurve.h>
#include <maya/MTime.h>
#include <maya/MTimeArray.h>

#include "core/algebra.h"
#include "core/channels.h"
#include "core/instances.h"
#include "plugin/school_keys.h"
#include "plugin/school_queries.h"

namespace jostle::maya {
namespace {

constexpr double kMostBakedFrames = 1e6;

class BakeCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-f", "-first", MSyntax::kDouble);
    result.addFlag("-l", "-last", MSyntax::kDouble);
    result.addFlag("-sk", "-skeleton");
    result.setObjectType(MSyntax::kStringObjects, 1);
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    MStatus status;
    const MArgDatabase parser(syntax(), args, &status);
    if (!status) return status;
    status = guarded([&] { run(parser); });
    if (!status) modifier_.undoIt();
    return status;
  }
  MStatus redoIt() override { return modifier_.doIt(); }
  MStatus undoIt() override { return modifier_.undoIt(); }
  [[nodiscard]] bool isUndoable() const override { return true; }

 private:
  void run(const MArgParser& parser) {
    if (!parser.isFlagSet("-f") || !parser.isFlagSet("-l")) throw InputError("give both -first and -last");
    const double first = parser.flagArgumentDouble("-f", 0),
                 span = parser.flagArgumentDouble("-l", 0) - first;
    if (!(span >= 0 && span <= kMostBakedFrames))
      throw InputError("-last must be up to a million frames after -first");
    std::vector<double> seconds;
    for (int k = 0; k <= static_cast<int>(span); ++k) {
      const MTime time(first + k, MTime::uiUnit());
      times_.append(time);
      seconds.push_back(time.as(MTime::kSeconds));
    }
    MStringArray names;
    parser.getObjects(names);
    SchoolNode& node = SchoolNode::named(toString(names[0]));
    const bool skeleton = parser.isFlagSet("-sk");
    refreshKeys(node, Resample::kAll);
    const SchoolInputs inputs = node.currentInputs();
    std::vector<BakedFish> school;
    std::vector<std::string> shortfalls;
    ProgressBar bar;
    // The progress bar may redraw, which computes the node, so the node's own simulation must stay free.
    Simulation().with(inputs, [&](School& engine) {
      school = bake(engine, seconds, skeleton, bar.listener());
      shortfalls = shortfallsOf(node, inputs, engine, first, first + span, bar.listener());
    });
    const std::size_t targets = school.size() * (skeleton ? 5 : 1);
    if (names.length() - 1 != targets)
      throw InputError("this school needs " + std::to_string(targets) + " targets");

    unsigned next = 1;
    for (const BakedFish& fish : school) {
      const MObject root = nodeNamed(toString(names[next++]));
      key(root, kTranslateX, fish.positions);
      key(root, kRotateX, fish.rotations);
      setOrder(root, RotateOrder::kXyz);
      if (fish.hidden) modifier_.newPlugValueBool(plugOf(root, "visibility"), false);
      for (int k = 0; k < 3; ++k)
        modifier_.newPlugValueDouble(plugOf(root, kChannelNames[kScaleX + k]), fish.length);
      for (std::size_t part = 0; skeleton && part < fish.joints.size(); ++part) {
        const MObject joint = nodeNamed(toString(names[next++]));
        key(joint, kRotateX, fish.joints[part]);
        setOrder(joint, RotateOrder::kXzy);
      }
    }
    check(modifier_.doIt(), "connect the baked curves");
    for (const std::string& sentence : shortfalls) node.warn(sentence);
    clearResult();
    setResult(toMaya(shortfalls));
  }

  void setOrder(const MObject& node, RotateOrder order) {
    modifier_.newPlugValueInt(plugOf(node, "rotateOrder"), static_cast<int>(order));
  }

  /// The curves are new, so undoing the modifier that made them takes their keys too.
  void key(const MObject& node, int first_channel, const std::vector<Vec3>& values) {
    for (int k = 0; k < 3; ++k) {
      const MPlug plug = plugOf(node, kChannelNames[first_channel + k]);
      const std::string what = "key " + toString(plug.name());
      if (plug.isDestination()) throw InputError("could not " + what + ": it is connected already");
      MStatus status;
      MFnAnimCurve curve;
      curve.create(plug, &modifier_, &status);
      check(status, what);
      MDoubleArray numbers;
      for (const Vec3 value : values) numbers.append(at(value, k));
      check(curve.addKeys(&times_, &numbers, MFnAnimCurve::kTangentSmooth, MFnAnimCurve::kTangentSmooth),
            what);
    }
  }

  MDGModifier modifier_;
  MTimeArray times_;
};

}  // namespace

CommandSpec bakeCommand() {
  return {"jostleBake", []() -> void* { return new BakeCommand; }, BakeCommand::newSyntax};
}

}  // namespace jostle::maya
