// A cube called "prop", three above a floor.
#pragma once

#include "fixture.h"

namespace standin {

class OverFloor : public InMaya {
 protected:
  void SetUp() override {
    InMaya::SetUp();
    addFloor();
    addCube("prop", {0, 3, 0});
  }

  /// Runs a line, and checks that it is one undo step that takes the scene exactly there and back.
  static Words runAsOneStep(const std::string& line) {
    const std::string before = snapshot();
    const std::size_t entries = maya().undo_queue.size();
    Words result = run(line);
    const std::string after = snapshot();
    EXPECT_NE(after, before) << line;
    EXPECT_EQ(maya().undo_queue.size(), entries + 1) << line;
    undo();
    EXPECT_EQ(snapshot(), before) << line;
    redo();
    EXPECT_EQ(snapshot(), after) << line;
    return result;
  }

  static void lock(const std::string& name) { plug(name).node->locked.insert(plug(name)); }
};

}  // namespace standin
