#pragma once

#include "plugin/commands.h"

namespace jostle::maya {

/// jostleLook tells the scripts what the engine knows of the look of a school. It takes one of these flags,
/// and returns numbers. A KIND is "droplets", "rings" or "crowns".
///
///   -usualPoses FISH    how many poses are worth making for a jostleFish node
///   -morphTargets FISH  how many air shapes it has, and how many steps of a swim cycle
///   -skinWeights FISH   the share of each of its points in each of the four joints
///   -meshes KIND        how many meshes a jostleSpray node gives
///   -material KIND      red, green, blue, metalness, roughness, index of refraction, transmission,
///                       opacity, and whether it casts a shadow; this also takes "flyingFish"
///   -texture FILE       nothing; it writes the flying fish's texture as a PNG file
CommandSpec lookCommand();

}  // namespace jostle::maya
