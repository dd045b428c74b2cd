#include "plugin/look_command.h"

#include <maya/MDoubleArray.h>
#include <maya/MFnDependencyNode.h>
#include <maya/MImage.h>

#include "core/spray_pieces.h"
#include "jostle/math.h"
#include "plugin/fish_node.h"
#include "plugin/query_command.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

using Numbers = std::vector<double>;

std::shared_ptr<const FishModel> modelNamed(const std::string& name) {
  const MObject node = nodeNamed(name);
  if (MFnDependencyNode(node).typeId() != MTypeId(kFishId))
    throw InputError('"' + name + "\" is not a jostleFish node");
  return modelIn(MPlug(node, FishNode::attributes().out_model).asMObject());
}

const SprayShapes& shapesNamed(const std::string& name) {
  constexpr std::array kNames{"droplets", "rings", "crowns"};
  for (std::size_t k = 0; k < kNames.size(); ++k) {
    if (name == kNames[k]) return shapesOf(kSprayKinds[k]);
  }
  throw InputError('"' + name + "\" is not droplets, rings or crowns");
}

Numbers usualPosesOf(const std::string& fish) {
  return {static_cast<double>(usualPoseCount(*modelNamed(fish)))};
}

Numbers morphTargetsOf(const std::string& fish) {
  const std::shared_ptr<const FishModel> model = modelNamed(fish);
  const FishShapes& shapes = model->body.shapes();
  return {shapes.air.empty() ? 0.0 : 1.0, static_cast<double>(shapes.cycle.size())};
}

Numbers skinWeightsOf(const std::string& fish) {
  Numbers weights;
  for (const auto& of_point : modelNamed(fish)->body.skinWeights())
    weights.insert(weights.end(), of_point.begin(), of_point.end());
  return weights;
}

Numbers meshCountOf(const std::string& kind) {
  return {static_cast<double>(shapesNamed(kind).meshes.size())};
}

Numbers materialOf(const std::string& kind) {
  if (kind != "flyingFish") {
    const SprayLook& look = shapesNamed(kind).look;
    return {look.colour.x,
            look.colour.y,
            look.colour.z,
            0,
            look.roughness,
            look.ior,
            look.transmission,
            look.opacity,
            look.casts_shadow ? 1.0 : 0.0};
  }
  constexpr double kUsualIor = 1.5;  // Maya's own default
  Vec3 mean;
  for (const Vec3 colour : flyingFish().colours)
    mean += colour / static_cast<double>(flyingFish().colours.size());
  return {mean.x, mean.y, mean.z, FlyingFish::kMetallic, FlyingFish::kRoughness, kUsualIor, 0, 1, 1};
}

Numbers writeTexture(const std::string& file) {
  constexpr std::size_t kSide = FlyingFish::kTextureSize;
  const std::vector<std::uint8_t> texture = FlyingFish::texture();
  MImage image;
  check(image.create(kSide, kSide), "make an image");
  unsigned char* out = image.pixels();
  for (std::size_t row = kSide; row-- > 0;) {  // Maya's rows run from the bottom
    for (std::size_t k = row * kSide; k < (row + 1) * kSide; ++k) {
      out = std::copy_n(&texture[3 * k], 3, out);
      *out++ = 255;
    }
  }
  image.setRGBA(true);
  check(image.writeToFile(toMaya(file), "png"), "write " + file);
  return {};
}

struct LookFlag {
  const char* brief;
  const char* name;
  Numbers (*answer)(const std::string&);
};

constexpr std::array<LookFlag, 6> kLookFlags{{{"-up", "-usualPoses", usualPosesOf},
                                              {"-mt", "-morphTargets", morphTargetsOf},
                                              {"-sw", "-skinWeights", skinWeightsOf},
                                              {"-me", "-meshes", meshCountOf},
                                              {"-ma", "-material", materialOf},
                                              {"-tx", "-texture", writeTexture}}};

MSyntax lookSyntax() {
  MSyntax result;
  for (const LookFlag& flag : kLookFlags) result.addFlag(flag.brief, flag.name, MSyntax::kString);
  return result;
}

MDoubleArray answerLook(const MArgParser& parser) {
  const auto isSet = [&](const LookFlag& flag) { return parser.isFlagSet(flag.brief); };
  if (std::ranges::count_if(kLookFlags, isSet) != 1) throw InputError("give exactly one flag");
  const LookFlag& flag = *std::ranges::find_if(kLookFlags, isSet);
  return toMayaNumbers(flag.answer(toString(parser.flagArgumentString(flag.brief, 0))));
}

}  // namespace

CommandSpec lookCommand() { return QueryCommand<answerLook>::spec("jostleLook", lookSyntax); }

}  // namespace jostle::maya
