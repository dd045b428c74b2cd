// A school, wired as the module's script wires one.
#pragma once

#include "fixture.h"

namespace standin {

/// It has twelve fish, and the nodes "school", "start", "leader" and "labels".
inline void addSchool() {
  createNode("jostleSchool", "school");
  set("school.count", 12);
  set("school.startFrame", 1.0 / 24);
  link("time1.outTime", "school.time");
  for (const std::string name : {"start", "leader"}) {
    createNode("transform", name);
    link(name + ".worldMatrix[0]", "school." + name + "Matrix");
  }
  set3("start.translate", {-1500, -200, 0});
  set3("leader.translate", {1500, 0, 0});
  createNode("jostleLabels", "labels", createNode("transform", "ids"));
  link("school.outFish", "labels.inPoints");
}

template <class Data>
std::shared_ptr<Data> dataOf(const Plug& output) {
  return std::dynamic_pointer_cast<Data>(read(output).data);
}

/// Each fish's x, y and z in turn, in this thread's context.
inline std::vector<double> fishPlaces(const Plug& output) {
  const auto arrays = dataOf<ArraysData>(output);
  std::vector<double> numbers;
  for (const MVector& place : arrays->vectors.at("position"))
    numbers.insert(numbers.end(), {place.x, place.y, place.z});
  return numbers;
}

inline std::vector<double> fishAtFrame(double frame) {
  goToFrame(frame);
  return fishPlaces(plug("school.outFish"));
}

inline std::vector<double> sampledKeys() {
  const auto keys = dataOf<NumbersData>(plug("school.sampledKeys"));
  return keys ? keys->numbers : std::vector<double>{};
}

/// Lets the timers run for long enough that any sampling that is due is done. Returns how many frames it
/// read.
inline int framesSampledWhileIdle() {
  const int before = calls("timed context");
  for (int k = 0; k < 3; ++k) idle();
  return calls("timed context") - before;
}

/// The school's leader is keyed, and its keys have been sampled.
class WithSchool : public InMaya {
 protected:
  void SetUp() override {
    InMaya::SetUp();
    addSchool();
    key("leader.translateZ", 1, 0);
    key("leader.translateZ", 48, 3000);
    framesSampledWhileIdle();
  }
};

}  // namespace standin
