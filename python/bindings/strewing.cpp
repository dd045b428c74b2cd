#include "jostle/strewing.h"

#include "controls.h"
#include "jostle/placing_controls.h"

namespace jostle::python {
namespace {

using MaybeDensity = Callback<ArrayIn<double>(ArrayOut<double>)>;

std::vector<ObjectId> strewWith(Scene& scene, const std::vector<Mesh>& meshes,
                                const std::vector<ObjectId>& on, StrewOptions options,
                                const MaybeDensity& density, const Progress& heard) {
  if (density) {
    options.density = [&](std::span<const Vec3> points) {
      std::vector<double> shares;
      withGil([&] {
        const nb::object given = (*density)(toRows<double>(std::vector(points.begin(), points.end())));
        shares = records<double>(nb::cast<ArrayIn<double>>(given));
      });
      return shares;
    };
  }
  return strew(scene, meshes, on, options, heard);
}

void defineDab(nb::module_& module, const char* name,
               DabResult (*call)(Scene&, const Dab&, const Progress&)) {
  defineWatched<Scene&, const Dab&, const PropOfIn&, const PropOfIn&>(
      module, name,
      [call](Scene& scene, Dab dab, const PropOfIn& own, const PropOfIn& loose, const Progress& heard) {
        dab.own = propOf(own);
        dab.loose = propOf(loose);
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
