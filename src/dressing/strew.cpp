#include "jostle/strewing.h"

namespace jostle {
std::vector<ObjectId> strew(Scene&, std::span<const Mesh>, std::span<const ObjectId>, const StrewOptions&,
                            const Progress&) {
  throw InputError("strew is not built yet");
}
DabResult erase(Scene&, const Dab&, const Progress&) { throw InputError("erase is not built yet"); }
DabResult pushAside(Scene&, const Dab&, const Progress&) { throw InputError("pushAside is not built yet"); }
}  // namespace jostle
