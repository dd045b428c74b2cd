// The pour brush, from a press to its release.
#pragma once

#include "core/pourer.h"
#include "core/stroke.h"

namespace jostle::maya {

class Brush : public Stroke {
 public:
  /// The press makes the first dab. The release moves the options' seed on, so the next stroke differs.
  Brush(Host& host, std::span<const Path> selection, Options& options, const Pointer& press,
        const std::optional<std::vector<Path>>& only = {});
  ~Brush() override;

  bool drag(const Pointer& pointer) override;
  Edit release(History& history, const Progress& progress) override;

 private:
  bool dab(const Ray& ray);

  Host& host_;
  Options& options_;
  Pourer pourer_;
  Ray last_;
};

}  // namespace jostle::maya
