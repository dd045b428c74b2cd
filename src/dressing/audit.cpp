#include "jostle/audit.h"
#include <array>

namespace jostle {
const char* nameOf(Fault fault) {
  return std::array{"floating", "crossing", "twin", "inside"}.at(static_cast<std::size_t>(fault));
}
std::vector<Finding> audit(const Scene&, const AuditOptions&, const Progress&) {
  throw InputError("audit is not built yet");
}
RepairResult repair(Scene&, std::span<const Finding>, const AuditOptions&, const Progress&) {
  throw InputError("repair is not built yet");
}
}  // namespace jostle
