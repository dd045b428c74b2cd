// The stand-in must refuse what it says that it refuses, or the other tests would pass for nothing.
#include <maya/MFnMesh.h>
#include <maya/MGlobal.h>
#include <maya/MIntArray.h>

#include <thread>

#include "fixture.h"
#include "standin/api.h"

namespace standin {
namespace {

using StandInDeathTest = InMaya;

TEST_F(StandInDeathTest, ItRefusesWhatItDoesNotModelByName) {
  addCube("prop", {});
  EXPECT_DEATH(MFnMesh(wrap(node("propShape"))).deleteMetadata(), "deleteMetadata.*does not model");
  EXPECT_DEATH(run("polyCube"), "the MEL command polyCube");
  EXPECT_DEATH(run("delete -hierarchy prop"), "the argument -hierarchy");
  EXPECT_DEATH(get("prop.colour"), "the attribute colour");
  EXPECT_DEATH(MGlobal::executePythonCommand("pass"), "the Python pass");
}

TEST_F(StandInDeathTest, ItRefusesWhatTheReferenceForbids) {
  const MObject shape = wrap(addCube("prop", {})->children[0]);
  const auto triangulate = [&] {
    MIntArray counts, corners;
    MFnMesh(shape).getTriangles(counts, corners);
  };
  EXPECT_DEATH(std::thread(triangulate).join(), "getTriangles off the main thread");
  EXPECT_DEATH(std::thread([] { MGlobal::executeCommand("select prop"); }).join(), "off the main thread");
  EXPECT_DEATH(openScene([] { get("defaultRenderGlobals.endFrame"); }), "while a file is being read");
  const MCallbackId id = listen({"timer", [](const Message& /*message*/) {}});
  EXPECT_DEATH(unloadPlugin(), "leaves behind:\n  a callback for timer");
  MMessage::removeCallback(id);
  newScene();
  EXPECT_DEATH(triangulate(), "has been freed");
}

}  // namespace
}  // namespace standin
