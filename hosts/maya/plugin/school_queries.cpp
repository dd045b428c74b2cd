#include "plugin/school_queries.h"

#include <maya/MAnimControl.h>
#include <maya/MDistance.h>
#include <maya/MDoubleArray.h>
#include <maya/MTime.h>

#include "jostle/math.h"
#include "plugin/query_command.h"
#include "plugin/school_keys.h"
#include "plugin/shared_data.h"

namespace jostle::maya {
namespace {

/// Returns the school that the command names, with its keys up to date.
SchoolNode& schoolAskedOf(const MArgParser& parser) {
  SchoolNode& node = SchoolNode::named(toString(parser.commandArgumentString(0)));
  refreshKeys(node, Resample::kEdited);
  return node;
}

MSyntax framesSyntax() {
  MSyntax result;
  result.addFlag("-f", "-first", MSyntax::kDouble);
  result.addFlag("-l", "-last", MSyntax::kDouble);
  result.addArg(MSyntax::kString);
  return result;
}

MStringArray findMisses(const MArgParser& parser) {
  SchoolNode& node = schoolAskedOf(parser);
  const SchoolInputs inputs = node.currentInputs();
  const double first =
      parser.isFlagSet("-f") ? parser.flagArgumentDouble("-f", 0) : earliestTime(inputs) * framesASecond();
  const double last = parser.isFlagSet("-l")
                          ? parser.flagArgumentDouble("-l", 0)
                          : std::max(first, MAnimControl::animationEndTime().as(MTime::uiUnit()));
  if (!(last >= first)) throw InputError("-last must not be before -first");
  ProgressBar bar;
  // The progress bar may redraw, which computes the node, so the node's own simulation must stay free.
  std::vector<std::string> sentences;
  Simulation().with(inputs, [&](School& school) {
    sentences = shortfallsOf(node, inputs, school, first, last, bar.listener());
  });
  return toMaya(sentences);
}

MSyntax whereSyntax() {
  MSyntax result;
  result.addFlag("-fi", "-fish", MSyntax::kLong);
  result.addFlag("-fr", "-frame", MSyntax::kDouble);
  result.addArg(MSyntax::kString);
  return result;
}

MDoubleArray findFish(const MArgParser& parser) {
  if (!parser.isFlagSet("-fi") || !parser.isFlagSet("-fr")) throw InputError("give both -fish and -frame");
  const int fish = parser.flagArgumentInt("-fi", 0);
  SchoolNode& node = schoolAskedOf(parser);
  ProgressBar bar;
  Vec3 place;
  Simulation().with(node.currentInputs(), [&](School& school) {
    if (fish < 0 || static_cast<std::size_t>(fish) >= school.count())
      throw InputError("the school has no fish " + std::to_string(fish));
    const double time = parser.flagArgumentDouble("-fr", 0) / framesASecond();
    place = school.at(time, bar.listener()).positions[static_cast<std::size_t>(fish)];
  });
  MDoubleArray numbers;
  for (const double centimetres : {place.x, place.y, place.z})
    numbers.append(MDistance::internalToUI(centimetres));
  return numbers;
}

MDoubleArray findSplashes(const MArgParser& parser) {
  if (!parser.isFlagSet("-f") || !parser.isFlagSet("-l")) throw InputError("give both -first and -last");
  const double first = parser.flagArgumentDouble("-f", 0), last = parser.flagArgumentDouble("-l", 0);
  if (!(last >= first)) throw InputError("-last must not be before -first");
  SchoolNode& node = schoolAskedOf(parser);
  const double fps = framesASecond(), unit = MDistance::internalToUI(1.0);
  std::vector<double> numbers;
  ProgressBar bar;
  Simulation().with(node.currentInputs(), [&](School& school) {
    // A splash belongs to its nearest frame.
    for (const Splash& one : school.splashes((first - 0.5) / fps, (last + 0.5) / fps, bar.listener())) {
      numbers.insert(numbers.end(),
                     {one.time * fps, static_cast<double>(one.fish), one.entering ? 1.0 : 0.0});
      for (const Vec3 v : {one.position * unit, one.velocity * unit})
        numbers.insert(numbers.end(), {v.x, v.y, v.z});
    }
  });
  return toMayaNumbers(numbers);
}

}  // namespace

std::vector<std::string> shortfallsOf(const SchoolNode& node, const SchoolInputs& inputs, School& school,
                                      double first, double last, const Progress& progress) {
  const double fps = framesASecond();
  // A miss belongs to its nearest frame.
  std::vector<std::string> sentences =
      describeMisses(school.misses((first - 0.5) / fps, (last + 0.5) / fps, progress), fps);
  for (std::string& sentence : describeAbsentFish(inputs)) sentences.push_back(std::move(sentence));
  const MObject rest = node.plug(SchoolNode::attributes().rest_meshes).asMObject();
  for (const auto& [id, one] : SharedData::valueIn<RestMeshes>(rest)) sentences.push_back(one.notice);
  return sentences;
}

CommandSpec whereCommand() { return QueryCommand<findFish>::spec("jostleWhere", whereSyntax); }

CommandSpec splashesCommand() { return QueryCommand<findSplashes>::spec("jostleSplashes", framesSyntax); }

CommandSpec missesCommand() { return QueryCommand<findMisses>::spec("jostleMisses", framesSyntax); }

}  // namespace jostle::maya
