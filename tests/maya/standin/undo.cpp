#include <utility>

#include "standin/application.h"

namespace standin {
namespace {

Steps* recorded = nullptr;

bool moveEntry(std::vector<Steps>& from, std::vector<Steps>& to, void (*play)(const Steps&),
               const char* event) {
  if (maya().open_chunks > 0) refuse("undo or redo while a chunk is open");
  if (from.empty()) return false;
  Steps entry = std::move(from.back());
  from.pop_back();
  play(entry);
  to.push_back(std::move(entry));
  fire(event);
  return true;
}

}  // namespace

Recording::Recording(Steps* steps) : outer_(std::exchange(recorded, steps)) {}
Recording::~Recording() { recorded = outer_; }

void record(Step step) {
  if (recorded != nullptr) recorded->push_back(std::move(step));
}

void undoAll(const Steps& steps) {
  const Recording none(nullptr);
  for (std::size_t k = steps.size(); k > 0; --k) steps[k - 1].undo();
}

void redoAll(const Steps& steps) {
  const Recording none(nullptr);
  for (const Step& step : steps) step.redo();
}

void enqueue(Steps steps) {
  Maya& app = maya();
  if (steps.empty()) return;
  app.redo_queue.clear();
  if (app.open_chunks > 0) {
    app.chunk.insert(app.chunk.end(), steps.begin(), steps.end());
  } else {
    app.undo_queue.push_back(std::move(steps));
  }
}

void openChunk() { ++maya().open_chunks; }

void closeChunk() {
  if (maya().open_chunks == 0) refuse("to close a chunk that is not open");
  if (--maya().open_chunks == 0) enqueue(std::exchange(maya().chunk, {}));
}

bool undo() { return moveEntry(maya().undo_queue, maya().redo_queue, undoAll, "Undo"); }
bool redo() { return moveEntry(maya().redo_queue, maya().undo_queue, redoAll, "Redo"); }

void flushUndo() {
  maya().undo_queue.clear();
  maya().redo_queue.clear();
  maya().chunk.clear();
  for (const auto& one : maya().nodes) {
    if (!one->in_scene) destroy(one.get());
  }
}

}  // namespace standin
