// A gesture's feedback, as it is drawn over one view.
#pragma once

#include <maya/M3dView.h>
#include <maya/MPointArray.h>
#include <maya/MString.h>
#include <maya/MUIDrawManager.h>

#include "core/feedback.h"

namespace jostle::maya {

class Overlay {
 public:
  Overlay() = default;
  Overlay(const Feedback& feedback, const M3dView& view);

  void draw(MHWRender::MUIDrawManager& draw) const;

 private:
  MString message_;
  MPointArray tint_;
  /// These hold the two ends of each line.
  MPointArray marks_, plumb_, disc_;
};

}  // namespace jostle::maya
