#include "jostle/preview.h"

#include "convert.h"

namespace jostle::python {

void bindPreview(nb::module_& module) {
  module.def("render_preview", [](const Scene& scene, Vec3 eye, Vec3 target, double field_of_view, int width,
                                  int height, int samples, const ArrayIn<ObjectId>& ids,
                                  const ArrayIn<double>& colours, ObjectId water, double clarity,
                                  const ProgressIn& callback) {
    const auto render = [&](const Progress& heard) {
      PreviewSettings settings{eye, target, field_of_view, width, height, samples, {}, water, clarity};
      forEachRow(ids.size(), heard,
                 [&](std::size_t k) { settings.colours[flat(ids)[k]] = viewAs<Vec3>(colours)[k]; });
      return renderPreview(scene, settings, heard);
    };
    return toArray<std::uint8_t>(watched(callback, render),
                                 {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 3});
  });
}

}  // namespace jostle::python
