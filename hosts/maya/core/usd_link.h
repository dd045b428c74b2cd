// The plug-in's end of the bridge to USD prims. Each Maya has its own USD, so the plug-in links none and asks
// the module's Python instead; jostle_maya/bridge.py is the other end, and describes the messages.
#pragma once

#include "core/host.h"
#include "core/mesh_cache.h"

namespace jostle::maya {

class UsdLink {
 public:
  /// Takes the arguments of one call, as Python source, and returns the reply.
  using Transport = std::function<std::string(const std::string&)>;

  /// Both the link and the cache must outlive the shapes and objects that it gives.
  UsdLink(Transport transport, MeshCache& cache) : transport_(std::move(transport)), cache_(cache) {}

  std::vector<Shape> shapes();
  /// What must move for this prim to move: a part of an instance stands for it, a scope for its children.
  std::vector<Path> movable(const Path& prim);
  Path assetOf(const Path& shape) { return call({"asset", shape}); }
  bool isEditable(const Path& prim) { return !call({"editable", prim}).empty(); }
  std::shared_ptr<Object> open(const Path& prim);

 private:
  class Prim;

  std::string call(std::initializer_list<std::string_view> arguments);
  Mesh readMesh(const std::string& serial);

  Transport transport_;
  MeshCache& cache_;
  /// Tokens of closed objects. A destructor may run when Python cannot, so the next `open` reports them.
  std::shared_ptr<std::string> closed_ = std::make_shared<std::string>();
};

}  // namespace jostle::maya
