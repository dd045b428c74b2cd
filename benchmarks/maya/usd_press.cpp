// The Maya plug-in's Place tool and its link to USD, with no Maya, for usd_press.py to time.
#include <optional>

#include "core/placer.h"
#include "core/usd_link.h"

namespace jostle::maya {
namespace {

/// Takes the arguments of a call as Python source. Its reply lasts until the next call.
using Ask = const char* (*)(const char*);

/// A scene that holds only USD stages.
class StageHost : public Host {
 public:
  explicit StageHost(Ask ask)
      : usd_([ask](const std::string& source) { return ask(source.c_str()); }, meshes_) {}

  [[nodiscard]] Vec3 up() const override { return {0, 1, 0}; }
  std::vector<Shape> shapes() override { return usd_.shapes(); }
  std::shared_ptr<Object> open(const Path& path) override { return usd_.open(path); }
  bool follows(const Path& /*shape*/, const Path& /*ancestor*/) override { return true; }
  Path assetOf(const Path& shape) override { return usd_.assetOf(shape); }
  bool isEditable(const Path& path) override { return usd_.isEditable(path); }
  std::size_t countShapes(const Path& /*transform*/) override { refuse(); }
  std::vector<Path> members(const std::string& /*set*/) override { return {}; }
  std::unique_ptr<Undoable> autoKey(std::span<const std::string> /*plugs*/) override { return nullptr; }
  Copies copy(const Path& /*source*/, std::size_t /*count*/, Copying /*how*/) override { refuse(); }
  std::unique_ptr<Undoable> remove(std::span<const Path> /*paths*/) override { refuse(); }
  std::unique_ptr<Undoable> select(std::span<const Path> /*paths*/) override { refuse(); }
  [[nodiscard]] LengthUnit lengthUnit() const override { return {}; }
  void warn(const std::string& message) override { throw InputError(message); }
  void inform(const std::string& /*message*/) override {}

  Path find(const std::string& /*name*/) override { refuse(); }
  bool isGroup(const Path& /*path*/) override { refuse(); }
  bool isVisible(const Path& /*path*/) override { refuse(); }
  bool isShared(const Path& /*path*/) override { refuse(); }
  bool canRemove(const Path& /*path*/) override { refuse(); }
  std::vector<Shape> shapesOf(const Path& /*transform*/) override { refuse(); }
  double weightOf(const Path& /*source*/) override { refuse(); }
  std::vector<double> paintOf(const Path& /*shape*/, const std::string& /*colour_set*/) override { refuse(); }
  Copies addGroup(const std::string& /*name*/, const Path& /*parent*/, bool /*is_visible*/) override {
    refuse();
  }
  Copies instanceInto(const Path& /*source*/, std::size_t /*count*/, const Path& /*group*/) override {
    refuse();
  }
  Copies addInstancer(const Path& /*group*/, std::span<const Path> /*prototypes*/,
                      const InstancerPoints& /*points*/) override {
    refuse();
  }
  std::vector<Instancer> instancersIn(const Path& /*transform*/) override { refuse(); }
  std::map<Path, std::string> meantTexts() override { refuse(); }
  std::unique_ptr<Undoable> setMeantText(const Path& /*node*/, const std::string& /*text*/) override {
    refuse();
  }

  /// The plug-in asks this of each selected prim.
  std::vector<Path> movable(const Path& prim) { return usd_.movable(prim); }

 private:
  [[noreturn]] static void refuse() { throw InputError("the benchmark's scene has no Maya nodes"); }

  MeshCache meshes_;
  UsdLink usd_;
};

struct Session {
  explicit Session(Ask ask) : host(ask) {}

  StageHost host;
  Options options;
  History history;
  std::optional<Placer> placer;
  Edit edit;
  std::string error;
};

Pointer over(double x, double z, double pixels) { return {.ray = {{x, 50, z}, {0, -100, 0}}, .x = pixels}; }

/// Returns nothing, or why the work failed.
template <class Work>
const char* guarded(Session& session, Work work) {
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    session.error = error.what();
    return session.error.c_str();
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* pressCreate(Ask ask) { return std::make_unique<Session>(ask).release(); }

void pressDestroy(void* handle) { const std::unique_ptr<Session> owned(static_cast<Session*>(handle)); }

const char* pressRead(void* handle) {
  Session& session = *static_cast<Session*>(handle);
  return guarded(session, [&] { session.host.shapes(); });
}

/// Presses on the selected prim, from above the point x, z, and plays the first event of a drag to `to_x`.
const char* pressBegin(void* handle, const char* prim, double x, double z, double to_x) {
  Session& session = *static_cast<Session*>(handle);
  return guarded(session, [&] {
    session.placer.emplace(session.host, session.host.movable(prim), session.options, over(x, z, 0));
    if (!session.placer->drag(over(to_x, z, 100))) throw InputError("the press picked nothing up");
  });
}

/// Releases the button, or else cancels the drag.
const char* pressEnd(void* handle, bool release) {
  Session& session = *static_cast<Session*>(handle);
  return guarded(session, [&] {
    if (release && session.placer) session.edit = session.placer->release(session.history, {});
    session.placer.reset();
  });
}

const char* pressUndo(void* handle) {
  Session& session = *static_cast<Session*>(handle);
  return guarded(session, [&] { session.edit.undo(); });
}
}
#pragma GCC visibility pop

}  // namespace jostle::maya
