// A school, wired as the module's script wires one.
#pragma once

#include "fixture.h"

namespace standin {

/// From the start frame to one past the end of the animation.
inline constexpr int kFrames = 49;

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

/// Another school of twelve, which starts halfway between the first one's start and their leader.
inline void addSpecies(const std::string& name) {
  createNode("jostleSchool", name);
  set(name + ".count", 12);
  set(name + ".startFrame", 1.0 / 24);
  link("time1.outTime", name + ".time");
  link("leader.worldMatrix[0]", name + ".leaderMatrix");
  createNode("transform", name + "Start");
  set3(name + "Start.translate", {0, -200, 0});
  link(name + "Start.worldMatrix[0]", name + ".startMatrix");
}

inline void addObstacle(const std::string& name, int index) {
  const std::string element = "school.obstacles[" + std::to_string(index) + "]";
  link(name + "Shape.outMesh", element + ".obstacleMesh");
  link(name + "Shape.worldMatrix[0]", element + ".obstacleMatrix");
}

/// Makes a transform for each fish, each with its joints, and returns their names for a command.
inline std::string addTargets(int joints) {
  std::string names;
  for (int fish = 0; fish < 12; ++fish) {
    Node* root = createNode("transform", "fish" + std::to_string(fish));
    names += ' ' + root->name;
    for (int k = 0; k < joints; ++k)
      names += ' ' + createNode("joint", root->name + "joint" + std::to_string(k), root)->name;
  }
  return names;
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

inline std::vector<MVector> vectorsOf(const std::vector<double>& numbers) {
  std::vector<MVector> vectors;
  for (std::size_t k = 0; k < numbers.size(); k += 3) vectors.emplace_back(&numbers[k]);
  return vectors;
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
