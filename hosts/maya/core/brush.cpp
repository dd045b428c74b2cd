#include "core/brush.h"

#include <utility>

namespace jostle::maya {

Brush::Brush(Host& host, std::span<const Path> selection, Options& options, const Pointer& press,
             const std::optional<std::vector<Path>>& only)
    : host_(host), options_(options), pourer_(host, selection, options, only) {
  dab(press.ray);
}

Brush::~Brush() {
  try {
    pourer_.edit().undo();
  } catch (const std::exception& error) {
    host_.warn(error.what());
  }
}

bool Brush::dab(const Ray& ray) {
  last_ = ray;
  return pourer_.dab(ray.origin, ray.direction, length(ray.direction)) > 0;
}

bool Brush::drag(const Pointer& pointer) { return pointer.ray != last_ && dab(pointer.ray); }

Edit Brush::release(History& /*history*/, const Progress& /*progress*/) {
  options_.scatter.seed = pourer_.nextSeed() % 1'000'000'000;
  return std::exchange(pourer_.edit(), {});
}

}  // namespace jostle::maya
