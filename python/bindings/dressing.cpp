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
}

}  // namespace jostle::python
