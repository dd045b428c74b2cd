#include "standin/application.h"

#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>

namespace standin {
namespace {

struct Process {
  std::thread::id main_thread;
  std::mutex counting;
  std::map<std::string, int> counts;
};

Process& process() {
  static Process only;
  return only;
}

void emptyScene() {
  Maya& app = maya();
  const Recording none(nullptr);
  flushUndo();
  app.selection.clear();
  for (const auto& one : app.nodes) {
    if (!one->in_scene || one.get() == app.world) continue;
    fire("preRemoval", {.node = one.get()});
    fire("nodeRemoved", {.node = one.get()});
  }
  for (const auto& one : app.nodes) destroy(one.get());
  app.world = nullptr;
  app.world = createNode("world", "world");
  createNode("time", "time1");
  createNode("renderGlobals", "defaultRenderGlobals");
}

}  // namespace

void refuse(const std::string& what) {
  std::cerr << "The stand-in for Maya refuses " << what << ".\n";
  std::abort();
}

/// The generated stubs call this.
[[noreturn]] void refuseCall(const char* name) { refuse(std::string(name) + ", which it does not model"); }

Maya& maya() {
  static auto* const only = new Maya;
  return *only;
}

void restart(const Unknowns& unknowns) {
  if (maya().library != nullptr) refuse("to restart while the plug-in is loaded");
  process().main_thread = std::this_thread::get_id();
  process().counts.clear();
  maya() = {};
  maya().unknowns = unknowns;
  maya().mel = melCommands();
  emptyScene();
}

void requireMainThread(const std::string& what) {
  if (std::this_thread::get_id() != process().main_thread) refuse(what + " off the main thread");
  if (computing() != nullptr) refuse(what + " inside compute");
}

void requireNoOtherThread(const std::string& what) {
  if (computing() == nullptr) {
    requireMainThread(what);
  } else if (computing()->user->schedulingType() != MPxNode::kUntrusted) {
    refuse(what + ", which is not thread-safe, inside a compute that may run beside others");
  }
}

void countCall(const std::string& what) {
  const std::lock_guard lock(process().counting);
  ++process().counts[what];
}

int calls(const std::string& what) {
  const std::lock_guard lock(process().counting);
  return process().counts[what];
}

void idle() {
  for (const auto& task : std::exchange(maya().idle_tasks, {})) task();
  fire("timer");
}

void redraw() {
  for (const auto& one : maya().nodes) {
    if (!one->in_scene || !one->user) continue;
    for (const auto& [source, destination] : one->destinations) read(source);
  }
}

void newScene() {
  fire("beforeNew");
  maya().file_busy = true;
  emptyScene();
  maya().file_busy = false;
  fire("afterNew");
}

void openScene(const std::function<void()>& build) {
  fire("beforeOpen");
  maya().file_busy = true;
  emptyScene();
  fire("timer");
  build();
  fire("timer");
  maya().file_busy = false;
  fire("afterOpen");
}

}  // namespace standin
