#include "jostle/preview.h"

#include <nanobind/stl/map.h>

#include "convert.h"

namespace jostle::python {

void bindPreview(nb::module_& module) {
  module.def("render_preview", [](const Scene& scene, Vec3 eye, Vec3 target, double field_of_view, int width,
                                  int height, int samples, const std::map<ObjectId, Vec3>& colours,
                                  ObjectId water, double clarity, const ProgressIn& callback) {
    const PreviewSettings settings{eye,     target,  field_of_view, width,  height,
                                   samples, colours, water,         clarity};
    return toArray<std::uint8_t>(
        watched(callback, [&](const Progress& heard) { return renderPreview(scene, settings, heard); }),
        {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 3});
  });
}

}  // namespace jostle::python
