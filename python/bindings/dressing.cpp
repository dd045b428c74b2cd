#include "jostle/dressing.h"

#include <nanobind/stl/map.h>

#include "controls.h"
#include "jostle/placing_controls.h"
#include "jostle/props.h"
#include "jostle/seating.h"

namespace jostle::python {
namespace {

using Group = std::vector<ObjectId>;
using Groups = std::vector<Group>;
using LockedGroups = std::vector<LockedGroup>;

/// Returns a function of the same arguments and a Progress that gives the call's result and its reasons.
template <class Key, class Call>
auto withReasons(Call call) {
  return [call](auto&&... arguments) {
    Reasons<Key> reasons;
    auto result = call(arguments..., &reasons);
    return std::pair(std::move(result), std::move(reasons));
  };
}

void bindProps(nb::module_& module) {
  defineWatched<const Scene&, const Group&, const ArrayIn<double>&>(
      module, "merge", [](const Scene& scene, const Group& ids, const auto& frame, const Progress& heard) {
        return merge(scene, ids, records<Matrix4>(frame).at(0), heard);
      });

  nb::class_<LockedGroup>(module, "LockedGroup").def(nb::init<Group, Locks>());
  nb::class_<GroupsResult>(module, "GroupsResult")
      .def_ro("done", &GroupsResult::done)
      .def_ro("left", &GroupsResult::left)
      .def_ro("reasons", &GroupsResult::reasons);
  defineWatched<Scene&, const LockedGroups&, double>(
      module, "drop_with_locks",
      [](Scene& scene, const LockedGroups& groups, double bed, const Progress& heard) {
        return dropWithLocks(scene, groups, {}, heard, bed);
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
  defineWatched<const Scene&, const Group&, const PropOfIn&>(
      module, "resting_on",
      [](const Scene& scene, const Group& ids, const PropOfIn& prop_of, const Progress& heard) {
        return restingOn(scene, ids, propOf(prop_of), heard);
      });

  nb::class_<PlumbLine>(module, "PlumbLine")
      .def_ro("top", &PlumbLine::top)
      .def_ro("foot", &PlumbLine::foot)
      .def_ro("ground", &PlumbLine::ground);
  module.def("plumb_line", [](const Scene& scene, const Group& ids, const Group& ignore) {
    return unlocked([&] { return plumbLine(scene, ids, ignore); });
  });

  defineWatched<Scene&, const Group&, const Group&, bool, double, const Group&>(module, "place_on", &placeOn);
  defineWatched<Scene&, const Group&, const ArrayIn<double>&, std::size_t>(
      module, "repeat",
      [](Scene& scene, const Group& ids, const ArrayIn<double>& step, std::size_t count,
         const Progress& heard) { return repeat(scene, ids, records<Matrix4>(step).at(0), count, heard); });
  defineWatched<Scene&, const Groups&, const Groups&, const PropOfIn&>(
      module, "swap",
      [](Scene& scene, const Groups& olds, const Groups& news, const PropOfIn& prop_of,
         const Progress& heard) {
        const SwapResult result = swapProps(scene, olds, news, propOf(prop_of), heard);
        return std::make_tuple(result.done, result.left, result.moved);
      });
}

}  // namespace

void bindDressing(nb::module_& module) {
  nb::enum_<Reason>(module, "Reason",
                    "Why a call had to leave a prop. Its `words` can follow the prop's name.")
      .value("LOCKED", Reason::kLocked)
      .value("NO_TRIANGLES", Reason::kNoTriangles)
      .value("NOTHING_BENEATH", Reason::kNothingBeneath)
      .value("FALLS_AWAY", Reason::kFallsAway)
      .value("SHUT_IN", Reason::kShutIn)
      .value("UNDER_LOAD", Reason::kUnderLoad)
      .value("ON_LOCKED", Reason::kOnLocked)
      .value("OUT_OF_STEPS", Reason::kOutOfSteps)
      .value("NEAR_TWIN", Reason::kNearTwin)
      .value("LIKE_GROUND", Reason::kLikeGround)
      .def_prop_ro("words", &describe);
  bindSettings(module, "SettleOptions", settleControls());
  bindSettings(module, "ScatterOptions", scatterControls())
      .def_rw("settle", &ScatterOptions::settle)
      .def("set_matrices", &setMatrices<ScatterOptions>);
  bindSettings(module, "FillOptions", fillControls())
      .def_rw("settle", &FillOptions::settle)
      .def("set_matrices", &setMatrices<FillOptions>);

  defineWatched<const Scene&, const Groups&>(module, "overlaps", &overlaps);
  defineWatched<Scene&, const Group&, bool, double>(
      module, "drop",
      withReasons<ObjectId>([](Scene& scene, const Group& ids, bool together, double bed,
                               const Progress& heard,
                               auto* reasons) { return drop(scene, ids, together, heard, bed, reasons); }));
  defineWatched<Scene&, const Groups&, double>(
      module, "drop_groups",
      withReasons<std::size_t>([](Scene& scene, const Groups& groups, double bed, const Progress& heard,
                                  auto* reasons) { return dropGroups(scene, groups, heard, bed, reasons); }));
  defineWatched<Scene&, const Group&>(module, "separate", withReasons<ObjectId>(&separate));
  defineWatched<Scene&, const Groups&>(module, "separate_groups", withReasons<std::size_t>(&separateGroups));
  defineWatched<Scene&, const Group&, const SettleOptions&>(module, "settle", withReasons<ObjectId>(&settle));
  defineWatched<Scene&, const Groups&, const SettleOptions&>(module, "settle_groups",
                                                             withReasons<std::size_t>(&settleGroups));
  defineWatched<Scene&, const std::vector<Mesh>&, const ScatterOptions&>(module, "scatter",
                                                                         withReasons<ObjectId>(&scatter));
  defineWatched<Scene&, const std::vector<Mesh>&, const Group&, const FillOptions&>(
      module, "fill", withReasons<ObjectId>(&fill));
  bindProps(module);
  bindSeating(module);
}

}  // namespace jostle::python
