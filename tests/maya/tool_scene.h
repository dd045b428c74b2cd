// A cube above a floor, under the Move tool.
#pragma once

#include "fake_view.h"

namespace jostle::maya {

class MayaTool : public ::testing::Test, public ToolRig {
 protected:
  MayaTool() {
    host.addFloor();
    host.add("|prop", {0, 3, 0});
    host.selection = {"|prop"};
    choose(Tool::kMove);
  }

  Vec3 channel(int first, const Path& path = "|prop") { return three(host.values(path), first); }
  Node& limits(const Path& path = "|prop") { return host.nodes.at(path).rules; }
  void middleDrag(double x, double z) {
    tool.press(over(20, 20, true));
    tool.drag(over(20 + x, 20 + z, true));
    tool.release();
  }
};

MATCHER_P(IsNear, wanted, "") { return length(arg - wanted) < 1e-9; }

}  // namespace jostle::maya
