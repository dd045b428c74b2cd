#include "jostle/dressing.h"

#include <nanobind/stl/function.h>

#include "controls.h"
#include "jostle/placing_controls.h"
#include "jostle/props.h"
#include "jostle/seating.h"

namespace jostle::python {
namespace {

using Group = std::vector<ObjectId>;
using Groups = std::vector<Group>;
using LockedGroups = std::vector<LockedGroup>;

/// Binds `call(arguments..., progress)` as a function of the arguments and then a progress callback or None.
template <class... Arguments, class Call>
void defineWatched(nb::module_& module, const char* name, Call call) {
  using Callback = std::optional<nb::typed<nb::callable, bool(double)>>;
  module.def(name, [call](Arguments... arguments, const Callback& callback) {
    return watched(callback ? nb::object(*callback) : nb::none(),
                   [&](const Progress& heard) { return call(arguments..., heard); });
  });
}

void bindProps(nb::module_& module) {
  module.def("merge", [](const Scene& scene, const Group& ids, const ArrayIn<double>& frame) {
    return unlocked([&] { return merge(scene, ids, records<Matrix4>(frame).at(0)); });
  });

  nb::class_<LockedGroup>(module, "LockedGroup").def(nb::init<Group, Locks>());
  nb::class_<GroupsResult>(module, "GroupsResult")
      .def_ro("done", &GroupsResult::done)
      .def_ro("left", &GroupsResult::left);
  defineWatched<Scene&, const LockedGroups&>(
      module, "drop_with_locks", [](Scene& scene, const LockedGroups& groups, const Progress& heard) {
        return dropWithLocks(scene, groups, {}, heard);
      });
  defineWatched<Scene&, const LockedGroups&>(
      module, "separate_with_locks", [](Scene& scene, const LockedGroups& groups, const Progress& heard) {
        return separateWithLocks(scene, groups, {}, heard);
      });
  defineWatched<Scene&, const LockedGroups&, const SettleOptions&>(
      module, "settle_with_locks",
      [](Scene& scene, const LockedGroups& groups, const SettleOptions& options, const Progress& heard) {
        return settleWithLocks(scene, groups, options, {}, heard);
      });
  defineWatched<Scene&, const LockedGroups&, const Group&, const Group&, const SettleOptions&>(
      module, "settle_after_drag",
      [](Scene& scene, const LockedGroups& groups, const Group& grabbed, const Group& pushed,
         const SettleOptions& options, const Progress& heard) {
        return settleAfterDrag(scene, groups, grabbed, pushed, options, {}, heard);
      });
}

void bindSeating(nb::module_& module) {
  using MaybePropOf = std::optional<PropOf>;
  module.def("resting_on", [](const Scene& scene, const Group& ids, const MaybePropOf& prop_of) {
    const PropOf given = prop_of.value_or(nullptr);
    return unlocked([&] { return restingOn(scene, ids, given); });
  });

  nb::class_<PlumbLine>(module, "PlumbLine")
      .def_ro("top", &PlumbLine::top)
      .def_ro("foot", &PlumbLine::foot)
      .def_ro("ground", &PlumbLine::ground);
  module.def("plumb_line", [](const Scene& scene, const Group& ids, const Group& ignore) {
    return unlocked([&] { return plumbLine(scene, ids, ignore); });
  });

  module.def("place_on",
             [](Scene& scene, const Group& ids, const Group& on, bool align, double spin, const Group& load) {
               return unlocked([&] { return placeOn(scene, ids, on, align, spin, load); });
             });
  defineWatched<Scene&, const Group&, const ArrayIn<double>&, std::size_t>(
      module, "repeat",
      [](Scene& scene, const Group& ids, const ArrayIn<double>& step, std::size_t count,
         const Progress& heard) { return repeat(scene, ids, records<Matrix4>(step).at(0), count, heard); });
  defineWatched<Scene&, const Groups&, const Groups&, const MaybePropOf&>(
      module, "swap",
      [](Scene& scene, const Groups& olds, const Groups& news, const MaybePropOf& prop_of,
         const Progress& heard) {
        const PropOf none;
        const SwapResult result = swapProps(scene, olds, news, prop_of ? *prop_of : none, heard);
        return std::make_tuple(result.done, result.left, result.moved);
      });
}

}  // namespace

void bindDressing(nb::module_& module) {
  bindSettings(module, "SettleOptions", settleControls());
  bindSettings(module, "ScatterOptions", scatterControls())
      .def_rw("settle", &ScatterOptions::settle)
      .def("set_matrices", [](ScatterOptions& options, const ArrayIn<double>& matrices) {
        options.matrices = records<Matrix4>(matrices);
      });

  defineWatched<const Scene&, const Groups&>(module, "overlaps", &overlaps);
  defineWatched<Scene&, const Group&, bool>(module, "drop", &drop);
  defineWatched<Scene&, const Groups&>(module, "drop_groups", &dropGroups);
  defineWatched<Scene&, const Group&>(module, "separate", &separate);
  defineWatched<Scene&, const Groups&>(module, "separate_groups", &separateGroups);
  defineWatched<Scene&, const Group&, const SettleOptions&>(module, "settle", &settle);
  defineWatched<Scene&, const Groups&, const SettleOptions&>(module, "settle_groups", &settleGroups);
  defineWatched<Scene&, const std::vector<Mesh>&, const ScatterOptions&>(module, "scatter", &scatter);
  bindProps(module);
  bindSeating(module);
}

}  // namespace jostle::python
