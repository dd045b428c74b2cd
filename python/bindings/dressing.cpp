#include "jostle/dressing.h"

#include "convert.h"

namespace jostle::python {
namespace {

using Ids = std::vector<ObjectId>;
using Groups = std::vector<Ids>;

}  // namespace

void bindDressing(nb::module_& module) {
  const auto any = nb::arg();
  const auto listener = nb::arg().none();
  module.def(
      "overlaps",
      [](const Scene& scene, const Groups& groups, const nb::object& callback) {
        return watched(callback, [&](const Progress& heard) { return overlaps(scene, groups, heard); });
      },
      any, any, listener);
  module.def(
      "separate",
      [](Scene& scene, const Ids& ids, const nb::object& callback) {
        return watched(callback, [&](const Progress& heard) { return separate(scene, ids, heard); });
      },
      any, any, listener);
  module.def(
      "separate_groups",
      [](Scene& scene, const Groups& groups, const nb::object& callback) {
        return watched(callback, [&](const Progress& heard) { return separateGroups(scene, groups, heard); });
      },
      any, any, listener);
  module.def(
      "settle",
      [](Scene& scene, const Ids& ids, double friction, bool upright, const nb::object& callback) {
        return watched(callback, [&](const Progress& heard) {
          return settle(scene, ids, {friction, upright}, heard);
        });
      },
      any, any, any, any, listener);
  module.def(
      "settle_groups",
      [](Scene& scene, const Groups& groups, double friction, bool upright, const nb::object& callback) {
        return watched(callback, [&](const Progress& heard) {
          return settleGroups(scene, groups, {friction, upright}, heard);
        });
      },
      any, any, any, any, listener);

  nb::class_<ScatterOptions>(module, "ScatterOptions")
      .def(nb::init<>())
      .def_rw("count", &ScatterOptions::count)
      .def_rw("centre", &ScatterOptions::centre)
      .def_rw("radius", &ScatterOptions::radius)
      .def_rw("seed", &ScatterOptions::seed)
      .def_rw("size_variation", &ScatterOptions::size_variation)
      .def("set_matrices",
           [](ScatterOptions& options, const ArrayIn<double>& matrices) {
             options.matrices = records<Matrix4>(matrices);
           })
      .def("set_settle", [](ScatterOptions& options, double friction, bool upright) {
        options.settle = {friction, upright};
      });
  module.def(
      "scatter",
      [](Scene& scene, const std::vector<Mesh>& meshes, const ScatterOptions& options,
         const nb::object& callback) {
        return watched(callback,
                       [&](const Progress& heard) { return scatter(scene, meshes, options, heard); });
      },
      any, any, any, listener);
}

}  // namespace jostle::python
