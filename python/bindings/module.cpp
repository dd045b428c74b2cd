#include "convert.h"

static_assert(SIZEOF_VOID_P == sizeof(void*), "Python's headers describe another system.");

NB_MODULE(_engine, module) {  // NOLINT(performance-unnecessary-value-param)
  module.doc() = "The C++ engine. Private: use the jostle package.";
  // Hosts exit with scenes still held by their own scripts; that is no leak worth reporting.
  nanobind::set_leak_warnings(false);
  jostle::python::bindControls(module);
  jostle::python::bindPlacing(module);
  jostle::python::bindDressing(module);
  jostle::python::bindStrewing(module);
  jostle::python::bindAudit(module);
  jostle::python::bindPreview(module);
  jostle::python::bindSchooling(module);
  jostle::python::bindFishBody(module);
  jostle::python::bindSpray(module);
  jostle::python::bindShot(module);
}
