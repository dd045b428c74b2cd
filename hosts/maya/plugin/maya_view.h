// Maya's user interface, as one tool's state machine sees it.
#pragma once

#include <maya/MPxContext.h>

#include "core/tool_view.h"
#include "plugin/support.h"

namespace jostle::maya {

class Handles;

class MayaView : public ToolView {
 public:
  explicit MayaView(MPxContext& context) : context_(context) {}

  Selected selected() override;
  std::optional<std::vector<Path>> isolated() override;
  void readKeys(Tool tool, Pointer& pointer) override;
  bool isReadingFile() override { return isFileBusy(); }
  bool isPlaying() override;

  void makeHandle(Tool tool, const Matrix4& frame) override;
  void standHandle(const Matrix4& frame) override;
  void deleteHandle() override;
  void notePutBackFailed() override;
  Vec3 handleValue() override;
  void watch(const Path& lead) override;
  void handOver(Tool tool) override;

  void enqueue(Edit edit) override;
  void openStep() override;
  void closeStep() override;
  void withProgress(const std::function<void(const Progress&)>& work) override;
  void redraw() override;
  void redrawWhenIdle() override;
  void optionsChanged() override;

  [[nodiscard]] bool owns(const Handles& handles) const { return handles_ == &handles; }
  /// Maya is deleting the handles. Returns whether they were this tool's.
  bool letGoOf(const Handles& handles);

 private:
  MPxContext& context_;
  Handles* handles_ = nullptr;
  /// On the object that the handle stands at.
  Callbacks lead_callbacks_;
  bool chunk_is_open_ = false;
  bool has_enqueued_ = false;
};

}  // namespace jostle::maya
