#include "dressing/prop_kinds.h"

#include "base/check.h"

namespace jostle {

void checkPropKinds(std::span<const Mesh> meshes, std::span<const Matrix4> matrices, double size_variation,
                    std::string_view verb) {
  if (meshes.empty()) refuse("meshes is empty; there is nothing to ", verb);
  // A table's own message would round the open upper limit to 1.
  if (size_variation >= 1)
    refuse("size_variation is ", size_variation, ", but must be from 0 up to but not including 1");
  if (!matrices.empty() && matrices.size() != meshes.size())
    refuse("there are ", matrices.size(), " matrices for ", meshes.size(), " meshes");
  for (std::size_t k = 0; k < matrices.size(); ++k) checkMatrix(matrices[k], element("matrices", k));
  for (std::size_t k = 0; k < meshes.size(); ++k) {
    if (meshes[k].triangles().empty()) refuse("meshes[", k, "] has no triangles");
  }
}

void checkIdsLeft(const World& world, std::int64_t count) {
  if (static_cast<std::size_t>(count + world.idLimit()) > kMaxObjects)
    refuse("count is ", count, ", but a scene gives out at most ", kMaxObjects, " ids");
}

}  // namespace jostle
