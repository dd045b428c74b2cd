// What the definitions of MFnMesh share, and the images that the plug-in has written.
#pragma once

#include <maya/MFnMesh.h>

#include "standin/scene.h"

namespace standin {

Polygons& polygonsOf(const MFnMesh& mesh);

/// Red, green, blue and alpha for each pixel, in rows from the bottom, by the name of the file.
std::map<std::string, std::vector<unsigned char>>& writtenImages();

}  // namespace standin
