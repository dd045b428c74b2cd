// A small ray-cast picture of a scene, for looking at results without a host.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "jostle/scene.h"

namespace jostle {

struct PreviewSettings {
  Vec3 eye{4, 3, 6};
  Vec3 target;
  double field_of_view = 0.55;  ///< From the top of the picture to the bottom.
  int width = 640;              ///< At most 8192, as is the height.
  int height = 480;
  int samples = 8;  ///< Rays a pixel where it needs them, at most 1024. More give smoother shadows.
  /// sRGB, each from 0 to 1. Other objects are a warm grey.
  std::map<ObjectId, Vec3> colours;
  /// An object to show as the surface of water, and how far one can see beneath it.
  ObjectId water = -1;
  double clarity = 3;
};

/// Red, green and blue bytes for each pixel, row by row from the top. It uses the scene's threads.
std::vector<std::uint8_t> renderPreview(const Scene& scene, const PreviewSettings& settings,
                                        const Progress& progress = {});

}  // namespace jostle
