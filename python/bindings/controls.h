// Gives Python a settings struct through its table of controls, so that no binding names a control.
#pragma once

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include "convert.h"
#include "jostle/controls.h"

namespace jostle::python {

/// Binds the struct with `set(name, value)` and a static `controls()`. The caller may add more to it.
template <class Settings>
nb::class_<Settings> bindSettings(nb::module_& module, const char* name,
                                  const ControlTable<Settings>& table) {
  nb::class_<Settings> bound(module, name);
  bound.def(nb::init<>())
      .def_static("controls", [&table] { return std::vector(table.specs().begin(), table.specs().end()); })
      .def("get", [&table](const Settings& settings,
                           std::string_view control) { return table.get(settings, control); })
      .def(
          "set",
          [&table](Settings& settings, std::string_view control, const ControlValue& value) {
            table.set(settings, control, value);
          },
          nb::arg(), nb::arg().none());
  return bound;
}

}  // namespace jostle::python
