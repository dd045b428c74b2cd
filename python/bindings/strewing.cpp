#include "jostle/strewing.h"

#include <nanobind/stl/function.h>

#include "controls.h"
#include "jostle/placing_controls.h"

namespace jostle::python {
namespace {

using MaybeDensity = std::optional<nb::typed<nb::callable, ArrayIn<double>(ArrayOut<double>)>>;

std::vector<ObjectId> strewWith(Scene& scene, const std::vector<Mesh>& meshes,
                                const std::vector<ObjectId>& on, StrewOptions options,
                                const MaybeDensity& density, const Progress& heard) {
  if (density) {
    options.density = [&](std::span<const Vec3> points) {
      const nb::gil_scoped_acquire held;
      const nb::object shares = (*density)(toRows<double>(std::vector(points.begin(), points.end())));
      return records<double>(nb::cast<ArrayIn<double>>(shares));
    };
  }
  return strew(scene, meshes, on, options, heard);
}

void defineDab(nb::module_& module, const char* name,
               DabResult (*call)(Scene&, const Dab&, const Progress&)) {
  using Chooser = std::optional<PropOf>;
  defineWatched<Scene&, const Dab&, const Chooser&, const Chooser&>(
      module, name,
      [call](Scene& scene, Dab dab, const Chooser& own, const Chooser& loose, const Progress& heard) {
        dab.own = own.value_or(nullptr);
        dab.loose = loose.value_or(nullptr);
        const DabResult result = call(scene, dab, heard);
        return std::make_tuple(result.removed, result.moved, result.left);
      });
}

}  // namespace

void bindStrewing(nb::module_& module) {
  bindSettings(module, "StrewOptions", strewControls())
      .def_rw("spaced_from", &StrewOptions::spaced_from)
      .def_rw("weights", &StrewOptions::weights)
      .def("set_matrices", &setMatrices<StrewOptions>)
      .def("add_mask", [](StrewOptions& options, ObjectId id, const ArrayIn<double>& shares) {
        options.masks.push_back({id, records<double>(shares)});
      });
  bindSettings(module, "Dab", dabControls()).def_rw("settle", &Dab::settle);

  defineWatched<Scene&, const std::vector<Mesh>&, const std::vector<ObjectId>&, const StrewOptions&,
                const MaybeDensity&>(module, "strew", &strewWith);
  defineDab(module, "erase", &erase);
  defineDab(module, "push_aside", &pushAside);
}

}  // namespace jostle::python
