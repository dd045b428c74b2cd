#include "jostle/dressing.h"

namespace jostle {
std::vector<ObjectId> fill(Scene&, std::span<const Mesh>, std::span<const ObjectId>, const FillOptions&,
                           const Progress&, Reasons<ObjectId>*) {
  throw InputError("fill is not built yet");
}
}  // namespace jostle
