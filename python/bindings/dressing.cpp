#include "jostle/dressing.h"

#include "convert.h"

namespace jostle::python {

void bindDressing(nb::module_& module) { (void)module; }

}  // namespace jostle::python
