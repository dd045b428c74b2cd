#include "jostle/audit.h"

#include <nanobind/stl/map.h>

#include "controls.h"
#include "jostle/placing_controls.h"

namespace jostle::python {
namespace {

/// A Finding, with its kind as a number.
using FindingRow = std::tuple<ObjectId, int, double, std::optional<ObjectId>>;

}  // namespace

void bindAudit(nb::module_& module) {
  bindSettings(module, "AuditOptions", auditControls())
      .def("set_fixed", [](AuditOptions& options, const std::vector<ObjectId>& ids) { options.fixed = ids; })
      .def_rw("groups", &AuditOptions::groups)
      .def_rw("locked", &AuditOptions::locked)
      .def("add_meant", [](AuditOptions& options, ObjectId id, int kind) {
        options.meant.push_back({id, static_cast<Fault>(kind)});
      });

  defineWatched<const Scene&, const AuditOptions&>(
      module, "audit", [](const Scene& scene, const AuditOptions& options, const Progress& heard) {
        std::vector<FindingRow> rows;
        for (const auto& [id, kind, amount, other] : audit(scene, options, heard))
          rows.emplace_back(id, static_cast<int>(kind), amount, other);
        return rows;
      });
  defineWatched<Scene&, const std::vector<FindingRow>&, const AuditOptions&>(
      module, "repair",
      [](Scene& scene, const std::vector<FindingRow>& rows, const AuditOptions& options,
         const Progress& heard) {
        std::vector<Finding> findings;
        findings.reserve(rows.size());
        for (const auto& [id, kind, amount, other] : rows)
          findings.push_back({id, static_cast<Fault>(kind), amount, other});
        const RepairResult result = repair(scene, findings, options, heard);
        return std::make_tuple(result.left, result.moved, result.removed);
      });
}

}  // namespace jostle::python
