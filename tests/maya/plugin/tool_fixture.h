// A cube over a floor, and the plug-in's tools.
#pragma once

#include "fixture.h"
#include "standin/tools.h"

namespace standin {

class WithTools : public InMaya {
 protected:
  void SetUp() override {
    InMaya::SetUp();
    addFloor();
    addCube("prop", {0, 3, 0});
    execute("select prop");
  }

  /// Makes the tool if it is new, as the module's script does. Its name is its mode.
  static void choose(const std::string& mode) {
    if (!tools().contexts.contains(mode))
      execute("jostleContext " + mode + "; jostleContext -edit -mode " + mode + ' ' + mode);
    execute("setToolTo " + mode);
    pause();
  }
  static void setOptions(const std::string& flags) {
    execute("jostleContext -edit " + flags + ' ' + tools().contexts.begin()->first);
    pause();
  }
  static void dragHandleBy(const MVector& change) {
    pressHandle();
    dragHandle(change);
    letGo();
  }
  static void dragFrom(double x, double z, double to_x, double to_z,
                       MEvent::MouseButtonType button = MEvent::kLeftMouse) {
    pressAt(x, z, button);
    dragTo(to_x, to_z);
    letGo();
  }
  static Words takeErrors() { return std::exchange(maya().errors, {}); }
};

/// Handles work in single precision.
inline testing::Matcher<MVector> isAbout(const MVector& wanted) { return isNear(wanted, 1e-5); }

}  // namespace standin
