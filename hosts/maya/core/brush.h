// The brush's strokes, from a press to its release, and its disc between them.
#pragma once

#include "core/stroke.h"

namespace jostle::maya {

/// Starts a stroke in the options' mode, or one that erases if Ctrl is down. The press makes the first dab,
/// and the release moves the options' seed on, so that the next stroke differs.
std::unique_ptr<Stroke> brushStroke(Host& host, std::span<const Path> selection, Options& options,
                                    const Pointer& press, const std::optional<std::vector<Path>>& only = {});

/// Starts a stroke that sets the options' radius as the mouse goes to the right or the left.
std::unique_ptr<Stroke> resizingStroke(Options& options, const Pointer& press, const Disc& disc);

/// Finds the disc under a mouse whose button is up. It keeps the scene as it was when it was made.
class BrushCursor {
 public:
  BrushCursor(Host& host, std::span<const Path> selection, const Options& options,
              const std::optional<std::vector<Path>>& only = {});

  [[nodiscard]] std::optional<Disc> discAlong(const Ray& ray) const;
  [[nodiscard]] double radius() const { return radius_; }

 private:
  Workspace workspace_;
  /// The job's props, which every mode but pouring sees through.
  std::vector<ObjectId> unseen_;
  double radius_ = 0;
};

}  // namespace jostle::maya
