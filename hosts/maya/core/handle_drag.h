// The Move, Rotate and Scale tools, from a press on the handle to its release.
#pragma once

#include <functional>

#include "core/middle_button.h"

namespace jostle::maya {

/// Shift that is down at the press duplicates the selection. Shift that goes down later passes through
/// things, as Ctrl with Shift always does.
class HandleDrag : public Stroke {
 public:
  /// Where the handle stands, and how its value is read.
  struct Handle {
    Matrix4 frame;
    Vec3 at_press;
    std::function<std::optional<Vec3>(const Pointer&)> value;
  };

  /// `last_part` is told on release which part of the handle was used.
  HandleDrag(Host& host, std::vector<Path> selection, Tool tool, const Options& options, Handle handle,
             const Pointer& press, HandlePart& last_part, std::optional<std::vector<Path>> only = {});
  ~HandleDrag() override;

  bool drag(const Pointer& pointer) override;
  Edit release(History& history, const Progress& progress) override;
  [[nodiscard]] Gesture* gesture() override { return gesture_ ? &*gesture_ : nullptr; }

 private:
  void begin();
  void takeBack();

  Host& host_;
  std::vector<Path> selection_;
  Tool tool_;
  Options options_;
  Handle handle_;
  HandleReader reader_;
  HandlePart& last_part_;
  std::optional<std::vector<Path>> only_;
  bool duplicating_;
  /// The Shift that asked for a duplicate has not come up yet.
  bool shift_is_spent_;
  std::optional<Wish> wish_;
  /// The duplicating that came before the gesture.
  Edit before_;
  std::optional<Gesture> gesture_;
};

}  // namespace jostle::maya
